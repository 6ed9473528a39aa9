"""An editor that counts rows must stay in time, wherever the gaps are."""

import json
import math
import random
from fractions import Fraction

import numpy as np
import pytest
from takes import read_rows

RATES = [Fraction(rate) for rate in ("24", "25", "30000/1001", "30", "60", "100", "120")]


def draw_take(rng, rate, keeps_phase, jitter=0):
    """The times of frames, and gaps as [start, end]. Some gaps are in several pieces."""
    share = rng.choice([0.02, 0.1, 0.5, 0.9])
    step = float(1 / rate)
    times, gaps = [], []
    at = rng.choice([0, 0, 2, 37])
    for _ in range(600):
        times.append((at + (rng.uniform(-jitter, jitter) if at else 0)) * step)
        at += 1
        if rng.random() < share:
            length = rng.choice([1, 1, 1, 2, 3, 20]) * (1 if keeps_phase else rng.uniform(0.1, 1.5))
            edges = np.linspace(at, at + length, rng.choice([2, 2, 4])) * step
            gaps += [[start, end] for start, end in zip(edges, edges[1:])]
            at += length
    times.append(at * step)
    return np.array(times), gaps


def write_take(path, times, gaps, rate, is_stated=True):
    """Each value is its frame's time."""
    header = {
        "rate": [rate.numerator, rate.denominator] if is_stated else 0,
        "times": list(times),
        "end": times[-1] + float(1 / rate),
        "gaps": gaps,
        "nodes": [{"name": "Hips"}],
    }
    frames = {i: {"JawOpen": t, "Hips.translation": [t, 0, 0]} for i, t in enumerate(times)}
    path.write_text(json.dumps({"header": header, "frames": frames}))


def read_tables(plug, tmp_path, *options):
    """For each dialect, the times of the rows, and their values or NaN."""
    plug("convert", "in.json", "--lossless", "-o", "in.plm")
    plug("convert", "in.plm", *options, "-o", "plain.csv")
    plug("convert", "in.plm", *options, "--to", "livelink", "-o", "app.csv")
    rows = read_rows(tmp_path / "plain.csv")[1:]
    yield np.array([(float(row[0]), float(row[1] or "nan")) for row in rows]).T
    rows = read_rows(tmp_path / "app.csv")[1:]
    times = [np.dot([float(n) for n in row[0].split(":")], [3600, 60, 1, 1 / 60]) for row in rows]
    yield np.array([times, [float(row[2 + 17]) if row[2:] else math.nan for row in rows]])


@pytest.mark.parametrize("seed", range(21))
def test_a_resampled_take_has_a_row_for_each_tick(plug, tmp_path, seed):
    rng = random.Random(seed)
    source, rate = rng.choice(RATES), RATES[seed % len(RATES)]
    times, gaps = draw_take(rng, source, keeps_phase=seed % 2)
    write_take(tmp_path / "in.json", times, gaps, source)

    snap = 20e-6
    ticks = np.arange(math.ceil((times[-1] + float(1 / source) - snap) * rate)) / float(rate)
    is_lost = ticks + snap < times[0]
    for start, end in gaps:
        is_lost |= (start <= ticks + snap) & (ticks + snap < end)

    for row_times, values in read_tables(plug, tmp_path, "--rate", rate):
        assert row_times == pytest.approx(ticks, abs=snap)
        assert np.array_equal(np.isnan(values), is_lost)
        assert values[~is_lost] == pytest.approx(ticks[~is_lost], abs=float(1 / source))

    plug("convert", "in.plm", "--rate", rate, "-o", "out.json", "-o", "out.bvh", "-o", "out.plm")
    document = json.loads((tmp_path / "out.json").read_text())
    assert [int(number) for number in document["frames"]] == list(np.flatnonzero(~is_lost))
    assert f"Frames: {len(ticks)}" in " ".join((tmp_path / "out.bvh").read_text().split())
    plug("convert", "out.plm", "-o", "stored.csv")
    assert [row[1] == "" for row in read_rows(tmp_path / "stored.csv")[1:]] == list(is_lost)


@pytest.mark.parametrize("seed", range(21))
def test_gaps_do_not_move_the_rows_after_them(plug, tmp_path, seed):
    rng = random.Random(seed)
    rate = RATES[seed % len(RATES)]
    keeps_phase, jitter, is_stated = [(1, 0.1, 1), (1, 0, 0), (0, 0, 1)][seed % 3]
    times, gaps = draw_take(rng, rate, keeps_phase, jitter)
    # A gap lasts until the frame after it, even one that is a little early.
    gaps = [[start, min(end, times[np.searchsorted(times, start)])] for start, end in gaps]
    write_take(tmp_path / "in.json", times, gaps, rate, is_stated)

    allowed = 0.11 if keeps_phase else 1.5
    for row_times, values in read_tables(plug, tmp_path):
        assert values[~np.isnan(values)] == pytest.approx(times, abs=1e-4)
        assert row_times * float(rate) == pytest.approx(np.arange(len(values)), abs=allowed)

    plug("convert", "in.plm", "-o", "out.bvh")
    step, *rows = (tmp_path / "out.bvh").read_text().split("Frame Time:")[1].splitlines()
    assert len(rows) * float(step) == pytest.approx(times[-1], abs=2 * float(step))


def test_resampling_replaces_the_blank_rows_of_a_table(plug, tmp_path):
    rows = [f"{i / 50},{'' if i % 10 == 4 else 1}\n" for i in range(100) if i % 10 != 5]
    (tmp_path / "in.csv").write_text("time,a\n" + "".join(rows))
    plug("convert", "in.csv", "--rate", 50, "-o", "out.csv")
    blank = [row[1] == "" for row in read_rows(tmp_path / "out.csv")[1:]]
    assert blank == [i % 10 in (4, 5) for i in range(100)]
