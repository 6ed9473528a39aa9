"""One human figure, written as any kind of character or clip, and a walk whose truth is known."""

import json
import struct
from dataclasses import dataclass, field

import numpy as np

import skeletons
from poses import HALF_TURN, X, Y, Z, about, compose, from_quaternion, inverse, position, rotation

RATE = 30
THIGH = SHIN = 0.43
ANKLE = 0.09
# Each bone's parent, its offset from that in the T-pose, and Mixamo's name for it.
TRUNK = {
    "hips": (None, (0, 1, 0), "Hips"),
    "spine": ("hips", (0, 0.1, 0), "Spine"),
    "chest": ("spine", (0, 0.12, 0), "Spine1"),
    "upperChest": ("chest", (0, 0.12, 0), "Spine2"),
    "neck": ("upperChest", (0, 0.16, 0), "Neck"),
    "head": ("neck", (0, 0.1, 0), "Head"),
}
LEFT_SIDE = {
    "Eye": ("head", (0.03, 0.07, 0.08), "Eye"),
    "UpperLeg": ("hips", (0.09, -0.05, 0), "UpLeg"),
    "LowerLeg": ("UpperLeg", (0, -THIGH, 0), "Leg"),
    "Foot": ("LowerLeg", (0, -SHIN, 0), "Foot"),
    "Toes": ("Foot", (0, -0.07, 0.12), "ToeBase"),
    "Shoulder": ("upperChest", (0.04, 0.1, 0), "Shoulder"),
    "UpperArm": ("Shoulder", (0.14, 0, 0), "Arm"),
    "LowerArm": ("UpperArm", (0.28, 0, 0), "ForeArm"),
    "Hand": ("LowerArm", (0.26, 0, 0), "Hand"),
    "IndexProximal": ("Hand", (0.09, 0, 0.02), "HandIndex1"),
    "IndexIntermediate": ("IndexProximal", (0.035, 0, 0), "HandIndex2"),
    "IndexDistal": ("IndexIntermediate", (0.025, 0, 0), "HandIndex3"),
    "LittleProximal": ("Hand", (0.09, 0, -0.02), "HandPinky1"),
    "LittleIntermediate": ("LittleProximal", (0.03, 0, 0), "HandPinky2"),
    "LittleDistal": ("LittleIntermediate", (0.02, 0, 0), "HandPinky3"),
}
BONES = TRUNK | {
    side + name: (parent if parent in TRUNK else side + parent, (way * x, y, z), side.title() + own)
    for side, way in (("left", 1), ("right", -1))
    for name, (parent, (x, y, z), own) in LEFT_SIDE.items()
}


def stand(turns=None, hips=Y):
    """Each bone's world matrix, when it turns so from its parent. In the T-pose none is turned."""
    worlds = {}
    for name, (parent, offset, _) in BONES.items():
        local = compose(offset if parent else hips, (turns or {}).get(name, np.eye(3)))
        worlds[name] = worlds[parent] @ local if parent else local
    return worlds


def arms_down(degrees):
    return {"leftUpperArm": about(Z, -degrees), "rightUpperArm": about(Z, degrees)}


def ease(times, start, end):
    u = np.clip((times - start) / (end - start), 0, 1)
    return u * u * (3 - 2 * u)


class Walk:
    """The hips start at 1 m, travel `distance` along Z in six steps, and crouch to 0.6 m.

    The left arm rises, and the right stays level and bends. The chest, head and fingers turn."""

    def __init__(self, distance=2):
        t = self.times = np.arange(4 * RATE + 1) / RATE
        feet = {"left": np.tile(ANKLE * Y, (len(t), 1)), "right": np.tile(ANKLE * Y, (len(t), 1))}
        self.planted = {side: np.ones(len(t), bool) for side in feet}
        for step, length in enumerate([0.2, 0.4, 0.4, 0.4, 0.4, 0.2]):
            side, swing = ("left", "right")[step % 2], ease(t, 0.5 + step / 2, 1 + step / 2)
            feet[side] += np.outer(swing, distance * length * Z)
            feet[side] += np.outer(np.sin(np.pi * swing), 0.1 * Y)
            self.planted[side] &= (swing == 0) | (swing == 1)

        height = 1 - 0.1 * ease(t, 0.1, 0.5) - 0.3 * ease(t, 3.5, 3.9)
        self.hips = np.outer(height, Y) + (feet["left"] + feet["right"]) / 2 * Z
        rise = ease(t, 0.5, 2)
        self.turns = {name: np.tile(np.eye(3), (len(t), 1, 1)) for name in BONES} | {
            "chest": about(Y, 10 * rise),
            "upperChest": about(Y, 15 * rise),
            "neck": about(Y, 10 * rise),
            "head": about(Y, 25 * rise),
            "leftUpperArm": about(Z, 60 * rise),
            "leftLowerArm": about(Y, -40 * rise),
            "rightLowerArm": about(Y, 70 * rise),
            "rightHand": about(Z, 30 * rise),
            "leftIndexProximal": about(Z, -50 * rise),
            "leftIndexIntermediate": about(Z, -40 * rise),
        }
        for side, foot in feet.items():
            _, up, ahead = (foot - self.hips + 0.05 * Y).T
            swing = np.degrees(np.arctan2(-ahead, -up))
            bend = np.degrees(np.arccos(np.minimum(np.hypot(up, ahead) / (THIGH + SHIN), 1)))
            self.turns[side + "UpperLeg"] = about(X, swing - bend)
            self.turns[side + "LowerLeg"] = about(X, 2 * bend)
            self.turns[side + "Foot"] = about(X, -swing - bend)
        self.worlds = stand(self.turns, self.hips)

    def write_bvh(self, path, root_offset=(0, 100, 0)):
        """In centimetres, with Mixamo's names."""
        joints = [
            (own, parent and BONES[parent][2], np.multiply(offset, 100) if parent else root_offset)
            for parent, offset, own in BONES.values()
        ]

        def columns(name):
            m = self.turns[name]
            z, y = np.arctan2(-m[:, 0, 1], m[:, 1, 1]), np.arctan2(-m[:, 2, 0], m[:, 2, 2])
            below = [columns(child) for child in BONES if BONES[child][0] == name]
            return np.column_stack([*np.degrees([z, np.arcsin(m[:, 2, 1]), y]), *below])

        rows = np.column_stack([100 * self.hips, columns("hips")])
        path.write_text(skeletons.text(joints, rows, frame_time=f"{1 / RATE:.8f}"))


def to_quaternion(matrices):
    """By Bar-Itzhack's method, which has no special cases."""
    (a, b, c), (d, e, f), (g, h, i) = np.moveaxis(matrices, (-2, -1), (0, 1))
    rows = [
        [a - e - i, d + b, g + c, h - f],
        [d + b, e - a - i, h + f, c - g],
        [g + c, h + f, i - a - e, d - b],
        [h - f, c - g, d - b, a + e + i],
    ]
    return np.linalg.eigh(np.moveaxis(np.array(rows), (0, 1), (-2, -1)))[1][..., -1]


class Document(dict):
    """The JSON of a glTF file, and its buffer."""

    def __init__(self):
        super().__init__(asset={"version": "2.0"}, accessors=[], bufferViews=[])
        self.buffer = b""

    def add(self, values, kind, component="<f4"):
        rows = np.asarray(values, component).reshape(len(values), -1)
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": rows.nbytes}
        accessor = {"bufferView": len(self["bufferViews"]), "type": kind, "count": len(rows)}
        accessor["componentType"] = {"<f4": 5126, "<u2": 5123}[component]
        accessor["min"], accessor["max"] = rows.min(0).tolist(), rows.max(0).tolist()
        self["bufferViews"].append(view)
        self["accessors"].append(accessor)
        self.buffer += rows.tobytes()
        return len(self["accessors"]) - 1

    def write(self, path):
        text = json.dumps(self | {"buffers": [{"byteLength": len(self.buffer)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.buffer), b"BIN") + self.buffer
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


@dataclass
class Figure:
    kind: str = "vrm1"  # or "vrm0", "vrma", or "glb", which has names but no map
    size: float = 1
    rest: dict = field(default_factory=dict)  # the pose of the nodes, as for stand()
    bind: dict = None  # the pose of the skin, if that is another
    axes_seed: int = None  # gives each joint axes of its own, and so a rest rotation
    without: tuple = ()  # bones whose names contain any of these are left out
    has_twist_bones: bool = False
    is_biped: bool = False  # as in 3ds Max, thighs hang from the spine and collars from the neck
    armature: np.ndarray = field(default_factory=lambda: np.eye(3))  # its rotation and scale

    def __post_init__(self):
        self.facing = HALF_TURN if self.kind == "vrm0" else np.eye(4)
        self.parents = {"Armature": None}
        for name, (parent, _, _) in BONES.items():
            if any(part in name for part in self.without):
                continue
            while parent and parent not in self.parents:
                parent = BONES[parent][0]
            if self.has_twist_bones and name.endswith(("LowerArm", "Hand")):
                self.parents[parent + "Twist"], parent = parent, parent + "Twist"
            if self.is_biped and name.endswith(("UpperLeg", "Shoulder")):
                parent = "spine" if name.endswith("Leg") else "neck"
            self.parents[name] = parent or "Armature"
        self.nodes = {name: index for index, name in enumerate(self.parents)}
        self.bones = {name: index for name, index in self.nodes.items() if name in BONES}

        random = np.random.default_rng(self.axes_seed)
        self.axes = {name: self.armature for name in self.nodes}
        if self.axes_seed is not None:
            for name in list(self.nodes)[1:]:
                self.axes[name] = from_quaternion(random.normal(size=4)) @ self.armature

    def place(self, worlds):
        """The world matrix of each node, given those of stand()."""
        placed = {"Armature": compose(np.zeros(3), self.armature)}
        for name in list(self.nodes)[1:]:
            world = worlds[name.removesuffix("Twist")]
            if name.endswith("Twist"):
                world = world @ compose((0.13 if "left" in name else -0.13) * X, np.eye(3))
            world = compose(self.size * position(world), rotation(world))
            placed[name] = self.facing @ world @ self.facing @ compose(np.zeros(3), self.axes[name])
        return placed

    def local_parts(self, placed, name):
        parent = self.parents[name]
        local = np.linalg.inv(placed[parent]) @ placed[name] if parent else placed[name]
        return {"translation": position(local), "rotation": to_quaternion(rotation(local))}

    def add_skin(self, document):
        """A small triangle at each joint."""
        bound = list(self.place(stand(self.rest if self.bind is None else self.bind)).values())[1:]
        corners = [position(world) + 0.02 * axis for world in bound for axis in (X, Y, Z)]
        joints = [[corner // 3, 0, 0, 0] for corner in range(len(corners))]
        attributes = {
            "POSITION": document.add(corners, "VEC3"),
            "JOINTS_0": document.add(joints, "VEC4", "<u2"),
            "WEIGHTS_0": document.add([[1, 0, 0, 0]] * len(corners), "VEC4"),
        }
        binds = document.add(inverse(np.linalg.inv(bound)).round(9), "MAT4")
        skin = {"joints": list(self.nodes.values())[1:], "inverseBindMatrices": binds}
        document["skins"] = [skin]
        document["meshes"] = [{"primitives": [{"attributes": attributes}]}]
        document["scenes"][0]["nodes"].append(len(self.nodes))
        document["nodes"].append({"name": "Body", "mesh": 0, "skin": 0})

    def add_animation(self, document, walk, carrier):
        placed = self.place(walk.worlds)
        if carrier is not None:
            placed = {name: carrier @ world for name, world in placed.items()}
        targets = [("hips", "translation"), *((name, "rotation") for name in self.bones)]
        if self.is_biped:
            sliding = [name for name in self.bones if name.endswith(("UpperLeg", "Shoulder"))]
            targets += [(name, "translation") for name in sliding]
        if carrier is not None:
            targets += [("Armature", "translation"), ("Armature", "rotation")]

        times, samplers, channels = document.add(walk.times, "SCALAR"), [], []
        for name, path in targets:
            if not name.endswith("Eye"):
                values = self.local_parts(placed, name)[path]
                target = {"node": self.nodes[name], "path": path}
                channels.append({"sampler": len(samplers), "target": target})
                output = document.add(values, f"VEC{values.shape[1]}")
                samplers.append({"input": times, "output": output})
        document["animations"] = [{"name": "walk", "samplers": samplers, "channels": channels}]

    def extensions(self):
        if self.kind == "vrm0":
            listed = [{"bone": name, "node": node} for name, node in self.bones.items()]
            return {"VRM": {"specVersion": "0.0", "meta": {}, "humanoid": {"humanBones": listed}}}
        bones = {name: {"node": node} for name, node in self.bones.items()}
        vrm = {"specVersion": "1.0", "humanoid": {"humanBones": bones}}
        if self.kind == "vrma":
            return {"VRMC_vrm_animation": vrm}
        meta = {"name": "Test", "authors": ["Plug"], "licenseUrl": "https://vrm.dev/licenses/1.0/"}
        return {"VRMC_vrm": vrm | {"meta": meta}}

    def write(self, path, walk=None, carrier=None):
        """`carrier` is a matrix for each frame, which is keyed on the armature's node."""
        document, placed = Document(), self.place(stand(self.rest))
        nodes = document["nodes"] = []
        for name, parent in self.parents.items():
            node = {key: value.tolist() for key, value in self.local_parts(placed, name).items()}
            # With a map, names count for nothing.
            node["name"] = BONES[name][2] if name in BONES else name
            node["name"] = node["name"] if self.kind == "glb" else f"node{len(nodes)}"
            if parent:
                nodes[self.nodes[parent]].setdefault("children", []).append(len(nodes))
            nodes.append(node)
        nodes[0]["scale"] = np.linalg.norm(self.armature, axis=0).tolist()
        document.update(scene=0, scenes=[{"nodes": [0]}])

        if self.kind != "vrma":
            self.add_skin(document)
        if self.kind != "glb":
            document.update(extensions=self.extensions(), extensionsUsed=list(self.extensions()))
        if walk:
            self.add_animation(document, walk, carrier)
        document.write(path)

    def bones_in(self, pose):
        """Each bone's world matrix in a pose of the file, in the terms of stand()."""
        t_pose = self.place(stand())
        return {
            name: compose(
                position(self.facing @ pose[:, node]),
                rotation(self.facing @ pose[:, node] @ np.linalg.inv(t_pose[name]) @ self.facing),
            )
            for name, node in self.bones.items()
        }
