"""docs/recording.md, followed as a performer would: the recorder first, and then the phone."""

import time

import numpy as np
import pytest
from takes import read_rows, read_wav, streams
from test_record import TONE, Recorder
from trackers import livelink, send


@pytest.mark.parametrize("offset", [0, 0.2])
def test_the_face_and_the_voice_start_at_one_instant(plug, tmp_path, offset):
    launched = time.monotonic()
    recorder = Recorder(tmp_path, ["--offset", str(offset)], TONE, "take.plm")
    with recorder.process:
        try:
            running = time.monotonic()
            time.sleep(0.7)
            before = time.monotonic()
            send(recorder.port, [(i / 60, livelink("phone", 600 + i, 0.5)) for i in range(30)])
            after = time.monotonic()
        finally:
            recorder.finish()

    start = streams(plug, "take.plm")["phone"]["start_ns"] / 1e9
    assert before - running - 0.02 < start - offset < after - launched
    plug("convert", "take.plm", "-o", "face.csv", "-o", "voice.wav")

    rows = read_rows(tmp_path / "face.csv")[1:]
    has_face = [any(row[2:]) for row in rows]
    first = has_face.index(True)
    codes = [np.dot(list(map(float, row[0].split(":"))), [3600, 60, 1, 1 / 60]) for row in rows]
    assert sum(has_face) == 30 and codes[first] == pytest.approx(10 + offset, abs=0.25)
    assert first / 60 == pytest.approx(start, abs=1 / 60)
    assert codes[first] - codes[0] == pytest.approx(start, abs=0.001)

    rate, _, _, samples = read_wav(tmp_path / "voice.wav")
    plug("convert", "face.csv", "voice.wav", "-o", "again.plm")
    assert len(samples) / 2 == streams(plug, "take.plm")["audio"]["frames"] > rate * 0.5
    plug("convert", "again.plm", "-o", "again.csv")
    again = read_rows(tmp_path / "again.csv")[1:]
    assert [any(row[2:]) for row in again].index(True) == first
    assert streams(plug, "again.plm")["voice"]["start_ns"] == 0
