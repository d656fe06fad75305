"""`mothlight sweep --address` on several real nodes."""

import json
import sys

from tests.engine.bench import HERE, RUNS, comparable, study
from tests.engine.clusters import UNCOMPILED, private_cluster
from tests.engine.expected import expected_records


def test_a_sweep_asks_for_nodes_uses_those_that_join_and_survives_their_loss(bench):
    cluster = bench.start(sys.executable, HERE / "nodes.py", **private_cluster(bench))
    cluster.until((bench.folder / "state.json").exists, "the head was up")

    def state(name):
        return json.loads((bench.folder / "state.json").read_text())[name]

    def busy_nodes():
        return {worker.ppid() for worker in bench.waiting()}

    arguments = ["sweep", *study(), f"--address={state('address')}"]
    arguments += [f"--{name}={value}" for name, value in UNCOMPILED.items()]
    assert "needs its own token" in bench.mothlight(*arguments, "--out=other", RAY_AUTH_TOKEN="wrong").wait(2)

    sweep = bench.mothlight(*arguments, f"--out={bench.out}")
    sweep.until(lambda: state("demand") >= RUNS, "the autoscaler could see every task")
    for count in 1, 2:
        (bench.folder / "add-node").touch()
        sweep.until(lambda count=count: len(busy_nodes()) == count, "the new node had a task")
    bench.store_more(sweep, 4)
    assert [actor.ppid() for actor in cluster.named("ray::ResultActor")] == [state("head")]

    sweep.until(lambda: busy_nodes() == set(state("workers")), "both nodes had a task")
    (bench.folder / "kill-node").touch()
    sweep.until(lambda: len(state("workers")) == len(busy_nodes()) == 1, "one node was gone")
    bench.open_gate()
    sweep.wait()
    assert comparable(bench.records()) == expected_records(**UNCOMPILED)
