"""A .plm file: docs/format-container.md. Of the other framings it reads one plain LZ4 frame."""

import hashlib
import struct
import zlib
from contextlib import suppress
from itertools import accumulate
from typing import Iterator, NamedTuple

import lz4.frame

from . import columns, header_model
from .header import Header
from .streams import Encoding, Packet, Setup
from .wire import Cursor, FormatError, Message, require, unzigzag, varint

FRAME_HEADER = bytes.fromhex("04224d187040ad")
END_MARK = bytes(4)
INDEX_MAGIC = bytes.fromhex("5b2a4d18")
ROUNDING = 100_000
OPENING_TYPES = ("plume.sample.RecordMetadata", "plume.sample.unity.settings.GraphicsSettings")


class Sample(NamedTuple):
    time: int | None
    type: str
    payload: bytes


class Entry(NamedTuple):
    """What the index says of a stream. A block has an offset, a time, and a time to decode from."""

    first_setup: int | None
    start: int | None
    end: int | None
    blocks: list[tuple[int, int, int | None]]


def inflate(data: bytes) -> bytes:
    return zlib.decompress(data, wbits=-15)


def read_compressed(message: Message, deflated: int, in_columns: int) -> bytes:
    if not message.get(in_columns):
        return inflate(message.get(deflated))
    field = Cursor(message.get(in_columns))
    prefix = varint(size := field.varint())
    return columns.decode(field.rest(), len(prefix) + size).removeprefix(prefix)


def read_any(data: bytes) -> tuple[str, bytes]:
    message = Message(data)
    return message.text(1).rpartition("/")[2], message.get(2, b"")


def read_sample(data: bytes) -> Sample:
    message = Message(data)
    return Sample(message.get(1), *read_any(message.get(2)))


def decompress(block: bytes) -> bytes | None:
    # As a frame of its own, so that the library checks the checksum.
    with suppress(RuntimeError):
        return lz4.frame.decompress(FRAME_HEADER + block + END_MARK)
    return None


def read_block(data: bytes, at: int) -> tuple[bytes, int] | None:
    """The content and the end of the block at `at`, unless it is cut or damaged."""
    is_stored, size = divmod(int.from_bytes(data[at : at + 4], "little"), 2**31)
    end = at + size + 8
    if not 0 < size <= 65536 or end > len(data):
        return None
    content = decompress(data[at:end])
    is_mislabelled = is_stored and decompress(struct.pack("<I", size) + data[at + 4 : end])
    return (content, end) if content and not is_mislabelled else None


def begins_like_a_record(content: bytes) -> bool:
    cursor = Cursor(content)
    with suppress(FormatError):
        end = cursor.varint() + cursor.at
        if (tag := cursor.take(1)) == b"\x08":
            cursor.varint()
            tag = cursor.take(1)
        size = cursor.varint()
        if tag == b"\x12" and size == end - cursor.at:
            return cursor.take(1) == b"\x0a" and 0 < cursor.varint() < size
    return False


def take_records(content: bytes) -> tuple[list[bytes], bytes]:
    """The whole records, and what is left of one that goes on."""
    cursor = Cursor(content)
    records: list[bytes] = []
    while cursor.left():
        start = cursor.at
        if (size := cursor.varint()) > cursor.left():
            return records, content[start:]
        records.append(cursor.take(size))
    return records, b""


def read_index(data: bytes) -> Message | None:
    at = len(data) - 8 - int.from_bytes(data[-4:], "little")
    message, checksum = data[at + 8 : -8], data[-8:-4]
    if at < 0 or data[at : at + 8] != INDEX_MAGIC + data[-4:]:
        return None
    offset = Message(message).get(7, at)
    is_sound = hashlib.sha256(struct.pack("<Q", offset) + message).digest()[:4] == checksum
    return Message(message) if is_sound and Message(message).get(1, 1) == 1 else None


def read_entry(message: Message) -> Entry:
    offsets, times = accumulate(message.varints(4)), list(accumulate(message.varints(5)))
    delays = message.varints(6) or [1] * len(times)
    keys = [time + delay - 1 if delay else None for time, delay in zip(times, delays)]
    return Entry(message.get(1), message.get(2), message.get(3), list(zip(offsets, times, keys)))


def read_setup(message: Message) -> Setup | None:
    """None if its encoding is unknown."""
    if message.get(3, 0) > max(Encoding):
        return None
    encoding = Encoding(message.get(3, 0))
    if encoding <= Encoding.RAW:
        modelled = message.get(14)
        header = header_model.decode(modelled) if modelled else read_compressed(message, 4, 13)
        return Setup(encoding, Header(header))
    player_id, rate, channels, mask = (message.get(number, 0) for number in (6, 7, 8, 9))
    name, sample_format, headers = message.text(5), message.text(10), message.all(11)
    form = rate, channels, mask, sample_format
    return Setup(encoding, None, name, player_id, *form, headers, message.get(20))


def read_batch(batch: Sample) -> Iterator[tuple[int, Sample]]:
    """Each SceneFrame, with how many samples lie between it and the one before."""
    content, time = Message(read_compressed(Message(batch.payload), 3, 4)), batch.time or 0
    for step, before, frame in zip(content.varints(1), content.varints(2), content.all(3)):
        time += unzigzag(step)
        yield before, Sample(time, "plug.SceneFrame", frame)


class File:
    def __init__(self, data: bytes) -> None:
        self.complete = True
        self.index = read_index(data)
        self.setups: dict[int, Setup | None] = {}
        self.kinds: dict[int, int | None] = {}
        self.first_setups: dict[int, int] = {}
        # By first setup.
        self.streams: dict[int, list[Packet]] = {}
        self.samples: list[Sample] = []
        # The rest of a batch, last first. None is the place of a sample that is still to come.
        self.batched: list[Sample | None] = []
        # The offsets at which records are lost.
        self.losses: list[int] = []
        # By first setup: the block of its last packet.
        self.last_blocks: dict[int, int] = {}
        # Each with the offset of the block in which it begins.
        self.records = [(at, read_sample(record)) for at, record in self.read_records(data)]

        for setup in self.index.messages(2) if self.index else []:
            self.add_setup(setup)
        for at, record in self.records:
            self.add(at, record)
        self.samples += filter(None, reversed(self.batched))

    def read_records(self, data: bytes) -> Iterator[tuple[int, bytes]]:
        if data.startswith(FRAME_HEADER[:4]) and not data.startswith(FRAME_HEADER):
            yield from ((0, record) for record in take_records(lz4.frame.decompress(data))[0])
            return
        at, start, unfinished, is_lost = len(FRAME_HEADER), 0, b"", False
        seen: set[bytes] = set()
        while is_lost or data[at : at + 8] not in (END_MARK, END_MARK + INDEX_MAGIC):
            if (block := read_block(data, at)) is None:
                self.losses += [] if is_lost else [at]
                self.complete, is_lost, unfinished, at = False, True, b"", at + 1
                if at >= len(data):
                    return
                continue
            content, end = block
            is_lost = is_lost and not begins_like_a_record(content)
            is_repeat = not unfinished and content in seen
            seen.add(content)
            if not is_lost and not is_repeat:
                start = start if unfinished else at
                records, unfinished = take_records(unfinished + content)
                yield from ((start, record) for record in records)
            at = end
        self.complete &= self.index is not None or data[at:] == END_MARK

    def add(self, at: int, record: Sample) -> None:
        if record.type == "plug.Stream":
            self.add_setup(Message(record.payload))
        elif record.type == "plug.Packet":
            self.add_packet(at, record.time or 0, Message(record.payload))
        elif record.type == "plug.Batch":
            self.samples += filter(None, reversed(self.batched))
            frames = read_batch(record)
            self.batched = [x for before, frame in frames for x in [None] * before + [frame]][::-1]
        elif record.type in OPENING_TYPES and (version := Message(record.payload).get(1000)):
            require(version == 1, "a later version of the container")
        else:
            while self.batched and (frame := self.batched.pop()):
                self.samples.append(frame)
            self.samples.append(record)

    def add_setup(self, message: Message) -> None:
        number = message.get(1, 0)
        self.setups.setdefault(number, read_setup(message))
        self.kinds[number] = message.get(12)
        self.first_setups[number] = message.get(2, number)
        self.streams.setdefault(self.first_setups[number], [])

    def add_packet(self, at: int, time: int, message: Message) -> None:
        number, clip = message.get(1, 0), (message.get(5, 0), message.get(6, 0))
        if (setup := self.setups.get(number)) is None:
            return
        first = self.first_setups[number]
        packets = self.streams[first]
        if any(self.last_blocks.get(first, 0) < loss < at for loss in self.losses):
            end = packets[-1].time + (packets[-1].duration or 0) if packets else 0
            if time - end > ROUNDING:
                packets.append(Packet(setup, end, time - end, None))
        self.last_blocks[first] = at
        packets.append(Packet(setup, time, message.get(2), message.get(3), clip))
