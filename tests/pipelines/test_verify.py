"""plug verify, and plug info of a folder."""

import fcntl
import json
import os
import shutil
import struct
import subprocess
from pathlib import Path

import plume
import pytest
from conftest import ROOT
from takes import write_body, write_face, write_voice

GOLDEN = ROOT / "tests" / "golden" / "files"


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    """A source, with its exact archive and the lossy one of its takes."""
    top = tmp_path_factory.mktemp("archives")
    source = top / "source"
    (source / "day").mkdir(parents=True)
    write_body(source / "day" / "t1.bvh")
    write_voice(source / "day" / "t1.wav", seconds=0.5)
    write_face(source / "face.csv", seconds=1)
    shutil.copytree(source, top / "takes")
    (source / "empty").mkdir()
    (source / "day" / "t1.md").write_text("Good take.\n")
    (source / "latest").symlink_to("day/t1.bvh")
    for line in ["source --out-dir exact --exact", "takes --out-dir lossy"]:
        subprocess.run(["plug", "convert", *line.split()], cwd=top, check=True, capture_output=True)
    return top


@pytest.fixture
def top(archives, tmp_path):
    subprocess.run(["cp", "-a", f"{archives}/.", tmp_path], check=True)
    return tmp_path


@pytest.fixture
def verify(plug):
    def verify_as_json(*arguments, status=0):
        report = json.loads(plug("verify", *arguments, "--json", status=status).stdout)
        assert report["ok"] == (status == 0)
        return report

    return verify_as_json


def by_path(records, key):
    return {record["path"]: record[key] for record in records}


def faulty_sources(report):
    matches = by_path(report["sources"], "match")
    return {k: v for k, v in matches.items() if v in ("missing", "different", "unknown")}


def flip(path, at, mask=1):
    data = bytearray(path.read_bytes())
    data[at] ^= mask
    path.write_bytes(data)


@pytest.mark.parametrize("rival", ["lossy/face.plm", "exact/face.csv.plm"])
def test_an_archive_that_would_not_restore_is_not_safe(top, plug, verify, rival):
    shutil.copy(top / rival, top / "exact" / "other.plm")
    report = verify("exact", "--against", "source", status=1)

    assert not report["safe_to_delete"]
    assert "other.plm would also" in by_path(report["files"], "faults")["exact/face.csv.plm"][0]
    plug("restore", "exact", "--out-dir", "back", status=1)


def test_every_changed_byte_and_cut_is_a_fault(top, verify):
    (top / "bad").mkdir()
    for name in ["exact/face.csv.plm", "lossy/face.plm"]:
        data = (top / name).read_bytes()
        for at in range(len(data)):
            stem = f"{top}/bad/{name[:5]}{at}"
            with open(f"{stem}.plm", "wb") as file:
                file.write(data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :])
            if at % 16 == 0:
                with open(f"{stem}-cut.plm", "wb") as file:
                    file.write(data[:at])
    report = verify("bad", status=1)
    assert len(report["files"]) == len(os.listdir(top / "bad"))
    assert all(file["status"] == "faulty" and file["faults"] for file in report["files"])


def test_golden_files_are_sound_unless_they_were_damaged_on_purpose(verify, plug):
    report = verify(GOLDEN, status=1)
    files = {os.path.basename(file["path"]): file for file in report["files"]}
    faulty = {name for name, file in files.items() if file["status"] == "faulty"}
    assert {"blocks-cut.plm", "blocks-damaged.plm", "later-encoding.plm"} <= faulty
    assert all(name.startswith(("blocks-", "later-")) or "damaged" in name for name in faulty)
    assert "unknown encoding" in files["later-encoding.plm"]["faults"][0]
    assert files["scene-native.plm"]["status"] == "unprotected"
    # Its repaired copy has gaps for what was lost.
    lost = files["blocks-mangled.plm"]["lost"]
    assert [(span["start_ns"], span["end_ns"]) for span in lost] == [(0, 1e9), (3e9, 4e9)]
    plug("convert", GOLDEN / "blocks-mangled.plm", "-o", "whole.plm")
    assert plug("verify", "whole.plm").stdout.startswith("whole.plm: ok\n")


def test_a_recording_without_checksums_is_never_called_ok(plug, tmp_path):
    shutil.copy(GOLDEN / "scene-native.plm", tmp_path / "a.plm")
    lines = plug("verify", "a.plm").stdout.splitlines()
    assert "ok" not in lines[0] and all("could go unseen" in line for line in lines)
    assert lines[1].startswith("0 sound")
    (tmp_path / "a.plm").write_bytes((tmp_path / "a.plm").read_bytes()[:-4])
    assert "a.plm: the file is cut short" in plug("verify", "a.plm", status=1).stderr


def test_an_exact_archive_lets_the_source_go(top, plug, verify):
    last = plug("verify", "exact", "--against", "source").stdout.splitlines()[-1]
    assert last.startswith("It is safe to delete source")
    assert "1 other file with no checksum" in plug("verify", "exact").stdout

    # A plain copy gives new times to all but the files that are stored with their own.
    for path in [top / "exact" / "day" / "t1.md", top / "exact" / "face.csv.plm"]:
        os.utime(path, (1, 1))
    (top / "source" / "day" / "t1.wav").chmod(0o400)
    report = verify("exact", "--against", "source")
    not_kept = {k: v for k, v in by_path(report["sources"], "not_kept").items() if v}
    assert not_kept == {"source/day/t1.md": ["time"], "source/day/t1.wav": ["mode"]}
    assert not report["safe_to_delete"]
    assert "time of 1 source; the permissions of 1 source" in report["verdict"]


def test_each_way_to_differ_from_an_exact_archive_is_named_by_one_shard(top, verify):
    source = top / "source"
    flip(source / "face.csv", 100)
    flip(source / "day" / "t1.md", 3)
    (source / "latest").unlink()
    (source / "latest").symlink_to("face.csv")
    (top / "exact" / "empty").rmdir()
    (top / "exact" / "day" / "t1.wav.plm").rename(top / "exact" / "stray.wav.plm")
    (top / "exact" / ".t2.plm.part").write_bytes(b"\x04\x22")
    shutil.copy(source / "day" / "t1.bvh", source / "day" / "t1.bvh.bak")
    whole = verify("exact", "--against", "source", status=1)
    assert faulty_sources(whole) == {
        "source/face.csv": "different",
        "source/day/t1.md": "different",
        "source/latest": "different",
        "source/empty": "missing",
        "source/day/t1.wav": "missing",
        "source/day/t1.bvh.bak": "missing",
    }
    details = {record["path"]: record.get("detail") for record in whole["sources"]}
    assert details["source/face.csv"].endswith("byte 100")
    assert details["source/day/t1.md"].endswith("byte 3")
    assert [file["path"] for file in whole["files"] if "no_source" in file] == [
        "exact/stray.wav.plm"
    ]
    assert by_path(whole["files"], "status")["exact/.t2.plm.part"] == "partial"
    assert whole["verdict"].startswith("Do not delete source")

    words = ["plug", "verify", "exact", "--against", "source", "--json", "--jobs", "1", "--shard"]
    runs = [subprocess.run([*words, f"{i}/3"], cwd=top, capture_output=True) for i in range(3)]
    for key in ("files", "sources"):
        records = [record for run in runs for record in json.loads(run.stdout)[key]]
        assert sorted(map(json.dumps, records)) == sorted(map(json.dumps, whole[key]))


def test_a_lossy_archive_says_what_it_does_not_keep(top, plug, verify):
    report = verify("lossy", "--against", "takes")
    assert report["totals"]["sources"]["bound"] == 3 and not report["safe_to_delete"]
    assert "would lose the original bytes of 3 sources" in report["verdict"]

    flip(top / "source" / "day" / "t1.wav", -1)
    assert faulty_sources(verify("lossy", "--against", "source", status=1)) == {
        "source/day/t1.wav": "different",
        "source/day/t1.md": "missing",
        "source/empty": "missing",
        "source/latest": "missing",
    }

    plug("convert", "takes", "--out-dir", "cut", "--start", 0.2, "--audio-codec", "opus")
    not_kept = by_path(verify("cut", "--against", "takes")["sources"], "not_kept")
    assert not_kept["takes/day/t1.bvh"] == ["unedited"]
    assert not_kept["takes/day/t1.wav"] == ["unedited", "exact_audio"]


def test_a_repaired_take_has_the_hash_of_its_source_but_not_the_frames(plug, verify, tmp_path):
    write_body(tmp_path / "long.bvh", seconds=75, rate=10)
    plug("convert", "long.bvh", "-o", "a.plm")
    data = (tmp_path / "a.plm").read_bytes()
    flip(tmp_path / "a.plm", data.rindex(b"\0\0\0\0\x5b\x2a\x4d\x18") - 10)
    assert "long is lost from 60.000 s to 75.000 s" in plug("verify", "a.plm", status=1).stderr
    plug("convert", "a.plm", "--copy", "-o", "b.plm")
    verify("b.plm")
    report = verify("b.plm", "--against", "long.bvh", status=1)
    assert faulty_sources(report) == {"long.bvh": "different"}


def test_a_damaged_exact_file_says_which_times_are_lost(plug, verify, tmp_path):
    write_voice(tmp_path / "a.wav", seconds=300)
    plug("convert", "a.wav", "--exact", "-o", "a.plm")
    data = (tmp_path / "a.plm").read_bytes()
    flip(tmp_path / "a.plm", len(data) // 2)
    report = verify("a.plm", "--against", "a.wav", status=1)
    # Noise does not compress, so the middle of the file has the middle of the sound.
    (lost,) = report["files"][0]["lost"]
    assert 0 < lost["start_ns"] < 150e9 < lost["end_ns"] <= 300e9
    assert faulty_sources(report) == {"a.wav": "unknown"}


def test_a_source_is_read_as_the_take_says_it_was(plug, launch, verify, tmp_path):
    """A pipeline records no options, and neither does an earlier version its other guesses."""
    write_body(tmp_path / "a.bvh")
    write_body(tmp_path / "b.bvh", speed=11)
    line = "filesrc location=a.bvh ! plugbvhdec unit=0.3 up=z ! plugcurvefit ! plumemux"
    launch(f"{line} ! filesink location=a.plm")
    assert verify("a.plm", "--against", "a.bvh")["sources"][0]["match"] == "bound"
    verify("a.plm", "--against", "b.bvh", status=1)


def test_single_files(top, verify):
    assert verify("exact/face.csv.plm", "--against", "source/face.csv")["safe_to_delete"]
    assert verify("exact", "--against", "source/day/t1.bvh")["safe_to_delete"]
    verify("exact/face.csv.plm", "--against", "source/day/t1.bvh", status=1)
    report = verify("lossy/day/t1.plm", "--against", "takes/day/t1.wav")
    assert by_path(report["sources"], "match") == {"takes/day/t1.wav": "bound"}


def test_a_source_folder_is_wanted_whole_however_the_archive_is_named(top, verify):
    report = verify(*(top / "exact" / "day").glob("*.plm"), "--against", "source/day", status=1)
    assert by_path(report["sources"], "match") == {
        "source/day/t1.bvh": "bytes",
        "source/day/t1.md": "missing",
        "source/day/t1.wav": "bytes",
    }


def test_links_that_a_lossy_conversion_followed(top, plug, verify):
    (top / "linked").mkdir()
    (top / "linked" / "monday").symlink_to("../takes/day")
    (top / "linked" / "face.csv").symlink_to("../takes/face.csv")
    plug("convert", "linked", "--out-dir", "small")
    report = verify("small", "--against", "linked")
    not_kept = by_path(report["sources"], "not_kept")

    assert by_path(report["sources"], "match")["linked/monday/t1.bvh"] == "bound"
    assert [path for path in not_kept if "link" in not_kept[path]] == [
        "linked/face.csv",
        "linked/monday",
    ]
    flip(top / "takes" / "day" / "t1.wav", -1)
    report = verify("small", "--against", "linked", status=1)
    assert faulty_sources(report) == {"linked/monday/t1.wav": "different"}


def test_the_buffer_of_a_gltf_belongs_to_its_take(plug, verify, corpus, tmp_path):
    (tmp_path / "clips").mkdir()
    for name in ("Fox.gltf", "Fox.bin"):
        shutil.copy(corpus / "clips" / name, tmp_path / "clips")
    plug("convert", "clips", "--out-dir", "small")

    assert verify("small", "--against", "clips")["totals"]["sources"]["bound"] == 2
    assert verify("small", "--against", "clips/Fox.bin")["sources"][0]["match"] == "hash"


def test_a_take_on_a_character_is_held_to_the_hash_of_its_source(plug, verify, corpus, character):
    source = Path(shutil.copyfile(corpus / "body" / "09_01.bvh", character.with_name("a.bvh")))
    plug("convert", "a.bvh", "--character", character, "-o", "a.plm")
    report = verify("a.plm", "--against", "a.bvh")

    assert report["sources"][0]["match"] == "hash" and not report["safe_to_delete"]
    flip(source, -5)
    assert faulty_sources(verify("a.plm", "--against", "a.bvh", status=1)) == {"a.bvh": "different"}


@pytest.mark.parametrize("changed", ["source/new.txt", "source/day/new.txt", "source/0.txt"])
def test_a_source_that_changes_during_the_run_is_not_safe_to_delete(top, plug, changed):
    for number in range(60):
        (top / "source" / f"{number}{'x' * 200 * (number > 0)}.txt").touch()
    plug("convert", "source", "--out-dir", "exact", "--exact")
    out, into = os.pipe()
    fcntl.fcntl(into, fcntl.F_SETPIPE_SZ, 4096)
    words = ["plug", "verify", "exact", "--against", "source", "--jobs", "1"]
    process = subprocess.Popen(words, cwd=top, stdout=into)
    os.close(into)
    with open(out, "rb", buffering=0) as lines:
        # Its other lines do not fit in the pipe, so it waits.
        assert lines.readline().startswith(b"exact/0.txt: ok")
        (top / changed).write_text("new")
        last = lines.readall().splitlines()[-1]

    assert process.wait(120) == 1 and last.startswith(b"Do not delete")


def test_nothing_is_compared_with_itself(top, verify):
    verify("exact", "--against", "exact", status=1)
    verify("exact/face.csv.plm", "--against", "exact/face.csv.plm", status=1)
    (top / "exact").rename(top / "source" / "small")
    report = verify("source/small", "--against", "source")
    assert "the archive itself" in report["verdict"] and not report["safe_to_delete"]


def test_a_second_name_is_no_copy(top, verify):
    (top / "exact" / "day" / "t1.md").unlink()
    os.link(top / "source" / "day" / "t1.md", top / "exact" / "day" / "t1.md")
    (top / "source" / "empty").rmdir()
    (top / "source" / "empty").symlink_to("../exact/empty")

    assert faulty_sources(verify("exact", "--against", "source", status=1)) == {
        "source/day/t1.md": "unknown",
        "source/empty": "unknown",
    }


def test_nothing_to_verify_is_a_failure(top, plug):
    assert "no .plm file" in plug("verify", "takes", status=1).stderr
    assert "no source" in plug("verify", "exact", "--against", "source/empty", status=1).stderr
    assert "gone: No such file" in plug("verify", "exact", "gone", status=1).stderr
    assert "No such file" in plug("verify", "exact", "--against", "gone", status=1).stderr
    plug("verify", "exact", "--shard", "90/100")
    plug("verify", status=2)


def test_json_holds_any_name(top, plug):
    name = b'caf\xe9 "\x1b[2J\n\\.plm'
    shutil.copy(top / "lossy" / "face.plm", os.fsencode(top / "lossy") + b"/" + name)
    result = plug("verify", "lossy", "--json", text=False, env={**os.environ, "LC_ALL": "C"})
    file = json.loads(result.stdout.decode())["files"][0]
    assert file["path"] == "lossy/" + name.decode(errors="replace")
    assert file["path_escaped"] == "lossy/caf%E9%20%22%1B%5B2J%0A%5C.plm"


def rewrite_records(path, old, new):
    """Leaves the records with no framing, and so with no checksums but those of their own."""
    content = plume.content(path)
    assert old in content
    path.write_bytes(content.replace(old, new))


@pytest.mark.parametrize("kind, channels", [("s16", 1), ("s24", 2), ("s16", 8)])
def test_flac_is_held_to_its_crc_and_md5(plug, launch, tmp_path, kind, channels):
    write_voice(tmp_path / "a.wav", seconds=0.2, kind=kind, channels=channels)
    launch("filesrc location=a.wav ! wavparse ! audioconvert ! flacenc ! filesink location=a.flac")
    launch("filesrc location=a.flac ! flacparse ! plumemux ! filesink location=a.plm")
    plug("verify", "a.plm")
    flac = (tmp_path / "a.flac").read_bytes()
    for part, words in [(flac[26:42], "MD5"), (flac[-16:], "CRC")]:
        shutil.copy(tmp_path / "a.plm", tmp_path / "b.plm")
        rewrite_records(tmp_path / "b.plm", part, part[:-1] + bytes([part[-1] ^ 1]))
        assert words in plug("verify", "b.plm", status=1).stderr


def test_opus_is_decoded(plug, tmp_path):
    write_voice(tmp_path / "a.wav", seconds=0.2)
    plug("convert", "a.wav", "--audio-codec", "opus", "-o", "a.plm")
    packets = [data for _, name, data in plume.samples(tmp_path / "a.plm") if name == "plug.Packet"]
    opus = max((value for _, value in plume.fields(packets[3]) if type(value) is bytes), key=len)
    # A packet of several frames, whose count is 0.
    rewrite_records(tmp_path / "a.plm", opus, struct.pack("BB", opus[0] | 3, 0) + opus[2:])
    assert "does not decode" in plug("verify", "a.plm", status=1).stderr


def test_info_sums_up_a_folder(top, plug):
    shutil.copy(top / "lossy" / "day" / "t1.plm", top / "exact")
    (top / "exact" / "bad.plm").write_text("not a take")
    result = plug("info", "exact")
    assert result.stdout.startswith("exact: 4 takes, 5.500 s") and "bad.plm" in result.stderr

    def size(pattern):
        return sum(path.stat().st_size for path in top.glob(pattern) if path.is_file())

    found = json.loads(plug("info", "exact", "--json").stdout)
    stored = {"files": 3, "bytes": size("exact/**/*.*.plm"), "original_bytes": size("takes/**/*")}
    assert found["exact"] == stored
    assert found["lossy"] == {"files": 1, "bytes": size("exact/t1.plm")}
    assert found["other"] == {"files": 1, "bytes": 11}
    assert found["streams"] == {"plug": 3, "audio": 2, "sample": 0, "unknown": 0}
    assert [fault["path"] for fault in found["faults"]] == ["exact/bad.plm"]
    plug("info", "exact", "--unit", 1, status=2)
