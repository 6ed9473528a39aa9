"""What the encoder's effort changes, and what the processor does not."""

import os

import numpy as np
import pytest
from takes import SKELETON, info, read_body, write_face


def write_tremor(path, n_frames, rate=100):
    """Both joints swing about every axis, with noise as from a tracker."""
    t = np.arange(n_frames)[:, None] / rate
    noise = np.random.default_rng(1).normal(0, 0.1, (n_frames, 9))
    rows = 30 * np.sin(t * np.arange(1, 10) / 3) + noise
    with open(path, "w") as file:
        file.write(f"{SKELETON}Frames: {n_frames}\nFrame Time: {1 / rate}\n")
        np.savetxt(file, rows, fmt="%.4f")
    return rows


def test_fast_is_larger_and_as_near(plug, tmp_path):
    rows = write_tremor(tmp_path / "body.bvh", 600)
    plug("convert", "body.bvh", "--unit", 0.01, "-o", "default.plm")
    for effort in ("normal", "fast"):
        plug("convert", "body.bvh", "--unit", 0.01, "--effort", effort, "-o", f"{effort}.plm")
        plug("convert", f"{effort}.plm", "-o", f"{effort}.bvh")
        back = read_body(tmp_path / f"{effort}.bvh")
        assert np.linalg.norm(back[:, :3] - rows[:, :3], axis=1).max() <= 0.01

    assert (tmp_path / "default.plm").read_bytes() == (tmp_path / "normal.plm").read_bytes()
    assert info(plug, "normal.plm")["bytes"] < info(plug, "fast.plm")["bytes"]


def test_an_unknown_effort_names_the_known_ones(plug, tmp_path):
    write_face(tmp_path / "face.csv")
    message = plug("convert", "face.csv", "--effort", "best", "-o", "a.plm", status=2).stderr

    assert "fast" in message and "normal" in message


@pytest.mark.parametrize("rate, n_frames, n_chunks", [(100, 2048, 1), (100, 2049, 2), (10, 301, 2)])
def test_a_chunk_ends_at_2048_frames_or_30_seconds(plug, tmp_path, rate, n_frames, n_chunks):
    write_tremor(tmp_path / "body.bvh", n_frames, rate)
    plug("convert", "body.bvh", "-o", "a.plm")

    assert info(plug, "a.plm")["streams"][0]["curves"]["chunks"] == n_chunks


@pytest.mark.parametrize("effort", ["normal", "fast"])
def test_plain_c_gives_the_same_bytes(plug, tmp_path, effort):
    write_tremor(tmp_path / "body.bvh", 301)
    write_face(tmp_path / "face.csv")
    for build in ("vector", "none"):
        env = {**os.environ, "PLUG_SIMD": build}
        plug("convert", "body.bvh", "face.csv", "--effort", effort, "-o", f"{build}.plm", env=env)
        plug("convert", "vector.plm", "-o", f"{build}.json", "--stream", "body", env=env)
        plug("convert", "vector.plm", "-o", f"{build}.bvh", env=env)

    for suffix in ("plm", "json", "bvh"):
        vector, plain = (tmp_path / f"{build}.{suffix}" for build in ("vector", "none"))
        assert vector.read_bytes() == plain.read_bytes()
