"""Which tasks go next, and how many at once."""

from collections import deque
from collections.abc import Iterable, Sequence

from orchestrator.task import Task
from orchestrator.timings import Kind, Timings, kind_of

BATCH_SECONDS = 2.0
LARGEST_BATCH = 200


class Backlog:
    """First one task of each kind, which shows early what the sweep will cost and what is broken; then the longest
    first, so that the end is not spent waiting for one task. Short tasks go in batches."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self.timings = Timings()
        kinds: dict[Kind, deque[Task]] = {}
        for task in sorted(tasks, key=lambda task: -task.cost):
            kinds.setdefault(kind_of(task), deque()).append(task)
        self._alone = deque(queue.popleft() for queue in kinds.values())
        self._queues = deque(queue for queue in kinds.values() if queue)
        self._size = len(tasks)

    def __len__(self) -> int:
        return self._size

    def take(self, slots: int) -> list[Task]:
        """Tasks on one dataset. Batches shrink towards the end, so that all `slots` stay filled."""
        if self._alone:
            batch = [self._alone.popleft()]
        else:
            queue = self._queues[0]
            seconds = self.timings.measured(queue[0])
            fitting = 1 if seconds is None else int(BATCH_SECONDS / max(seconds, 1e-6))
            size = min(fitting, LARGEST_BATCH, len(queue), self._size // (2 * slots))
            batch = [queue.popleft() for _ in range(max(1, size))]
            if not queue:
                self._queues.popleft()
        self._size -= len(batch)
        return batch

    def put_back(self, tasks: Iterable[Task]) -> None:
        """They go next and alone, so that a second crash has only one suspect."""
        for task in tasks:
            self._alone.appendleft(task)
            self._size += 1

    def reorder(self) -> None:
        self._queues = deque(sorted(self._queues, key=lambda queue: -self.timings.expected(queue[0])))
