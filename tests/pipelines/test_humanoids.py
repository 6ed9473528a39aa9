"""Finding the humanoid, as `plug info` shows it. The expected bones are model-labelled."""

import json
import random
import re
import struct

import conventions
import pytest
import skeletons
from conventions import RIGS, Rig

JOINTS = "UpperLeg LowerLeg Foot UpperArm LowerArm Hand".split()
LIMBS = [side + joint for side in ("left", "right") for joint in JOINTS]


@pytest.fixture
def find(plug, tmp_path):
    """The humanoid of a file, or of BVH text; or else the reason that there is none."""

    def find_in(source, *options):
        if isinstance(source, str):
            (tmp_path / "rig.bvh").write_text(source)
            source = "rig.bvh"
        streams = json.loads(plug("info", "--json", source, *options).stdout)["streams"]
        stream = next(stream for stream in streams if stream.get("nodes"))
        return stream.get("humanoid") or stream["not_humanoid"]

    return find_in


def limbs(bones):
    return {bone: bones.get(bone) for bone in ["hips", *LIMBS]}


def swap_sides(name):
    other = {"Left": "Right", "Right": "Left", "l": "r", "r": "l"}
    return re.sub("Left|Right|^[lr](?=[A-Z])", lambda side: other[side[0]], name)


@pytest.mark.parametrize("name", RIGS)
def test_every_bone_of_a_convention_is_found(find, name):
    rig = Rig(RIGS[name])
    for n_rows in (1,) if name.endswith("on the root") else (1, 12):
        found = find(rig.text(n_rows))
        assert (found["found_by"], found["bones"]) == ("names", rig.bones)
        assert len(found["bones"]) + len(found["missing"]) == 55


# A rig that is not parented as a body needs its names.
@pytest.mark.parametrize("name", [n for n in RIGS if not re.search("rigify| on the ", n)])
def test_the_shape_alone_gives_the_same_bones(find, name):
    rig = Rig(RIGS[name]).nameless()
    # Only names tell an eye from hair, a lone finger from a prop, or two nodes in one place.
    unsure = "Eye|jaw" + {"kinect": "|Thumb|Index", "mmd": "|Shoulder|UpperArm"}.get(name, "")
    for n_rows in (1, 12):
        found = find(rig.text(n_rows))
        assert found["found_by"] == "shape"
        assert {b: n for b, n in found["bones"].items() if not re.search(unsure, b)} == {
            b: n for b, n in rig.bones.items() if not re.search(unsure, b)
        }


@pytest.mark.parametrize("n_rows", [1, 12])
@pytest.mark.parametrize("part", ["", "Arm|Hand|Shoulder", "Leg|Foot|Toe"])
def test_swapped_sides_are_put_right(find, n_rows, part):
    rig = Rig(RIGS["unity"]).renamed(lambda n: swap_sides(n) if re.search(part, n) else n)
    assert find(rig.text(n_rows))["bones"] == rig.bones


@pytest.mark.parametrize(
    "leg, arm",
    [
        ("UpLeg Leg Foot Toe", "Arm ForeArm Hand Fingers"),
        ("HipJoint UpLeg Leg Foot", "Shoulder Arm ForeArm Hand"),
        ("Arm ForeArm Hand Fingers", "Buttock UpLeg Leg Foot"),
    ],
)
def test_right_names_on_wrong_joints_are_overruled(find, leg, arm):
    sided = [conventions.sided("<Left|Right>%", names) for names in (leg, arm)]
    rig = Rig(conventions.body("Hips Spine Chest Neck Head", *sided))
    found = find(rig.text())
    assert (found["found_by"], limbs(found["bones"])) == ("shape", limbs(rig.bones))


@pytest.mark.parametrize(
    "changes",
    [
        {"lowerLeg": (0.09, 0.8, 0), "foot": (0.09, 0.72, 0), "toes": (0.09, 0.7, 0.2)},
        {"lowerLeg": (0.09, 0.5, -0.15)},
        {"upperArm": (0.1, 1.43, 0), "lowerArm": (0.28, 1.43, 0)},
        dict.fromkeys(conventions.POINTS, (0, 0, 0)),
    ],
    ids=["stubby legs", "a bird's knees", "long forearms", "no offsets"],
)
def test_odd_proportions_do_not_overrule_good_names(find, changes):
    rig = Rig(RIGS["unity"], conventions.POINTS | changes)
    found = find(rig.text(1))
    assert (found["found_by"], found["bones"]) == ("names", rig.bones)


def test_two_tails_of_hair_are_not_taken_for_short_arms(find):
    points = conventions.POINTS | {"lowerArm": (0.35, 1.43, 0), "hand": (0.5, 1.43, 0)}
    points |= {f"hair{i}": (0.16 + 0.02 * i, 1.65 - 0.28 * i, -0.08) for i in range(5)}
    leg = conventions.chain("*<L|R>1=upperLeg", "<L|R>2=lowerLeg", "<L|R>3=foot", "<L|R>4=toes")
    arm = conventions.chain("*<L|R>5=upperArm", "<L|R>6=lowerArm", "<L|R>7=hand")
    hair = conventions.chain(*(f"<L|R>h{i}@hair{i}" for i in range(3)))
    rig = Rig(f"A=hips{{ {leg} B=spine{{ {arm} C=neck{{ D=head{{ *{hair} }} }} }} }}", points)

    assert limbs(find(rig.nameless().text(1))["bones"]) == limbs(rig.bones)


def test_a_figure_with_tiny_legs_does_not_stand_on_its_arms(find):
    points = {
        name: (x if x < 0.18 else 0.18 + (x - 0.18) * 0.47, max(y / 4, y - 0.69), z)
        for name, (x, y, z) in conventions.POINTS.items()
    }
    leg = conventions.chain("*<L|R>1=upperLeg", "<L|R>2=lowerLeg", "<L|R>3=foot", "<L|R>4=toes")
    arm = conventions.chain("*<L|R>5=shoulder", "<L|R>6=upperArm", "<L|R>7=lowerArm", "<L|R>8=hand")
    rig = Rig(f"A=hips{{ {leg} B=spine{{ C=chest{{ {arm} D=neck{{ E=head }} }} }} }}", points)

    assert limbs(find(rig.nameless().text(1))["bones"]) == limbs(rig.bones)


@pytest.mark.parametrize("axes, unit", [((0, 2, 1), 1000), ((1, 0, 2), 39.37)])
def test_any_up_axis_and_unit_will_do(find, axes, unit):
    rig = Rig(RIGS["mixamo"]).nameless()
    rig.joints = [(n, p, offset[list(axes)] * (unit, -unit, unit)) for n, p, offset in rig.joints]
    assert limbs(find(rig.text(1))["bones"]) == limbs(rig.bones)


def two_figures():
    figures = [conventions.mixamo(prefix) for prefix in ("Ann:", "Bo:")]
    rig = Rig(f"Stage@floor{{ {figures[0]} Mark@pole{{ {figures[1]} }} }}")
    rig.joints = [(n, p, (1, 0, 0) if n == "Mark" else offset) for n, p, offset in rig.joints]
    return rig


def test_what_is_no_humanoid_is_refused(find):
    points = {"spine": (0, 0.9, 0.2), "chest": (0, 0.9, 0.7), "neck": (0, 1, 0.9)}
    points |= {"head": (0, 1.2, 1.1), "upperArm": (0.1, 0.8, 0.8), "lowerArm": (0.1, 0.4, 0.8)}
    points |= {"hand": (0.1, 0, 0.8), "palm": (0.1, 0, 0.9)}
    dog = Rig(RIGS["bandai namco"], conventions.POINTS | points | {"shoulder": (0.05, 0.9, 0.8)})
    hand = Rig(f"*<Left|>Hand=hand{{ {conventions.hand('<Left|>Hand%f%n')} }}")
    hand.joints, hand.bones = hand.joints[: len(hand.joints) // 2], {}

    assert find(dog.text(1)) == find(dog.nameless().text(1)) == "it stands on four legs"
    for text in (hand.text(), hand.nameless().text()):
        assert "a pair of legs or of arms" in find(text)
    assert "a pair of" in find(skeletons.text(skeletons.ARM, skeletons.still(skeletons.ARM)))
    assert re.search('"Ann:Hips".*"Bo:Hips".*--select.*--bone-map', find(two_figures().text(1)))
    assert "more than one figure" in find(two_figures().nameless().text(1))


def test_a_person_who_crawls_is_a_humanoid(find):
    rig = Rig(RIGS["lafan"])
    row = rig.rows(1)[0]
    names = [name for name, _, _ in rig.joints if name]
    angles = {"Hips": (0, 90, 0), "LeftUpLeg": (0, -90, 0), "RightUpLeg": (0, -90, 0)}
    angles |= {"LeftArm": (0, 0, -90), "RightArm": (0, 0, 90)}
    for name, turn in angles.items():
        row[3 + 3 * names.index(name) : 6 + 3 * names.index(name)] = turn
    assert find(skeletons.text(rig.joints, [row] * 3))["bones"] == rig.bones


def test_a_recording_is_judged_by_its_motion(find, plug, tmp_path):
    """With no toes, only the knees tell the sides."""
    rig = Rig(RIGS["lafan"].replace("{ <Left|Right>Toe=toes{ .@toeTip } }", "")).renamed(swap_sides)
    (tmp_path / "take.bvh").write_text(rig.text())
    plug("convert", "take.bvh", "-o", "take.plm")
    assert find(tmp_path / "take.plm")["bones"] == rig.bones


def test_info_prints_the_bones(plug, tmp_path):
    (tmp_path / "take.bvh").write_text(Rig(RIGS["lafan"]).text())
    text = plug("info", "take.bvh").stdout
    assert "  humanoid  22 of 55 bones, found by names\n  bones     hips=Hips, spine=Spine," in text
    assert "  missing   jaw, leftEye, left fingers, rightEye, right fingers\n" in text


@pytest.fixture
def bone_map(tmp_path):
    def write(content):
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        (tmp_path / "map.json").write_text(text)
        return "--bone-map", "map.json"

    return write


def test_a_bone_map_overrules_and_the_rest_is_found_around_it(find, bone_map):
    rig = Rig(RIGS["lafan"])
    text, bones = rig.text(), rig.bones

    assert find(text, *bone_map(bones))["bones"] == bones
    changed = find(text, *bone_map({"CHEST": "Spine2", "neck": None, "lefttoes": ""}))["bones"]
    assert changed.items() ^ bones.items() == {
        ("chest", "Spine1"),
        ("chest", "Spine2"),
        ("upperChest", "Spine2"),
        ("neck", "Neck"),
        ("leftToes", "LeftToe"),
    }
    mirrored = find(text, *bone_map({"leftHand": "RightHand"}))["bones"]
    assert mirrored == {bone: swap_sides(node) for bone, node in bones.items()}
    one_arm = find(text, *bone_map({"leftUpperArm": None}))["bones"]
    assert bones.keys() - one_arm.keys() == {"leftShoulder", *LIMBS[3:6]}
    assert one_arm.items() <= bones.items()
    assert find(two_figures().text(1), *bone_map({"hips": "Bo:Hips"}))["bones"] == (
        Rig(conventions.mixamo("Bo:")).bones
    )


def test_a_bone_map_may_name_thumbs_as_unity_does(find, bone_map):
    rig = Rig(conventions.mixamo("Bo:"))
    joints = [rig.bones[f"leftIndex{part}"] for part in ("Proximal", "Intermediate", "Distal")]
    old = dict(zip(["leftThumbProximal", "LeftThumbIntermediate", "leftThumbDistal"], joints))
    found = find(rig.text(1), *bone_map(old))["bones"]
    assert [found[f"leftThumb{part}"] for part in ("Metacarpal", "Proximal", "Distal")] == joints


def test_a_bone_map_makes_a_humanoid_of_what_was_refused(find, bone_map):
    rig = Rig(RIGS["legs alone"], conventions.POINTS | {"lowerLeg": (0.09, 0.88, 0)}).nameless()
    assert "a pair of" in find(rig.text(1))
    thighs = {bone: rig.bones[bone] for bone in ("leftUpperLeg", "rightUpperLeg")}
    assert find(rig.text(1), *bone_map(thighs))["bones"] == rig.bones


@pytest.mark.parametrize(
    "content, message",
    [
        ({"hips": "Hips", "tail": "Spine"}, 'line 3.*no bone is called "tail"'),
        ({"hips": "Hips", "head": "Skull"}, 'line 3.*no node "Skull" for head'),
        ({"neck": "Head", "head": "Head"}, 'line 3.*"Head" cannot be both neck and head'),
        ({"head": "Head", "HEAD": "Neck"}, "line 3.*head is given twice"),
        ({"head": 3}, "line 2.*head needs the name of a node"),
        ("{“neck”: null}", "line 1.*curly quote"),
        ({"leftThumbMetacarpal": "A", "rightThumbIntermediate": "B"}, "line 2.*also has VRM 0.x's"),
        ({"hips": None}, "line 2.*hips cannot be left out"),
        ({"head": "LeftHand"}, "line 2.*it is leftHand"),
        ({"leftHand": "LeftArm", "leftLowerArm": "LeftHand"}, "line .*must be below leftLowerArm"),
        ({"leftHand": None, "leftLowerArm": "LeftForeArm"}, "line 2.*all three of its bones"),
        ({"character": {"hips": "Hips"}}, "names no bone for a skeleton in take.bvh"),
        ({"character": []}, "line 2.*character"),
        ('{"hips": "Hips"\n', "line 2.*the file ends"),
        pytest.param(" " * 2**20 + "{}", "1 MiB", id="too large"),
    ],
)
def test_a_bad_bone_map_names_the_place_and_cause(plug, tmp_path, bone_map, content, message):
    (tmp_path / "take.bvh").write_text(Rig(RIGS["lafan"]).text(1))
    result = plug("info", "take.bvh", *bone_map(content), status=1)
    assert re.search(f"map.json.*{message}", result.stderr)


# The hips, and then the joints of JOINTS on the left.
MIXAMO = "Hips LeftUpLeg LeftLeg LeftFoot LeftArm LeftForeArm LeftHand"
BY_JOINTS = "Hips LeftHip LeftKnee LeftAnkle LeftShoulder LeftElbow LeftWrist"
BIOVISION = "Hips LeftUpLeg LeftLowLeg LeftFoot LeftUpArm LeftLowArm LeftHand"
CORPUS = {
    **{f"body/{name}": MIXAMO for name in "01_08 02_01 02_03 02_05 03_01 05_02".split()},
    **{f"body/{name}": MIXAMO for name in "05_06 06_02 06_10 07_05 09_01 09_12".split()},
    "dialects/animics_isl_thanks": conventions.sided("mixamorig_%", MIXAMO),
    "dialects/biovision_example": BIOVISION,
    "dialects/cmu_daz_10_03": "hip lThigh lShin lFoot lShldr lForeArm lHand",
    "dialects/pybvh_test2": BY_JOINTS,
    "dialects/pymo_walk": MIXAMO,
    "dialects/slimevr_recording8": "Hip Left-Hip Left-Knee Left-Ankle",
    "clips/axis_neuron": MIXAMO,
    "clips/cmu_jumping_jacks": BY_JOINTS,
    "clips/drawings_boxing": "Hips LeftThigh LeftShin LeftFoot LeftArm LeftForeArm LeftHand",
    "clips/fair_dab": MIXAMO,
    "clips/rokoko_dance": MIXAMO,
    "clips/video2bvh_dance": MIXAMO,
    "clips/xsens_tpose": BY_JOINTS,
}


@pytest.mark.parametrize("name", CORPUS)
def test_real_rigs_whatever_their_names(find, corpus, name):
    hips, *left = CORPUS[name].split()
    expected = dict.fromkeys(LIMBS) | {"hips": hips}
    for joint, node in zip(JOINTS, left, strict=False):
        expected |= {"left" + joint: node, "right" + joint: swap_sides(node)}

    top, motion = (corpus / f"{name}.bvh").read_text().split("MOTION")
    _, frame_time, *rows = motion.strip().splitlines()
    rows = rows[:: len(rows) // 60 + 1]
    motion = "\n".join(["MOTION", f"Frames: {len(rows)}", frame_time, *rows, ""])
    names = re.findall(r"(?:ROOT|JOINT)\s+(\S+)", top)
    for how, new_names in {
        "as they are": names,
        "removed": [f"n{i}" for i in range(len(names))],
        "scrambled": random.Random(2).sample(names, len(names)),
        "sides swapped": [swap_sides(n) for n in names],
    }.items():
        # Its poses are contorted, and tell neither the sides nor which way is up.
        if "slimevr" in name and how in ("scrambled", "sides swapped"):
            continue
        new = dict(zip(names, new_names, strict=True))
        text = re.sub(r"(ROOT|JOINT)\s+(\S+)", lambda m, new=new: f"{m[1]} {new[m[2]]}", top)
        found = find(text + motion)
        assert limbs(found["bones"]) == {b: new.get(n) for b, n in expected.items()}, how


def without(path, copy, *, names):
    """Copies a GLB without its VRM map, and perhaps its names. Returns those by the new."""
    data = path.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    document = json.loads(data[20:end])
    document.pop("extensions", None)
    old_names = {f"n{i}": node.get("name") for i, node in enumerate(document["nodes"]) if names}
    for node, name in zip(document["nodes"], old_names, strict=False):
        node["name"] = name
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    top = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(data[end:]), len(text), b"JSON")
    copy.write_bytes(top + text + data[end:])
    return old_names


@pytest.mark.parametrize(
    "name",
    [
        "characters/binary_expressions_vrm1.vrm",
        "characters/cryptovoxels_vrm0.vrm",
        "characters/godette_vrm0.vrm",
        "characters/robot_vrm1.vrm",
        "clips/idle_loop.vrma",
        "clips/three_vrm_test.vrma",
    ],
)
def test_a_vrm_with_its_map_hidden_gives_the_same_limbs(find, corpus, tmp_path, name):
    stated = find(corpus / name)
    assert stated["found_by"] == "stated"
    for method in ("names", "shape"):
        old_names = without(corpus / name, tmp_path / "a.glb", names=method == "shape")
        found = find(tmp_path / "a.glb")
        bones = {bone: old_names.get(node, node) for bone, node in found["bones"].items()}
        assert (found["found_by"], limbs(bones)) == (method, limbs(stated["bones"]))


@pytest.mark.parametrize(
    "name, pattern, left",
    [
        ("characters/quaternius_male.glb", "%_l", "thigh calf foot upperarm lowerarm hand"),
        ("clips/rigify_tired.glb", "DEF-%.L", "thigh shin foot upper_arm forearm hand"),
        ("clips/CesiumMan.glb", "node_%", "7 8 9 16 17 18"),
    ],
)
def test_real_characters_with_no_map(find, corpus, name, pattern, left):
    bones = find(corpus / name)["bones"]
    assert [bones[bone] for bone in LIMBS[:6]] == conventions.sided(pattern, left).split()


@pytest.mark.parametrize(
    "name, reason",
    [
        ("clips/Fox.gltf", "four legs"),
        ("clips/rigged_simple.gltf", "a pair of legs or of arms"),
        ("plume/v3-egg-hunt-markers.plm", "a pair of legs or of arms"),
        ("tables/pose2sim.trc", "loose points"),
    ],
)
def test_real_files_with_no_humanoid(find, corpus, name, reason):
    assert reason in find(corpus / name)


def test_a_character_takes_its_own_part_of_a_bone_map(find, character, bone_map):
    bones = find(character)["bones"]
    found = find(character, *bone_map({"head": "Skull", "character": {"neck": None}}))
    assert found["found_by"] == "stated"
    assert bones.items() ^ found["bones"].items() == {("neck", bones["neck"])}
