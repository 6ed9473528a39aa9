"""plugvrmaenc, read back by a glTF reader of the tests' own."""

import json

import numpy as np
import pytest
from glb import Glb, json_worlds, worlds
from gltf_edits import Editable, weights_document

LIMBS = [("UpperArm", "LowerArm", "Hand"), ("UpperLeg", "LowerLeg", "Foot")]
CHAINS = [[side + joint for joint in limb] for side in ("left", "right") for limb in LIMBS]
REQUIRED = {"hips", "spine", "head", *(joint for chain in CHAINS for joint in chain)}
WALK = "plugtestsrc num-buffers=20 ! application/x-plug-raw,framerate=10/1"
WALK_LIMBS = [("Arm", "ForeArm", "Hand"), ("UpLeg", "Leg", "Foot")]
WALK_CHAINS = [[side + name for name in limb] for side in ("Left", "Right") for limb in WALK_LIMBS]
FACE = "filesrc location=face.json ! plugjsondec"


class Vrma(Glb):
    """Checks the rules of VRMC_vrm_animation as it reads."""

    def __init__(self, path):
        super().__init__(path)
        self.about = self.json["extensions"]["VRMC_vrm_animation"]
        self.bones = {name: b["node"] for name, b in self.about["humanoid"]["humanBones"].items()}
        self.presets, self.customs = (
            {name: e["node"] for name, e in self.about.get("expressions", {}).get(kind, {}).items()}
            for kind in ("preset", "custom")
        )
        self.look_at = self.about.get("lookAt", {}).get("node")
        rest = {name: worlds(self.nodes, self.parents)[node] for name, node in self.bones.items()}
        moved = {self.bones["hips"], *self.presets.values(), *self.customs.values()}

        assert self.json["extensionsUsed"] == ["VRMC_vrm_animation"]
        assert self.about["specVersion"] == "1.0"
        assert REQUIRED <= self.bones.keys() and not {"leftEye", "rightEye"} & self.bones.keys()
        assert not any(name.startswith("look") for name in self.presets | self.customs)
        assert rest["hips"][1, 3] > 0.5
        for chain, way in zip(CHAINS, [(1, 0, 0), (0, -1, 0), (-1, 0, 0), (0, -1, 0)]):
            assert np.allclose(directions(rest, chain), way, atol=1e-3)
        for target, interpolation, *_ in self.channels:
            assert interpolation == "LINEAR"
            assert target["path"] == "rotation" or (
                target["path"] == "translation" and target["node"] in moved
            )

    def expressions(self, time):
        parts = self.parts(time)
        weights = {n: parts[i]["translation"][0] for n, i in (self.presets | self.customs).items()}
        return {name: weight for name, weight in weights.items() if abs(weight) > 1e-3}


def directions(places, chain):
    steps = np.diff([places[joint][:3, 3] for joint in chain], axis=0)
    return steps / np.linalg.norm(steps, axis=1, keepdims=True)


@pytest.fixture
def export(tmp_path, launch):
    def write(source, frames=(), **metadata):
        (tmp_path / "face.json").write_text(weights_document(frames, **metadata))
        launch(f"{source} ! plugvrmaenc ! filesink location=out.vrma")
        return Vrma(tmp_path / "out.vrma")

    return write


def test_limbs_keep_their_directions_with_no_upper_chest(export, launch, tmp_path):
    vrma = export(WALK)
    launch(f"{WALK} ! plugjsonenc ! filesink location=walk.json")
    document = json.loads((tmp_path / "walk.json").read_text())

    assert all(target["node"] != vrma.bones["upperChest"] for target, *_ in vrma.channels)
    for number, frame in document["frames"].items():
        source = json_worlds(document, frame)
        for chain, own in zip(CHAINS, WALK_CHAINS):
            played = directions(vrma.worlds(int(number) / 10), chain)
            assert np.abs(played - directions(source, own)).max() < np.radians(0.1)


def test_a_character_gives_its_proportions(export, character):
    model = Editable(character)
    model.node("leftLowerArm")["translation"] = [0.4, 0, 0]
    model.save(character)
    vrma = export(f"{WALK} ! plugretarget character=me.vrm")

    assert vrma.nodes[vrma.bones["leftLowerArm"]]["translation"] == pytest.approx([0.4, 0, 0])


def test_arkit_weights_become_presets_and_a_gaze(export):
    glance = {"eyeLookOutLeft": 0.5, "eyeLookInRight": 0.5}
    frames = [{"jawOpen": 0.5, "eyeBlinkRight": 0}, {"eyeBlinkLeft": 1}, glance]
    vrma = export(FACE, frames)
    x, y, z, _ = vrma.parts(0.2)[vrma.look_at]["rotation"]

    assert not vrma.customs
    assert vrma.expressions(0) == pytest.approx({"aa": 0.5}, abs=1e-3)
    assert vrma.expressions(0.1) == pytest.approx({"blinkLeft": 1}, abs=1e-3)
    assert y > 0.05 and abs(x) + abs(z) < 1e-3
    assert all(target["node"] not in vrma.bones.values() for target, *_ in vrma.channels)


def test_a_character_with_arkit_expressions_gets_those_and_no_presets(export, character):
    model = Editable(character)
    expressions = model.json["extensions"]["VRMC_vrm"]["expressions"]
    expressions["custom"] = {"JawOpen": expressions["preset"]["aa"]}
    model.save(character)
    vrma = export(f"{FACE} ! plugretarget character=me.vrm", [{"jawOpen": 0.5, "eyeBlinkLeft": 0}])

    assert not vrma.presets
    assert vrma.expressions(0) == {"JawOpen": 0.5}


def test_presets_and_custom_expressions_pass_through(export, launch, tmp_path):
    frames = [{"Joy": 0.25, "A": 0.5, "Blink_L": 1, "照れ": 0.75}, {"照れ": 2}]
    first = export(FACE, frames, **{"face-names": "vmc"})
    (tmp_path / "out.vrma").rename(tmp_path / "first.vrma")

    for vrma in first, export("filesrc location=first.vrma ! pluggltfdec"):
        assert list(vrma.customs) == ["照れ"]
        assert vrma.expressions(0) == {"happy": 0.25, "aa": 0.5, "blinkLeft": 1, "照れ": 0.75}
        assert vrma.expressions(0.1) == pytest.approx({"照れ": 1}, abs=1e-3)


def test_a_vrma_keeps_its_arkit_expressions(export, tmp_path):
    export(FACE, [{"A": 0.25, "own": 0.5}], **{"face-names": "vmc"})
    first = Editable(tmp_path / "out.vrma")
    expressions = first.json["extensions"]["VRMC_vrm_animation"]["expressions"]
    expressions["custom"]["eyeBlinkLeft"] = expressions["custom"].pop("own")
    first.save(tmp_path / "first.vrma")
    vrma = export("filesrc location=first.vrma ! pluggltfdec")

    assert vrma.expressions(0) == {"aa": 0.25, "eyeBlinkLeft": 0.5}


def test_what_has_no_body_or_face_is_refused(launch, tmp_path):
    (tmp_path / "face.json").write_text(weights_document([{"heartRate": 60}]))

    for source in "plugtestsrc pattern=objects num-buffers=1", FACE:
        result = launch(f"{source} ! plugvrmaenc ! fakesink", status=1)
        assert "humanoid" in result.stderr
