#!/usr/bin/python3
"""Plays a take on a character in Chromium: the .glb in three.js, and the .vrma in three-vrm.

    meson devenv -C build -w "$PWD" tests/external/web.py [--pair CLIP.bvh CHARACTER]...
        [--face FACE.csv] [--pictures FOLDER]

It compares joints, morph weights and expressions with the tests' own reader, and runs the page in
docs/guide-character.md. By default it uses plugtestsrc's walk and face on the demo's character.
Needs Node.js, and `chromium` on the path or in $CHROMIUM.
"""

import argparse
import functools
import http.server
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.dont_write_bytecode = True
sys.path[:0] = [str(ROOT / "tests" / "bench"), str(ROOT / "tests" / "pipelines")]
import bodies  # noqa: E402
from poses import Bvh, X, Y, Z, position, rotation, unit  # noqa: E402
from retarget import convert  # noqa: E402

DISTANCE = 0.0005
TOLERANCE = 0.001
N_TIMES = 40
PICTURED = (8, 20, 32)  # of those times


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_) -> None:
        pass


def make_defaults(folder: Path) -> None:
    line = (
        "plugtestsrc num-buffers=120 ! plugbvhenc ! filesink location=body.bvh "
        "plugtestsrc pattern=face num-buffers=120 ! plugcsvenc dialect=livelink "
        "! filesink location=face.csv"
    )
    subprocess.run(["gst-launch-1.0", "-q", *line.split()], cwd=folder, check=True)
    subprocess.run([ROOT / "pipelines" / "make-character.py", folder / "me.vrm"], check=True)


class Pair:
    """A clip on a character, in a folder of its own, under the names that the guide uses."""

    def __init__(self, clip: Path, character: Path, face: list[Path], folder: Path) -> None:
        self.name, self.folder = f"{clip.stem}-on-{character.stem}", folder
        folder.mkdir()
        shutil.copyfile(character, folder / "me.vrm")
        self.glb = convert(clip, folder / "performed.glb", *face, "--character", character)
        self.vrma = convert(clip, folder / "take.vrma", *face)

        times, self.source = bodies.read_clip(clip)
        frames = np.linspace(0, len(times) - 1, N_TIMES).astype(int)
        self.times, self.source.pose = times[frames], self.source.pose[frames]
        self.source_parents = Bvh(clip).parents

        bones = bodies.character_bones(character, self.glb)
        if "head" not in bones:
            bones["head"] = [str(name).lower() for name in self.glb.names].index("head")
        self.played = {"glb": bodies.posed(self.glb, bones, self.glb.play(self.times))}
        if character.suffix == ".vrm":
            pose = self.glb.play_vrma(self.vrma, self.times)
            self.played["vrma"] = bodies.posed(self.glb, bones, pose)

    def views(self, frame: int) -> list[dict]:
        """One row of the picture. The source is seen from the same side as the character."""
        glb = self.played["glb"]
        left = glb.line("rightUpperLeg", "leftUpperLeg")[frame]
        ahead = unit(np.cross(left, Y))
        side = unit(ahead + 0.6 * np.cross(Y, ahead) + 0.15 * Y)

        def view(subject: str, label: str, joints: list[str], size: float, eye, up=Y) -> dict:
            body = self.played.get(subject, self.source)
            points = np.array([body.at(joint)[frame] for joint in joints])
            centre = (points.min(axis=0) + points.max(axis=0)) / 2
            if label == "body":
                centre += 0.2 * up
                size *= body.leg() ** 0.5
            elif label == "face":
                centre += 0.1 * up
            elif "hand" in label:
                centre += 0.06 * unit(body.line(joints[0][:-4] + "LowerArm", joints[0])[frame])
            vectors = {"centre": centre.tolist(), "eye": eye.tolist(), "up": up.tolist()}
            return {"subject": subject, "label": label, "frame": frame, "size": size, **vectors}

        head = glb.turn("head")[frame]
        row = [view(s, "body", bodies.JOINTS, 2.6, side) for s in ("source", *self.played)]
        for name, sign in (("left", 1), ("right", -1)):
            hand = glb.turn(name + "Hand")[frame]
            eye, up = unit(hand @ (Y + Z / 3)), hand @ (sign * X)
            for subject in ("source", "glb"):
                row.append(view(subject, f"{name} hand", [name + "Hand"], 0.4, eye, up))
        row += [view(s, "face", ["head"], 0.6, head @ Z, head @ Y) for s in self.played]
        return [*row, view("glb", "feet", ["leftFoot", "rightFoot"], 1, unit(side - ahead / 2))]

    def job(self, pictures: Path | None) -> dict:
        return {
            "folder": self.folder.name,
            "times": self.times.tolist(),
            "facesBack": self.glb.faces_back,
            "isVrm": "vrma" in self.played,
            "source": {"parents": self.source_parents, "pose": position(self.source.pose).tolist()},
            "views": [self.views(frame) for frame in PICTURED] if pictures else [],
            "picture": pictures and str(pictures / f"{self.name}.png"),
        }

    def compare(self, found: dict) -> list[tuple[str, list[float], float]]:
        """What was compared, the differences, and their limit."""
        results = []
        for subject, body in self.played.items():
            nodes = list(body.joints.values())
            theirs = np.array([frame["matrices"] for frame in found[subject]])[:, nodes]
            theirs, ours = theirs.reshape(N_TIMES, -1, 4, 4).swapaxes(-1, -2), body.pose[:, nodes]
            moved = np.linalg.norm(position(theirs) - position(ours), axis=-1)
            results.append((f".{subject} joints, metres", moved.max(axis=0).tolist(), DISTANCE))
            # A .vrma turns the eyes through the character's own limits.
            compared = [not name.endswith("Eye") or subject == "glb" for name in body.joints]
            turned = abs(rotation(theirs) - rotation(ours)).max(axis=(0, 2, 3))[compared]
            results.append((f".{subject} joints' axes", turned.tolist(), 2 * TOLERANCE))

        shapes = [
            error
            for (node, path), ours in self.glb.channels(self.times).items()
            if path == "weights"
            for error in abs(ours - [frame["shapes"][node] for frame in found["glb"]]).max(axis=0)
        ]
        expressions = [
            max(abs(ours - [frame["expressions"][name] for frame in found["vrma"]]))
            for name, ours in self.vrma.expressions(self.times).items()
            if "vrma" in found and name in found["vrma"][0]["expressions"]
        ]
        faces = [(".glb morph weights", shapes), (".vrma expressions", expressions)]
        return results + [(what, errors, TOLERANCE) for what, errors in faces]


def run_chromium(folder: Path, jobs: list[dict], pictures: Path | None) -> dict:
    modules = subprocess.check_output([HERE / "npm.sh"], text=True).strip()
    page = re.search(r"```html\n(.*?)```", (ROOT / "docs/guide-character.md").read_text(), re.S)[1]
    imports = re.search(r'<script type="importmap">.*?</script>', page, re.S)[0]
    (folder / "guide" / "index.html").write_text(page)
    (folder / "index.html").write_text(f"<!doctype html>{imports}")
    shutil.copy(HERE / "in_page.js", folder)
    for place in (folder, folder / "guide"):
        (place / "node_modules").symlink_to(modules)

    handler = functools.partial(QuietHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        order = {
            "chromium": os.environ.get("CHROMIUM") or shutil.which("chromium"),
            "address": f"http://127.0.0.1:{server.server_port}/",
            "guidePicture": pictures and str(pictures / "guide.png"),
            "jobs": jobs,
        }
        if not order["chromium"]:
            raise SystemExit("chromium is not on the path, and $CHROMIUM is not set")
        output = subprocess.check_output(
            ["node", HERE / "in_chromium.js"],
            input=json.dumps(order).encode(),
            env=dict(os.environ, NODE_PATH=modules),
        )
        server.shutdown()
    return json.loads(output)


def main() -> int:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pair", type=path, nargs=2, action="append", default=[])
    parser.add_argument("--face", type=path, help="a face to go with each pair")
    parser.add_argument("--pictures", type=path, help="a folder for a picture of each pair")
    options = parser.parse_args()
    if options.pictures:
        options.pictures.mkdir(parents=True, exist_ok=True)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make_defaults(folder)
        face = [folder / "face.csv"]
        pairs = [Pair(folder / "body.bvh", folder / "me.vrm", face, folder / "guide")]
        for index, (clip, character) in enumerate(options.pair):
            face = [options.face] if options.face else []
            pairs.append(Pair(clip, character, face, folder / str(index)))
        jobs = [pair.job(options.pictures) for pair in pairs]
        found = run_chromium(folder, jobs, options.pictures)

    for what, moves in zip((".glb", ".vrma"), found["guideMoves"], strict=True):
        print(f"On the guide's page the {what} {'moves' if moves else 'DOES NOT MOVE'}")
    is_right = all(found["guideMoves"])
    for pair, seen in zip(pairs, found["jobs"], strict=True):
        print(pair.name)
        for what, errors, limit in pair.compare(seen):
            worst = max(errors, default=0)
            print(f"  {what}: {len(errors)}, off by at most {worst:.6f} (limit {limit})")
            # The demo's character has all of these, so there an empty comparison is a failure.
            is_right &= worst <= limit and (len(errors) > 0 or pair is not pairs[0])
    return int(not is_right)


if __name__ == "__main__":
    sys.exit(main())
