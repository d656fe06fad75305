"""Sweeps: planning, running, storing and reporting."""
