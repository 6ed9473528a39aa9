"""A BVH file's angles come back on the source's own branch, with its own whole turns."""

import json
from pathlib import Path

import gi
import numpy as np
import pytest
import skeletons
from skeletons import worst_angle

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

ORDERS = ["ZXY", "XYZ", "YXZ", "ZYX", "XZY", "YZX", "ZX", "Y"]


def curves(n_rows):
    """By name, three angles for each row."""
    t = np.arange(n_rows) / 100
    calm = np.c_[40 * np.sin(t), 30 * np.sin(1.3 * t), 50 * np.cos(0.7 * t)]
    spin = calm + np.c_[200 * t, 0 * t, -330 * t]
    far = calm * [1, -1, 1] + 180
    return {
        "wraps": (spin + 180) % 360 - 180,
        "positive": calm % 360,
        "winds": spin + [720, 0, -1080],
        "far": far,
        "switches": np.where((t % 2 < 1)[:, None], calm, far),
        "tumbles": calm + np.c_[0 * t, 100 * t, 0 * t],
        "trembles": (np.c_[180 + 0.01 * np.sin(40 * t), calm[:, 1:]] + 180) % 360 - 180,
        "grazes": np.c_[150 * np.sin(3 * t), 85 + 4.9 * np.sin(2 * t), 170 * np.cos(3 * t)],
    }


@pytest.fixture
def source(tmp_path):
    """Writes in.bvh: a chain of 1 cm bones, with each kind of curve in each order of axes."""

    def write(n_rows, orders=ORDERS):
        joints, channels, columns = [("root", None, (0, 0, 0))], {"root": "Xposition"}, []
        for order in orders:
            parent = "root"
            for kind, angles in curves(n_rows).items():
                joints.append((kind + order, parent, (0, 1, 0)))
                parent = kind + order
                channels[parent] = " ".join(f"{axis}rotation" for axis in order)
                columns.append(angles[:, : len(order)])
        rows = np.hstack([np.arange(n_rows)[:, None] / 10, *columns])
        (tmp_path / "in.bvh").write_text(skeletons.text(joints, rows, channels))
        return skeletons.read(tmp_path / "in.bvh")[1:]

    return write


@pytest.fixture
def export(plug, tmp_path):
    """Converts in.bvh to a .plm, that to another for each list of options, and the last to BVH."""

    def convert(first, *steps):
        plug("convert", "in.bvh", "--unit", 0.01, *first, "-o", "0.plm", "--force")
        for i, options in enumerate(steps):
            target = "back.bvh" if i + 1 == len(steps) else f"{i + 1}.plm"
            plug("convert", f"{i}.plm", *options, "-o", target, "--force")
        return skeletons.read(tmp_path / "back.bvh")[2]

    return convert


@pytest.mark.parametrize("options, limit", [([], 2), (["--lossless"], 0.001)])
def test_every_kind_of_curve(source, export, options, limit):
    channels, rows = source(500)
    assert worst_angle(channels, rows, export(options, [])) < limit


def test_cuts_copies_and_offsets(source, export):
    channels, rows = source(500, ["ZXY"])
    cut = ["--start", 1.5]
    assert worst_angle(channels, rows[150:], export([], cut)) < 2
    assert worst_angle(channels, rows[300:], export(cut, ["--copy"], cut, [])) < 2
    assert worst_angle(channels, rows[::4], export([], ["--rate", 25], [])) < 2
    assert worst_angle(channels, rows, export([], ["--offset", 0.7], [])[70:]) < 2


def test_a_selection(source, export):
    channels, rows = source(300, ["ZXY", "YXZ"])
    back = export([], ["--select", "root,*YXZ"], [])
    assert worst_angle(channels[9:], rows[:, 25:], back[:, 1:]) < 2


def test_a_seek(source, export, tmp_path):
    channels, rows = source(500, ["ZXY"])
    export([], [])
    Gst.init(None)
    pipeline = Gst.parse_launch(
        f"filesrc location={tmp_path}/0.plm ! plumedemux ! plugdec ! plugbvhenc"
        f" ! filesink location={tmp_path}/part.bvh"
    )
    pipeline.set_state(Gst.State.PAUSED)
    pipeline.get_state(Gst.CLOCK_TIME_NONE)
    flags = Gst.SeekFlags.FLUSH | Gst.SeekFlags.ACCURATE
    assert pipeline.seek_simple(Gst.Format.TIME, flags, 3 * Gst.SECOND)
    pipeline.set_state(Gst.State.PLAYING)
    pipeline.get_bus().timed_pop_filtered(60 * Gst.SECOND, Gst.MessageType.EOS)
    pipeline.set_state(Gst.State.NULL)
    assert worst_angle(channels, rows[300:], skeletons.read(tmp_path / "part.bvh")[2]) < 2


def test_a_file_too_long_for_one_header(source, export):
    channels, rows = source(11000, ["ZXY"])
    assert worst_angle(channels, rows, export([], [])) < 2
    assert worst_angle(channels, rows[10500:], export([], ["--start", 105], [])) < 2
    # The root slides evenly, so a frame that was held at a change of header would show.
    slide = export([], ["--rate", 200])[:-1, 0]
    assert np.abs(slide - np.arange(21999) / 20).max() < 0.02


def test_angles_stay_continuous_if_the_stream_is_moved_unawares(launch, source, tmp_path):
    source(500, ["ZXY"])
    launch(
        "concat name=both ! plugbvhenc ! filesink location=twice.bvh "
        + " ".join(["filesrc location=in.bvh ! plugbvhdec unit=0.01 ! both."] * 2)
    )
    winds = skeletons.read(tmp_path / "twice.bvh")[2][500:, 7:10]
    assert np.abs(np.diff(winds, axis=0)).max() < 10


def test_other_outputs_show_nothing_of_it(plug, source, export, tmp_path):
    source(200, ["ZXY"])
    export([], [])
    plug("convert", "0.plm", "-o", "a.csv", "-o", "a.json", "-o", "a.glb")
    info = plug("info", "--json", "0.plm").stdout
    assert len(json.loads(info)["streams"][0]["properties"]) == 9
    for content in [info.encode()] + [path.read_bytes() for path in tmp_path.glob("a.*")]:
        assert b"angles" not in content


def test_a_stored_take(plug, tmp_path):
    plug("convert", Path(__file__).parents[1] / "golden/files/header-bvh.plm", "-o", "back.bvh")
    assert skeletons.read(tmp_path / "back.bvh")[2].tolist() == [
        [0, 0, 0, 170, 10, 20, 710],
        [1, 2, 0.5, -175, 10, 20, 730],
        [2, 4, 1, 10, 170, 200, 370],
        [3, 6, 0, -170, 10, 20, 10],
    ]


def test_real_files_and_the_guesses_at_them(plug, corpus, tmp_path):
    units = {"cmu_jumping_jacks": 0.056444, "video2bvh_dance": 0.001, "fair_dab": 0.04}
    units |= {"biovision_example": 0.0254, "pymo_walk": 0.0254}
    folders = [corpus / name for name in ["body", "dialects", "clips"]]
    paths = [path for folder in folders for path in folder.glob("*.bvh")]
    assert len(paths) >= 24
    for path in paths:
        plug("convert", path, "-o", "take.plm", "--force")
        plug("convert", "take.plm", "-o", "back.bvh", "--force")
        _, channels, rows = skeletons.read(path)
        assert worst_angle(channels, rows, skeletons.read(tmp_path / "back.bvh")[2]) < 2, path

        metadata = json.loads(plug("info", "--json", "take.plm").stdout)["streams"][0]["metadata"]
        usual = 0.056444 if path.parent.name == "body" else 0.01
        assert float(metadata["unit"]) == units.get(path.stem, usual), path
        assert ("up" in metadata) == (path.stem in ["fair_dab", "video2bvh_dance"]), path
        assert "bvh.positions" not in metadata, path
