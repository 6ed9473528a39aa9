"""Sound and video files: the encoder's delay is taken off, and no track or tag goes unmentioned."""

import json
import os
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from sound import lag, read_samples, rumble, write_samples
from takes import streams, write_wav

RATE = 44100
COUNT = 30000
LAME_DELAY = 576  # and decoders add 529


@pytest.fixture
def model(tmp_path):
    samples = rumble(COUNT)
    write_samples(tmp_path / "model.wav", samples, RATE)
    return samples


@pytest.fixture
def frames(launch, tmp_path, model):
    """An MP3 of `model` that says nothing of its delay."""
    launch(
        "filesrc location=model.wav ! wavparse ! lamemp3enc target=bitrate bitrate=128 cbr=true"
        " ! filesink location=bare.mp3"
    )
    return (tmp_path / "bare.mp3").read_bytes()


def info_frame(frames, encoder):
    count = round(len(frames) / (144 * 128000 / RATE))
    padding = count * 1152 - LAME_DELAY - COUNT
    header = b"\xff\xfb\x90\xc0" + bytes(17) + b"Info" + struct.pack(">II", 15, count)
    header += struct.pack(">I104x", len(frames) + 417) + encoder.ljust(21, b"\0")
    return (header + (LAME_DELAY << 12 | padding).to_bytes(3, "big")).ljust(417, b"\0")


def id3(name, content):
    frame = name + struct.pack(">IH", len(content), 0) + content
    return b"ID3\3\0\0" + bytes([0, 0, len(frame) >> 7, len(frame) & 127]) + frame


def decoded(plug, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    plug("convert", name, "-o", "take.plm")
    plug("convert", "take.plm", "-o", "out.wav")
    return read_samples(tmp_path / "out.wav")[:, 0]


def assert_in_time(sound, model):
    assert len(sound) == COUNT
    for part in slice(0, 500), slice(-500, None):
        assert np.std(sound[part] - model[part]) < 0.3 * np.std(model)


@pytest.mark.parametrize("encoder", [b"LAME3.100", b"Lavc59.37"])
def test_an_mp3_with_a_lame_header(plug, tmp_path, model, frames, encoder):
    content = id3(b"TIT2", b"\0a title") + info_frame(frames, encoder) + frames

    assert_in_time(decoded(plug, tmp_path, "in.mp3", content), model)


def test_an_mp3_with_scraps_behind_its_tag(plug, tmp_path, model, frames):
    content = id3(b"TIT2", b"\0a title") + b"older title" + info_frame(frames, b"Lavc59") + frames

    assert_in_time(decoded(plug, tmp_path, "in.mp3", content), model)


def test_an_mp3_with_an_itunes_tag(plug, tmp_path, model, frames):
    text = f" 00000000 {LAME_DELAY:08X} 00000500 {COUNT:016X}".encode()
    content = id3(b"COMM", b"\0engiTunSMPB\0" + text) + frames

    assert_in_time(decoded(plug, tmp_path, "in.mp3", content), model)


def test_mp3s_that_were_joined_lose_nothing(plug, tmp_path, model, frames):
    content = info_frame(frames, b"Lavc59.37") + frames + frames
    sound = decoded(plug, tmp_path, "in.mp3", content)

    assert len(sound) == 2 * round(len(frames) / 418) * 1152 - LAME_DELAY - 529
    assert lag(sound, model, 4000) == 0


def test_an_mp4_with_an_edit_list(plug, launch, tmp_path, model, frames):
    """It holds MP3, which needs no further plugin, and takes the same path as AAC."""
    launch("filesrc location=bare.mp3 ! mpegaudioparse ! mp4mux ! filesink location=plain.mp4")
    content = bytearray((tmp_path / "plain.mp4").read_bytes())
    movie = content.rindex(b"mvhd") + 16
    struct.pack_into(">II", content, movie, RATE, COUNT)
    struct.pack_into(">II", content, content.rindex(b"elst") + 12, COUNT, LAME_DELAY + 529)

    assert_in_time(decoded(plug, tmp_path, "in.m4a", content), model)


def test_a_decoder_with_a_plane_for_each_channel(plug, launch, tmp_path):
    channels = np.column_stack([rumble(COUNT, 1), rumble(COUNT, 2)])
    write_samples(tmp_path / "model.wav", channels, RATE)
    launch(
        "filesrc location=model.wav ! wavparse ! lamemp3enc target=bitrate bitrate=256 cbr=true"
        " ! filesink location=bare.mp3"
    )
    text = f" 00000000 {LAME_DELAY:08X} 00000500 {COUNT:016X}".encode()
    tag = id3(b"COMM", b"\0engiTunSMPB\0" + text)
    (tmp_path / "in.mp3").write_bytes(tag + (tmp_path / "bare.mp3").read_bytes())
    folder = Path(shutil.which("plug")).parents[2] / "tests" / "pipelines"
    added = {"GST_PLUGIN_PATH": str(folder), "GST_REGISTRY": "registry"}
    added["GST_DEBUG"] = "GST_ELEMENT_FACTORY:4"
    done = plug("convert", "in.mp3", "-o", "out.wav", env={**os.environ, **added})

    assert 'element "avdec_aac_planar"' in done.stderr
    for sound, model in zip(read_samples(tmp_path / "out.wav").T, channels.T, strict=True):
        assert_in_time(sound, model)


def test_an_mp3_that_states_no_length_gives_the_same_wav_every_time(plug, frames):
    plug("convert", "bare.mp3", "--out-dir", "out", "--to", "wav")
    for _ in range(10):
        assert "up to date" in plug("convert", "bare.mp3", "--out-dir", "out", "--to", "wav").stdout


def test_a_decoder_that_is_missing_is_named(plug, tmp_path):
    silent_aac = bytes.fromhex("fff15040017ffc01182007") * 100
    (tmp_path / "in.aac").write_bytes(silent_aac)
    ranks = "avdec_aac:NONE,avdec_aac_fixed:NONE,avdec_aac_latm:NONE,faad:MAX"
    environment = {**os.environ, "GST_PLUGIN_FEATURE_RANK": ranks}

    said = plug("convert", "in.aac", "-o", "a.plm", status=1, env=environment).stderr
    assert "AAC" in said and "install gstreamer1.0-libav" in said


def test_every_track_is_read_and_the_rest_is_named(plug, launch, tmp_path, model):
    write_samples(tmp_path / "second.wav", rumble(COUNT, seed=2), RATE)
    launch(
        "matroskamux name=m ! filesink location=clip.mkv"
        " videotestsrc num-buffers=10 ! video/x-raw,format=I420,width=100,height=40 ! m."
        " filesrc location=model.wav ! wavparse ! taginject tags=artist=Somebody ! flacenc"
        " ! flacparse ! queue ! m.audio_0"
        " filesrc location=second.wav ! wavparse ! queue ! m.audio_1"
    )
    said = plug("convert", "clip.mkv", "-o", "take.plm").stderr
    plug("convert", "take.plm", *"--stream clip -o 1.wav --stream clip#2 -o 2.wav".split())

    assert list(streams(plug, "take.plm")) == ["clip", "clip#2"]
    tracks = [read_samples(tmp_path / name)[:, 0].tolist() for name in ("1.wav", "2.wav")]
    assert sorted(tracks) == sorted([model.tolist(), rumble(COUNT, seed=2).tolist()])
    assert "video" in said and "kB)" in said and "'artist' (8 bytes)" in said


@pytest.mark.parametrize(
    "encoder, what", [("pngenc", "PNG"), ("vp8enc ! webmmux", "with no audio")]
)
def test_a_file_with_no_audio_is_named_for_what_it_is(plug, launch, encoder, what):
    launch(f"videotestsrc num-buffers=1 ! {encoder} ! filesink location=in")
    said = plug("convert", "in", "-o", "a.plm", status=1).stderr

    assert f"{what}, which Plug does not read" in said


def test_a_file_that_is_cut_short_says_so(plug, tmp_path, frames):
    plug("convert", "model.wav", "-o", "whole.flac")
    flac = (tmp_path / "whole.flac").read_bytes()

    for name, content in ("a.flac", flac), ("a.mp3", info_frame(frames, b"LAME3.100") + frames):
        for kept, is_cut in (len(content), False), (len(content) // 2, True):
            (tmp_path / name).write_bytes(content[:kept])
            said = plug("convert", name, "-o", "a.plm", "--force").stderr
            assert ("of its 0.680 s can be read" in said) == is_cut


def test_comparing_finds_a_sample_that_is_not_a_number(plug, tmp_path):
    for name, value in ("a.wav", 0.5), ("b.wav", np.nan):
        write_wav(tmp_path / name, np.array([0, value, np.nan], "<f4").tobytes(), "f32")
    worst = json.loads(plug("compare", "a.wav", "b.wav", "--json").stdout)["streams"][0]["scalar"]

    assert (worst["error"], worst["frame"]) == (None, 1)


@pytest.mark.parametrize("encoder", ["opusenc", "flacenc ! flacparse"])
def test_a_track_that_starts_late_gets_silence(plug, launch, tmp_path, encoder):
    launch(
        "matroskamux name=m ! filesink location=clip.mkv videotestsrc num-buffers=1 ! m."
        " audiotestsrc num-buffers=10 timestamp-offset=500000000 wave=square"
        f" ! audio/x-raw,format=S16LE,rate=48000 ! {encoder} ! m."
    )
    plug("convert", "clip.mkv", "-o", "a.opus")
    plug("convert", "a.opus", "-o", "a.plm", "-o", "a.wav")

    assert streams(plug, "a.plm")["a"]["start_ns"] == 0
    # matroskamux itself puts Opus that starts late a further 7 ms back.
    assert 24000 - 48 <= np.argmax(np.abs(read_samples(tmp_path / "a.wav")) > 9000) <= 24400
