"""WAV files: every sample is found whatever the header says, and what is written is well formed."""

import struct
import subprocess

import numpy as np
import pytest
from sound import bext, chunk, chunks_of, fmt, riff

DATA = np.random.default_rng(1).bytes(6000)
TITLE = chunk(b"LIST", b"INFO" + chunk(b"INAM", b"take 12\0"))


def converted(plug, tmp_path, content):
    (tmp_path / "in.wav").write_bytes(content)
    said = plug("convert", "in.wav", "-o", "out.wav").stderr
    return chunks_of(tmp_path / "out.wav")[b"data"], said


@pytest.mark.parametrize("trailer", [b"", TITLE])
@pytest.mark.parametrize(
    "size, is_wrong",
    [(0, False), (0xFFFFFFFF, False), (0x7FFF0000, False), (2000, True), (9000, True)],
)
def test_a_size_that_is_missing_or_wrong(plug, tmp_path, size, is_wrong, trailer):
    data, said = converted(plug, tmp_path, riff(fmt(), chunk(b"data", DATA, size), trailer))

    assert data == DATA
    assert (f"states {size} bytes of samples, but it has 6000" in said) == is_wrong


@pytest.mark.parametrize("tail", [b"TAG" + bytes(125), bytes(300), chunk(b"abcd", b"xyz")])
def test_what_follows_the_samples_is_not_sound(plug, tmp_path, tail):
    data, said = converted(plug, tmp_path, riff(fmt(), chunk(b"data", DATA)) + tail)

    assert data == DATA
    assert "left out" in said


def test_a_chunk_that_lacks_its_padding(plug, tmp_path):
    content = riff(chunk(b"note", b"odd")[:-1], fmt(), chunk(b"data", DATA))

    assert converted(plug, tmp_path, content)[0] == DATA


def test_a_plain_file_comes_back_byte_for_byte(plug, tmp_path):
    content = riff(fmt(width=3), chunk(b"data", DATA[:5997]))
    (tmp_path / "in.wav").write_bytes(content)
    assert plug("convert", "in.wav", "-o", "take.plm").stderr == ""
    plug("convert", "take.plm", "-o", "out.wav")

    assert (tmp_path / "out.wav").read_bytes() == content


def test_chunks_that_are_left_out_are_named(plug, tmp_path):
    others = chunk(b"JUNK", bytes(28)), bext(0, b"scene 4"), chunk(b"iXML", b"x" * 77)
    content = riff(fmt(), *others, chunk(b"data", DATA), chunk(b"cue ", bytes(28)), TITLE)
    said = converted(plug, tmp_path, content)[1]

    for name in "iXML chunk (77 bytes", "cue chunk (28 bytes", "LIST chunk (20 bytes", "bext chunk":
        assert name in said
    assert "JUNK" not in said


def test_coded_samples(plug, tmp_path):
    """In mu-law 0xFF is silence and 0x80 is 32124. The odd length once stopped the reading."""
    content = riff(fmt(width=1, tag=7), chunk(b"data", b"\xff\x80\xff" * 333))

    assert converted(plug, tmp_path, content)[0] == struct.pack("<3h", 0, 32124, 0) * 333


@pytest.mark.parametrize(
    "content, cause",
    [
        (riff(fmt()), "no data chunk"),
        (riff(chunk(b"data", DATA)), "no fmt chunk"),
        (riff(fmt(channels=0), chunk(b"data", DATA)), "0 channels"),
        (riff(chunk(b"fmt ", b"\1\0\1\0"), chunk(b"data", DATA)), "cut short"),
    ],
    ids=range(4),
)
def test_a_broken_header(plug, tmp_path, content, cause):
    (tmp_path / "in.wav").write_bytes(content)

    assert cause in plug("convert", "in.wav", "-o", "out.plm", status=1).stderr


@pytest.mark.parametrize(
    "size, is_rf64", [(2_600_000_000, False), (4_400_000_000, False), (4_400_000_000, True)]
)
def test_the_end_of_a_large_file(plug, tmp_path, size, is_rf64):
    """The file is sparse, and only its last second is read."""
    rate = 100_000
    header = riff(fmt(rate=rate), chunk(b"data", b"", size % 2**32))
    if is_rf64:
        ds64 = chunk(b"ds64", struct.pack("<QQQI", size + 100, size, size // 2, 0))
        header = b"RF64\xff\xff\xff\xffWAVE" + ds64 + fmt(rate=rate) + b"data\xff\xff\xff\xff"
    with open(tmp_path / "large.wav", "wb") as file:
        file.write(header)
        file.seek(size - len(DATA), 1)
        file.write(DATA + TITLE)
    try:
        plug("convert", "large.wav", "--start", size // 2 // rate - 1, "-o", "end.wav")
    finally:
        (tmp_path / "large.wav").unlink()

    assert chunks_of(tmp_path / "end.wav")[b"data"] == DATA.rjust(2 * rate, b"\0")


def test_what_went_into_a_pipe_reads_back(plug, tmp_path):
    (tmp_path / "in.wav").write_bytes(riff(fmt(width=1), chunk(b"data", DATA[:999])))
    (tmp_path / "out.wav").symlink_to("/dev/stdout")
    words = ["plug", "convert", "in.wav", "-o", "out.wav"]
    piped = subprocess.run(words, cwd=tmp_path, capture_output=True, check=True).stdout
    (tmp_path / "piped.wav").write_bytes(piped)

    assert piped[40 : 44 + 999] == b"\xff\xff\xff\xff" + DATA[:999]
