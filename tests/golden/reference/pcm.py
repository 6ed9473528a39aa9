"""The PCM method, from docs/format-pcm.md. The `flac` command decodes its FLAC frames."""

import lzma
import subprocess
from fractions import Fraction
from typing import Iterator

from .wire import Cursor, require

BLOCK = 4096
# By the size of a float: the bits of its fraction, and the bits that stand for infinity.
FLOATS = {4: (23, 0xFF << 23), 8: (52, 0x7FF << 52)}


class Details:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def take(self, count: int) -> int:
        word = int.from_bytes(self.data[self.at // 8 : self.at // 8 + 9], "little") >> self.at % 8
        self.at += count
        return word % 2**count


def part(cursor: Cursor) -> bytes:
    return cursor.take(cursor.varint())


def decode_flac(frames: bytes, channels: int, depth: int, length: int) -> list[list[int]]:
    """The command needs a STREAMINFO block, whose sizes of frames and MD5 may be left as zeros."""
    fields = ((44100 << 3 | channels - 1) << 5 | depth - 1) << 36 | length
    info = BLOCK.to_bytes(2, "big") * 2 + bytes(6) + fields.to_bytes(8, "big") + bytes(16)
    command = "flac -d -s -c --force-raw-format --endian=little --sign=signed -".split()
    done = subprocess.run(command, input=b"fLaC\x80\0\0\x22" + info + frames, capture_output=True)
    raw, width = done.stdout, depth // 8
    require(done.returncode == 0 and len(raw) == length * channels * width, "bad FLAC frames")
    starts = range(0, len(raw), width)
    values = [int.from_bytes(raw[at : at + width], "little", signed=True) for at in starts]
    return [values[channel::channels] for channel in range(channels)]


def magnitudes(integers: list[int], details: Details) -> Iterator[Fraction]:
    if details.take(1):
        place, fraction = details.take(12), details.take(63)
        yield from (Fraction(abs(n) * (2**63 + fraction) << place, 2**63) for n in integers)
        return
    for start in range(0, len(integers), BLOCK):
        shift, floor, precision = details.take(12), details.take(12), details.take(6)
        for n in (abs(integer) for integer in integers[start : start + BLOCK]):
            k = max(0, min(shift - floor, precision - n.bit_length())) if n else 0
            yield Fraction(((n << k) + details.take(k)) << shift - k)


def nearest_float(magnitude: Fraction, width: int) -> int:
    fraction_bits, infinity = FLOATS[width]
    place = max(0, int(magnitude).bit_length() - fraction_bits - 1)
    return min((place << fraction_bits) + round(magnitude / 2**place), infinity)


def decode_floats(cursor: Cursor, integers: list[int], width: int) -> list[int]:
    details, count, escapes = Details(part(cursor)), cursor.varint(), Cursor(b"")
    require(count <= integers.count(0), "too many escapes")
    if count:
        filters = [{"id": lzma.FILTER_LZMA2, "dict_size": max(count * width, 4096)}]
        escapes = Cursor(lzma.decompress(part(cursor), lzma.FORMAT_RAW, filters=filters))
        require(escapes.left() == count * width, "the escapes are of the wrong size")
    samples = []
    for integer, magnitude in zip(integers, magnitudes(integers, details), strict=True):
        if integer:
            samples.append(nearest_float(magnitude, width) | (integer < 0) << 8 * width - 1)
        elif escapes.left():
            samples.append(int.from_bytes(escapes.take(width), "little"))
        else:
            samples.append(0)
    require((details.at + 7) // 8 == len(details.data), "the details are of the wrong size")
    return samples


def decode(coded: bytes, size: int) -> bytes:
    cursor = Cursor(coded)
    (is_float, width), count = divmod(cursor.take(1)[0], 128), cursor.varint()
    require(width in (FLOATS if is_float else (1, 2, 3, 4)), "unknown kind of sample")
    require(1 <= count <= 1024 and size and size % (count * width) == 0, "not whole frames")
    depth, length = 24 if is_float else 8 * width, size // (count * width)
    channels = []
    for first in range(0, count, 2):
        for integers in decode_flac(part(cursor), min(2, count - first), depth, length):
            if is_float:
                channels.append(decode_floats(cursor, integers, width))
            elif width == 1:
                channels.append([integer + 128 for integer in integers])
            else:
                channels.append([integer % 2**depth for integer in integers])
    require(not cursor.left(), "bytes follow the last group")
    return b"".join(bits.to_bytes(width, "little") for frame in zip(*channels) for bits in frame)
