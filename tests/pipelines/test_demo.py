"""pipelines/demo.sh, with the plug that is under test."""

import os
from pathlib import Path

from takes import info, write_body, write_voice

DEMO = Path(__file__).resolve().parents[2] / "pipelines" / "demo.sh"
ENVIRONMENT = dict(os.environ, BUILD="none", OUT="my demo")


def test_on_test_sources(run, plug):
    last_lines = run(DEMO, env=ENVIRONMENT).stdout.splitlines()[-2:]

    preview, gltf = (Path(line[line.index("/") :]).read_bytes() for line in last_lines)
    assert b"webm" in preview[:64] and gltf.startswith(b"glTF")
    kinds = [stream["kind"] for stream in info(plug, "my demo/live.plm")["streams"]]
    assert sorted(kinds) == ["audio", "plug", "plug"]


def test_on_given_files(run, tmp_path):
    write_body(tmp_path / "my take.bvh", seconds=0.5)
    write_voice(tmp_path / "my take.wav", seconds=0.5)
    shown = run(DEMO, "my take.bvh", "my take.wav", env=ENVIRONMENT).stdout

    assert "my take: worst distance error" in shown and "my take: no audio error" in shown
    assert (tmp_path / "my demo" / "back" / "my take.wav").exists()
