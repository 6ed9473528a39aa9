#!/usr/bin/python3
"""PLUME's stress case: 10,000 moving objects at 90 Hz, written as curves and in PLUME's layout.
Then a crowd of 50,000, written with effort=fast.

    meson devenv -C build -w "$PWD" tests/bench/objects.py [--objects N] [--crowd N] [--seconds S]

Times are CPU time, user and system, as the best of a few runs; memory is the peak resident size.
Writing includes making the motion, whose own cost is shown apart. Exits with 1 if a target is
missed.
"""

import argparse
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

RATE = 90
CORES = 2
MEGABYTE = 1 << 20
GIGABYTE = 10**9


@dataclass
class Cost:
    cpu: float
    wall: float
    memory: int


def measure_once(words: list[str]) -> Cost:
    start = time.monotonic()
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {' '.join(words)}")
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - start, usage.ru_maxrss * 1024)


def measure(words: list[str], runs: int) -> Cost:
    return min((measure_once(words) for _ in range(runs)), key=lambda cost: cost.cpu)


def race(commands: dict[str, list[str]], runs: int) -> dict[str, Cost]:
    """Takes turns, so that a change in the machine's load falls on all."""
    rounds = [{name: measure_once(words) for name, words in commands.items()} for _ in range(runs)]
    return {name: min((x[name] for x in rounds), key=lambda cost: cost.cpu) for name in commands}


def pipeline(line: str) -> list[str]:
    return ["gst-launch-1.0", "-q", *line.split()]


def launch(line: str, runs: int) -> Cost:
    return measure(pipeline(line), runs)


def source(objects: int, seconds: float) -> str:
    return (
        f"plugtestsrc pattern=objects objects={objects} num-buffers={round(seconds * RATE)}"
        f" ! application/x-plug-raw,framerate={RATE}/1"
    )


def curves_pipeline(objects: int, seconds: float, effort: str) -> list[str]:
    line = f"plugcurvefit threads={CORES} effort={effort} ! plumemux ! filesink location=curves.plm"
    return pipeline(f"{source(objects, seconds)} ! {line}")


def write_curves(objects: int, seconds: float, runs: int) -> Cost:
    return measure(curves_pipeline(objects, seconds, "normal"), runs)


def report(work: str, figure: float, limit: float, unit: str, is_floor: bool = False) -> bool:
    is_met = figure >= limit if is_floor else figure <= limit
    print(f"{work:<52}{figure:>9.3f} {unit:<3} target {limit:<5g} {'met' if is_met else 'MISSED'}")
    return is_met


def run_all(objects: int, seconds: float, runs: int) -> list[bool]:
    making = launch(f"{source(objects, seconds)} ! fakesink", runs)
    writing = write_curves(objects, seconds, runs)
    curves_size = Path("curves.plm").stat().st_size
    launch(f"{source(objects, seconds)} ! plumemux layout=plume ! filesink location=plume.plm", 1)
    plume_size = Path("plume.plm").stat().st_size
    demuxing = pipeline("filesrc location=plume.plm ! plumedemux name=d d.plug_0 ! fakesink")
    readers = {"plug": demuxing, "lz4": ["lz4", "-t", "plume.plm"]}
    reading, checking = race(readers, 3 * runs).values()
    fewer = write_curves(objects // 10, seconds, runs)
    longer = write_curves(objects // 10, seconds * 10, runs)

    print(f"{objects} objects for {seconds:g} s at {RATE} Hz")
    print(f"making the motion: {making.cpu:.2f} s of CPU")
    print(f"writing curves: {writing.cpu:.2f} s of CPU, {writing.wall:.2f} s on the clock")
    print(f"curves: {curves_size} bytes; PLUME's layout: {plume_size} bytes")
    print(f"reading PLUME's layout: {reading.cpu:.2f} s of CPU; lz4 -t: {checking.cpu:.2f} s\n")
    return [
        report("writing curves: CPU over the take's length", writing.cpu / seconds, CORES, "x"),
        report("writing curves: clock over the take's length", writing.wall / seconds, 1, "x"),
        report("writing curves: memory", writing.memory / MEGABYTE, 512, "MB"),
        report("size of curves over PLUME's layout", curves_size / plume_size, 0.1, "x"),
        report("reading PLUME's layout over lz4 -t", reading.cpu / checking.cpu, 3, "x"),
        report("time for ten times the objects", writing.cpu / fewer.cpu, 12, "x"),
        report("time for ten times the length", longer.cpu / fewer.cpu, 12, "x"),
        report("memory for ten times the length", longer.memory / fewer.memory, 1.25, "x"),
    ]


def run_crowd(objects: int, seconds: float, runs: int) -> list[bool]:
    """Real time is judged on the clock, with the program held to two cores."""
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:CORES]))
    words = ["taskset", "-c", cores, *curves_pipeline(objects, seconds, "fast")]
    costs = [measure_once(words) for _ in range(runs)]
    best, memory = min(costs, key=lambda cost: cost.wall), max(cost.memory for cost in costs)

    print(f"\n{objects} objects for {seconds:g} s at {RATE} Hz, with effort=fast")
    print(f"writing curves: {best.cpu:.2f} s of CPU, {best.wall:.2f} s on the clock")
    print(f"curves: {Path('curves.plm').stat().st_size} bytes; memory: {memory // MEGABYTE} MB\n")
    return [
        report("crowd: clock over the take's length", best.wall / seconds, 1, "x"),
        report("crowd: memory", memory / GIGABYTE, 1, "GB"),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--objects", type=int, default=10_000)
    parser.add_argument("--crowd", type=int, default=50_000)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        met = run_all(arguments.objects, arguments.seconds, arguments.runs)
        met += run_crowd(arguments.crowd, arguments.seconds, arguments.runs)
    return 0 if all(met) else 1


if __name__ == "__main__":
    raise SystemExit(main())
