"""What the formats share: bytes, varints, protobuf's fields and a few kinds of number."""

import struct
from math import isfinite, sqrt
from typing import Any, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

# Values travel as the bits of their float32, so that every NaN stays as it is.
Bits32 = NDArray[np.uint32]
Quaternion = Sequence[Any]


class FormatError(Exception):
    pass


def require(condition: object, what: str) -> None:
    if not condition:
        raise FormatError(what)


def unzigzag(number: int) -> int:
    return number >> 1 ^ -(number & 1)


def wrap(number: int) -> int:
    return (number + 2**31) % 2**32 - 2**31


def to_bits(values: Any) -> Bits32:
    return np.asarray(values, np.float32).view(np.uint32)


def multiply(a: Quaternion, b: Quaternion) -> Quaternion:
    """The product of two quaternions, whose components may be arrays."""
    (ax, ay, az, aw), (bx, by, bz, bw) = a, b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def unit(q: Quaternion) -> Quaternion:
    s = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]
    return [part * (1 / sqrt(s)) for part in q] if s and isfinite(s) else (0, 0, 0, 1)


class Cursor:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def left(self) -> int:
        return len(self.data) - self.at

    def take(self, size: int) -> bytes:
        require(size <= self.left(), "the data ends early")
        self.at += size
        return self.data[self.at - size : self.at]

    def rest(self) -> bytes:
        return self.take(self.left())

    def varint(self) -> int:
        value = shift = 0
        while True:
            (byte,) = self.take(1)
            value, shift = value | (byte & 127) << shift, shift + 7
            if byte < 128:
                return value

    def value(self, wire_type: int) -> Any:
        """That of a protobuf field: an int for a varint, and otherwise bytes."""
        require(wire_type in (0, 1, 2, 5), "unknown wire type")
        if wire_type == 0:
            return self.varint()
        return self.take(self.varint() if wire_type == 2 else 8 if wire_type == 1 else 4)


def fields(data: bytes) -> Iterator[tuple[int, Any]]:
    cursor = Cursor(data)
    while cursor.left():
        number, kind = divmod(cursor.varint(), 8)
        yield number, cursor.value(kind)


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def delimited(number: int, data: bytes) -> bytes:
    return varint(number * 8 + 2) + varint(len(data)) + data


class Message:
    """A protobuf message, whose fields go by their numbers in proto/."""

    def __init__(self, data: bytes) -> None:
        self.fields = list(fields(data))

    def all(self, number: int) -> list[Any]:
        return [value for found, value in self.fields if found == number]

    def get(self, number: int, default: Any = None) -> Any:
        return (self.all(number) or [default])[-1]

    def text(self, number: int) -> str:
        return self.get(number, b"").decode()

    def double(self, number: int) -> float:
        return struct.unpack("<d", self.get(number, bytes(8)))[0]

    def floats(self, number: int, default: Sequence[float]) -> Bits32:
        data = b"".join(self.all(number))
        return np.frombuffer(data, "<u4") if data else to_bits(default)

    def varints(self, number: int) -> list[int]:
        parts = (varint(part) if isinstance(part, int) else part for part in self.all(number))
        cursor, values = Cursor(b"".join(parts)), []
        while cursor.left():
            values.append(cursor.varint())
        return values

    def messages(self, number: int) -> list["Message"]:
        return [Message(data) for data in self.all(number)]
