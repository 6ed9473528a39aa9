"""However a recorder laid out its WAV file, --exact finds the samples and keeps every byte."""

import lzma
from struct import pack

import numpy as np
import pytest


def chunk(name, content, size=None, is_padded=True):
    padding = bytes(len(content) % 2 * is_padded)
    return name + pack("<I", len(content) if size is None else size) + content + padding


def riff(*chunks, magic=b"RIFF", size=None):
    return chunk(magic, b"WAVE" + b"".join(chunks), size, is_padded=False)


LENGTH = 10_001
TONE = 200_000 * np.sin(np.arange(LENGTH) * 0.0437) + np.random.default_rng(1).normal(0, 8, LENGTH)
# 20 bits in 24, and an odd number of bytes.
SAMPLES = (TONE.astype("<i4") << 4).view("u1").reshape(-1, 4)[:, :3].tobytes()
DATA = chunk(b"data", SAMPLES)
PLAIN = chunk(b"fmt ", pack("<HHIIHH", 1, 1, 48000, 144_000, 3, 20))
EXTENSIBLE = chunk(
    b"fmt ",
    pack("<HHIIHHHHI", 0xFFFE, 1, 48000, 144_000, 3, 24, 22, 20, 4)
    + bytes.fromhex("0100000000001000800000aa00389b71"),
)
NOTES = chunk(b"bext", b"Scene 1".ljust(603, b"\0")) + chunk(b"iXML", b"<BWFXML/>")
MARKS = chunk(b"cue ", bytes(28)) + chunk(b"LIST", b"INFO" + chunk(b"INAM", b"ab\0"))
UNSTATED = 2**32 - 1

FILES = {
    "chunks": riff(NOTES, EXTENSIBLE, MARKS, DATA, MARKS, NOTES),
    "no pad byte": riff(PLAIN, chunk(b"data", SAMPLES, is_padded=False), MARKS),
    "rf64": riff(
        chunk(b"ds64", pack("<QQQI", 0, len(SAMPLES), LENGTH, 0)),
        PLAIN,
        chunk(b"data", SAMPLES, UNSTATED),
        NOTES,
        magic=b"RF64",
        size=UNSTATED,
    ),
    "size left at zero": riff(NOTES, PLAIN, chunk(b"data", SAMPLES[:-1], 0), size=0),
    "size too small": riff(PLAIN, chunk(b"data", SAMPLES, 3000)),
    "cut in a sample": riff(PLAIN, DATA)[:-2],
    "no samples": riff(PLAIN, chunk(b"data", b""), NOTES),
}


@pytest.mark.parametrize("name", FILES)
def test_the_file_comes_back(name, plug, tmp_path):
    (tmp_path / "in.wav").write_bytes(content := FILES[name])
    plug("convert", "in.wav", "--exact", "-o", "out.plm")
    plug("restore", "out.plm", "--out-dir", "back")

    assert (tmp_path / "back/in.wav").read_bytes() == content
    if name != "no samples":
        assert (tmp_path / "out.plm").stat().st_size < 0.5 * len(lzma.compress(content))
