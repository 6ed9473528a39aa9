"""In a damaged sound file every sample that is left keeps its time, and the lost times are said."""

import json
import re
import struct

import numpy as np
import pytest
from sound import lag, read_samples, rumble, write_samples

RATE = 48000
SECONDS = 6
MP3 = "lamemp3enc target=bitrate bitrate=128 cbr=true"
VARIABLE_MP3 = "lamemp3enc target=quality quality=2"
MATROSKA = "matroskamux min-cluster-duration=300000000 max-cluster-duration=300000000"
ENCODERS = {
    "a.flac": "flacenc",
    "flac.oga": "flacenc ! oggmux",
    "a.opus": "opusenc ! oggmux",
    "vorbis.ogg": "vorbisenc ! oggmux",
    "flac.mka": f"flacenc ! flacparse ! {MATROSKA}",
    "opus.mka": f"opusenc ! {MATROSKA}",
    "vorbis.mka": f"vorbisenc ! {MATROSKA}",
    "constant.mp3": MP3,
    "variable.mp3": VARIABLE_MP3,
}
OGG = ["flac.oga", "a.opus", "vorbis.ogg"]
MKA = ["flac.mka", "opus.mka", "vorbis.mka"]


@pytest.fixture
def encode(plug, launch, tmp_path):
    """Returns the bytes of the file, and its sound while it is whole."""

    def encode_as(name, encoder=None):
        swell = 0.55 + 0.45 * np.sin(np.arange(SECONDS * RATE) / 9000)
        write_samples(tmp_path / "model.wav", rumble(SECONDS * RATE) * swell, RATE)
        launch(
            f"filesrc location=model.wav ! wavparse ! audioconvert ! {encoder or ENCODERS[name]}"
            f" ! filesink location={name}"
        )
        if name == "variable.mp3":
            add_lame_header(tmp_path / name)
        done = plug("convert", name, "-o", "whole.wav")
        assert "damaged" not in done.stderr and lost_times(plug, name) == []
        return bytearray((tmp_path / name).read_bytes()), mono(tmp_path / "whole.wav")

    return encode_as


def add_lame_header(path):
    frames, count, at = path.read_bytes(), 0, 0
    while at < len(frames):
        kbits = [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320]
        at, count = at + 3 * kbits[frames[at + 2] >> 4], count + 1
    header = b"\xff\xfb\x94\xc0" + bytes(17) + b"Xing" + struct.pack(">II", 1, count)
    header += b"LAME3.100".ljust(21, b"\0") + (576 << 12 | 1000).to_bytes(3, "big")
    path.write_bytes(header.ljust(384, b"\0") + frames)


def mono(path):
    return read_samples(path)[:, 0]


def lost_times(plug, name):
    summary = json.loads(plug("info", name, "--json").stdout)
    lost = summary["streams"][0].get("lost", [])
    assert summary["complete"] == (not lost)
    return [(span["start_ns"] / 1e9, span.get("end_ns", np.inf) / 1e9) for span in lost]


def zero(content, at, size=1500):
    content[at : at + size] = bytes(size)
    return content


def assert_in_time(sound, whole, lost, slack=0):
    """Outside the holes, and the time that a decoder needs after one, it is the same sound."""
    assert abs(len(sound) - len(whole)) <= slack
    for start in range(0, len(whole) - 2400, 2400):
        if all(start / RATE > end + 0.1 or start / RATE + 0.1 < begin for begin, end in lost):
            assert abs(lag(sound, whole, start)) <= slack, start / RATE
    for begin, end in lost:
        assert not sound[int((begin + 0.04) * RATE) : int((end - 0.001) * RATE)].any()


def check_holes(plug, tmp_path, name, content, whole, count):
    (tmp_path / name).write_bytes(content)
    done = plug("convert", name, "-o", "out.wav", "-o", "take.plm")
    plug("convert", "take.plm", "-o", "back.wav")
    lost = lost_times(plug, name)

    assert len(lost) == count and sum(end - start for start, end in lost) < 1.3 * count
    for said in done.stderr, done.stdout.partition("; lost:")[2]:
        spans = np.array(re.findall(r"from (\S+) s to (\S+) s", said), float)
        assert np.allclose(spans, lost, atol=0.001)
    for result in "out.wav", "back.wav":
        # Matroska's times are whole milliseconds.
        assert_in_time(mono(tmp_path / result), whole, lost, 48 if name in MKA else 0)
    return lost


@pytest.mark.parametrize("name", ENCODERS)
def test_a_hole_is_silence(plug, encode, tmp_path, name):
    content, whole = encode(name)
    size = 12000 if "flac" in name else 1500

    check_holes(plug, tmp_path, name, zero(content, len(content) // 2, size), whole, 1)


@pytest.mark.parametrize("name", ["a.flac", *OGG, "opus.mka", "vorbis.mka", "constant.mp3"])
def test_two_holes_of_noise(plug, encode, tmp_path, name):
    content, whole = encode(name)
    for at in len(content) // 4, len(content) * 2 // 3:
        content[at : at + 900] = np.random.default_rng(at).bytes(900)

    check_holes(plug, tmp_path, name, content, whole, 2)


@pytest.mark.parametrize("name", ["a.flac", "flac.mka"])
def test_one_changed_byte_of_flac(plug, encode, tmp_path, name):
    content, whole = encode(name)
    content[content.index(b"\xff\xf8", len(content) // 2) + 200] ^= 1

    check_holes(plug, tmp_path, name, content, whole, 1)


@pytest.mark.parametrize("name", ["a.flac", *OGG])
def test_bytes_that_were_removed(plug, encode, tmp_path, name):
    content, whole = encode(name)
    del content[len(content) // 2 : len(content) // 2 + 3000]

    check_holes(plug, tmp_path, name, content, whole, 1)


@pytest.mark.parametrize("name", ["a.flac", *OGG, *MKA])
def test_the_first_audio_is_lost(plug, encode, tmp_path, name):
    content, whole = encode(name)
    if name in OGG:
        pages = (page.start() for page in re.finditer(b"OggS", content))
        at = next(page for page in pages if 0 < content[page + 6 : page + 14].count(0) < 8)
    elif name in MKA:
        at = content.index(b"\x1f\x43\xb6\x75\x01") + 12
    else:
        at = content.index(b"\xff\xf8")

    assert check_holes(plug, tmp_path, name, zero(content, at, 40), whole, 1)[0][0] == 0


@pytest.mark.parametrize("name", ["a.opus", "opus.mka"])
def test_opus_is_not_copied_across_a_hole(plug, encode, tmp_path, name):
    content, whole = encode(name)
    (tmp_path / name).write_bytes(zero(content, len(content) // 2))
    plug("convert", name, "-o", "out.opus")
    plug("convert", "out.opus", "-o", "out.wav")

    assert lost_times(plug, "out.opus") == []
    assert abs(lag(mono(tmp_path / "out.wav"), whole, 5 * RATE)) <= 48


def test_repeated_flac_frames_are_read_once(plug, encode, tmp_path):
    content, whole = encode("a.flac")
    middle = len(content) // 2
    (tmp_path / "a.flac").write_bytes(content[:middle] + content[middle - 30000 :])
    plug("convert", "a.flac", "-o", "out.wav")

    assert_in_time(mono(tmp_path / "out.wav"), whole, lost_times(plug, "a.flac"))


@pytest.mark.parametrize("name", ["a.flac", *OGG, *MKA, "constant.mp3", "variable.mp3", "a.wav"])
def test_a_cut_is_said(plug, encode, tmp_path, name):
    content, whole = encode(name, "wavenc" if name == "a.wav" else None)
    (tmp_path / name).write_bytes(content[: len(content) // 2 + 100])
    done = plug("convert", name, "--out-dir", "out", "--to", "wav")
    ((start, _),) = lost_times(plug, name)
    (result,) = (tmp_path / "out").iterdir()

    assert "warning" in done.stderr and "; lost: " in done.stdout
    assert abs(len(mono(result)) / RATE - start) < 0.03 and 2 < start < 4
    assert lag(mono(result), whole, RATE) == 0


@pytest.mark.parametrize("name", OGG)
def test_a_hole_before_the_last_page_moves_nothing(plug, encode, tmp_path, name):
    content, whole = encode(name)
    (tmp_path / name).write_bytes(zero(content, content.rindex(b"OggS") - 50, 20))
    plug("convert", name, "-o", "out.wav")
    sound = mono(tmp_path / "out.wav")

    assert_in_time(sound, whole[: len(sound)], lost_times(plug, name))
    assert lost_times(plug, name)


def test_mp3_frames_that_depend_on_a_hole_make_no_noise(plug, encode, tmp_path):
    content, whole = encode("constant.mp3")
    (tmp_path / "a.mp3").write_bytes(zero(content, len(content) // 2))
    plug("convert", "a.mp3", "-o", "out.wav")
    after = int((lost_times(plug, "a.mp3")[0][1] + 0.05) * RATE)

    assert np.abs(mono(tmp_path / "out.wav")[after:] - whole[after:]).max() <= 2


def test_an_mp3_that_cannot_place_its_frames_says_so(plug, encode, tmp_path):
    content, _ = encode("a.mp3", VARIABLE_MP3)
    (tmp_path / "a.mp3").write_bytes(zero(content, len(content) // 2))

    assert "later audio may be early" in plug("convert", "a.mp3", "-o", "a.plm").stderr
    assert lost_times(plug, "a.mp3")


def test_tags_between_mp3s_are_no_damage(plug, encode, tmp_path):
    content, _ = encode("constant.mp3")
    tag = b"TAG".ljust(128, b"\0")
    (tmp_path / "a.mp3").write_bytes(content + tag + content + tag)

    assert lost_times(plug, "a.mp3") == []


def test_a_demuxer_that_fails_at_once_is_heard(plug, tmp_path):
    """Its error races with decodebin, so there are many tries."""
    (tmp_path / "in").mkdir()
    for number in range(200):
        (tmp_path / "in" / f"{number}.m4a").write_bytes(b"\0\0\0\x10ftypM4A " + bytes(200))

    assert "200 failed" in plug("convert", "in", "--out-dir", "out", status=1).stdout


def test_a_chance_mp3_header_in_other_tagged_audio_is_no_damage(plug, tmp_path):
    silent_layer_2_frame = b"\xff\xfd\x94\x00".ljust(480, b"\0")
    data = bytearray(silent_layer_2_frame * 250)
    data[200:204] = b"\xff\xfb\x90\x00"
    (tmp_path / "a.mp2").write_bytes(b"ID3\3\0\0\0\0\0\x0a" + bytes(10) + data)

    assert lost_times(plug, "a.mp2") == []
