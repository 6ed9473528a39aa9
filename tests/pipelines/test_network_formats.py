"""Decoders written from docs/format-datagram.md and docs/format-delta.md must agree with Plug."""

import math
import re
import struct
import zlib
from pathlib import Path

import pytest
from network import play
from trackers import LOOPBACK, bound_socket

SPECIFICATION = Path(__file__).resolve().parents[2] / "docs" / "format-datagram.md"
TRANSLATION, ROTATION, SCALE = 2, 3, 4

HINGES = """HIERARCHY ROOT Hips { OFFSET 0 0 0 CHANNELS 3 Xposition Zrotation Xrotation
JOINT Knee { OFFSET 0 40 0 CHANNELS 1 Yrotation End Site { OFFSET 40 0 0 } } }
MOTION
Frames: 40
Frame Time: 0.04
""" + "".join(f"{i} {i * 7} {i * -3} {min(i, 20) * 11}\n" for i in range(40))


def make_dictionary():
    page = SPECIFICATION.read_text()
    values, ending = re.search(r"values:(.*?)ending:(.*?)```", page, re.DOTALL).groups()
    middle = re.search(r"\| (Root .*?) \|", page)[1].split()
    sides = re.search(r"each of: (.*?) \|", page)[1].split()
    bones = middle + [side + name for side in ("Left", "Right") for name in sides]
    keys = re.search(r"\| (timecode .*?) \|", page)[1].split()
    rows = [("\x12", values.split(), "\x32"), ("\n", bones, "\x1a\x0c"), ("\n", keys, "\x12")]
    entries = (tag + chr(len(name)) + name + end for tag, names, end in rows for name in names)
    return "".join(entries).encode() + bytes.fromhex(ending)


def signed(number):
    return number >> 1 ^ -(number & 1)


def fields(data):
    """A protobuf message as lists of values by field number."""
    found, rest = {}, list(data)

    def varint():
        byte = rest.pop(0)
        return byte if byte < 128 else byte - 128 + (varint() << 7)

    while rest:
        number, kind = divmod(varint(), 8)
        value = varint() if kind in (0, 2) else {1: 8, 5: 4}[kind]
        if kind != 0:
            value, rest = bytes(rest[:value]), rest[value:]
        found.setdefault(number, []).append(value)
    return found


def properties_of(header):
    """The kind, axes and default (as bytes) of each."""
    identity = {TRANSLATION: (0, 0, 0), ROTATION: (0, 0, 0, 1), SCALE: (1, 1, 1)}
    node = 0
    for each in map(fields, header[6]):
        kind = each.get(1, [0])[0]
        node += signed(each.get(3, [0])[0])
        default = each.get(4, [bytes(4)])
        if kind in identity:
            usual = struct.pack(f"<{len(identity[kind])}f", *identity[kind])
            default = fields(header[5][node]).get(kind + 1, [usual])
        yield kind, each.get(5, [b""])[0].decode(), default[0]


class Bits:
    def __init__(self, data):
        self.left = "".join(f"{byte:08b}" for byte in data)

    def u(self, count):
        taken, self.left = self.left[:count], self.left[count:]
        return int(taken or "0", 2)

    def zeros(self):
        count = self.left.index("1")
        self.u(count + 1)
        return count

    def rice(self):
        return 2 * self.zeros() + self.u(1)

    def golomb(self, order):
        size = self.zeros() + order
        return 2**size - 2**order + self.u(size)

    def update(self, counts, width):
        lows = [count - 2**width // 2 for count in counts]
        return [low + (self.u(width) - low) % 2**width for low in lows]


def read_packet(packet, properties, points):
    bits = Bits(packet)
    check, keyframe = bits.u(24), bits.u(1)
    skip_still = not keyframe and bits.u(1)
    levels, full_widths, paces, run = [512] * 5, [0] * 5, [None] * 5, 0

    for i, (kind, axes, default) in enumerate(properties):
        if skip_still and points[i][1]:
            continue
        if run > 0:
            run -= 1
            continue
        symbol = 11 if keyframe else bits.rice()
        if symbol == 3:
            run = bits.golomb(0)
        elif symbol == 11:
            still = bits.u(1)
            levels[kind] += signed(bits.golomb(3))
            full_widths[kind] += signed(bits.golomb(1))
            count = (len(axes) or 3) if kind == ROTATION and levels[kind] else len(default) // 4
            points[i] = levels[kind], still, bits.update([0] * count, full_widths[kind])
        else:
            (level, still, counts), pace = points[i], paces[kind]
            width = 4 if pace is None else min(max((pace - level + 4) // 8, 1), 32)
            width += signed(symbol - (symbol > 3) - (symbol > 11))
            points[i] = level, still, bits.update(counts, width)
            paces[kind] = 8 * width + level if pace is None else (pace + 8 * width + level) // 2

    state = 1
    for word in (word for level, still, counts in points for word in (2 * level + still, *counts)):
        state = (state ^ word) * 0x9E3779B1 % 2**32
        state ^= state >> 15
    assert state >> 8 == check and len(bits.left) < 8


def turn(x, y, z):
    s = x * x + y * y + z * z
    return [each * (1 / (1 + s)) for each in (2 * x, 2 * y, 2 * z, 1 - s)]


def multiply(a, b):
    (ax, ay, az, aw), (bx, by, bz, bw) = a, b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def to_bytes(description, point):
    (kind, axes, default), (level, _, counts) = description, point
    size = len(default) // 4
    if level == 0:
        words = struct.unpack(f"<{size}I", default)
        return struct.pack(f"<{size}I", *((a + b) % 2**32 for a, b in zip(words, counts)))

    rest = struct.unpack(f"<{size}f", default)
    values = [count * math.ldexp(1 + level % 8 / 8, level // 8 - 64) for count in counts]
    if kind in (TRANSLATION, SCALE):
        values = [a + b for a, b in zip(rest, values)]
    elif axes:
        pairs = [*zip(axes, values), ("", 0)][:2]
        values = multiply(*(turn(*(at if n == axis else 0.0 for n in "xyz")) for axis, at in pairs))
    elif kind == ROTATION:
        scale = 1 / math.sqrt(sum(each * each for each in rest))
        values = multiply([each * scale for each in rest], turn(*values))
    return struct.pack(f"<{size}f", *values)


@pytest.mark.parametrize(
    "source, settings",
    [
        ("plugtestsrc num-buffers=40", ""),
        ("plugtestsrc num-buffers=40", "tolerance=0 distance-tolerance=0"),
        ("plugtestsrc num-buffers=40 pattern=face", ""),
        ("filesrc location={} ! plugbvhdec unit=0.01", ""),
    ],
    ids=["avatar", "lossless", "face", "hinges"],
)
def test_the_specifications_suffice(source, settings, tmp_path):
    (tmp_path / "hinges.bvh").write_text(HINGES)
    with bound_socket() as udp:
        sender = play(
            f"{source.format(tmp_path / 'hinges.bvh')} ! plugdelta {settings} ! tee name=both"
            f" ! plugudpsink name=net host={LOOPBACK} port={udp.getsockname()[1]} sync=false"
            " async=false both. ! plugdec ! fakesink name=out async=false"
        )
        datagrams = [udp.recv(65536) for _ in range(sender.stat("packets"))]

    setup = datagrams[0][8:-2]
    header = fields(zlib.decompressobj(-15, make_dictionary()).decompress(setup[1:]))
    assert (datagrams[0][0], setup[0], header[11]) == (0x20, 1, [b"\x01"])

    properties = list(properties_of(header))
    points = [None] * len(properties)
    frames = [each for each in datagrams if each[0] == 0x21]
    assert len(frames) == len(sender.out.buffers) == 40
    for number, (datagram, expected) in enumerate(zip(frames, sender.out.buffers)):
        if number % 3 != 1:
            read_packet(datagram[8:-2], properties, points)
            assert b"".join(map(to_bytes, properties, points)) == expected

    ticks = int.from_bytes(frames[-1][5:8], "big") - int.from_bytes(frames[0][5:8], "big")
    assert ticks % 2**24 == pytest.approx(sender.out.times[-1] * 48e-6, abs=1)
