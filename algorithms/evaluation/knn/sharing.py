"""Lets a group of masks share the work on the columns that they have in common.

A column's pattern says which masks of the group hold it. With the columns sorted by pattern, one running sum passes
over them all, and a mask's own sum is what that gained while the mask was switched on. Patterns follow the Gray code,
so that few masks switch between one pattern and the next.
"""

from typing import Any

import numpy as np

from algorithms.evaluation.knn.compiling import inner

LARGEST_GROUP = 8  # a pattern is one byte
SWITCH_COST = 2.0  # of switching a mask on or off, in units of multiplying one pair of columns
MOST_SWITCHES = LARGEST_GROUP + 2**LARGEST_GROUP


@inner
def find_patterns(masks: Any, first: int, size: int, patterns: Any, used: Any, counts: Any) -> int:
    """Fills in each column's pattern, the columns that any mask uses, and each pattern's count. Returns len(used)."""
    for column in range(len(patterns)):
        patterns[column] = 0
    for member in range(size):
        bit = np.uint8(1 << member)
        for column in range(len(patterns)):
            patterns[column] |= bit if masks[first + member, column] else np.uint8(0)
    n_used = 0
    for column in range(len(patterns)):
        used[np.uint64(n_used)] = column
        n_used += patterns[column] != 0
    for pattern in range(1 << size):
        counts[pattern] = 0
    for place in range(n_used):
        counts[patterns[used[place]]] += 1
    return n_used


@inner
def cheapest_size(counts: Any, largest: int, waiting: int) -> int:
    """The group size that would serve the `waiting` masks at least cost. Overwrites `counts`."""
    best, least = 1, np.inf
    for size in range(largest, 0, -1):
        cost = 0.0
        for pattern in range(1, 1 << size):
            cost += (counts[pattern] + 1) // 2 + SWITCH_COST * (counts[pattern] > 0)
        cost *= (waiting + size - 1) // size
        if cost < least:
            best, least = size, cost
        half = 1 << (size - 1)
        for pattern in range(half):  # forget the last mask
            counts[pattern] += counts[half + pattern]
    return best


@inner
def schedule(size: int, patterns: Any, used: Any, n_used: int, counts: Any, order: Any, switches: Any) -> int:
    """Fills `order` with the columns, two by two, and `switches` with (pairs done, mask). Returns len(switches).

    A pattern with an odd count is completed by the column of zeros that follows the real ones.
    """
    filled = n_switches = switched_on = 0
    for rank in range(1, (1 << size) + 1):
        pattern = rank ^ (rank >> 1) if rank < 1 << size else 0  # at the end, every mask is switched off
        count = counts[pattern]
        if pattern and not count:
            continue
        for member in range(size):
            if (pattern ^ switched_on) >> member & 1:
                switches[n_switches, 0], switches[n_switches, 1] = filled // 2, member
                n_switches += 1
        switched_on, counts[pattern] = pattern, filled  # from here on, the pattern's next free place
        order[filled + count] = len(patterns)
        filled += count + count % 2
    for place in range(n_used):
        column = used[place]
        order[counts[patterns[column]]] = column
        counts[patterns[column]] += 1
    return n_switches
