"""Where a sweep's plan and records are kept: a local folder or an object store. Nothing here needs Ray."""

from orchestrator.store.store import Store

__all__ = ["Store"]
