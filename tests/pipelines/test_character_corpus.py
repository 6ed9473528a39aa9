"""A part of tests/bench/retarget.py: real rigs on real characters, held to the same targets."""

import sys
from pathlib import Path

import pytest

BENCHMARK = Path(__file__).resolve().parents[1] / "bench" / "retarget.py"


@pytest.mark.parametrize(
    "clips, character",
    [
        ("02_01 drawings_boxing cmu_jumping_jacks", "quaternius_male"),
        ("fair_dab cmu_daz_10_03", "godette_vrm0"),
        ("07_05 animics_isl_thanks", "robot_vrm1"),
    ],
)
def test_real_clips_on_a_real_character(run, corpus, clips, character):
    options = ["--motion-only", "--worst", "1", "--characters", character, "--clips"]
    options += clips.split()

    report = run(sys.executable, "-B", BENCHMARK, corpus, *options).stdout
    assert report.count(": met") >= 6
