"""Plug's datagrams: docs/format-datagram.md. It expects them in order, though some may be lost."""

import binascii
import hmac
import struct
import zlib
from typing import Iterator

from .header import Header
from .streams import Encoding, Packet, Setup
from .wire import Cursor, require

SIGNED, VOICE, PIECE = 0x10, 0x08, 0x04
SETUP, FRAME, SPAN, GAP = range(4)
ENCODINGS = Encoding.RAW, Encoding.DELTA, Encoding.CURVES, Encoding.OPUS

VALUES = """EyeBlinkLeft EyeLookDownLeft EyeLookInLeft EyeLookOutLeft EyeLookUpLeft EyeSquintLeft
    EyeWideLeft EyeBlinkRight EyeLookDownRight EyeLookInRight EyeLookOutRight EyeLookUpRight
    EyeSquintRight EyeWideRight JawForward JawRight JawLeft JawOpen MouthClose MouthFunnel
    MouthPucker MouthRight MouthLeft MouthSmileLeft MouthSmileRight MouthFrownLeft
    MouthFrownRight MouthDimpleLeft MouthDimpleRight MouthStretchLeft MouthStretchRight
    MouthRollLower MouthRollUpper MouthShrugLower MouthShrugUpper MouthPressLeft MouthPressRight
    MouthLowerDownLeft MouthLowerDownRight MouthUpperUpLeft MouthUpperUpRight BrowDownLeft
    BrowDownRight BrowInnerUp BrowOuterUpLeft BrowOuterUpRight CheekPuff CheekSquintLeft
    CheekSquintRight NoseSneerLeft NoseSneerRight TongueOut HeadYaw HeadPitch HeadRoll
    LeftEyeYaw LeftEyePitch LeftEyeRoll RightEyeYaw RightEyePitch RightEyeRoll""".split()
TRUNK = "Root Hips Spine Spine1 Spine2 Chest UpperChest Neck Head Jaw mixamorig:".split()
LIMBS = """Eye UpperArm LowerArm UpperLeg LowerLeg Toes ThumbProximal IndexIntermediate
    LittleDistal HandThumb1 HandIndex1 HandMiddle1 HandRing1 HandPinky1 Shoulder Arm ForeArm Hand
    UpLeg Leg Foot ToeBase""".split()
BONES = TRUNK + [side + limb for side in ("Left", "Right") for limb in LIMBS]
KEYS = "timecode bvh.channels bvh.frame-time unit".split()
ENDING = """5f456e64 1a0c 0000000000000000 320408021802 320408021800
    320408031800 320408031802 320408031804 5a0101"""


def dictionary() -> bytes:
    rows = (
        (0x32, 0x12, 2, VALUES, b""),
        (0x2A, 0x0A, 16, BONES, b"\x1a\x0c"),
        (0x42, 0x0A, 7, KEYS, b"\x12"),
    )
    entries = (
        bytes([first, len(name) + more, second, len(name)]) + name.encode() + suffix
        for first, second, more, names, suffix in rows
        for name in names
    )
    return b"".join(entries) + bytes.fromhex(ENDING)


def without_trailer(datagram: bytes, key: str | None) -> bytes:
    require(datagram[0] >> 5 == 1, "a later version of the datagram")
    require(bool(datagram[0] & SIGNED) == bool(key), "signed without a key, or the reverse")
    if key:
        content = datagram[:-16]
        trailer = hmac.digest(key.encode(), content, "sha256")[:16]
    else:
        content = datagram[:-2]
        trailer = binascii.crc_hqx(content, 0xFFFF).to_bytes(2, "big")
    require(content + trailer == datagram, "a wrong trailer")
    return content


def read_setup(body: bytes, player_id: int) -> Setup:
    encoding = ENCODINGS[body[0]]
    description = zlib.decompressobj(-15, dictionary()).decompress(body[1:])
    if encoding == Encoding.OPUS:
        return Setup(encoding, codec_headers=[description])
    header = Header(description)
    header.player_id = player_id
    return Setup(encoding, header)


class Stream:
    """One player's animation or voice. Its times count from its first datagram."""

    def __init__(self) -> None:
        self.setups: dict[int, tuple[bytes, Setup]] = {}
        # By the sequence number of the first piece.
        self.pieces: dict[int, dict[int, bytes]] = {}
        self.last_clock: int | None = None
        self.ticks = 0

    def read(self, content: bytes) -> Iterator[Packet]:
        flags, player_id, generation, sequence = struct.unpack_from(">BBBH", content)
        clock, body = int.from_bytes(content[5:8], "big"), content[8:]
        if self.last_clock is not None:
            self.ticks += (clock - self.last_clock + 2**23) % 2**24 - 2**23
        self.last_clock, time = clock, self.ticks * 10**9 // 48_000

        if flags & PIECE:
            number, count = struct.unpack_from(">HH", body)
            pieces = self.pieces.setdefault((sequence - number) % 2**16, {})
            pieces[number] = body[4:]
            if len(pieces) < count:
                return
            body = b"".join(pieces[number] for number in range(count))

        known, setup = self.setups.get(generation, (None, None))
        if flags % 4 == SETUP and body != known:
            self.setups[generation] = body, read_setup(body, player_id)
        elif flags % 4 == FRAME and setup:
            yield Packet(setup, time, None, body)
        elif flags % 4 == SPAN and setup:
            cursor = Cursor(body)
            duration, clip = cursor.varint(), (cursor.varint(), cursor.varint())
            yield Packet(setup, time, duration or None, cursor.rest(), clip)
        elif flags % 4 == GAP and setup:
            yield Packet(setup, time, None, None)


def read(datagrams: list[bytes], key: str | None) -> dict[str, list[Packet]]:
    """The packets of each stream, under the name of its pad on plugroomsrc."""
    streams: dict[str, Stream] = {}
    packets: dict[str, list[Packet]] = {}
    for datagram in datagrams:
        name = f"{'audio' if datagram[0] & VOICE else 'plug'}_{datagram[1]}"
        stream = streams.setdefault(name, Stream())
        packets.setdefault(name, []).extend(stream.read(without_trailer(datagram, key)))
    return packets
