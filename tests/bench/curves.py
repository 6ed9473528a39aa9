#!/usr/bin/python3
"""Size, worst error and speed of `plug convert` on a folder of clips, beside other compressors.

    meson devenv -C build -w "$PWD" tests/bench/curves.py FOLDER [--unit M] [--peers peers.csv]

Sizes are whole files. Speeds are CPU time, user and system, as the best of a few runs, and are
judged only against the peers that run beside them.
"""

import argparse
import csv
import json
import math
import resource
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

COMPRESSORS = {"gzip": ["gzip", "-6"], "zstd": ["zstd", "-9"], "xz": ["xz", "-9"]}
LONG_TAKE_FRAMES = 120_000
RUNS = 3


@dataclass
class Setting:
    suffix: str
    label: str  # as the table of peers spells it
    option: str
    tolerance: float
    peer_column: str
    target: float  # the peer's bytes over ours


SETTINGS = [
    Setting(".bvh", "0.1mm", "--distance-tolerance", 0.0001, "acl_bytes", 2.0),
    Setting(".bvh", "1mm", "--distance-tolerance", 0.001, "acl_bytes", 2.3),
    Setting(".csv", "0.001", "--tolerance", 0.001, "acl_xz_bytes", 2.5),
    Setting(".csv", "0.005", "--tolerance", 0.005, "acl_xz_bytes", 2.5),
]

Command = list[str | Path]
Peers = dict[tuple[str, str], dict[str, str]]


def run(command: Command) -> bytes:
    result = subprocess.run(command, capture_output=True)
    if result.returncode != 0:
        raise SystemExit(f"{command[0]} failed: {result.stderr.decode(errors='replace')}")
    return result.stdout


def cpu_seconds(command: Command) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def race(ours: Command, peer: Command) -> tuple[float, float]:
    """Takes turns, so that a change in the machine's load falls on both."""
    times = [(cpu_seconds(ours), cpu_seconds(peer)) for _ in range(RUNS)]
    return min(pair[0] for pair in times), min(pair[1] for pair in times)


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def worst_error(clip: Path, take: Path, unit: list[str]) -> float:
    report = json.loads(run(["plug", "compare", clip, take, "--json", *unit]))
    parts = report["streams"][0].values()
    return float(max(part["error"] for part in parts if isinstance(part, dict) and "error" in part))


def report_sizes(
    clips: list[Path], setting: Setting, unit: list[str], peers: Peers, work: Path
) -> None:
    columns = ["source", *COMPRESSORS, "peer", "plug"]
    totals = dict.fromkeys(columns, 0)
    ours_with_peer = 0
    take = work / "take.plm"

    print(f"\n{setting.suffix} at {setting.label}; the peer is {setting.peer_column}")
    print(f"{'':24}" + "".join(f"{name:>10}" for name in columns) + f"{'worst error':>14}")
    for clip in clips:
        bound = [setting.option, str(setting.tolerance)]
        run(["plug", "convert", clip, "-o", take, "--force", *bound, *unit])
        sizes = {name: len(run([*words, "-c", clip])) for name, words in COMPRESSORS.items()}
        sizes["source"] = clip.stat().st_size
        sizes["peer"] = int(peers.get((clip.name, setting.label), {}).get(setting.peer_column, 0))
        sizes["plug"] = take.stat().st_size
        ours_with_peer += sizes["plug"] if sizes["peer"] else 0
        for name in columns:
            totals[name] += sizes[name]
        row = "".join(f"{sizes[name] or '':>10}" for name in columns)
        print(f"{clip.name[:23]:24}{row}{worst_error(clip, take, unit):14.7f}")

    print(f"{'total':24}" + "".join(f"{totals[name] or '':>10}" for name in columns))
    if ours_with_peer:
        ratio = totals["peer"] / ours_with_peer
        print(
            f"peer / plug, where the peer has a figure: {totals['peer']} / {ours_with_peer}"
            f" = {ratio:.2f} (at least {setting.target}: {verdict(ratio >= setting.target)})"
        )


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


def report_speed(clips: list[Path], unit: list[str], work: Path) -> None:
    text, take, packed = work / "long.bvh", work / "long.plm", work / "long.bvh.zst"
    n_frames = write_long_take(clips, text)
    run(["zstd", text, "-o", packed])
    convert: Command = ["plug", "convert", text, "-o", take, "--force", *unit]
    decode: Command = ["gst-launch-1.0", "filesrc", f"location={take}"]
    decode += "! plumedemux ! plugdec ! fakesink".split()
    races: list[tuple[str, Command, Command, float]] = [
        ("convert", convert, ["gzip", "-6", "-c", text], 1),
        ("decode", decode, ["zstd", "-d", "-c", packed], 2),
    ]

    print(f"\nCPU time on {n_frames} frames, {text.stat().st_size / 1e6:.0f} MB of BVH")
    for name, ours, peer, target in races:
        our_time, peer_time = race(ours, peer)
        ratio = our_time / peer_time
        print(
            f"{name:8}{our_time:6.2f} s, {peer[0]} {peer[1]}{peer_time:6.2f} s: {ratio:.2f} times"
            f" (at most {target}: {verdict(ratio <= target)})"
        )


def report_ramp(work: Path) -> None:
    sizes = []
    for slope in (0, 1 / 3000):
        rows = "".join(f"{i / 30:.6f},{0.25 + i * slope:.7f}\n" for i in range(3000))
        (work / "ramp.csv").write_text("time,value\n" + rows)
        run(["plug", "convert", work / "ramp.csv", "-o", work / "ramp.plm", "--force"])
        sizes.append((work / "ramp.plm").stat().st_size)
    extra = sizes[1] - sizes[0]
    print(f"\n100 s of ramp over a constant: {extra} bytes (under 200: {verdict(extra < 200)})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="holds .bvh or .csv clips")
    parser.add_argument("--unit", help="metres per BVH unit")
    parser.add_argument("--peers", type=Path, help="CSV: file, tolerance, acl_bytes, acl_xz_bytes")
    arguments = parser.parse_args()

    unit = ["--unit", arguments.unit] if arguments.unit else []
    table = arguments.peers.read_text().splitlines() if arguments.peers else []
    peers = {(row["file"], row["tolerance"]): row for row in csv.DictReader(table)}
    clips = {suffix: sorted(arguments.folder.glob("*" + suffix)) for suffix in (".bvh", ".csv")}
    if not any(clips.values()):
        parser.error(f"{arguments.folder} holds no .bvh or .csv files")

    with tempfile.TemporaryDirectory() as folder:
        for setting in SETTINGS:
            if clips[setting.suffix]:
                report_sizes(clips[setting.suffix], setting, unit, peers, Path(folder))
        if clips[".bvh"]:
            report_speed(clips[".bvh"], unit, Path(folder))
        report_ramp(Path(folder))


if __name__ == "__main__":
    main()
