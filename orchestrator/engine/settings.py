"""The environment variables that make Ray private, quiet and single-threaded. Several are private to Ray 2.61."""

import secrets

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"], "1"
)

EVERY_DRIVER = {
    # Despite its name this holds on Linux too. A Ray started under it listens on 127.0.0.1 only, and a driver that
    # joins a cluster takes its node's address without looking for a route to the internet.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled",  # not a URL, or Ray would still report that it has been told not to
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # or under `uv run` Ray uploads the current directory and reinstalls it
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",  # it treats SIGTERM as a crash
}

_LEAN = {
    "RAY_worker_niceness": "0",  # at Ray's 15, anything else on the machine all but stops the sweep and its commits
    "RAY_enable_metrics_collection": "0",
    "RAY_task_events_report_interval_ms": "0",  # task history for a dashboard that is not running: 4 KB a task
}


def private_ray() -> dict[str, str]:
    """For a Ray that serves one sweep on this machine. Its token keeps out the machine's other users."""
    token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    return EVERY_DRIVER | ONE_THREAD | _LEAN | token
