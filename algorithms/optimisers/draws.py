"""Random bits in bulk. On wide data, drawing them is most of what an optimiser costs."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from algorithms.arrays import Floats, Masks

FEW = 4096  # below this many draws, the number of numpy calls matters more than the work per draw


def uniform(rng: np.random.Generator, shape: tuple[int, ...], low: float = 0.0, high: float = 1.0) -> Floats:
    """float32 values between `low` and `high`, with the 24 random bits each that `rng.random` gives."""
    size = math.prod(shape)
    if size < FEW:
        values = rng.random(shape, dtype=np.float32)
        values *= high - low
    else:
        words = _random_bytes(rng, 4 * size).view(np.uint32)
        words >>= 8
        values = words.view(np.int32).astype(np.float32).reshape(shape)
        values *= (high - low) / 2**24
    if low:
        values += low
    return values


def coins(rng: np.random.Generator, chance: float, shape: tuple[int, ...]) -> Masks:
    """Independent bits, each 1 with the same `chance`."""
    if math.prod(shape) < FEW:
        return rng.random(shape) < chance
    return coins_by_kind(rng, [chance], np.zeros(shape, dtype=np.uint8).reshape(1, -1)).reshape(shape)


def coins_by_kind(rng: np.random.Generator, chances: ArrayLike, kinds: NDArray) -> Masks:
    """Independent bits, where bit (i, d) is 1 with chance `chances[i, kinds[i, d]]`.

    `kinds` holds booleans or small uint8 codes. `chances` has a column per kind, and a row per mask or one for all.
    """
    table, kinds = np.asarray(chances), kinds.view(np.uint8)
    if kinds.size < FEW:
        chance = table[kinds] if table.ndim == 1 else table[np.arange(len(kinds))[:, None], kinds]
        return rng.random(kinds.shape) < chance
    # r < chance, one base-256 digit at a time: the first byte of r settles all but one comparison in 256.
    scaled = 256 * np.fmin(np.fmax(table, 0.0), 1.0) * np.ones((len(kinds), 1))
    digits = np.minimum(scaled, 255).astype(np.uint8)
    digit = digits[:, :1]
    for kind in range(1, digits.shape[1]):
        digit = digit + (kinds == kind).view(np.uint8) * (digits[:, kind, None] - digits[:, :1])  # wraps, harmlessly
    first = _random_bytes(rng, kinds.size).reshape(kinds.shape)
    bits = first < digit
    rows, columns = np.divmod(np.flatnonzero(first == digit), kinds.shape[1])
    bits[rows, columns] = rng.random(len(rows)) < (scaled - digits)[rows, kinds[rows, columns]]
    return bits


def choose(where: Masks, these: Masks, others: Masks) -> Masks:
    """`np.where` for masks; many times faster when `where` is random, as it never branches."""
    return others ^ (where & (these ^ others))


def _random_bytes(rng: np.random.Generator, count: int) -> NDArray[np.uint8]:
    return rng.integers(2**64, size=-(-count // 8), dtype=np.uint64).view(np.uint8)[:count]
