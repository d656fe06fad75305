"""Mothlight's own method, built for accuracy on unseen rows; docs/default-method.md has the evidence.

It never optimises the cross-validated error, which on a few dozen rows is mostly luck. It works on the search rows
and yields only its answer, so it spends one evaluation whatever the budget.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from algorithms.arrays import Floats
from algorithms.definition import optimiser
from algorithms.evaluation.neighbourhood import Neighbourhood, Subset
from algorithms.evaluation.rows import Rows
from algorithms.evaluation.screen import Screen, design_effect
from algorithms.search import Search, Steps

SCREEN_ROWS = 4000
NEIGHBOUR_ROWS = 700  # time and memory grow with the square of this
CANDIDATES = 100
TRIED_PER_STEP = 4
PAIRS = 3
CLEAR_Z = 2.0

Scored = tuple[tuple[int, ...], Floats]  # features, and each row's misses with them


@optimiser
def mothlight(search: Search, *, longest: int = 30) -> Steps:
    """Default: screen by ranks, then grow a short list on a smooth neighbour likelihood."""
    if longest < 1:
        raise ValueError(f"longest must be at least 1, not {longest}")
    forced = tuple(dict.fromkeys(search.limits.forced))
    room = min(len(forced) + longest, search.limits.max_features or search.n_features)
    mask = np.zeros((1, search.n_features), dtype=bool)
    mask[0, list(_choose(search.rows, forced, room, search.rng) or (0,))] = True
    yield mask


def _choose(rows: Rows, forced: tuple[int, ...], room: int, rng: np.random.Generator) -> tuple[int, ...]:
    """At most `room` features that begin with `forced`; only those if nothing varies."""
    if np.ptp(rows.y) == 0:
        return forced
    screen = Screen(_sample(rows, SCREEN_ROWS, rng))
    pairs = screen.pairs(PAIRS)
    screened = screen.order[: max(CANDIDATES, 2 * room)].tolist()
    candidates = np.array(list(dict.fromkeys([*forced, *screened, *sum(pairs, ())])), dtype=np.int64)
    if not screened:
        return forced
    rows = _sample(rows, NEIGHBOUR_ROWS, rng)
    neighbourhood, room = Neighbourhood(rows, candidates), min(room, len(candidates))

    path = list(_grow(neighbourhood, forced, room))
    usual_size = len(forced) + min(screen.count_informative(), (rows.n_features - len(forced)) // 2)
    chosen = next((step for step in path if len(step[0]) >= usual_size), path[-1])
    chosen = _challenge(chosen, path, rows)

    start = forced
    for pair in pairs:
        with_pair = tuple(dict.fromkeys(start + pair))
        if len(with_pair) <= room and not set(with_pair) <= set(chosen[0]):
            chosen = _challenge(chosen, _grow(neighbourhood, with_pair, room), rows)
        if set(with_pair) <= set(chosen[0]):
            start = with_pair
    return chosen[0]


def _grow(neighbourhood: Neighbourhood, start: tuple[int, ...], room: int) -> Iterator[Scored]:
    """`start` unless it is empty, then ever one feature more: the one that leaves the lowest loss."""
    subset: Subset = neighbourhood.empty
    for feature in start:
        subset = neighbourhood.extend(subset, feature)
    if start:
        yield subset.features, neighbourhood.misses(subset)
    while len(subset.features) < room:
        tried = neighbourhood.promising(subset)[:TRIED_PER_STEP].tolist()
        subset = min([neighbourhood.extend(subset, feature) for feature in tried], key=neighbourhood.loss)
        yield subset.features, neighbourhood.misses(subset)


def _challenge(holder: Scored, challengers: Iterable[Scored], rows: Rows) -> Scored:
    """`holder`, unless a challenger misses clearly less by a paired test over the rows."""
    independent_rows = len(rows.y) / design_effect(rows)
    for features, misses in challengers:
        gain = holder[1] - misses
        # The best of n useless features gains about 2 ln n in squared z, so each new one must bring that much.
        luck = 2 * np.log(rows.n_features) * len(set(features) - set(holder[0]))
        if gain.mean() > np.sqrt((CLEAR_Z**2 + luck) * gain.var() / independent_rows):
            holder = features, misses
    return holder


def _sample(rows: Rows, count: int, rng: np.random.Generator) -> Rows:
    """At most `count` rows, drawn from the classes in turns so that rare ones stay whole."""
    if len(rows.y) <= count:
        return rows
    turn = np.empty(len(rows.y), dtype=np.int64)
    for label in np.unique(rows.y):
        members = rows.y == label
        turn[members] = rng.permutation(np.count_nonzero(members))
    return rows.take(np.sort(np.argsort(turn, kind="stable")[:count]))
