"""After a hole in a recording's audio, however short, every sample is still at its time."""

import subprocess
import sys

import numpy as np
import pytest
from sound import lag, read_samples, rumble
from takes import write_face

RATE = 48000
COUNT = 48000
# Stores model.raw with one packet left out, and nothing to mark the place but the timestamps.
WRITER = """
import sys, gi
gi.require_version("Gst", "1.0")
from gi.repository import Gst
Gst.init(None)
pipeline = Gst.parse_launch(
    "appsrc name=a format=time"
    " caps=audio/x-raw,format=S16LE,layout=interleaved,channels=1,rate=48000"
    f" ! {sys.argv[1]} ! m.audio_0 plumemux name=m ! filesink location=take.plm"
)
lost = []
def lose_one(pad, info):
    buffer = info.get_buffer()
    if lost or buffer.pts == Gst.CLOCK_TIME_NONE or buffer.pts < 0.4 * Gst.SECOND:
        return Gst.PadProbeReturn.OK
    lost.append(print(buffer.pts, buffer.duration))
    return Gst.PadProbeReturn.DROP
pipeline.get_by_name("m").sinkpads[0].add_probe(Gst.PadProbeType.BUFFER, lose_one)
pipeline.set_state(Gst.State.PLAYING)
source, data = pipeline.get_by_name("a"), open("model.raw", "rb").read()
for index in range(len(data) // 96):
    buffer = Gst.Buffer.new_wrapped(data[96 * index : 96 * index + 96])
    buffer.pts, buffer.duration = index * Gst.MSECOND, Gst.MSECOND
    source.emit("push-buffer", buffer)
source.emit("end-of-stream")
ends = Gst.MessageType.EOS | Gst.MessageType.ERROR
pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, ends)
pipeline.set_state(Gst.State.NULL)
"""
CODERS = {"pcm": "identity", "flac": "flacenc blocksize=192", "opus": "opusenc frame-size=10"}
MODEL = rumble(COUNT)


@pytest.fixture(params=CODERS)
def hole(request, tmp_path):
    """The codec of take.plm, and the samples that it lacks: from 1 to 10 ms of them."""
    MODEL.astype("<i2").tofile(tmp_path / "model.raw")
    words = [sys.executable, "-c", WRITER, CODERS[request.param]]
    printed = subprocess.run(words, cwd=tmp_path, capture_output=True, check=True, timeout=120)
    start, count = (round(int(time) * RATE / 1e9) for time in printed.stdout.split())
    assert 0 < count <= 480
    return request.param, slice(start, start + count)


def assert_in_time(path, hole, is_exact):
    sound = read_samples(path)[:, 0]
    if is_exact:
        expected = MODEL.copy()
        expected[hole] = 0
        assert np.array_equal(sound, expected)
    assert abs(len(sound) - COUNT) <= 48
    assert abs(lag(sound, MODEL, 5000)) <= 1 and abs(lag(sound, MODEL, 40000)) <= 1


def test_in_every_output(plug, tmp_path, hole):
    codec, lost = hole
    write_face(tmp_path / "face.csv")
    outputs = ["a.wav", "a.flac", "a.opus", "a.webm", "a.plm"]
    words = [word for output in outputs for word in ("-o", output)]
    plug("convert", "take.plm", "face.csv", "--end", "1.1", "--rate", "2", *words)
    for other in "flac", "opus", "pcm":
        plug("convert", "take.plm", "--audio-codec", other, "-o", f"{other}.plm")

    for output in *outputs, "flac.plm", "opus.plm", "pcm.plm":
        plug("convert", output, "-o", "back.wav", "--force")
        is_exact = "opus" not in codec + output and output != "a.webm"
        assert_in_time(tmp_path / "back.wav", lost, is_exact)


def test_with_gst_launch(launch, tmp_path, hole):
    codec, lost = hole
    launch(
        "filesrc location=take.plm ! plumedemux ! plugaudiotranscode codec=pcm ! plugaudiofill"
        " ! plugwavenc ! filesink location=back.wav"
    )

    assert_in_time(tmp_path / "back.wav", lost, codec != "opus")


def test_times_that_a_container_has_rounded_make_no_holes(plug, launch, tmp_path):
    MODEL.astype("<i2").tofile(tmp_path / "model.raw")
    launch(
        "filesrc location=model.raw blocksize=1000 ! rawaudioparse num-channels=1"
        " sample-rate=44100 ! matroskamux ! filesink location=in.mka"
    )
    plug("convert", "in.mka", "-o", "take.plm")
    plug("convert", "take.plm", "-o", "back.wav")

    assert np.array_equal(read_samples(tmp_path / "back.wav")[:, 0], MODEL)
