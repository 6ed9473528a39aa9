"""The five ways to code a channel: docs/format-curves.md, "Channels"."""

from .entropy import Streams
from .errors import Errors
from .traces import Trace
from .wire import require, wrap

PREDICTED, CONSTANT, LINES, CUBICS, PACKED = range(5)


def towards_zero(dividend: int, divisor: int) -> int:
    return dividend // divisor if dividend >= 0 else -(-dividend // divisor)


class Channels:
    """Reads channels of `length` values, and keeps the traces that later ones refer to."""

    def __init__(self, streams: Streams, length: int, version: int) -> None:
        self.streams, self.bits, self.length, self.version = streams, streams.bits, length, version
        self.traces: list[Trace] = []

    def read(self, times: list[float]) -> list[float] | list[int]:
        method = self.bits.choice(5)
        if method == LINES:
            return self.read_keys(times, n_fields=2)
        if method == CUBICS:
            return self.read_keys(times, n_fields=4)
        return self.read_numbers(method)

    def read_whole(self) -> list[int]:
        return self.read_numbers(self.bits.choice(5))

    def read_numbers(self, method: int) -> list[int]:
        first = self.bits.signed(5)
        if method == CONSTANT:
            return [first] * self.length
        if method == PACKED:
            choices = self.bits.number(5) + 1
            return [wrap(first + self.bits.choice(choices)) for _ in range(self.length)]
        require(method == PREDICTED, "a whole channel has keys")
        return self.read_predicted(first)

    def read_keys(self, times: list[float], n_fields: int) -> list[float]:
        bits = self.bits
        key = bits.signed(6)
        orders = [bits.bits(4) for _ in range(n_fields)]
        values, rise, a, b, length = [key / 2], 0, 0, 0, 0
        while len(values) < self.length:
            first, last_length, length = len(values) - 1, length, bits.number(orders[0]) + 1
            require(first + length < self.length, "a span passes the last frame")
            excess, carry = bits.signed(orders[1]), 0
            if n_fields == 4:
                a = bits.signed(orders[2])
                if first > 0:
                    carry = towards_zero((rise + 2 * b) * length, last_length)
                    a = wrap(a - towards_zero(excess, 2))
                b = wrap(bits.signed(orders[3]) - a)
            rise = wrap(excess + carry)
            for time in times[first + 1 : first + length]:
                u = (time - times[first]) * (1 / (times[first + length] - times[first]))
                values.append((key + rise * u) / 2 + u * (1 - u) * ((1 - u) * a - u * b))
            key += rise
            values.append(key / 2)
        return values

    def read_predictor(self) -> tuple[int, int, list[int], list[int]]:
        """The level, the grain of the weights, the taps, and each frame's pull."""
        bits = self.bits
        level = bits.number(3) * 256
        n_taps, n_references, grain = bits.choice(5), bits.number(1), bits.choice(4)
        taps = [bits.signed(5 - grain) * 2**grain for _ in range(n_taps)]
        pulls = [0] * self.length
        for _ in range(n_references):
            distance = bits.number(2) + 1
            require(distance <= min(len(self.traces), 120), "a reference leads nowhere")
            kind = bits.choice(3 if self.version == 1 else 6)
            numbers, lead = self.traces[-distance].referred_to(kind)
            weight = bits.signed(5 - grain) * 2**grain
            for t in range(1, self.length):
                pulls[t] += weight * numbers[t + lead]
        return level, grain, taps, pulls

    def activity(self) -> list[int]:
        """That of the channel at a distance of 1."""
        return self.traces[-1].activity if self.traces and self.version > 1 else [0] * self.length

    def read_predicted(self, first: int) -> list[int]:
        level, _, taps, pulls = self.read_predictor()
        has_floor = self.version > 1 and self.bits.bits(1)
        errors, trace = Errors(self.streams, level, self.version), Trace(self.length)
        values, changes = [first], [0] * 4
        for t, active in enumerate(self.activity()[1 : self.length], 1):
            own = sum(tap * change for tap, change in zip(taps, changes))
            quarters, to_floor = own * 16 + pulls[t] + 128 >> 8, None
            if has_floor:
                quarters, to_floor = max(quarters, -4 * values[-1]), -values[-1]
            change, usual, score = errors.read(quarters, active, to_floor)
            values.append(wrap(values[-1] + change))
            trace.note(t, usual * 64 - own >> 2, usual * 16)
            trace.activity[t] = active * 7 + score * 2 + 4 >> 3
            changes = [usual, *changes[:3]]
        self.traces.append(trace)
        return values
