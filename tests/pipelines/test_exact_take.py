"""An exact .plm is a take, which gives what its original gives."""

import base64
import hashlib
import json
import struct
import zlib
from pathlib import Path

import lz4.frame
import numpy as np
import pytest

import plume
import sound
from takes import info, names_in, read_table, read_wav, write_body, write_face

INPUTS = Path(__file__).resolve().parents[1] / "fuzz" / "corpus"
VICON = "Trajectories\n10\n,,Heel,,\nFrame,Sub Frame,X,Y,Z\n,,m,m,m\n"


@pytest.fixture
def store(plug, tmp_path):
    def store_file(name, *options):
        plug("convert", name, "--exact", *options, "-o", f"{name}.plm")
        return tmp_path / f"{name}.plm"

    return store_file


def damage(path, where):
    data = bytearray(path.read_bytes())
    data[int(len(data) * where)] ^= 0xFF
    path.write_bytes(data)


def lose_piece(stored, start, end, how="missing"):
    """Cuts the stored file into plain pieces, and spoils the one of those bytes."""
    data = stored.with_suffix("").read_bytes()
    records = next(plume.record(*found) for found in plume.samples(stored)
                   if found[1] == "plug.Original")
    for first, last in (0, start), (start, end), (end, len(data)):
        part = data[first:last]
        if part and (first != start or how != "missing"):
            rows = [len(list(filter(None, text.split(b"\n")))) for text in (data[:first], part)]
            crc = struct.pack("<BI", 3 << 3 | 5, zlib.crc32(part) ^ (first == start))
            piece = plume.message((1, first), (2, len(part)), (5, rows[0]), (6, rows[1]), (7, part))
            records += plume.record(None, "plug.Piece", piece + crc)
    stored.write_bytes(lz4.frame.compress(records))


def lose_lines(stored, first, last, how="missing"):
    """Those are counted as in a slice."""
    lines = stored.with_suffix("").read_bytes().splitlines(keepends=True)
    lose_piece(stored, len(b"".join(lines[:first])), len(b"".join(lines[:last])), how)


def write_tones(path, seconds, channels=1, **options):
    tone = 9000 * np.sin(np.arange(8000 * seconds)[:, None] / (7.1 + np.arange(channels)))
    samples = (tone + np.random.default_rng(1).normal(0, 9, tone.shape)).astype("<i2")
    path.write_bytes(sound.riff(
        sound.fmt(channels, **options), sound.bext(8000 * 3600),
        sound.chunk(b"data", samples.tobytes())))
    return samples


def test_edits_and_a_character_give_what_the_originals_give(plug, store, tmp_path, character):
    write_body(tmp_path / "body.bvh", seconds=12)
    write_face(tmp_path / "face.csv", seconds=12)
    store("body.bvh"), store("face.csv"), store("me.vrm")
    for end in "", ".plm":
        plug("convert", f"body.bvh{end}", "--start", 11, "--rate", 24, "-o", f"cut{end}.json")
        plug("convert", f"face.csv{end}", "--character", f"me.vrm{end}", "-o", f"me{end}.csv")
    assert (tmp_path / "cut.plm.json").read_text() == (tmp_path / "cut.json").read_text()
    assert (tmp_path / "me.plm.csv").read_text() == (tmp_path / "me.csv").read_text()


def test_stored_options_hold_unless_they_are_overruled(plug, store, tmp_path):
    write_body(tmp_path / "body.bvh")
    store("body.bvh", "--unit", 0.5).rename(tmp_path / "other.plm")
    found = info(plug, "other.plm")
    data = (tmp_path / "body.bvh").read_bytes()
    assert found["exact"] == {
        "name": "body.bvh", "format": "bvh", "bytes": len(data), "faults": [],
        "sha256": hashlib.sha256(data).hexdigest(), "options": {"unit": "0.5", "guessed-up": "y"}}
    assert found["streams"][0]["name"] == "body"
    assert found["streams"][0]["metadata"]["unit"] == "0.5"
    overruled = json.loads(plug("info", "other.plm", "--json", "--unit", 2).stdout)
    assert overruled["streams"][0]["metadata"]["unit"] == "2"
    assert "guessed" not in plug("compare", "body.bvh", "other.plm").stderr


def test_a_file_that_does_not_play_is_still_described(plug, store, tmp_path):
    (tmp_path / "a.csv").write_bytes("time,é\n0,1\n1,2\n".encode("latin-1"))
    store("a.csv")
    found = info(plug, "a.csv.plm")
    assert found["exact"]["name"] == "a.csv" and "--encoding" in found["unplayable"]
    plug("convert", "a.csv.plm", "--encoding", "latin1", "-o", "a.json")
    assert "é" in (tmp_path / "a.json").read_text(encoding="utf-8")


def test_nesting_is_bounded(plug, tmp_path):
    (tmp_path / "0").mkdir()
    write_face(tmp_path / "0" / "a.csv")
    for depth in range(9):
        plug("convert", depth, "--exact", "--out-dir", depth + 1)
    assert info(plug, "8/a.csv" + ".plm" * 8)["streams"][0]["frames"] == 100
    assert "limit of 8" in info(plug, "9/a.csv" + ".plm" * 9)["unplayable"]


def test_a_wav_file_keeps_its_speakers_and_timecode(plug, store, tmp_path):
    # GStreamer has the top centre speaker after the top front ones.
    samples = write_tones(tmp_path / "a.wav", 12, channels=4, speakers=0x1803)
    store("a.wav")
    plug("convert", "a.wav.plm", "--start", 11, "-o", "b.wav")
    assert read_wav(tmp_path / "b.wav")[3] == samples[88000:].tobytes()
    assert sound.speakers_of(tmp_path / "b.wav") == 0x1803
    assert sound.reference_of(tmp_path / "b.wav") == 8000 * 3611


def test_a_wav_file_of_coded_samples_is_decoded(plug, store, tmp_path):
    mu_law = sound.riff(sound.fmt(width=1, tag=7), sound.chunk(b"data", bytes(range(256)) * 8))
    (tmp_path / "a.wav").write_bytes(mu_law)
    store("a.wav")
    for end in "", ".plm":
        plug("convert", f"a.wav{end}", "-o", f"b{end}.flac")
    assert (tmp_path / "b.plm.flac").read_bytes() == (tmp_path / "b.flac").read_bytes()


def test_damage_to_a_wav_file_is_silence_in_its_place(plug, store, tmp_path):
    samples = write_tones(tmp_path / "a.wav", 40, channels=4)
    damage(store("a.wav"), 0.3)
    [lost] = info(plug, "a.wav.plm")["streams"][0]["lost"]
    assert "is lost" in plug("convert", "a.wav.plm", "--start", 0.5, "-o", "b.wav").stderr
    samples[lost["start_ns"] // 125000:lost["end_ns"] // 125000] = 0
    assert lost["start_ns"] < lost["end_ns"] < 39e9
    assert read_wav(tmp_path / "b.wav")[3] == samples[4000:].tobytes()


@pytest.mark.parametrize("how", ["missing", "undecodable"])
@pytest.mark.parametrize("name", ["a.bvh", "a.csv", "markers.csv", "a.wav"])
def test_lost_times_are_listed(name, how, plug, store, tmp_path):
    """Each file is 4 s long, and loses its second second."""
    write_body(tmp_path / "a.bvh", seconds=4, rate=10)
    write_face(tmp_path / "a.csv", seconds=4, rate=10)
    (tmp_path / "markers.csv").write_text(VICON + "".join(f"{n},0,1,2,3\n" for n in range(1, 41)))
    write_tones(tmp_path / "a.wav", 4)
    if name == "a.wav":
        size = (tmp_path / name).stat().st_size
        lose_piece(store(name), size - 48000, size - 32000, how)
    else:
        lose_lines(store(name), -30, -20, how)
    found = info(plug, f"{name}.plm")
    assert not found["complete"]
    assert found["streams"][0]["lost"] == [{"start_ns": 10**9, "end_ns": 2 * 10**9}]
    assert "from 1.000 s to 2.000 s" in plug("convert", f"{name}.plm", "-o", "b.plm").stdout
    assert "lost" not in plug("convert", f"{name}.plm", "--start", 2.5, "-o", "c.plm").stdout


@pytest.mark.parametrize("name", ["a.bvh", "a.csv", "markers.csv"])
def test_a_lost_end_of_unknown_length_is_listed(name, plug, store, tmp_path):
    write_body(tmp_path / "a.bvh", seconds=4, rate=10)
    (tmp_path / "a.bvh").write_text((tmp_path / "a.bvh").read_text().replace("s: 40", "s: 0"))
    write_face(tmp_path / "a.csv", seconds=4, rate=10)
    (tmp_path / "markers.csv").write_text(VICON + "".join(f"{n},0,1,2,3\n" for n in range(1, 41)))
    lose_lines(store(name), -10, None)
    assert info(plug, f"{name}.plm")["streams"][0]["lost"] == [{"start_ns": 3 * 10**9}]


def test_a_piece_that_does_not_decode_is_never_complete(plug, store, tmp_path):
    (tmp_path / "a.json").write_text('{"jaw": [[0, 0.0], [30, 1.0]]}')
    lose_piece(store("a.json"), 10, 20, "undecodable")
    assert not info(plug, "a.json.plm")["complete"]
    data = sound.riff(sound.fmt(), sound.chunk(b"data", bytes(800)), sound.chunk(b"note", b"ab"))
    (tmp_path / "a.wav").write_bytes(data)
    lose_piece(store("a.wav"), len(data) - 10, len(data), "undecodable")
    found = info(plug, "a.wav.plm")
    assert not found["complete"] and found["streams"][0]["frames"] == 400


def test_rows_do_not_join_another_section_when_their_headings_are_lost(plug, store, tmp_path):
    rows = "".join(f"{n},0,1,2,3\n" for n in range(1, 41))
    (tmp_path / "a.csv").write_text(VICON.replace("Trajectories", "Joints") + rows + VICON + rows)
    for first, last in (15, -10), (15, 47):
        (tmp_path / "a.csv.plm").unlink(missing_ok=True)
        lose_lines(store("a.csv"), first, last)
        assert "section" in plug("convert", "a.csv.plm", "-o", "b.plm", status=1).stderr


def test_a_file_with_nothing_left_is_not_converted(plug, store, tmp_path):
    write_tones(tmp_path / "a.wav", 1)
    size = (tmp_path / "a.wav").stat().st_size
    lose_piece(store("a.wav"), size - 16000, size)
    assert "nothing is left" in plug("convert", "a.wav.plm", "-o", "b.flac", status=1).stderr


def test_damage_is_named_when_it_has_taken_the_animation(plug, store, tmp_path):
    marker = plume.record(1, "plume.sample.common.Marker", plume.message((1, "go")))
    frames = plume.record(0, "plume.sample.unity.Frame", b"")
    (tmp_path / "a.plm").write_bytes(marker + frames + marker)
    lose_piece(store("a.plm"), len(marker), len(marker + frames))
    for output in ("-o", "a.bvh"), ("--out-dir", "out", "--to", "bvh"):
        assert "damaged, and what is left" in plug("convert", "a.plm.plm", *output, status=1).stderr


def test_a_stored_gltf_file_keeps_its_buffers_with_it(plug, tmp_path):
    gltf = json.loads((INPUTS / "gltf/face.gltf").read_text())
    (tmp_path / "in").mkdir()
    _, digits = gltf["buffers"][0]["uri"].split(",")
    (tmp_path / "in/data.bin").write_bytes(base64.b64decode(digits))
    gltf["buffers"][0]["uri"] = "data.bin"
    (tmp_path / "in/a.gltf").write_text(json.dumps(gltf))
    plug("convert", "in", "--out-dir", "small", "--exact")
    assert "left out" not in plug("convert", "small", "--out-dir", "out").stderr
    assert [source["name"] for source in info(plug, "out/a.plm")["sources"]] == [
        "a.gltf", "data.bin"]
    assert "data.bin" in plug("convert", "small", "--out-dir", "copy", "--copy").stderr
    assert "data.bin" in plug("convert", "small/a.gltf.plm", "-o", "a.gltf").stderr
    assert "data.bin" not in plug("convert", "small/a.gltf.plm", "-o", "small/b.gltf").stderr


def test_a_take_of_several_files_gives_the_original_of_the_one_in_that_format(plug, tmp_path):
    (tmp_path / "in").mkdir()
    write_body(tmp_path / "in/t.bvh")
    write_face(tmp_path / "in/t.csv")
    plug("convert", "in", "--out-dir", "small", "--exact")
    command = "convert", "small", "--out-dir", "out", "--to", "csv"
    assert "nothing from it" not in plug(*command).stderr
    assert names_in(tmp_path / "out") == ["t/t#2.csv", "t/t.csv"]
    assert (tmp_path / "out/t/t#2.csv").read_bytes() == (tmp_path / "in/t.csv").read_bytes()
    assert "1 skipped" in plug(*command).stdout


def test_a_table_that_loses_its_first_rows_keeps_its_start(plug, store, tmp_path):
    values = np.random.default_rng(1).integers(0, 1 << 20, (13000, 4))
    label = "x" * 200
    rows = (f"{5000 + row / 100:.2f},{a},{b},{c},{d},{label}\n"
            for row, (a, b, c, d) in enumerate(values))
    (tmp_path / "a.csv").write_text("time,a,b,c,d,label\n" + "".join(rows))
    damage(store("a.csv", "--skip-columns", "label"), 0.3)
    assert "are lost" in plug("convert", "a.csv.plm", "--lossless", "-o", "b.plm").stderr
    assert info(plug, "b.plm")["duration_ns"] == 130e9
    plug("convert", "b.plm", "--start", 129, "-o", "b.csv")
    assert list(read_table(tmp_path / "b.csv")["a"]) == list(values[12900:, 0])


def test_damage_to_a_recording_loses_only_some_records(plug, store, tmp_path):
    # Large records of a type that nothing knows make two pieces.
    filler = plume.message((1, bytes(1 << 20)))
    noise = np.random.default_rng(1)
    records = b"".join(
        plume.record(second * 10**9, "plume.sample.common.Marker",
                     plume.message((1, f"{second} {noise.bytes(12000).hex()}".encode())))
        + plume.record(second * 10**9, "app.Filler", filler) for second in range(18))
    (tmp_path / "a.plm").write_bytes(records)
    stored = store("a.plm")

    def seconds():
        plug("convert", stored, "--stream", "markers", "--force", "-o", "markers.csv")
        rows = (line.split(",") for line in (tmp_path / "markers.csv").read_text().splitlines()[1:])
        return [(float(row[0]), int(row[-1].split()[0])) for row in rows]

    damage(stored, 0.3)
    left = seconds()
    assert 0 < len(left) < 18 and left == [(second, second) for second in range(18)][-len(left):]


@pytest.mark.parametrize("source", ["filesrc location=body.bvh.plm", "fdsrc"])
def test_plumedemux_gives_the_frames(launch, store, tmp_path, source):
    write_body(tmp_path / "body.bvh")
    stored = store("body.bvh")
    launch("filesrc location=body.bvh ! plugbvhdec ! plugjsonenc ! filesink location=a")
    launch(f"{source} ! plumedemux ! plugdec ! plugjsonenc ! filesink location=b",
           input=stored.read_bytes(), text=False)
    assert (tmp_path / "b").read_text() == (tmp_path / "a").read_text()


def test_the_discoverer_finds_its_length(run, store, tmp_path):
    write_face(tmp_path / "face.csv", seconds=3)
    report = run("gst-discoverer-1.0", store("face.csv")).stdout
    assert "Duration: 0:00:03.0" in report and "Seekable: yes" in report


@pytest.mark.parametrize("out", ["in", "out"])
def test_a_take_never_replaces_an_exact_file(plug, store, tmp_path, out):
    write_face(tmp_path / "face.csv")
    for folder in {"in", out}:
        (tmp_path / folder).mkdir()
    kept = store("face.csv").rename(tmp_path / out / "take.plm").read_bytes()
    write_body(tmp_path / "in" / "take.bvh")
    assert "would replace" in plug("convert", "in", "--out-dir", out, "--force", status=1).stderr
    assert (tmp_path / out / "take.plm").read_bytes() == kept


@pytest.mark.parametrize("force", [[], ["--force"]])
@pytest.mark.parametrize("source, options", [("body.bvh", ["--copy"]), ("body.plm", [])])
def test_a_stored_file_never_replaces_another(plug, store, tmp_path, source, options, force):
    write_face(tmp_path / "face.csv")
    write_body(tmp_path / "body.bvh")
    plug("convert", "body.bvh", "-o", "body.plm")
    for folder, name in ("in", source), ("out", "face.csv"):
        (tmp_path / folder).mkdir()
        kept = store(name).rename(tmp_path / folder / "take.plm").read_bytes()
    error = plug("convert", "in", "--out-dir", "out", *options, *force, status=1).stderr

    assert "would replace" in error and "--force" not in error
    assert (tmp_path / "out" / "take.plm").read_bytes() == kept


@pytest.mark.parametrize("force", [[], ["--force"]])
def test_a_copy_of_an_exact_file_is_up_to_date(plug, store, tmp_path, force):
    write_body(tmp_path / "body.bvh")
    command = "convert", store("body.bvh"), "--out-dir", "out", "--copy"
    plug(*command)

    assert "up to date" in plug(*command, *force).stdout
