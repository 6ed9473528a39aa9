"""What a lab puts into an archive is timed rightly, and all of it comes out again."""

import csv
import json

import pytest
from takes import names_in, streams, write_body, write_face

SUBJECTS = "time,who,x\n0,{0},1\n0,{1},5\n0.5,{0},2\n0.5,{1},6\n1,{0},3\n1,{1},7\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


def columns(path):
    heading, *rows = csv.reader(path.read_text().splitlines())
    return {name: [float(row[i]) for row in rows] for i, name in enumerate(heading)}


def store_subjects(plug, tmp_path, *names):
    (tmp_path / "t.csv").write_text(SUBJECTS.format(*names))
    plug("convert", "t.csv", "--split-by", "who", "-o", "in/t.plm")


def test_each_stream_gets_a_file(plug, folder, tmp_path):
    store_subjects(plug, tmp_path, "ann", "/../../bob")
    command = ("convert", "in", "--out-dir", "out", "--to", "csv")
    ann, bob = tmp_path / "out/t/t.ann.csv", tmp_path / "out/t/t.%2F..%2F..%2Fbob.csv"

    assert "1 converted, 0 skipped, 0 failed" in plug(*command).stdout
    assert columns(ann) == {"time": [0, 0.5, 1], "x": [1, 2, 3]}
    assert "0 converted, 1 skipped" in plug(*command).stdout
    bob.unlink()
    assert "1 converted, 0 skipped" in plug(*command).stdout
    assert columns(bob) == {"time": [0, 0.5, 1], "x": [5, 6, 7]}


def test_a_stream_does_not_replace_another_take(plug, folder, tmp_path):
    store_subjects(plug, tmp_path, "ann", "bob")
    (folder / "t").mkdir()
    (folder / "t" / "t.bob.csv").write_text("time,y\n0,8\n1,9\n")
    result = plug("convert", "in", "--out-dir", "out", "--to", "csv", "--force", status=1)

    assert "would also become out/t/t.bob.csv" in result.stderr
    assert columns(tmp_path / "out/t/t.bob.csv")["y"] == [8, 9]


def test_a_face_is_left_out_of_bvh(plug, folder, tmp_path):
    write_body(folder / "body.bvh")
    write_face(folder / "face.csv")
    plug("convert", "in", "--out-dir", "small")
    result = plug("convert", "small", "--out-dir", "out", "--to", "bvh")

    assert "nothing that the bvh format can hold" in result.stderr
    assert list(names_in(tmp_path / "out")) == ["body.bvh"]


def test_compare_finds_a_stream_that_lost_its_name(plug, folder):
    write_body(folder / "t.bvh")
    write_face(folder / "t.csv")
    plug("convert", "in", "--out-dir", "out")
    (found,) = json.loads(plug("compare", "in/t.csv", "out/t.plm", "--json").stdout)["streams"]

    assert found["one_to_one"] and found["scalar"]["error"] <= 0.001


@pytest.mark.parametrize("files", [("all.csv", "late.csv"), ("late.csv", "all.csv")])
def test_compare_pairs_frames_by_timecode(plug, tmp_path, files):
    rows = [f"10:00:00:{i:02}.000,1,{i / 64}\n" for i in range(60)]
    heading = "Timecode,BlendShapeCount,JawOpen\n"
    (tmp_path / "all.csv").write_text(heading + "".join(rows))
    rows[40] = "10:00:00:40.000,1,0.5\n"
    (tmp_path / "late.csv").write_text(heading + "".join(rows[30:]))
    worst = json.loads(plug("compare", *files, "--json").stdout)["streams"][0]["scalar"]

    assert worst["error"] == pytest.approx(0.125)
    assert worst["frame"] == (40 if files[0] == "all.csv" else 10)
    assert worst["time_ns"] == pytest.approx(worst["frame"] / 60 * 1e9, abs=1000)


@pytest.mark.parametrize("files", [("whole.csv", "tail.csv"), ("tail.csv", "whole.csv")])
def test_frames_are_paired_by_timecode_across_midnight(plug, tmp_path, files):
    seconds = ["23:59:58", "23:59:59", "00:00:00", "00:00:01"]
    rows = [f"{seconds[i // 60]}:{i % 60:02}.000,1,{i / 240:.4f}\n" for i in range(240)]
    heading = "Timecode,BlendShapeCount,JawOpen\n"
    (tmp_path / "whole.csv").write_text(heading + "".join(rows))
    (tmp_path / "tail.csv").write_text(heading + "".join(rows[150:]))
    result = plug("compare", *files)
    assert "tail.csv starts 2.500 s later" in result.stderr
    assert "no scalar error" in result.stdout


@pytest.mark.parametrize(
    "key, stamps, seconds",
    [
        ("time", [0, 0.1, 0.25], [0, 0.1, 0.25]),
        ("Time (ms)", [0, 100, 250], [0, 0.1, 0.25]),
        ("t", [-0.5, 0, 0.5], [-0.5, 0, 0.5]),
        ("timestamp", [1700000000000, 1700000000250], [1700000000, 1700000000.25]),
    ],
)
def test_json_records_keep_their_times(plug, tmp_path, key, stamps, seconds):
    (tmp_path / "a.json").write_text(json.dumps([{key: t, "x": i} for i, t in enumerate(stamps)]))
    plug("convert", "a.json", "-o", "a.plm")
    plug("convert", "a.plm", "-o", "a.csv")

    assert columns(tmp_path / "a.csv") == {"time": seconds, "x": list(range(len(stamps)))}


@pytest.mark.parametrize("second", ['{"t": 0}', '{"x": 1}', '{"t": null}'])
def test_json_records_with_bad_times_need_a_rate(plug, tmp_path, second):
    (tmp_path / "a.json").write_text(f'[{{"t": 1}}, {second}]')

    assert "--input-rate" in plug("convert", "a.json", "-o", "a.plm", status=1).stderr
    plug("convert", "a.json", "--input-rate", "10", "-o", "a.plm")
    assert streams(plug, "a.plm")["a"]["end_ns"] == 200_000_000


def test_an_eye_tracker_is_timed_by_its_first_clock(plug, tmp_path):
    (tmp_path / "a.tsv").write_text(
        "Recording timestamp [\u03bcs]\tComputer timestamp\n0\t7\n500\t8\n", encoding="utf-8"
    )
    plug("convert", "a.tsv", "-o", "a.csv")

    assert columns(tmp_path / "a.csv") == {"time": [0, 0.0005], "Computer timestamp": [7, 8]}


def test_titles_units_and_comments_are_kept(plug, tmp_path):
    (tmp_path / "a.csv").write_text("Ann\nMass: 71 kg\ntime,emg\ns,uV\n0,1\n# slipped\n1,2\n")
    plug("convert", "a.csv", "-o", "a.plm")

    notes = streams(plug, "a.plm")["a"]["metadata"]["csv.notes"]
    assert notes.splitlines() == ["Ann", "Mass: 71 kg", "s,uV", "# slipped"]


def test_motives_timecode_is_kept(plug, tmp_path):
    (tmp_path / "a.csv").write_text(
        "Format Version,1.23,Export Frame Rate,100,Length Units,Meters\n\n"
        ",Type,,Marker,Marker,Marker\n,Name,,M,M,M\n,ID,,1,1,1\n,,,Position,Position,Position\n"
        "Frame,Time (Seconds),Timecode,X,Y,Z\n0,0,10:00:00:05.0,1,2,3\n1,0.01,10:00:00:05.1,1,2,3\n"
    )
    plug("convert", "a.csv", "-o", "a.plm")

    assert streams(plug, "a.plm")["a"]["metadata"]["motive.timecode"] == "10:00:00:05.0"
