"""Slow twins: each method's formulas in float64, one agent at a time, with every random number drawn.

A twin reads the numbers that belong to a whole agent or generation from `given`, so that it shares them with the run
that it is compared with.
"""

import math
from fractions import Fraction

import numpy as np
from scipy.special import expit


def draw(search):
    return search.rng.random(search.n_features)


def binarise(search, z, x):
    fired = draw(search) < search.transfer(z)
    return (fired if search.transfer.rule == "set" else np.logical_xor(x, fired)).astype(float)


def start(search, size):
    return search.random_masks(size).astype(float)


def generations(search, size):
    total = search.budget // size
    return [(k, total) for k in range(1, total + 1)]


def better(record, X, f):
    """The (fitness, mask) record after seeing X."""
    return min([record, *zip(f, X.copy(), strict=True)], key=lambda pair: pair[0])


def bmfo(search, given, N, flames="lagged", distance="own", s_rule="standard"):
    X, F, P = start(search, N), [], []
    for k, T in generations(search, N):
        f = yield X > 0
        now = list(zip(f, X.copy(), strict=True))
        pool = now if k == 1 else {"lagged": P + F, "elitist": F + now, "paper": P + now}[flames]
        F, P = sorted(pool, key=lambda pair: pair[0])[:N], now
        K, a = math.floor(N - Fraction(k * (N - 1), T) + Fraction(1, 2)), -1 - k / T
        for i in range(N):
            j, t = min(i, K - 1), 1 + (a - 1) * draw(search)
            z = abs(F[i if distance == "own" else j][1] - X[i]) * np.exp(t) * np.cos(2 * np.pi * t) + F[j][1]
            X[i] = binarise(search, z, X[i])
            if s_rule == "inverted" and search.transfer.rule == "set":
                X[i] = 1 - X[i]


def bpso(search, given, N):
    X = start(search, N)
    V, own, best = 0 * X, [(np.inf, None)] * N, (np.inf, None)
    for k, T in generations(search, N):
        f = yield X > 0
        best = better(best, X, f)
        for i in range(N):
            own[i] = better(own[i], X[[i]], f[[i]])
            pull = 2 * draw(search) * (own[i][1] - X[i]) + 2 * draw(search) * (best[1] - X[i])
            V[i] = np.clip((0.9 - 0.5 * k / T) * V[i] + pull, -6, 6)
            X[i] = binarise(search, V[i], X[i])


def bgwo(search, given, N, approach):
    X, L, (f1, f2, f3) = start(search, N), np.zeros((3, search.n_features)), [np.inf] * 3
    for k, T in generations(search, N):
        fitness = yield X > 0
        for x, f in zip(X, fitness, strict=True):
            if f < f1:
                L[0], f1 = x, f
            elif f1 < f < f2:
                L[1], f2 = x, f
            elif f2 < f < f3:
                L[2], f3 = x, f
        a = 2 - 2 * (k - 1) / T
        for i in range(N):
            step = np.array([a * (2 * draw(search) - 1) * abs(2 * draw(search) * leader - X[i]) for leader in L])
            if approach == 1:
                Y = [np.logical_or(L[m], draw(search) < expit(10 * (step[m] - 0.5))) for m in range(3)]
                X[i] = np.choose((3 * draw(search)).astype(int), Y)
            else:
                X[i] = draw(search) < expit(10 * ((L - step).mean(axis=0) - 0.5))


def bda(search, given, N, separation="repel"):
    X, step, food, enemy = start(search, N), start(search, N), (np.inf, None), (np.inf, None)
    for k, T in generations(search, N):
        f = yield X > 0
        food, enemy = better(food, X, f), better(enemy, X, -f)
        w, m = 0.9 - 0.5 * k / T, max(0, 0.1 - 0.2 * k / T)
        r1, r2, r3, r4 = next(given)
        for i in range(N):
            others = np.arange(N) != i
            apart = (X[i] - X[others]).sum(axis=0) * (1 if separation == "repel" else -1)
            social = 2 * m * (r1 * apart + r2 * step[others].mean(axis=0) + r3 * (X[others].mean(axis=0) - X[i]))
            step[i] = np.clip(social + 2 * r4 * (food[1] - X[i]) + m * (enemy[1] + X[i]) + w * step[i], -6, 6)
            X[i] = binarise(search, step[i], X[i])


def bssa(search, given, N, followers="average"):
    X, food = start(search, N), (np.inf, None)
    for k, T in generations(search, N):
        food = better(food, X, (yield X > 0))
        c = 2 * math.exp(-((4 * (k + 1) / T) ** 2))
        for i in range(N):
            if i + 1 <= N / 2:
                X[i] = binarise(search, food[1] + np.where(draw(search) < 0.5, c, -c) * draw(search), X[i])
            elif followers == "average":
                X[i] = (X[i] + X[i - 1]) / 2 > 0
            else:
                X[i] = np.where(draw(search) < 0.5, X[i], X[i - 1])


def bfa(search, given, N, distance="similarity", mutation="brighter", alpha="printed"):
    X, D = start(search, N), search.n_features
    for k, T in generations(search, N):
        f = yield X > 0
        Y, rate = X.copy(), {"printed": 1 - 0.5 * k / T, "scaled": (1 - 0.5 * k / T) / D, "half": 0.5 - 0.5 * k / T}
        for i in range(N):
            for j in np.flatnonzero(f < f[i]):
                h = np.mean(X[i] != Y[j])
                beta = math.exp(-((1 - h if distance == "similarity" else h) ** 2))
                X[i] = np.where(draw(search) < beta, Y[j], X[i])
                X[i] = np.where(draw(search) < rate[alpha], 1 - (Y[j] if mutation == "brighter" else X[i]), X[i])
            if f[i] == f.min():
                X[i] = np.where(draw(search) < rate[alpha], 1 - X[i], X[i])


def from_random_rows(search, X):
    return X[search.rng.integers(len(X), size=search.n_features), np.arange(search.n_features)]


def hsa(search, given, N, local_steps):
    X = start(search, N)
    f = yield X > 0
    while True:
        remembered = np.where(draw(search) < 0.3, X[f.argmin()], from_random_rows(search, X))
        new = np.where(draw(search) < 0.9, remembered, draw(search) < 0.5)
        (score,) = yield new[None] > 0
        if score < f.max():
            worst = f.argmax()
            X[worst], f[worst] = new, score


def cso(search, given, N, encoding="threshold", phi=0.1):
    low, high = (0, 1) if encoding == "threshold" else (-5, 5)
    P, V = search.rng.uniform(low, high, (N, search.n_features)), np.zeros((N, search.n_features))

    def decode(positions):
        return positions > 0.5 if encoding == "threshold" else search.rng.random(positions.shape) < expit(positions)

    f = yield decode(P)
    while True:
        mean = P.mean(axis=0)
        for pair in next(given).reshape(2, -1).T:
            won, lost = pair if f[pair[0]] <= f[pair[1]] else pair[::-1]
            V[lost] = draw(search) * V[lost] + draw(search) * (P[won] - P[lost]) + phi * draw(search) * (mean - P[lost])
            P[lost] = np.clip(P[lost] + V[lost], low, high)
            (f[lost],) = yield decode(P[[lost]])


def bwoa(search, given, N):
    X, best = start(search, N), (np.inf, None)
    for k, T in generations(search, N):
        best = better(best, X, (yield X > 0))
        a, a2, g, before = 2 - 2 * (k - 1) / T, -1 - (k - 1) / T, best[1], X.copy()
        for i, (r1, r2, r3, p) in enumerate(next(given)[..., 0].T):
            A, C, turn = a * (2 * r1 - 1), 2 * r2, 1 + (a2 - 1) * r3
            if p < 0.5:
                Q = g if abs(A) < 1 else from_random_rows(search, before)
                z = Q - A * abs(C * Q - X[i])
            else:
                z = abs(g - X[i]) * math.exp(turn) * math.cos(2 * math.pi * turn) + g
            X[i] = binarise(search, z, X[i])


def bhho(search, given, N):
    X, best = start(search, N), (np.inf, None)
    while True:
        f = yield X > 0
        best, mean, tau = better(best, X, f), X.mean(axis=0), search.progress
        g = best[1]
        for i, (r0, r5, q, r1, r2) in enumerate(next(given)[..., 0].T):
            E, J = 2 * (2 * r0 - 1) * (1 - tau), 2 * (1 - r5)
            if abs(E) >= 1 and q >= 0.5:
                R = X[next(given, 0)]
                X[i] = binarise(search, R - r1 * abs(R - 2 * r2 * X[i]), X[i])
            elif abs(E) >= 1:
                X[i] = binarise(search, g - mean - r1 * r2, X[i])
            elif q >= 0.5:
                z = g - X[i] - E * abs(J * g - X[i]) if abs(E) >= 0.5 else g - E * abs(g - X[i])
                X[i] = binarise(search, z, X[i])
            else:
                Y = binarise(search, g - E * abs(J * g - (X[i] if abs(E) >= 0.5 else mean)), X[i])
                u, v = search.rng.standard_normal((2, search.n_features))
                for attempt in Y, binarise(search, Y + draw(search) * 0.01 * 0.696575 * u / abs(v) ** (2 / 3), Y):
                    (score,) = yield attempt[None] > 0
                    if score <= f[i]:
                        X[i], f[i] = attempt, score
