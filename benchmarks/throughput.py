"""How far one sweep scales: `python -m benchmarks.throughput [--tasks 100000] [volume] [driver] [cores]`.

volume  Many short tasks through the real command: the driver's peak memory, the pace as it goes, and a resume.
driver  The CPU time that the driver and the result actor spend on a task, which limits the cores that they can serve.
cores   Tasks of about a second on one core and on two.

Every task is a real search. Wall-clock figures need an otherwise idle machine.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import psutil

from benchmarks.harness import describe_machine
from orchestrator.engine import backlog, start_engine
from orchestrator.plan import Plan, make_plan
from orchestrator.spec_loading import load_spec
from orchestrator.store import Store
from orchestrator.task import run_task

SHORT = {"datasets": "wine", "algorithms": "random,bmfo,bpso,bgwo", "evaluations": 20}
METHODS = SHORT["algorithms"].count(",") + 1


class WatchedSweep:
    """Runs `mothlight sweep` to its end."""

    def __init__(self, tasks: int, out: Path) -> None:
        self.peak_bytes = 0
        self.started_ray = False
        self.progress: list[tuple[float, int]] = []
        flags = [f"--{name}={value}" for name, value in (SHORT | {"runs": tasks // METHODS, "out": out}).items()]
        command = [sys.executable, "-m", "orchestrator", "sweep", *flags]
        start = time.perf_counter()
        with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
            threading.Thread(target=self._watch, args=[process], daemon=True).start()
            lines = []
            for line in process.stderr:
                lines.append(line)
                if (done := re.match(r"([\d,]+) of .* left", line)) is not None:
                    self.progress.append((time.perf_counter(), int(done[1].replace(",", ""))))
        self.seconds = time.perf_counter() - start
        if process.returncode:
            raise SystemExit("".join(lines))

    def _watch(self, process: psutil.Process) -> None:
        with suppress(psutil.NoSuchProcess):
            while True:
                self.peak_bytes = max(self.peak_bytes, process.memory_info().rss)
                self.started_ray = self.started_ray or "raylet" in [child.name() for child in process.children()]
                time.sleep(0.1)


def volume(tasks: int, folder: Path) -> None:
    first = WatchedSweep(tasks, folder)
    stored = list(Store(folder).statuses().values()).count("ok")
    print(f"{stored:,} tasks in {first.seconds:.0f} s; the driver's peak memory was {first.peak_bytes >> 20} MiB")
    paces = [(after - before) / (end - start) for (start, before), (end, after) in pairwise(first.progress)]
    print("Tasks a second, from start to end:", ", ".join(f"{pace:.0f}" for pace in paces) or "too few to tell")
    again = WatchedSweep(tasks, folder)
    ray = "started Ray" if again.started_ray else "started no Ray"
    print(f"Resuming it, report included, took {again.seconds:.1f} s and {again.peak_bytes >> 20} MiB, and {ray}")


def plan_of(**settings: object) -> Plan:
    return make_plan(load_spec(None, settings))


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def driver(tasks: int, folder: Path) -> None:
    """Long tasks travel alone, which costs the most. Short tasks stand in for them, with batching off."""
    plan, store = plan_of(**SHORT, runs=min(tasks, 6000) // METHODS), Store(folder)
    with start_engine() as engine:
        engine.run(plan.tasks[:20], plan.datasets, store)
        actor = next(child for child in psutil.Process().children(True) if "ResultActor" in "".join(child.cmdline()))
        processes = psutil.Process(), actor
        for largest in 1, 2, 10:
            before = [cpu_seconds(process) for process in processes]
            # As many in flight as 100 cores would need, or the driver would mostly be waiting for its few workers.
            with patch.object(backlog, "LARGEST_BATCH", largest), patch.object(engine, "slots", lambda: 200):
                engine.run(plan.tasks, plan.datasets, store)
            costs = [(cpu_seconds(each) - was) / len(plan.tasks) for each, was in zip(processes, before, strict=True)]
            task_seconds = backlog.BATCH_SECONDS / largest
            print(
                f"Batches of {largest}: driver {costs[0] * 1e3:.2f} ms and actor {costs[1] * 1e3:.2f} ms of CPU a "
                f"task, enough for {task_seconds / max(costs):,.0f} cores on tasks of {task_seconds:g} s"
            )


def cores(tasks: int, folder: Path) -> None:
    settings = {"datasets": "wdbc", "algorithms": "random"}
    trial = plan_of(**settings, runs=2, evaluations=3000)
    seconds = [run_task(task, trial.datasets[task.dataset])["seconds"] for task in trial.tasks][-1]
    plan = plan_of(**settings, runs=min(max(tasks // 2500, 4), 40), evaluations=round(3000 / seconds))
    spent = {}
    for cpus in 1, 2:
        with start_engine(cpus) as engine:
            engine.run(plan.tasks[:4], plan.datasets, Store(folder))  # workers load their libraries
            start = time.perf_counter()
            engine.run(plan.tasks, plan.datasets, Store(folder))
            spent[cpus] = time.perf_counter() - start
    print(
        f"{len(plan.tasks)} tasks took {spent[1]:.1f} s on one core and {spent[2]:.1f} s on two: "
        f"{spent[1] / spent[2]:.2f} times the work"
    )


def main() -> None:
    parts = {part.__name__: part for part in (volume, driver, cores)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tasks", type=int, default=100_000)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; all by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - parts.keys():
        parser.error(f"unknown part {unknown.pop()!r}")
    print(describe_machine())
    for name in arguments.parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](arguments.tasks, Path(folder))


if __name__ == "__main__":
    main()
