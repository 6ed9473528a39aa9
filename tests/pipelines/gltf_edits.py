"""Making variants of a character's file, and watching a skin move, apart from Plug."""

import json
import struct

import numpy as np
from glb import Glb, worlds


class Editable(Glb):
    """A binary glTF file whose `json` and `buffer` can be changed and saved."""

    def index(self, name):
        return [node.get("name") for node in self.nodes].index(name)

    def node(self, name):
        return self.nodes[self.index(name)]

    def rest(self):
        return worlds(self.nodes, self.parents)

    def add(self, rows, kind):
        """Stores rows of floats, and returns their accessor."""
        rows = np.array(rows, "<f4").reshape(len(rows), -1)
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": rows.nbytes}
        accessor = {"bufferView": len(self.json["bufferViews"]), "componentType": 5126}
        accessor |= {"type": kind, "count": len(rows)}
        accessor |= {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
        self.buffer += rows.tobytes()
        self.json["buffers"][0]["byteLength"] = len(self.buffer)
        self.json["bufferViews"].append(view)
        self.json["accessors"].append(accessor)
        return len(self.json["accessors"]) - 1

    def inverse_binds(self, skin=0):
        columns = self.accessor(self.json["skins"][skin]["inverseBindMatrices"])
        return columns.reshape(-1, 4, 4).transpose(0, 2, 1)

    def set_inverse_binds(self, matrices, skin=0):
        columns = np.transpose(matrices, (0, 2, 1))
        self.json["skins"][skin]["inverseBindMatrices"] = self.add(columns, "MAT4")

    def vertices(self):
        positions = self.accessor(self.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"])
        return np.c_[positions, np.ones(len(positions))]

    def move_mesh_space(self, change):
        """Changes the vertices by a matrix and the bind matrices to match, as quantising does."""
        attributes = self.json["meshes"][0]["primitives"][0]["attributes"]
        attributes["POSITION"] = self.add((self.vertices() @ change.T)[:, :3], "VEC3")
        self.set_inverse_binds(self.inverse_binds() @ np.linalg.inv(change))

    def add_root(self, **node):
        """Puts a node above the scene's first."""
        roots = self.json["scenes"][0]["nodes"]
        self.parents[roots[0]] = len(self.nodes)
        self.nodes.append({"name": "Armature", "children": [roots[0]], **node})
        roots[0] = len(self.nodes) - 1

    def skin(self, time):
        """Where the vertices of the first mesh are. Each follows its first joint."""
        world = np.array(worlds(self.parts(time), self.parents))
        matrices = world[self.json["skins"][0]["joints"]] @ self.inverse_binds()
        joints = self.accessor(self.json["meshes"][0]["primitives"][0]["attributes"]["JOINTS_0"])
        return np.einsum("vij,vj->vi", matrices[joints[:, 0].astype(int)], self.vertices())[:, :3]

    def save(self, path):
        text = json.dumps(self.json).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.buffer), b"BIN") + self.buffer
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
        return path


def turn(axis, degrees):
    half = np.radians(degrees) / 2
    return [*(np.sin(half) * np.eye(3)["xyz".index(axis)]), np.cos(half)]


def weights_document(frames, **metadata):
    """Plug JSON of scalars, from a dictionary of values for each frame."""
    names = sorted({name for frame in frames for name in frame})
    rows = {i: {name: frame.get(name, 0) for name in names} for i, frame in enumerate(frames)}
    return json.dumps({"header": {"rate": 10, "metadata": metadata}, "frames": rows})
