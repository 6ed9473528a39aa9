"""pluggltfenc with a character, read back by a glTF reader of the tests' own."""

import base64
import copy
import json

import numpy as np
import pytest
from glb import json_worlds, matrix
from gltf_edits import Editable, turn, weights_document

WALK = "plugtestsrc num-buffers=20 ! application/x-plug-raw,framerate=10/1"
TIMES = np.arange(0, 20, 3) / 10
PNG = b"\x89PNG\r\n\x1a\n and so on"


@pytest.fixture
def vrm(character):
    return Editable(character)


@pytest.fixture
def plain(vrm):
    """The same character with no VRM extension."""
    del vrm.json["extensions"], vrm.json["extensionsUsed"]
    return vrm


@pytest.fixture
def perform(tmp_path, launch):
    def walk(model, options="", source=WALK):
        path = model.save(tmp_path / "in.glb").name if isinstance(model, Editable) else model
        launch(
            f"{source} ! plugretarget character={path} {options} ! "
            f"pluggltfenc character={path} {options} ! filesink location=out.glb"
        )
        return Editable(tmp_path / "out.glb")

    return walk


@pytest.fixture
def express(tmp_path, run):
    """Writes weights on a character as they are. Returns the file and the warnings."""

    def write(model, frames, **metadata):
        model.save(tmp_path / "in.vrm")
        (tmp_path / "face.json").write_text(weights_document(frames, **metadata))
        line = "filesrc location=face.json ! plugjsondec ! pluggltfenc character=in.vrm"
        result = run("gst-launch-1.0", *line.split(), "!", "filesink", "location=out.glb")
        return Editable(tmp_path / "out.glb"), result.stdout + result.stderr

    return write


def worst_gap(a, b):
    return max(np.abs(a.skin(time) - b.skin(time)).max() for time in TIMES)


def test_keys_keep_the_bound_on_the_characters_nodes(vrm, perform, launch, tmp_path):
    """A long staff in a hand never moves on it, and magnifies every error above."""
    vrm.node("rightHand")["children"].append(len(vrm.nodes))
    vrm.nodes.append({"name": "staff", "scale": [2] * 3, "children": [len(vrm.nodes) + 1]})
    vrm.nodes.append({"name": "tip", "translation": [0, 10, 0]})
    fast = "plugtestsrc num-buffers=60 ! application/x-plug-raw,framerate=240/1"
    glb = perform(vrm, source=fast)
    launch(f"{fast} ! plugretarget character=in.glb ! plugjsonenc ! filesink location=frames.json")
    document = json.loads((tmp_path / "frames.json").read_text())

    assert np.abs(glb.skin(0) - glb.skin(0.2)).max() > 0.05
    for number, frame in document["frames"].items():
        fitted = glb.worlds(int(number) / 240)
        for name, world in json_worlds(document, frame).items():
            assert np.linalg.norm(fitted[name][:3, 3] - world[:3, 3]) < 1.01e-4


def test_everything_else_is_kept(vrm, perform):
    sampler = {"input": vrm.add([[0]], "SCALAR"), "output": vrm.add([[0, 1, 0]], "VEC3")}
    channel = {"sampler": 0, "target": {"node": vrm.index("Body"), "path": "translation"}}
    own = {"name": "idle", "samplers": [sampler | {"interpolation": "STEP"}], "channels": [channel]}
    vrm.json["animations"] = [own]
    vrm.json["extras"] = {"id": 2**70 + 1, "顔": [None, True, 1.0, -1e-300, 'a"\\\n', {}, []]}
    vrm.json["bufferViews"][0]["extensions"] = {"X_other": {"buffer": 7}}
    after = perform(vrm)

    assert [animation["name"] for animation in after.json["animations"]] == ["avatar", "idle"]
    assert after.json["animations"][1] == own
    assert after.buffer.startswith(vrm.buffer)
    assert repr(after.json["extras"]) == repr(vrm.json["extras"])
    for key, before in vrm.json.items():
        if key in ("accessors", "bufferViews"):
            assert after.json[key][: len(before)] == before
        elif key not in ("animations", "buffers"):
            assert after.json[key] == before


def test_a_gltf_with_several_buffers_becomes_one_file(vrm, perform, tmp_path):
    expected = perform(vrm)
    document = copy.deepcopy(vrm.json)
    fallback = {"byteLength": 4000, "extensions": {"EXT_meshopt_compression": {"fallback": True}}}
    packed = {"buffer": 2, "byteOffset": 1, "byteLength": 4, "byteStride": 4, "count": 9}
    document["buffers"] = [
        {"byteLength": 3, "uri": "data:;base64," + base64.b64encode(b"odd").decode()},
        fallback,
        {"byteLength": 5, "uri": "packed.bin"},
        {"byteLength": len(vrm.buffer), "uri": "the%20mesh.bin"},
    ]
    for view in document["bufferViews"]:
        view["buffer"] = 3
    compressed = {"buffer": 1, "byteOffset": 8, "byteLength": 36}
    document["bufferViews"].append(compressed | {"extensions": {"EXT_meshopt_compression": packed}})
    document["images"] = [{"name": "skin", "uri": "skin.jpg"}, {"uri": "lost.png"}]
    for name, data in ("packed.bin", b"-pack"), ("the mesh.bin", vrm.buffer), ("skin.jpg", PNG):
        (tmp_path / name).write_bytes(data)
    (tmp_path / "me.gltf").write_text(json.dumps(document))
    glb = perform("me.gltf")

    def content(view):
        assert view["buffer"] == 0
        return glb.buffer[view["byteOffset"] :][: view["byteLength"]]

    view = glb.json["bufferViews"][len(document["bufferViews"]) - 1]
    image, lost = glb.json["images"]
    assert worst_gap(glb, expected) == 0
    assert glb.json["buffers"] == [{"byteLength": len(glb.buffer)}, fallback]
    assert view.items() > compressed.items()
    assert content(view["extensions"]["EXT_meshopt_compression"]) == b"pack"
    assert content(glb.json["bufferViews"][image.pop("bufferView")]) == PNG
    assert (image, lost) == ({"name": "skin", "mimeType": "image/png"}, {"uri": "lost.png"})


def test_an_image_outside_the_folder_is_not_embedded(vrm, launch, tmp_path):
    (tmp_path / "private.png").write_bytes(PNG)
    (tmp_path / "model").mkdir()
    vrm.json["images"] = [{"uri": "../private.png"}]
    vrm.save(tmp_path / "model" / "me.glb")
    line = "plugtestsrc pattern=face num-buffers=1 ! pluggltfenc character=model/me.glb"
    result = launch(f"{line} ! fakesink", status=1)

    assert 'me.glb: images[0]: "../private.png" is not read' in result.stderr


def test_an_animated_matrix_becomes_its_parts(vrm, perform):
    expected = perform(vrm)
    for node in vrm.nodes:
        moved = matrix(node.pop("translation", [0, 0, 0]), [0, 0, 0, 1], [1, 1, 1])
        node["matrix"] = moved.T.ravel().tolist()
    glb = perform(vrm)
    animated = {target["node"] for target, *_ in glb.channels}

    assert 10 < len(animated) < len(glb.nodes)
    assert {i for i, node in enumerate(glb.nodes) if "matrix" not in node} == animated
    for node in glb.nodes:
        node.setdefault("translation", node.get("matrix", [0] * 16)[12:15])
    assert worst_gap(glb, expected) < 1e-6


def stride(model):
    model.node("hips").update(rotation=turn("y", 20), translation=[0.1, 0.88, 0.4])
    for name, axis, degrees in (
        ("leftUpperLeg", "x", -35),
        ("rightLowerLeg", "x", 60),
        ("spine", "y", -25),
        ("leftUpperArm", "z", -70),
        ("rightHand", "x", 40),
        ("leftIndexProximal", "z", -50),
        ("leftEye", "y", 15),
    ):
        model.node(name)["rotation"] = turn(axis, degrees)


def quantise(model):
    model.move_mesh_space(matrix([800, 0, 200], [0, 0, 0, 1], [1000] * 3))


def in_centimetres_along_z(model):
    """As an FBX leaves it: the joints and the mesh are in the space of a turned, scaled root."""
    into = np.linalg.inv(matrix([0, 0, 0], turn("x", 90), [0.01] * 3))
    model.move_mesh_space(into)
    model.set_inverse_binds(into @ model.inverse_binds())
    for node in model.nodes:
        node["translation"] = (into[:3, :3] @ node.get("translation", [0, 0, 0])).tolist()
    model.add_root(rotation=turn("x", 90), scale=[0.01] * 3)


def split_skin(model):
    """A second skin, in a space of its own, alone knows the left arm."""
    skin, matrices = model.json["skins"][0], model.inverse_binds()
    arm = [model.index(name) for name in ("chest", "leftUpperArm")]
    model.json["skins"].append({"joints": arm})
    model.set_inverse_binds(matrices[arm] @ matrix([1, 2, 3], turn("z", 30), [2] * 3), skin=1)
    model.json["scenes"][0]["nodes"].append(len(model.nodes))
    model.nodes.append({"name": "Sleeve", "mesh": 0, "skin": 1})
    matrices[skin["joints"].index(arm[1])] = 0
    model.set_inverse_binds(matrices)


@pytest.mark.parametrize("change", [None, quantise, in_centimetres_along_z, split_skin])
def test_a_character_in_mid_stride_moves_as_its_twin(plain, perform, change):
    twin = perform(plain)
    if change:
        change(plain)
    stride(plain)
    glb = perform(plain)

    assert glb.nodes == plain.nodes
    if change is split_skin:
        glb.set_inverse_binds(twin.inverse_binds())
    assert worst_gap(glb, twin) < 1e-3


@pytest.mark.parametrize("has_hat", [False, True])
def test_meshes_that_follow_no_bone_are_reported(plain, plug, perform, tmp_path, has_hat):
    perform(plain)
    del plain.node("Body")["skin"]
    if has_hat:
        plain.node("head").setdefault("children", []).append(len(plain.nodes))
        plain.nodes.append({"name": "Hat", "mesh": 0})
    plain.save(tmp_path / "loose.glb")

    for name, is_loose in ("in.glb", False), ("loose.glb", not has_hat):
        said = plug("convert", "out.glb", "--character", name, "-o", "a.glb", "--force").stderr
        assert ("none of its meshes follows a bone" in said) == is_loose


def test_keys_a_float_apart_survive_retargeting(character, plug, perform, tmp_path):
    glb = perform(Editable(character))
    times = np.float32([1.04305, np.nextafter(np.float32(1.04305), np.float32(2)), 1.5])
    places = glb.add([[0, 1, 0], [0, 1, 1], [0, 1, 1]], "VEC3")
    target = {"node": glb.index("hips"), "path": "translation"}
    samplers = [{"input": glb.add(times, "SCALAR"), "output": places}]
    channels = [{"sampler": 0, "target": target}]
    glb.json["animations"] = [{"samplers": samplers, "channels": channels}]
    glb.save(tmp_path / "jump.glb")

    said = plug("convert", "jump.glb", "--character", character, "--feet=free", "-o", "a.glb")
    assert "too near" not in said.stderr
    before, after = (Editable(tmp_path / "a.glb").worlds(t)["hips"][2, 3] for t in times[:2])
    assert after - before == pytest.approx(1, abs=0.01)


def test_bind_matrices_that_cannot_be_read_are_reported(plain, plug, perform, tmp_path):
    perform(plain)
    plain.json["accessors"][plain.json["skins"][0]["inverseBindMatrices"]]["byteOffset"] = 64
    plain.save(tmp_path / "bad.glb")

    for words in ["bad.glb"], ["out.glb", "--character", "bad.glb"]:
        warning = plug("convert", *words, "-o", "a.plm", "--force").stderr
        assert "skins[0] is bound in cannot be read" in warning and "past the end" in warning


@pytest.mark.parametrize("nonsense", [np.eye(4), np.zeros((4, 4)), np.diag([1e-9, 1e-9, 1e-9, 1])])
@pytest.mark.parametrize("joints", [slice(None), slice(7, 8)])
def test_senseless_bind_matrices_are_ignored(plain, perform, nonsense, joints):
    twin = perform(plain)
    matrices = plain.inverse_binds()
    matrices[joints] = nonsense
    plain.set_inverse_binds(matrices)
    glb = perform(plain)

    glb.set_inverse_binds(twin.inverse_binds())
    assert worst_gap(glb, twin) < 1e-3


@pytest.mark.parametrize("root", [{"translation": [0, -0.95, 0]}, {"rotation": turn("x", 90)}])
def test_a_character_is_stood_on_the_floor(plain, perform, root):
    twin = perform(plain)
    plain.add_root(**root)

    assert worst_gap(perform(plain), twin) < 1e-3


def test_a_bone_map_overrules_a_vrm(vrm, perform, tmp_path):
    def turns_spine(glb):
        return any(target["node"] == vrm.index("spine") for target, *_ in glb.channels)

    (tmp_path / "map.json").write_text('{"character": {"spine": ""}}')
    assert turns_spine(perform(vrm))
    assert not turns_spine(perform(vrm, "bone-map=map.json"))


def test_a_shape_moves_on_every_mesh_and_the_others_keep_their_weights(vrm, express):
    names = vrm.json["meshes"][0]["extras"]["targetNames"]
    teeth = copy.deepcopy(vrm.json["meshes"][0]) | {"weights": [0.25] * len(names)}
    teeth["extras"]["targetNames"] = names[::-1]
    vrm.json["meshes"].append(teeth)
    vrm.nodes += [{"mesh": 1}, {"mesh": 1, "weights": [0.5] * len(names)}, {"mesh": 1}]
    vrm.json["scenes"][0]["nodes"] += [len(vrm.nodes) - 3, len(vrm.nodes) - 2]
    glb, warnings = express(vrm, [{"jawOpen": 0, "heartRate": 60}, {"jawOpen": 1.25}])
    body, shared, own, hidden = (part.get("weights") for part in glb.parts(0.1)[-4:])

    for weights, default in (body, 0), (shared[::-1], 0.25), (own[::-1], 0.5):
        expected = [1.25 if name == "jawOpen" else default for name in names]
        assert weights == pytest.approx(expected, abs=1e-3)
    assert hidden is None
    assert 'of their names: "heartRate"' in warnings


def test_expressions_follow_the_rules_of_vrm(vrm, express):
    def binding(*shapes, weight=1, **rules):
        names = vrm.json["meshes"][0]["extras"]["targetNames"]
        bind = {"node": vrm.index("Body"), "weight": weight}
        return {"morphTargetBinds": [bind | {"index": names.index(s)} for s in shapes], **rules}

    vrm.json["extensions"]["VRMC_vrm"]["expressions"]["preset"] = {
        "aa": binding("jawOpen", weight=0.5),
        "ou": binding("mouthPucker"),
        "blink": binding("eyeBlinkLeft", "eyeBlinkRight"),
        "blinkLeft": binding("eyeBlinkLeft"),
        "blinkRight": binding("eyeBlinkRight", isBinary=True),
        "happy": binding("mouthSmileLeft", "mouthSmileRight", overrideBlink="blend"),
        "surprised": binding("browInnerUp", isBinary=True, overrideMouth="block"),
        "sad": {"textureTransformBinds": [{"material": 0, "offset": [0.5, 0]}]},
    }
    smile = {"mouthSmileLeft": 0.25, "mouthSmileRight": 0.25}
    cases = [
        ({"aa": 3, "ou": -1}, {"jawOpen": 0.5}),
        ({"blink": 0.25, "blinkLeft": 0.5}, {"eyeBlinkLeft": 0.75, "eyeBlinkRight": 0.25}),
        ({"blinkRight": 0.6}, {"eyeBlinkRight": 1}),
        ({"happy": 0.25, "blinkLeft": 0.8, "blinkRight": 1}, {"eyeBlinkLeft": 0.6, **smile}),
        ({"surprised": 0.5, "ou": 0.5, "sad": 1}, {"mouthPucker": 0.5}),
        ({"surprised": 0.6, "ou": 0.5}, {"browInnerUp": 1}),
    ]
    glb, warnings = express(vrm, [given for given, _ in cases])

    for frame, (_, expected) in enumerate(cases):
        weights = glb.weights(frame / 10)
        assert weights == pytest.approx(dict.fromkeys(weights, 0) | expected, abs=1e-3)
    assert '(a .vrma plays it): "sad"' in warnings


@pytest.mark.parametrize("targets, moved", [("shapes", "aa"), ("expressions", "jawOpen")])
def test_vrm0_presets_and_a_shape_of_the_same_name(vrm, express, targets, moved):
    names = vrm.json["meshes"][0]["extras"]["targetNames"]
    bones = vrm.json["extensions"].pop("VRMC_vrm")["humanoid"]["humanBones"]
    bind = {"mesh": 0, "index": names.index("jawOpen"), "weight": 100}
    listed = [{"bone": bone, **node} for bone, node in bones.items() if "Thumb" not in bone]
    vrm.json["extensions"]["VRM"] = {
        "humanoid": {"humanBones": listed},
        "blendShapeMaster": {"blendShapeGroups": [{"presetName": "a", "binds": [bind]}]},
    }
    names[0] = "aa"
    glb, _ = express(vrm, [{"aa": 0.5}], **{"face-targets": targets})

    assert {name: weight for name, weight in glb.weights(0).items() if weight} == {moved: 0.5}


def test_refusals_say_what_to_do(character, launch, tmp_path):
    def refusal(line):
        return launch(f"{line} ! fakesink", status=None).stderr

    (tmp_path / "me.fbx").write_bytes(b"Kaydara FBX Binary  \0\x1a\0")
    (tmp_path / "box.gltf").write_text('{"asset": {"version": "2.0"}, "nodes": [{}]}')
    (tmp_path / "face.json").write_text(weights_document([{"jawOpen": 1}]))
    face = "filesrc location=face.json ! plugjsondec"
    body = "plugtestsrc num-buffers=1 ! plugjsonenc ! plugjsondec"

    assert "put plugretarget ahead" in refusal(f"{body} ! pluggltfenc character=me.vrm")
    assert "plugmerge" in refusal(f"{face} ! it. {face} ! pluggltfenc name=it character=me.vrm")
    assert "me.fbx: this is an FBX file" in refusal(f"{face} ! pluggltfenc character=me.fbx")
    assert "box.gltf: it is not a humanoid" in refusal(f"{face} ! pluggltfenc character=box.gltf")
    assert "without a character" in refusal(f"{face} ! pluggltfenc bone-map=map.json")
