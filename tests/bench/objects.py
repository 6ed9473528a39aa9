#!/usr/bin/python3
"""PLUME's stress case: 10,000 moving objects at 90 Hz, written as curves and in PLUME's layout.

    meson devenv -C build -w "$PWD" tests/bench/objects.py [--objects N] [--seconds S]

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


def launch(line: str, runs: int) -> Cost:
    return measure(["gst-launch-1.0", "-q", *line.split()], runs)


def source(objects: int, seconds: float) -> str:
    return (
        f"plugtestsrc pattern=objects objects={objects} num-buffers={round(seconds * RATE)}"
        f" ! application/x-plug-raw,framerate={RATE}/1"
    )


def write_curves(objects: int, seconds: float, runs: int) -> Cost:
    line = f"plugcurvefit threads={CORES} ! plumemux ! filesink location=curves.plm"
    return launch(f"{source(objects, seconds)} ! {line}", runs)


def report(work: str, figure: float, limit: float, unit: str) -> bool:
    is_met = figure <= limit
    print(f"{work:<52}{figure:>9.3f} {unit:<3} target {limit:<5g} {'met' if is_met else 'MISSED'}")
    return is_met


def run_all(objects: int, seconds: float, runs: int) -> list[bool]:
    making = launch(f"{source(objects, seconds)} ! fakesink", runs)
    writing = write_curves(objects, seconds, runs)
    curves_size = Path("curves.plm").stat().st_size
    launch(f"{source(objects, seconds)} ! plumemux layout=plume ! filesink location=plume.plm", 1)
    plume_size = Path("plume.plm").stat().st_size
    reading = launch("filesrc location=plume.plm ! plumedemux name=d d.plug_0 ! fakesink", runs)
    checking = measure(["lz4", "-t", "plume.plm"], runs)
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
        report("reading PLUME's layout over lz4 -t", reading.cpu / checking.cpu, 6, "x"),
        report("time for ten times the objects", writing.cpu / fewer.cpu, 12, "x"),
        report("time for ten times the length", longer.cpu / fewer.cpu, 12, "x"),
        report("memory for ten times the length", longer.memory / fewer.memory, 1.25, "x"),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--objects", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        return 0 if all(run_all(arguments.objects, arguments.seconds, arguments.runs)) else 1


if __name__ == "__main__":
    raise SystemExit(main())
