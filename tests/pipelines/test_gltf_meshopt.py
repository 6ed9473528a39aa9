"""A file that gltfpack has compressed is read as the one that it packs without compression."""

import json
import shutil

import numpy as np
import pytest
from gltf_clips import Clip, turn
from gltf_edits import Editable
from takes import read_table

pytestmark = pytest.mark.skipif(shutil.which("gltfpack") is None, reason="needs gltfpack")


@pytest.fixture
def pack(run, plug, tmp_path):
    """Packs in.glb as plain.glb and small.gltf."""

    def both():
        for name, *options in ["plain.glb"], ["small.gltf", "-cc"]:
            run("gltfpack", "-i", "in.glb", "-o", name, "-kn", "-ar", "16", *options)
        if "built without meshoptimizer" in plug("info", "small.gltf", status=None).stderr:
            pytest.skip("needs meshoptimizer")
        return json.loads((tmp_path / "small.gltf").read_text())

    return both


@pytest.fixture
def packed(pack, tmp_path):
    times = np.arange(31) / 30
    clip = Clip().channel(0, "translation", times, np.sin(np.outer(times, [1, 2, 3])))
    clip.channel(1, "rotation", times, [turn([1, 2, 3], 300 * time) for time in times])
    clip.json["scenes"] = [{"nodes": [0]}]
    clip.write(tmp_path / "in.glb")
    return pack()


def extensions(document):
    return [view["extensions"]["EXT_meshopt_compression"] for view in document["bufferViews"]]


def test_keys_are_decoded(packed, plug, tmp_path):
    plug("convert", "plain.glb", "-o", "plain.csv")
    plug("convert", "small.gltf", "-o", "small.csv")
    plain, small = (read_table(tmp_path / name) for name in ("plain.csv", "small.csv"))

    assert {"QUATERNION", "EXPONENTIAL"} <= {part.get("filter") for part in extensions(packed)}
    # The filter may negate a quaternion.
    for name in plain:
        assert np.abs(small[name]) == pytest.approx(np.abs(plain[name]), abs=2e-4)


@pytest.mark.parametrize("lost", ["the copy", "the compressed data"])
def test_either_of_two_copies_is_enough(packed, run, plug, tmp_path, lost):
    run("gltfpack", "-i", "in.glb", "-o", "both.gltf", "-cf")
    plug("convert", "both.gltf", "-o", "whole.csv")
    if lost == "the copy":
        (tmp_path / "both.fallback.bin").unlink()
    else:
        (tmp_path / "both.bin").write_bytes(bytes((tmp_path / "both.bin").stat().st_size))
    plug("convert", "both.gltf", "-o", "part.csv")

    assert (tmp_path / "part.csv").read_text() == (tmp_path / "whole.csv").read_text()


def test_a_posed_character_keeps_its_bind_pose(pack, character, launch, plug, tmp_path):
    model = Editable(character)
    del model.json["extensions"], model.json["extensionsUsed"]
    model.node("leftUpperLeg")["rotation"] = turn([0, 1, 0], 60)
    model.node("spine")["rotation"] = turn([0, 1, 0], -25)
    model.save(tmp_path / "in.glb")
    pack()
    launch("plugtestsrc num-buffers=5 ! plugjsonenc ! filesink location=walk.json")
    for name in "plain.glb", "small.gltf":
        plug("convert", "walk.json", "--character", name, "-o", f"{name[:5]}.csv")
    plain, small = (read_table(tmp_path / name) for name in ("plain.csv", "small.csv"))

    for name in plain:
        assert small[name] == pytest.approx(plain[name], abs=1e-4)


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"count": 2**32 - 1}, "count does not fit"),
        ({"count": 1}, "damaged"),
        ({"byteLength": 2**31}, "past the end of buffers[0]"),
        ({"byteStride": 260}, "byteStride"),
        ({"byteStride": 12, "filter": "QUATERNION"}, "byteStride"),
        ({"mode": "TRIANGLES"}, "mode"),
        ({"byteOffset": 1, "byteLength": 40}, "too new"),
    ],
)
def test_bad_data_is_refused(packed, plug, tmp_path, change, cause):
    extensions(packed)[0].update(change)
    (tmp_path / "bad.gltf").write_text(json.dumps(packed))
    message = plug("convert", "bad.gltf", "-o", "a.plm", status=1).stderr

    assert "bufferViews[0].extensions.EXT_meshopt_compression" in message and cause in message
