"""What a BVH file does not say: its unit, its up axis and the meaning of its position channels."""

import csv
import json

import numpy as np
import pytest
import skeletons
from skeletons import ARM, DOG, FISH, HUMAN, POSITIONS, ROTATIONS, nameless, scaled, still, z_up

CM = scaled(HUMAN, 100)
NAMES = [name for name, _, _ in HUMAN if name]
ALL_MOVE = dict.fromkeys(NAMES, f"{POSITIONS} {ROTATIONS}")


@pytest.fixture
def take(plug, tmp_path):
    """Converts BVH text to take.plm. Returns the notes and the metadata."""

    def convert(text, *options):
        (tmp_path / "in.bvh").write_text(text)
        notes = plug("convert", "in.bvh", *options, "-o", "take.plm", "--force").stderr
        (stream,) = json.loads(plug("info", "--json", "take.plm").stdout)["streams"]
        return notes, stream["metadata"]

    return convert


@pytest.fixture
def place(plug):
    """Where a node of take.plm is in its first frame."""

    def find(name):
        table = plug("convert", "take.plm", "--world", "--to", "csv", "-o", "-").stdout
        row = next(csv.DictReader(table.splitlines()))
        return pytest.approx([float(row[f"{name}.t{axis}"]) for axis in "xyz"], abs=0.0002)

    return find


@pytest.fixture
def comes_back(plug, tmp_path):
    def check():
        plug("convert", "take.plm", "-o", "back.bvh", "--force")
        source, back = (skeletons.read(tmp_path / name) for name in ["in.bvh", "back.bvh"])
        assert np.array_equal(source[0], back[0]) and source[1] == back[1]
        assert np.array_equal(source[2], back[2])

    return check


@pytest.mark.parametrize("unit", [1, 0.3048, 0.1, 0.056444, 0.0254, 0.01, 0.001])
@pytest.mark.parametrize("joints", [HUMAN, nameless(HUMAN)], ids=["named", "nameless"])
def test_a_human_gets_its_unit(take, joints, unit):
    joints = scaled(joints, 1 / unit)
    notes, metadata = take(skeletons.text(joints, still(joints)))
    assert f"1 unit = {unit} m, which makes the figure 1.70 m tall" in notes
    assert metadata["unit"] == str(unit) and "up" not in metadata


@pytest.mark.parametrize(
    "joints, unit",
    [(scaled(HUMAN, 60), "0.01"), (scaled(DOG, 65), "0.01"), (scaled(ARM, 75), "0.01")],
    ids=["child", "dog", "arm"],
)
def test_what_is_small_in_centimetres_is_not_taken_for_inches(take, joints, unit):
    assert take(skeletons.text(joints, still(joints)))[1]["unit"] == unit


def test_an_unknown_unit_errs_on_the_side_that_keeps_the_bound(take):
    joints = scaled(HUMAN, 1 / 0.038)
    assert 0.038 <= float(take(skeletons.text(joints, still(joints)))[1]["unit"]) < 0.045


@pytest.mark.parametrize(
    "joints, root, angles, up",
    [
        (z_up(HUMAN), None, (0, 0, 0), "z"),
        (z_up(HUMAN), (0, 0, 0), (0, 0, 0), "z"),
        (z_up(nameless(HUMAN)), None, (0, 0, 0), "z"),
        (z_up(DOG), None, (0, 0, 0), "z"),
        (HUMAN, (0, 0, 0.9), (0, 90, 0), "z"),  # the root stands a Y-up zero pose along Z
        (z_up(HUMAN), (0, 0.9, 0), (0, -90, 0), None),  # and the other way round
        (HUMAN, (0, 0.15, 0.9), (0, 90, 0), None),  # fallen forwards from the origin
        (HUMAN, (0, 1, 0), (0, 90, 0), None),  # swimming
        (DOG, None, (0, 0, 0), None),
        (DOG, (0, 0, 0), (0, 0, 0), None),
        (FISH, None, (0, 0, 0), None),
        (ARM, None, (0, 0, 0), None),
    ],
)
def test_the_up_axis_is_guessed(take, joints, root, angles, up):
    rows = still(joints, root, angles)
    notes, metadata = take(skeletons.text([(joints[0][0], None, (0, 0, 0)), *joints[1:]], rows))
    assert metadata.get("up") == up and ("Z is up" in notes) == (up == "z")


def test_a_z_up_file_stands_up_and_comes_back(plug, take, place, comes_back, tmp_path):
    joints = z_up(CM)
    rows = np.array(still(joints, n_rows=20), float)[:, :-3]
    rows[1:] += np.random.default_rng(1).uniform(-20, 20, rows[1:].shape).round(2)
    channels = {"Chest": "Yrotation Zrotation", "Head": "Zrotation"}
    text = skeletons.text(joints, rows, channels)

    take(text, "--lossless")
    assert place("Head") == [0, 1.5, 0] and place("LeftFoot_End") == [0.1, 0, 0.15]
    comes_back()

    plug("convert", "take.plm", "--up", "y", "-o", "y.bvh")
    assert np.array_equal(skeletons.read(tmp_path / "y.bvh")[0], [offset for *_, offset in CM])

    assert take(text, "--up", "y")[1]["up"] == "y"
    assert place("Head") == [0, 0, 1.5]


def test_the_bound_holds_on_a_z_up_files_own_axes(plug, take, checker):
    joints = z_up(CM)
    rows = np.array(still(joints, n_rows=300), float)
    take(skeletons.text(joints, rows + np.random.default_rng(2).uniform(-3, 3, rows.shape)))
    plug("convert", "take.plm", "-o", "back.bvh")
    assert checker("bvh_error", "in.bvh", "back.bvh")["max_mm"] <= 0.1


@pytest.mark.parametrize(
    "channels, root, others, positions",
    [
        (None, (1.25, 0.0123, 0), None, "relative-root"),
        (None, (1.25, 90.0123, 0), None, None),
        (ALL_MOVE, (1.25, 0.0123, 0), 0, "relative"),
        (ALL_MOVE, (1.25, 90.0123, 0), 0, "relative-joints"),
        (ALL_MOVE, (1.25, 0.0123, 0), 1, "relative-root"),
        (ALL_MOVE, (1.25, 90.0123, 0), 1, None),
    ],
)
def test_position_channels(take, place, comes_back, channels, root, others, positions):
    row = [*root, 0, 0, 0]
    for name, _, offset in CM[1:]:
        if name:
            row += [0, 0, 0] if others is None else [*(offset * others), 0, 0, 0]
    notes, metadata = take(skeletons.text(CM, [row] * 2, channels), "--lossless")

    assert metadata.get("bvh.positions") == positions and ("OFFSET" in notes) == bool(positions)
    assert place("Head") == [0.0125, 1.500123, 0]
    comes_back()


def test_options_overrule_the_positions(plug, take, place, comes_back):
    take(skeletons.text(CM, still(CM, (0, 0, 0))), "--positions", "absolute", "--lossless")
    assert place("Head") == [0, 0.6, 0]
    take(skeletons.text(CM, still(CM)), "--positions", "relative", "--lossless")
    assert place("Head") == [0, 2.4, 0]
    comes_back()
    assert "no distance error" in plug("compare", "in.bvh", "take.plm").stdout


def test_an_option_with_nothing_to_do_is_an_error(plug, tmp_path):
    (tmp_path / "in.bvh").write_text(skeletons.text(ARM, still(ARM)))
    (tmp_path / "in.json").write_text('{"header": {"rate": 10}, "frames": [{"a": 1}]}')
    for name, option in [("in.bvh", "--positions=relative"), ("in.json", "--input-rate=5")]:
        assert "has no effect" in plug("convert", name, option, "-o", "a.plm", status=2).stderr
