"""Whatever Plug can read in a folder is converted, and what goes into no output is named."""

import os
import re

import pytest
from takes import names_in, read_wav, streams, write_body, write_face, write_voice


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    write_body(tmp_path / "in" / "t1.bvh")
    return tmp_path / "in"


def left_out(result):
    return dict(re.findall(r"warning: in/(.+) \((.+)\) is left out: ", result.stderr))


def test_files_are_known_by_their_content(plug, folder, tmp_path):
    samples = write_voice(folder / "voice.wav")
    plug("convert", "in/voice.wav", "-o", "in/song.flac")
    write_voice(folder / "no extension")
    write_body(folder / "saved.txt")
    (folder / "table.tsv").write_text("time\ta\n0\t1\n1\t2\n")
    result = plug("convert", "in", "--out-dir", "out")

    assert "6 converted, 0 skipped, 0 failed" in result.stdout and not left_out(result)
    assert "not checked" not in result.stdout
    assert streams(plug, "out/saved.plm")["saved"]["frames"] == 100
    assert streams(plug, "out/table.plm")["table"]["frames"] == 2
    for name in ("voice", "song", "no extension"):
        plug("convert", f"out/{name}.plm", "-o", "back.wav", "--force")
        assert read_wav(tmp_path / "back.wav")[3] == samples


def test_the_rest_is_named_with_its_size(plug, folder, tmp_path):
    (folder / "notes.txt").write_text("Second take, with the hat.\n")
    (folder / "t1.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(92))
    (folder / "picture.wav").write_bytes((folder / "t1.png").read_bytes())
    (folder / "empty").touch()
    (folder / ".hidden.bvh").write_text("12345")
    (folder / ".git").mkdir()
    (folder / ".git" / "pack").write_bytes(bytes(2_000_000))
    (folder / "loop").symlink_to(".")
    (folder / "dangling").symlink_to("gone")
    os.mkfifo(folder / "pipe.bvh")
    result = plug("convert", "in", "--out-dir", "out")

    assert left_out(result) == {
        "notes.txt": "27 bytes",
        "t1.png": "100 bytes",
        "picture.wav": "100 bytes",
        "empty": "0 bytes",
        ".hidden.bvh": "5 bytes",
        ".git": "2.0 MB",
        "loop": "1 byte",
        "dangling": "4 bytes",
        "pipe.bvh": "0 bytes",
    }
    assert result.stdout.endswith("; 9 files (2.0 MB) left out\n")
    assert names_in(tmp_path / "out") == ["t1.plm"]


@pytest.mark.parametrize(
    "name, content",
    [
        ("t1.wav", b"XXXX\0\0\0\0WAVE" + bytes(100)),
        ("t1.WAV", b"RIFF"),
        ("t1.wav", b""),
        ("t1.flac", bytes(5000)),
        ("t1.opus", b"OggS" + bytes(100)),
        ("t1.mka", b"\x1a\x45\xdf\xa3\x8b\x42\x82\x88matroska" + bytes(200)),
        ("t1.take", b"RIFF\x04\0\0\0WAVE"),
        ("t1.tsv", b"time\ta\n0\t1\n1\t2\n2\t0.8x1\n3\t4\n"),
        ("t1.txt", b"time\ta\n0\t1\n1\t2\n2\t0.8x1\n3\t4\n"),
        ("t1.txt", b"HIERARCHY\nROOT Hips\n{\n" + bytes(100)),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_a_damaged_file_fails_its_take(plug, folder, tmp_path, name, content):
    write_body(folder / "t2.bvh")
    (folder / name).write_bytes(content)
    result = plug("convert", "in", "--out-dir", "out", status=1)

    assert "1 converted, 0 skipped, 1 failed" in result.stdout
    assert f"in/{name}: " in result.stderr and not left_out(result)
    assert names_in(tmp_path / "out") == ["t2.plm"]


@pytest.mark.parametrize(
    "text",
    [
        "take,rating,comment\n1,5,good\n2,4,hat fell\nask Ann about 3\n",
        "time,note\n10:00,start\n10:30,lunch\n",
        '{"camera": 1, "lenses": [35, 50]}',
    ],
)
def test_notes_that_look_like_data_are_only_named(plug, folder, text):
    (folder / "t1.txt").write_text(text)

    assert list(left_out(plug("convert", "in", "--out-dir", "out"))) == ["t1.txt"]


def test_files_of_one_name_are_one_take(plug, folder, tmp_path):
    write_face(folder / "t1.csv")
    samples = write_voice(folder / "t1.wav")
    result = plug("convert", "in", "--out-dir", "out")
    plug("convert", "out/t1.plm", "-o", "back.wav")

    assert result.stdout.startswith("in/t1.bvh, in/t1.csv, in/t1.wav: ")
    assert list(streams(plug, "out/t1.plm")) == ["t1", "t1#2", "t1#3"]
    assert read_wav(tmp_path / "back.wav")[3] == samples
    assert "1 skipped, 0 failed" in plug("convert", "in", "--out-dir", "out").stdout

    write_voice(folder / "t1.wav", seconds=1)
    assert "--force" in plug("convert", "in", "--out-dir", "out", status=1).stderr


def test_a_cut_may_leave_nothing_of_one_stream(plug, folder):
    write_face(folder / "t1.csv", seconds=1)
    write_voice(folder / "t1.wav", seconds=1)
    plug("convert", "in", "--out-dir", "out", "--start", 1.5)

    assert streams(plug, "out/t1.plm")["t1"]["frames"] == 25


def test_a_file_that_joins_later_is_not_taken_as_done(plug, folder):
    plug("convert", "in", "--out-dir", "out")
    write_voice(folder / "t1.wav")

    assert "--force" in plug("convert", "in", "--out-dir", "out", status=1).stderr


def test_what_the_format_cannot_hold_is_named(plug, folder, tmp_path):
    write_voice(folder / "t1.wav")
    write_voice(folder / "t2.wav")
    write_face(folder / "t1.txt")
    result = plug("convert", "in", "--out-dir", "out", "--to", "csv")

    assert sorted(left_out(result)) == ["t1.txt", "t1.wav", "t2.wav"]
    assert names_in(tmp_path / "out") == ["t1.csv"]


def test_a_recording_is_not_replaced_by_the_files_beside_it(plug, folder):
    write_voice(folder / "t2.wav")
    plug("convert", "in/t1.bvh", "-o", "in/t2.plm")
    before = (folder / "t2.plm").read_bytes()
    result = plug("convert", "in", "--out-dir", "in", "--force")

    assert "t2.wav" in left_out(result) and (folder / "t2.plm").read_bytes() == before
    assert "1 converted" in plug("convert", "in", "--out-dir", "in", "--force").stdout


def test_an_option_need_not_suit_every_take(plug, folder, tmp_path):
    write_voice(folder / "t2.wav")
    options = ["--unit", 0.01, "--select", "Hips", "--audio-codec", "pcm"]
    for shard in ("0/2", "1/2"):
        plug("convert", "in", "--out-dir", "out", "--shard", shard, *options)

    assert names_in(tmp_path / "out") == ["t1.plm", "t2.plm"]
    refusal = plug("convert", "in", "--out-dir", "no", "--input-rate", 5, status=2)
    assert "--input-rate" in refusal.stderr and not (tmp_path / "no").exists()


def test_a_folder_with_nothing_to_convert(plug, folder):
    (folder / "t1.bvh").rename(folder / ".t1.bvh")

    assert "no file to convert" in plug("convert", "in", "--out-dir", "out", status=1).stderr


@pytest.mark.parametrize(
    "options, named",
    [
        ("-o a.bvh", "face (2.000 s), voice (2.000 s)"),
        ("-o a.glb", "voice (2.000 s)"),
        ("--stream face -o a.csv -o a.bvh", "voice (2.000 s)"),
        ("--rate 5 -o a.bvh --rate 6 --to livelink -o a.csv -o a.wav", None),
        ("--stream face -o a.csv", None),
        ("--select Jaw* -o a.plm", None),
    ],
)
def test_streams_in_no_output_are_named(plug, folder, options, named):
    write_face(folder / "face.csv")
    write_voice(folder / "voice.wav")
    plug("convert", "in/t1.bvh", "in/face.csv", "in/voice.wav", "-o", "take.plm")
    said = plug("convert", "take.plm", *options.split()).stderr

    assert re.findall("take.plm: no output holds (.*)", said) == ([named] if named else [])


def test_an_archive_with_audio_comes_back(plug, folder, tmp_path):
    samples = [write_voice(folder / "t1.wav"), write_voice(folder / "t2.wav", kind="s24")]
    write_body(folder / "t3.bvh")
    plug("convert", "in", "--out-dir", "small")
    plug("convert", "small", "--out-dir", "back", "--to", "bvh")
    result = plug("convert", "small", "--out-dir", "back", "--to", "wav")

    assert names_in(tmp_path / "back") == ["t1.bvh", "t1.wav", "t2.wav", "t3.bvh"]
    assert [read_wav(tmp_path / "back" / name)[3] for name in ("t1.wav", "t2.wav")] == samples
    assert "t3.plm" in result.stderr and "not checked" not in result.stdout
