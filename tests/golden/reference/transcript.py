"""The text of a modelled header: docs/format-header.md."""

import struct

from .wire import Cursor, delimited, require, varint

# For each message, the letters of its fields from number 1 on.
LETTERS = dict(header="hyfdNPGMel", N="nptrsi", P="kbjza", G="gS", S="oq", M="mv")


def read_line(text: Cursor) -> bytes:
    return text.take(text.data.index(b"\n", text.at) + 1 - text.at)[:-1]


def read_field(letter: str, number: int, value: bytes, unit: float) -> bytes:
    if letter in "yfdpkj":
        return varint(number * 8) + varint(int(value))
    if letter in "el":
        return varint(number * 8 + 1) + struct.pack("<d", float(value))
    if letter in "trsz":
        factor = unit if letter == "t" else 1
        floats = b"".join(struct.pack("<f", float(word) * factor) for word in value.split(b" "))
        return varint(number * 8 + 5) + floats if letter == "z" else delimited(number, floats)
    return delimited(number, value.replace(b"\v", b"\n"))


def read_message(text: Cursor, name: str, unit: float) -> bytes:
    message = b""
    while text.left() and (number := LETTERS[name].find(chr(text.data[text.at])) + 1):
        if (letter := text.take(1).decode()).isupper():
            message += delimited(number, read_message(text, letter, unit))
        else:
            message += read_field(letter, number, read_line(text), unit)
    return message


def to_header(transcript: bytes) -> bytes:
    text = Cursor(transcript)
    unit = float(read_line(text)[1:]) if transcript.startswith(b"u") else 1
    header = read_message(text, "header", unit)
    while text.left():
        require(text.take(1) == b"x", "an unknown letter")
        header += bytes.fromhex(read_line(text).decode()) + read_message(text, "header", unit)
    return header
