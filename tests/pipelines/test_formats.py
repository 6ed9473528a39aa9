"""BVH, CSV and the tables of PLUME recordings, through whole pipelines."""

import csv
import json
import os
import shutil
from decimal import Decimal

import numpy as np
import pytest

CODEC = "plugcurvefit ! plugdec"
BVH = """HIERARCHY
ROOT Hips
{{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition {order}
  JOINT Spine
  {{
    OFFSET 0 {length} 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {{
      OFFSET 0 {length} 0
    }}
  }}
}}
MOTION
Frames: {count}
Frame Time: {frame_time}
"""


def write_bvh(path, angles, order="ZXY", frame_time="0.04", length=10):
    channels = " ".join(f"{axis}rotation" for axis in order)
    head = BVH.format(order=channels, count=len(angles), frame_time=frame_time, length=length)
    path.write_text(head + "".join(f"0.5 90 0 {a} {b} {c} 0 0 0\n" for a, b, c in angles))


def read_motion(text):
    count, frame_time, *rows = text.split("MOTION\n")[1].splitlines()
    assert int(count.split()[1]) == len(rows)
    return frame_time.split()[2], np.loadtxt(rows, ndmin=2)


def read_table(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file, skipinitialspace=True))


@pytest.fixture
def convert(launch, tmp_path):
    def through(source, elements, name, **options):
        launch(f"filesrc location={source} ! {elements} ! filesink location={name}", **options)
        return tmp_path / name

    return through


def test_every_real_skeleton_comes_back_within_the_bound(corpus, convert, checker):
    folders = [corpus / name for name in ["body", "clips", "dialects"]]
    clips = sorted(clip for folder in folders for clip in folder.glob("*.bvh"))
    assert clips
    for clip in clips:
        unit = 0.056444 if clip.parent.name == "body" else 0.01
        back = convert(clip, f"plugbvhdec unit={unit} ! {CODEC} ! plugbvhenc", "back.bvh")
        assert checker("bvh_error", clip, back, "--unit", unit)["max_mm"] <= 0.1, clip

        for keyword in ("OFFSET", "Frame Time:"):
            source, result = (
                [line.split(keyword)[1].split() for line in lines if keyword in line]
                for lines in (clip.read_text().splitlines(), back.read_text().splitlines())
            )
            np.testing.assert_allclose(np.array(result, float), np.array(source, float), 2e-7)


def test_every_real_face_comes_back_within_the_bound(corpus, convert):
    takes = sorted(corpus.glob("face/*.csv"))
    assert takes
    for take in takes:
        source = read_table(take)
        back = read_table(convert(take, f"plugcsvdec ! {CODEC} ! plugcsvenc", "back.csv"))
        if source[0][0] == "Timecode":
            assert back[0] == source[0]
            assert [row[:2] for row in back] == [row[:2] for row in source]
        else:
            source = [[row[1], row[0], *row[2:]] for row in source]
            assert back[0] == ["time", *source[0][1:]]
        assert [len(row) for row in back] == [len(row) for row in source]

        a, b = (np.array([x for row in t[1:] for x in row[1:]], np.float32) for t in (source, back))
        assert np.abs(a.astype(float) - b).max() <= 0.001, take


@pytest.mark.parametrize("order", ["ZXY", "ZYX", "YXZ"])
def test_two_turns_come_back_without_jumps(tmp_path, convert, order):
    angles = [[step * (axis == "Y") for axis in order] for step in range(0, 721, 10)]
    write_bvh(tmp_path / "spin.bvh", angles, order)
    back = convert("spin.bvh", f"plugbvhdec unit=0.01 ! {CODEC} ! plugbvhenc", "back.bvh")
    found = read_motion(back.read_text())[1][:, 3:6]

    # With the middle angle at 90 degrees the outer two turn about one line, and trade freely.
    at_pole = np.array(angles)[:, 1] % 180 == 90
    np.testing.assert_allclose(found[:, 1], np.array(angles)[:, 1], atol=0.5)
    np.testing.assert_allclose(found[~at_pole], np.array(angles)[~at_pole], atol=1)


@pytest.mark.parametrize("sign", [1, -1])
def test_an_angle_goes_on_through_gimbal_lock(tmp_path, convert, sign):
    middles = [sign * x for x in range(88, 93)]
    write_bvh(tmp_path / "pole.bvh", [(30, x, 20) for x in middles])
    back = convert("pole.bvh", f"plugbvhdec unit=0.01 ! {CODEC} ! plugbvhenc", "back.bvh")
    z, x, y = read_motion(back.read_text())[1][:, 3:6].T
    np.testing.assert_allclose(x, middles, atol=0.2)
    np.testing.assert_allclose(z + sign * y, 30 + sign * 20, atol=0.5)


def test_an_hour_at_ntsc_rate_does_not_drift(tmp_path, convert):
    write_bvh(tmp_path / "hour.bvh", [(0, 0, 0)] * 107893, frame_time="0.033367")
    table = convert("hour.bvh", "plugbvhdec ! plugcsvenc", "hour.csv")
    assert table.read_text().splitlines()[-1].startswith("3599.9964,")

    text = convert(table, "plugcsvdec ! plugbvhenc", "back.bvh").read_text()
    frame_time, rows = read_motion(text)
    assert (len(rows) - 1) * float(frame_time) == pytest.approx(3599.9964, abs=1e-4)


def test_a_long_bvh_has_the_right_count_in_a_file_and_in_a_pipe(launch, tmp_path):
    source = "plugtestsrc num-buffers=12000 ! plugbvhenc"
    launch(f"{source} ! filesink location=long.bvh")
    in_file = (tmp_path / "long.bvh").read_text()
    in_pipe = launch(f"{source} ! fdsink").stdout

    assert len(in_pipe) > 4 << 20, "this is short enough to be held in memory"
    assert "\nFrames: 12000\n" in in_pipe
    assert len(read_motion(in_file)[1]) == 12000
    assert in_file.split() == in_pipe.split()


def test_a_decimal_comma_locale_changes_nothing(tmp_path, run, convert):
    if not shutil.which("localedef") or not os.path.exists("/usr/share/i18n/locales/de_DE"):
        pytest.skip("needs the sources of the locale de_DE")
    run("localedef", "-f", "ISO-8859-1", "-i", "de_DE", tmp_path / "de_DE")
    german = {**os.environ, "LOCPATH": str(tmp_path), "LC_ALL": "de_DE"}
    assert run("locale", "decimal_point", env=german).stdout == ",\n"

    write_bvh(tmp_path / "in.bvh", [(0.25, 1.5, -3.75)] * 3, length="1.5e-9")
    for between in ("", "plugcsvenc ! plugcsvdec !", "plugjsonenc ! plugjsondec !"):
        elements = f"{between} plugbvhenc"
        usual = convert("in.bvh", f"plugbvhdec unit=0.01 ! {elements}", "c.bvh")
        other = convert("in.bvh", f"plugbvhdec unit=0.01 ! {elements}", "de.bvh", env=german)
        assert other.read_bytes() == usual.read_bytes()
        assert "Frame Time: 0.04\n0.5 90 0 0.25 1.5 -3.75" in other.read_text()


def test_tables_match_what_plume_reads(corpus, plug, tmp_path):
    def rows(recording, stream):
        plug("convert", recording, "--stream", stream, "-o", "table.csv", "--force")
        return [
            [round(Decimal(row[0]) * 10**9), *row[1:]]
            for row in read_table(tmp_path / "table.csv")[1:]
        ]

    kinds = set()
    for recording in corpus.glob("plume/*.plm"):
        expected = json.loads(recording.with_suffix(".expected.json").read_text())
        if markers := expected["markers"]:
            kinds.add("markers")
            assert rows(recording, "markers") == [[m["time_ns"], m["label"]] for m in markers]
        if actions := expected["input_actions"]:
            kinds.add("inputs")
            for row, action in zip(rows(recording, "inputs"), actions, strict=True):
                assert row[:3] == [action["time_ns"], action["name"], action["type"].lower()]
                assert row[-1] == ";".join(action["binding_paths"])
                values = np.float32([cell for cell in row[3:8] if cell])
                np.testing.assert_array_equal(values, np.float32(np.ravel(action["value"])))
        for number, signal in expected["lsl_streams"].items():
            kinds.add("lsl")
            table = rows(recording, f"lsl:{signal.get('name', number)}")
            assert len(table) == signal["sample_count"]
            for row, sample in ((table[0], signal["first"]), (table[-1], signal["last"])):
                assert [row[0], *map(float, row[1:])] == [sample["time_ns"], *sample["values"]]
    assert kinds == {"markers", "inputs", "lsl"}


def test_a_selected_joint_is_placed_in_the_world_by_those_left_out(tmp_path, convert):
    write_bvh(tmp_path / "bow.bvh", [(90, 0, 0)])
    elements = "plugbvhdec unit=0.01 ! plugselect select=Spine ! plugcsvenc world=true space=unity"
    heading, row = read_table(convert("bow.bvh", elements, "spine.csv"))

    assert heading[1:8] == [f"Spine.{part}" for part in "tx ty tz rx ry rz rw".split()]
    wanted = [0.095, 0.9, 0, 0, 0, -(0.5**0.5), 0.5**0.5]
    np.testing.assert_allclose(np.array(row[1:8], float), wanted, atol=1e-6)
