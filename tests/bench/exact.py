#!/usr/bin/python3
"""Exact archives beside xz: sizes, times and memory, and that every file comes back.

    meson devenv -C build -w "$PWD" tests/bench/exact.py DATA [OTHER_FOLDER...]

DATA is the corpus folder. Times are CPU time, the best of three. Exits with 1 if a target is
missed.
"""

import argparse
import filecmp
import shutil
import subprocess
import tempfile
from pathlib import Path

import lz4.frame
from objects import MEGABYTE, measure, measure_once, report

RUNS = 3
LIVE_LINK = b"Timecode,BlendShapeCount"


def plug(*words: object) -> None:
    subprocess.run(["plug", *map(str, words)], check=True, capture_output=True)


def content(path: Path) -> bytes:
    """A recording counts as its records."""
    return lz4.frame.decompress(path.read_bytes()) if path.suffix == ".plm" else path.read_bytes()


def xz_size(path: Path) -> int:
    done = subprocess.run(["xz", "-9"], input=content(path), check=True, capture_output=True)
    return len(done.stdout)


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def comes_back(folder: Path, scratch: Path) -> bool:
    small, back = scratch / "small", scratch / "back"
    plug("convert", folder, "--out-dir", small, "--exact")
    plug("verify", small, "--against", folder)
    plug("restore", small, "--out-dir", back)
    names = [path.relative_to(folder) for path in files_in(folder)]
    differing = filecmp.cmpfiles(folder, back, names, shallow=False)[1:]
    wrong = [x for x in sum(differing, []) if content(folder / x) != content(back / x)]
    n_extra = len(files_in(back)) - len(names)
    return report(f"{folder.name}: files that differ, of {len(names)}", len(wrong) + n_extra, 0, "")


def exact_size(path: Path, scratch: Path) -> int:
    """Alone, so that a file that an archive would copy is measured too."""
    plug("convert", path, "--exact", "--force", "-o", stored := scratch / "alone.plm")
    return stored.stat().st_size


def check_sizes(data: Path, others: list[Path], scratch: Path) -> list[bool]:
    paths = [path for folder in (data, *others) for path in files_in(folder)]
    peer = {path: xz_size(path) for path in paths}
    ours = {path: exact_size(path, scratch) for path in paths}
    recordings = sorted(data.glob("plume/*.plm"))
    groups = {
        "body": (sorted(data.glob("body/*.bvh")), 1.9),
        "Live Link": ([x for x in data.glob("face/*") if content(x).startswith(LIVE_LINK)], 1.75),
        "dialects": (sorted(data.glob("dialects/*.bvh")), 1.6),
        "BVH clips": (sorted(data.glob("clips/*.bvh")), 1.6),
        "PLUME": (recordings, 1.15),
    }
    met = []
    for name, (group, ratio) in groups.items():
        size, xz = sum(ours[path] for path in group), sum(peer[path] for path in group)
        work = f"{name}: {size:,} bytes, xz {xz:,} / {xz / size:.2f}"
        met.append(report(work, size / xz, round(1 / ratio, 4), "x"))

    lossy = 0
    for path in recordings:
        plug("convert", path, "--force", "-o", scratch / "lossy.plm")
        lossy += (scratch / "lossy.plm").stat().st_size
    xz = sum(peer[path] for path in recordings)
    met.append(report(f"PLUME, not exact: {lossy:,} bytes", lossy / xz, 1, "x"))

    worst = max(paths, key=lambda path: ours[path] - 1.05 * peer[path])
    excess = ours[worst] - 1.05 * peer[worst]
    return [*met, report(f"Most over xz + 5%: {worst.name}", excess, 1000, "B")]


def check_times(name: str, sources: list[Path], scratch: Path) -> list[bool]:
    folder, small, back = scratch / name, scratch / f"{name}-small", scratch / f"{name}-back"
    folder.mkdir()
    copies = [shutil.copy(path, folder) for path in sources]
    packing = measure(f"plug convert {folder} --out-dir {small} --exact --force".split(), RUNS)
    restoring = min(
        measure_once(f"plug restore {small} --out-dir {back}{run}".split()).cpu
        for run in range(RUNS)
    )
    xz = measure(["xz", "-9", "-T1", "-k", "-f", *copies], RUNS).cpu
    unxz = measure(["xz", "-d", "-k", "-f", *(f"{path}.xz" for path in copies)], RUNS).cpu
    return [
        report(f"Packing {name}: {packing.cpu:.2f} s, xz {xz:.2f} s", packing.cpu / xz, 1 / 3, "x"),
        report(f"Restoring {name}: {restoring:.2f} s, xz {unxz:.2f} s", restoring / unxz, 6, "x"),
    ]


def write_long_take(clips: list[Path], n_passes: int, path: Path) -> None:
    """Each pass stands elsewhere, so that no row repeats."""
    parts = [clip.read_text().split("Frame Time:") for clip in clips]
    rows = [row.split(" ", 1)[1] for part in parts for row in part[1].splitlines()[1:]]
    with path.open("w") as file:
        file.write(f"{parts[0][0].split('Frames:')[0]}Frames: {len(rows) * n_passes}\n")
        file.write("Frame Time: .0083333\n")
        file.writelines(f"{n}.0000 {row}\n" for n in range(n_passes) for row in rows)


def check_memory(clips: list[Path], scratch: Path) -> list[bool]:
    peaks = []
    for n_passes in 4, 16:
        write_long_take(clips, n_passes, source := scratch / "long.bvh")
        packing = measure_once(f"plug convert {source} --exact --force -o {source}.plm".split())
        restoring = measure_once(f"plug restore {source}.plm --out-dir {source}{n_passes}".split())
        sizes = source.stat().st_size, packing.memory, restoring.memory
        print("%d MB of BVH: %d MB to pack, %d to restore" % tuple(x // MEGABYTE for x in sizes))
        peaks.append(packing.memory + restoring.memory)
    return [report("Memory at four times the length", peaks[1] / peaks[0], 1.25, "x")]


def main() -> None:
    parser = argparse.ArgumentParser(description="Measures exact archives beside xz.")
    parser.add_argument("data", type=Path)
    parser.add_argument("others", type=Path, nargs="*", help="more folders that must come back")
    arguments = parser.parse_args()
    data, others = arguments.data.resolve(), [path.resolve() for path in arguments.others]
    bodies = sorted(data.glob("body/*.bvh"))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # First, since a child's peak memory counts this program's.
        met = check_memory(bodies, scratch)
        met += [comes_back(x, scratch / f"trip{n}") for n, x in enumerate([data, *others])]
        met += check_sizes(data, others, scratch)
        met += check_times("body", bodies, scratch)
        met += check_times("all-BVH", sorted(data.rglob("*.bvh")), scratch)
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
