"""The delta codec: docs/format-delta.md."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .header import Header, Kind, Property
from .wire import Bits32, FormatError, Quaternion, multiply, require, to_bits, unit, unzigzag, wrap

UNCHANGED, IN_FULL = 3, 11


class Point(NamedTuple):
    level: int
    still: int
    counts: list[int]


@dataclass
class Context:
    level: int = 512
    full_width: int = 0
    pace: int | None = None


class Bits:
    def __init__(self, data: bytes) -> None:
        self.all, self.left = int.from_bytes(data, "big"), 8 * len(data)

    def u(self, count: int) -> int:
        self.left -= count
        require(self.left >= 0, "the bits run out")
        return (self.all >> self.left) % 2**count

    def zeros(self, most: int) -> int:
        count = 0
        while not self.u(1):
            count += 1
        require(count <= most, "too many zeros")
        return count

    def rice(self) -> int:
        return 2 * self.zeros(32) + self.u(1)

    def golomb(self, order: int) -> int:
        size = self.zeros(24) + order
        return 2**size - 2**order + self.u(size)

    def update(self, counts: list[int], width: int) -> list[int]:
        if width == 0:
            return counts
        lowest = [count - 2 ** (width - 1) for count in counts]
        return [wrap(low + (self.u(width) - low) % 2**width) for low in lowest]


def read_in_full(bits: Bits, context: Context, found: Property) -> Point:
    still = bits.u(1)
    context.level += unzigzag(bits.golomb(3))
    context.full_width += unzigzag(bits.golomb(1))
    require(0 <= context.level < 1024 and 0 <= context.full_width <= 32, "out of range")
    n_axes = len(found.default)
    if context.level > 0 and found.kind == Kind.ROTATION:
        n_axes = len(found.axes) or 3
    return Point(context.level, still, bits.update([0] * n_axes, context.full_width))


def read_low_bits(bits: Bits, context: Context, point: Point, symbol: int) -> Point:
    width = 4 if context.pace is None else min(max((context.pace - point.level + 4) // 8, 1), 32)
    width += unzigzag(symbol - (symbol > UNCHANGED) - (symbol > IN_FULL))
    require(1 <= width <= 32, "out of range")
    pace = 8 * width + point.level
    context.pace = pace if context.pace is None else (context.pace + pace) // 2
    return point._replace(counts=bits.update(point.counts, width))


def check(points: list[Point]) -> int:
    h = 1
    for point in points:
        for word in (2 * point.level + point.still, *point.counts):
            h = (h ^ word) * 0x9E3779B1 % 2**32
            h ^= h >> 15
    return h >> 8


def turn(x: float, y: float, z: float) -> Quaternion:
    s = x * x + y * y + z * z
    return [part * (1 / (1 + s)) for part in (2 * x, 2 * y, 2 * z, 1 - s)]


def value(found: Property, point: Point) -> Bits32:
    if point.level == 0:
        return found.default + np.array(point.counts, np.int32).view(np.uint32)
    step = (1 + point.level % 8 / 8) * 2.0 ** (point.level // 8 - 64)
    place, default = [count * step for count in point.counts], found.default.view("f4").tolist()
    if found.axes:
        along = [[p if name == a else 0.0 for name in "xyz"] for a, p in zip(found.axes, place)]
        first, second, *_ = *along, (0.0, 0.0, 0.0)
        return to_bits(multiply(turn(*first), turn(*second)))
    if found.kind == Kind.ROTATION:
        return to_bits(multiply(unit(default), turn(*place)))
    if found.kind in (Kind.TRANSLATION, Kind.SCALE):
        return to_bits([a + b for a, b in zip(default, place)])
    return to_bits(place)


class Decoder:
    def __init__(self, header: Header) -> None:
        require(header.codec_setup[:1] == b"\x01", "a later version of delta")
        self.properties = header.properties
        self.points: list[Point] = []

    def decode(self, packet: bytes) -> Bits32 | None:
        """A frame's values, or None if the packet is to be dropped."""
        try:
            self.points = self.read_points(Bits(packet))
        except FormatError:
            return None
        values = map(value, self.properties, self.points)
        return np.array([part for each in values for part in each], np.uint32)

    def read_points(self, bits: Bits) -> list[Point]:
        expected, keyframe = bits.u(24), bits.u(1)
        require(keyframe or self.points, "no keyframe yet")
        skip_still = not keyframe and bits.u(1)
        contexts, points, run = {kind: Context() for kind in Kind}, [], 0
        for index, found in enumerate(self.properties):
            if skip_still and self.points[index].still:
                point = self.points[index]
            elif run > 0:
                point, run = self.points[index], run - 1
            elif (symbol := IN_FULL if keyframe else bits.rice()) == UNCHANGED:
                point, run = self.points[index], bits.golomb(0)
            elif symbol == IN_FULL:
                point = read_in_full(bits, contexts[found.kind], found)
            else:
                point = read_low_bits(bits, contexts[found.kind], self.points[index], symbol)
            points.append(point)
        require(bits.left < 8 and run == 0 and check(points) == expected, "the check fails")
        return points
