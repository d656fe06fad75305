"""Sweeps: planning, running, storing and reporting. The names in `__all__` are public; the rest may change."""

from orchestrator.api import load_records, run_sweep
from orchestrator.version import __version__

__all__ = ["__version__", "load_records", "run_sweep"]
