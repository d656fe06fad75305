"""Running the product as its users do."""

import subprocess
import sys

from click.testing import CliRunner

from orchestrator.cli import main


def mothlight(*arguments, cwd=None):
    """In a process of its own, for commands that start Ray."""
    command = [sys.executable, "-P", "-m", "orchestrator", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600, check=False)


def invoke(*arguments):
    """In this process, which is much quicker, for commands that end before Ray would start."""
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
