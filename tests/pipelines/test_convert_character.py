"""How `plug convert` joins a take into a performer, and puts that into each kind of output."""

import copy
import json
import shutil
import struct
import subprocess
import sys

import numpy as np
import pytest
from conftest import ROOT
from glb import Glb, json_worlds, matrix
from takes import (
    info,
    names_in,
    read_table,
    read_wav,
    streams,
    write_body,
    write_table,
    write_voice,
)

RATE = 30
TIMES = np.arange(2 * RATE) / RATE
JOINTS = ["hips", "head", "leftHand", "rightLowerArm", "leftFoot", "rightLowerLeg"]


def jaw_at(time):
    return 0.1 + 0.4 * time


def edit_glb(source, path, change):
    data = source.read_bytes()
    (size,) = struct.unpack_from("<I", data, 12)
    document = json.loads(data[20 : 20 + size])
    change(document)
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + data[20 + size :]
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def put_under_armature(document):
    """As Blender exports an FBX file: in centimetres with Z up, under a node that undoes both."""
    nodes = document["nodes"]
    for node in nodes:
        if "translation" in node:
            node["translation"] = [100 * value for value in node["translation"]]
    x, y, z = nodes[0]["translation"]
    nodes[0].update(translation=[x, z, -y], rotation=[-(0.5**0.5), 0, 0, 0.5**0.5])
    armature = {"name": "Armature", "rotation": [0.5**0.5, 0, 0, 0.5**0.5], "scale": [0.01] * 3}
    nodes += [{"name": "Root", "children": [0]}, {**armature, "children": [len(nodes)]}]
    document["scenes"][0]["nodes"][0] = len(nodes) - 1
    unskin(document)


def give_spine_a_root_of_its_own(document):
    document["nodes"][0]["children"].remove(1)
    document["nodes"][1]["translation"] = [0, 1.05, 0]
    document["scenes"][0]["nodes"].append(1)


def halve(document):
    for node in document["nodes"]:
        if "translation" in node:
            node["translation"] = [value / 2 for value in node["translation"]]
    unskin(document)


def unskin(document):
    """Its bind pose would no longer fit."""
    del document["skins"]
    for node in document["nodes"]:
        node.pop("skin", None)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    top = tmp_path_factory.mktemp("inputs")
    write_table(top / "face.csv", time=TIMES, JawOpen=jaw_at(TIMES), HeadYaw=0.3 * TIMES)
    write_body(top / "prop.bvh")
    write_voice(top / "voice.wav")
    for line in (
        f"{sys.executable} {ROOT}/pipelines/make-character.py me.vrm",
        f"gst-launch-1.0 -q plugtestsrc num-buffers={len(TIMES)}"
        f" ! application/x-plug-raw,framerate={RATE}/1 ! plugbvhenc ! filesink location=body.bvh",
        "plug convert body.bvh face.csv voice.wav -o take.plm",
    ):
        subprocess.run(line.split(), cwd=top, check=True, capture_output=True, timeout=120)
    edit_glb(top / "me.vrm", top / "small.vrm", halve)
    edit_glb(top / "me.vrm", top / "armature.vrm", put_under_armature)
    return top


@pytest.fixture
def convert(inputs, plug, tmp_path):
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    return lambda line, **options: plug("convert", *line.split(), **options)


def places(path, times=TIMES[::7], joints=JOINTS):
    glb = Glb(path)
    return np.array([[glb.worlds(time)[joint][:3, 3] for joint in joints] for time in times])


def turn(axis, degrees):
    half = np.radians(degrees) / 2
    return matrix([0] * 3, [*np.eye(3)["XYZ".index(axis)] * np.sin(half), np.cos(half)], [1] * 3)


def bvh_places(path, frame):
    """Of each joint, in the file's unit. With a frame of None, every channel is 0."""
    top, motion = path.read_text().split("Frame Time:")
    values = iter(map(float, motion.splitlines()[1 + (frame or 0)].split()))
    found, stack = {}, [np.eye(4)]
    for word, *rest in (line.split() for line in top.splitlines()):
        if word in ("ROOT", "JOINT", "End"):
            name = rest[0]
            stack.append(np.eye(4))
        elif word == "OFFSET":
            local = matrix([float(value) for value in rest], [0, 0, 0, 1], [1] * 3)
        elif word == "CHANNELS":
            for channel in rest[1:] if frame is not None else []:
                if channel.endswith("position"):
                    local["XYZ".index(channel[0]), 3] = next(values)
                else:
                    local = local @ turn(channel[0], next(values))
            stack[-1] = stack[-2] @ local
            found[name] = stack[-1][:3, 3]
        elif word == "}":
            stack.pop()
    return found


def test_a_take_goes_onto_the_character_in_every_output(convert, plug, tmp_path):
    result = convert(
        "take.plm --character me.vrm -o a.glb -o a.plm -o a.json -o a.csv -o a.bvh -o a.wav"
    )
    glb = Glb(tmp_path / "a.glb")
    document = json.loads((tmp_path / "a.json").read_text())
    frames = list(document["frames"].values())

    assert result.stdout.endswith(" mm after retargeting\n")
    assert "a.bvh: BVH holds only joints, so the face's weights" in result.stderr
    assert glb.json["meshes"][0]["name"] == "Body" and glb.json["animations"][0]["name"] == "take"
    assert list(streams(plug, "a.plm")) == ["take", "voice"]
    assert read_wav(tmp_path / "a.wav") == read_wav(tmp_path / "voice.wav")
    assert read_table(tmp_path / "a.csv")["jawOpen"] == pytest.approx(jaw_at(TIMES), abs=2e-3)
    for index in range(0, len(TIMES), 7):
        exact, in_bvh = json_worlds(document, frames[index]), bvh_places(tmp_path / "a.bvh", index)
        assert glb.weights(TIMES[index])["jawOpen"] == pytest.approx(jaw_at(TIMES[index]), abs=2e-3)
        for joint in JOINTS:
            assert np.linalg.norm((glb.worlds(TIMES[index])[joint] - exact[joint])[:3, 3]) < 1.1e-4
            assert in_bvh[joint] / 100 == pytest.approx(exact[joint][:3, 3], abs=2e-5)


def test_a_take_on_the_character_goes_onto_it_again_unchanged(convert, tmp_path):
    convert("take.plm --character me.vrm -o a.plm -o a.glb")
    convert("a.plm --character me.vrm -o b.glb")

    assert places(tmp_path / "b.glb") == pytest.approx(places(tmp_path / "a.glb"), abs=4e-4)
    assert Glb(tmp_path / "b.glb").weights(1)["jawOpen"] == pytest.approx(jaw_at(1), abs=4e-3)


def test_each_stream_of_a_take_is_compared_with_its_glb(convert, plug):
    convert("take.plm -o a.glb")
    body, face = json.loads(plug("compare", "take.plm", "a.glb", "--json").stdout)["streams"]

    assert (body["name"], face["name"]) == ("body", "face")
    assert 0 < body["distance"]["error"] < 2e-4 and face["scalar"]["error"] < 2e-3


def test_each_output_may_have_its_own_character(convert, tmp_path):
    convert("body.bvh --character me.vrm -o a.glb --character small.vrm -o b.glb")

    assert places(tmp_path / "b.glb") == pytest.approx(places(tmp_path / "a.glb") / 2, abs=5e-3)


def test_bvh_is_in_centimetres_from_the_hips_whatever_the_armature(convert, tmp_path):
    convert("body.bvh --unit 0.02 --character me.vrm -o a.glb --character armature.vrm -o a.bvh")
    found = [bvh_places(tmp_path / "a.bvh", index) for index in range(0, len(TIMES), 7)]
    in_metres = np.array([[frame[joint] for joint in JOINTS] for frame in found]) / 100

    assert (tmp_path / "a.bvh").read_text().split()[:3] == ["HIERARCHY", "ROOT", "hips"]
    assert bvh_places(tmp_path / "a.bvh", None)["leftHand"] == pytest.approx([72, 140, 0], abs=1e-3)
    assert in_metres == pytest.approx(places(tmp_path / "a.glb"), abs=3e-4)


def test_bvh_has_one_root_for_a_character_with_two(convert, tmp_path):
    edit_glb(tmp_path / "me.vrm", tmp_path / "two.vrm", give_spine_a_root_of_its_own)
    convert("body.bvh --character two.vrm -o a.glb -o a.bvh")
    found = bvh_places(tmp_path / "a.bvh", RATE)

    assert (tmp_path / "a.bvh").read_text().count("ROOT") == 1
    assert np.array([found[joint] for joint in JOINTS]) / 100 == pytest.approx(
        places(tmp_path / "a.glb", [1])[0], abs=2e-4
    )


def test_bvh_takes_the_scale_of_a_clips_armature_into_its_offsets(convert, tmp_path):
    convert("body.bvh --character armature.vrm -o clip.glb")
    convert("clip.glb --rate 30 -o a.bvh")
    found = bvh_places(tmp_path / "a.bvh", RATE)

    assert np.array([found[joint] for joint in JOINTS]) / 100 == pytest.approx(
        places(tmp_path / "clip.glb", [1])[0], abs=3e-4
    )


@pytest.mark.parametrize("options", ["", "--rate 20", "--offset face=-0.5"])
def test_a_cut_has_the_poses_of_the_whole(convert, tmp_path, options):
    convert(f"take.plm --character me.vrm {options} -o whole.csv")
    convert(f"take.plm --character me.vrm {options} --start 1 --end 1.5 -o cut.csv")
    whole, cut = read_table(tmp_path / "whole.csv"), read_table(tmp_path / "cut.csv")
    kept = (whole["time"] > 0.9999) & (whole["time"] < 1.4999)
    whole["time"] -= 1

    assert list(cut) == list(whole) and kept.sum() >= 10
    for name in set(cut) - {"frame"}:
        assert cut[name] == pytest.approx(whole[name][kept], abs=1e-5), name


def test_a_face_may_start_long_after_its_body_has_ended(convert, plug, tmp_path):
    convert("take.plm --character me.vrm --offset face=30 -o a.plm -o a.glb -o a.wav")

    assert Glb(tmp_path / "a.glb").weights(31)["jawOpen"] == pytest.approx(jaw_at(1), abs=3e-3)
    assert streams(plug, "a.plm")["voice"]["start_ns"] == 0


def test_timecodes_line_a_face_up_with_the_audio(convert, tmp_path):
    for name, second in (("first", 0), ("later", 1)):
        rows = [f"10:00:{second + i // 60:02}:{i % 60:02}.000,1,{i / 200}" for i in range(120)]
        text = "\n".join(["Timecode,BlendShapeCount,JawOpen", *rows])
        (tmp_path / f"{name}.csv").write_text(text)
    convert("first.csv later.csv body.bvh --character me.vrm --stream later --stream body -o a.glb")

    assert Glb(tmp_path / "a.glb").weights(1.5)["jawOpen"] == pytest.approx(0.15, abs=2e-3)


def test_select_names_what_the_take_has(convert, tmp_path):
    convert("take.plm --character me.vrm --select Jaw* -o a.glb")
    glb = Glb(tmp_path / "a.glb")

    assert {target["path"] for target, *_ in glb.channels} == {"weights"}
    assert glb.weights(1)["jawOpen"] == pytest.approx(jaw_at(1), abs=2e-3)


def test_vrma_has_free_feet_unless_told(convert, tmp_path):
    convert("take.plm --character small.vrm -o default.vrma -o default.glb")
    for feet in ("free", "plant"):
        convert(f"take.plm --character small.vrm --feet {feet} -o {feet}.vrma -o {feet}.glb")
    content = {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    assert content["default.vrma"] == content["free.vrma"] != content["plant.vrma"]
    assert content["default.glb"] == content["plant.glb"] != content["free.glb"]


def test_vrma_needs_no_character_and_takes_the_other_options(convert, tmp_path):
    (tmp_path / "map.json").write_text('{"leftUpperArm": "", "leftLowerArm": "", "leftHand": ""}')
    result = convert("take.plm --head body -o a.vrma --head face -o b.vrma")
    convert("body.bvh --bone-map map.json -o c.vrma")
    a, c = Glb(tmp_path / "a.vrma"), Glb(tmp_path / "c.vrma")
    arm = next(i for i, node in enumerate(a.nodes) if node["name"] == "leftLowerArm")

    assert result.stdout.count("after retargeting") == 2
    assert "aa" in a.json["extensions"]["VRMC_vrm_animation"]["expressions"]["preset"]
    assert a.parts(0.3)[arm]["rotation"] != pytest.approx([0, 0, 0, 1], abs=0.01)
    assert c.parts(0.3)[arm].get("rotation", [0, 0, 0, 1]) == pytest.approx([0, 0, 0, 1], abs=0.01)
    assert (tmp_path / "a.vrma").read_bytes() != (tmp_path / "b.vrma").read_bytes()


def test_a_face_of_its_own_stream_replaces_the_bodys(convert, tmp_path):
    write_table(tmp_path / "other.csv", time=TIMES, JawOpen=0.9 - TIMES / 4)
    convert("take.plm --character me.vrm -o both.plm")
    result = convert("both.plm other.csv --character me.vrm -o a.glb")

    assert Glb(tmp_path / "a.glb").weights(1)["jawOpen"] == pytest.approx(0.65, abs=3e-3)
    assert "warning" in result.stderr


def test_two_bodies_need_a_choice(convert, tmp_path):
    shutil.copy(tmp_path / "body.bvh", tmp_path / "twin.bvh")
    message = convert("take.plm twin.bvh --character me.vrm -o a.glb", status=2).stderr
    convert("take.plm twin.bvh --character me.vrm --stream twin --stream face -o a.glb")

    assert "body, twin" in message and "--stream 'body' --stream 'face'" in message
    assert Glb(tmp_path / "a.glb").json["animations"][0]["name"] == "twin"


def test_a_prop_is_kept_in_a_take_and_named_elsewhere(convert, plug):
    result = convert("body.bvh prop.bvh --character me.vrm -o a.plm -o a.glb")

    assert "warning: a.glb: prop is left out" in result.stderr
    assert streams(plug, "a.plm")["prop"]["nodes"][:2] == ["Hips", "Hips/Spine"]


def test_a_preview_shows_the_performer(convert, tmp_path):
    convert("take.plm --character me.vrm --end 0.2 -o a.webm")
    content = (tmp_path / "a.webm").read_bytes()

    # The element PixelWidth, for one tile.
    assert b"\xb0\x82" + struct.pack(">H", 640) in content[:1000] and b"A_OPUS" in content


@pytest.mark.parametrize(
    "line, status, words",
    [
        ("prop.bvh --character me.vrm -o a.glb", 1, "not a humanoid: "),
        ("prop.bvh -o a.vrma", 1, "not a humanoid: "),
        ("take.plm prop.bvh --stream body --stream prop -o a.vrma", 1, "cannot hold prop"),
        ("take.plm --character face.csv -o a.wav -o a.glb", 1, "face.csv: "),
        ("take.plm --character me.vrm --bone-map none.json -o a.glb", 1, "none.json"),
        ("take.plm --character me.vrm --bone-map wrong.json -o a.glb", 1, "wrong.json"),
        ("take.plm --bone-map /dev/null -o a.vrma", 1, "not a file"),
        ("take.plm --character me.vrm --force --to glb -o me.vrm", 1, "is an input"),
        (
            "take.plm --force --to glb --character me.vrm -o small.vrm --character small.vrm -o b",
            1,
            "is an input",
        ),
        ("take.plm --character me.vrm -o a.wav", 2, "--character me.vrm has no effect"),
        ("take.plm --feet free -o a.glb", 2, "goes with --character"),
        ("take.plm --feet plant -o a.vrma", 2, "there is no --character"),
        ("face.csv --character me.vrm --feet free -o a.glb", 2, "only a face"),
        ("body.bvh --character me.vrm --head face -o a.glb", 2, "head angles"),
        ("take.plm --character me.vrm -o a.vrm", 2, "write a .vrma"),
        ("body.bvh me.vrm -o a.glb", 2, "write --character 'me.vrm'"),
        ("me.vrm face.csv -o a.vrma", 2, "write --character 'me.vrm'"),
        ("take.plm --character me.vrm --bone-map wrong.json -o a.plm", 1, 'object "character"'),
        ("take.plm -o a.gltf", 2, "in .glb"),
        ("take.plm -o a.FBX", 2, "pipelines/recipes/to-fbx.sh"),
    ],
)
def test_refusals_say_why_and_make_nothing(convert, tmp_path, line, status, words):
    (tmp_path / "wrong.json").write_text('{"hips": "Nowhere"}')
    before = {name: (tmp_path / name).read_bytes() for name in names_in(tmp_path)}

    assert words in convert(line, status=status).stderr
    assert {name: (tmp_path / name).read_bytes() for name in names_in(tmp_path)} == before


@pytest.mark.parametrize("to", ["plm", "bvh", "glb"])
def test_an_archive_is_out_of_date_when_its_character_changes(convert, plug, tmp_path, to):
    (tmp_path / "private").mkdir()
    for name, new in (("body.bvh", "t.bvh"), ("face.csv", "t.csv"), ("armature.vrm", "me.glb")):
        shutil.copy(tmp_path / name, tmp_path / "private" / new)
    line = f"private --character private/me.glb --start 0.5 --out-dir out --to {to}"
    first, second = convert(line), convert(line)
    shutil.copy(tmp_path / "small.vrm", tmp_path / "private" / "me.glb")

    assert names_in(tmp_path / "out") == [f"t.{to}"] and "up to date" in second.stdout
    assert ("worst error" in first.stdout) == (to != "glb")
    assert "--force replaces it" in convert(line, status=1).stderr
    if to == "plm":
        assert info(plug, "out/t.plm")["options"].startswith("--character 'me.glb' (SHA-256 ")


def test_an_archive_is_out_of_date_when_its_characters_buffer_changes(convert, tmp_path):
    data = (tmp_path / "me.vrm").read_bytes()
    (size,) = struct.unpack_from("<I", data, 12)
    document, binary = json.loads(data[20 : 20 + size]), data[28 + size :]
    document["buffers"][0]["uri"] = "me.bin"
    (tmp_path / "me.gltf").write_text(json.dumps(document))
    (tmp_path / "me.bin").write_bytes(binary)
    line = "body.bvh --character me.gltf --out-dir out"
    convert(line)

    assert "up to date" in convert(line).stdout
    (tmp_path / "me.bin").write_bytes(binary[:-4] + struct.pack("<f", 1.0001))
    assert "--force replaces it" in convert(line, status=1).stderr


def test_an_archive_leaves_out_a_character_that_it_finds(convert, plug, tmp_path):
    (tmp_path / "in").mkdir()
    for name, new in (("body.bvh", "t.bvh"), ("me.vrm", "t.vrm"), ("me.vrm", "other.glb")):
        shutil.copy(tmp_path / name, tmp_path / "in" / new)
    result = convert("in --out-dir out")

    assert result.stderr.count("is left out: it has no animation") == 2
    assert names_in(tmp_path / "out") == ["t.plm"] and list(streams(plug, "out/t.plm")) == ["t"]
    assert "1 converted" in convert("in/other.glb --out-dir out").stdout


def test_an_archive_gives_each_animation_of_a_clip_a_file(convert, tmp_path):
    def repeat(document):
        document["animations"].append({**copy.deepcopy(document["animations"][0]), "name": "run"})

    convert("body.bvh --character me.vrm -o one.glb")
    edit_glb(tmp_path / "one.glb", tmp_path / "two.glb", repeat)

    assert "body, run" in convert("two.glb -o a.vrma", status=2).stderr
    convert("two.glb --out-dir out --to vrma")
    assert names_in(tmp_path / "out") == ["two/body.vrma", "two/run.vrma"]
    convert("two.glb --character small.vrm --out-dir played --to glb")
    assert names_in(tmp_path / "played") == ["two/body.glb", "two/run.glb"]
    assert Glb(tmp_path / "played/two/run.glb").json["animations"][0]["name"] == "run"


def test_reading_ahead_does_not_hang_beside_an_audio_sink(launch, tmp_path):
    """The demuxer blocks on the audio's full queue until the animation's sink has prerolled."""
    launch(
        "plumemux name=mux ! filesink location=both.plm plugtestsrc num-buffers=150 ! plugcurvefit "
        "! mux. audiotestsrc num-buffers=250 samplesperbuffer=960 ! opusenc ! mux."
    )
    launch(
        "filesrc location=both.plm ! plumedemux name=demux "
        "demux. ! queue ! audio/x-opus ! "
        "fakesink demux. ! queue ! plugdec ! plugretarget ! plugcsvenc ! filesink location=out.csv"
    )

    assert len(read_table(tmp_path / "out.csv")["time"]) == 150


def test_a_still_character_is_an_input_if_it_is_picked(convert, plug):
    convert("body.bvh me.vrm --stream body --stream me -o both.plm")
    convert("me.vrm small.vrm -o stills.plm")
    assert list(streams(plug, "both.plm")) == ["body", "me"]


@pytest.mark.parametrize("take", ["take.plm", "face.csv"])
def test_a_flat_bone_map_that_fits_only_the_character_is_the_characters(convert, tmp_path, take):
    def rename(document):
        neck = document["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"]["neck"]["node"]
        document["nodes"][neck]["name"] = "Stalk"

    edit_glb(tmp_path / "me.vrm", tmp_path / "odd.vrm", rename)
    bones = {"head": "Stalk", "neck": None}
    (tmp_path / "flat.json").write_text(json.dumps(bones))
    (tmp_path / "nested.json").write_text(json.dumps({"character": bones}))
    line = f"{take} --character odd.vrm"

    assert "it is for odd.vrm" in convert(f"{line} --bone-map flat.json -o a.glb").stderr
    assert "it is for" not in convert(f"{line} --bone-map nested.json -o b.glb").stderr
    convert(f"{line} -o c.glb")
    flat, nested, unmapped = ((tmp_path / f"{name}.glb").read_bytes() for name in "abc")
    assert flat == nested != unmapped
