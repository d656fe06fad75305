"""Running tasks on Ray. Importing this package does not import Ray: its settings must be in place first."""

from orchestrator.engine.start import check_engine_options, start_engine

__all__ = ["check_engine_options", "start_engine"]
