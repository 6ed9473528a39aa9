"""Text files that are coarse or damaged."""

import numpy as np
import pytest


def test_a_trc_whose_seconds_are_coarser_than_its_frames(plug, tmp_path):
    top = "PathFileType,4\nDataRate,Units\n240,mm\nFrame#,Time,Heel,,\n,,X1,Y1,Z1\n"
    rows = "".join(f"{i + 1},{i / 240:.2f},{i},2,3\n" for i in range(30))
    (tmp_path / "in.trc").write_text((top + rows).replace(",", "\t"))

    plug("convert", "in.trc", "-o", "out.csv")

    times = np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1)[:, 0]
    assert times == pytest.approx(np.arange(30) / 240, abs=1e-8)


def test_a_short_list_of_cues_is_in_seconds(plug, tmp_path):
    cues = [0, 3.2, 7.9, 11.1, 18.4, 22, 29.5, 33.3, 40.1, 44]
    (tmp_path / "in.csv").write_text("time,cue\n" + "".join(f"{time},1\n" for time in cues))

    plug("convert", "in.csv", "-o", "out.csv")

    assert list(np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1)[:, 0]) == cues


def test_zeros_after_the_rows_are_not_blamed_on_the_encoding(plug, tmp_path):
    (tmp_path / "in.csv").write_bytes(b"time,a\n0,1\n0.1,2\n" + bytes(512))

    said = plug("convert", "in.csv", "-o", "a.plm", status=1).stderr

    assert "line 4" in said and "zero byte" in said and "--encoding" not in said


@pytest.mark.parametrize("at", [0, 2, 3000])
@pytest.mark.parametrize("name", ["a.csv", "a.json"])
def test_a_stretch_of_zeros_is_called_damage(plug, tmp_path, name, at):
    table = "time,a\n" + "".join(f"{i},0.5\n" for i in range(1000))
    records = "[" + ", ".join(f'{{"time": {i}, "a": 0.5}}' for i in range(1000)) + "]"
    content = (table if name == "a.csv" else records).encode()
    (tmp_path / name).write_bytes(content[:at] + bytes(16) + content[at + 16 :])
    said = plug("convert", name, "-o", "a.plm", status=1).stderr

    assert "zero byte" in said and "damaged" in said and "--encoding" not in said
