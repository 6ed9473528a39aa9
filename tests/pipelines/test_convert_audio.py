"""plug convert: sound comes back sample for sample, whatever shape its file has."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from takes import WAV_FORMATS, read_wav, streams, write_body, write_face, write_voice, write_wav

RECIPES = Path(__file__).resolve().parents[2] / "pipelines" / "recipes"
# Channels and their mask: a field recorder's tracks, 5.1 with side speakers, and a rear pair.
ODD_LAYOUTS = [(4, 0), (6, 0x60F), (2, 0x30)]


def write_noise(path, count, kind="s16", channels=1, speakers=None):
    data = np.random.default_rng(1).bytes(count * channels * WAV_FORMATS[kind][1])
    return write_wav(path, data, kind, 48000, channels, speakers)


@pytest.mark.parametrize("kind", ["u8", "s24"])
def test_samples_that_end_in_a_padding_byte(plug, tmp_path, kind):
    data = write_noise(tmp_path / "voice.wav", 20001, kind)
    plug("convert", "voice.wav", "-o", "take.plm")
    plug("convert", "take.plm", "-o", "back.wav")

    assert read_wav(tmp_path / "back.wav")[3] == data


def test_a_file_of_several_reads_always_ends(plug, tmp_path):
    write_noise(tmp_path / "voice.wav", 400_000)

    for _ in range(5):
        plug("convert", "voice.wav", "-o", "take.plm", "--force", timeout=60)
        assert streams(plug, "take.plm")["voice"]["frames"] == 400_000


def test_the_recipe_reads_them_too(run, plug, tmp_path):
    write_body(tmp_path / "body.bvh")
    write_face(tmp_path / "face.csv")
    write_noise(tmp_path / "voice.wav", 20001, "s24")
    run(RECIPES / "make-take.sh", "body.bvh", "face.csv", "voice.wav", "take.plm")

    assert streams(plug, "take.plm")["audio"]["frames"] == 20001


@pytest.mark.parametrize("options", [[], ["--audio-codec", "flac"]])
@pytest.mark.parametrize("channels, speakers", ODD_LAYOUTS)
def test_no_channel_is_mixed_away(plug, tmp_path, channels, speakers, options):
    data = write_noise(tmp_path / "voice.wav", 10000, "s24", channels, speakers)
    plug("convert", "voice.wav", *options, "-o", "take.plm")
    plug("convert", "take.plm", "-o", "back.wav")

    assert read_wav(tmp_path / "back.wav") == (48000, channels, 24, data)


@pytest.mark.parametrize("channels, speakers", ODD_LAYOUTS)
def test_opus_keeps_every_channel(plug, tmp_path, channels, speakers):
    write_noise(tmp_path / "voice.wav", 10000, "s16", channels, speakers)
    plug("convert", "voice.wav", "--audio-codec", "opus", "-o", "take.plm")
    plug("convert", "take.plm", "-o", "back.wav")

    assert read_wav(tmp_path / "back.wav")[1] == channels


@pytest.mark.parametrize("output", ["a.flac", "a.opus"])
def test_too_many_channels_for_a_codec(plug, tmp_path, output):
    write_noise(tmp_path / "voice.wav", 1000, "s16", 16, 0)

    assert "up to 8 channels" in plug("convert", "voice.wav", "-o", output, status=1).stderr


@pytest.mark.parametrize("count", [1, 1000, 5000])
def test_flac_of_a_block_or_two(plug, tmp_path, count):
    data = write_noise(tmp_path / "voice.wav", count)

    for source, output in ("voice.wav", "a.flac"), ("a.flac", "a.plm"), ("a.plm", "a.wav"):
        assert plug("convert", source, "-o", output).stderr == ""
    assert read_wav(tmp_path / "a.wav")[3] == data


def test_a_stream_with_no_sound_is_kept(plug, launch):
    launch(
        "plumemux name=m ! filesink location=take.plm plugtestsrc num-buffers=3 ! m."
        " audiotestsrc num-buffers=0 ! audio/x-raw,format=S16LE ! m."
    )
    plug("convert", "take.plm", "--out-dir", "out")

    assert streams(plug, "out/take.plm")["audio"]["frames"] == 0


def test_wav_into_a_pipe(plug, tmp_path):
    data = write_voice(tmp_path / "voice.wav")
    os.mkfifo(tmp_path / "pipe.wav")
    with subprocess.Popen(["cat", "pipe.wav"], cwd=tmp_path, stdout=subprocess.PIPE) as reader:
        try:
            plug("convert", "voice.wav", "-o", "pipe.wav")
            (tmp_path / "piped.wav").write_bytes(reader.communicate(timeout=60)[0])
        finally:
            reader.kill()

    assert read_wav(tmp_path / "piped.wav")[3] == data
