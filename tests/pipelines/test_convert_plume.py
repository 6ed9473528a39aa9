"""plug convert and plug info on PLUME's own recordings."""

import json

import pytest
from takes import info, read_rows, read_table, streams, write_body, write_voice

SIGNALS = "v3pre-lsl-inputs-markers"


@pytest.fixture
def recordings(corpus):
    paths = sorted((corpus / "plume").glob("*.plm"))
    assert paths
    return paths


def compare(plug, a, b):
    return json.loads(plug("compare", a, b, "--json").stdout)["streams"]


def test_a_skeleton_in_plumes_layout_and_back(plug, tmp_path):
    rows = write_body(tmp_path / "body.bvh")
    write_voice(tmp_path / "voice.wav")
    made = plug("convert", "body.bvh", "voice.wav", "--layout", "plume", "-o", "native.plm")
    plug("convert", "native.plm", "-o", "small.plm")
    plug("convert", "small.plm", "--select", "hips", "-o", "hips.csv")

    assert "audio" in made.stderr
    assert info(plug, "native.plm")["samples"]["plume.sample.unity.Frame"] == 100
    assert [info(plug, name)["layout"] for name in ("native.plm", "small.plm")] == ["plume", "plug"]
    assert "Hips/Spine\n" in plug("info", "small.plm").stdout
    assert read_table(tmp_path / "hips.csv")["Hips.tx"] == pytest.approx(rows[:, 0] / 100, abs=1e-4)


def test_copy_changes_no_sample(plug, run, recordings, checker):
    plug("convert", recordings[0].parent, "--copy", "--out-dir", "out")

    for path in recordings:
        expected = checker("plm_scan", path)
        run("lz4", "-t", f"out/{path.name}")
        assert checker("plm_scan", f"out/{path.name}")["stream_sha256"] == expected["stream_sha256"]


def test_an_archive_is_shrunk_and_given_back(plug, recordings, tmp_path):
    plug("convert", *recordings, "--out-dir", "small")
    plug("convert", "small", "--layout", "plume", "--out-dir", "back")

    for path in recordings:
        assert (tmp_path / "small" / path.name).stat().st_size <= 1.02 * path.stat().st_size + 1000
        for stream in compare(plug, path, f"back/{path.name}"):
            assert stream["one_to_one"] and stream.get("distance", {"error": 0})["error"] <= 1e-4


def test_tables_share_one_clock(plug, corpus, tmp_path):
    path = corpus / "plume" / f"{SIGNALS}.plm"
    listed = streams(plug, path)
    tables = ("markers", "inputs", "lsl:EGG-1")
    outputs = [word for name in tables for word in ("--stream", name, "-o", f"{name}.csv")]
    plug("convert", path, *outputs, "--select", "Main Camera", "--world", "-o", "head.csv")

    assert [listed[name]["frames"] for name in (*tables, "scene")] == [13, 429, 2488, 2568]
    for name, file in (*zip(tables, tables), ("scene", "head")):
        _, *rows = read_rows(tmp_path / f"{file}.csv")
        if name == "scene":
            assert rows[0][0] == "0"
            rows = [row for row in rows if row[1]]
        assert len(rows) == listed[name]["frames"]
        assert float(rows[0][0]) == pytest.approx(listed[name]["start_ns"] / 1e9)
    assert "lsl:EGG-1" in plug("convert", path, "--stream", "lsl:x", "-o", "x.csv", status=1).stderr


def test_a_cut_signal_keeps_its_name(plug, corpus, tmp_path):
    plug("convert", corpus / "plume" / f"{SIGNALS}.plm", "--start", 5, "--end", 6, "-o", "cut.plm")

    assert streams(plug, "cut.plm")["lsl:EGG-1"]["frames"] == pytest.approx(100, abs=2)


def test_a_recording_cut_short_still_goes_into_curves(plug, corpus, tmp_path):
    whole = (corpus / "plume" / "proto-motion-no-metadata.plm").read_bytes()
    (tmp_path / "cut.plm").write_bytes(whole[: len(whole) // 2])

    assert "warning: cut.plm" in plug("convert", "cut.plm", "-o", "small.plm").stderr
    before, after = streams(plug, "cut.plm")["scene"], streams(plug, "small.plm")["scene"]
    assert after["encoding"] == "curves" and after["frames"] == before["frames"] > 0
