"""What a take records of sources that are exact files or takes, and what depends on that."""

import hashlib
import shutil
import struct

import pytest

import plume
from takes import info, names_in, write_body, write_voice


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in").mkdir()
    write_body(tmp_path / "in/t.bvh")
    write_voice(tmp_path / "in/t.wav")
    return tmp_path / "in"


def record_of(path):
    return {"name": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}


def test_a_stored_file_of_no_format_is_a_source(plug, source, tmp_path):
    plug("convert", "in/t.wav", "-o", "a.flac")
    plug("convert", "a.flac", "--exact", "-o", "x.plm")
    plug("convert", "x.plm", "-o", "take.plm")

    assert info(plug, "take.plm")["sources"] == [record_of(tmp_path / "a.flac")]


def test_a_file_is_not_taken_for_an_exact_one_inside_it(plug, source):
    plug("convert", "in/t.bvh", "--exact", "-o", "in/x.plm")
    inner = (source / "x.plm").read_bytes()
    data = (source / "t.wav").read_bytes()[8:] + b"body" + struct.pack("<I", len(inner)) + inner
    (source / "t.wav").write_bytes(b"RIFF" + struct.pack("<I", len(data)) + data)
    plug("convert", "in/t.wav", "-o", "take.plm")

    assert info(plug, "take.plm")["sources"] == [record_of(source / "t.wav")]


def test_a_take_is_out_of_date_once_a_stored_option_changes(plug, source):
    plug("convert", "in", "--out-dir", "exact", "--exact")
    plug("convert", "exact", "--out-dir", "small")
    plug("convert", "in", "--out-dir", "exact", "--exact", "--unit", 0.5, "--force")

    assert "is not what" in plug("convert", "exact", "--out-dir", "small", status=1).stderr
    plug("convert", "exact", "--out-dir", "small", "--force")
    assert "1 skipped" in plug("convert", "exact", "--out-dir", "small").stdout


def test_sources_that_were_stored_with_different_units(plug, source, tmp_path):
    shutil.copy(source / "t.bvh", source / "t.txt")
    (source / "t.wav").unlink()
    plug("convert", "in/t.bvh", "--out-dir", "exact", "--exact", "--unit", 0.5)
    plug("convert", "in/t.txt", "--out-dir", "exact", "--exact", "--unit", 0.02)
    plug("convert", "exact", "--out-dir", "small")

    plug("verify", "small", "--against", "exact")
    plug("verify", "small", "--against", "in")
    plug("restore", "small", "--out-dir", "back")
    assert names_in(tmp_path / "back") == ["t.bvh", "t.txt"]


def test_one_swapped_source_does_not_swap_the_other(plug, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("time,JawLeft,JawRight\n0,1,0\n1,1,0\n")
    plug("convert", "a.csv", "--exact", "--swap-left-right", "-o", "a.csv.plm")
    plug("convert", "a.csv.plm", "b.csv", "-o", "take.plm")

    assert "copied as it is" in plug("restore", "take.plm", "--out-dir", "back").stderr
    assert names_in(tmp_path / "back") == ["take.plm"]


def test_the_edits_of_a_take_are_not_applied_again_to_verify_its_copy(plug, source):
    plug("convert", "in/t.bvh", "in/t.wav", "--start", 0.5, "--audio-codec", "pcm", "-o", "a.plm")
    plug("convert", "a.plm", "-o", "b.plm")

    assert "has the streams of a.plm" in plug("verify", "b.plm", "--against", "a.plm").stdout


def test_motion_that_is_coded_anew_is_no_copy(plug, source, tmp_path):
    plug("convert", "in/t.bvh", "--layout", "plume", "-o", "a.plm")
    plug("convert", "a.plm", "-o", "b.plm")
    found = info(plug, "b.plm")

    assert found["sources"] == [record_of(tmp_path / "a.plm")] and not found.get("options")


@pytest.mark.parametrize("rival", ["recording", "exact"])
@pytest.mark.parametrize("stored", ["t.bvh", "t.plm"])
def test_force_spares_another_plm_beside_an_exact_source(plug, source, tmp_path, stored, rival):
    plug("convert", "in/t.bvh", "-o", "in/t.plm")
    plug("convert", f"in/{stored}", "--out-dir", "day", "--exact")
    other = tmp_path / "day/t.plm"
    if rival == "exact":
        plug("convert", "in/t.wav", "--exact", "-o", other)
    else:
        other.write_bytes(plume.record(1, "plume.sample.common.Marker", plume.message((1, "go"))))
    before = other.read_bytes()

    assert "would replace" in plug("convert", "day", "--out-dir", "day", "--force", status=1).stderr
    assert other.read_bytes() == before


@pytest.mark.parametrize("takes", ["small", "exact"])
def test_force_spares_a_source_that_the_input_take_has_lost(plug, source, tmp_path, takes):
    plug("convert", "in", "--out-dir", "out")
    before = (tmp_path / "out/t.plm").read_bytes()
    (source / "t.wav").unlink()
    plug("convert", "in", "--out-dir", "small")
    plug("convert", "small", "--out-dir", "exact", "--exact")

    assert "holds t.wav" in plug("convert", takes, "--out-dir", "out", "--force", status=1).stderr
    assert (tmp_path / "out/t.plm").read_bytes() == before
