"""The audio elements in an application's hands: seeks, holes and wrong settings."""

import os
import sys

import numpy as np
import pytest
from sound import read_samples, write_samples

RAMP = np.arange(24000)

# Prerolls, seeks to 1 s at the given rate, prints whether that was taken, and plays to the end.
SEEKER = """
import sys, gi
gi.require_version("Gst", "1.0")
from gi.repository import Gst
Gst.init(None)
pipeline = Gst.parse_launch(sys.argv[1])
pipeline.set_state(Gst.State.PAUSED)
pipeline.get_state(Gst.CLOCK_TIME_NONE)
start = (Gst.SeekType.SET, Gst.SECOND, Gst.SeekType.NONE, 0)
print(pipeline.seek(float(sys.argv[2]), Gst.Format.TIME, Gst.SeekFlags.FLUSH, *start))
pipeline.set_state(Gst.State.PLAYING)
ends = Gst.MessageType.EOS | Gst.MessageType.ERROR
assert pipeline.get_bus().timed_pop_filtered(60 * Gst.SECOND, ends).type == Gst.MessageType.EOS
pipeline.set_state(Gst.State.NULL)
"""


@pytest.mark.parametrize("rate, taken, first", [(1, "True", 8000), (-1, "False", 0)])
def test_a_seek_through_the_flac_encoder(run, plug, tmp_path, rate, taken, first):
    write_samples(tmp_path / "in.wav", RAMP)
    line = "plugwavsrc location=in.wav ! plugaudiotranscode codec=flac ! filesink location=a.flac"
    result = run(sys.executable, "-c", SEEKER, line, rate)
    plug("convert", "a.flac", "-o", "out.wav")

    assert result.stdout.strip() == taken
    assert np.array_equal(read_samples(tmp_path / "out.wav")[:, 0], RAMP[first:])


@pytest.mark.parametrize("filler, warnings", [("identity", 1), ("plugaudiofill", 0)])
def test_a_hole_that_a_wav_file_closes_up_is_named(run, filler, warnings):
    line = (
        f"concat name=c adjust-base=false ! {filler} ! plugwavenc ! fakesink"
        " audiotestsrc num-buffers=5 ! c."
        " audiotestsrc num-buffers=5 timestamp-offset=500000000 ! c."
    )
    result = run("gst-launch-1.0", *line.split())

    assert (result.stdout + result.stderr).count("has a hole") == warnings


def test_a_pipe_is_refused_and_not_waited_for(launch, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    result = launch("plugwavsrc location=pipe ! fakesink", status=None)

    assert result.returncode != 0 and "is not a file" in result.stderr


def test_a_cut_that_ends_before_it_starts_is_an_error(launch):
    result = launch("audiotestsrc ! plugtrim start=2000 end=1000 ! fakesink", status=None)

    assert result.returncode != 0 and "end lies before start" in result.stderr
