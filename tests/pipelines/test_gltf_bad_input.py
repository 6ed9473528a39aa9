"""What is wrong with a glTF file is named with its place, and it reads only its own folder."""

import os
import struct

import numpy as np
import pytest
from gltf_clips import Clip, slide
from takes import streams

OUTSIDE = "only data: URIs, and files in or below its own folder"


@pytest.fixture
def refused(plug, tmp_path):
    def convert(path):
        message = plug("convert", path, "-o", "a.plm", status=1, timeout=20).stderr
        assert message.startswith(f"plug: {path}: ") and not (tmp_path / "a.plm").exists()
        return message

    return convert


@pytest.fixture
def folder(tmp_path):
    """The data of slide() lies in it, below it, and outside it."""
    for name in ["in/a.bin", "in/sub/é b.bin", "in/100%.bin", "a.bin", "in2/a.bin"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(slide().data)
    (tmp_path / "in/near.bin").symlink_to("a.bin")
    (tmp_path / "in/far.bin").symlink_to("../a.bin")
    (tmp_path / "in/up").symlink_to("..")
    os.mkfifo(tmp_path / "in/pipe.bin")
    return tmp_path / "in"


@pytest.mark.parametrize(
    "uri", ["./sub/../a.bin", "sub/%C3%A9%20b.bin", "sub\\é b.bin", "100%.bin", "near.bin"]
)
def test_files_in_the_folder_are_read_and_only_if_needed(plug, folder, uri):
    clip = slide()
    clip.json["images"] = [{"uri": "absent.png"}]
    clip.json["buffers"] = [
        {"uri": uri, "byteLength": len(clip.data)},
        {"uri": "absent.bin", "byteLength": 4},
    ]

    assert streams(plug, clip.write(folder / "a.gltf"))["a"]["frames"] == 31


@pytest.mark.parametrize(
    "uri, words",
    [
        ("../a.bin", OUTSIDE),
        ("../absent.bin", OUTSIDE),
        ("../in2/a.bin", OUTSIDE),
        ("%2E%2E%2Fa.bin", OUTSIDE),
        ("..\\a.bin", OUTSIDE),
        ("{folder}/a.bin", OUTSIDE),
        ("file://{folder}/a.bin", OUTSIDE),
        ("far.bin", OUTSIDE),
        ("up/a.bin", OUTSIDE),
        ("pipe.bin", "a pipe or device"),
        ("sub", "a folder"),
        ("a.bin%00.png", "No such file"),
        ("data:;base64,AA*A", "not valid base64"),
        ("data:;base64,AAAA", "it has 3 of its 32 bytes"),
    ],
)
def test_other_uris_are_refused(refused, folder, uri, words):
    message = refused(slide().write(folder / "a.gltf", uri.format(folder=folder)))

    assert "buffers[0]: " in message and words in message


@pytest.mark.parametrize(
    "place, value, words",
    [
        ("asset.version", "1.0", 'version "1.0" of glTF'),
        ("nodes.2.children", [0], "is its own ancestor"),
        ("nodes.0.children", [1, 2], "nodes[1].children[0]: nodes[2] is a child of nodes[0]"),
        ("nodes.0.children", [3], "nodes[0].children[0]: there is no nodes[3]"),
        ("nodes.1.translation", [1e39, 0, 0], "nodes[1].translation[0]: "),
        ("nodes.1.matrix", [1], "nodes[1].matrix: expected a list of 16"),
        ("nodes.1.name", "n" * 2000, "limit of 1 KiB"),
        ("nodes.1", 7, "nodes[1]: expected an object"),
        ("nodes", [{}] * 100_001, "past the limit of 100000"),
        ("animations", [{}] * 1025, "past the limit of 1024"),
        ("accessors.0.count", 3, "accessors[0]: it runs past the end of bufferViews[0]"),
        ("accessors.0.count", 1, "samplers[0]: its 2 keys need 6 values, but accessors[0] has 3"),
        ("accessors.0.count", 2**32 - 1, "accessors[0]: it has more values than the limit"),
        ("accessors.0.byteOffset", -4, "accessors[0].byteOffset: expected a whole number"),
        ("accessors.0.componentType", 5124, "accessors[0]: 5124 is not a componentType"),
        ("bufferViews.1.byteOffset", 2**32 - 1, "bufferViews[1]: it runs past the end of buffers"),
        ("bufferViews.0.byteStride", 4, "do not fit the stride"),
        ("animations.0.channels.0.sampler", 1, "channels[0]: there is no samplers[1]"),
        ("animations.0.channels.0.target.node", 0.5, "target.node: expected an index"),
        ("animations.0.samplers.0.input", 0, "accessors[0]: the times of keys must be"),
        ("animations.0.samplers.0.interpolation", "BEZIER", "interpolation: expected LINEAR"),
        (
            "accessors.0.sparse",
            {
                "count": 1,
                "indices": {"bufferView": 1, "byteOffset": 4, "componentType": 5125},
                "values": {"bufferView": 0},
            },
            "accessors[0].sparse.indices: 1065353216 is past",
        ),
        (
            "extensions",
            {"VRM": {"humanoid": {"humanBones": [{"bone": "hips", "node": 9}]}}},
            "extensions.VRM.humanoid.humanBones[0].node: there is no nodes[9]",
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_fault_is_named_with_its_place(refused, tmp_path, place, value, words):
    clip = slide()
    *path, last = [int(step) if step.isdigit() else step for step in place.split(".")]
    item = clip.json
    for step in path:
        item = item[step]
    item[last] = value

    assert words in refused(clip.write(tmp_path / "a.glb"))


@pytest.mark.parametrize(
    "times, values, words",
    [
        ([1, 0], [[0, 0, 0, 1]] * 2, "accessors[1]: key 1 is earlier"),
        ([0, np.inf], [[0, 0, 0, 1]] * 2, "accessors[1]: element 1 is not a finite number"),
        ([0, 1], [[0, 0, 0, 1], [0, 0, 0, 0]], "key 1 is all zeros"),
        ([1e30], [[0, 0, 0, 1]], "past the limit of 1,000,000,000 s"),
        ([0, 400_000], [[0, 0, 0, 1]] * 2, "animations[0]: the file would give more than the"),
    ],
)
def test_bad_keys(refused, tmp_path, times, values, words):
    assert words in refused(Clip().channel(0, "rotation", times, values).write(tmp_path / "a.glb"))


@pytest.mark.parametrize(
    "damage, words",
    [
        (lambda data: data[:-5], "the file is cut short"),
        (lambda data: data[:10], "ends inside its GLB header"),
        (lambda data: data[:4] + struct.pack("<I", 1) + data[8:], "version 1 of binary glTF"),
        (lambda data: data[:12] + b"\xff" * 4 + data[16:], "the chunk at byte 12 runs past"),
        (lambda data: data.replace(b"upper", b"upp\xe9r"), "is not UTF-8"),
        (lambda data: data.replace(b'"nodes":', b'"nodes";'), "line 1, column"),
    ],
)
def test_a_damaged_glb(refused, tmp_path, damage, words):
    path = slide().write(tmp_path / "a.glb")
    path.write_bytes(damage(path.read_bytes()))

    assert words in refused(path)


def test_a_buffer_past_the_limit_is_not_read(refused, folder):
    os.truncate(folder / "a.bin", 1 << 31)

    assert "limit of 1024 MiB" in refused(slide().write(folder / "a.gltf", "a.bin"))


@pytest.mark.parametrize("place", ["samplers", "bufferViews"])
def test_an_item_that_would_be_slow_to_search_is_refused(refused, tmp_path, place):
    clip = slide()
    (clip.json | clip.json["animations"][0])[place][0].update({str(i): 0 for i in range(257)})

    assert f"{place}[0]: it has more members" in refused(clip.write(tmp_path / "a.glb"))


@pytest.mark.parametrize("cause", ["KHR_animation_pointer", "no morph targets"])
def test_channels_that_cannot_be_read_are_named(plug, refused, tmp_path, cause):
    clip = slide()
    channel = clip.json["animations"][0]["channels"][0]
    if cause == "no morph targets":
        channel["target"]["path"] = "weights"
    else:
        channel["target"] = {"path": "pointer", "extensions": {cause: {"pointer": "/materials/0"}}}
    message = refused(clip.write(tmp_path / "a.glb"))

    assert "no animation can be read" in message and cause in message
    clip.channel(1, "scale", [0], [[2, 2, 2]])
    warning = plug("convert", clip.write(tmp_path / "a.glb"), "-o", "a.plm").stderr
    assert cause in warning and "1, beginning with animations[0].channels[0]" in warning


@pytest.mark.parametrize("first", ["nothing", "accessors", "buffers", "a byte order mark"])
def test_text_is_known_by_its_content(plug, tmp_path, first):
    clip = slide()
    if first == "accessors":
        clip.json["accessors"] += [clip.json["accessors"][0]] * 2000
        clip.json = {"accessors": None} | clip.json
    clip.data += bytes(100_000 * (first == "buffers"))
    text = clip.write(tmp_path / "a.gltf").read_text()
    if first == "accessors":
        buffers, rest = text[1:-1].split("}], ", 1)
        text = "{" + rest + ", " + buffers + "}]}"
    (tmp_path / "a.json").write_text("\ufeff" * (first == "a byte order mark") + text)

    assert streams(plug, "a.json")["a"]["frames"] == 31
