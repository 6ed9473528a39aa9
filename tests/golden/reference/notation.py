"""The notations of docs/format-rows.md."""

import struct
from math import frexp, log10
from typing import NamedTuple

DECIMALS, DIGITS, FLOAT_DECIMALS, FLOAT, WIDE_FLOAT, DOUBLE = range(6)
TEN = {power: float(f"1e{power}") for power in range(-64, 65)}


def bits(value: float, form: str = "f") -> int:
    return int.from_bytes(struct.pack("<" + form, value), "little")


def from_bits(word: int, form: str = "f") -> float:
    return struct.unpack("<" + form, word.to_bytes(struct.calcsize(form), "little"))[0]


def exponent(size: float) -> int:
    near = round(log10(size))
    return near if TEN[near] <= size else near - 1


def places(digits: str, point: int, min_whole: int, min_decimals: int, mark: str) -> str:
    digits, point = "0" * -point + digits.rstrip("0"), max(point, 0)
    whole = digits[:point].ljust(point, "0").rjust(min_whole, "0")
    decimals = digits[point:].ljust(min_decimals, "0")
    return whole + mark + decimals if decimals else whole


class Notation(NamedTuple):
    grid: int = DECIMALS
    precision: int = 0
    min_whole_digits: int = 1
    min_decimals: int = 0
    has_comma: int = 0
    has_plus: int = 0
    plain_from: int = 0
    plain_until: int = 128
    min_mantissa_decimals: int = 0
    min_exponent_digits: int = 2
    has_capital_e: int = 0
    has_exponent_plus: int = 1

    def fixed(self, size: float) -> int:
        return round(min(size * TEN[self.precision], 9e18))

    def coarse_from(self) -> float:
        return 2.0 ** (frexp(TEN[-self.precision])[1] - 1 + 24)

    def rank(self, value: float) -> int:
        if value < 0:
            return -self.rank(-value)
        size, precision = min(value, 1e30), self.precision
        if self.grid in (FLOAT, WIDE_FLOAT):
            return bits(abs(size))
        if self.grid == DECIMALS or self.grid == FLOAT_DECIMALS and size < self.coarse_from():
            return self.fixed(size)
        if self.grid == FLOAT_DECIMALS:
            edge = self.coarse_from()
            return self.fixed(edge) + bits(min(size, TEN[18 - precision])) - bits(edge)
        if size < 1e-46:
            return 0
        if self.grid == DOUBLE:
            return 1 + bits(size, "d") - bits(1e-46, "d")
        power, first = exponent(size), 10 ** (precision - 1)
        return 1 + (power + 46) * 9 * first + round(size * TEN[precision - 1 - power]) - first

    def value(self, rank: int) -> float:
        if rank <= 0:
            return -self.value(-rank) if rank else 0.0
        if self.grid in (FLOAT, WIDE_FLOAT):
            return from_bits(rank)
        if self.grid == DOUBLE:
            return from_bits(bits(1e-46, "d") + rank - 1, "d")
        if self.grid == FLOAT_DECIMALS and rank >= self.fixed(edge := self.coarse_from()):
            return from_bits(bits(edge) + rank - self.fixed(edge))
        digits, power = self.digits(rank) if self.grid == DIGITS else (rank, -self.precision)
        return digits * TEN[power]

    def digits(self, rank: int) -> tuple[int, int]:
        """Of a rank above 0, with the power of ten of the last."""
        count = self.precision
        if self.grid == DECIMALS:
            return rank, -count
        if self.grid == DIGITS:
            decade, rest = divmod(rank - 1, 9 * 10 ** (count - 1))
            return 10 ** (count - 1) + rest, decade - 46 - (count - 1)
        size = self.value(rank)
        if self.grid == FLOAT_DECIMALS:
            return self.fixed(size), -count
        if self.grid == FLOAT:
            powers = [exponent(size) + 1 - each for each in range(count, 10)]
            *tries, last = [(round(size * TEN[-power]), power) for power in powers]
            return next((each for each in tries if bits(each[0] * TEN[each[1]]) == rank), last)
        while count < 17 and float(f"{size:.{count - 1}e}") != size:
            count += 1
        mantissa, power = f"{size:.{count - 1}e}".split("e")
        return int(mantissa.replace(".", "")), int(power) - (count - 1)

    def print(self, rank: int, is_negative: bool) -> str:
        sign, mark = "-" if is_negative else "+" * bool(self.has_plus), ".,"[bool(self.has_comma)]
        number, last = self.digits(abs(rank)) if rank else (0, 0)
        digits = str(number).lstrip("0")
        point = len(digits) + last
        power = point - 1 if rank else 0
        if self.plain_from <= power + 64 < self.plain_until if rank else self.plain_until:
            return sign + places(digits, point, self.min_whole_digits, self.min_decimals, mark)
        mantissa = places(digits, 1, 1, self.min_mantissa_decimals, mark)
        power_sign = "-" if power < 0 else "+" * bool(self.has_exponent_plus)
        power_digits = str(abs(power)).lstrip("0").rjust(self.min_exponent_digits, "0")
        return sign + mantissa + "eE"[bool(self.has_capital_e)] + power_sign + power_digits
