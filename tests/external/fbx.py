#!/usr/bin/python3
"""Checks FBX against Blender.

    meson devenv -C build -w "$PWD" tests/external/fbx.py FILE.fbx... FILE.glb...

Plug and Blender must read each .fbx alike, except between cubic keys. Each .glb goes through
to-fbx.sh, and Blender must find in the result what is in the .glb. Blender also exports the first
.glb with its default, thinned keys and with other axes and units, and those are checked as any
.fbx is.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path.insert(0, str(HERE.parent / "pipelines"))
from glb import json_worlds  # noqa: E402

# Blender has single precision, and takes rotations through Euler angles.
DISTANCE = 0.0001
TOLERANCE = 0.0001
N_TIMES = 40

Poses = dict[float, dict[str, Any]]


def blender(folder: Path, argument: Path) -> None:
    options = "--background --factory-startup --python-exit-code 1 --python".split()
    command = ["blender", *options, str(HERE / "in_blender_fbx.py"), "--", str(argument)]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def read_with_plug(path: Path, folder: Path, rate: str = "") -> Poses:
    """Some frames of the file's first animation, by time."""
    line = "gst-launch-1.0 -q fdsrc ! plug{}dec ! {} plugjsonenc ! filesink location=plug.json"
    resample = f"plugrate ! application/x-plug-raw,framerate={rate} !" if rate else ""
    with path.open("rb") as file:
        command = line.format("fbx" if path.suffix == ".fbx" else "gltf", resample).split()
        subprocess.run(command, stdin=file, cwd=folder, check=True)
    document = json.loads((folder / "plug.json").read_text())
    header = document.get("header", {"rate": 30})
    frames = list(document.get("frames", document).items())
    hertz = np.divide(*header["rate"]) if isinstance(header["rate"], list) else header["rate"]
    return {
        int(number) / hertz: {
            "places": {name: at[:3, 3] for name, at in json_worlds(document, frame).items()},
            "shapes": {name: value for name, value in frame.items() if np.isscalar(value)},
        }
        for number, frame in frames[:: max(len(frames) // N_TIMES, 1)]
    }


def compare(ours: Poses, theirs: list[dict[str, Any]], part: str) -> tuple[int, float]:
    """How many names the two have in common in an average frame, and the worst difference."""
    errors = [
        np.linalg.norm(np.subtract(value, other[part][name]))
        for pose, other in zip(ours.values(), theirs, strict=True)
        for name, value in pose[part].items()
        if name in other[part]
    ]
    return len(errors) // len(ours), float(max(errors, default=0))


def main() -> bool:
    paths = [Path(name).resolve() for name in sys.argv[1:]]
    clips = [path for path in paths if path.suffix == ".glb"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if clips:
            blender(folder, clips[0])
        files = [path for path in paths if path not in clips] + sorted(folder.glob("*.fbx"))
        ours = {path: read_with_plug(path, folder) for path in files}
        for clip in clips:
            made = folder / f"{clip.name}.fbx"
            recipe = HERE.parents[1] / "pipelines/recipes/to-fbx.sh"
            subprocess.run(["env", "RATE=30", recipe, clip, made], check=True)
            ours[made] = read_with_plug(clip, folder, "30/1")
        asked = {str(path): list(poses) for path, poses in ours.items()}
        (folder / "asked.json").write_text(json.dumps(asked))
        blender(folder, folder / "asked.json")
        theirs = json.loads((folder / "found.json").read_text())

    has_failed = not ours
    for path, poses in ours.items():
        n_places, distance = compare(poses, theirs[str(path)], "places")
        n_shapes, weight = compare(poses, theirs[str(path)], "shapes")
        first = next(iter(poses.values()))
        print(
            f"{path.name}: {n_places} of {len(first['places'])} nodes within {distance:.6f} m, "
            f"{n_shapes} of {len(first['shapes'])} shapes within {weight:.6f}"
        )
        has_failed |= distance > DISTANCE or weight > TOLERANCE
        has_failed |= 2 * n_places < len(first["places"]) or n_shapes < len(first["shapes"])
    return has_failed


if __name__ == "__main__":
    sys.exit(main())
