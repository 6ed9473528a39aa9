"""Clips in glTF, VRM and VRMA files become streams that move as glTF says."""

import json
import re
import runpy

import numpy as np
import pytest
from conftest import SHARED
from glb import Glb, json_worlds, matrix, sample
from gltf_clips import Clip, cubic, distance, slide, turn
from takes import info, names_in, read_table, streams


def printed_bound(result):
    found = re.search(r"error within (\S+) and (\S+) mm", result.stdout + result.stderr)
    return float(found[1]), float(found[2]) / 1000


@pytest.fixture
def table(plug, tmp_path):
    """The frames of a clip, by column."""

    def read(clip, *options):
        plug("convert", clip.write(tmp_path / "a.glb"), *options, "-o", "a.csv", "--force")
        return read_table(tmp_path / "a.csv")

    return read


@pytest.fixture
def document(plug, tmp_path):
    def read(clip, name="a.glb"):
        plug("convert", clip.write(tmp_path / name), "-o", "a.json")
        return json.loads((tmp_path / "a.json").read_text())

    return read


def hand_keyed(interpolation):
    """Few keys, at different times in each channel."""
    clip = Clip()
    for node, path, times, values in [
        (0, "rotation", [0, 0.7, 1.3], [turn([0, 0, 1], a) for a in (0, 100, -20)]),
        (1, "rotation", [0.11, 0.5, 0.93], [turn([1, 2, 0], a) for a in (10, -140, 30)]),
        (0, "translation", [0.2, 1.01], [[0, 1, 0], [1, 0.5, 2]]),
        (1, "scale", [0.3, 0.6, 1.2], [[1, 1, 1], [1.5, 0.5, 1], [1, 1, 2]]),
    ]:
        if interpolation == "CUBICSPLINE":
            values = cubic(values, np.random.default_rng(node).normal(size=np.shape(values)))
        clip.channel(node, path, times, values, interpolation)
    return clip


def thrashing():
    """Baked keys on long bones that turn fast. Errors that cancel in two frames do not between."""
    random = np.random.default_rng(3)
    clip = Clip([{"name": name, "translation": [9, 0, 0]} for name in "wxyz"])
    for node in range(3):
        clip.json["nodes"][node]["children"] = [node + 1]
        turns = [turn(random.normal(size=3), 40) for _ in range(30)]
        clip.channel(node, "rotation", np.arange(30) / 24, turns)
    return clip


@pytest.mark.parametrize("kind", ["LINEAR", "STEP", "CUBICSPLINE", "baked"])
def test_the_printed_bound_holds_at_keys_and_between(plug, tmp_path, kind):
    clip = thrashing() if kind == "baked" else hand_keyed(kind)
    plug("convert", clip.write(tmp_path / "a.glb"), "-o", "a.plm")
    # An export that adds no error shows that of the .plm alone.
    _, bound = printed_bound(plug("convert", "a.plm", "--distance-tolerance", 0, "-o", "b.glb"))
    back = Glb(tmp_path / "b.glb")
    keys = np.unique(np.concatenate([channel[3] for channel in clip.channels]))
    times = [*keys, *(keys[1:] - 1e-5), *np.random.default_rng(1).uniform(0, 1.4, 150)]

    assert bound == pytest.approx(0.00012 if kind == "CUBICSPLINE" else 0.0001)
    for time in times:
        found = back.worlds(time)
        in_order = [found[node["name"]] for node in clip.json["nodes"]]
        assert distance(clip.worlds(time), in_order) <= bound, time


def test_cubic_weights_are_within_the_bound_of_the_stream(plug, table, tmp_path):
    clip = Clip()
    clip.mesh(2, ["a", "b"])
    values = cubic([[0, 1], [1, 0.2], [0, 0]], [[3, 0], [0, -2], [1, 1]])
    frames = table(clip.channel(2, "weights", [0, 0.25, 1], values, "CUBICSPLINE"))
    tolerance = streams(plug, "a.glb")["a"]["tolerance"]

    assert 0 < tolerance <= 0.0002
    for time in np.float32(np.linspace(0, 1, 999)):
        found = [np.interp(time, frames["time"], frames[name]) for name in "ab"]
        assert found == pytest.approx(sample(*clip.channels[0][2:], "weights", time), abs=tolerance)


@pytest.mark.parametrize("rate", [12, 24, 30000 / 1001, 120])
def test_baked_keys_are_the_frames(plug, table, rate):
    times = np.round(np.arange(50) / rate, 6)
    values = np.float32(np.random.default_rng(1).normal(size=(50, 3)))
    clip = Clip().channel(0, "translation", times, values)
    # Blender writes two stepped keys, equal but for rounding, for a channel that does not move.
    frames = table(clip.channel(1, "scale", times[[0, -1]], [[1] * 3, [1.0000001] * 3], "STEP"))
    stream = streams(plug, "a.glb")["a"]

    assert frames["time"] == pytest.approx(np.float32(times), abs=2e-9)
    assert (np.float32(frames["upper.ty"]) == values[:, 1]).all()
    assert stream["rate"] == pytest.approx(rate, abs=1e-9)
    assert stream["distance_tolerance"] == 0


@pytest.mark.parametrize("keys, rate", [([0, 7 / 24, 1], 24), ([0, 1], 30), ([0, 0.3141, 1], 30)])
def test_sparse_keys_are_filled_at_the_rate_that_they_fall_on(table, keys, rate):
    frames = table(Clip().channel(0, "translation", keys, np.outer(keys, [1, 0, 0])))

    assert len(frames["time"]) == rate + 1
    assert frames["upper.tx"] == pytest.approx(frames["time"], abs=1e-6)


@pytest.mark.parametrize(
    "times, heights, interpolation",
    [([0, 0.2, 0.4], [0, 1, 2], "STEP"), ([0, 0.2, 0.2, 0.4, 0.4], [0, 0, 1, 1, 2], "LINEAR")],
)
def test_a_step_is_on_its_own_frame_at_a_fixed_rate(table, times, heights, interpolation):
    clip = Clip().channel(0, "translation", times, np.outer(heights, [0, 1, 0]), interpolation)

    assert list(table(clip, "--rate", 10)["upper.ty"]) == [0, 0, 1, 1, 2]


def test_keys_before_zero_are_moved_and_not_lost(plug, table):
    frames = table(Clip().channel(0, "translation", [-0.5, 0.5], [[0, 0, 0], [1, 0, 0]]))

    assert frames["upper.tx"] == pytest.approx(frames["time"], abs=1e-6)
    assert "begins at -0.5 s" in plug("info", "a.glb").stderr


@pytest.mark.parametrize("kind", ["i1", "u1", "<i2", "<u2"])
def test_normalised_accessors(table, kind):
    limits = np.iinfo(kind)
    numbers = np.array([limits.min, 0, 77, limits.max])
    wanted = np.maximum(numbers / limits.max, -1)
    clip = Clip()
    clip.mesh(0, ["w"])
    output = clip.accessor(numbers, kind, normalized=True)
    clip.channel(0, "weights", np.arange(4) / 30, wanted, output=output)

    assert table(clip)["w"] == pytest.approx(wanted, abs=1e-7)


def test_quantised_rotations_are_made_of_unit_length(table):
    clip = Clip()
    output = clip.accessor([[0, 60, 0, 80]], "i1", normalized=True)
    frames = table(clip.channel(0, "rotation", [0], [[0, 0.6, 0, 0.8]], output=output))

    assert [frames["upper.ry"][0], frames["upper.rw"][0]] == pytest.approx([0.6, 0.8], abs=1e-7)


@pytest.mark.parametrize("has_view", [True, False])
def test_sparse_and_interleaved_accessors(table, has_view):
    clip = Clip()
    rows = np.arange(20, dtype="<f4").reshape(4, 5)
    wanted = rows[:, 1:4] * has_view
    wanted[[1, 3]] = [[-1, -2, -3], [-4, -5, -6]]
    indices = {"bufferView": clip.view(np.uint8([9, 1, 3])), "byteOffset": 1, "componentType": 5121}
    sparse = {"count": 2, "indices": indices, "values": {"bufferView": clip.view(wanted[[1, 3]])}}
    accessor = {"componentType": 5126, "type": "VEC3", "count": 4, "sparse": sparse}
    if has_view:
        accessor |= {"bufferView": clip.view(rows, byteStride=20), "byteOffset": 4}
    output = clip.add("accessors", accessor)
    frames = table(clip.channel(0, "translation", np.arange(4) / 30, wanted, output=output))

    assert (np.transpose([frames[f"upper.t{axis}"] for axis in "xyz"]) == wanted).all()


def test_matrices_and_the_names_of_nodes(document):
    mirror = matrix([1, 2, 3], turn([1, 1, 0], 70), [0.01, -0.02, 0.01])
    nodes = [
        {"translation": [0, 50, 0], "Name": "keys are case-sensitive"},
        {"name": "twin", "matrix": list(mirror.T.flat), "children": [0]},
        {"name": "twin"},
        {"name": "node_0"},
    ]
    read = document(Clip(nodes).channel(2, "scale", [0], [[2, 2, 2]]), "a.gltf")
    names = [node["name"] for node in read["header"]["nodes"]]
    found = json_worlds(read, read["frames"]["0"])

    assert names == ["node_0#2", "twin", "twin", "node_0"]
    assert distance(mirror @ matrix([0, 50, 0], [0, 0, 0, 1], 1), found["node_0#2"]) < 1e-6


def test_shear_is_reported(plug, tmp_path):
    clip = slide()
    clip.json["nodes"][2] = {"matrix": [1, 0, 0, 0, 0.5, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]}

    assert 'shear in the matrices of nodes (1, beginning with "node_2")' in (
        plug("info", clip.write(tmp_path / "a.glb")).stderr
    )


def test_morph_targets_of_several_meshes(plug, table):
    clip = Clip([{"name": "Teeth"}, {"name": "Head"}, {"name": "Lashes"}])
    clip.mesh(0, ["jawOpen", "mouthLeft"])
    clip.mesh(1, ["jawOpen", "mouthLeft", "blink"], n_targets=4)
    lashes = clip.mesh(2, ["blink"])
    lashes["primitives"][0]["extras"] = lashes.pop("extras")
    clip.channel(0, "weights", [0, 0.5, 1], [[0, 0.5], [0.125, 0.5], [0.25, 0.5]])
    clip.channel(1, "weights", [0, 1], [[0, 0.5, 0, 0], [1, 0.5, 0.75, 0.125]])
    clip.channel(2, "weights", [0, 1], [0, 0.75])
    last = {name: column[-1] for name, column in table(clip).items() if name != "time"}

    assert last == {
        "jawOpen": 1,
        "Teeth.jawOpen": 0.25,
        "mouthLeft": 0.5,
        "blink": 0.75,
        "Head.3": 0.125,
    }
    assert streams(plug, "a.glb")["a"]["metadata"]["face-names"] == "arkit"


def test_copies_of_a_target_whose_keys_were_thinned_apart_are_one_value(plug, table):
    clip = Clip([{"name": "Teeth"}, {"name": "Head"}])
    for node in 0, 1:
        clip.mesh(node, ["jawOpen"])
    clip.channel(0, "weights", [0, 0.5, 1], [0, 0.5018, 1]).channel(1, "weights", [0, 1], [0, 1])

    assert set(table(clip)) == {"time", "jawOpen"}
    assert streams(plug, "a.glb")["a"]["tolerance"] == pytest.approx(0.002)


def test_each_animation_is_a_stream(plug, tmp_path):
    clip = Clip()
    for seconds, name in enumerate(["Walk", None, "Walk", "走る"], 1):
        clip.animation(name)
        clip.channel(0, "translation", [0, seconds**3], [[0, 0, 0], [seconds, 0, 0]])
    plug("convert", clip.write(tmp_path / "pack.gltf"), "-o", "a.plm")
    frames = {name: stream["frames"] for name, stream in streams(plug, "a.plm").items()}

    assert frames == {"Walk": 31, "pack_1": 241, "Walk#2": 811, "走る": 1921}


def test_exports_are_read_back_and_told_apart(plug, launch, tmp_path):
    launch("plugtestsrc num-buffers=60 ! pluggltfenc ! filesink location=a.glb")
    result = plug("convert", "a.glb", "a.glb", "-o", "a.plm", "-o", "b.glb")
    frames = {name: stream["frames"] for name, stream in streams(plug, "a.plm").items()}

    assert frames == {"take": 60, "take#2": 60}
    assert {"take", "take#2"} <= {node["name"] for node in Glb(tmp_path / "b.glb").nodes}
    assert "warning" not in result.stderr


@pytest.mark.parametrize(
    "extension, bones",
    [
        ("VRM", [{"bone": "leftThumbProximal", "node": 2}, {"bone": "jaw", "node": -1}]),
        ("VRMC_vrm", {"leftThumbMetacarpal": {"node": 2}, "tail": {"node": 0}}),
        ("VRMC_vrm_animation", {"leftThumbMetacarpal": {"node": 2}}),
    ],
)
def test_the_bone_map_of_each_kind_of_vrm(document, extension, bones):
    clip = slide()
    clip.json["nodes"][2]["name"] = "upper"
    clip.json["extensions"] = {extension: {"humanoid": {"humanBones": bones}}}
    metadata = document(clip, "a.vrm")["header"]["metadata"]
    stated = {key: value for key, value in metadata.items() if key.startswith("humanoid/")}

    assert stated == {"humanoid/leftThumbMetacarpal": "upper#2"}


def test_expressions_and_gaze_of_a_vrma(plug, table):
    clip = Clip([{"name": "a"}, {"name": "b"}, {"name": "gaze"}])
    presets = {"happy": {"node": 0}, "sad": {"node": 2}}
    expressions = {"preset": presets, "custom": {"smirk": {"node": 1}}}
    vrma = {"expressions": expressions, "lookAt": {"node": 2}}
    clip.json["extensions"] = {"VRMC_vrm_animation": vrma}
    clip.channel(0, "translation", [0, 1], [[0, 7, 7], [1, 7, 7]])
    frames = table(clip.channel(1, "translation", [0], [[0.25, 7, 7]]))

    assert frames["happy"] == pytest.approx(frames["time"], abs=1e-6)
    assert set(frames["smirk"]) == {0.25} and "sad" not in frames
    assert streams(plug, "a.glb")["a"]["metadata"]["look-at"] == "gaze"


def test_a_file_with_no_animation_is_its_rest_pose(plug, tmp_path):
    (tmp_path / "in").mkdir()
    Clip().write(tmp_path / "in/me.vrm")
    result = plug("convert", "in/me.vrm", "--out-dir", "out")

    assert "has no animation" in result.stderr
    assert streams(plug, "out/me.plm")["me"]["frames"] == 1
    assert "upper, lower, hand" in plug("info", "in/me.vrm").stdout


def test_the_element_finds_the_buffer_beside_the_file(launch, tmp_path):
    (tmp_path / "in").mkdir()
    clip = slide()
    clip.write(tmp_path / "in/a.gltf", "a.bin")
    (tmp_path / "in/a.bin").write_bytes(clip.data)
    launch("filesrc location=in/a.gltf ! pluggltfdec ! plugcsvenc ! filesink location=a.csv")

    assert read_table(tmp_path / "a.csv")["upper.tx"] == pytest.approx(np.arange(31) / 30)
    with open(tmp_path / "in/a.gltf") as file:
        piped = launch("fdsrc ! pluggltfdec ! fakesink", stdin=file, cwd=tmp_path / "in", status=1)
    assert "the folder of the glTF file is not known" in piped.stderr


def test_an_archive_counts_a_buffer_as_part_of_its_file(plug, tmp_path):
    (tmp_path / "in/data").mkdir(parents=True)
    clip = slide()
    clip.mesh(2, ["unused"])
    clip.write(tmp_path / "in/a.gltf", "data/keys.bin")
    (tmp_path / "in/data/keys.bin").write_bytes(clip.data)
    (tmp_path / "in/a.bin").write_bytes(bytes(range(256)))
    messages = plug("convert", "in", "--out-dir", "out").stderr

    assert names_in(tmp_path / "out") == ["a.plm"]
    assert messages.count("not the meshes (1)") == 1
    assert "a.bin (256 bytes) is left out" in messages and "keys.bin" not in messages
    assert [file["name"] for file in info(plug, "out/a.plm")["sources"]] == ["a.gltf", "keys.bin"]
    assert "is up to date" in plug("convert", "in", "--out-dir", "out").stdout

    (tmp_path / "in/data/keys.bin").write_bytes(np.float32(2).tobytes() + clip.data[4:])
    assert "is not what this source" in plug("convert", "in", "--out-dir", "out", status=1).stderr


def test_every_real_clip_comes_back_within_the_printed_bound(plug, corpus, checker, tmp_path):
    gltf = runpy.run_path(SHARED / "tools/gltf_pose.py")["Gltf"]
    paths = [path for kind in ("glb", "gltf", "vrma") for path in corpus.glob(f"clips/*.{kind}")]

    assert paths
    for path in paths:
        source = gltf(path)
        plug("convert", path, "-o", "a.plm", "--force")
        for index, name in zip(range(len(source.animations)), streams(plug, "a.plm")):
            result = plug("convert", "a.plm", "--stream", name, "-o", "b.glb", "--force")
            tolerance, bound = printed_bound(result)
            keys = source.key_times(index)
            times = [*keys, *np.random.default_rng(1).uniform(0, keys[-1], 500)]
            wanted, found = source.pose(times, index), gltf(tmp_path / "b.glb").pose(times)

            assert name == source.animations[index].get("name", path.stem)
            assert distance(wanted.world, found.world[:, : len(source.nodes)]) <= bound, path
            for node, weights in wanted.weights.items():
                if any(np.ptp(curve) for curve in weights.values()):
                    (back,) = found.weights.values()
                    error = np.array([*weights.values()]) - [*back.values()]
                    assert abs(error).max() <= tolerance, (path, node)
