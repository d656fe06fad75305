"""What travels to a cluster."""

import shutil
from pathlib import Path

import algorithms
import orchestrator


def copy_code(folder: Path) -> list[str]:
    """Copy both packages there, from a checkout or an installation alike, without this machine's compiled files."""
    copies = []
    for package in algorithms, orchestrator:
        copy = folder / package.__name__
        shutil.copytree(package.__path__[0], copy, ignore=shutil.ignore_patterns("__pycache__"))
        copies.append(str(copy))
    return copies
