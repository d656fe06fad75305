"""An S3 server on loopback, with made-up keys."""

import urllib.request
from contextlib import contextmanager
from uuid import uuid4

CREDENTIALS = {
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


@contextmanager
def s3_server():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    try:
        yield f"127.0.0.1:{server.get_host_and_port()[1]}"
    finally:
        server.stop()


def s3_uri(endpoint, path):
    return f"s3://{path}?region=us-east-1&scheme=http&endpoint_override={endpoint}"


def new_bucket(endpoint):
    name = f"bucket-{uuid4().hex[:8]}"
    no_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    no_proxy.open(urllib.request.Request(f"http://{endpoint}/{name}", method="PUT")).close()
    return name
