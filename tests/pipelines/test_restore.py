"""plug restore gives back the files of an archive, and writes nowhere else."""

import hashlib
import json
import os
import random
import shlex
import shutil
import struct
import zlib
from pathlib import Path

import lz4.frame
import numpy as np
import plume
import pytest
from sound import bext, read_samples, reference_of, write_samples
from takes import names_in, read_body, read_rows, read_table, write_body, write_face, write_voice
from test_markers import DEVICES, EVENTS, TRC, VICON, motive

GOLDEN = Path(__file__).resolve().parents[1] / "golden" / "files"
COMMAND = ("restore", "small", "--out-dir", "back")
THEN = 1_500_000_000_123_456_000
TEN = 10 * 3600


@pytest.fixture
def small(tmp_path):
    (tmp_path / "small").mkdir()
    return tmp_path / "small"


@pytest.fixture
def archive(tmp_path):
    (tmp_path / "archive").mkdir()
    return tmp_path / "archive"


@pytest.fixture
def back(tmp_path):
    return tmp_path / "back"


def store(path, content, name, mode=0o640, sha256=None):
    """Writes an exact .plm of one stored piece."""
    sha256 = sha256 or hashlib.sha256(content).digest()
    original = plume.message(
        (2, name), (5, len(content)), (6, sha256), (7, THEN // 1000 * 2), (8, mode)
    )
    crc32 = b"\x1d" + struct.pack("<I", zlib.crc32(content))
    piece = plume.message((1, 0), (2, len(content))) + crc32 + plume.message((7, content))
    records = plume.record(None, "plug.Original", original) + plume.record(0, "plug.Piece", piece)
    path.write_bytes(lz4.frame.compress(records))


def edit_sources(path, edit):
    """Gives `edit` the fields of each source in the index, and stores what it returns."""
    data = path.read_bytes()
    start = len(data) - struct.unpack("<I", data[-4:])[0] - 8
    index = plume.message(
        *(
            (number, plume.message(*edit(list(plume.fields(value)))) if number == 4 else value)
            for number, value in plume.fields(data[start + 8 : -8])
        )
    )
    size = struct.pack("<I", len(index) + 8)
    check = hashlib.sha256(struct.pack("<Q", start) + index).digest()[:4]
    path.write_bytes(data[: start + 4] + size + index + check + size)


def as_released(path):
    edit_sources(path, lambda fields: [field for field in fields if field[0] <= 2])


def describe(folder):
    """All that `diff -r` compares, with times and modes."""
    found = {}
    for path in [folder, *folder.rglob("*")]:
        status = path.lstat()
        content = os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
        found[path.relative_to(folder)] = (content, status.st_mode, status.st_mtime_ns)
    return found


def pack(plug, archive, small):
    """An archive with one of everything, and its exact counterpart."""
    (archive / "day 1" / "empty").mkdir(parents=True)
    write_body(archive / "day 1" / "t1.bvh")
    write_face(archive / "day 1" / os.fsdecode(b"caf\xe9\\.csv"))
    write_voice(archive / "t1.wav", seconds=0.1)
    (archive / ".notes").write_text("hidden")
    (archive / "link").symlink_to("../nowhere")
    (archive / "t1.wav").chmod(0o400)
    for path in [archive, *archive.rglob("*")]:
        os.utime(path, ns=(THEN, THEN + 789), follow_symlinks=False)
    plug("convert", archive, "--out-dir", small, "--exact", errors="replace")


def test_an_exact_archive_comes_back_whole(plug, archive, small, back):
    pack(plug, archive, small)
    lines = plug(*COMMAND, errors="replace").stdout.splitlines()

    assert "t1.wav.plm" in names_in(small) and describe(back) == describe(archive)
    assert lines[-1] == "3 exact, 0 not exact, 2 copied, 0 skipped, 0 failed"


def test_shards_add_up_and_a_second_run_skips(plug, archive, small, back):
    pack(plug, archive, small)
    plug(*COMMAND, "--shard", "1/2", "--jobs", "1", errors="replace")
    assert describe(back) != describe(archive)
    plug(*COMMAND, "--shard", "0/2", errors="replace")
    assert describe(back) == describe(archive)
    assert "0 copied, 5 skipped" in plug(*COMMAND, errors="replace").stdout


def test_a_file_gets_its_stored_name_time_and_mode_but_never_set_uid(plug, small, back):
    store(small / "renamed.plm", b"text", b"own.txt", mode=0o6755)
    plug(*COMMAND)
    status = (back / "own.txt").stat()

    assert names_in(back) == ["own.txt"]
    assert (status.st_mode & 0o7777, status.st_mtime_ns) == (0o755, THEN)


def test_another_file_is_replaced_only_by_force(plug, small, back):
    store(small / "a.txt.plm", b"text", b"a.txt")
    back.mkdir()
    (back / "a.txt").write_text("test")

    assert "--force" in plug(*COMMAND, status=1).stderr
    assert (back / "a.txt").read_text() == "test"
    plug(*COMMAND, "--force")
    assert (back / "a.txt").read_text() == "text"


def test_two_files_of_one_name_are_errors(plug, small, back):
    store(small / "a.plm", b"a", b"same")
    store(small / "b.plm", b"b", b"same")
    store(small / "c.plm", b"c", b"folder")
    store(small / "d.plm", b"d", b"notes")
    (small / "notes").write_text("copied")
    (small / "folder").mkdir()
    (small / "folder" / "kept").write_text("kept")
    for shard in "0/2", "1/2":
        assert "would also become" in plug(*COMMAND, "--force", "--shard", shard, status=1).stderr
    assert names_in(back) == ["folder/kept"]


def test_an_input_is_never_replaced(plug, small):
    store(small / "a.plm", b"text", b"a.plm")
    before = describe(small)

    plug("restore", "small", "--out-dir", "small", status=2)
    result = plug("restore", "small/a.plm", "--out-dir", "small", "--force", status=1)
    assert "would replace the input" in result.stderr and describe(small) == before


def test_damage_is_an_error_and_the_rest_go_on(plug, archive, small, back):
    write_voice(archive / "t.wav", seconds=20)
    write_body(archive / "walk.bvh", seconds=90)
    plug("convert", "archive/t.wav", "--exact", "-o", "small/holed.plm")
    plug("convert", "archive/walk.bvh", "-o", "small/cut.plm")
    holed = bytearray((small / "holed.plm").read_bytes())
    holed[len(holed) // 2] ^= 1
    (small / "holed.plm").write_bytes(holed)
    os.truncate(small / "cut.plm", (small / "cut.plm").stat().st_size // 2)
    store(small / "hash.plm", b"text", b"hash.txt", sha256=bytes(32))
    (small / "noise.plm").write_bytes(random.Random(1).randbytes(500))
    store(small / "whole.plm", b"text", b"whole.txt")
    *lines, last = plug(*COMMAND, status=1).stderr.splitlines()
    errors = {line.split(": ")[1]: line for line in lines}

    assert names_in(back) == ["whole.txt"] and "4 files could not be restored" in last
    for name, loss in ("holed", "are lost"), ("cut", "lost: walk from"), ("hash", "SHA-256"):
        assert loss in errors[f"small/{name}.plm"]
    assert [name for name in errors if "salvages" in errors[name]] == ["small/cut.plm"]


@pytest.mark.parametrize("option", [[], ["--exact"]])
def test_the_command_that_is_suggested_salvages_the_rest(plug, tmp_path, option):
    body = write_body(tmp_path / "a.bvh", seconds=25 if option else 75, rate=1000 if option else 10)
    # Noise makes an exact file of several blocks.
    body += np.random.default_rng(1).random(body.shape) / 100
    heading = (tmp_path / "a.bvh").read_text().splitlines()[: -len(body)]
    np.savetxt(tmp_path / "a.bvh", body, "%.5f", header="\n".join(heading), comments="")
    plug("convert", "a.bvh", *option, "-o", "it's.plm")
    data = bytearray((tmp_path / "it's.plm").read_bytes())
    data[len(data) * 3 // 4 if option else data.rindex(b"\0\0\0\0\x5b\x2a\x4d\x18") - 10] ^= 1
    (tmp_path / "it's.plm").write_bytes(data)
    (lost,) = json.loads(plug("verify", "it's.plm", "--json", status=1).stdout)["files"][0]["lost"]
    error = plug("restore", "it's.plm", "--out-dir", "back", status=1).stderr
    plug(*shlex.split(error.split("`")[1])[1:])
    line = plug("restore", "rest.plm", "--out-dir", "back").stdout.splitlines()[0]
    rest = read_body(tmp_path / "back" / "a.bvh")[:50]

    assert len(rest) >= 10
    assert rest == pytest.approx(body[: len(rest)], abs=0.2)
    start, end = lost["start_ns"] / 1e9, lost["end_ns"] / 1e9
    assert line.endswith(f"with 1 gap ({end - start:.3f} s) from {start:.3f} s on")


@pytest.mark.parametrize("first, second", [("--exact", ""), ("", ""), ("", "--copy")])
def test_an_archive_of_an_archive_has_the_first_sources(plug, archive, back, first, second):
    body = write_body(archive / "t1.bvh", seconds=0.3)
    write_voice(archive / "t1.wav", seconds=0.3)
    os.utime(archive / "t1.bvh", ns=(THEN, THEN))
    plug("convert", "archive", "--out-dir", "kept", *first.split())
    again = ("convert", "kept", "--out-dir", "small", *second.split())
    plug(*again)
    plug(*COMMAND)

    assert names_in(back) == ["t1.bvh", "t1.wav"]
    assert read_body(back / "t1.bvh") == pytest.approx(body, abs=0.2)
    assert np.array_equal(read_samples(back / "t1.wav"), read_samples(archive / "t1.wav"))
    assert (back / "t1.bvh").stat().st_mtime_ns == THEN
    assert "1 skipped" in plug(*again).stdout
    for source in "archive", "kept":
        plug("verify", "small", "--against", source)


def test_options_that_an_exact_file_stores_are_undone(plug, archive, back):
    (archive / "a.csv").write_text("time,JawLeft,JawRight\n0,1,0\n1,1,0\n")
    plug("convert", "archive", "--out-dir", "kept", "--exact", "--swap-left-right")
    plug("convert", "kept", "--out-dir", "small")
    plug(*COMMAND)

    assert read_table(back / "a.csv")["JawLeft"].tolist() == [1, 1]
    assert "1 skipped" in plug("convert", "kept", "--out-dir", "small").stdout
    plug("verify", "small", "--against", "archive")


@pytest.mark.parametrize("is_old", [False, True])
def test_a_take_keeps_a_source_that_was_deleted(plug, archive, small, is_old):
    write_body(archive / "t1.bvh", seconds=0.3)
    write_voice(archive / "t1.wav", seconds=0.3)
    plug("convert", "archive", "--out-dir", "small")
    if is_old:
        as_released(small / "t1.plm")
    before = (small / "t1.plm").read_bytes()
    (archive / "t1.wav").unlink()
    error = plug("convert", "archive", "--out-dir", "small", "--force", status=1).stderr

    assert "also holds t1.wav" in error
    assert (small / "t1.plm").read_bytes() == before


@pytest.mark.parametrize("folder", ["archive", "exact"])
def test_a_wav_file_with_no_samples_does_not_cost_its_take(plug, archive, back, folder):
    write_body(archive / "t1.bvh", seconds=0.3)
    write_voice(archive / "t1.wav", seconds=0)
    plug("convert", "archive", "--out-dir", "exact", "--exact")

    assert "2 converted" in plug("convert", "exact", "--out-dir", "copy", "--copy").stdout
    assert "it has no samples" in plug("convert", folder, "--out-dir", "small").stderr
    plug(*COMMAND)
    assert names_in(back) == ["t1.bvh"]


def test_a_stored_wav_file_with_no_samples_comes_back(plug, archive, back):
    write_voice(archive / "t1.wav", seconds=0)
    plug("convert", "archive", "--out-dir", "small", "--exact")
    plug("convert", "small", "--out-dir", back, "--to", "wav")

    assert (back / "t1.wav").read_bytes() == (archive / "t1.wav").read_bytes()


@pytest.mark.parametrize("words", [["archive", "--to", "wav"], ["archive/0.wav", "archive/1.wav"]])
def test_a_wav_file_with_no_samples_is_left_out(plug, archive, small, words):
    for seconds in 0, 1:
        write_voice(archive / f"{seconds}.wav", seconds=seconds)

    assert "it has no samples" in plug("convert", *words, "--out-dir", "small").stderr
    assert [path.stem for path in small.iterdir()] == ["1"]


def test_a_salvage_is_not_up_to_date(plug, archive, small):
    write_body(archive / "t1.bvh", seconds=75, rate=10)
    plug("convert", "archive", "--out-dir", "small")
    os.truncate(small / "t1.plm", (small / "t1.plm").stat().st_size * 2 // 3)
    plug("convert", small / "t1.plm", "-o", "rest.plm")
    (small.parent / "rest.plm").replace(small / "t1.plm")

    assert "--force" in plug("convert", "archive", "--out-dir", "small", status=1).stderr
    plug("verify", "small", "--against", "archive", status=1)


def test_a_take_whose_index_is_damaged_is_not_taken_for_a_recording(plug, archive, small, back):
    write_body(archive / "walk.bvh")
    plug("convert", "archive", "--out-dir", "small")
    data = (small / "walk.plm").read_bytes()
    (small / "walk.plm").write_bytes(data.replace(b"walk.bvh", b"talk.bvh"))

    assert "damaged" in plug(*COMMAND, status=1).stderr and names_in(back) == []


def unsafe_names(tmp_path):
    absolute = bytes(tmp_path / "outside.bvh")
    return [b"../outside.bvh", absolute, b"a/b.bvh", b"..\\a.bvh", b"..", b".", b"", b"x" * 300]


def test_a_stored_name_never_leads_outside(plug, small, tmp_path):
    names = [*unsafe_names(tmp_path), b"a\0/../b", None]
    for number, name in enumerate(names):
        store(small / f"{number}.txt.plm", b"text", name)
    store(small / "...plm", b"text", b"..")
    result = plug(*COMMAND)

    assert result.stderr.count("named after the .plm") == len(names) + 1
    assert [name for name in names_in(tmp_path) if not name.startswith("small/")] == [
        "back/...plm.restored",
        *(f"back/{number}.txt" for number in range(len(names))),
    ]


def test_nor_does_that_of_a_source(plug, archive, small, tmp_path):
    write_body(archive / "walk.bvh")
    plug("convert", "archive/walk.bvh", "-o", "archive/walk.plm")
    names = unsafe_names(tmp_path)
    for number, name in enumerate(names):
        path = Path(shutil.copy(archive / "walk.plm", small / f"{number}.plm"))
        edit_sources(path, lambda fields, name=name: [(1, name), *fields[1:]])
    result = plug(*COMMAND)

    assert result.stderr.count("named after the .plm") == len(names)
    assert [name for name in names_in(tmp_path) if not name.startswith(("small/", "archive/"))] == [
        f"back/{number}.bvh" for number in range(len(names))
    ]


def test_control_characters_do_not_reach_the_terminal(plug, small, back):
    store(small / "a.plm", b"text", b"\x1b[2J\r\x07\xc2\x9b")
    result = plug(*COMMAND, text=False)

    assert names_in(back) == ["\x1b[2J\r\x07\x9b"]
    assert not any(raw in result.stdout + result.stderr for raw in (b"\x1b", b"\r", b"\7", b"\x9b"))


@pytest.mark.parametrize("force", [False, True])
def test_nothing_is_written_through_a_link(plug, archive, small, back, tmp_path, force):
    outside = tmp_path / "outside"
    for folder in outside, back, small / "sub" / "deep", tmp_path / "more":
        folder.mkdir(parents=True)
    write_body(archive / "walk.bvh")
    plug("convert", "archive", "--out-dir", "small")
    store(small / "a.plm", b"text", b"a")
    store(small / "sub" / "deep" / "b.plm", b"text", b"b")
    (small / "notes").write_text("text")
    (small / "brought").symlink_to(outside)
    (tmp_path / "more" / "brought").mkdir()
    (tmp_path / "more" / "brought" / "c").write_text("text")
    (back / "sub").symlink_to(outside)
    for name in "a", "notes", "walk.bvh":
        (outside / name).write_text("mine")
        (back / name).symlink_to(outside / name)
    before = describe(outside)
    plug(*COMMAND, "more", *["--force"] * force, status=1)

    assert describe(outside) == before
    assert [(back / name).is_symlink() for name in ("a", "notes", "walk.bvh", "sub")] == [
        not force
    ] * 4


def timecode(seconds):
    whole, frames = divmod(round(seconds * 60), 60)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}:{frames:02}.000"


@pytest.mark.parametrize("is_recorded", [True, False])
@pytest.mark.parametrize("face_start, voice_start", [(TEN + 0.5, TEN), (TEN, TEN + 0.5)])
def test_each_source_of_a_take_comes_back_from_its_own_start(
    plug, archive, small, back, face_start, voice_start, is_recorded
):
    body = write_body(archive / "t1.bvh")
    face = [[timecode(face_start + n / 60), "1", f"{np.sin(n / 9) ** 2:.6f}"] for n in range(120)]
    face.insert(0, ["Timecode", "BlendShapeCount", "JawOpen"])
    (archive / "t1.csv").write_text("".join(",".join(row) + "\n" for row in face))
    (archive / "t1.json").write_text('{"head": [[0, 0.0], [50, 1.0]]}')
    (archive / "t1.tsv").write_text("time\tlevel, left\n0.5\t0.25\n0.6\t0.5\n0.7\t0.125\n")
    voice = np.random.default_rng(1).integers(-9999, 9999, 16000)
    write_samples(archive / "t1.wav", voice, 8000, extra=bext(round(voice_start * 8000)))
    (archive / "t1.bvh").chmod(0o600)
    os.utime(archive / "t1.bvh", ns=(THEN, THEN))
    assert "aligned by timecode" in plug("convert", "archive", "--out-dir", "small").stderr
    if not is_recorded:
        as_released(small / "t1.plm")
    lines = plug(*COMMAND).stdout.splitlines()

    assert names_in(back) == names_in(archive)
    assert "small/t1.plm: back/t1.bvh, not exact, error within 0.001 and 0.1 mm" in lines
    assert read_body(back / "t1.bvh")[:, :3] == pytest.approx(body[:, :3], abs=0.01)
    assert read_body(back / "t1.bvh")[:, 3:] == pytest.approx(body[:, 3:], abs=0.2)
    rows = read_rows(back / "t1.csv")
    assert rows[0] == face[0] and [row[:2] for row in rows] == [row[:2] for row in face]
    assert max(abs(float(a[2]) - float(b[2])) for a, b in zip(rows[1:], face[1:])) <= 0.001
    heading, *rows = (back / "t1.tsv").read_text().splitlines()
    assert heading == 'time\t"level, left"'
    assert np.loadtxt(rows, delimiter="\t") == pytest.approx(
        np.array([[0.5, 0.25], [0.6, 0.5], [0.7, 0.125]]), abs=0.001
    )
    assert np.array_equal(read_samples(back / "t1.wav").ravel(), voice)
    assert reference_of(back / "t1.wav") == voice_start * 8000
    if is_recorded:
        status = (back / "t1.bvh").stat()
        assert (status.st_mode & 0o777, status.st_mtime_ns) == (0o600, THEN)
        assert json.loads((back / "t1.json").read_text())["head"][-1] == [50, 1]
    assert "5 skipped" in plug(*COMMAND).stdout


def test_options_for_reading_are_undone(plug, archive, back):
    body = write_body(archive / "walk.bvh")
    (archive / "face.csv").write_text("time;JawLeft;JawRight\n0;1;0\n0.1;1;0\n")
    options = ("--unit", "0.0254", "--up", "z", "--swap-left-right")
    plug("convert", "archive", "--out-dir", "small", *options)
    plug(*COMMAND)

    assert read_body(back / "walk.bvh")[:, :3] == pytest.approx(body[:, :3], abs=0.004)
    assert (back / "face.csv").read_text() == (archive / "face.csv").read_text()


@pytest.mark.parametrize("is_recorded", [True, False])
def test_a_plume_recording_comes_back_in_its_layout(plug, archive, small, back, is_recorded):
    shutil.copy(GOLDEN / "scene-native.plm", archive)
    plug("convert", "archive", "--out-dir", "small", "--lossless")
    if not is_recorded:
        as_released(small / "scene-native.plm")
    plug(*COMMAND)

    assert list(plume.play(back / "scene-native.plm")) == list(
        plume.play(archive / "scene-native.plm")
    )


def test_an_original_is_not_replaced_by_a_lossy_copy(plug, archive, small):
    write_body(archive / "walk.bvh")
    write_face(archive / "face.csv")
    plug("convert", "archive", "--out-dir", "small")
    original = (archive / "walk.bvh").read_bytes()
    (archive / "face.csv").write_text("changed")
    command = ("restore", "small", "--out-dir", "archive")

    assert "--force" in plug(*command, status=1).stderr
    assert "archive/walk.bvh is the original" in plug(*command, "--force").stdout
    assert (archive / "walk.bvh").read_bytes() == original
    assert len(read_table(archive / "face.csv")["JawOpen"]) == 100


@pytest.mark.parametrize("is_recorded", [True, False])
def test_what_cannot_be_as_it_was_is_named_and_explained(plug, archive, small, back, is_recorded):
    section = "{}\n100\n,,{},,\nFrame,Sub Frame,{}\n,,{}\n1,0,10,20,30\n2,0,10,20,40\n\n"
    (archive / "lab.csv").write_text(
        section.format("Devices", "Plate", "Fx,Fy,Fz", "N,N,N")
        + section.format("Trajectories", "Heel", "X,Y,Z", "mm,mm,mm")
    )
    (archive / "lab.json").write_text('{"head": [[0, 0.0], [2, 1.0]]}')
    write_body(archive / "lab.bvh")
    write_voice(archive / "voice.wav", seconds=0.2)
    plug("convert", "archive/voice.wav", "-o", "archive/voice.flac")
    (archive / "voice.flac").rename(archive / "lab.oga")
    plug("convert", *sorted(archive.glob("lab.*")), "-o", "small/lab.plm")
    plug("convert", "archive/lab.bvh", "--end", "1", "-o", "small/cut.plm")
    for path in [] if is_recorded else small.iterdir():
        as_released(path)
    shutil.copy(GOLDEN / "blocks.plm", small / "recorded.plm")
    warnings = plug(*COMMAND).stderr

    assert names_in(back) == [
        "lab.bvh",
        "lab.csv",
        "lab.edited.bvh",
        "lab.json",
        "lab.oga.wav",
        "recorded.plm",
    ]
    assert [name for name in names_in(back) if f"back/{name}: " not in warnings] == [
        "lab.bvh",
        "lab.json",
    ]
    assert (back / "lab.csv").read_text().split() == (archive / "lab.csv").read_text().split()
    assert len(read_body(back / "lab.edited.bvh")) == 50
    assert (back / "lab.oga.wav").read_bytes() == (archive / "voice.wav").read_bytes()
    assert (back / "recorded.plm").read_bytes() == (small / "recorded.plm").read_bytes()


def list_cells(text):
    """The cells of each line that has any, with numbers rounded as float32 may round them."""

    def parse(cell):
        try:
            return float(f"{float(cell):.5g}")
        except ValueError:
            return cell

    lines = (line.replace("\t", ",").rstrip(",") for line in text.splitlines())
    return [[parse(cell) for cell in line.split(",")] for line in lines if line]


@pytest.mark.parametrize("record", [None, b"markers"])
def test_marker_tables_of_no_recorded_variant_come_back_in_a_likely_one(
    plug, archive, small, back, record
):
    vicon = f"{EVENTS}\n{DEVICES}\n{VICON}"
    bodies = motive().replace("1.23,", "1.23,Take Name,Monday,")
    (archive / "lab.csv").write_text(vicon)
    (archive / "bodies.csv").write_text(bodies)
    (archive / "walk.trc").write_text("A title\n" + TRC.replace("|", "\t"))
    plug("convert", "archive", "--out-dir", "small", "--lossless")
    for path in small.iterdir():
        as_released(path)
        if record:
            edit_sources(path, lambda fields: [*fields, (3, record)])
    plug(*COMMAND)
    found = {path.name: list_cells(path.read_text()) for path in back.iterdir()}

    assert sorted(found) == names_in(archive)
    assert found["lab.csv"] == list_cells(vicon.replace("15,0", "13,0\n14,0\n15,0"))
    assert found["bodies.csv"][0][:4] == ["Format Version", 1.23, "Take Name", "Monday"]
    assert found["bodies.csv"][1:6] == list_cells(bodies)[1:6]
    assert found["bodies.csv"][6:] == [
        [0, 0, 0, 0.6, 0, 0.8, 0.01, 1.2, 0.03, 0, 0.6, 0, 0.8, 0.04, 0.5, 0.06],
        [1, 0.0083333, 0, 0.6, 0, 0.8, 0.011, 1.201, 0.031],
    ]
    assert found["walk.trc"][0] == ["A title"] and found["walk.trc"][3][:5] == [60, 60, 3, 2, "mm"]
    assert found["walk.trc"][4:6] == list_cells(TRC.replace("|", ","))[3:5]
    assert found["walk.trc"][7] == [2, 0.016667, 50, 510, 10, 60, 910, 20]


def test_marker_tables_come_back_in_their_dialects_and_units(plug, archive, back):
    trc = TRC.replace("|", "\t")
    trc_units = ["m", "dm", "cm", "mm", "in", "ft"]
    tables = {f"{unit}.trc": trc.replace("cm", unit) for unit in trc_units}
    # Neither their names nor their streams show the dialects of these.
    tables["trc.csv"] = trc
    tables["motive.csv"] = motive()
    tables["vicon.txt"] = VICON.replace("mm", "cm").replace("15,0", "13,0")
    tables["lab.csv"] = f"{EVENTS}\n{DEVICES}\n{tables['vicon.txt']}"
    for name, text in tables.items():
        (archive / name).write_text(text)
    plug("convert", "archive", "--out-dir", "small", "--lossless")
    printed = plug(*COMMAND).stderr
    found = {path.name: list_cells(path.read_text()) for path in back.iterdir()}

    assert sorted(found) == names_in(archive)
    assert "a TRC table in ft" in printed
    for name, unit in [("trc.csv", "cm"), *((f"{unit}.trc", unit) for unit in trc_units)]:
        assert found[name][2][:5] == [60, 60, 3, 2, unit]
        assert [row[2:] for row in found[name][3:]] == [row[2:] for row in list_cells(trc)[3:]]
    assert found["motive.csv"][0][-4:-2] == ["Length Units", "Millimeters"]
    assert [row[2:] for row in found["motive.csv"][1:]] == [
        row[2:] for row in list_cells(motive())[1:]
    ]
    for name in "vicon.txt", "lab.csv":
        assert found[name] == list_cells(tables[name])


def test_a_marker_table_of_an_unknown_variant_comes_back_plain(plug, archive, small, back):
    (archive / "a.trc").write_text(TRC.replace("|", "\t"))
    plug("convert", "archive", "--out-dir", "small", "--lossless")
    as_released(small / "a.plm")
    edit_sources(small / "a.plm", lambda fields: [*fields, (3, b"markers/trc-yd")])

    assert "it is a plain table" in plug(*COMMAND).stderr
    assert read_table(back / "a.trc.csv")["Hip.ty"] == pytest.approx([0.9, 0.91, 0.92])


def test_uneven_markers_keep_their_times(plug, archive, back):
    text = TRC.replace("0.017", "0.019").replace("0.033", "1.002").replace("|", "\t")
    (archive / "a.trc").write_text(text)
    plug("convert", "archive", "--out-dir", "small")
    plug(*COMMAND)
    rows = list_cells((back / "a.trc").read_text())[5:]

    assert [row[1] for row in rows] == pytest.approx([0, 0.019, 1.002], abs=1e-5)


def test_real_tables_and_clips_come_back_within_their_bound(plug, archive, back, corpus):
    tables = ["motive_rigid_body.csv", "pyomeca_markers.trc", "vicon_markers.csv"]
    for path in [*(corpus / "tables" / name for name in tables), corpus / "clips/idle_loop.vrma"]:
        shutil.copy(path, archive)
    plug("convert", "archive", "--out-dir", "small")
    plug(*COMMAND)

    assert names_in(back) == ["idle_loop.vrma.glb", *tables]
    for name in names_in(back):
        source = archive / name.removesuffix(".glb")
        result = plug("compare", source, back / name, "--json")
        (stream,) = json.loads(result.stdout)["streams"]
        assert stream["distance"]["error"] <= 0.000101
        assert f"only {source} has" not in result.stderr
