"""How far a predicted channel is from its guesses: docs/format-curves.md, "Errors"."""

from typing import NamedTuple

from .entropy import Streams, mean
from .wire import wrap

ESCAPE = 0


class Outcome(NamedTuple):
    change: int
    usual: int
    score: int


def octaves(value: int) -> int:
    size = value.bit_length() - 1
    return (size - 1) * 256 + (value * 256 >> size)


class Errors:
    """Reads the errors of one channel, and follows their size."""

    def __init__(self, streams: Streams, level: int, version: int) -> None:
        self.bits, self.symbols = streams
        self.version, self.level, self.burst, self.has_escaped = version, level, 0, False

    def read(self, quarters: int, active: int, to_floor: int | None = None) -> Outcome:
        """`to_floor` is the change that would take a channel with a floor to 0."""
        guess, lean = divmod(quarters, 4)
        width, shift = max(self.level + self.burst + active, 0) // 128, 0
        if width >= 18:
            shift, width, lean = min(width // 2 - 8, 28), 16 + width % 2, 0
        centring = (2**shift - 1) // 2
        lowest = 0 if to_floor is None else 31 + (centring + 1 + to_floor - guess >> shift)

        symbol = self.symbols.read(width, lean, lowest)
        if symbol == ESCAPE:
            return self.read_escape(guess, shift)
        if symbol == lowest and to_floor is not None:
            error = to_floor - guess
        else:
            error = (symbol - 32) * 2**shift + self.bits.bits(shift) - centring
        miss = abs(4 * (symbol - 32) - lean)
        score = octaves(3 * mean(width) + 256 * miss) - octaves(4 * mean(width))
        self.has_escaped = False
        self.adapt(score)
        return Outcome(wrap(guess + error), wrap(guess + error), score)

    def read_escape(self, guess: int, shift: int) -> Outcome:
        error, score = self.bits.signed(shift + 4), 512
        change = usual = wrap(guess + error)
        if self.has_escaped:
            self.level, self.burst = octaves(abs(error) * 16 + 1), 0
        else:
            usual = wrap(guess)
        self.has_escaped = True
        self.adapt(score)
        return Outcome(change, usual, score)

    def adapt(self, score: int) -> None:
        if self.version == 1:
            self.level = min(max(self.level + (score >> 1), 0), 9728)
            self.burst = (self.burst + score) * 3 >> 2
        else:
            self.level = max(self.level + (score * 3 >> 3), 0)
            self.burst = self.burst * 3 + score * 2 >> 2
