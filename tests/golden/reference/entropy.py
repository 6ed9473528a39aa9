"""The streams of a chunk of curves: docs/format-curves.md, "Layout" and "Symbols"."""

from bisect import bisect_right
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from .wire import Cursor, require, unzigzag, wrap

SLOTS = 4096
LOWEST_STATE = 2**31


class Bits:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def bits(self, count: int) -> int:
        start, self.at = self.at, self.at + count
        require(self.at <= 8 * len(self.data), "the bit stream ends early")
        window = int.from_bytes(self.data[start // 8 : self.at // 8 + 1], "little")
        return (window >> start % 8) % 2**count

    def floats(self, count: int) -> list[int]:
        return [self.bits(32) for _ in range(count)]

    def number(self, order: int) -> int:
        zeros = 0
        while not self.bits(1):
            zeros += 1
        high = 2**zeros + self.bits(zeros) - 1
        return high * 2**order + self.bits(order)

    def signed(self, order: int) -> int:
        return wrap(unzigzag(self.number(order)))

    def choice(self, count: int) -> int:
        size = count.bit_length() - 1
        short = 2 ** (size + 1) - count
        value = self.bits(size)
        return value if value < short else 2 * value + self.bits(1) - short


def mean(width: int) -> int:
    return (14 if width % 2 else 10) * 2 ** (width // 2)


def bell(spread: int, distance: int) -> int:
    return (spread * 65536 // (spread + 64 * distance**2)) ** 3 >> 16


@cache
def spread(width: int) -> int:
    low, high = 1, 2**20
    while low < high:
        middle = (low + high) // 2
        heights = {error: bell(middle, 4 * error) for error in range(-31, 32)}
        moment = sum(abs(error) * height for error, height in heights.items())
        if 1024 * moment >= mean(width) * sum(heights.values()):
            high = middle
        else:
            low = middle + 1
    return low


@cache
def starts(width: int, lean: int) -> list[int]:
    """The first slot of each symbol, and then the number of slots."""
    reach = min(4 + mean(width) // 100, 31)
    heights = {e: bell(spread(width), 4 * e - lean) for e in range(-reach, reach + 1)}
    total = sum(heights.values())
    sizes = [2 + width // 4] + [0] * 63
    for error, height in heights.items():
        sizes[32 + error] = height * (4088 - 2 * reach) // total + 1
    sizes[33 if lean == 3 else 32] += SLOTS - sum(sizes)
    return [0, *accumulate(sizes)]


class Symbols:
    def __init__(self, data: bytes) -> None:
        self.cursor = Cursor(data)
        self.state = self.cursor.varint() if data else LOWEST_STATE

    def read(self, width: int, lean: int, lowest: int) -> int:
        """The symbols from 1 to `lowest` count as one."""
        table = starts(width, lean)
        high, slot = divmod(self.state, SLOTS)
        symbol = bisect_right(table, slot) - 1
        start = table[symbol]
        if 1 <= symbol <= lowest:
            symbol, start = lowest, table[1]
        self.state = (table[symbol + 1] - start) * high + slot - start
        if self.state < LOWEST_STATE:
            self.state = self.state * 2**32 + int.from_bytes(self.cursor.take(4), "little")
        return symbol

    def finish(self) -> None:
        require(self.state == LOWEST_STATE and not self.cursor.left(), "symbols are left over")


class Streams(NamedTuple):
    bits: Bits
    symbols: Symbols
