"""plug info and plug compare, and the command as a whole."""

import json
import os
import shutil

import numpy as np
import pytest
from takes import info, write_body, write_face, write_table, write_voice, write_wav


@pytest.fixture
def take(plug, tmp_path):
    write_body(tmp_path / "body.bvh")
    write_face(tmp_path / "face.csv")
    write_voice(tmp_path / "voice.wav")
    plug("convert", "body.bvh", "face.csv", "voice.wav", "--unit", 0.02, "-o", "take.plm")
    return "take.plm"


def compare(plug, *arguments):
    return json.loads(plug("compare", *arguments, "--json").stdout)["streams"]


def test_info_for_programs(plug, take, tmp_path):
    found = info(plug, take)

    assert (found["duration_ns"], found["complete"]) == (2_000_000_000, True)
    assert [(s["kind"], s["name"], s["start_ns"], s["frames"]) for s in found["streams"]] == [
        ("plug", "body", 0, 100),
        ("plug", "face", 0, 100),
        ("audio", "voice", 0, 16000),
    ]
    assert found["streams"][0]["nodes"][1] == "Hips/Spine"
    assert found["samples"]["plume.sample.RecordMetadata"] == 1
    size = (tmp_path / take).stat().st_size
    assert sum(stream["bytes"] for stream in found["streams"]) == pytest.approx(size, rel=0.05)


def test_info_shows_where_bytes_go(plug, tmp_path):
    t = np.arange(200) / 50
    noise = np.random.default_rng(0).random(200)
    write_table(tmp_path / "a.csv", time=t, rest=0 * t, still=0 * t + 0.5, noise=noise)
    plug("convert", "a.csv", "-o", "a.plm")

    curves = info(plug, "a.plm")["streams"][0]["curves"]
    assert (curves["omitted"]["count"], curves["constant"]["count"]) == (1, 1)
    # 500 steps take nine bits.
    assert curves["predicted"]["bytes"] == pytest.approx(200 * 9 / 8, rel=0.1)
    assert "predicted (1 curve)" in plug("info", "a.plm").stdout


def test_info_on_other_files(plug, take):
    counts = [info(plug, name)["streams"][0]["frames"] for name in ("body.bvh", "voice.wav")]

    assert counts == [100, 16000]


def test_info_finds_damage(plug, take, tmp_path):
    content = bytearray((tmp_path / take).read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / "damaged.plm").write_bytes(content)
    shown = plug("info", "damaged.plm")

    assert not info(plug, "damaged.plm")["complete"]
    assert "incomplete" in shown.stdout and "warning: damaged.plm" in shown.stderr


def test_compare_finds_the_worst_scalar(plug, tmp_path):
    face = write_face(tmp_path / "a.csv")
    face["EyeBlinkLeft"][37] += 0.25
    write_table(tmp_path / "b.csv", **dict(reversed(face.items())))

    (found,) = compare(plug, "a.csv", "b.csv")
    assert found["one_to_one"] and found["scalar"] == {
        "error": pytest.approx(0.25),
        "property": "EyeBlinkLeft",
        "frame": 37,
        "time_ns": 740_000_000,
    }
    assert "0.25, at EyeBlinkLeft in frame 37" in plug("compare", "a.csv", "b.csv").stdout


def test_compare_measures_through_the_hierarchy(plug, tmp_path):
    write_body(tmp_path / "a.bvh")
    text = (tmp_path / "a.bvh").read_text()
    (tmp_path / "b.bvh").write_text(
        text.replace("\n0.00000 90.00000 0.00000 0.00000", "\n0 90 0 1")
    )

    (found,) = compare(plug, "a.bvh", "b.bvh")
    # One degree at the hips, measured 3 cm beyond the end of two 40 cm bones.
    assert found["distance"]["error"] == pytest.approx(0.83 * np.radians(1), rel=1e-3)
    assert (found["distance"]["node"], found["distance"]["frame"]) == ("Spine_End", 0)


def test_compare_finds_a_source_in_its_take(plug, take, tmp_path):
    (tmp_path / "body.bvh").rename(tmp_path / "renamed.bvh")

    (body,) = compare(plug, "renamed.bvh", take)
    (voice,) = compare(plug, take, "voice.wav")
    assert 0 < body["distance"]["error"] <= 1e-4
    assert voice["scalar"]["error"] == 0 and voice["one_to_one"]
    assert [stream["name"] for stream in compare(plug, take, take, "--stream", "face")] == ["face"]


@pytest.mark.parametrize("options", [(), ("--world",), ("--select", "Spine")])
def test_compare_reads_a_table_of_poses(plug, take, options):
    plug("convert", "body.bvh", *options, "-o", "poses.csv")

    assert compare(plug, "body.bvh", "poses.csv")[0]["distance"]["error"] < 1e-6


def test_compare_audio(plug, tmp_path):
    samples = np.zeros((9000, 2), "<i2")
    write_wav(tmp_path / "a.wav", samples.tobytes(), channels=2)
    samples[7001, 1] = 8192
    write_wav(tmp_path / "b.wav", samples[:8000].tobytes(), channels=2)

    (found,) = compare(plug, "a.wav", "b.wav")
    assert (found["scalar"]["error"], found["scalar"]["frame"]) == (0.25, 7001)
    assert (found["frames_a"], found["frames_b"], found["one_to_one"]) == (9000, 8000, False)


def test_compare_says_what_it_could_not_compare(plug, take):
    plug("convert", "face.csv", "--select", "Jaw*", "--end", 1, "-o", "part.csv")
    warnings = plug("compare", "face.csv", "part.csv").stderr

    assert "has 100 frames" in warnings and "only face.csv has" in warnings
    assert "share no" in plug("compare", "face.csv", "body.bvh", status=1).stderr
    assert "no stream" in plug("compare", "face.csv", "voice.wav", status=1).stderr


def test_usage(plug):
    assert "convert" in plug("--help").stdout
    assert "--tolerance" in plug("convert", "--help").stdout
    read = plug("convert", "--help").stdout.split("\nReads ")[1].splitlines()[0].split(", ")
    assert {".plm", ".bvh", ".json", ".csv", ".tsv", ".trc", ".wav"} <= set(read)
    for arguments in ((), ("frobnicate",), ("info",), ("compare", "a")):
        assert plug(*arguments, status=2).stdout == ""


def test_the_command_runs_wherever_it_is_put(run, take, tmp_path):
    shutil.copy(shutil.which("plug"), tmp_path)
    env = dict(os.environ, GST_PLUGIN_PATH="", GST_REGISTRY=str(tmp_path / "registry"))
    run("./plug", "convert", take, "-o", "again.bvh", env=env)

    assert "Frames: 100" in (tmp_path / "again.bvh").read_text()


def test_a_part_of_a_skeleton_is_read_in_the_unit_of_the_whole(plug, tmp_path):
    write_body(tmp_path / "whole.bvh")
    whole = (tmp_path / "whole.bvh").read_text()
    (tmp_path / "whole.bvh").write_text(whole.replace("OFFSET 0 40 0", "OFFSET 0 8 0"))
    plug("convert", "whole.bvh", "--select", "Hips", "-o", "part.bvh")
    (stream,) = json.loads(plug("compare", "whole.bvh", "part.bvh", "--json").stdout)["streams"]

    assert stream["distance"]["error"] < 1e-5
