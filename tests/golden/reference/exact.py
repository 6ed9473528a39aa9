"""A file that is stored exactly: docs/format-exact.md."""

import hashlib
import zlib
from typing import Callable, Sequence

from . import columns, pcm, rows
from .container import Sample
from .wire import Message, require

METHODS: dict[str, Callable[[bytes, int], bytes]] = {
    "STORED": lambda coded, size: coded,
    "LZMA": rows.decode_lzma,
    "ROWS": rows.decode,
    "PCM": pcm.decode,
    "COLUMNS": columns.decode,
}


def is_exact(samples: Sequence[Sample]) -> bool:
    return bool(samples) and samples[0].type in ("plug.Original", "plug.Piece")


def method_of(piece: Message) -> str:
    return list(METHODS)[piece.get(4, 0)]


def decode_piece(piece: Message) -> bytes:
    data = METHODS[method_of(piece)](piece.get(7, b""), piece.get(2))
    require(len(data) == piece.get(2), "a piece has the wrong size")
    require(zlib.crc32(data).to_bytes(4, "little") == piece.get(3), "a piece has the wrong CRC")
    return data


class Exact:
    def __init__(self, samples: Sequence[Sample]) -> None:
        self.original = next(Message(x.payload) for x in samples if x.type == "plug.Original")
        require(self.original.get(1, 1) == 1, "a later version of exact files")
        # With the spares.
        self.pieces = [Message(x.payload) for x in samples if x.type == "plug.Piece"]
        by_offset = {piece.get(1, 0): piece for piece in reversed(self.pieces)}
        self.content = b"".join(decode_piece(by_offset[at]) for at in sorted(by_offset))
        require(hashlib.sha256(self.content).digest() == self.original.get(6), "the wrong SHA-256")
