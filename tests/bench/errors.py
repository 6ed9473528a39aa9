"""How far an exported clip is from its source in its worst frame, by readers that share no code
with Plug."""

import csv
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "pipelines"))
from poses import Bvh  # noqa: E402

SHELL = 0.03  # metres along each of a joint's axes, where the bound also holds
FRAMES_AT_ONCE = 4000


def world_points(path: Path, unit: float) -> Iterator[NDArray[np.float64]]:
    """Of every joint and end site, in metres, a run of frames at a time."""
    top, _, motion = path.read_text().partition("Frame Time:")
    top = re.sub(r"End Site\s*\{", "JOINT end { CHANNELS 0 ", top)
    frame_time, *rows = [row for row in motion.splitlines() if row.strip()]
    points = np.vstack([np.eye(3, 4) * SHELL / unit, np.ones(4)])
    with tempfile.TemporaryDirectory() as folder:
        part = Path(folder) / "part.bvh"
        for start in range(0, len(rows), FRAMES_AT_ONCE):
            lines = [f"{top}Frame Time: {frame_time}", *rows[start : start + FRAMES_AT_ONCE]]
            part.write_text("\n".join(lines))
            yield Bvh(part).pose[..., :3, :] @ points * unit


def table_values(path: Path) -> Iterator[NDArray[np.float64]]:
    """Of a Live Link Face take, without the rows that hold only a timecode and a count."""
    rows = list(csv.reader(path.read_text().splitlines()))[1:]
    yield np.array([row[2:] for row in rows if any(row[2:])], float)


def worst_error(source: Path, export: Path, unit: float) -> float:
    is_body = source.suffix == ".bvh"
    parts = [world_points(x, unit) if is_body else table_values(x) for x in (source, export)]
    worst = []
    for a, b in zip(*parts, strict=True):
        if a.shape != b.shape:
            raise SystemExit(f"{source.name} came back with other frames or channels")
        worst.append((np.linalg.norm(a - b, axis=-2) if is_body else np.abs(a - b)).max())
    return float(np.max(worst))
