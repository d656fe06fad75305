import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def importers(package):
    """The source files, relative to the project, that import `package` anywhere."""
    found = set()
    for path in [*ROOT.glob("algorithms/**/*.py"), *ROOT.glob("orchestrator/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            if any(name.split(".")[0] == package for name in names):
                found.add(path.relative_to(ROOT).as_posix())
    return found


@pytest.mark.parametrize(
    ("package", "home"),
    [
        ("ray", "orchestrator/engine/"),
        ("numba", "algorithms/evaluation/"),
        ("click", "orchestrator/cli/"),
        ("pyarrow", "orchestrator/"),
        ("orchestrator", "orchestrator/"),
    ],
)
def test_imports_stay_in_their_layer(package, home):
    found = importers(package)
    assert found
    assert [path for path in found if not path.startswith(home)] == []


@pytest.mark.parametrize(("arguments", "unwanted"), [("--help", "numpy"), ("list presets", "ray")])
def test_light_commands_stay_light(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "orchestrator", *arguments.split()]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "click" in imported
    assert unwanted not in imported
