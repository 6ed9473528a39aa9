#!/usr/bin/python3
"""How the time of `plug compare` grows with the number of streams in a take.

    meson devenv -C build -w "$PWD" tests/bench/streams.py [--streams N]

Times are CPU time, as the best of three runs. Exits with 1 if four times as many streams take more
than six times as long.
"""

import argparse
import random
import subprocess
import tempfile
import wave
from collections.abc import Callable
from pathlib import Path

from objects import measure

GROWTH = 4
LIMIT = 6


def write_table(path: Path, numbers: random.Random) -> None:
    rows = (f"{frame / 30},{numbers.random()}\n" for frame in range(300))
    path.write_text("time,value\n" + "".join(rows))


def write_audio(path: Path, numbers: random.Random) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(numbers.randbytes(16000))


def time_comparison(inputs: list[Path]) -> float:
    take = str(inputs[0].with_name("take.plm"))
    command = ["plug", "convert", *map(str, inputs), "--force", "-o", take]
    subprocess.run(command, check=True, capture_output=True)
    return measure(["plug", "compare", take, take], 3).cpu


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, default=300)
    few = parser.parse_args().streams // GROWTH
    writers: dict[str, Callable[[Path, random.Random], None]] = {
        "csv": write_table,
        "wav": write_audio,
    }
    ratios = []

    for extension, write in writers.items():
        with tempfile.TemporaryDirectory() as folder:
            inputs = [Path(folder) / f"{i}.{extension}" for i in range(few * GROWTH)]
            for i, path in enumerate(inputs):
                write(path, random.Random(i))
            short, long = time_comparison(inputs[:few]), time_comparison(inputs)
        ratios.append(long / short)
        print(f"{extension}: {few} streams {short:.2f} s, {len(inputs)} streams {long:.2f} s")
    return int(max(ratios) > LIMIT)


if __name__ == "__main__":
    raise SystemExit(main())
