"""Plays glTF, VRM, VRMA and BVH files from their specifications, many frames at once.

A pose is an array of world matrices, indexed by frame and then by node."""

import json
import struct

import numpy as np

from glb import IDENTITY, sample

X, Y, Z = np.eye(3)
HALF_TURN = np.diag([-1.0, 1, -1, 1])
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
THUMBS_OF_VRM_0 = {"ThumbProximal": "ThumbMetacarpal", "ThumbIntermediate": "ThumbProximal"}


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def degrees_between(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), np.sum(a * b, axis=-1)))


def from_quaternion(quaternions):
    x, y, z, w = np.moveaxis(unit(np.asarray(quaternions, float)), -1, 0)
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def about(axis, degrees):
    half = np.radians(degrees)[..., None] / 2
    return from_quaternion(np.concatenate([np.sin(half) * axis, np.cos(half)], axis=-1))


def inverse(rotations):
    return np.swapaxes(rotations, -1, -2)


def degrees_apart(a, b):
    """The angle of the turn from one rotation matrix to another."""
    return 2 * np.degrees(np.arcsin(np.minimum(np.linalg.norm(a - b, axis=(-2, -1)) / 8**0.5, 1)))


def compose(translation, linear):
    shape = np.broadcast_shapes(np.shape(translation)[:-1], linear.shape[:-2])
    result = np.tile(np.eye(4), (*shape, 1, 1))
    result[..., :3, :3], result[..., :3, 3] = linear, translation
    return result


def position(matrices):
    return matrices[..., :3, 3]


def rotation(matrices):
    linear = matrices[..., :3, :3]
    return linear / np.linalg.norm(linear, axis=-2, keepdims=True)


def chain(local, parents, n_frames):
    """The pose, given each node's local matrix or matrices, and its parent or -1."""
    known = {-1: np.tile(np.eye(4), (n_frames, 1, 1))}

    def world(node):
        if node not in known:
            known[node] = world(parents[node]) @ local[node]
        return known[node]

    return np.stack([world(node) for node in range(len(local))], axis=1)


def sample_all(interpolation, keys, values, path, times):
    if interpolation != "LINEAR" or len(keys) == 1:
        return np.array([sample(interpolation, keys, values, path, time) for time in times])

    key = np.clip(np.searchsorted(keys, times, side="right") - 1, 0, len(keys) - 2)
    u = np.clip((times - keys[key]) / (keys[key + 1] - keys[key]), 0, 1)[:, None]
    a, b = values[key], values[key + 1]
    if path != "rotation":
        return a + u * (b - a)
    dot = np.sum(unit(a) * unit(b), axis=1, keepdims=True)
    angle = np.arccos(np.minimum(abs(dot), 1)) + 1e-9
    return unit(np.sin((1 - u) * angle) * a + np.where(dot < 0, -1, 1) * np.sin(u * angle) * b)


class Model:
    """A .glb, .vrm or .vrma file, and its first animation."""

    def __init__(self, path):
        data = path.read_bytes()
        (size,) = struct.unpack_from("<I", data, 12)
        self.json = json.loads(data[20 : 20 + size])
        self.buffer = data[28 + size :]
        self.nodes = self.json["nodes"]
        self.names = [node.get("name") for node in self.nodes]
        self.parents = [-1] * len(self.nodes)
        for index, node in enumerate(self.nodes):
            for child in node.get("children", []):
                self.parents[child] = index
        self.extensions = self.json.get("extensions", {})
        self.faces_back = "VRM" in self.extensions
        self.rest = self.pose_of({}, 1)[0]

    def bones(self):
        """The node of each bone of the file's own map, by VRM 1.0's names."""
        if self.faces_back:
            listed = self.extensions["VRM"]["humanoid"]["humanBones"]
            sides = ("left", "right")
            new = {s + old: s + new for old, new in THUMBS_OF_VRM_0.items() for s in sides}
            return {new.get(bone["bone"], bone["bone"]): bone["node"] for bone in listed}
        vrm = self.extensions.get("VRMC_vrm") or self.extensions["VRMC_vrm_animation"]
        return {name: bone["node"] for name, bone in vrm["humanoid"]["humanBones"].items()}

    def accessor(self, index):
        accessor = self.json["accessors"][index]
        assert "sparse" not in accessor
        view = self.json["bufferViews"][accessor["bufferView"]]
        kind, width = np.dtype(COMPONENTS[accessor["componentType"]]), WIDTHS[accessor["type"]]
        offset = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = (view.get("byteStride", width * kind.itemsize), kind.itemsize)
        values = np.ndarray((accessor["count"], width), kind, self.buffer, offset, strides)
        return values / (np.iinfo(kind).max if accessor.get("normalized") else np.float64(1))

    def channels(self, times):
        """The values at those times, by node and path."""
        animation = self.json["animations"][0]
        result = {}
        for channel in animation["channels"]:
            sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
            keys = self.accessor(sampler["input"])[:, 0]
            values = self.accessor(sampler["output"]).reshape(len(keys), -1)
            assert (np.diff(keys) > 0).all() and np.isfinite(values).all()
            result[target["node"], target["path"]] = sample_all(
                sampler.get("interpolation", "LINEAR"), keys, values, target["path"], times
            )
        return result

    def local(self, node, channels):
        given = self.nodes[node]
        if "matrix" in given:
            assert not any((node, path) in channels for path in IDENTITY)
            return np.reshape(given["matrix"], (4, 4)).T.astype(float)
        moved, turned, scaled = (
            np.asarray(channels.get((node, path), given.get(path, default)), float)
            for path, default in IDENTITY.items()
        )
        return compose(moved, from_quaternion(turned) * scaled[..., None, :])

    def pose_of(self, channels, n_frames):
        local = [self.local(node, channels) for node in range(len(self.nodes))]
        return chain(local, self.parents, n_frames)

    def play(self, times):
        return self.pose_of(self.channels(times), len(times))

    def shapes(self, times):
        """The animated morph weights, by node and target name."""
        result = {}
        for (node, path), values in self.channels(times).items():
            if path == "weights":
                mesh = self.json["meshes"][self.nodes[node]["mesh"]]
                extras = {**mesh["primitives"][0].get("extras", {}), **mesh.get("extras", {})}
                result.update(zip(((node, name) for name in extras["targetNames"]), values.T))
        return result

    def expressions(self, times):
        """The weights of a .vrma, by name."""
        groups = self.extensions["VRMC_vrm_animation"].get("expressions", {})
        channels = self.channels(times)
        return {
            name: np.clip(channels[expression["node"], "translation"][:, 0], 0, 1)
            for group in ("preset", "custom")
            for name, expression in groups.get(group, {}).items()
            if (expression["node"], "translation") in channels
        }

    def play_vrma(self, vrma, times, bones=None):
        """The pose that a .vrma gives this character.

        Each bone turns from its rest as far in the world as the clip's does, which is the
        specification's normalised pose. The hips' travel is scaled by their heights at rest."""
        bones, clip_bones, pose = bones or self.bones(), vrma.bones(), vrma.play(times)
        names = {node: name for name, node in clip_bones.items()}
        for node, path in vrma.channels(times[:1]):
            if node in names:
                assert path == "rotation" or (path, names[node]) == ("translation", "hips")
                assert not names[node].endswith("Eye")

        facing = HALF_TURN[:3, :3] if self.faces_back else np.eye(3)
        turns = {
            bones[name]: facing @ rotation(pose[:, node]) @ rotation(vrma.rest[node]).T @ facing
            for name, node in clip_bones.items()
            if name in bones
        }
        hips, clip_hips = bones["hips"], clip_bones["hips"]
        scale = position(self.rest[hips])[1] / position(vrma.rest[clip_hips])[1]
        known = {-1: np.tile(np.eye(4), (len(times), 1, 1))}

        def world(node):
            if node not in known:
                known[node] = world(self.parents[node]) @ self.local(node, {})
                if node in turns:
                    known[node][:, :3, :3] = turns[node] @ self.rest[node][:3, :3]
                if node == hips:
                    known[node][:, :3, 3] = scale * position(pose[:, clip_hips]) @ facing
            return known[node]

        return np.stack([world(node) for node in range(len(self.nodes))], axis=1)


class Bvh:
    """Its pose at every frame, in the file's own units. End Sites are left out."""

    def __init__(self, path):
        top, motion = path.read_text().split("Frame Time:")
        frame_time, *numbers = motion.split()
        self.names, self.parents, offsets, channels = [], [], [], []
        words, open_joints = iter(top.split()), [-1]
        for word in words:
            if word in ("ROOT", "JOINT"):
                self.parents.append(open_joints[-1])
                open_joints.append(len(self.names))
                self.names.append(next(words))
            elif word == "Site":
                open_joints.append(None)
            elif word == "}":
                open_joints.pop()
            elif word == "OFFSET" and open_joints[-1] is not None:
                offsets.append([float(next(words)) for _ in range(3)])
            elif word == "CHANNELS":
                channels.append([next(words) for _ in range(int(next(words)))])

        rows = np.array(numbers, float).reshape(-1, sum(map(len, channels)))
        columns, local = iter(rows.T), []
        for offset, names in zip(offsets, channels):
            moved, turned = np.tile(offset, (len(rows), 1)), np.eye(3)
            for name in names:
                axis = "XYZ".index(name[0])
                if name.endswith("position"):
                    moved[:, axis] = next(columns)
                else:
                    turned = turned @ about(np.eye(3)[axis], next(columns))
            local.append(compose(moved, turned))

        self.times = np.arange(len(rows)) * float(frame_time)
        self.pose = chain(local, self.parents, len(rows))
        self.rest = chain([compose(offset, np.eye(3)) for offset in offsets], self.parents, 1)[0]
