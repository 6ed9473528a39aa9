"""plug convert --out-dir, and the recipes that spread it over machines."""

import os
import shutil
from pathlib import Path

import pytest
from takes import SKELETON, names_in, read_body, streams, write_body, write_face

RECIPES = Path(__file__).resolve().parents[2] / "pipelines" / "recipes"
RESULTS = ["day 1/face.plm", "day 1/walk.plm", "day2/deep/walk.plm", "turn.plm"]


@pytest.fixture(autouse=True)
def archive(tmp_path):
    folder = tmp_path / "in"
    (folder / "day 1").mkdir(parents=True)
    (folder / "day2" / "deep").mkdir(parents=True)
    write_body(folder / "day 1" / "walk.bvh")
    write_body(folder / "day2" / "deep" / "walk.BVH", speed=20)
    write_face(folder / "day 1" / "face.csv")
    (folder / "turn.json").write_text("{'head': [[0, 0.0], [100, 1.0]]}")
    (folder / "notes.txt").write_text("not a take")
    (folder / "._walk.bvh").write_bytes(b"\0\5\26\7")
    (folder / "day2" / "loop").symlink_to(folder)
    return folder


def stamps(folder):
    return {name: (folder / name).stat().st_ino for name in names_in(folder)}


def test_paths_are_kept_and_each_file_is_reported(plug, tmp_path):
    lines = plug("convert", "in", "--out-dir", "out", "--to", "plm").stdout.splitlines()

    assert names_in(tmp_path / "out") == RESULTS
    assert streams(plug, "out/day2/deep/walk.plm")["walk"]["frames"] == 100
    (walk,) = [line for line in lines if line.startswith("in/day 1/walk.bvh: ")]
    assert "unit 0.01 m" in walk and 0 < float(walk.split("worst error ")[1].split()[0]) <= 0.1
    assert len(lines) == 5 and lines[-1].startswith("4 converted, 0 skipped, 0 failed: ")


def test_results_do_not_depend_on_the_number_of_jobs(plug, tmp_path):
    plug("convert", "in", "--out-dir", "one", "--jobs", 1)
    plug("convert", "in", "--out-dir", "many", "--jobs", 9)

    for name in RESULTS:
        assert (tmp_path / "one" / name).read_bytes() == (tmp_path / "many" / name).read_bytes()


def test_many_small_files_at_once(plug, tmp_path):
    """Pipelines that start under load have met orders of events that others never do."""
    for number in range(100):
        write_face(tmp_path / "in" / f"{number}.csv", seconds=1)

    assert "104 converted" in plug("convert", "in", "--out-dir", "out", "--jobs", 16).stdout


def test_json_of_other_programs_is_passed_over(plug, archive, tmp_path):
    (archive / "day 1" / "face.json").write_text('{"frames": 100, "slate": "MySlate"}')
    result = plug("convert", "in", "--out-dir", "out")

    assert "in/day 1/face.json: skipped, it is not Plug JSON" in result.stdout
    assert names_in(tmp_path / "out") == RESULTS

    (archive / "cut.json").write_text('{"0": {"jaw": 0.')
    assert "in/cut.json: line 1" in plug("convert", "in", "--out-dir", "out", status=1).stderr


@pytest.mark.parametrize(
    "name, text, status",
    [
        ("bad.trc", "Second take\n", 1),
        ("BAD.TRC", "PathFileType\t4\t(X/Y/Z)\n", 1),
        ("markers.txt", "PathFileType\t4\t(X/Y/Z)\n", 1),
        ("notes.txt", "Second take\n", 0),
    ],
)
def test_a_bad_file_fails_the_run_if_it_is_plainly_animation(plug, archive, name, text, status):
    (archive / name).write_text(text)

    assert f"in/{name}" in plug("convert", "in", "--out-dir", "out", status=status).stderr


def test_bad_files_and_clashes_stop_nothing_else(plug, archive, tmp_path):
    (archive / "bad.bvh").write_text("HIERARCHY\nROOT")
    write_body(archive / "twin.bvh")
    (tmp_path / "more").mkdir()
    write_face(tmp_path / "more" / "twin.csv")
    result = plug("convert", "in", "more", "--out-dir", "out", status=1)

    assert names_in(tmp_path / "out") == RESULTS
    assert "plug: in/bad.bvh: " in result.stderr
    assert "in/twin.bvh: not converted, since more/twin.csv would also become" in result.stderr
    assert "4 converted, 0 skipped, 3 failed" in result.stdout


@pytest.mark.parametrize("to", ["plm", "json"])
def test_resuming_skips_only_what_is_up_to_date(plug, archive, tmp_path, to):
    convert = ("convert", "in", "--out-dir", "out", "--to", to)
    plug(*convert)
    (tmp_path / "out" / f"turn.{to}").unlink()
    before = stamps(tmp_path / "out")

    assert "1 converted, 3 skipped, 0 failed" in plug(*convert).stdout
    write_face(archive / "day 1" / "face.csv", seconds=3)
    changed = plug(*convert, status=1)
    assert "3 skipped, 1 failed" in changed.stdout and "--force" in changed.stderr
    assert "0 skipped, 4 failed" in plug(*convert, "--rate", 7, status=1).stdout
    assert before.items() <= stamps(tmp_path / "out").items()
    assert "4 converted" in plug(*convert, "--force").stdout


def test_a_damaged_result_is_not_up_to_date(plug, tmp_path):
    plug("convert", "in", "--out-dir", "out")
    content = bytearray((tmp_path / "out" / "turn.plm").read_bytes())
    content[40] ^= 1
    (tmp_path / "out" / "turn.plm").write_bytes(content)

    assert "3 skipped, 1 failed" in plug("convert", "in", "--out-dir", "out", status=1).stdout


@pytest.mark.parametrize("out", ["in", "in/small"])
def test_results_inside_the_archive_are_not_inputs(plug, out):
    plug("convert", "in", "--out-dir", out)

    assert "0 converted, 4 skipped, 0 failed" in plug("convert", "in", "--out-dir", out).stdout


def test_a_result_that_differs_from_its_source_gets_no_name(plug, tmp_path):
    (tmp_path / "grows.csv").write_text(
        "time,A.tx,A.ty,A.tz,A.sx,A.sy,A.sz\n0,0,1,0,1,1,1\n1,0,1,0,3,3,3\n"
    )
    result = plug("convert", "grows.csv", "--out-dir", "out", "--to", "bvh", status=1)

    assert "failed its check" in result.stderr and names_in(tmp_path / "out") == []


def test_an_archive_comes_back(plug, archive, tmp_path):
    plug("convert", "in/day2/deep", "--out-dir", "small")
    plug("convert", "small", "--out-dir", "back", "--to", "bvh")

    original = read_body(archive / "day2" / "deep" / "walk.BVH")
    assert read_body(tmp_path / "back" / "walk.bvh") == pytest.approx(original, abs=0.2)
    assert (tmp_path / "back" / "walk.bvh").read_text().split()[:3] == SKELETON.split()[:3]


def test_shards_share_out_the_files(plug, tmp_path):
    for shard in range(5):
        plug("convert", "in", "--out-dir", f"out{shard}", "--shard", f"{shard}/5")

    shares = [names_in(tmp_path / f"out{shard}") for shard in range(5)]
    assert sorted(sum(shares, [])) == RESULTS and max(map(len, shares)) == 1


@pytest.mark.skipif(not shutil.which("parallel"), reason="needs GNU parallel")
def test_recipe_for_gnu_parallel(plug, run, tmp_path):
    env = dict(os.environ, SHARDS="3", PARALLEL_HOME=str(tmp_path))
    run(RECIPES / "archive-parallel.sh", "in", "my out", "--tolerance", 0.01, env=env)

    assert names_in(tmp_path / "my out") == RESULTS
    assert streams(plug, "my out/turn.plm")["turn"]["tolerance"] == 0.01


def test_recipe_for_slurm_given_its_variables(run, tmp_path):
    array = dict(
        os.environ, SLURM_ARRAY_TASK_MIN="1", SLURM_ARRAY_TASK_MAX="2", SLURM_ARRAY_TASK_COUNT="2"
    )
    for task, count in ((1, 2), (2, 4)):
        run(
            RECIPES / "archive-slurm.sh",
            "in",
            "out",
            env=dict(array, SLURM_ARRAY_TASK_ID=str(task)),
        )
        assert len(names_in(tmp_path / "out")) == count


@pytest.mark.parametrize(("jobs", "n_threads"), [(1, 1), (len(RESULTS), 1), (3 * len(RESULTS), 3)])
def test_decoders_get_the_same_share_of_threads_as_encoders(plug, jobs, n_threads):
    plug("convert", "in", "--out-dir", "coded")
    debug = os.environ | {"GST_DEBUG": "plugdec:5,plugcurvefit:5"}
    result = plug("convert", "coded", "--out-dir", "out", "--rate", 7, "--jobs", jobs, env=debug)
    lines = [line for line in result.stderr.splitlines() if "threads: " in line]
    for element in "plugdec", "plugcurvefit":
        assert max(int(line.split()[-1]) for line in lines if element in line) == n_threads
