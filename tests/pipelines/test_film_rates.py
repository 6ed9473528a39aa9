"""A table's timecodes do not say if they run at 1000/1001 of their base; a time reference does."""

import numpy as np
import pytest
from sound import bext, write_samples
from takes import streams

RATE = 48000


def write_inputs(folder, base, second, voice_start):
    """A face from the timecode `second`, and a voice, for three seconds."""
    rows = ["Timecode,BlendShapeCount,JawOpen"]
    for n in range(3 * base):
        s = second + n // base
        rows.append(f"{s // 3600:02}:{s // 60 % 60:02}:{s % 60:02}:{n % base:02},1,0.5")
    (folder / "face.csv").write_text("\n".join(rows) + "\n")
    stamp = bext(round(voice_start * RATE))
    write_samples(folder / "voice.wav", np.zeros(3 * RATE), RATE, extra=stamp)


@pytest.mark.parametrize("base", [24, 30, 60])
@pytest.mark.parametrize("second, lead", [(5, 0), (600, 0), (36000, 0), (36000, 0.01)])
@pytest.mark.parametrize("pace", [1, 1.001])
def test_the_time_reference_settles_the_rate(plug, tmp_path, base, second, lead, pace):
    write_inputs(tmp_path, base, second, second * pace - lead)
    said = plug("convert", "face.csv", "voice.wav", "-o", "take.plm").stderr
    face = streams(plug, "take.plm")["face"]

    assert face["start_ns"] / 1e9 == pytest.approx(lead, abs=0.0002)
    assert face["end_ns"] / 1e9 == pytest.approx(lead + 3 * pace, abs=0.0002)
    assert ("/1001" in said) == (pace != 1)
    assert "warning" not in said


def test_a_base_that_is_given_stays(plug, tmp_path):
    write_inputs(tmp_path, 24, 600, 600.6)
    plug("convert", "face.csv", "voice.wav", "--timecode-base", "24", "-o", "take.plm")
    found = streams(plug, "take.plm")

    assert found["face"]["end_ns"] / 1e9 == pytest.approx(3, abs=0.0002)
    assert found["voice"]["start_ns"] / 1e9 == pytest.approx(0.6, abs=0.0002)


def test_rows_with_no_face_count_in_a_tables_length(plug, tmp_path):
    rows = [f"10:00:{n // 24:02}:{n % 24:02}," + ("1,0.5" if n < 24 else "0") for n in range(72)]
    (tmp_path / "face.csv").write_text("\n".join(["Timecode,BlendShapeCount,JawOpen", *rows, ""]))
    write_samples(tmp_path / "voice.wav", np.zeros(3 * RATE), RATE)

    assert "warning" not in plug("convert", "face.csv", "voice.wav", "-o", "take.plm").stderr


@pytest.mark.parametrize("base", [24, 30, 60])
@pytest.mark.parametrize("unit", [1, 1000])
@pytest.mark.parametrize("pace, jitter", [(1, 0), (1.001, 0), (1.001, 0.005)])
def test_a_column_of_times_settles_the_rate(plug, tmp_path, base, unit, pace, jitter):
    rows = ["Timecode,timestamp,JawOpen"]
    for n in range(3 * base):
        hour = ["23:59:59", "00:00:00", "00:00:01"][n // base]
        rows.append(f"{hour}:{n % base:02},{(n / base * pace + n % 2 * jitter) * unit:.4f},0.5")
    (tmp_path / "face.csv").write_text("\n".join(rows) + "\n")
    said = plug("convert", "face.csv", "-o", "take.plm").stderr

    length = streams(plug, "take.plm")["face"]["end_ns"] / 1e9
    assert length == pytest.approx(3 if jitter else 3 * pace, abs=0.0002)
    assert ("--timecode-rate" in said) == (jitter > 0)


@pytest.mark.parametrize("base, slow", [(24, "23.976"), (30, "29.97"), (60, "59.94"), (25, None)])
def test_a_rate_that_nothing_settles_is_printed(plug, tmp_path, base, slow):
    write_inputs(tmp_path, base, 600, 0)
    said = plug("convert", "face.csv", "-o", "take.plm").stderr

    assert (f"--timecode-rate {slow}" in said) if slow else ("timecode" not in said)
    if slow:
        said = plug("convert", "face.csv", "--timecode-rate", slow, "-o", "slow.plm").stderr
        assert "timecode" not in said
        assert streams(plug, "slow.plm")["face"]["end_ns"] / 1e9 == pytest.approx(3.003, abs=0.0002)
