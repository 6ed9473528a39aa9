"""What float32 rounds off a source's numbers is in the bound, and does not change the coding."""

import json

import numpy as np
import pytest

BVH = """HIERARCHY
ROOT Hips
{{
OFFSET 0 0 0
CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
End Site
{{
OFFSET 0 1 0
}}
}}
MOTION
{frames}
Frame Time: 0.04
"""


def stream_of(plug, name):
    (stream,) = json.loads(plug("info", "--json", name).stdout)["streams"]
    return stream


# A file that states no length is read a second at a time, so its bound grows as it goes.
@pytest.mark.parametrize("frames", ["Frames: 100", ""])
@pytest.mark.parametrize("distance", [5_000, 4_512_345])
def test_the_bound_holds_for_a_far_bvh_joint(plug, tmp_path, frames, distance):
    places = np.round(np.linspace(0, distance, 100) + np.sin(np.arange(100)), 6)
    rows = "".join(f"{x:.6f} 1 0 0 0 {10 * i}\n" for i, x in enumerate(places))
    (tmp_path / "in.bvh").write_text(BVH.format(frames=frames) + rows)

    said = plug("convert", "in.bvh", "--unit", "1", "-o", "a.plm").stderr
    plug("convert", "a.plm", "-o", "back.bvh")

    back = np.loadtxt((tmp_path / "back.bvh").read_text().splitlines()[-100:])
    error = np.abs(back[:, 0] - places).max()
    bound = stream_of(plug, "a.plm")["distance_tolerance"]
    assert 0.0001 < error <= bound < distance * 3e-7
    assert "within 0.001 and 0.1 mm" not in said
    assert back[:, 5] == pytest.approx(10 * np.arange(100), abs=2)


def test_the_bound_holds_for_a_far_json_node(plug, tmp_path):
    places = [54321.123456, 54322.654321]
    moves = {"a.translation": {"kind": "translation", "node": 0}}
    header = {"version": 1, "rate": 25, "nodes": [{"name": "a"}], "properties": moves}
    frames = {str(i): {"a.translation": [x, 0, 0]} for i, x in enumerate(places)}
    (tmp_path / "in.json").write_text(json.dumps({"header": header, "frames": frames}))

    plug("convert", "in.json", "-o", "a.plm")
    plug("convert", "a.plm", "-o", "back.csv")

    back = np.loadtxt(tmp_path / "back.csv", delimiter=",", skiprows=1)[:, 1]
    error = np.abs(back - places).max()
    assert 0.0001 < error <= stream_of(plug, "a.plm")["distance_tolerance"] < 0.01


def test_one_rounded_column_does_not_tighten_the_default_limits(plug, tmp_path):
    rows = "".join(f"{i / 10},{1000 + 900 * np.sin(i):.7f},{i / 7},0,0\n" for i in range(50))
    (tmp_path / "in.csv").write_text("time,pixel,a.tx,a.ty,a.tz\n" + rows)

    plug("convert", "in.csv", "-o", "a.plm")

    stream = stream_of(plug, "a.plm")
    assert 0.001 < stream["tolerance"] < 0.0013 and stream["distance_tolerance"] == 0.0001
    assert "rounded" not in stream["metadata"]


@pytest.mark.parametrize("tolerance, status", [(0, 1), (0.01, 1), (1, 0)])
def test_a_decoder_accepts_rounding_within_its_tolerance(launch, tmp_path, tolerance, status):
    (tmp_path / "in.csv").write_text("time,a\n0,0.001\n1,9000000.123\n")
    line = f"filesrc location=in.csv ! plugcsvdec tolerance={tolerance} ! plugjsonenc ! fdsink"
    result = launch(line, status=None)

    assert (result.returncode != 0) == status
    if status == 0:
        back = json.loads(result.stdout)
        assert abs(back["frames"]["1"]["a"] - 9000000.123) <= back["header"]["bound"]["tolerance"]


@pytest.mark.parametrize("output", [("-o", "a.plm"), ("--to", "curves", "-o", "a.json")])
@pytest.mark.parametrize(
    "heading, rest, option",
    [("a", "", "--tolerance"), ("a.tx,a.ty,a.tz", ",0,0", "--distance-tolerance")],
)
def test_a_loose_tolerance_covers_a_wide_column(plug, tmp_path, heading, rest, option, output):
    (tmp_path / "in.csv").write_text(f"time,{heading}\n0,0.001{rest}\n1,9000000.123{rest}\n")

    assert option in plug("convert", "in.csv", option, "0.01", *output, status=1).stderr
    plug("convert", "in.csv", option, "1", *output)
    plug("convert", output[-1], "-o", "back.csv")

    back = np.loadtxt(tmp_path / "back.csv", delimiter=",", skiprows=1)[:, 1]
    bound = stream_of(plug, output[-1])[option[2:].replace("-", "_")]
    assert np.abs(back - [0.001, 9000000.123]).max() <= bound < 1.3
