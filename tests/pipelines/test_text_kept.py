"""A file's text is kept or named, and what is not animation is refused."""

import json

import pytest
from takes import read_rows, streams

BVH = """HIERARCHY
ROOT Hips
{
OFFSET 0 0 0
CHANNELS 3 Xposition Yposition Zposition
End Site
{
OFFSET 0 1 0
}
}
MOTION
Frames: 2
Frame Time: 0.04
0 1 0
1 1 0
"""
VICON = """Devices
100
,,Plate
Frame,Sub Frame,Fz
,,N
1,0,{force}
2,0,{force}

Trajectories
100
,,Heel,,
Frame,Sub Frame,X,Y,Z
,,mm,mm,mm
1,0,10,20,30
{second}
3,0,10,20,30
"""


def write_vicon(path, force="5", second="2,0,10,20,30"):
    path.write_text(VICON.format(force=force, second=second))


@pytest.mark.parametrize(
    "cells, is_text",
    [
        (["007", "008", "", "1234", "-05"], False),
        (["7", "007", "", "0007", "12"], True),
        (["007", "12"], True),
        (["A1", "002", "003"], True),
    ],
)
def test_zeros_in_front_come_back(plug, tmp_path, cells, is_text):
    rows = [["time", "id", "a", "code"]]
    rows += [[str(i), cell, str(i), cell] for i, cell in enumerate(cells)]
    (tmp_path / "in.csv").write_text("".join(",".join(row) + "\n" for row in rows))

    said = plug("convert", "in.csv", "-o", "a.plm").stderr
    plug("convert", "a.plm", "-o", "out.csv")

    assert read_rows(tmp_path / "out.csv") == rows
    assert ("holds text" in said) == is_text


def test_007_and_7_are_two_subjects(plug, tmp_path):
    (tmp_path / "in.csv").write_text("time,id,x\n0,007,1\n0,7,2\n0.1,007,1\n0.1,7,2\n")

    assert "--split-by" in plug("convert", "in.csv", "-o", "a.plm", status=1).stderr
    plug("convert", "in.csv", "--split-by", "id", "-o", "a.plm")
    for name, value in [("in.007", "1"), ("in.7", "2")]:
        plug("convert", "a.plm", "--stream", name, "-o", "out.csv", "--force")
        assert read_rows(tmp_path / "out.csv")[1:] == [["0", value], ["0.1", value]]


def test_subjects_whose_names_join_alike_stay_apart(plug, tmp_path):
    (tmp_path / "in.csv").write_text("time,a,b,x\n0,1.2,3,1\n0,1,2.3,2\n")
    plug("convert", "in.csv", "--split-by", "a,b", "-o", "a.plm")

    assert [stream["frames"] for stream in streams(plug, "a.plm").values()] == [1, 1]


def test_bvh_comments_are_kept(plug, tmp_path):
    text = "Take 3\n# by Zoë\n" + BVH.replace("End Site", "// tip\nEnd Nub") + "# done\n"
    (tmp_path / "in.bvh").write_text(text)
    plug("convert", "in.bvh", "-o", "a.plm")

    notes = streams(plug, "a.plm")["in"]["metadata"]["bvh.notes"]
    assert notes == "Take 3\n# by Zoë\n// tip\nHips: End Nub\n# done\n"
    for name in ["out.bvh", "out.csv"]:
        assert '"bvh.notes" (45 bytes) are left out' in plug("convert", "a.plm", "-o", name).stderr


def test_a_late_bvh_comment_is_named(plug, tmp_path):
    (tmp_path / "in.bvh").write_text(BVH.replace("Frames: 2\n", "") + "0 1 0\n" * 50 + "# late\n")

    assert "comments from line 65 on" in plug("convert", "in.bvh", "-o", "a.plm").stderr


def test_titles_above_a_trc_table_are_kept(plug, tmp_path):
    (tmp_path / "in.trc").write_text(
        "Lab 2\nPathFileType\t4\nDataRate\tUnits\n100\tmm\nFrame#\tTime\tHeel\n1\t0\t1\t2\t3\n"
    )

    assert streams(plug, "in.trc")["in"]["metadata"]["trc.notes"] == "Lab 2\n"


def test_json_comments_are_named(plug, tmp_path):
    (tmp_path / "in.json").write_text('// take 3\n{"a": /* jaw */ [[0, 1]]}')

    assert "comments are left out: 2" in plug("convert", "in.json", "-o", "a.plm").stderr


@pytest.mark.parametrize(
    "name, text",
    [
        ("in.csv", "gaze_timestamp,a\n0,1\n0.5,2\n"),
        ("in.json", '[{"gaze_timestamp": 0, "a": 1}, {"gaze_timestamp": 0.5, "a": 2}]'),
    ],
)
def test_the_heading_of_times_is_kept(plug, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    plug("convert", name, "-o", "a.plm")

    assert streams(plug, "a.plm")["in"]["metadata"] == {"time-column": "gaze_timestamp"}
    assert '"gaze_timestamp" is written as' in plug("convert", "a.plm", "-o", "out.csv").stderr
    assert read_rows(tmp_path / "out.csv") == [["time", "a"], ["0", "1"], ["0.5", "2"]]


def test_the_heading_of_times_leaves_json_bare(plug, tmp_path):
    (tmp_path / "in.csv").write_text("t,a\n" + "".join(f"{i / 30:.9f},1\n" for i in range(9)))

    assert '"t" is written as' in plug("convert", "in.csv", "-o", "a.json").stderr
    assert json.loads((tmp_path / "a.json").read_text())["8"] == {"a": 1}


@pytest.mark.parametrize("top", ["Time (min),a", "time,a\nh,V", "time,a\nframes,V"])
def test_times_in_another_unit_are_not_taken_for_seconds(plug, tmp_path, top):
    (tmp_path / "in.csv").write_text(top + "\n0,1\n1,2\n")
    column = top.split(",")[0]
    said = plug("convert", "in.csv", "--time-column", column, "-o", "a.plm", status=1).stderr

    assert "not in s, ms, us or ns" in said


@pytest.mark.parametrize(
    "text, words",
    [
        ('{"coordinates": [[12.49, 41.89], [14.51, 41.9]]}', "seconds or coordinates"),
        ('{"jaw": [[0, 0], [0.5, 1], [1, 0]]}', "seconds or coordinates"),
        ('{"points": [[120, 45], [300, 80], [210, 200]]}', "points or boxes"),
        ("[{}, {}]", "not animation"),
        ('{"jaw": [0, 0.1]}', "not Plug JSON"),
        ('{"options": {"strict": true}}', "not Plug JSON"),
        ('{"header": {"fps": 60}, "frames": [{"jaw": 1}]}', "not Plug JSON"),
        ('[{"id": "007", "x": 1}]', '"007" is text'),
        (json.dumps([{"t": i // 2, "id": i % 2, "x": i} for i in range(4)]), "several subjects"),
        (json.dumps([{"frame": i // 2, "id": i % 2} for i in range(4)]), "several subjects"),
        (json.dumps([{"t": i // 2, "take_id": 1, "id": i % 2} for i in range(4)]), 'by "id"'),
    ],
)
def test_other_json_is_refused(plug, tmp_path, text, words):
    (tmp_path / "in.json").write_text(text)

    assert words in plug("convert", "in.json", "-o", "a.plm", status=1).stderr


@pytest.mark.parametrize(
    "text, options, end, is_guess",
    [
        ('{"jaw": [[0, 0], [9.99, 0], [10, 1], [29, 1]]}', (), 1, True),
        ('{"jaw": [[29, 0], [0, 1]]}', (), 1, True),
        ('{"jaw": [[0.5, 0], [8.5, 1]]}', ("--input-rate", "10"), 1, False),
        ('{"header": {"rate": 10}, "curves": {"jaw": [[0.5, 0], [8.5, 1]]}}', (), 1, False),
        ('[{"frame": 100, "jaw": 0}, {"frame": 159, "jaw": 1}]', (), 2, True),
        ('[{"frame": 5, "jaw": 0}, {"frame": 2, "jaw": 1}]', ("--input-rate", "1"), 2, False),
        ('{"header": {"hold": true}, "frames": [{"t":0,"a":0}, {"t":1,"a":1}]}', (), 2, False),
    ],
)
def test_json_that_is_animation_keeps_its_length(plug, tmp_path, text, options, end, is_guess):
    (tmp_path / "in.json").write_text(text)
    said = plug("convert", "in.json", *options, "-o", "a.plm").stderr

    assert streams(plug, "a.plm")["in"]["end_ns"] / 1e9 == pytest.approx(end)
    assert ("states no rate" in said) == is_guess


def test_an_unlinked_section_is_named(run, tmp_path):
    write_vicon(tmp_path / "in.csv")
    line = "gst-launch-1.0 filesrc location=in.csv ! plugmarkersdec name=d d.src ! fakesink"
    one = run(*line.split())
    both = run(*line.split(), "async=false", "d.src_1", "!", "fakesink", "async=false")

    assert '"Trajectories" is left out (frames: 3)' in one.stdout + one.stderr
    assert "left out" not in both.stdout + both.stderr


@pytest.mark.parametrize("second", ["#REF!,0,10,20,30", ",0,10,20,30", "slipped here"])
def test_a_bad_vicon_row_does_not_end_its_section(plug, tmp_path, second):
    write_vicon(tmp_path / "in.csv", second=second)

    assert "line 15: " in plug("convert", "in.csv", "-o", "a.plm", status=1).stderr


def test_a_marker_tables_bound_covers_what_is_printed(plug, tmp_path):
    write_vicon(tmp_path / "in.csv", force="2097152.349")
    plug("convert", "in.csv", "--lossless", "-o", "a.plm")
    plug("convert", "a.plm", "--stream", "Devices", "-o", "out.csv")

    error = abs(float(read_rows(tmp_path / "out.csv")[1][1]) - 2097152.349)
    assert 0.1 < error <= streams(plug, "a.plm")["Devices"]["tolerance"]


@pytest.mark.parametrize("form, document", [("json", {}), ("curves", {"jaw": []})])
def test_the_json_of_an_empty_stream_reads_back(plug, tmp_path, form, document):
    (tmp_path / "empty.csv").write_text("time,jaw\n")
    plug("convert", "empty.csv", "--to", form, "-o", "empty.json")

    assert json.loads((tmp_path / "empty.json").read_text()) == document
    assert streams(plug, "empty.json")["empty"]["frames"] == 0


def test_names_with_no_values_get_a_warning_and_are_skipped_in_a_folder(plug, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.json").write_text('{"files": [], "include": []}')
    (tmp_path / "in" / "b.json").write_text('{"jaw": [[0, 1]]}')

    assert "may not be animation" in plug("convert", "in/a.json", "-o", "a.plm").stderr
    assert "a.json: skipped" in plug("convert", "in", "--out-dir", "out").stdout


def test_a_measurement_with_a_subjects_name_is_no_subject(plug, tmp_path):
    frames = [{"time": i // 2, "left_hand": i % 2 / 2} for i in range(4)]
    (tmp_path / "in.json").write_text(json.dumps(frames))

    assert streams(plug, "in.json")["in"]["frames"] == 4


@pytest.mark.parametrize("unit, metres", [("mm", 0.001), ("[cm]", 0.01), ("in", 0.0254), ("m", 1)])
def test_positions_are_in_the_unit_under_their_headings(plug, tmp_path, unit, metres):
    (tmp_path / "in.csv").write_text(
        f"time,head.tx,head.ty,head.tz,flat.tx,pupil\ns{f',{unit}' * 5}\n"
        "0,100,170,5,7,3\n0.1,101,171,-6,8,4\n")
    said = plug("convert", "in.csv", "-o", "out.csv")
    heading, *rows = read_rows(tmp_path / "out.csv")

    assert dict(zip(heading, map(float, rows[1]))) == pytest.approx({
        "time": 0.1, "head.tx": 101 * metres, "head.ty": 171 * metres, "head.tz": -6 * metres,
        "flat.tx": 8, "pupil": 4}, rel=1e-6)
    assert ("become metres" in said.stdout + said.stderr) == (metres != 1)


@pytest.mark.parametrize("units", ["mm,,", "mm,mm,mm"])
def test_one_unit_serves_a_whole_position_however_it_is_padded(plug, tmp_path, units):
    rows = "0,0000,2000,3000\n0.1,0,5000,6000\n0.2,1000,5000,6000\n"
    (tmp_path / "in.csv").write_text(f"time,a.tx,a.ty,a.tz\ns,{units}\n{rows}")
    plug("convert", "in.csv", "-o", "out.csv")

    rows = [",".join(row[1:]) for row in read_rows(tmp_path / "out.csv")[1:]]
    assert rows == ["0,2,3", "0,5,6", "1,5,6"]


def test_percent_loses_its_padding_as_a_fraction(plug, tmp_path):
    (tmp_path / "in.csv").write_text("time,JawOpen\n0,050\n0.1,100\n")
    plug("convert", "in.csv", "--to", "livelink", "-o", "out.csv")

    heading, *rows = read_rows(tmp_path / "out.csv")
    assert [row[heading.index("JawOpen")] for row in rows] == ["0.5", "1"]
