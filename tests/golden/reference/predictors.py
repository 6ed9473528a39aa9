"""The filter and the hinge of docs/format-rows.md."""

from functools import reduce
from math import copysign, sqrt
from operator import add, mul
from typing import Iterable, Sequence

RADIANS = 0.017453292519943295


def dot(first: Iterable[float], second: Iterable[float]) -> float:
    """Not by sum(), which rounds otherwise from Python 3.12."""
    return reduce(add, map(mul, first, second), 0.0)


class Filter:
    def __init__(self, taps: Sequence[int], n_references: int) -> None:
        self.weights = [tap / 16 for tap in taps] + [1.0] * n_references
        diagonal = [0.5] * len(taps) + [1.0] * n_references
        self.matrix = [[x * (i == j) for j, x in enumerate(diagonal)] for i in range(len(diagonal))]
        self.max_trace = 2 * sum(diagonal)

    def learn(self, inputs: Sequence[float], error: float, noise: float) -> bool:
        """False if it must start again."""
        gain = [dot(column, inputs) for column in zip(*self.matrix)]
        doubt = dot(gain, inputs)
        if is_sound := 0 <= doubt < 1e100:
            trace = reduce(add, (row[i] for i, row in enumerate(self.matrix)))
            growth, root = 1.005 if trace < self.max_trace else 1, 1 / sqrt(noise + doubt)
            gain = [each * root for each in gain]
            self.weights = [w + g * (error * root) for w, g in zip(self.weights, gain)]
            rows = zip(self.matrix, gain)
            self.matrix = [[(c - a * b) * growth for c, b in zip(row, gain)] for row, a in rows]
        return is_sound


def turn(degrees: float) -> tuple[float, float]:
    degrees = max(-1e9, min(degrees, 1e9))
    quarters = int(degrees / 90 + copysign(0.5, degrees))
    t, c, s = (degrees - quarters * 90) * RADIANS, 1.0, 1.0
    for k in range(12, 0, -2):
        c = 1 - t * t * (1 / (k * (k - 1))) * c
        s = 1 - t * t * (1 / (k * (k + 1))) * s
    s *= t
    return [(c, s), (-s, c), (-c, -s), (s, -c)][quarters % 4]


def solve_hinge(kind: int, weights: Sequence[float], known: Sequence[float], last: float) -> float:
    ca, sa = turn(known[0])
    terms: list[tuple[float, float, float]] = [(0, 0, 1), (0, 1, 0), (ca, 0, 0), (sa, 0, 0)]
    if kind > 1:
        cb, sb = turn(-known[1] if kind == 2 else known[1])
        terms = [(0, 0, 1), (0, 0, sb), (0, 0, ca * cb), (0, 0, sa * cb), (cb, 0, 0), (0, cb, 0)]
        terms += [(-sa, ca * sb, 0), (ca * sb, sa, 0), (ca, sa * sb, 0), (sa * sb, -ca, 0)]
    a, b, k = (dot(weights, part) for part in zip(*terms))
    angle = last
    for _ in range(3):
        cos, sin = turn(angle)
        value, slope = a * cos + b * sin + k, b * cos - a * sin
        if not abs(value) < abs(slope):
            return last
        angle -= value / slope / RADIANS
    return angle
