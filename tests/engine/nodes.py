"""A cluster of several nodes on loopback, run as a script. Files in the current directory command and describe it.

The head has no CPU, like the one in cluster.yaml.
"""

import json
import time
from pathlib import Path

from ray._private.node import Node
from ray._raylet import GcsClient
from ray.autoscaler.v2.sdk import get_cluster_resource_state
from ray.cluster_utils import Cluster

SMALL = {"object_store_memory": 100 * 2**20, "include_log_monitor": False}

Node.start_api_server = lambda *arguments, **options: None  # not needed, and it is what probes metadata addresses
cluster = Cluster(initialize_head=True, head_node_args={"num_cpus": 0, "no_monitor": True, **SMALL})
gcs = GcsClient(cluster.address)
workers = []


def raylet(node):
    return node.all_processes["raylet"][0].process.pid


while True:
    if Path("add-node").exists():
        Path("add-node").unlink()
        workers.append(cluster.add_node(num_cpus=1, **SMALL))
    if Path("kill-node").exists():
        Path("kill-node").unlink()
        cluster.remove_node(workers.pop(0), allow_graceful=False)
    state = {
        "address": cluster.address,
        "head": raylet(cluster.head_node),
        "workers": [raylet(node) for node in workers],
        "demand": sum(request.count for request in get_cluster_resource_state(gcs).pending_resource_requests),
    }
    Path("state.tmp").write_text(json.dumps(state))
    Path("state.tmp").replace("state.json")
    time.sleep(0.1)
