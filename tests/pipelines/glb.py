"""A reader of binary glTF, written from its specification, for checking what Plug exports."""

import json
import struct

import numpy as np

TYPES = {5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
IDENTITY = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


def matrix(translation, rotation, scale):
    x, y, z, w = np.array(rotation) / np.linalg.norm(rotation)
    result = np.eye(4)
    result[:3, :3] = np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
        ]
    ) * np.array(scale)
    result[:3, 3] = translation
    return result


def worlds(parts, parents):
    """The world matrix of each node, given its translation, rotation and scale, and its parent."""
    known = {}

    def world(node):
        if node not in known:
            local = matrix(*(parts[node].get(part, rest) for part, rest in IDENTITY.items()))
            known[node] = local if parents.get(node, -1) < 0 else world(parents[node]) @ local
        return known[node]

    return [world(node) for node in range(len(parts))]


def json_worlds(document, frame):
    """The same for a frame of Plug JSON, by node name."""
    nodes = document["header"]["nodes"]
    parts = [dict(node) for node in nodes]
    for name, about in document["header"]["properties"].items():
        if "node" in about:
            parts[about["node"]][about.get("name", about.get("kind"))] = frame[name]
    parents = {index: int(part.get("parent", -1)) for index, part in enumerate(parts)}
    return dict(zip((node["name"] for node in nodes), worlds(parts, parents)))


class Glb:
    def __init__(self, path):
        data = path.read_bytes()
        magic, version, size, json_size, kind = struct.unpack_from("<4sIII4s", data)
        assert (magic, version, size, kind, json_size % 4) == (b"glTF", 2, len(data), b"JSON", 0)
        self.json = json.loads(data[20 : 20 + json_size])
        self.buffer = data[28 + json_size :]
        self.nodes = self.json.get("nodes", [])
        self.parents = {
            child: i for i, node in enumerate(self.nodes) for child in node.get("children", [])
        }
        self.channels = []
        for animation in self.json.get("animations", []):
            for channel in animation["channels"]:
                sampler = animation["samplers"][channel["sampler"]]
                times = self.accessor(sampler["input"])[:, 0]
                values = self.accessor(sampler["output"]).reshape(len(times), -1)
                assert (np.diff(times) > 0).all() and np.isfinite(values).all()
                self.channels.append((channel["target"], sampler["interpolation"], times, values))

    def accessor(self, index):
        about = self.json["accessors"][index]
        offset = self.json["bufferViews"][about["bufferView"]]["byteOffset"]
        count = about["count"] * WIDTHS[about["type"]]
        values = np.frombuffer(self.buffer, TYPES[about["componentType"]], count, offset)
        return values.reshape(about["count"], -1).astype(float)

    def parts(self, time):
        parts = [dict(node) for node in self.nodes]
        for target, *sampler in self.channels:
            parts[target["node"]][target["path"]] = sample(*sampler, target["path"], time)
        return parts

    def worlds(self, time):
        return dict(zip((n["name"] for n in self.nodes), worlds(self.parts(time), self.parents)))

    def weights(self, time):
        named = {}
        for part in self.parts(time):
            if "weights" in part:
                names = self.json["meshes"][part["mesh"]]["extras"]["targetNames"]
                named.update(zip(names, part["weights"]))
        return named


def sample(interpolation, times, values, path, time):
    time = float(np.float32(time))
    into, points, out = np.hsplit(values, 3) if interpolation == "CUBICSPLINE" else [values] * 3
    key = max(np.searchsorted(times, time, side="right") - 1, 0)
    if interpolation == "STEP" or key + 1 == len(times) or time <= times[key]:
        return points[key]

    a, b = points[key], points[key + 1]
    length = times[key + 1] - times[key]
    u = (time - times[key]) / length
    if interpolation == "CUBICSPLINE":
        tangents = (u**3 - 2 * u**2 + u) * out[key] + (u**3 - u**2) * into[key + 1]
        return a + (3 * u**2 - 2 * u**3) * (b - a) + length * tangents
    angle = np.arccos(min(abs(a @ b), 1)) if path == "rotation" else 0
    if angle < 1e-6:
        return a + u * (b - a)
    return np.sin((1 - u) * angle) * a + np.sign(a @ b) * np.sin(u * angle) * b
