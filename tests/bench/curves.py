#!/usr/bin/python3
"""Size, worst error and speed of `plug convert`, beside the release and other compressors.

    meson devenv -C build -w "$PWD" tests/bench/curves.py DATA [--only size|speed] [--chart FILE]
    meson devenv -C build -w "$PWD" tests/bench/curves.py FOLDER [--unit M] [--peers peers.csv]

DATA is the corpus folder, and FOLDER any other with BVH clips or Live Link Face takes. Sizes are
whole files. Speeds are CPU time, user and system, as the best of a few runs, and are judged only
against the peers that run beside them. Exits with 1 if a target is missed.

The first run builds the release, which needs git and libjson-glib-dev. A chart needs matplotlib.
"""

import argparse
import csv
import math
import tempfile
from dataclasses import dataclass
from pathlib import Path

from errors import worst_error
from objects import race, report
from release import COMMIT, Build, release_build, run, todays_build

COMPRESSORS = ["gzip -6", "zstd -9", "xz -9"]
LONG_TAKE_FRAMES = 120_000
LONG_TAKE_TOLERANCE = 0.0001  # the default
FAST = ["--effort", "fast"]
LIVE_LINK = b"Timecode,BlendShapeCount"

# Metres in a unit. Both builds are told it, so that neither gains by another guess.
CENTIMETRE, INCH, CMU_UNIT = 0.01, 0.0254, 0.056444
UNITS = {
    "biovision_example": INCH,
    "pymo_walk": INCH,
    "cmu_jumping_jacks": CMU_UNIT,
    "fair_dab": 0.04,
    "video2bvh_dance": 0.001,
}


@dataclass(frozen=True)
class Kind:
    option: str
    targets: dict[float, tuple[str, float]]  # a tolerance's name among peers, and ACL over Plug
    acl: str
    acl_column: str
    chart_tolerances: tuple[float, ...]
    chart_scale: float
    chart_label: str


BODY = Kind(
    "--distance-tolerance",
    {0.0001: ("0.1mm", 2.65), 0.001: ("1mm", 3.5)},
    "ACL",
    "acl_bytes",
    (0.00001, 0.00003, 0.0001, 0.0003, 0.001, 0.003, 0.01),
    1000,
    "Worst error in world space (mm)",
)
FACE = Kind(
    "--tolerance",
    {0.001: ("0.001", 2.95), 0.005: ("0.005", 2.9)},
    "ACL + xz",
    "acl_xz_bytes",
    (0.0001, 0.0003, 0.001, 0.002, 0.005, 0.01, 0.02),
    1,
    "Worst error of a weight (1 is its full range)",
)


@dataclass
class Group:
    name: str
    kind: Kind
    clips: dict[Path, float]  # each with its unit


@dataclass
class Result:
    size: int
    error: float


def total(results: list[Result]) -> Result:
    return Result(sum(x.size for x in results), max(x.error for x in results))


def find_groups(folder: Path, unit: float) -> list[Group]:
    def bodies(name: str, place: Path, usual: float, units: dict[str, float]) -> Group:
        return Group(name, BODY, {x: units.get(x.stem, usual) for x in sorted(place.glob("*.bvh"))})

    def faces(place: Path) -> Group:
        takes = [x for x in sorted(place.glob("*.csv")) if x.read_bytes().startswith(LIVE_LINK)]
        return Group("Faces", FACE, dict.fromkeys(takes, 1))

    groups = [bodies("Bodies", folder, unit, {}), faces(folder)]
    if (folder / "body").is_dir():
        groups = [
            bodies("Bodies", folder / "body", CMU_UNIT, {}),
            faces(folder / "face"),
            bodies("Dialects", folder / "dialects", CENTIMETRE, UNITS),
            bodies("Clips", folder / "clips", CENTIMETRE, UNITS),
        ]
    return [group for group in groups if group.clips]


def write_long_take(clips: list[Path], path: Path) -> int:
    """Strings together the rows of all clips that are as wide as the first, over and over."""
    parts = [clip.read_text(errors="replace").partition("Frame Time:") for clip in clips]
    tables = [rest.strip().splitlines() for _, _, rest in parts]
    width = len(tables[0][1].split())
    rows = [row for table in tables for row in table[1:] if len(row.split()) == width]
    rows *= math.ceil(LONG_TAKE_FRAMES / len(rows))
    skeleton = parts[0][0].partition("MOTION")[0]
    heading = f"MOTION\nFrames: {len(rows)}\nFrame Time: {tables[0][0]}\n"
    path.write_text(skeleton + heading + "\n".join(rows) + "\n")
    return len(rows)


def lossless_sizes(group: Group) -> dict[str, int]:
    return {
        name: sum(len(run([*name.split(), "-c", clip.resolve()])) for clip in group.clips)
        for name in COMPRESSORS
    }


@dataclass
class Bench:
    today: Build
    release: Build
    peers: dict[tuple[str, str], dict[str, str]]
    work: Path

    def code(self, build: Build, clip: Path, unit: float, *options: object) -> Result:
        """The error is that of the clip as the same build exports it again."""
        take, export = self.work / "take.plm", self.work / f"export{clip.suffix}"
        units = ["--unit", unit] if clip.suffix == ".bvh" else []
        run(build.convert(clip, take, *units, *options))
        run(build.convert(take, export))
        return Result(take.stat().st_size, worst_error(clip, export, unit))

    def code_all(self, build: Build, group: Group, tolerance: float, *more: str) -> list[Result]:
        options = [group.kind.option, tolerance, *more]
        return [self.code(build, clip, unit, *options) for clip, unit in group.clips.items()]

    def peer(self, group: Group, label: str, column: str, error_column: str) -> Result | None:
        """From the table of peers, if that has a figure for every clip."""
        results = []
        for clip in group.clips:
            row = self.peers.get((clip.name, label), {})
            if not row.get(column):
                return None
            error = row.get(error_column) or "nan"
            scale = 0.001 if error.endswith("mm") else 1
            results.append(Result(int(row[column]), float(error.removesuffix("mm")) * scale))
        return total(results)

    def check_size(self, group: Group, tolerance: float) -> list[bool]:
        label, target = group.kind.targets[tolerance]
        name = f"{group.name} at {label}"
        columns = {
            "release": self.code_all(self.release, group, tolerance),
            "fast": self.code_all(self.today, group, tolerance, *FAST),
            "normal": self.code_all(self.today, group, tolerance),
        }
        release, fast, normal = totals = [total(results) for results in columns.values()]

        print(f"\n{name:24}" + "".join(f"{column:>12}{'error':>13}" for column in columns))
        rows = [*zip((clip.name for clip in group.clips), zip(*columns.values()))]
        for title, results in [*rows, ("all", tuple(totals))]:
            print(f"{title[:23]:24}" + "".join(f"{x.size:12,}{x.error:13.9f}" for x in results))

        error = max(fast.error, normal.error)
        met = [
            report(f"{name}: worst error over the bound", error / tolerance, 1, "x"),
            report(f"{name}: size over the release's", normal.size / release.size, 1, "x"),
        ]
        if acl := self.peer(group, label, group.kind.acl_column, "acl_max_error"):
            ratio = acl.size / release.size
            print(f"{group.kind.acl}: {acl.size:,}, error {acl.error:g}, {ratio:.2f} x the release")
            work = f"{name}: {group.kind.acl} over Plug"
            met.append(report(work, acl.size / normal.size, target, "x", is_floor=True))
        return met

    def check_sizes(self, group: Group) -> list[bool]:
        sizes = {"text": sum(clip.stat().st_size for clip in group.clips), **lossless_sizes(group)}
        print(f"\n{group.name}: " + "; ".join(f"{name} {size:,}" for name, size in sizes.items()))
        return [met for bound in group.kind.targets for met in self.check_size(group, bound)]

    def check_ramp(self) -> list[bool]:
        text, take, sizes = self.work / "ramp.csv", self.work / "ramp.plm", []
        for slope in (0, 1 / 3000):
            rows = "".join(f"{i / 30:.6f},{0.25 + i * slope:.7f}\n" for i in range(3000))
            text.write_text("time,value\n" + rows)
            run(self.today.convert(text, take))
            sizes.append(take.stat().st_size)
        print()
        return [report("100 s of ramp over a constant", sizes[1] - sizes[0], 199, "B")]

    def check_long_size(self, text: Path, unit: float) -> list[bool]:
        run(self.release.convert(text, take := self.work / "release.plm", "--unit", unit))
        release = take.stat().st_size
        normal, fast = self.code(self.today, text, unit), self.code(self.today, text, unit, *FAST)
        print(f"release {release:,}; fast {fast.size:,}; normal {normal.size:,}")
        error = max(fast.error, normal.error)
        return [
            report("Long take: worst error over the bound", error / LONG_TAKE_TOLERANCE, 1, "x"),
            report("Long take: size with fast over the release's", fast.size / release, 1.03, "x"),
        ]

    def check_speed(self, text: Path, unit: float, runs: int) -> list[bool]:
        """Each build reads the file that it wrote."""
        builds = {"release": self.release, "normal": self.today, "fast": self.today}
        packed, export = self.work / "long.bvh.zst", self.work / "export.bvh"
        run(["zstd", text, "-o", packed])
        writing = {"gzip -6": ["gzip", "-6", "-c", str(text)]}
        exporting, decoding = {}, {"zstd -d": ["zstd", "-d", "-c", str(packed)]}
        for name, build in builds.items():
            take = self.work / f"{name}.plm"
            effort = FAST if name == "fast" else []
            line = [f"location={take}", *"! plumedemux ! plugdec ! fakesink".split()]
            writing[name] = build.convert(text, take, "--unit", unit, *effort)
            exporting[name] = build.convert(take, export)
            decoding[name] = build.command("gst-launch-1.0", "-q", "filesrc", *line)

        # The shortest runs vary most, so there are more of them.
        races = [("BVH to .plm", writing, runs), (".plm to BVH", exporting, runs)]
        times = {}
        for work, commands, n_runs in [*races, ("plugdec", decoding, 5 * runs)]:
            times[work] = {name: cost.cpu for name, cost in race(commands, n_runs).items()}
            print(f"{work}: " + "; ".join(f"{name} {x:.3f} s" for name, x in times[work].items()))

        targets = [
            ("BVH to .plm", "normal", "release", 1),
            ("BVH to .plm", "fast", "release", 0.5),
            ("BVH to .plm", "normal", "gzip -6", 1),
            (".plm to BVH", "normal", "release", 0.55),
            (".plm to BVH", "fast", "release", 0.55),
            ("plugdec", "normal", "release", 1),
            ("plugdec", "normal", "zstd -d", 2),
        ]
        return [
            report(f"{work}: {ours} over {peer}", times[work][ours] / times[work][peer], limit, "x")
            for work, ours, peer, limit in targets
        ]

    def draw_chart(self, groups: list[Group], path: Path) -> None:
        import chart  # only a chart needs matplotlib

        panels = []
        for group in groups:
            kind = group.kind
            lossy = {
                name: [total(self.code_all(build, group, bound)) for bound in kind.chart_tolerances]
                for name, build in (("Plug", self.today), (f"Plug {COMMIT}", self.release))
            }
            for name, *columns in [
                (kind.acl, kind.acl_column, "acl_max_error"),
                ("gltfpack + xz", "gltfpack_xz_bytes", "gltfpack_max_error"),
            ]:
                found = [self.peer(group, label, *columns) for label, _ in kind.targets.values()]
                if any(found):
                    lossy[name] = [result for result in found if result]
            points = {
                name: [(x.error * kind.chart_scale, x.size) for x in results]
                for name, results in lossy.items()
            }
            title = f"{group.name}: {len(group.clips)} clips"
            panels.append(chart.Panel(title, kind.chart_label, points, lossless_sizes(group)))
        chart.draw(panels, path)


def run_all(bench: Bench, groups: list[Group], only: str | None, runs: int) -> list[bool]:
    met = []
    if only in (None, "size"):
        met += [x for group in groups for x in bench.check_sizes(group)] + bench.check_ramp()
    if groups[0].kind is BODY and only != "chart":
        text, unit = bench.work / "long.bvh", next(iter(groups[0].clips.values()))
        n_frames = write_long_take(list(groups[0].clips), text)
        print(f"\nA long take of {n_frames:,} frames, {text.stat().st_size / 1e6:.0f} MB of BVH")
        if only != "speed":
            met += bench.check_long_size(text, unit)
        if only != "size":
            met += bench.check_speed(text, unit, runs)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="the corpus, or a folder of .bvh or .csv clips")
    parser.add_argument("--unit", type=float, default=CENTIMETRE, help="metres per BVH unit")
    parser.add_argument("--peers", type=Path, help="CSV: file, tolerance, acl_bytes, acl_xz_bytes")
    parser.add_argument("--only", choices=["size", "speed", "chart"])
    parser.add_argument("--chart", type=Path, help="draw size against error in this .svg or .png")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()

    groups = find_groups(arguments.folder, arguments.unit)
    if not groups:
        parser.error(f"{arguments.folder} holds no BVH clips or Live Link Face takes")
    if arguments.only == "chart" and not arguments.chart:
        parser.error("--only chart needs --chart")
    is_corpus = (arguments.folder / "body").is_dir()
    table = arguments.peers or (arguments.folder / "peers.csv" if is_corpus else None)
    rows = csv.DictReader(table.read_text().splitlines() if table else [])
    peers = {(row["file"], row["tolerance"]): row for row in rows}

    today = todays_build()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(today, release_build(today), peers, Path(folder))
        met = run_all(bench, groups, arguments.only, arguments.runs)
        if arguments.chart:
            bench.draw_chart(groups[:2], arguments.chart)
    print(f"\n{met.count(False)} of {len(met)} targets missed")
    return 0 if all(met) else 1


if __name__ == "__main__":
    raise SystemExit(main())
