"""Animation and audio stay together: over a simulated hour, and by `--offset auto`."""

import csv
import re
import wave

import numpy as np
import pytest

HOUR = 3600


def seconds(timecode):
    hours, minutes, whole, ticks = map(float, timecode.split(":"))
    return 3600 * hours + 60 * minutes + whole + ticks / 60


def jaw_of(path):
    """The times and values of JawOpen in a CSV of either dialect."""
    with open(path, newline="") as file:
        rows = csv.reader(file)
        headings = next(rows)
        column = headings.index("JawOpen")
        to_time = seconds if headings[0] == "Timecode" else float
        return np.array([(to_time(r[0]), float(r[column])) for r in rows if any(r[column:])]).T


def marks_against_clicks(run, plug, tmp_path, *simulation):
    """How late each mark is for its click, but for the 10 s after the start and the dropout."""
    run("simulate-recording", "take.plm", HOUR, *simulation, timeout=900)
    plug("convert", "take.plm", "--select", "JawOpen", "-o", "face.csv", "-o", "voice.wav")
    times, jaw = jaw_of(tmp_path / "face.csv")
    with wave.open(str(tmp_path / "voice.wav")) as audio:
        samples = np.frombuffer(audio.readframes(audio.getnframes()), "<i2")
        clicks = np.flatnonzero(samples) / audio.getframerate()
    for name in ("take.plm", "face.csv", "voice.wav"):
        (tmp_path / name).unlink()

    # The phone's timecode starts from zero, 0.7 s into the take.
    marks = (times[jaw > 0.5] + 0.7) % 86400
    marks = marks[(marks > 10) & ((marks < HOUR / 2 - 1) | (marks > HOUR / 2 + 11))]
    assert len(times) == pytest.approx(0.95 * 60 * HOUR, rel=0.005)
    assert len(marks) > 1650
    return np.array([mark - clicks[np.abs(clicks - mark).argmin()] for mark in marks])


def test_marks_stay_with_clicks_for_an_hour(run, plug, tmp_path):
    synced = marks_against_clicks(run, plug, tmp_path, 200, -200)
    unsynced = marks_against_clicks(run, plug, tmp_path, 200, -200, "unsynced")
    worst = np.abs(synced - np.median(synced)).max()
    print(f"worst {worst * 1e3:.3f} ms, offset {np.median(synced) * 1e3:.3f} ms")
    print(f"without plugaudiosync, a range of {np.ptp(unsynced) * 1e3:.0f} ms")
    assert worst < 0.001
    assert abs(np.median(synced)) < 0.02
    assert np.ptp(unsynced) > 0.3


def syllables(seed, length):
    """How far a mouth is open in each millisecond."""
    random = np.random.default_rng(seed)
    parts = []
    while sum(map(len, parts)) < length * 1000:
        parts.append(random.uniform(0.3, 1) * np.hanning(random.integers(100, 320)))
        parts.append(np.zeros(random.integers(600 if random.random() < 0.2 else 60)))
    return np.concatenate(parts)[: length * 1000]


def write_take(folder, voice, mouth, lag):
    random = np.random.default_rng(0)
    time = np.arange(len(voice) * 16) / 16000
    buzz = sum(np.sin(2 * np.pi * 130 * k * time) / k for k in range(1, 6))
    sound = np.repeat(voice, 16) * buzz * 0.3 + random.normal(0, 0.01, len(time))
    with wave.open(str(folder / "voice.wav"), "wb") as audio:
        audio.setparams((1, 2, 16000, 0, "NONE", ""))
        audio.writeframes((sound * 32767).astype("<i2").tobytes())

    time = np.arange(len(mouth) * 60 // 1000) / 60
    jaw = np.interp(time - lag, np.arange(len(mouth)) / 1000, mouth, 0, 0)
    table = np.column_stack([time, jaw + random.normal(0, 0.1, len(time))])
    np.savetxt(folder / "face.csv", table, "%.6f", ",", header="time,JawOpen", comments="")


@pytest.mark.parametrize("lag", [-0.5, -0.137, 0, 0.043, 0.5])
def test_offset_auto_undoes_a_shift(plug, tmp_path, lag):
    speech = syllables(1, 15)
    write_take(tmp_path, speech, speech, lag)
    result = plug(*"convert face.csv voice.wav --offset auto -o out.csv -o out.wav".split())

    printed = float(re.search(r"offset ([-+.\d]+) s.*confidence", result.stderr)[1])
    with wave.open(str(tmp_path / "out.wav")) as audio:
        audio_delay = audio.getnframes() / audio.getframerate() - 15
    moved = jaw_of(tmp_path / "out.csv")[0][0] - audio_delay
    print(f"error {(moved + lag) * 1e3:.2f} ms")
    assert moved == pytest.approx(-lag, abs=0.02)
    assert printed == pytest.approx(moved, abs=0.001)


def test_offset_auto_declines_unrelated_audio(plug, tmp_path):
    write_take(tmp_path, syllables(1, 15), syllables(2, 15), 0)
    result = plug(*"convert face.csv voice.wav --offset auto -o out.csv -o out.wav".split())
    assert "warning" in result.stderr and "not shifted" in result.stderr
    assert jaw_of(tmp_path / "out.csv")[0][0] == 0
