#!/usr/bin/python3
"""Puts every BVH of a whole humanoid in the corpus on every character there and on the demo's, and
measures the results with a reader that shares no code with Plug.

    meson devenv -C build -w "$PWD" tests/bench/retarget.py CORPUS

docs/benchmarks.md defines the figures. Exits with 1 if a target is missed.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import bodies
from bodies import Array, Body, Model
from objects import measure

ROOT = Path(__file__).resolve().parents[2]
ADULT_LEGS = (0.6, 1.1)  # metres

# What is measured, with the percentile that counts, its unit, and its target if it has one.
FIGURES: dict[str, tuple[str, int, str, float | None]] = {
    "free": ("Limb direction, --feet free", 100, "deg", 1),
    "vrma": ("Limb direction in the .vrma", 100, "deg", 1),
    "played": ("  on a VRM, beyond its own distance from a T-pose", 100, "deg", 1),
    "played in all": ("  on a VRM, in all", 100, "deg", None),
    "planted": ("Limb direction, feet planted, adults", 100, "deg", None),
    "shoulders": ("Line of the shoulders, median frame", 100, "deg", 10),
    "shoulders at worst": ("Line of the shoulders, worst frame", 100, "deg", 10),
    "chest": ("  against the chest of a VRM, median frame", 100, "deg", None),
    "narrowed": ("  shorter than at rest, median frame", 100, "%", None),
    "knee": ("Plane of a knee, beyond the source's own", 100, "deg", 10),
    "slide": ("Slide of a planted foot, adults", 90, "mm", 5),
    "slide by pair": ("  the 90th percentile of each pair", 100, "mm", None),
    "slide in all": ("  with the source's own movement", 90, "mm", None),
    "source's slide": ("  the source's own movement", 90, "mm", None),
    "depth": ("Ankle or toe below its height at rest, adults", 100, "mm", None),
    "move": ("Step between frames beyond the source's, adults", 100, "mm", None),
    "turn": ("Turn between frames beyond the source's, adults", 100, "deg", None),
    "invalid": ("Files with new errors from the Khronos validator", 100, "", 0),
    "time": ("CPU time of a minute, over that of a plain .glb", 100, "x", 2),
}


class Results:
    def __init__(self) -> None:
        self.values: dict[str, list[tuple[float, str]]] = defaultdict(list)

    def add(self, figure: str, case: str, *values: float) -> None:
        scale = 1000 if FIGURES[figure][2] == "mm" else 1
        self.values[figure] += [(scale * value, case) for value in values]

    def report(self, n_worst: int) -> bool:
        """Prints the figures, and returns whether all their targets are met."""
        print(f"{'':<56}{'count':>6}{'median':>9}{'90%':>9}{'worst':>9}")
        are_met = True
        for figure, (title, percentile, unit, target) in FIGURES.items():
            if not self.values[figure]:
                continue
            values = [value for value, _ in self.values[figure]]
            line = f"{title:<52}{unit:<4}{len(values):>6}"
            line += "".join(f"{value:>9.2f}" for value in np.percentile(values, [50, 90, 100]))
            if target is not None:
                is_met = bool(np.percentile(values, percentile) <= target)
                are_met &= is_met
                line += f"  target {target:g} at {percentile}%: {'met' if is_met else 'MISSED'}"
            print(line)
            for value, case in sorted(self.values[figure], reverse=True)[:n_worst]:
                print(f"{case:>80}{value:>9.2f}")
        return are_met


def convert(clip: Path, output: Path, *options: str | Path) -> Model:
    command: list[str | Path] = ["plug", "convert", clip, *options, "-o", output]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))}\n{result.stderr}")
    return Model(output)


def measure_twist(results: Results, case: str, source: Body, target: Body) -> None:
    shoulders = bodies.shoulder_errors(source, target)
    results.add("shoulders", case, float(np.median(shoulders)))
    results.add("shoulders at worst", case, shoulders.max())
    results.add("narrowed", case, 100 * (1 - bodies.shoulder_width(target)))
    if "spine" in target.joints:
        results.add("chest", case, bodies.chest_error(source, target))
    results.add("knee", case, *bodies.knee_errors(source, target))


def measure_feet(results: Results, case: str, times: Array, source: Body, target: Body) -> None:
    if slides := bodies.slides(times, source, target):
        for figure, values in zip(("slide", "slide in all", "source's slide"), zip(*slides)):
            results.add(figure, case, *values)
        results.add("slide by pair", case, np.percentile(slides, 90, axis=0)[0])
    move, turn = bodies.jumps(source, target)
    results.add("move", case, move)
    results.add("turn", case, turn)
    results.add("depth", case, bodies.depth(target))
    results.add("planted", case, bodies.limb_errors(source, target).max())


def measure_clip(results: Results, clip: Path, characters: list[Path], folder: Path) -> None:
    """Leaves the .vrma in `folder`, and each character's files in a folder of its name there."""
    times, source = bodies.read_clip(clip)
    vrma = convert(clip, folder / f"{clip.stem}.vrma")
    target = bodies.posed(vrma, vrma.bones(), vrma.play(times))
    results.add("vrma", clip.stem, bodies.limb_errors(source, target).max())
    measure_twist(results, f"{clip.stem}.vrma", source, target)

    for path in characters:
        case, character = f"{clip.stem} on {path.stem}", Model(path)
        bones = bodies.character_bones(path, character)
        if path.suffix == ".vrm":
            target = bodies.posed(character, bones, character.play_vrma(vrma, times))
            errors = bodies.limb_errors(source, target)
            results.add("played", case, max(errors - bodies.t_pose_errors(target)))
            results.add("played in all", case, errors.max())

        (folder / path.stem).mkdir(exist_ok=True)
        for feet in ("free", "plant"):
            output = folder / path.stem / f"{clip.stem}-{feet}.glb"
            model = convert(clip, output, "--character", path, "--feet", feet)
            target = bodies.posed(character, bones, model.play(times))
            measure_twist(results, f"{case}, {feet}", source, target)
            if feet == "free":
                results.add("free", case, bodies.limb_errors(source, target).max())
            elif ADULT_LEGS[0] < target.leg() < ADULT_LEGS[1]:
                measure_feet(results, case, times, source, target)


def validate(results: Results, characters: list[Path], folder: Path) -> None:
    words: list[str | Path] = [ROOT / "tests/external/validate-gltf.sh", *folder.glob("*.vrma")]
    for path in characters:
        words += ["--character", path, *(folder / path.stem).iterdir()]
    run = subprocess.run(words, stdout=subprocess.PIPE, text=True)
    verdicts = [line.split(": ")[:2] for line in run.stdout.splitlines() if line[0] != " "]
    if len(verdicts) != len(words) - 1 - 2 * len(characters):
        raise SystemExit("the validator did not finish")
    for name, verdict in verdicts:
        results.add("invalid", name, not verdict.startswith("0 errors"))


def time_minute(results: Results, clip: Path, characters: list[Path], folder: Path) -> None:
    """The clip is played forwards and backwards until it fills a minute."""
    top, motion = clip.read_text().split("Frames:")
    _, frame_time, _, *rows = motion.strip().splitlines()
    count = round(60 / float(frame_time.split()[-1]))
    rows = ((rows + rows[::-1]) * (count // len(rows) + 1))[:count]
    minute = folder / "minute.bvh"
    minute.write_text("\n".join([f"{top}Frames: {count}", frame_time, *rows, ""]))

    command = ["plug", "convert", str(minute), "--force", "-o", str(folder / "minute.glb")]
    plain = measure(command, 5).cpu
    for path in characters:
        cost = measure([*command, "--character", str(path)], 5).cpu
        results.add("time", f"{clip.stem} on {path.stem}: {cost:.3f} / {plain:.3f} s", cost / plain)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--clips", nargs="+", metavar="NAME", help="only these, with no extension")
    parser.add_argument("--characters", nargs="+", metavar="NAME", help="only these")
    parser.add_argument("--motion-only", action="store_true", help="no validator and no timing")
    parser.add_argument("--timed", nargs="+", default=["01_08", "rokoko_dance"], metavar="NAME")
    parser.add_argument("--worst", type=int, default=0, metavar="N", help="name the N worst cases")
    options = parser.parse_args()
    results = Results()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        demo = folder / "demo.vrm"
        subprocess.run([sys.executable, ROOT / "pipelines/make-character.py", demo], check=True)
        files = [*sorted(options.corpus.glob("characters/*")), demo]
        known = {path.stem: path for path in files if path.suffix in (".vrm", ".glb")}
        characters = [known[stem] for stem in options.characters or known]
        files = sorted(options.corpus.glob("*/*.bvh"))
        clips = {path.stem: path for path in files if path.stem not in bodies.NO_ARMS}

        for stem in options.clips or clips:
            measure_clip(results, clips[stem], characters, folder)
        if not options.motion_only:
            validate(results, characters, folder)
            for stem in options.timed:
                time_minute(results, clips[stem], characters, folder)

    print(f"{len(options.clips or clips)} clips on {len(characters)} characters")
    return int(not results.report(options.worst))


if __name__ == "__main__":
    raise SystemExit(main())
