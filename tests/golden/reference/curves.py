"""A chunk of curves: docs/format-curves.md."""

from functools import reduce
from itertools import accumulate
from math import factorial, pi
from typing import Any

import numpy as np

from . import joints
from .channels import Channels
from .entropy import Bits, Streams, Symbols
from .guides import Guides, locate
from .header import Frame, Gap, Header, Kind, Property
from .wire import Bits32, Cursor, Quaternion, multiply, require, to_bits, unit, wrap

GRID, HELD, EXACT = range(3)
ON_RATE, NEARLY_EVEN, LISTED = range(3)
THIRDS, FINE, REPLACED = range(3)


def decode(header: Header, data: bytes, start: int) -> list[Frame | Gap]:
    """The entries of a chunk whose timestamp is `start`."""
    cursor = Cursor(data)
    (version,) = cursor.take(1)
    require(version in (1, 2), "a later version of curves")
    n_frames, n_gaps, duration = cursor.varint(), cursor.varint(), cursor.varint()
    bits = Bits(cursor.take(cursor.varint()))
    further = joints.read_further_streams(cursor) if version > 1 else []
    streams = [Streams(bits, Symbols(cursor.rest())), *further]

    gaps = read_gaps(bits, n_gaps)
    times = read_times(Channels(streams[0], n_frames + n_gaps, version), header)
    times = np.maximum.accumulate(np.clip([*times, duration], 0, duration)).tolist()
    frame_times = [time for entry, time in enumerate(times[:-1]) if entry not in gaps]
    rows = iter(list(Properties(header, streams, frame_times, version).read()) if n_frames else [])
    for pair in streams:
        pair.symbols.finish()

    entries: list[Frame | Gap] = []
    for entry, (time, until) in enumerate(zip(times, times[1:])):
        if entry in gaps:
            entries.append(Gap(start + time, until - time if gaps[entry] is None else gaps[entry]))
        else:
            entries.append(Frame(start + time, next(rows)))
    return entries


def read_gaps(bits: Bits, count: int) -> dict[int, int | None]:
    """The duration of each gap that has its own, by its place among the entries."""
    gaps: dict[int, int | None] = {}
    entry = -1
    for _ in range(count):
        entry += bits.number(0) + 1
        if bits.bits(1):
            gaps[entry] = None
        else:
            gaps[entry] = bits.number(24)
    return gaps


def read_times(channels: Channels, header: Header) -> list[int]:
    bits, count = channels.bits, channels.length
    mode = bits.choice(3)
    if mode == ON_RATE:
        phase, (numerator, denominator) = bits.number(4), header.rate
        return [(phase + i * 10**9 * denominator) // numerator for i in range(count)]
    if mode == NEARLY_EVEN:
        interval, unit, offsets = bits.number(24), bits.number(14), channels.read_whole()
        steps = [interval + unit * wrap(b - a) for a, b in zip(offsets, offsets[1:])]
    else:
        steps = [bits.number(24) for _ in range(count - 1)]
    return [0, *accumulate(steps)]


def series(xx: Any, factorials: range) -> Any:
    return reduce(lambda rest, n: 1 / factorial(n) - xx * rest, reversed(factorials), 0.0)


def turn(axis: str, angles: Any) -> Quaternion:
    u = angles * (1 / (4 * pi))
    x = (u - np.rint(u)) * pi
    s, c = x * series(x * x, range(1, 12, 2)), series(x * x, range(0, 13, 2))
    return [2 * s * c if name == axis else np.zeros_like(x) for name in "xyz"] + [c * c - s * s]


def free_rotation(outer: Quaternion, inner: Quaternion, a: Any, b: Any, twist: Any) -> Quaternion:
    r = (a * a + b * b) / 16
    sy, sz, sw = (part * (1 / (1 + r)) for part in (a / 2, b / 2, 1 - r))
    tx, _, _, tw = turn("x", twist)
    x, y, z, w = sw * tx, sy * tw + sz * tx, sz * tw - sy * tx, sw * tw
    conjugate = -inner[0], -inner[1], -inner[2], inner[3]
    images = [multiply(multiply(outer, axis), conjugate) for axis in np.identity(4).tolist()]
    return [x * ix + y * iy + z * iz + w * iw for ix, iy, iz, iw in zip(*images)]


class Properties:
    """Each reader gives a row for each frame, with a column for each component."""

    def __init__(
        self, header: Header, streams: list[Streams], times: list[int], version: int
    ) -> None:
        self.header, self.streams, self.bits = header, streams, streams[0].bits
        self.length, self.step_code = len(times), 0
        self.channels = Channels(streams[0], len(times), version)
        self.frames = np.tile(header.defaults, (self.length, 1))
        self.times = list(accumulate(map(float, times), lambda a, b: max(b, (1 + 2**-50) * a + 1)))

    def read(self) -> Bits32:
        frames, index = self.frames, -1
        while step := self.bits.signed(0) + 1:
            index += step
            found = self.header.properties[index]
            form = self.bits.choice(3)
            if form == HELD:
                frames[:, found.place] = self.read_held(len(found.default))
            elif form == EXACT:
                frames[:, found.place] = self.read_exact(len(found.default))
            elif self.is_joint(found):
                frames[:, found.place] = self.read_joint(found)
            else:
                frames[:, found.place] = self.read_grid(found)
        return frames

    def read_held(self, width: int) -> Bits32:
        rows: list[list[int]] = []
        while len(rows) < self.length:
            run = self.length - len(rows) if self.bits.bits(1) else self.bits.number(4) + 1
            rows += [self.bits.floats(width)] * run
        return np.array(rows, np.uint32)

    def read_exact(self, width: int) -> Bits32:
        numbers = np.array([self.channels.read_whole() for _ in range(width)], np.int32).T
        return np.where(numbers < 0, numbers ^ 0x7FFFFFFF, numbers).astype(np.uint32)

    def is_joint(self, found: Property) -> bool:
        is_free = found.kind == Kind.ROTATION and not found.axes
        return is_free and self.channels.version > 1 and self.bits.bits(1) == 1

    def read_joint(self, found: Property) -> Bits32:
        steps, lever = joints.read_steps(self.bits)
        outer, inner = self.read_quaternions()
        guides = None
        if lever is not None:
            guides = Guides(locate(self.header, self.frames, found.node), outer, lever, steps)
        channels = np.array(joints.read(self.channels, self.streams, guides), float)
        replacements = self.read_patches(list(channels), 4)
        parts = [channel * step for channel, step in zip(channels, steps)]
        rows = to_bits(free_rotation(outer, inner, *parts)).T
        for frames, value in replacements:
            rows[frames] = value
        return rows

    def read_grid(self, found: Property) -> Bits32:
        width = len(found.default)
        steps, fixed = self.read_steps(len(found.axes) or min(width, 3))
        if found.kind == Kind.ROTATION and not found.axes:
            outer, inner = self.read_quaternions()
        channels = {i: np.array(self.channels.read(self.times), float) for i in steps}
        replacements = self.read_patches(list(channels.values()), width)
        parts = [channels[i] * steps[i] for i in steps]

        rows = np.zeros((self.length, width), np.uint32)
        if found.axes:
            rows[:] = to_bits(reduce(multiply, map(turn, found.axes, parts))).T
        elif found.kind == Kind.ROTATION:
            rows[:] = to_bits(free_rotation(outer, inner, *parts)).T
        else:
            for component, column in [*zip(steps, map(to_bits, parts)), *fixed.items()]:
                rows[:, component] = column
        for frames, value in replacements:
            rows[frames] = value
        return rows

    def read_steps(self, count: int) -> tuple[dict[int, float], dict[int, Any]]:
        """By channel: the steps of those that have one, and the values of those that are fixed."""
        steps, fixed = {}, {}
        for channel in range(count):
            if not self.bits.bits(1):
                self.step_code = self.bits.bits(17)
            if self.step_code == 0:
                fixed[channel] = self.bits.bits(32)
            else:
                steps[channel] = float(np.uint32(self.step_code << 14).view(np.float32))
        return steps, fixed

    def read_quaternions(self) -> tuple[Quaternion, Quaternion]:
        precision = self.bits.bits(4)
        return self.read_quaternion(precision), self.read_quaternion(precision)

    def read_quaternion(self, precision: int) -> Quaternion:
        parts, largest = [1.0] * 4, self.bits.bits(2)
        for i in range(1, 4):
            parts[(largest + i) % 4] = self.bits.choice(2 * 2**precision + 1) / 2**precision - 1
        return unit(parts)

    def read_patches(self, channels: list[Any], width: int) -> list[tuple[slice, list[int]]]:
        """Nudges the channels, and returns the frames that are to be replaced."""
        bits, replacements, frame = self.bits, [], 0
        count = bits.number(0)
        order = (self.length // (2 * count + 1) + 1).bit_length() - 1
        for _ in range(count):
            frame += bits.number(order)
            kind, run = bits.choice(3), 1
            if kind == THIRDS:
                for channel in channels:
                    channel[frame] += (bits.choice(3) - 1) / 3
            elif kind == FINE:
                for channel in channels:
                    channel[frame] += bits.signed(4) / 32
            else:
                run = bits.number(0) + 1
                replacements.append((slice(frame, frame + run), bits.floats(width)))
            frame += run
        return replacements
