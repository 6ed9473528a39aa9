"""Input past a limit is refused by name, within a cap on memory and processor time."""

import os
import resource
import struct
import subprocess

import lz4.frame
import plume
import pytest
from plume import UNITY, message

MIB = 1 << 20
MOTION = "MOTION\nFrames: 0\nFrame Time: 1\n"
ROOT = "HIERARCHY\nROOT r\n{\nCHANNELS 1 Xposition\n"


def cap(memory):
    """For a child process. A sanitizer maps terabytes and is slow, so then nothing is capped."""

    def set_limits():
        if not os.environ.get("PLUG_TEST_SANITIZED"):
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
            resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    return set_limits


def guid(number):
    return message((1, f"{number + 1:032x}"))


def scene(items):
    frame = b"".join(message((2, plume.typed(UNITY + name, item))) for name, item in items)
    return lz4.frame.compress(plume.record(0, UNITY + "Frame", frame))


def crowded_scene():
    return scene(("TransformCreate", message((1, guid(i)))) for i in range(100_001))


def deep_scene():
    return scene(("TransformUpdate", message((1, guid(i + 1)), (2, guid(i)))) for i in range(4097))


def many_shapes():
    renderer = message((1, "d" * 32), (2, message((2, "a" * 32))))
    weights = message((1, renderer), (2, struct.pack("<f", 1) * 1_000_001))
    return scene([("SkinnedMeshRendererBlendShapeUpdate", weights)])


def long_object_name():
    update = message((1, message((1, "b" * 32), (2, "a" * 32))), (2, "n" * 1025))
    return scene([("GameObjectUpdate", update)])


def table(headings):
    names = list(headings)
    return f"time,{','.join(names)}\n0{',0' * len(names)}\n"


CASES = {
    "nodes.bvh": ("100,000", lambda: ROOT + "JOINT j\n{\n}\n" * 100_000 + "}\n" + MOTION),
    "deep.bvh": ("4,096", lambda: ROOT + "JOINT j\n{\n" * 1_000_000),
    "name.bvh": ("1 KiB", lambda: ROOT + f"JOINT {'n' * 1025}\n{{\n}}\n}}\n" + MOTION),
    "nodes.csv": (
        "100,000",
        lambda: table(f"n{i}.t{axis}" for i in range(100_001) for axis in "xyz"),
    ),
    "values.csv": ("1,000,000", lambda: table(f"v{i}" for i in range(1_000_001))),
    "commas.csv": ("1,000,000", lambda: "time" + "," * 20_000_000 + "a\n0\n"),
    "name.csv": ("1 KiB", lambda: table(["n" * 1025])),
    "nested.json": ("64", lambda: "[" * 1_000_000),
    "values.json": (
        "1,000,000",
        lambda: '{"0":{' + ",".join(f'"v{i}":0' for i in range(1_000_001)) + "}}",
    ),
    "name.json": ("1 KiB", lambda: f'{{"0": {{"{"n" * 1025}": 0}}}}'),
    "record.plm": ("256 MiB", lambda: lz4.frame.compress(plume.varint(256 * MIB + 1) + bytes(MIB))),
    "nodes.plm": ("100,000", crowded_scene),
    "deep.plm": ("4,096", deep_scene),
    "values.plm": ("1,000,000", many_shapes),
    "name.plm": ("1 KiB", long_object_name),
}


@pytest.mark.parametrize("name", CASES)
def test_a_file_past_a_limit(plug, tmp_path, name):
    limit, make = CASES[name]
    content = make()
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    result = plug("convert", name, "-o", "out.plm", status=1, preexec_fn=cap(400 * MIB))
    (line,) = result.stderr.splitlines()

    assert line.startswith(f"plug: {name}: ") and "limit" in line and limit in line
    assert os.listdir(tmp_path) == [name]


@pytest.mark.parametrize("decoder", ["plugbvhdec", "plugcsvdec", "plugjsondec"])
def test_a_line_that_never_ends(launch, decoder):
    with open("/dev/zero", "rb") as zeros:
        with subprocess.Popen(["tr", "\\0", "1"], stdin=zeros, stdout=subprocess.PIPE) as ones:
            line = f"fdsrc blocksize=65536 ! {decoder} ! fakesink"
            result = launch(line, stdin=ones.stdout, status=1, preexec_fn=cap(700 * MIB))
            ones.kill()

    assert "line 1: the line passes the limit of 256 MiB" in result.stderr
