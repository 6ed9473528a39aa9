"""Every channel stays itself, in its place, through every codec."""

import struct
from pathlib import Path

import numpy as np
import pytest
from sound import read_samples, speakers_of, write_samples
from takes import streams, write_face

GOLDEN = Path(__file__).resolve().parents[1] / "golden" / "files"
RATE = 48000
SEVEN_ONE = 0x63F


def write_tones(path, channels, speakers=None):
    """Channel N is a tone of 100 * (N + 2) Hz."""
    times = np.arange(RATE // 5)[:, None] / RATE
    tones = np.round(8000 * np.sin(2 * np.pi * 100 * (np.arange(channels) + 2) * times))
    write_samples(path, tones, RATE, speakers)
    return tones


def levels(samples, channels):
    """For each channel, how much it holds of each of those tones."""
    spectrum = np.abs(np.fft.rfft(samples[: RATE // 5], axis=0)) / (8000 * RATE / 10)
    return spectrum[20 * (np.arange(channels) + 2)].T


def verbatim_flac(frame):
    """A FLAC file, made without GStreamer, that repeats one sample of each channel 192 times."""

    def crc(data, polynomial, bits):
        value = 0
        for byte in data:
            value ^= byte << (bits - 8)
            for _ in range(8):
                value = (value << 1 ^ (polynomial if value >> (bits - 1) else 0)) % (1 << bits)
        return value.to_bytes(bits // 8, "big")

    form = RATE << 44 | (len(frame) - 1) << 41 | 15 << 36 | 4 * 192
    content = b"fLaC\0\0\0\x22" + struct.pack(">HH6xQ16x", 192, 192, form)
    content += b"\x84\0\0\x0c" + struct.pack("<I4sI", 4, b"test", 0)
    for number in range(4):
        block = bytes([0xFF, 0xF8, 0x1A, (len(frame) - 1) << 4 | 8, number])
        block += crc(block, 0x07, 8) + b"".join(struct.pack(">xh", value) for value in frame)
        content += block + crc(block, 0x8005, 16)
    return content


@pytest.mark.parametrize(
    "channels, speakers",
    [(2, 0), (3, None), (6, 0x60F), (7, None), (7, 0x70F), (8, SEVEN_ONE), (6, 0x7803)],
)
def test_flac_keeps_the_channels_and_their_speakers(plug, tmp_path, channels, speakers):
    tones = write_tones(tmp_path / "in.wav", channels, speakers)
    plug("convert", "in.wav", "--audio-codec", "flac", "-o", "a.flac", "-o", "a.plm")

    for coded in "a.flac", "a.plm":
        assert plug("convert", coded, "-o", "out.wav", "--force").stderr == ""
        assert np.array_equal(read_samples(tmp_path / "out.wav"), tones)
        assert speakers_of(tmp_path / "out.wav") == (speakers or 0)


@pytest.mark.parametrize("channels", [3, 7, 10, 70])
def test_a_plain_wav_of_any_number(plug, tmp_path, channels):
    tones = write_tones(tmp_path / "in.wav", channels)
    plug("convert", "in.wav", "-o", "take.plm", "-o", "direct.wav")
    plug("convert", "take.plm", "-o", "out.wav")

    assert np.array_equal(read_samples(tmp_path / "direct.wav"), tones)
    assert np.array_equal(read_samples(tmp_path / "out.wav"), tones)
    assert plug("compare", "in.wav", "take.plm").stderr == ""


def test_flac_says_what_it_cannot_hold(plug, tmp_path):
    write_tones(tmp_path / "in.wav", 10)
    said = plug("convert", "in.wav", "-o", "a.flac", status=1).stderr

    assert "FLAC holds up to 8 channels, and the audio has 10" in said


@pytest.mark.parametrize("channels, speakers", [(7, 0x70F), (8, SEVEN_ONE)])
def test_another_programs_flac_is_in_the_standard_order(plug, tmp_path, channels, speakers):
    frame = [100 * (channel + 1) for channel in range(channels)]
    (tmp_path / "in.flac").write_bytes(verbatim_flac(frame))
    plug("convert", "in.flac", "-o", "out.wav")

    assert read_samples(tmp_path / "out.wav").tolist() == [frame] * 4 * 192
    assert speakers_of(tmp_path / "out.wav") == speakers


def test_by_default_eight_channels_need_no_flac_decoder(plug, tmp_path):
    write_tones(tmp_path / "in.wav", 8, SEVEN_ONE)
    plug("convert", "in.wav", "-o", "take.plm")

    assert streams(plug, "take.plm")["in"]["encoding"] == "pcm"


@pytest.mark.parametrize(
    "channels, speakers, kept",
    [(2, 0, 0), (4, 0, 0), (4, None, 0), (3, 0xB, 0), (5, 0x37, 0x37)]
    + [(6, 0x60F, 0x3F), (7, 0x70F, 0x70F), (7, None, 0), (8, 0x63F, 0x63F)],
)
@pytest.mark.parametrize("coded", ["a.plm", "a.opus"])
def test_opus_mixes_nothing(plug, tmp_path, channels, speakers, kept, coded):
    write_tones(tmp_path / "in.wav", channels, speakers)
    plug("convert", "in.wav", *["--audio-codec", "opus"] * (coded == "a.plm"), "-o", coded)
    plug("convert", coded, "-o", "out.wav")
    found = levels(read_samples(tmp_path / "out.wav"), channels)

    assert np.abs(found - np.eye(channels)).max() < 0.1
    assert speakers_of(tmp_path / "out.wav") == kept


def test_a_preview_has_every_track(plug, tmp_path):
    write_tones(tmp_path / "in.wav", 4)
    write_face(tmp_path / "face.csv")
    plug("convert", "in.wav", "face.csv", "--end", "0.2", "-o", "preview.webm")
    plug("convert", "preview.webm", "-o", "out.wav")

    assert np.abs(levels(read_samples(tmp_path / "out.wav"), 4) - 0.25).max() < 0.05


@pytest.mark.parametrize("channels", [7, 8])
def test_flac_that_was_stored_in_the_early_order(plug, tmp_path, channels):
    """Channel N of these holds the value N."""
    plug("convert", GOLDEN / f"audio-early-flac-{channels}.plm", "-o", "out.wav")

    assert read_samples(tmp_path / "out.wav").tolist() == [list(range(channels))] * 5000
