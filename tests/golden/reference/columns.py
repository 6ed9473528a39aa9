"""Protobuf messages in columns: docs/format-columns.md."""

from collections import defaultdict
from enum import IntEnum

import zstandard

from .wire import Cursor, require, unzigzag, varint

# A path: the number of the string that names its type, or 0 for records, and then tags.
Column = tuple[int, ...]
Kind = IntEnum("Kind", "TOKENS COUNTS TEXTS GUIDS VALUES", start=0)
Form = IntEnum(
    "Form", "MESSAGE TYPED BYTES LOOSE COLUMN SUBJECT SUCCESSOR NUMBERED TEXT GUID", start=0
)
RECORDS: Column = (0,)


class Stream(Cursor):
    def __init__(self, data: bytes, coding: int, scale: int) -> None:
        self.predictor, self.width, self.scale = coding & 7, 8 if coding & 8 else 4, scale
        if coding:
            count = len(data) // self.width
            data = b"".join(data[i::count] for i in range(count))
        super().__init__(data)

    def words(self, data: bytes) -> list[int]:
        starts = range(0, len(data), self.width)
        return [int.from_bytes(data[at : at + self.width], "little") for at in starts]

    def predicted(self, size: int, of_column: list[bytes], of_subject: list[bytes]) -> bytes:
        """The lists have the last values, as far back as they are of this size."""
        stored = self.take(size)
        if self.predictor == 0:
            return stored
        choices: list[list[bytes]] = [[], of_column[-1:], of_subject[-1:], of_subject]
        earlier = choices[self.predictor - 1]
        if self.predictor > 2 and not earlier:
            earlier = of_column[-1:]
        earlier = earlier or [bytes(size)]
        rows = zip(self.words(stored), self.words(earlier[-1]), self.words(earlier[0]))
        words = (unzigzag(rest) * self.scale + 2 * last - before for rest, last, before in rows)
        return b"".join((x % 256**self.width).to_bytes(self.width, "little") for x in words)


def read_streams(content: Cursor) -> list[list[Stream]]:
    directory: list[list[tuple[int, int, int]]] = [[] for _ in Kind]
    for kind in Kind:
        for _ in range(content.varint()):
            size = content.varint()
            coding = content.take(1)[0] if kind == Kind.VALUES else 0
            directory[kind].append((size, coding, content.varint() if coding else 1))
    return [[Stream(content.take(size), *rest) for size, *rest in kind] for kind in directory]


class Decoder:
    def __init__(self, content: Cursor) -> None:
        self.unused = read_streams(content)
        self.streams: dict[tuple[Kind, object], Stream] = {}
        self.strings = [b""]
        self.latest = self.subject = 0
        self.awaits_subject = False
        self.successors: dict[int, int] = {}
        # By column and subject. None stands for any subject.
        self.last_strings: dict[tuple[Column, int | None], int] = defaultdict(int)
        self.last_values: dict[tuple[Column, int | None], list[bytes]] = defaultdict(list)

    def stream(self, kind: Kind, owner: object) -> Stream:
        if (kind, owner) not in self.streams:
            self.streams[kind, owner] = self.unused[kind].pop(0)
        return self.streams[kind, owner]

    def value(self, column: Column, size: int, owner: Column) -> bytes:
        histories = self.last_values[column, None], self.last_values[column, self.subject]
        for history in histories:
            if history and len(history[-1]) != size:
                history.clear()
        value = self.stream(Kind.VALUES, owner).predicted(size, *histories)
        for history in histories:
            history[:] = history[-1:] + [value]
        return value

    def guid(self, spelling: int) -> bytes:
        owners = (i if i in (6, 8) else 0 for i in range(16))
        text = b"".join(self.stream(Kind.GUIDS, owner).take(1) for owner in owners).hex()
        if spelling & 2:
            text = "-".join((text[:8], text[8:12], text[12:16], text[16:20], text[20:]))
        return (text.upper() if spelling & 1 else text).encode()

    def string(self, column: Column, form: int) -> bytes:
        last = self.last_strings[column, None]
        number = len(self.strings)
        if form == Form.COLUMN:
            number = last
        elif form == Form.SUBJECT:
            number = self.last_strings[column, self.subject]
        elif form == Form.SUCCESSOR:
            number = self.successors[self.latest]
        elif form == Form.NUMBERED:
            number = last + unzigzag(self.stream(Kind.COUNTS, column).varint())
        elif form == Form.TEXT:
            texts = self.stream(Kind.TEXTS, column)
            self.strings.append(texts.take(texts.data.index(0, texts.at) + 1 - texts.at)[:-1])
        else:
            self.strings.append(self.guid(form - Form.GUID))
        if number != last:
            self.successors[self.latest] = number
        self.last_strings[column, None] = self.last_strings[column, self.subject] = number
        self.latest = number
        if self.awaits_subject:
            self.subject, self.awaits_subject = number, False
        return self.strings[number]

    def message(self, column: Column) -> bytes:
        tokens, parts = self.stream(Kind.TOKENS, column[0]), []
        while tag := tokens.varint():
            field = column + (tag,)
            if tag & 7 == 0:
                data = varint(int.from_bytes(self.value(field, 8, field), "little"))
            elif tag & 7 == 1:
                data = self.value(field, 8, field)
            elif tag & 7 == 5:
                data = self.value(field, 4, column)
            else:
                data = self.sized(field, tokens.take(1)[0])
            parts.append(varint(tag) + data)
        return b"".join(parts)

    def sized(self, column: Column, form: int) -> bytes:
        if form == Form.MESSAGE:
            data = self.message(column)
        elif form == Form.TYPED:
            self.awaits_subject = True
            data = self.message((self.latest,))
        elif form in (Form.BYTES, Form.LOOSE):
            data = self.value(column, self.stream(Kind.COUNTS, column).varint(), column)
        else:
            data = self.string(column, form)
        return data if form == Form.LOOSE else varint(len(data)) + data


def decode(coded: bytes, size: int) -> bytes:
    decoder, out = Decoder(Cursor(zstandard.decompress(coded))), bytearray()
    while len(out) < size:
        out += decoder.sized(RECORDS, decoder.stream(Kind.TOKENS, 0).take(1)[0])
    require(len(out) == size and not any(decoder.unused), "the columns do not give their size")
    require(not any(stream.left() for stream in decoder.streams.values()), "a stream is too long")
    return bytes(out)
