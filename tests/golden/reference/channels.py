"""The five ways to code a channel: docs/format-curves.md, "Channels"."""

from .entropy import Bits, Symbols, mean
from .wire import require, wrap

PREDICTED, CONSTANT, LINES, CUBICS, PACKED = range(5)


def towards_zero(dividend: int, divisor: int) -> int:
    return dividend // divisor if dividend >= 0 else -(-dividend // divisor)


def octaves(value: int) -> int:
    size = value.bit_length() - 1
    return (size - 1) * 256 + (value * 256 >> size)


class Channels:
    """Reads channels of `length` values, and keeps the traces that later ones refer to."""

    def __init__(self, bits: Bits, symbols: Symbols, length: int) -> None:
        self.bits, self.symbols, self.length = bits, symbols, length
        self.traces: list[list[int]] = []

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

    def read_predictor(self) -> tuple[int, list[int], list[int]]:
        """The level, the taps, and each frame's pull."""
        bits = self.bits
        level = bits.number(3) * 256
        n_taps, n_references, grain = bits.choice(5), bits.number(1), bits.choice(4)
        taps = [bits.signed(5 - grain) * 2**grain for _ in range(n_taps)]
        pulls = [0] * self.length
        for _ in range(n_references):
            distance = bits.number(2) + 1
            require(distance <= min(len(self.traces), 120), "a reference leads nowhere")
            trace, lead = self.traces[-distance], (0, -1, 1)[bits.choice(3)]
            weight = bits.signed(5 - grain) * 2**grain
            for t in range(1, self.length):
                pulls[t] += weight * trace[t + lead]
        return level, taps, pulls

    def read_predicted(self, first: int) -> list[int]:
        level, taps, pulls = self.read_predictor()
        values, trace, changes, burst, escaped = [first], [0], [0] * 4, 0, False
        for pull in pulls[1:]:
            own = sum(tap * change for tap, change in zip(taps, changes))
            guess, lean = divmod(own * 16 + pull + 128 >> 8, 4)
            width, shift = max(level + burst, 0) // 128, 0
            if width >= 18:
                shift, width, lean = min(width // 2 - 8, 28), 16 + width % 2, 0

            symbol = self.symbols.read(width, lean)
            if symbol == 0:
                error, score = self.bits.signed(shift + 4), 512
            else:
                error = (symbol - 32) * 2**shift + self.bits.bits(shift) - (2**shift - 1) // 2
                miss = abs(4 * (symbol - 32) - lean)
                score = octaves(3 * mean(width) + 256 * miss) - octaves(4 * mean(width))
            change = wrap(guess + error)
            values.append(wrap(values[-1] + change))

            if symbol == 0 and escaped:
                level, burst = octaves(abs(error) * 16 + 1), 0
            elif symbol == 0:
                change = wrap(guess)
            escaped = symbol == 0
            surprise = change * 64 - own >> 2
            trace.append(surprise if -(2**15) <= surprise < 2**15 else 0)
            changes = [change, *changes[:3]]
            level = min(max(level + (score >> 1), 0), 9728)
            burst = (burst + score) * 3 >> 2
        self.traces.append([*trace, 0])
        return values
