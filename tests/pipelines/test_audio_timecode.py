"""Inputs that carry timecodes or a time reference are lined up by them, and come back with them."""

import csv

import numpy as np
import pytest
from sound import bext, read_samples, reference_of, write_samples
from takes import streams

RATE = 8000
TEN = 10 * 3600
DAY = 24 * 3600


def timecode(seconds):
    whole, frames = divmod(round(seconds * 60), 60)
    return f"{whole // 3600 % 24:02}:{whole // 60 % 60:02}:{whole % 60:02}:{frames:02}.000"


def write_inputs(folder, face_start, voice_start, instant):
    """Two seconds of each, with a pulse of the jaw and a click at the time of day `instant`."""
    pulse = round((instant - face_start) * 60)
    rows = [f"{timecode(face_start + n / 60)},1,{int(n == pulse)}" for n in range(120)]
    (folder / "face.csv").write_text("\n".join(["Timecode,BlendShapeCount,JawOpen", *rows, ""]))
    click = np.zeros(2 * RATE)
    click[round((instant - (voice_start or face_start)) * RATE) % len(click)] = 20000
    stamp = b"" if voice_start is None else bext(round(voice_start % DAY * RATE))
    write_samples(folder / "voice.wav", click, RATE, extra=stamp)


def export(plug, folder, *words):
    """Returns the times of the pulse and of the click, by timecode and from the start."""
    plug("convert", *words, "-o", "out.csv", "-o", "out.wav", "--force")
    rows = list(csv.reader((folder / "out.csv").open()))[1:]
    row = next(n for n, cells in enumerate(rows) if cells[2:] and float(cells[2] or 0) > 0.5)
    click = np.argmax(read_samples(folder / "out.wav"))
    stamped = timecode((reference_of(folder / "out.wav") + click) / RATE)
    return (rows[row][0], round(row / 60, 3)), (stamped, round(click / RATE, 3))


@pytest.mark.parametrize(
    "face, voice, instant",
    [
        (TEN + 0.5, TEN, TEN + 0.75),
        (TEN, TEN + 0.5, TEN + 0.75),
        (DAY - 0.25, DAY + 0.25, DAY + 0.5),
        (DAY + 0.25, DAY - 0.25, DAY + 0.5),
    ],
)
def test_the_pulse_and_the_click_coincide(plug, tmp_path, face, voice, instant):
    write_inputs(tmp_path, face, voice, instant)
    said = plug("convert", "face.csv", "voice.wav", "-o", "take.plm").stderr
    starts = [stream["start_ns"] / 1e9 for stream in streams(plug, "take.plm").values()]

    assert "aligned by timecode" in said and "warning" not in said
    assert starts == pytest.approx([face - min(face, voice), voice - min(face, voice)], abs=1e-5)
    assert export(plug, tmp_path, "take.plm") == ((timecode(instant), 0.75),) * 2
    assert export(plug, tmp_path, "face.csv", "voice.wav") == ((timecode(instant), 0.75),) * 2


@pytest.mark.parametrize(
    "options, pulse, click",
    [
        (["--start", "0.6"], (0.75, 0.15), (0.75, 0.15)),
        (["--offset", "0.25"], (1, 1), (0.75, 0.75)),
        (["--offset", "-1"], (-0.25, 0.25), (0.75, 1.25)),
    ],
)
def test_the_reference_follows_edits(plug, tmp_path, options, pulse, click):
    write_inputs(tmp_path, TEN + 0.5, TEN, TEN + 0.75)
    plug("convert", "face.csv", "voice.wav", "-o", "take.plm")
    plug("convert", "take.plm", *options, "-o", "edited.plm")
    expected = tuple((timecode(TEN + clock), time) for clock, time in (pulse, click))

    assert export(plug, tmp_path, "edited.plm") == expected
    assert export(plug, tmp_path, "face.csv", "voice.wav", *options) == expected


@pytest.mark.parametrize("source", ["voice.wav", "take.plm"])
def test_a_cut_far_into_the_audio(plug, tmp_path, source):
    write_samples(tmp_path / "voice.wav", np.zeros(15 * RATE), RATE, extra=bext(TEN * RATE + 1))
    plug("convert", "voice.wav", "-o", "take.plm")
    plug("convert", source, "--start", "14", "-o", "out.wav")

    assert reference_of(tmp_path / "out.wav") == (TEN + 14) * RATE + 1


def test_audio_with_no_reference_gets_the_faces(plug, tmp_path):
    write_inputs(tmp_path, TEN, None, TEN + 0.75)
    assert plug("convert", "face.csv", "voice.wav", "-o", "take.plm").stderr == ""
    found = export(plug, tmp_path, "take.plm", "--start", "0.5")

    assert found == ((timecode(TEN + 0.75), 0.25),) * 2


def test_clocks_that_are_unrelated_and_the_option(plug, tmp_path):
    def voice_start(*options):
        said = plug("convert", "face.csv", "voice.wav", *options, "-o", "a.plm", "--force").stderr
        return streams(plug, "a.plm")["voice"]["start_ns"] / 1e9, "do not overlap" in said

    write_inputs(tmp_path, TEN, TEN + 5, TEN)
    assert voice_start() == (0, True)
    assert voice_start("--align", "timecode") == (5, False)
    write_inputs(tmp_path, TEN, TEN + 1, TEN)
    assert voice_start("--align", "start") == (0, False)
    said = plug("convert", "a.plm", "-o", "a.csv", "-o", "a.wav").stderr
    assert "read them back with --align start" in said
    said = plug("convert", "a.plm", "--align", "start", "-o", "b.plm", status=2).stderr
    assert "no effect" in said
