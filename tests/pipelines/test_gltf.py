"""pluggltfenc, read back by a glTF reader of the tests' own."""

import json
import math

import numpy as np
import pytest
from glb import Glb, json_worlds

# The origin of a node, and a point 3 cm along each axis.
SHELL = np.array([[0, 0, 0, 1], [0.03, 0, 0, 1], [0, 0.03, 0, 1], [0, 0, 0.03, 1]]).T


@pytest.fixture
def export(tmp_path, launch):
    """Writes a .glb with a stream for each Plug JSON document."""

    def export_documents(*documents, options=""):
        line = f"pluggltfenc name=gltf {options} ! filesink location=out.glb"
        for number, document in enumerate(documents):
            (tmp_path / f"s{number}.json").write_text(json.dumps(document))
            line += f" filesrc location=s{number}.json ! plugjsondec ! gltf."
        launch(line)
        return Glb(tmp_path / "out.glb")

    return export_documents


@pytest.fixture
def pattern(tmp_path, launch):
    def make(name):
        launch(
            f"plugtestsrc pattern={name} num-buffers=90 ! application/x-plug-raw,framerate=120/1 "
            "! plugjsonenc ! filesink location=pattern.json"
        )
        return json.loads((tmp_path / "pattern.json").read_text())

    return make


def worst_distance(glb, document):
    worst = 0
    for number, frame in document["frames"].items():
        fitted = glb.worlds(int(number) / document["header"]["rate"])
        for name, world in json_worlds(document, frame).items():
            worst = max(worst, np.linalg.norm((fitted[name] - world) @ SHELL, axis=0).max())
    return worst


def count_keys(glb):
    return sum(len(times) for _, _, times, _ in glb.channels)


@pytest.mark.parametrize("cubic", [False, True])
@pytest.mark.parametrize("distance", [0.0001, 0.005])
def test_fitted_keys_keep_the_bound_in_world_space(export, pattern, cubic, distance):
    walk = pattern("avatar")
    glb = export(walk, options=f"distance-tolerance={distance} cubic={cubic}")
    assert distance / 20 < worst_distance(glb, walk) <= distance
    assert count_keys(glb) < 0.8 * 90 * len(glb.channels)
    assert cubic == any(kind == "CUBICSPLINE" for _, kind, _, _ in glb.channels)


def test_the_skin_binds_every_node_at_rest(export, pattern):
    walk = pattern("avatar")
    glb = export(walk | {"frames": {}})
    (skin,) = glb.json["skins"]
    names = [glb.nodes[joint]["name"] for joint in skin["joints"]]
    assert names == [node["name"] for node in walk["header"]["nodes"]]
    for name, inverse in zip(names, glb.accessor(skin["inverseBindMatrices"])):
        assert glb.worlds(0)[name] @ inverse.reshape(4, 4).T == pytest.approx(np.eye(4), abs=1e-6)


def test_scalars_are_named_morph_targets(export):
    rows = [{f"口 {n}": math.sin(i / 40 + n) for n in range(300)} for i in range(30)]
    glb = export(rows)
    for number, row in enumerate(rows):
        assert glb.weights(number / 30) == pytest.approx(row, abs=0.001)


def test_streams_share_one_timeline(export):
    late = {"header": {"rate": 10}, "curves": {"b": [[7, 0], [17, 1]]}}
    glb = export({"a": [[0, 0], [60, 1]]}, late)
    assert len(glb.json["animations"]) == 1
    assert glb.weights(1.2) == pytest.approx({"a": 0.6, "b": 0.5}, abs=0.001)


@pytest.mark.parametrize("options", ["", "cubic=true"])
def test_gaps_discrete_values_and_missing_values_are_held(export, options):
    header = {"rate": 10, "gaps": [[0.2, 1]], "properties": {"mode": {"kind": "discrete"}}}
    frames = {0: {"a": 0.25, "mode": 1}, 1: {"a": "NaN", "mode": 5}, 10: {"a": 1, "mode": 2}}
    glb = export({"header": header, "frames": frames}, options=options)
    for time, a, mode in [(0.05, 0.25, 1), (0.99, 0.25, 5), (1, 1, 2)]:
        assert glb.weights(time) == pytest.approx({"a": a, "mode": mode}, abs=0.001)


def test_a_node_that_changes_parent_stays_where_it_is_in_the_world(export):
    header = {
        "rate": 30,
        "nodes": [
            {"name": "hand", "translation": [1, 2, 3], "rotation": [0, 0.6, 0, 0.8]},
            {"name": "cup", "translation": [0.5, 0, 0]},
            {"name": "spoon", "parent": 1, "translation": [0, 0.1, 0]},
        ],
        "properties": {"p": {"kind": "discrete", "node": 1, "name": "parent"}},
    }
    document = {"header": header, "frames": {i: {"p": 0 if i > 4 else -1} for i in range(10)}}
    assert worst_distance(export(document), document) <= 0.0001


def test_it_links_like_any_encoder_and_takes_a_change_of_header(tmp_path, launch):
    (tmp_path / "a.json").write_text("{'a': [[0, 0], [29, 1]]}")
    (tmp_path / "b.json").write_text("{'b': [[0, 1], [29, 1]]}")
    launch(
        "concat name=both ! pluggltfenc ! filesink location=out.glb "
        "filesrc location=a.json ! plugjsondec ! both. "
        "filesrc location=b.json ! plugjsondec ! both."
    )
    glb = Glb(tmp_path / "out.glb")
    assert glb.weights(29 / 30) == pytest.approx({"a": 1, "b": 0}, abs=0.001)
    assert glb.weights(1.5) == pytest.approx({"a": 0, "b": 1}, abs=0.001)


def test_an_hour_at_an_ntsc_rate_ends_on_time(export):
    glb = export({"header": {"rate": [30000, 1001]}, "curves": {"a": [[0, 0], [107892, 1]]}})
    ((_, _, times, _),) = glb.channels
    assert times == pytest.approx([0, 3599.9964], abs=0.0002)
