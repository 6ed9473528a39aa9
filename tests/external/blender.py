#!/usr/bin/python3
"""Checks that Blender puts joints where Plug says they are, from both its glTF and its BVH, and
with the take on a character.

    meson devenv -C build -w "$PWD" tests/external/blender.py [FILE.bvh [CHARACTER]]

With no files it uses plugtestsrc's walking figure and the demo's character. plugtestsrc's face is
checked as shape keys.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path.insert(0, str(HERE.parent / "pipelines"))
from glb import json_worlds  # noqa: E402
from poses import Model, position  # noqa: E402

# The default bounds, and a little more for Blender's single precision.
DISTANCE = 0.00012
TOLERANCE = 0.00101
# Blender and the tests' reader play the same keys, but blend rotations differently between them.
CHARACTER_DISTANCE = 0.0005
# The test face has Live Link Face's headings, of which these say the opposite of what they mean.
TRUE_NAMES = {
    "JawLeft": "JawRight",
    "JawRight": "JawLeft",
    "MouthLeft": "MouthRight",
    "MouthRight": "MouthLeft",
}


def export(source, folder):
    face = "plugtestsrc pattern=face num-buffers=60 ! tee name=face"
    line = (
        "! tee name=body ! queue ! plugjsonenc ! filesink location=body.json "
        "body. ! queue ! plugbvhenc unit=0.01 ! filesink location=body.bvh "
        "body. ! queue ! pluggltfenc name=gltf ! filesink location=take.glb "
        f"{face} ! queue ! gltf. face. ! queue ! plugjsonenc ! filesink location=face.json"
    )
    subprocess.run(["gst-launch-1.0", "-q", *source, *line.split()], cwd=folder, check=True)
    return read_wrapped(folder / "body.json"), read_wrapped(folder / "face.json")


def put_on_character(character, folder):
    if not character:
        character = folder / "me.vrm"
        subprocess.run([HERE.parents[1] / "pipelines" / "make-character.py", character], check=True)
    line = ["plug", "convert", "body.bvh", "face.json", "--character", character]
    subprocess.run([*line, "-o", "performed.glb"], cwd=folder, check=True)
    return Model(folder / "performed.glb")


def read_wrapped(path):
    document = json.loads(path.read_text())
    return document if "header" in document else {"header": {"rate": 30}, "frames": document}


def frame_times(document):
    rate = document["header"]["rate"]
    period = rate[1] / rate[0] if isinstance(rate, list) else 1 / rate
    return [int(number) * period for number in document["frames"]]


def worst_distance(body, poses):
    worst = 0
    for frame, pose in zip(body["frames"].values(), poses, strict=True):
        for name, world in json_worlds(body, frame).items():
            # Blender makes no bone of a BVH End Site.
            if name in pose or not name.endswith("_End"):
                x, y, z = pose[name]
                worst = max(worst, np.linalg.norm(world[:3, 3] - [x, z, -y]))
    return worst


def worst_weight(face, shapes):
    return max(
        abs(shape[TRUE_NAMES.get(name, name)] - value)
        for frame, shape in zip(face["frames"].values(), shapes, strict=True)
        for name, value in frame.items()
    )


def compare_character(model, times, found):
    """The worst distance of an animated joint, and the worst error of an animated shape."""
    moved = sorted({node for node, path in model.channels(times[:1]) if path != "weights"})
    joints = np.array([[frame["joints"][model.names[n]] for n in moved] for frame in found])
    apart = position(model.play(times)[:, moved]) - joints[..., [0, 2, 1]] * [1, 1, -1]
    shapes = []
    for (node, path), weights in model.channels(times).items():
        if path == "weights":
            index = model.nodes[node]["mesh"]
            mesh = model.json["meshes"][index].get("name", f"Mesh_{index}")
            shapes += list(abs(weights - [frame["shapes"][mesh] for frame in found]).max(axis=0))
    return [
        (f"Character's {len(moved)} joints, metres", np.linalg.norm(apart, axis=-1).max()),
        (f"Character's {len(shapes)} shape keys", max(shapes, default=0)),
    ]


def main():
    source = ["plugtestsrc", "num-buffers=90"]
    if len(sys.argv) > 1:
        source = ["filesrc", f"location={Path(sys.argv[1]).resolve()}", "!", "plugbvhdec"]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        body, face = export(source, folder)
        character = Path(sys.argv[2]).resolve() if len(sys.argv) > 2 else None
        performed = put_on_character(character, folder)
        times = {"body": frame_times(body), "face": frame_times(face)}
        (folder / "times.json").write_text(json.dumps(times))
        options = "--background --factory-startup --python-exit-code 1 --python".split()
        subprocess.run(["blender", *options, HERE / "in_blender.py"], cwd=folder, check=True)
        found = json.loads((folder / "found.json").read_text())

    joints, shapes = compare_character(performed, np.array(times["body"]), found["character"])
    results = [
        ("glTF joints, metres", worst_distance(body, found["gltf"]), DISTANCE),
        ("glTF shape keys", worst_weight(face, found["shapes"]), TOLERANCE),
        ("BVH joints, metres", worst_distance(body, found["bvh"]), DISTANCE),
        (*joints, CHARACTER_DISTANCE),
        (*shapes, TOLERANCE),
    ]
    for what, worst, limit in results:
        print(f"{what}: off by at most {worst:.6f} (limit {limit})")
    return any(worst > limit for _, worst, limit in results)


if __name__ == "__main__":
    sys.exit(main())
