"""pipelines/demo.sh, with the plug that is under test."""

import os
from pathlib import Path

import numpy as np

from poses import Model, position
from takes import info, write_body, write_voice

DEMO = Path(__file__).resolve().parents[2] / "pipelines" / "demo.sh"
ENVIRONMENT = dict(os.environ, BUILD="none", OUT="my demo")


def test_on_test_sources(run, plug):
    last_lines = run(DEMO, env=ENVIRONMENT).stdout.splitlines()[-4:]

    preview, gltf, performed, vrma = (Path(line[line.index("/") :]) for line in last_lines)
    assert b"webm" in preview.read_bytes()[:64] and gltf.read_bytes().startswith(b"glTF")
    times, character = np.arange(60) / 30, Model(performed)
    foot = character.bones()["leftFoot"]
    for pose in (character.play(times), character.play_vrma(Model(vrma), times)):
        assert np.ptp(position(pose[:, foot]), axis=0).max() > 0.2
    assert max(np.ptp(weights) for weights in character.shapes(times).values()) > 0.2
    assert max(np.ptp(weights) for weights in Model(vrma).expressions(times).values()) > 0.2
    kinds = [stream["kind"] for stream in info(plug, "my demo/live.plm")["streams"]]
    assert sorted(kinds) == ["audio", "plug", "plug"]


def test_on_given_files(run, tmp_path):
    write_body(tmp_path / "my take.bvh", seconds=0.5)
    write_voice(tmp_path / "my take.wav", seconds=0.5)
    shown = run(DEMO, "my take.bvh", "my take.wav", env=ENVIRONMENT).stdout

    assert "my take: worst distance error" in shown and "my take: no audio error" in shown
    assert (tmp_path / "my demo" / "back" / "my take.wav").exists()
    assert "take.glb" in shown.splitlines()[-1], "two joints are no humanoid"
