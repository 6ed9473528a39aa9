"""Times and values in glTF, JSON and BVH exports, and the limit on frames that are made up."""

import csv
import json
import os

import numpy as np
import pytest
import skeletons
from glb import Glb

NODE = {"nodes": [{"name": "n"}]}
WILD = "time,n.tx,n.ty,n.tz\n0,0,0,0\n0.04,1,0,0\n0.08,0,0,0\n50000000,1,0,0\n"


@pytest.fixture
def convert(plug, tmp_path):
    """Converts text, or a JSON document, and returns the result of the command."""

    def convert_text(name, content, *arguments, **options):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return plug("convert", name, *arguments, **options)

    return convert_text


def sample(glb, path, times):
    """Linear keys at times in double precision."""
    ((keys, values),) = [(t, v) for target, _, t, v in glb.channels if target["path"] == path]
    return np.array([np.interp(times, keys, column) for column in values.T]).T


def table(path):
    with open(path) as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("start", [0, 60, 3600, 36000])
@pytest.mark.parametrize("options, limit", [([], 1e-4), (["--lossless"], 1e-6)])
def test_gltf_keeps_the_bound_at_true_times(convert, tmp_path, start, options, limit):
    t = np.arange(240) / 120
    places = np.c_[np.sin(6 * t), 2 * (t > 1), np.random.default_rng(1).normal(0, 0.01, 240)]
    angles = 9 * t + np.sin(20 * t)
    turns = np.c_[np.sin(angles / 2), 0 * t, 0 * t, np.cos(angles / 2)]
    jaws = 0.5 + 0.5 * np.sin(30 * t)
    frames = {
        start * 120 + i: {"n.translation": list(place), "n.rotation": list(turn), "jaw": jaw}
        for i, (place, turn, jaw) in enumerate(zip(places, turns, jaws))
    }
    document = {"header": NODE | {"rate": 120}, "frames": frames}
    assert convert("in.json", document, *options, "-o", "a.glb").stderr == ""

    glb = Glb(tmp_path / "a.glb")
    fitted = sample(glb, "rotation", start + t)
    fitted /= np.linalg.norm(fitted, axis=1)[:, None]
    errors = np.linalg.norm(sample(glb, "translation", start + t) - places, axis=1)
    errors += 0.03 * 2 * np.linalg.norm(fitted - turns, axis=1)
    assert errors.max() <= limit
    assert np.abs(sample(glb, "weights", start + t)[:, 0] - jaws).max() <= 10 * limit


def test_smooth_motion_takes_no_more_keys_after_an_hour(convert, tmp_path):
    counts = []
    for start in [0, 3600]:
        places = [[i / 40, np.sin(i / 120), 0] for i in range(600)]
        frames = {start * 120 + i: {"n.translation": place} for i, place in enumerate(places)}
        convert("in.json", {"header": NODE | {"rate": 120}, "frames": frames}, "-o", f"{start}.glb")
        counts.append(len(Glb(tmp_path / f"{start}.glb").channels[0][2]))
    assert counts[1] < 1.2 * counts[0] < 300


def test_a_stepped_key_is_never_after_its_frame(convert, tmp_path):
    header = {"rate": 30, "properties": {"mode": {"kind": "discrete"}}}
    frames = [{"mode": i} for i in range(60)]
    convert("in.json", {"header": header, "frames": frames}, "-o", "a.glb")
    ((_, _, keys, values),) = Glb(tmp_path / "a.glb").channels
    assert list(values[np.searchsorted(keys, np.arange(60) / 30, "right") - 1, 0]) == [*range(60)]


def test_times_that_gltf_cannot_tell_apart_are_named(convert):
    frames = {10**7 + i: {"a": i % 2 / 2} for i in range(10)}
    warning = convert("in.json", {"header": {"rate": 100}, "frames": frames}, "-o", "a.glb").stderr
    assert "too near the next" in warning and "100000.0" in warning


@pytest.mark.parametrize("start", [0.5, 36000])
def test_a_late_start_and_a_gap_keep_their_times(convert, tmp_path, start):
    first = int(start * 10)
    frames = {first + i: {"n.translation": [x, 0, 0]} for i, x in [(0, 1), (1, 2), (3, 9), (4, 8)]}
    header = NODE | {"rate": 10, "gaps": [[start + 0.2, start + 0.3]]}
    outputs = "-o a.glb -o a.bvh -o a.json".split()
    result = convert("in.json", {"header": header, "frames": frames}, *outputs)
    assert "has 0.100 s" in result.stderr

    times = start + np.array([-0.1, 0, 0.1, 0.2, 0.29, 0.3, 0.4])
    found = sample(Glb(tmp_path / "a.glb"), "translation", times)[:, 0]
    assert found == pytest.approx([1, 1, 2, 2, 2, 9, 8], abs=1e-4)
    assert list(skeletons.read(tmp_path / "a.bvh")[2][first - 1 :, 0] / 100) == [1, 1, 2, 2, 9, 8]
    back = json.loads((tmp_path / "a.json").read_text())
    assert list(back["frames"]) == [str(number) for number in frames]
    assert back["header"]["gaps"] == [pytest.approx(header["gaps"][0])]


def test_the_frame_time_of_a_long_bvh_does_not_drift(convert, tmp_path):
    curves = {"n.translation": [[0, [0, 0, 0]], [600_000, [0, 0, 0]]]}
    convert("in.json", {"header": NODE | {"rate": 60}, "curves": curves}, "-o", "a.bvh")
    words = (tmp_path / "a.bvh").read_text()[:500].split("MOTION")[1].split()
    assert words[1] == "600001" and float(words[4]) * 600_000 == pytest.approx(10_000, abs=1e-6)


def test_weights_in_gltf_run_to_one_under_their_true_names(convert, tmp_path):
    header = {"metadata": {"weights": "percent", "face-names": "livelink"}}
    frames = [{"JawOpen": x, "MouthRight": 25.5, "MouthLeft": 0, "HeadYaw": 0.5} for x in [0, 100]]
    convert("in.json", {"header": header, "frames": frames}, "-o", "a.glb")
    weights = {name.lower(): x for name, x in Glb(tmp_path / "a.glb").weights(1).items()}
    expected = {"jawopen": 1, "mouthleft": 0.255, "mouthright": 0, "headyaw": 0.5}
    assert weights == pytest.approx(expected)


def test_fitted_keys_keep_rests_and_small_signals(convert, plug, tmp_path):
    t = np.arange(200) / 30
    jaws, volts = np.clip(0.5 + 0.7 * np.sin(t), 0, 1), 0.0003 * np.sin(3 * t)
    rests = (jaws == 0) | (jaws == 1)
    convert("in.json", [{"jawOpen": j, "v": v} for j, v in zip(jaws, volts)], "-o", "a.glb")
    plug("convert", "in.json", "--to", "curves", "-o", "curves.json")
    plug("convert", "curves.json", "-o", "a.csv")

    from_curves = np.array([[row["jawOpen"], row["v"]] for row in table(tmp_path / "a.csv")], float)
    for found in [from_curves, sample(Glb(tmp_path / "a.glb"), "weights", t)]:
        assert np.array_equal(found[rests, 0], jaws[rests])
        assert np.abs(found[:, 1] - volts).max() <= 0.0006 / 1000


@pytest.mark.parametrize("form", ["json", "curves"])
def test_large_values_keep_their_digits_in_json(convert, plug, tmp_path, form):
    values = [4512345.678, 4512346.912, 4512344.001]
    convert("in.json", [{"north": value} for value in values], "--lossless", "-o", "a.plm")
    plug("convert", "a.plm", "--lossless", "--to", form, "-o", "a.json")
    assert all(str(value) in (tmp_path / "a.json").read_text() for value in values)
    plug("convert", "a.json", "-o", "a.csv")
    assert [float(row["north"]) for row in table(tmp_path / "a.csv")] == values

    refusal = plug("convert", "a.plm", "-o", "a.glb", status=1).stderr
    assert "north" in refusal and "off by up to 0.18" in refusal
    plug("convert", "a.plm", "--tolerance", 0.2, "-o", "a.glb")
    assert Glb(tmp_path / "a.glb").weights(0)["north"] == 4512345.5


def test_digits_that_cannot_be_kept_are_in_the_bound(convert):
    result = convert("in.json", [{"a": 0}, {"a": 4512345.678}], "-o", "a.plm")
    assert "rounds it by up to 0.2" in result.stderr and "0.201" in result.stdout


@pytest.mark.parametrize(
    "body",
    [
        {"frames": [{"a": 1, "n.translation": [1, 2, 3]}, {"a": None, "n.translation": None}]},
        {"curves": {"a": [[0, 1], [1, None]], "n.translation": [[0, [1, 2, 3]], [1, [None] * 3]]}},
    ],
)
def test_null_is_not_a_number(convert, plug, tmp_path, body):
    convert("in.json", {"header": NODE | {"hold": True}} | body, "-o", "a.plm")
    plug("convert", "a.plm", "-o", "a.json")
    plug("convert", "a.json", "-o", "a.csv")
    first, second = table(tmp_path / "a.csv")
    assert (first["a"], first["n.tz"]) == ("1", "3")
    assert {second["a"], second["n.tz"]} <= {"", "nan"}


@pytest.mark.parametrize(
    "arguments",
    [
        "-o a.bvh",
        "--to bvh -o -",
        "--rate 30 -o a.plm",
        "--rate 30 --to csv -o -",
        "-o a.webm",
    ],
)
def test_one_wild_time_is_refused(convert, tmp_path, arguments):
    result = convert("in.csv", WILD, *arguments.split(), status=1)
    assert " s to 50000000 s" in result.stderr and "10,000,000" in result.stderr
    assert result.stdout == "" and os.listdir(tmp_path) == ["in.csv"]


def test_a_wild_gap_is_refused_before_a_table_is_begun(convert):
    header = {"rate": 10, "gaps": [[0.1, 5e6]]}
    document = {"header": header, "frames": {0: {"a": 1}, 5e7: {"a": 2}}}
    result = convert("in.json", document, "--to", "csv", "-o", "-", status=1)
    assert "from 0.1 s to 5000000 s" in result.stderr and result.stdout == ""


def test_many_wild_times_add_up(convert):
    curves = {"a": [[0, 0], [6_000_000, 1], [12_000_000, 0]]}
    result = convert("in.json", {"curves": curves}, "--to", "csv", "-o", "-", status=1)
    assert "line 1, column" in result.stderr and "from 200000 s to 400000 s" in result.stderr
    assert result.stdout == ""


def test_a_wild_time_converts_where_no_frames_are_made(convert):
    convert("in.csv", WILD, *"-o a.plm -o a.json -o a.csv".split())


def test_a_gap_in_curves_makes_no_frames(convert, tmp_path):
    header = {"rate": 100, "gaps": [[0.02, 110_000]]}
    curves = {"a": [[0, 0], [1, 1], [11_000_000, 2]]}
    convert("in.json", {"header": header, "curves": curves}, "-o", "a.json")
    assert len(json.loads((tmp_path / "a.json").read_text())["frames"]) == 3
