"""What a submitted job runs on the cluster's head. Until the installation is checked it imports only the standard
library."""

import os
import shutil
import signal
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

INTERPRETER = "MOTHLIGHT_PYTHON"
BEGINS = "--- mothlight ---"
OFFER = "offer"
OFFERED = "The sweep is packed."
OFFER_SECONDS = 3600  # in case the one who asked for it never comes back

_NEEDED = ("click", "filelock", "numba", "pandas", "pyarrow", "pydantic", "rich", "sklearn", "matplotlib")


def note_interpreter() -> None:
    """Runs in the Ray process that launches the job: `python` on the head's PATH may be another one than Ray's."""
    os.environ[INTERPRETER] = sys.executable


def main(arguments: list[str]) -> None:
    print(BEGINS)
    try:
        if missing := [name for name in _NEEDED if find_spec(name) is None]:
            raise OSError(
                f"the cluster's Python ({sys.executable}) lacks {', '.join(missing)}; install Mothlight on every node"
            )
        if arguments[0] == OFFER:
            return _offer(*arguments[1:])
    except (ValueError, OSError) as error:
        print(error)
        sys.exit(2)
    from orchestrator.cli import main as mothlight

    mothlight(arguments, prog_name="mothlight")


def _offer(out: str, name: str) -> None:
    """Keep a zipped copy of the sweep among the head's logs until this job is stopped."""
    from orchestrator.store import Store

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    session = next(folder for folder in Path(__file__).parents if (folder / "logs").is_dir())
    archive = session / "logs" / name
    try:
        with tempfile.TemporaryDirectory() as copy:
            Store(out).copy_into(Store(copy))
            archive.touch(0o600)
            shutil.make_archive(str(archive.with_suffix("")), "zip", copy)
        print(OFFERED)
        time.sleep(OFFER_SECONDS)
    finally:
        archive.unlink(missing_ok=True)


if __name__ == "__main__":
    main(sys.argv[1:])
