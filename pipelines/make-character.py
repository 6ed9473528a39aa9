#!/usr/bin/python3
"""Writes a small VRM 1.0 character made of boxes, to try `--character` with.

    pipelines/make-character.py me.vrm

It stands in a T-pose and faces +Z, with its left along +X. Lengths are metres.
"""

import argparse
import itertools
import json
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

Vector = tuple[float, float, float]
Json = dict[str, Any]

SKIN, PALM, HAIR = (0.8, 0.5, 0.3), (0.9, 0.7, 0.6), (0.1, 0.05, 0.02)
SHIRT, TROUSERS, TRIM = (0.05, 0.35, 0.5), (0.1, 0.1, 0.2), (0.9, 0.6, 0.05)
WHITE, LIPS = (0.9, 0.9, 0.9), (0.4, 0.02, 0.02)


class Bone(NamedTuple):
    name: str
    parent: str | None
    position: Vector  # in the world


class Box(NamedTuple):
    bone: str
    centre: Vector
    size: Vector
    colour: Vector
    # For each morph target, how far it moves a corner, given as -1 or 1 on each axis.
    shapes: Mapping[str, Callable[..., Vector]] = {}


def trunk() -> Iterator[Bone | Box]:
    yield Bone("hips", None, (0, 0.95, 0))
    yield Box("hips", (0, 0.96, 0), (0.3, 0.16, 0.18), TROUSERS)
    yield Bone("spine", "hips", (0, 1.05, 0))
    yield Box("spine", (0, 1.12, 0), (0.26, 0.18, 0.16), SHIRT)
    yield Bone("chest", "spine", (0, 1.2, 0))
    yield Box("chest", (0, 1.32, 0), (0.3, 0.24, 0.18), SHIRT)
    yield Box("chest", (0, 1.32, 0.09), (0.04, 0.2, 0.01), TRIM)
    yield Bone("neck", "chest", (0, 1.45, 0))
    yield Box("neck", (0, 1.48, 0), (0.08, 0.12, 0.08), SKIN)
    yield Bone("head", "neck", (0, 1.53, 0))
    yield Box("head", (0, 1.64, 0), (0.2, 0.24, 0.2), SKIN)
    yield Box("head", (0, 1.75, -0.01), (0.22, 0.06, 0.21), HAIR)
    yield Box("head", (0, 1.62, 0.11), (0.025, 0.04, 0.02), PALM)


def limbs(side: str, x: int) -> Iterator[Bone | Box]:
    """Knees, elbows and palms have a colour of their own, so that a twisted limb shows."""
    yield Bone(side + "UpperLeg", "hips", (x * 0.09, 0.9, 0))
    yield Box(side + "UpperLeg", (x * 0.09, 0.7, 0), (0.13, 0.42, 0.14), TROUSERS)
    yield Bone(side + "LowerLeg", side + "UpperLeg", (x * 0.09, 0.49, 0))
    yield Box(side + "LowerLeg", (x * 0.09, 0.29, 0), (0.1, 0.42, 0.11), TROUSERS)
    yield Box(side + "LowerLeg", (x * 0.09, 0.47, 0.06), (0.07, 0.08, 0.03), TRIM)
    yield Bone(side + "Foot", side + "LowerLeg", (x * 0.09, 0.08, 0))
    yield Box(side + "Foot", (x * 0.09, 0.04, 0.025), (0.1, 0.08, 0.17), WHITE)
    yield Bone(side + "Toes", side + "Foot", (x * 0.09, 0.02, 0.11))
    yield Box(side + "Toes", (x * 0.09, 0.02, 0.145), (0.1, 0.04, 0.07), TRIM)

    yield Bone(side + "Shoulder", "chest", (x * 0.03, 1.4, 0))
    yield Box(side + "Shoulder", (x * 0.11, 1.405, 0), (0.14, 0.09, 0.12), SHIRT)
    yield Bone(side + "UpperArm", side + "Shoulder", (x * 0.19, 1.4, 0))
    yield Box(side + "UpperArm", (x * 0.32, 1.4, 0), (0.3, 0.08, 0.09), SHIRT)
    yield Box(side + "UpperArm", (x * 0.44, 1.4, -0.045), (0.06, 0.05, 0.02), TRIM)
    yield Bone(side + "LowerArm", side + "UpperArm", (x * 0.47, 1.4, 0))
    yield Box(side + "LowerArm", (x * 0.595, 1.4, 0), (0.25, 0.05, 0.07), SKIN)
    yield Bone(side + "Hand", side + "LowerArm", (x * 0.72, 1.4, 0))
    yield Box(side + "Hand", (x * 0.765, 1.405, 0), (0.09, 0.02, 0.086), SKIN)
    yield Box(side + "Hand", (x * 0.765, 1.39, 0), (0.09, 0.01, 0.086), PALM)


def fingers(side: str, x: int) -> Iterator[Bone | Box]:
    # Where each starts along X and Z, and the step from one of its joints to the next.
    layout = {
        "Thumb": (0.74, 0.035, 0.018, 0.018),
        "Index": (0.81, 0.033, 0.028, 0),
        "Middle": (0.81, 0.011, 0.031, 0),
        "Ring": (0.81, -0.011, 0.028, 0),
        "Little": (0.81, -0.033, 0.022, 0),
    }
    for finger, (out, ahead, step_out, step_ahead) in layout.items():
        joints = ("Proximal", "Intermediate", "Distal")
        if finger == "Thumb":
            joints = ("Metacarpal", "Proximal", "Distal")
        parent = side + "Hand"
        for joint in joints:
            name = side + finger + joint
            centre = (x * (out + step_out / 2), 1.4, ahead + step_ahead / 2)
            yield Bone(name, parent, (x * out, 1.4, ahead))
            yield Box(name, centre, (max(step_out, 0.025), 0.018, step_ahead + 0.012), SKIN)
            parent, out, ahead = name, out + step_out, ahead + step_ahead


def face(side: str, x: int) -> Iterator[Bone | Box]:
    lid = {"eyeBlink" + side.title(): lambda i, j, k: (0, -0.038 * (j < 0), 0)}
    brow = {"browInnerUp": lambda i, j, k: (0, 0.015 * (i != x), 0)}
    mouth = {
        "jawOpen": lambda i, j, k: (0, -0.04 * (j < 0), 0),
        "mouthPucker": lambda i, j, k: (-0.025 * x * (i == x), 0.005 * j, 0),
        "mouthSmile" + side.title(): lambda i, j, k: (0, 0.02 * (i == x), 0),
    }
    yield Bone(side + "Eye", "head", (x * 0.048, 1.66, 0.075))
    yield Box(side + "Eye", (x * 0.048, 1.66, 0.1), (0.018, 0.018, 0.012), HAIR)
    yield Box("head", (x * 0.048, 1.66, 0.1), (0.05, 0.036, 0.002), WHITE)
    yield Box("head", (x * 0.048, 1.68, 0.105), (0.054, 0.004, 0.012), PALM, lid)
    yield Box("head", (x * 0.048, 1.695, 0.1), (0.055, 0.008, 0.008), HAIR, brow)
    yield Box("head", (x * 0.02, 1.575, 0.1), (0.04, 0.01, 0.006), LIPS, mouth)


PRESETS: dict[str, dict[str, float]] = {
    "aa": {"jawOpen": 1},
    "ih": {"jawOpen": 0.5},
    "ou": {"jawOpen": 0.3, "mouthPucker": 1},
    "ee": {"jawOpen": 0.5, "mouthSmileLeft": 0.3, "mouthSmileRight": 0.3},
    "oh": {"jawOpen": 0.8, "mouthPucker": 0.6},
    "blink": {"eyeBlinkLeft": 1, "eyeBlinkRight": 1},
    "blinkLeft": {"eyeBlinkLeft": 1},
    "blinkRight": {"eyeBlinkRight": 1},
    "relaxed": {"mouthSmileLeft": 1, "mouthSmileRight": 1},
    "happy": {"mouthSmileLeft": 1, "mouthSmileRight": 1},
    "surprised": {"browInnerUp": 1},
}
CORNERS = list(itertools.product((-1, 1), repeat=3))
SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
TRIANGLES = [corner for a, b, c, d in SIDES for corner in (a, b, c, a, c, d)]


class Buffer:
    """The binary part of a glTF file, with the views and accessors that describe it."""

    def __init__(self) -> None:
        self.data = bytearray()
        self.views: list[Json] = []
        self.accessors: list[Json] = []

    def add(self, rows: Sequence[Sequence[float]], code: str = "f") -> int:
        """Stores rows of floats ("f") or of 16-bit integers ("H"), and returns their accessor."""
        layout = struct.Struct(f"<{len(rows[0])}{code}")
        data = b"".join(layout.pack(*row) for row in rows)
        columns = list(zip(*layout.iter_unpack(data)))
        self.accessors.append(
            {
                "bufferView": len(self.views),
                "componentType": {"f": 5126, "H": 5123}[code],
                "type": {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[len(columns)],
                "count": len(rows),
                "min": [min(column) for column in columns],
                "max": [max(column) for column in columns],
            }
        )
        self.views.append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)})
        self.data += data
        return len(self.accessors) - 1


def make_mesh(boxes: list[Box], joints: dict[str, int], shapes: list[str], buffer: Buffer) -> Json:
    vertices = [(box, corner) for box in boxes for corner in CORNERS]
    positions = [
        [middle + sign * size / 2 for middle, sign, size in zip(box.centre, corner, box.size)]
        for box, corner in vertices
    ]
    moves = [
        [box.shapes[name](*corner) if name in box.shapes else (0, 0, 0) for box, corner in vertices]
        for name in shapes
    ]
    indices = [[8 * box + corner] for box in range(len(boxes)) for corner in TRIANGLES]
    primitive = {
        "attributes": {
            "POSITION": buffer.add(positions),
            "COLOR_0": buffer.add([box.colour for box, _ in vertices]),
            "JOINTS_0": buffer.add([(joints[box.bone], 0, 0, 0) for box, _ in vertices], "H"),
            "WEIGHTS_0": buffer.add([(1, 0, 0, 0)] * len(vertices)),
        },
        "indices": buffer.add(indices, "H"),
        "targets": [{"POSITION": buffer.add(rows)} for rows in moves],
        "material": 0,
    }
    return {"name": "Body", "primitives": [primitive], "extras": {"targetNames": shapes}}


def make_nodes(bones: list[Bone], joints: dict[str, int]) -> list[Json]:
    nodes: list[Json] = [{"name": bone.name} for bone in bones]
    for index, bone in enumerate(bones):
        origin: Vector = (0, 0, 0)
        if bone.parent:
            origin = bones[joints[bone.parent]].position
            nodes[joints[bone.parent]].setdefault("children", []).append(index)
        nodes[index]["translation"] = [round(a - b, 6) for a, b in zip(bone.position, origin)]
    return nodes


def make_vrm(joints: dict[str, int], shapes: list[str], mesh_node: int) -> Json:
    def binds(weights: dict[str, float]) -> list[Json]:
        return [
            {"node": mesh_node, "index": shapes.index(name), "weight": weight}
            for name, weight in weights.items()
        ]

    ranges = ("HorizontalInner", "HorizontalOuter", "VerticalDown", "VerticalUp")
    return {
        "specVersion": "1.0",
        "meta": {
            "name": "Boxes",
            "authors": ["Plug"],
            "licenseUrl": "https://vrm.dev/licenses/1.0/",
            "avatarPermission": "everyone",
            "commercialUsage": "corporation",
            "creditNotation": "unnecessary",
            "allowRedistribution": True,
            "modification": "allowModificationRedistribution",
        },
        "humanoid": {"humanBones": {name: {"node": node} for name, node in joints.items()}},
        "expressions": {
            "preset": {name: {"morphTargetBinds": binds(used)} for name, used in PRESETS.items()}
        },
        "lookAt": {
            "type": "bone",
            "offsetFromHeadBone": [0, 0.13, 0.075],
            **{f"rangeMap{name}": {"inputMaxValue": 30, "outputScale": 30} for name in ranges},
        },
    }


def make_character() -> bytes:
    parts = list(trunk())
    for side, x in (("left", 1), ("right", -1)):
        parts += [*limbs(side, x), *fingers(side, x), *face(side, x)]
    bones = [part for part in parts if isinstance(part, Bone)]
    boxes = [part for part in parts if isinstance(part, Box)]
    joints = {bone.name: index for index, bone in enumerate(bones)}
    shapes = sorted({name for box in boxes for name in box.shapes})

    buffer = Buffer()
    mesh = make_mesh(boxes, joints, shapes, buffer)
    inverse_binds = buffer.add(
        [(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1) for _, _, (x, y, z) in bones]
    )
    document = {
        "asset": {"version": "2.0", "generator": "Plug's make-character.py"},
        "extensionsUsed": ["VRMC_vrm"],
        "extensions": {"VRMC_vrm": make_vrm(joints, shapes, len(bones))},
        "scene": 0,
        "scenes": [{"nodes": [0, len(bones)]}],
        "nodes": [*make_nodes(bones, joints), {"name": "Body", "mesh": 0, "skin": 0}],
        "skins": [{"joints": list(joints.values()), "inverseBindMatrices": inverse_binds}],
        "meshes": [mesh],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": len(buffer.data)}],
    }

    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = b"".join(
        struct.pack("<I4s", len(data), kind) + data
        for kind, data in ((b"JSON", text), (b"BIN", bytes(buffer.data)))
    )
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Writes a small VRM 1.0 character made of boxes.")
    parser.add_argument("output", type=Path, help="the .vrm file to write")
    parser.parse_args().output.write_bytes(make_character())
