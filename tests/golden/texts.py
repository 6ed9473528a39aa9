"""Made-up texts with every notation and kind of cell that rows of numbers can have."""

import random
from math import asin, atan2, cos, degrees, sin
from typing import Callable, Sequence

import numpy as np

N_ROWS = 48


def single(value: float) -> float:
    return float(np.float32(value))


def shortest_single(value: float) -> str:
    return str(np.float32(value)).replace("e-0", "E-")


def notations() -> bytes:
    printers: list[Callable[[float], str]] = [
        lambda x: f"{x * 40:9.3f}",
        lambda x: f"{x / 3000:.6g}",
        lambda x: f"{single(x / 200):.10f}",
        lambda x: shortest_single(x / 4000),
        lambda x: repr(single(x)),
        lambda x: repr(x),
        lambda x: f"{x:+.18e}",
        lambda x: f"{max(x, 0):.5f}",
        lambda x: f"{x / 9000:.4f}",
        lambda x: repr(max(x * 1e8, 0.0)),
    ]
    noise = random.Random(1)
    rows = ["Timecode,Note," + ",".join("abcdefghijkl")]
    for row in range(N_ROWS):
        values = [sin(row / 5 + place) + noise.gauss(0, 0.01) for place in range(len(printers))]
        cells = [printer(x) for printer, x in zip(printers, values)]
        cells += [f"{-values[0] * 40:.3f}", f"{values[0] * 70 - values[1]:.3f}"]
        note = noise.choice(['"left foot"', '"right foot"', "", "nan"]) if row % 8 == 0 else ""
        cells = [f"10:00:{row // 30:02}:{row % 30:02}", note, *cells]
        rows.append(",".join(cells[:3] if row == 20 else cells))
    return "\r\n".join([*rows, rows[-1], "", rows[5]]).encode()


def commas() -> bytes:
    """The powers are so regular that rounding spoils their filter."""
    rows = (f"{row / 25:.2f};{sin(row / 4):.4f};{(-2) ** row}" for row in range(N_ROWS))
    return "\n".join(["time;level;power", *rows, ""]).replace(".", ",").encode()


def turn(axis: Sequence[float], angle: float) -> np.ndarray:
    """The matrix of a turn about `axis`."""
    x, y, z = np.divide(axis, np.linalg.norm(axis))
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + sin(angle) * cross + (1 - cos(angle)) * cross @ cross


def zyx(m: np.ndarray) -> list[float]:
    return [degrees(x) for x in (atan2(m[1, 0], m[0, 0]), -asin(m[2, 0]), atan2(m[2, 1], m[2, 2]))]


def hinges() -> bytes:
    """A knee, and a wrist in each order of angles. The first frame is a rest pose."""
    noise = random.Random(2)
    rows = [[0.0] * 9]
    for _ in range(N_ROWS):
        bend, flex, spread = (noise.uniform(0.2, 0.5) for _ in range(3))
        knee = turn((1, 0.4, 0.3), bend)
        wrist = turn((1, 0.2, 0.1), flex) @ turn((0.1, 1, 1), spread)
        rows.append([*zyx(knee), *zyx(wrist), *(-x for x in zyx(wrist.T)[::-1])])
    rows[3][0] = 170
    joint = "JOINT {} {{ OFFSET 0 -40 0 CHANNELS 3 {}rotation Yrotation {}rotation\n"
    return (
        "HIERARCHY\nROOT Hips { OFFSET 0 90 0 CHANNELS 0\n"
        + "".join(joint.format(*x) for x in (("Knee", *"ZX"), ("A", *"ZX"), ("B", *"XZ")))
        + "End Site { OFFSET 0 -9 0 } } } } }\n"
        + f"MOTION\nFrames: {len(rows)}\nFrame Time: .04\n"
        + "".join(" ".join(f"{x:.4f}" for x in row) + "\n" for row in rows)
    ).encode()


def noise() -> bytes:
    """A table that runs into noise, and is long enough for spares."""
    return b"time,level\n0,1\n1,2\n" + random.Random(3).randbytes(16_000)
