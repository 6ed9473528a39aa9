"""The delta codec: docs/format-delta.md."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from .header import Header, Kind, Property
from .wire import Bits32, FormatError, Quaternion, multiply, require, to_bits, unit, unzigzag, wrap

# For scalar and discrete properties, and for the other kinds.
CHANCES = {
    "change_after_none": (2457, 2457),
    "change_after_change": (3481, 3481),
    "in_full": (40, 40),
    "still": (40, 819),
    "new_grid": (819, 3686),
    "main_above": (1638, 1638),
    "main_down": (1638, 1638),
    "main_up": (1638, 1638),
    "twist_above": (1638, 1638),
    "twist_down": (1638, 1638),
    "twist_up": (819, 819),
}


class Point(NamedTuple):
    level: int
    twist: int
    still: bool
    counts: list[int]


class RangeDecoder:
    def __init__(self, data: bytes) -> None:
        self.code, self.range = int.from_bytes(data[:7].ljust(7, b"\0"), "big"), 2**56
        self.unread = data[7:]

    def take(self, start: int, size: int) -> None:
        self.code, self.range = self.code - start, size
        while self.range < 2**48:
            self.code = 256 * self.code + int.from_bytes(self.unread[:1], "big")
            self.range, self.unread = 256 * self.range, self.unread[1:]

    def digit(self, base: int) -> int:
        size = self.range // base
        digit = self.code // size
        require(digit < base, "a digit is out of range")
        self.take(digit * size, size)
        return digit

    def golomb(self) -> int:
        base = 8
        while not self.digit(2):
            base *= 2
            require(base <= 8 * 2**12, "too many zeros")
        return base - 8 + self.digit(base)

    def nearest(self, count: int, width: int) -> int:
        modulus, lowest = 2 ** (width + 1) - 1, count - 2**width + 1
        return wrap(lowest + (self.digit(modulus) - lowest) % modulus)


class Context:
    """Reads the properties of one kind in one packet."""

    def __init__(self, coder: RangeDecoder, kind: Kind) -> None:
        self.coder, self.changed = coder, True
        self.grids = {False: (448, 0), True: (448, 0)}
        self.paces = {"still in full": 0, "in full": 0, "update": 0}
        self.chances = {name: pair[kind > Kind.DISCRETE] for name, pair in CHANCES.items()}

    def flag(self, name: str) -> bool:
        coder, chance = self.coder, self.chances[name]
        split = coder.range // 4096 * (4096 - chance)
        if coder.code >= split:
            coder.take(split, coder.range - split)
            self.chances[name] += (4096 - chance) // 16
            return True
        coder.take(0, split)
        self.chances[name] -= chance // 16
        return False

    def width(self, name: str, least: int, width: int) -> int:
        if self.flag(f"{name}_above"):
            width += 1
            while width <= 32 and self.flag(f"{name}_up"):
                width += 1
        else:
            while width > least and self.flag(f"{name}_down"):
                width -= 1
        require(width <= 32, "a width is out of range")
        return width

    def update(self, point: Point, use: str) -> Point:
        pace = self.paces[use]
        expected = min(max((pace - point.level) // 8, 1), 32) if pace else 3
        main = third = self.width("main", use == "update" and not point.twist, expected)
        latest = 8 * main + point.level
        self.paces[use] = (pace + latest) // 2 if pace else latest
        if point.twist:
            third = self.width("twist", 0, max(main - point.twist - 2, 0))
        counts = map(self.coder.nearest, point.counts, (main, main, third, main))
        return point._replace(counts=list(counts))

    def read_in_full(self, found: Property) -> Point:
        still, is_rotation = self.flag("still"), found.kind == Kind.ROTATION
        level, twist = self.grids[still]
        if self.flag("new_grid"):
            level += unzigzag(self.coder.golomb())
            require(0 <= level < 1024, "a level is out of range")
            twist = self.coder.digit(4) if is_rotation and not still else 0
            self.grids[still] = level, twist
        n_axes = (len(found.axes) or 3) if is_rotation and level else len(found.default)
        point = Point(level, twist, still, [0] * n_axes)
        return self.update(point, "still in full" if still else "in full")

    def read_change(self, found: Property, point: Point) -> Point:
        self.changed = self.flag("change_after_change" if self.changed else "change_after_none")
        if not self.changed:
            return point
        if self.flag("in_full"):
            return self.read_in_full(found)
        return self.update(point, "update")


def check(points: list[Point]) -> int:
    h = 1
    for point in points:
        for word in (8 * point.level + 2 * point.twist + point.still, *point.counts):
            h = (h ^ word) * 0x9E3779B1 % 2**32
            h ^= h >> 15
    return h >> 8


def turn(x: float, y: float, z: float) -> Quaternion:
    s = x * x + y * y + z * z
    return [part * (1 / (1 + s)) for part in (2 * x, 2 * y, 2 * z, 1 - s)]


def bone(header: Header, node: int | None) -> Quaternion:
    offsets = (each.rest[Kind.TRANSLATION] for each in header.nodes if each.parent == node)
    bones = (
        unit((-y, x, 0.0, z - length if z < 0 else z + length))
        for x, y, z in (offset.view("f4").tolist() for offset in offsets)
        if (length := sqrt(x * x + y * y + z * z)) > 0
    )
    return next(bones, (0.0, 0.0, 0.0, 1.0))


def value(header: Header, found: Property, point: Point) -> Bits32:
    if point.level == 0:
        return found.default + np.array(point.counts, np.int32).view(np.uint32)
    step = (1 + point.level % 8 / 8) * 2.0 ** (point.level // 8 - 64)
    place, default = [count * step for count in point.counts], found.default.view("f4").tolist()
    if found.axes:
        along = [[p if name == a else 0.0 for name in "xyz"] for a, p in zip(found.axes, place)]
        first, second, *_ = *along, (0.0, 0.0, 0.0)
        return to_bits(multiply(turn(*first), turn(*second)))
    if found.kind == Kind.ROTATION and point.twist:
        x, y, z, w = bone(header, found.node)
        swung = multiply((x, y, z, w), turn(place[0], place[1], 0.0))
        twisted = multiply(swung, turn(0.0, 0.0, place[2] * 2**point.twist))
        return to_bits(multiply(unit(default), multiply(twisted, (-x, -y, -z, w))))
    if found.kind == Kind.ROTATION:
        return to_bits(multiply(unit(default), turn(*place)))
    if found.kind in (Kind.TRANSLATION, Kind.SCALE):
        return to_bits([a + b for a, b in zip(default, place)])
    return to_bits(place)


class Decoder:
    def __init__(self, header: Header) -> None:
        require(header.codec_setup[:1] == b"\x01", "a later version of delta")
        self.header = header
        self.points: list[Point] = []

    def decode(self, packet: bytes) -> Bits32 | None:
        """A frame's values, or None if the packet is to be dropped."""
        try:
            self.points = self.read_points(packet)
        except FormatError:
            return None
        values = (value(self.header, *pair) for pair in zip(self.header.properties, self.points))
        return np.array([part for each in values for part in each], np.uint32)

    def read_points(self, packet: bytes) -> list[Point]:
        coder = RangeDecoder(packet)
        keyframe, expected = coder.digit(2), coder.digit(2**24)
        require(packet and (keyframe or self.points), "nothing to decode from")
        skip_still = not keyframe and not coder.digit(2)
        contexts, points = {kind: Context(coder, kind) for kind in Kind}, []
        for index, found in enumerate(self.header.properties):
            if keyframe:
                points.append(contexts[found.kind].read_in_full(found))
            elif skip_still and self.points[index].still:
                points.append(self.points[index])
            else:
                points.append(contexts[found.kind].read_change(found, self.points[index]))
        require(not coder.unread and check(points) == expected, "the check fails")
        return points
