"""What a VMC receiver makes of what Plug sends, by a decoder and kinematics of the tests' own."""

import json
import re
import select
import struct
import subprocess

import numpy as np
import pytest
import skeletons
from conftest import ROOT
from glb import Glb, matrix
from gltf_edits import Editable
from takes import write_table, write_voice
from test_record import record  # noqa: F401
from trackers import (
    LOOPBACK, bone, bound_socket, bundle, livelink, parse_livelink, parse_osc, send, vmc,
)

# flake8: noqa: F811

SIDES = ("Left", "Right")
# Each bone's parent and its offset in a T-pose, in metres. The left side is along +X.
TRUNK = [
    ("Hips", None, (0, 1, 0)),
    ("Spine", "Hips", (0, 0.1, 0)),
    ("Chest", "Spine", (0, 0.2, 0)),
    ("Neck", "Chest", (0, 0.22, 0)),
    ("Head", "Neck", (0, 0.1, 0)),
]
LIMBS = [
    ("UpperLeg", "Hips", (0.1, -0.05, 0)),
    ("LowerLeg", "UpperLeg", (0, -0.45, 0)),
    ("Foot", "LowerLeg", (0, -0.42, 0)),
    ("Toes", "Foot", (0, -0.06, 0.13)),
    ("UpperArm", "Chest", (0.18, 0.16, 0)),
    ("LowerArm", "UpperArm", (0.3, 0, 0)),
    ("Hand", "LowerArm", (0.26, 0, 0)),
    ("ThumbMetacarpal", "Hand", (0.02, -0.01, 0.02)),
    ("ThumbProximal", "ThumbMetacarpal", (0.03, 0, 0.03)),
    ("ThumbDistal", "ThumbProximal", (0.02, 0, 0.02)),
]
FIGURE = TRUNK + [
    (side + name, parent if parent in ("Hips", "Chest") else side + parent, (x * sign, y, z))
    for side, sign in zip(SIDES, (1, -1))
    for name, parent, (x, y, z) in LIMBS
]
SEGMENTS = [
    (side + start, side + end)
    for side in SIDES
    for limb in (("UpperLeg", "LowerLeg", "Foot"), ("UpperArm", "LowerArm", "Hand"))
    for start, end in zip(limb, limb[1:])
]
CHAINS = [["Hips", "Spine", "Chest", "UpperChest", "Neck", "Head"]] + [
    [top, *(side + name for name in names.split())]
    for side in SIDES
    for top, names in [
        ("Hips", "UpperLeg LowerLeg Foot Toes"),
        ("Head", "Eye"),
        ("UpperChest", "Shoulder UpperArm LowerArm Hand"),
        *(
            (side + "Hand", f"{finger}Proximal {finger}Intermediate {finger}Distal")
            for finger in ("Thumb", "Index", "Middle", "Ring", "Little")
        ),
    ]
]
UNITY_PARENTS = {child: parent for chain in CHAINS for parent, child in zip(chain, chain[1:])}
N_FRAMES = 8


def turn(axis, degrees):
    half = np.radians(degrees) / 2
    return matrix([0] * 3, [*np.eye(3)["xyz".index(axis)] * np.sin(half), np.cos(half)], 1)[:3, :3]


def perform(frame):
    """The world rotation and position of each joint, in a stride with swinging arms."""
    swing = 30 * np.sin(frame)
    local = {"Hips": turn("y", 5 * frame), "Chest": turn("x", 8), "Head": turn("y", swing)}
    for side, sign in zip(SIDES, (1, -1)):
        local[side + "UpperLeg"] = turn("x", sign * swing - 10)
        local[side + "LowerLeg"] = turn("x", 35 + sign * swing / 2)
        local[side + "UpperArm"] = turn("x", -sign * swing) @ turn("z", -sign * 65)
        local[side + "LowerArm"] = turn("y", -sign * (50 + swing))
    local["LeftThumbProximal"] = turn("y", 40)
    rotations, positions = {None: np.eye(3)}, {None: np.array([0, -0.06, 0.02 * frame])}
    for name, parent, offset in FIGURE:
        rotations[name] = rotations[parent] @ local.get(name, np.eye(3))
        positions[name] = positions[parent] + rotations[parent] @ offset
    return rotations, positions


def t_pose(name):
    return np.eye(3)


def a_pose(name):
    is_arm = re.search("Arm|Hand|Thumb", name)
    return turn("z", 45 if "Left" in name else -45) if is_arm else np.eye(3)


def no_pose(name):
    """Each limb lies along its joint's Y, as in Blender, so that the zero pose is no body."""
    if re.search("Arm|Hand|Thumb", name):
        return turn("z", -90 if "Left" in name else 90)
    return turn("z", 180) if re.search("Leg|Foot|Toes", name) else np.eye(3)


def write_rig(path, axes=t_pose, space=np.eye(3), unit=1):
    """`axes` gives each joint's own axes in the T-pose. The names are VRM 1.0's."""

    def spell(name):
        return name and name[0].lower() + name[1:]

    def euler(m):
        return np.degrees(
            [np.arctan2(-m[0, 1], m[1, 1]), np.arcsin(m[2, 1]), np.arctan2(-m[2, 0], m[2, 2])]
        )

    frames = {None: space.T} | {name: axes(name) @ space.T for name, _, _ in FIGURE}
    joints = [(spell(n), spell(p), frames[p].T @ offset / unit) for n, p, offset in FIGURE]
    rows = []
    for rotations, positions in map(perform, range(N_FRAMES)):
        world = {name: rotations[name] @ frames[name] for name in frames}
        angles = [euler(world[parent].T @ world[name]) for name, parent, _ in FIGURE]
        rows.append(np.concatenate([space @ positions["Hips"] / unit, *angles]))
    # A BVH's columns follow its hierarchy, depth first.
    order = re.findall(r"(?:ROOT|JOINT) (\w+)", skeletons.text(joints, []))
    places = [[name for name, _, _ in joints].index(name) + 1 for name in order]
    path.write_text(skeletons.text(joints, [r.reshape(-1, 3)[[0, *places]].ravel() for r in rows]))


class Frame:
    def __init__(self, messages):
        self.messages = messages
        self.bones = {m[1]: m[2:] for m in messages if m[0] == "/VMC/Ext/Bone/Pos"}
        self.weights = {m[1]: m[2] for m in messages if m[0] == "/VMC/Ext/Blend/Val"}
        self.root = next((m[2:] for m in messages if m[0] == "/VMC/Ext/Root/Pos"), None)

    def world(self, name):
        """A bone's matrix, from Unity's space back in glTF's."""
        if name is None:
            return np.eye(4)
        above = self.world(UNITY_PARENTS.get(name))
        if name not in self.bones:
            return above
        x, y, z, qx, qy, qz, qw = self.bones[name]
        return above @ matrix([-x, y, z], [qx, -qy, -qz, qw], 1)

    def position(self, name):
        return self.world(name)[:3, 3]


def read_frames(udp):
    """All that has come, which must be from one sender."""
    frames, messages, senders = [], [], set()
    udp.setblocking(False)
    with pytest.raises(BlockingIOError):
        while True:
            datagram, sender = udp.recvfrom(65536)
            senders.add(sender)
            messages += parse_osc(datagram)
            if messages[-1][0] == "/VMC/Ext/T":
                frames.append(Frame(messages))
                messages = []
    assert len(senders) == 1
    return frames


def address(udp, protocol="vmc"):
    return f"--send={protocol}://{LOOPBACK}:{udp.getsockname()[1]}"


@pytest.fixture
def played(plug):
    def play(*arguments):
        with bound_socket() as udp:
            plug("play", *arguments, address(udp))
            return read_frames(udp)

    return play


@pytest.fixture
def launched(launch):
    def play(source):
        with bound_socket() as udp:
            sink = f"plugudpsink protocol=vmc host={LOOPBACK} port={udp.getsockname()[1]}"
            launch(f"{source} ! {sink}")
            return read_frames(udp)

    return play


def angle(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b)), np.dot(a, b)))


def worst_limb(frames):
    assert len(frames) == N_FRAMES
    return max(
        angle(frame.position(end) - frame.position(start), truth[end] - truth[start])
        for frame, (_, truth) in zip(frames, map(perform, range(N_FRAMES)))
        for start, end in SEGMENTS
    )


def write_face(path, n_frames=N_FRAMES, **values):
    frames = np.arange(n_frames)
    write_table(path, time=frames / 100, **{k: v + 0.0 * frames for k, v in values.items()})


RIGS = {
    "T-pose": {},
    "A-pose in centimetres": {"axes": a_pose, "unit": 0.01},
    "Z up in inches": {"space": turn("x", 90), "unit": 0.0254},
    "no rest pose": {"axes": no_pose, "unit": 0.01},
}


@pytest.mark.parametrize("rig", RIGS)
def test_any_rig_arrives_as_a_t_posed_adult(played, launched, tmp_path, rig):
    write_rig(tmp_path / "body.bvh", **RIGS[rig])
    for frames in played("body.bvh"), launched("filesrc location=body.bvh ! plugbvhdec"):
        first = frames[0]
        assert worst_limb(frames) < 1
        assert first.root == [0, 0, 0, 0, 0, 0, 1]
        assert 1.3 < first.position("Head")[1] < 1.7
        for name, pose in first.bones.items():
            assert name == "Hips" or UNITY_PARENTS[name] in first.bones
            assert name == "Hips" or all(f.bones[name][:3] == pose[:3] for f in frames)
        # In Unity the left is along -X.
        assert angle(first.bones["LeftLowerArm"][:3], [-1, 0, 0]) < 0.01
        assert angle(first.bones["RightFoot"][:3], [0, -1, 0]) < 0.01


def test_thumbs_have_unitys_names(played, tmp_path):
    write_rig(tmp_path / "body.bvh")
    bones = played("body.bvh")[0].bones
    thumb = {name: pose for name, pose in bones.items() if name.startswith("LeftThumb")}
    bends = {name: 2 * np.degrees(np.arccos(min(abs(pose[6]), 1))) for name, pose in thumb.items()}
    expected = {"LeftThumbProximal": 0, "LeftThumbIntermediate": 40, "LeftThumbDistal": 0}
    assert bends == pytest.approx(expected, abs=1)
    assert "LeftIndexProximal" not in bones


def test_a_character_gives_its_own_bones(played, character, tmp_path):
    write_rig(tmp_path / "body.bvh", axes=a_pose)
    frames = played("body.bvh", "--character", character)
    nodes = Glb(character).nodes
    stated = Glb(character).json["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"]

    assert worst_limb(frames) < 0.1
    assert "UpperChest" not in frames[0].bones
    for name in "Neck", "LeftLowerArm", "RightFoot":
        x, y, z = nodes[stated[name[0].lower() + name[1:]]["node"]]["translation"]
        assert frames[0].bones[name][:3] == pytest.approx([-x, y, z], abs=1e-5)
    assert worst_limb(played("body.bvh", "--character", character, "--feet", "plant")) > 0.5


def test_a_face_alone_drives_presets_head_and_eyes_and_no_body(played, tmp_path):
    blink = {"EyeBlinkLeft": 1, "EyeBlinkRight": 0}
    write_face(tmp_path / "face.csv", JawOpen=0.8, HeadYaw=0.3, LeftEyeYaw=0.2, **blink)
    frame = played("face.csv")[0]

    assert frame.root is None
    assert set(frame.bones) == {"Head", "LeftEye", "RightEye"}
    assert abs(frame.bones["Head"][4]) > 0.1
    assert frame.weights["JawOpen"] == pytest.approx(0.8)
    assert frame.weights["A"] > 0.5
    assert (frame.weights["Blink_L"], frame.weights["Blink_R"]) == (1, 0)


def test_vrm_1_presets_have_vmcs_spelling(played, tmp_path):
    write_face(tmp_path / "face.csv", happy=1, aa=0.5, blinkLeft=0.25, wings=1)
    assert played("face.csv")[0].weights == {"Joy": 1, "A": 0.5, "Blink_L": 0.25, "wings": 1}


@pytest.fixture
def performance(plug, tmp_path):
    write_rig(tmp_path / "body.bvh")
    write_face(tmp_path / "face.csv", JawOpen=0.75, EyeBlinkLeft=1, EyeBlinkRight=1)
    plug("convert", "face.csv", "body.bvh", "--lossless", "-o", "both.plm")


def test_a_face_and_a_body_are_one_sender(played, performance, character):
    frames = played("both.plm")
    assert worst_limb(frames) < 1
    assert all(f.weights["JawOpen"] == 0.75 and f.weights["A"] > 0.5 for f in frames)

    # This character has ARKit's shapes, but a receiver can reach only its presets.
    weights = played("both.plm", "--character", character)[0].weights
    assert weights["A"] > 0.5 and "jawopen" not in map(str.lower, weights)


def test_an_emotion_passes_beside_arkit_shapes(played, character, tmp_path):
    write_face(tmp_path / "face.csv", JawOpen=0.75, EyeBlinkLeft=1, Joy=0.25)
    assert played("face.csv", "--character", character)[0].weights["Joy"] == 0.25


def test_shapes_are_sent_as_the_character_spells_its_expressions(played, performance, character):
    model = Editable(character)
    expressions = model.json["extensions"]["VRMC_vrm"]["expressions"]
    expressions["custom"] = {"JawOpen": expressions["preset"]["aa"]}
    model.save(character)

    weights = played("both.plm", "--character", character)[0].weights
    assert weights["JawOpen"] == 0.75 and "jawOpen" not in weights


def test_a_clip_in_a_vrm_has_its_expressions_and_proportions(plug, played, character, tmp_path):
    model = Editable(character)
    names = model.json["meshes"][0]["extras"]["targetNames"]
    names[:] = [f"shape{i}" for i in range(len(names))]
    model.json["extensions"]["VRMC_vrm"]["expressions"]["preset"] = {
        preset: {"morphTargetBinds": [{"node": model.index("Body"), "index": i, "weight": 1}]}
        for i, preset in enumerate(["aa", "blinkLeft", "happy"])
    }
    model.save(character)
    write_rig(tmp_path / "body.bvh")
    write_face(tmp_path / "face.csv", aa=0.75, blinkLeft=0.5, happy=0.25)
    plug("convert", "face.csv", "body.bvh", "--character", character, "-o", "own.glb")
    plug("convert", "own.glb", "--character", character, "-o", "again.glb")
    frame = played("own.glb")[0]

    sent = {name: weight for name, weight in frame.weights.items() if weight and name not in names}
    assert sent == pytest.approx({"A": 0.75, "Blink_L": 0.5, "Joy": 0.25}, abs=1e-3)
    x, y, z = model.node("leftLowerArm")["translation"]
    assert frame.bones["LeftLowerArm"][:3] == pytest.approx([-x, y, z], abs=1e-5)
    weights = list(Editable(tmp_path / "again.glb").weights(0).values())
    assert weights[:4] == pytest.approx([0.75, 0.5, 0.25, 0], abs=2e-3)


def test_two_bodies_need_a_destination_each(plug, tmp_path):
    write_rig(tmp_path / "ann.bvh")
    text = (tmp_path / "ann.bvh").read_text()
    (tmp_path / "bob.bvh").write_text(text.replace("Frame Time: 0.01", "Frame Time: 0.02"))
    plug("convert", "ann.bvh", "bob.bvh", "-o", "two.plm")

    def steps(*sockets):
        return [read_frames(udp)[1].messages[-1][1] for udp in sockets]

    with bound_socket() as a, bound_socket() as b:
        said = plug("play", "two.plm", address(a), status=2).stderr
        assert re.search(r"--stream '?ann'? --send \S+ --stream '?bob'? --send", said)
        plug("play", "two.plm", address(a), address(b))
        assert steps(a, b) == pytest.approx([0.01, 0.02], abs=1e-4)
        plug("play", "two.plm", "--stream", "bob", address(a), "--stream", "ann", address(b))
        assert steps(a, b) == pytest.approx([0.02, 0.01], abs=1e-4)
        plug("play", "two.plm", address(a), "--stream", "bob", address(b))
        assert steps(a, b) == pytest.approx([0.02, 0.02], abs=1e-4)


def test_what_is_no_humanoid_is_refused(plug, launch, tmp_path):
    (tmp_path / "dog.bvh").write_text(skeletons.text(skeletons.DOG, skeletons.still(skeletons.DOG)))
    with bound_socket() as udp:
        assert "not a humanoid" in plug("play", "dog.bvh", address(udp), status=1).stderr
        sink = f"plugudpsink protocol=vmc host={LOOPBACK} port={udp.getsockname()[1]}"
        result = launch(f"filesrc location=dog.bvh ! plugbvhdec ! {sink}", status=1)
        assert "not a humanoid" in result.stderr
        udp.setblocking(False)
        with pytest.raises(BlockingIOError):
            udp.recv(2000)


@pytest.mark.parametrize(
    "line, protocol",
    [
        ("body.bvh --head=face", "vmc"),
        ("face.csv --feet=plant", "vmc"),
        ("body.bvh --bone-map=map.json", "vmc"),
        ("body.bvh --bone-map=map.json", "plug"),
        ("both.plm --character=me.vrm", "livelink"),
    ],
)
def test_an_option_with_no_effect_is_an_error(plug, performance, character, line, protocol):
    character.with_name("map.json").write_text('{"character": {"hips": "hips"}}')
    with bound_socket() as udp:
        assert "no effect" in plug("play", *line.split(), address(udp, protocol), status=2).stderr


def test_a_character_leaves_live_link_and_audio_as_they_are(plug, performance, character, tmp_path):
    write_voice(tmp_path / "voice.wav", seconds=0.08)
    plug("convert", "both.plm", "voice.wav", "--lossless", "-o", "all.plm")
    with bound_socket() as body, bound_socket() as face, bound_socket() as voice:
        plug(
            *("play", "all.plm", "--character", character, "--stream=body", "--stream=face"),
            *(address(body), address(face, "livelink"), "--stream=voice", address(voice, "plug")),
        )
        assert worst_limb(read_frames(body)) < 0.1
        assert parse_livelink(face.recv(2000))[1][17] == 0.75
        assert voice.recv(2000)


def test_a_vmc_body_with_a_face_keeps_its_devices(record, plug, tmp_path):
    body = [bone(name, -float(x), float(y), float(z)) for name, _, (x, y, z) in FIGURE]
    tracker = vmc("Tra/Pos", "waist", 1.0, 2.0, 3.0, 0.0, 0.0, 0.0, 1.0)
    recorder = record("--lossless")
    send(recorder.port, [(i / 50, bundle(*body, tracker, vmc("T", i / 50))) for i in range(4)])
    recorder.finish()
    write_face(tmp_path / "face.csv", n_frames=50, JawOpen=0.75, EyeBlinkLeft=1)
    plug("convert", "take.plm", "face.csv", "--lossless", "-o", "both.plm")

    with bound_socket() as udp:
        assert "waist" not in plug("play", "both.plm", address(udp)).stderr
        frame = next(f for f in read_frames(udp) if "Hips" in f.bones and f.weights)
    assert parse_osc(tracker)[0] in frame.messages
    assert frame.weights["A"] > 0.5


def test_a_vmc_recording_goes_out_bit_for_bit(record, plug, played, tmp_path):
    """Its figure is tiny and lopsided, and its thumb has VRM 1.0's names."""
    random = np.random.default_rng(1)

    def pose():
        rotation = random.normal(size=4)
        return [*random.normal(0, 0.01, 3).tolist(), *(rotation / np.linalg.norm(rotation)).tolist()]

    def update(number):
        bones = [(name, pose()) for name in [*(name for name, _, _ in FIGURE), "Tail"]]
        return bundle(
            vmc("Root/Pos", "root", *pose()),
            *(bone(name, *values[:3], values[3:]) for name, values in bones),
            vmc("Tra/Pos", "waist", *pose()),
            vmc("Cam", "Camera", *pose(), 35.0),
            *(vmc("Blend/Val", name, random.random()) for name in ("jawOpen", "happy", "HeadYaw")),
            vmc("Blend/Apply"),
            vmc("OK", 1),
            vmc("T", number / 50),
        )

    def bits(messages):
        named = [m for m in messages if m[1:] and isinstance(m[1], str)]
        return {(*m[:2], struct.pack(f"{len(m) - 2}f", *m[2:])) for m in named}

    updates = [update(number) for number in range(4)]
    expected = [bits(parse_osc(datagram)) for datagram in updates]
    recorder = record("--lossless")
    send(recorder.port, [(i / 50, datagram) for i, datagram in enumerate(updates)])
    recorder.finish()
    plug("convert", "take.plm", "-o", "take.json")

    # The first release did not mark such a stream, and it may have been renamed since.
    document = json.loads((tmp_path / "take.json").read_text())
    del document["header"]["metadata"]["face-names"]
    document["header"]["name"] = "dancer"
    (tmp_path / "old.json").write_text(json.dumps(document))

    for path in "take.plm", "old.json":
        assert [bits(frame.messages) for frame in played(path)] == expected

    plug("convert", "take.plm", "--select", "Hips", "--rate", "25", "-o", "hips.plm")
    assert all(set(frame.bones) == {"Hips"} for frame in played("hips.plm"))


def test_one_face_for_two_bodies_needs_an_owner(plug, performance, character, tmp_path):
    write_rig(tmp_path / "bob.bvh")
    plug("convert", "both.plm", "bob.bvh", "-o", "two.plm")
    with bound_socket() as a, bound_socket() as b:
        said = plug("play", "two.plm", address(a), address(b), status=2).stderr
        assert "which face (face) goes with which body (body, bob)" in said
        picks = "--stream=body", "--stream=face", address(a), "--stream=bob", address(b)
        plug("play", "two.plm", *picks)
        assert read_frames(a)[0].weights and not read_frames(b)[0].weights


@pytest.mark.parametrize("has_device", [False, True])
def test_an_unmarked_recording_needs_no_root(record, plug, played, tmp_path, has_device):
    """The first release did not mark a VMC stream, and this one has been renamed."""
    sent = [bone(name, -float(x) / 2, float(y) / 2, float(z) / 2) for name, _, (x, y, z) in FIGURE]
    sent += [vmc("Tra/Pos", "waist", 1.0, 2.0, 3.0, 0.0, 0.0, 0.0, 1.0)] * has_device
    recorder = record("--lossless")
    send(recorder.port, [(i / 50, bundle(*sent, vmc("T", i / 50))) for i in range(4)])
    recorder.finish()
    # A rate leaves the device as the only sign.
    plug("convert", "take.plm", *["--rate=50"] * has_device, "-o", "take.json")
    document = json.loads((tmp_path / "take.json").read_text())
    del document["header"]["metadata"]["face-names"]
    document["header"]["name"] = "dancer"
    (tmp_path / "old.json").write_text(json.dumps(document))

    messages = played("old.json")[0].messages
    assert all(parse_osc(message)[0] in messages for message in sent)


def test_the_manuals_bridge_joins_a_body_and_a_face(character, tmp_path):
    manual = (ROOT / "docs" / "trackers.md").read_text()
    line = re.search(r"gst-launch-1.0 -e plugmerge[^`]*", manual)[0].replace("\\", "")
    body = [bone(name, -float(x), float(y), float(z)) for name, _, (x, y, z) in FIGURE]
    with bound_socket() as out:
        with bound_socket() as a, bound_socket() as b:
            ports = {"39539": a.getsockname()[1], "11111": b.getsockname()[1]}
        for usual, port in ports.items():
            line = line.replace(f"port={usual}", f"port={port} address={LOOPBACK}")
        line = line.replace("port=39540", f"port={out.getsockname()[1]}")
        bridge = subprocess.Popen(line.split(), cwd=tmp_path)
        seen = set()
        try:
            for i in range(1500):
                send(ports["39539"], [(0, bundle(*body, vmc("T", i / 50)))])
                send(ports["11111"], [(0.02, livelink("face", i, 0.75))])
                while select.select([out], [], [], 0)[0]:
                    seen |= {m[1] for m in parse_osc(out.recv(65536)) if any(m[2:])}
                if seen >= {"LeftFoot", "A"}:
                    break
        finally:
            bridge.kill()
            bridge.wait()
    assert seen >= {"LeftFoot", "A"}
