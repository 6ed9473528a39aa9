"""Setups and packets, as both files and datagrams carry them, and their decoding."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Iterator, NamedTuple

import numpy as np

from . import curves, delta
from .header import Frame, Gap, Header


class Encoding(IntEnum):
    CURVES = 0
    DELTA = 1
    RAW = 2
    PCM = 3
    FLAC = 4
    OPUS = 5


@dataclass
class Setup:
    encoding: Encoding
    # Animation has a header, and audio has the rest.
    header: Header | None = None
    name: str = ""
    player_id: int = 0
    rate: int = 0
    channels: int = 0
    channel_mask: int = 0
    sample_format: str = ""
    codec_headers: list[bytes] = field(default_factory=list)
    time_reference: int | None = None


class Packet(NamedTuple):
    setup: Setup
    time: int
    duration: int | None
    data: bytes | None
    clip: tuple[int, int] = (0, 0)


def decode(packets: list[Packet]) -> Iterator[Setup | Frame | Gap | Packet]:
    """One stream's setups, each followed by its frames and gaps. Audio stays in its packets."""
    setup = None
    for packet in packets:
        header = packet.setup.header
        if packet.setup is not setup:
            setup = packet.setup
            if header and setup.encoding == Encoding.DELTA:
                decoder = delta.Decoder(header)
            yield setup
        if packet.data is None:
            yield Gap(packet.time, packet.duration)
        elif header is None:
            yield packet
        elif setup.encoding == Encoding.CURVES:
            yield from curves.decode(header, packet.data, packet.time)
        elif setup.encoding == Encoding.RAW:
            yield Frame(packet.time, np.frombuffer(packet.data, "<u4"))
        elif (values := decoder.decode(packet.data)) is not None:
            yield Frame(packet.time, values)
