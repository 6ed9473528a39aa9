"""The three channels of a rotation, predicted together: docs/format-joints.md."""

import numpy as np

from .channels import Channels
from .entropy import Bits, Streams, Symbols
from .errors import Errors
from .guides import BATCH, Guides, filters
from .traces import Trace
from .wire import Cursor, require, wrap

N_TERMS = 18
# The grid's channel at each place.
ORDER = 1, 0, 2


def read_further_streams(cursor: Cursor) -> list[Streams]:
    pairs: list[Streams] = []
    while len(pairs) < 2 and (size := cursor.varint()):
        symbols = Symbols(cursor.take(size))
        pairs.append(Streams(Bits(cursor.take(cursor.varint())), symbols))
    return pairs + [Streams(Bits(b""), Symbols(b""))] * (2 - len(pairs))


def read_steps(bits: Bits) -> tuple[list[float], int | None]:
    """The step of each of the grid's channels, and the lever if there are guides."""
    codes = np.array([bits.choice(320), bits.choice(320)], np.uint32)
    swing, twist = (codes + 1712 << 19).view(np.float32).tolist()
    return [swing, 0.875 * swing, twist], bits.bits(4) - 8 if bits.bits(1) else None


def read_terms(bits: Bits, grain: int) -> list[int]:
    weights, index = [0] * N_TERMS, -1
    for _ in range(bits.number(1)):
        index += bits.number(1) + 1
        require(index < N_TERMS, "a joint has an unknown term")
        weights[index] = bits.signed(5 - grain) * 2**grain
    return weights


class Place:
    """One of a joint's channels, as far as it has been read."""

    def __init__(self, channels: Channels, streams: Streams) -> None:
        self.number = channels.bits.signed(5)
        level, grain, self.taps, self.pulls = channels.read_predictor()
        weights = read_terms(channels.bits, grain)
        self.siblings, self.filters = weights[:2], filters(weights[2:])
        self.errors = Errors(streams, level, channels.version)
        self.halves, self.trace = [0] * 4, Trace(channels.length)

    def advance(self, t: int, earlier: list["Place"], move: int, active: int) -> int:
        """Reads the frame `t`, and returns its score. The latest of `halves` comes first."""
        own = sum(tap * half for tap, half in zip(self.taps, self.halves))
        others = sum(weight * each.halves[0] for weight, each in zip(self.siblings, earlier[::-1]))
        quarters = wrap((wrap(self.pulls[t]) >> 3) + own + others - 64 * move + 16) >> 5
        change, usual, score = self.errors.read(quarters, active)
        half = wrap(2 * usual + move)
        self.number, self.halves = wrap(self.number + change), [half, *self.halves[:3]]
        self.trace.note(t, wrap(half * 64 - own) >> 3, half * 8)
        return score


def read(channels: Channels, streams: list[Streams], guides: Guides | None) -> list[list[float]]:
    """The values of the grid's channels."""
    places = second, first, twist = [Place(channels, pair) for pair in streams]
    values: list[list[float]] = [[], [], []]

    def note_values() -> None:
        values[0].append(first.number + second.number % 2 / 2)
        values[1].append(second.number)
        values[2].append(twist.number)

    note_values()
    for t, active in enumerate(channels.activity()[1 : channels.length], 1):
        if guides and t % BATCH == 1:
            frames = guides.find(t, values[:2])
            for place, channel in zip(places, ORDER):
                for frame, pull in zip(frames, guides.pulls(channel, place.filters, frames)):
                    place.pulls[frame] += pull
        was_odd = second.number % 2
        scores = second.advance(t, [], 0, active)
        scores += first.advance(t, [second], second.number % 2 - was_odd, active)
        scores += twist.advance(t, [second, first], 0, active)
        twist.trace.activity[t] = active * 6 + scores + 4 >> 3
        note_values()
    channels.traces += [place.trace for place in places]
    return values
