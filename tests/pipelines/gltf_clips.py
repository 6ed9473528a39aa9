"""Small glTF files for the tests of reading, which know their own motion without Plug's code."""

import base64
import json
import struct

import numpy as np
from glb import sample, worlds

COMPONENTS = {"i1": 5120, "u1": 5121, "<i2": 5122, "<u2": 5123, "<u4": 5125, "<f4": 5126}
SHAPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}
SHELL = 0.03


def turn(axis, degrees):
    half = np.radians(degrees) / 2
    return [*(np.sin(half) * np.array(axis) / np.linalg.norm(axis)), np.cos(half)]


def cubic(values, slopes):
    """The elements of cubic keys whose tangents are the same on both sides."""
    return [row for value, slope in zip(values, slopes) for row in (slope, value, slope)]


def distance(wanted, found):
    """The largest error of any node's origin or shell point, given world matrices."""
    wanted, found = np.array(wanted), np.array(found)
    scales = np.linalg.norm(wanted[..., :3, :3], axis=-2, keepdims=True)
    levers = SHELL / np.where((scales > 0) & (scales < 1), scales, 1)
    error = (found - wanted)[..., :3, :]
    points = np.concatenate([error[..., 3:], error[..., 3:] + error[..., :3] * levers], axis=-1)
    return np.linalg.norm(points, axis=-2).max()


class Clip:
    """By default it is an arm of three nodes, each half a metre from the last."""

    def __init__(self, nodes=None):
        arm = [
            {"name": "upper", "children": [1]},
            {"name": "lower", "children": [2], "translation": [0.5, 0, 0]},
            {"name": "hand", "translation": [0.5, 0, 0]},
        ]
        self.json = {"asset": {"version": "2.0"}, "nodes": nodes or arm}
        self.data = b""
        self.channels = []

    def add(self, key, item):
        self.json.setdefault(key, []).append(item)
        return len(self.json[key]) - 1

    def view(self, array, **more):
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": array.nbytes}
        self.data += array.tobytes() + bytes(-array.nbytes % 4)
        return self.add("bufferViews", view | more)

    def accessor(self, values, kind="<f4", **more):
        array = np.array(values, kind).reshape(len(values), -1)
        about = {"componentType": COMPONENTS[kind], "count": len(array)}
        about |= {"type": SHAPES[array.shape[1]], "bufferView": self.view(array)}
        return self.add("accessors", about | more)

    def animation(self, name=None):
        self.add("animations", {"channels": [], "samplers": []} | ({"name": name} if name else {}))

    def channel(self, node, path, times, values, interpolation="LINEAR", output=None):
        """Adds to the last animation. `output` is an accessor that holds `values` already."""
        if "animations" not in self.json:
            self.animation()
        animation = self.json["animations"][-1]
        if output is None:
            output = self.accessor(np.ravel(values) if path == "weights" else values)
        target = {"node": node, "path": path}
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
        animation["samplers"].append(
            {"input": self.accessor(times), "output": output, "interpolation": interpolation}
        )
        times = np.float32(times).astype(float)
        values = np.float32(values).astype(float).reshape(len(times), -1)
        self.channels.append((node, path, interpolation, times, values))
        return self

    def mesh(self, node, names, n_targets=None):
        targets = [{}] * (n_targets or len(names))
        mesh = {"primitives": [{"targets": targets}], "extras": {"targetNames": names}}
        self.json["nodes"][node]["mesh"] = self.add("meshes", mesh)
        return mesh

    def worlds(self, time):
        nodes = self.json["nodes"]
        parts = [dict(node) for node in nodes]
        for node, path, *sampler in self.channels:
            parts[node][path] = sample(*sampler, path, time)
        parents = {child: i for i, node in enumerate(nodes) for child in node.get("children", [])}
        return worlds(parts, parents)

    def write(self, path, uri=None):
        """Text has its buffer inside, unless it is given a `uri`. The caller then writes that."""
        buffer = {"byteLength": len(self.data)}
        document = {"buffers": [buffer]} | self.json
        if path.suffix == ".gltf":
            inside = "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
            buffer["uri"] = uri or inside
            path.write_text(json.dumps(document))
            return path
        text = json.dumps(document).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.data), b"BIN\0") + self.data
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
        return path


def slide():
    """The arm moves a metre along X in a second."""
    return Clip().channel(0, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]])
