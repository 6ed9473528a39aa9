"""The times of tables: units, order, timecodes, subjects, and rows for time with no face."""

import json

import numpy as np
import pytest
from takes import read_rows, read_table, write_face


@pytest.fixture
def table(tmp_path):
    def write(heading, rows, name="in.csv"):
        lines = [heading, *(",".join(str(cell) for cell in row) for row in rows)]
        (tmp_path / name).write_text("\n".join(lines) + "\n")
        return name

    return write


@pytest.fixture
def export(plug, tmp_path):
    """Converts through a lossless take. Returns the rows, and what reading printed."""

    def convert(name, *reading):
        said = plug("convert", name, *reading, "--lossless", "-o", "a.plm", "--force").stderr
        plug("convert", "a.plm", "-o", "out.csv", "--force")
        return read_rows(tmp_path / "out.csv"), said

    return convert


def streams(plug, *arguments):
    return {s["name"]: s for s in json.loads(plug("info", "--json", *arguments).stdout)["streams"]}


@pytest.mark.parametrize("start", [0, 86_400, 1_700_000_000])
@pytest.mark.parametrize("unit, scale", [("milli", 10**3), ("micro", 10**6), ("nano", 10**9)])
def test_the_unit_of_times_is_guessed(table, export, unit, scale, start):
    name = table("timestamp,a", [(start * scale + round(i * scale / 30), i) for i in range(31)])
    rows, said = export(name)

    assert f"{unit}seconds" in said and "--time-unit" in said
    times = [float(row[0]) - start for row in rows[1:]]
    assert times == pytest.approx(np.arange(31) / 30, abs=0.0006)


@pytest.mark.parametrize(
    "heading, step, options, seconds",
    [
        ("timestamp", 10, (), 0.01),
        ("time", 40, (), 0.04),
        ("time", 10, (), 10),
        ("timestamp", 1, (), 1),
        ("timestamp", 60, (), 60),
        ("time (s)", 33, (), 33),
        ("timestamp", 33, ("--time-unit", "s"), 33),
        ("timestamp", 1, ("--time-unit", "ms"), 0.001),
    ],
)
def test_an_export_reads_back_in_the_unit_that_was_taken(
    plug, table, export, heading, step, options, seconds
):
    rows, _ = export(table(f"{heading},a", [(i * step, i) for i in range(20)]), *options)

    assert float(rows[2][0]) == seconds
    assert streams(plug, "out.csv")["out"]["end_ns"] == pytest.approx(20e9 * seconds)


def test_rows_are_put_in_order_of_time(table, export):
    rows, said = export(table("time,a", [(0.01, 1), (0.03, 3), (0.02, 2), (0, 0), (0.04, 4)]))

    assert rows[1:] == [["0", "0"], ["0.01", "1"], ["0.02", "2"], ["0.03", "3"], ["0.04", "4"]]
    assert "warning" in said and "line 4" in said


def test_two_trials_are_not_shuffled_together(plug, table, export):
    trial = [(i / 50, i) for i in range(40)]
    name = table("time,a", trial + [(t + 0.003, a) for t, a in trial])

    assert "line 42: time starts again" in plug("convert", name, "-o", "a.plm", status=1).stderr
    one_stray = trial[1:20] + trial[:1] + trial[20:]
    rows, _ = export(table("time,a", one_stray))
    assert [int(row[1]) for row in rows[1:]] == list(range(40))


def test_a_step_back_over_midnight(table, export):
    stamps = ["23:59:59:23", "00:00:00:00", "23:59:59:24", "00:00:00:01"]
    rows, _ = export(table("Timecode,a", zip(stamps, [0, 2, 1, 3])), "--timecode-base", "25")

    assert [row[1] for row in rows[1:]] == list("0123")


def test_a_table_too_long_for_memory_is_sorted_whole(plug, table, tmp_path):
    order = np.random.default_rng(1).permutation(40_000)
    heading = "time_ms," + ",".join(f"c{i}" for i in range(30))
    plug("convert", table(heading, [(i, *[0] * 29, i) for i in order]), "-o", "out.csv")

    assert [row[-1] for row in read_rows(tmp_path / "out.csv")[1:]] == [
        str(i) for i in range(40_000)
    ]


@pytest.mark.parametrize(
    "stamps, options, rate",
    [
        ("00:00:59;28 00:00:59;29 00:01:00;02 00:01:00;03", (), 30_000 / 1001),
        ("00:09:59;28 00:09:59;29 00:10:00;00 00:10:00;01", (), 30_000 / 1001),
        ("00:00:59;58 00:00:59;59 00:01:00;04 00:01:00;05", (), 60_000 / 1001),
        ("10:00:00:22 10:00:00:23 10:00:01:00", ("--timecode-rate", "24000/1001"), 24_000 / 1001),
    ],
)
def test_timecodes_count_frames(plug, table, export, stamps, options, rate):
    name = table("Timecode,BlendShapeCount,JawOpen", [(stamp, 1, 0.5) for stamp in stamps.split()])
    rows, _ = export(name, *options)

    assert [row[0] for row in rows[1:]] == stamps.split()
    assert streams(plug, "a.plm")["in"]["end_ns"] == pytest.approx(len(rows[1:]) * 1e9 / rate)


@pytest.mark.parametrize("base, rate", [(None, 30_000 / 1001), ("59.94", 60_000 / 1001)])
def test_the_rate_of_drop_frame_timecode(plug, table, base, rate):
    name = table("Timecode,a", [(f"01:00:00;0{i}", i) for i in range(4)])
    stream = streams(plug, name, *(("--timecode-rate", base) if base else ()))["in"]

    assert stream["end_ns"] == pytest.approx(4e9 / rate, abs=10)


def test_a_wild_time_is_named(table, export):
    _, said = export(table("time,a", [(0, 0), (0.04, 1), (0.08, 0), (90_000_000, 1)]))

    assert "warning" in said and "line 5" in said


def test_filling_a_wild_time_is_refused(plug, tmp_path):
    write_face(tmp_path / "in.csv")
    result = plug("convert", "in.csv", "--offset", "900000", "-o", "out.csv", status=1)

    assert "900000 s" in result.stderr and not (tmp_path / "out.csv").exists()


def test_the_start_of_the_take_can_be_given(plug, table):
    name = table("time,a", [(75, 0), (75.5, 1)])

    assert streams(plug, name)["in"]["start_ns"] == 0
    assert streams(plug, name, "--time-origin", "0")["in"]["start_ns"] == 75e9


SUBJECTS = {
    "by time": [(t / 10, s, t + 100 * s) for t in range(6) for s in (0, 1)],
    "by subject": [(t / 10, s, t + 100 * s) for s in (0, 1) for t in range(6)],
    "in turns": [(t / 10 + s / 100, s, t + 100 * s) for t in range(6) for s in (0, 1)],
}


@pytest.mark.parametrize("layout", SUBJECTS)
def test_several_subjects_need_splitting(plug, table, tmp_path, layout):
    name = table("time,face_id,x", SUBJECTS[layout])

    assert '--split-by "face_id"' in plug("convert", name, "-o", "a.plm", status=1).stderr
    plug("convert", name, "--split-by", "face_id", "-o", "a.plm")
    for subject in (0, 1):
        plug("convert", "a.plm", "--stream", f"in.{subject}", "-o", "out.csv", "--force")
        x = read_table(tmp_path / "out.csv")["x"]
        assert list(x[~np.isnan(x)]) == [t + 100 * subject for t in range(6)]


def test_subjects_within_subjects(plug, table):
    rows = [(t / 10, who, part, t) for t in range(4) for who in "AB" for part in ("nose", "chin")]
    name = table("time,person,what,x", rows)

    assert '"person"' in plug("info", name, status=1).stderr
    assert '"person,what"' in plug("info", name, "--split-by", "person", status=1).stderr
    plug("convert", name, "--split-by", "person,what", "-o", "a.plm")
    split = streams(plug, "a.plm")
    assert list(split) == ["in.A.nose", "in.A.chin", "in.B.nose", "in.B.chin"]
    assert streams(plug, name, "--split-by", "none")["in"]["frames"] == 16


def test_a_subject_that_leaves_has_a_gap(plug, table, tmp_path):
    rows = [(t / 10, s, t) for t in range(10) for s in (0, 1) if s == 0 or not 4 <= t < 7]
    name = table("time,id,x", rows)
    plug("convert", name, "--split-by", "id", "--stream", "in.1", "-o", "out.csv")

    assert [row[1] for row in read_rows(tmp_path / "out.csv")[1:]] == [*"0123", "", "", "", *"789"]


def test_a_coarse_clock_is_one_subject(plug, table):
    rows = [(t // 3 / 10, t, t // 10, int(t % 7 == 0), "rest") for t in range(60)]

    assert streams(plug, table("time,n,trial_id,blink,state", rows))["in"]["frames"] == 60


@pytest.mark.parametrize("dialect", ["csv", "livelink"])
@pytest.mark.parametrize("delay", [0.02, 0.2, 0.73, 75])
def test_a_late_start_is_rows_with_no_face(plug, tmp_path, dialect, delay):
    write_face(tmp_path / "in.csv")
    plug("convert", "in.csv", "--offset", delay, "--to", dialect, "-o", "out.csv")
    plug("convert", "out.csv", "--lossless", "-o", "back.plm")
    _, *rows = read_rows(tmp_path / "out.csv")

    assert rows[0][0] in ("0", "00:00:00:00.000")
    n_blank = sum(row[1:] in (["0"], ["", ""]) for row in rows)
    assert len(rows) == n_blank + 100 and n_blank == pytest.approx(delay * 50, abs=0.51)
    assert streams(plug, "back.plm")["out"]["end_ns"] / 1e9 == pytest.approx(delay + 2, abs=0.0005)


@pytest.mark.parametrize(
    "edit, dialect, start, n_rows",
    [
        (("--offset", "0.005"), "csv", 0.005, 100),
        (("--offset", "0.005"), "livelink", 0.005, 101),
        (("--start", "0.003"), "csv", 0.017, 99),
    ],
)
def test_part_of_a_frame_reads_back_in_sync(plug, tmp_path, edit, dialect, start, n_rows):
    write_face(tmp_path / "in.csv")
    plug("convert", "in.csv", *edit, "--to", dialect, "-o", "out.csv")
    plug("convert", "out.csv", "-o", "back.plm")
    back = streams(plug, "back.plm")["out"]

    assert len(read_rows(tmp_path / "out.csv")) == 1 + n_rows
    assert back["end_ns"] / 1e9 == pytest.approx(start + back["frames"] / 50, abs=0.0005)


def test_a_late_take_starts_at_the_timecode_of_time_zero(plug, table, tmp_path):
    stamps = [f"10:00:00:{frame:02}" for frame in range(0, 60, 2)]
    name = table("Timecode,BlendShapeCount,JawOpen", [(stamp, 1, 0.5) for stamp in stamps])
    plug("convert", name, "--offset", "0.1", "-o", "out.csv")
    _, *rows = read_rows(tmp_path / "out.csv")

    assert [row[0] for row in rows[:30]] == stamps
    assert [row[1] for row in rows] == ["0"] * 3 + ["1"] * 30


def test_a_trimmed_clock_is_not_taken_for_a_late_start(plug, table):
    name = table("time,a", [(i / 10 - 0.5, i) for i in range(30)])
    plug("convert", name, "--start", "1", "-o", "out.csv")

    assert streams(plug, "out.csv")["out"]["start_ns"] == 0


@pytest.mark.parametrize("rate", [10, 24, 60])
def test_gaps_have_rows_at_the_rate_of_the_export(plug, table, tmp_path, rate):
    name = table("time,a", [(i / 30, "" if 30 <= i < 90 else 1) for i in range(120)])
    plug("convert", name, "--rate", rate, "-o", "out.csv")
    _, *rows = read_rows(tmp_path / "out.csv")

    assert [row[1] for row in rows] == ["1"] * rate + [""] * 2 * rate + ["1"] * rate


@pytest.mark.parametrize(
    "option", ["--input-rate=30", "--timecode-base=25", "--swap-left-right", "--split-by=who"]
)
def test_an_option_that_changes_nothing_is_refused(plug, table, option):
    result = plug("convert", table("time,a", [(0, 1)]), option, "-o", "out.csv", status=None)

    assert result.returncode != 0 and option.split("=")[0] in result.stderr
