"""plug convert: making a take and taking it apart."""

import csv
import hashlib
import subprocess
from pathlib import Path

import numpy as np
import pytest
from takes import (
    info,
    read_body,
    read_rows,
    read_table,
    read_wav,
    streams,
    write_body,
    write_face,
    write_voice,
)

RECIPES = Path(__file__).resolve().parents[2] / "pipelines" / "recipes"
CMU_UNIT = 0.056444


def assert_same_face(original, result):
    for name, values in original.items():
        assert result[name] == pytest.approx(values, abs=1e-5 if name == "time" else 0.001001)


def assert_same_body(original, result):
    assert result[:, :3] == pytest.approx(original[:, :3], abs=0.01)
    # 0.1 mm at the end of a 40 cm bone, for each of two joints.
    assert result[:, 3:] == pytest.approx(original[:, 3:], abs=0.2)


@pytest.fixture
def inputs(tmp_path):
    body = write_body(tmp_path / "body.bvh")
    return body, write_face(tmp_path / "face.csv"), write_voice(tmp_path / "voice.wav")


@pytest.fixture
def take(plug, inputs):
    plug("convert", "body.bvh", "face.csv", "voice.wav", "-o", "take.plm")
    return "take.plm"


def test_round_trip(plug, run, inputs, tmp_path):
    made = plug("convert", "body.bvh", "face.csv", "voice.wav", "-o", "take.plm")
    run("lz4", "-t", "take.plm")
    plug(*"convert take.plm --stream face -o f.csv --stream body -o b.bvh -o v.wav".split())

    assert_same_body(inputs[0], read_body(tmp_path / "b.bvh"))
    assert_same_face(inputs[1], read_table(tmp_path / "f.csv"))
    assert read_wav(tmp_path / "v.wav")[3] == inputs[2]
    size = (tmp_path / "take.plm").stat().st_size
    assert made.stdout.endswith(f" to {size / 1000:.1f} kB, error within 0.001 and 0.1 mm\n")
    assert made.stdout.count("\n") == 1
    assert "0.01 m" in made.stderr and "warning" not in made.stderr


def test_round_trip_by_recipes(run, inputs, tmp_path):
    odd = 'a "take" ! fakesink.plm'
    run(RECIPES / "make-take.sh", "body.bvh", "face.csv", "voice.wav", odd)
    run(RECIPES / "split-take.sh", odd, "b.bvh", "f.csv", "v.wav")

    assert_same_body(inputs[0], read_body(tmp_path / "b.bvh"))
    assert_same_face(inputs[1], read_table(tmp_path / "f.csv"))
    assert read_wav(tmp_path / "v.wav")[3] == inputs[2]


@pytest.mark.parametrize(
    "kind, rate, channels, encoding",
    [
        ("s16", 44100, 2, "flac"),
        ("s16", 12345, 6, "flac"),
        ("s16", 8000, 10, "pcm"),
        ("s24", 48000, 1, "flac"),
        ("s32", 8000, 2, "pcm"),
        ("f32", 48000, 2, "pcm"),
        ("u8", 8000, 1, "pcm"),
    ],
)
def test_audio_comes_back_sample_for_sample(plug, tmp_path, kind, rate, channels, encoding):
    write_voice(tmp_path / "voice.wav", 0.737, kind, rate, channels)
    plug("convert", "voice.wav", "-o", "take.plm")
    plug("convert", "take.plm", "-o", "back.wav")

    assert read_wav(tmp_path / "back.wav") == read_wav(tmp_path / "voice.wav")
    assert streams(plug, "take.plm")["voice"]["encoding"] == encoding


def test_flac_files(plug, tmp_path):
    write_voice(tmp_path / "voice.wav", 1, "s24")
    plug("convert", "voice.wav", "-o", "voice.flac")
    plug("convert", "voice.flac", "--audio-codec", "pcm", "-o", "take.plm")
    plug("convert", "take.plm", "-o", "back.wav")

    assert (tmp_path / "voice.flac").read_bytes().startswith(b"fLaC")
    assert streams(plug, "take.plm")["voice"]["encoding"] == "pcm"
    assert read_wav(tmp_path / "back.wav") == read_wav(tmp_path / "voice.wav")


def test_rounding_audio_for_flac_is_announced(plug, tmp_path):
    write_voice(tmp_path / "voice.wav", 0.2, "f32")
    assert "24 bits" in plug("convert", "voice.wav", "-o", "voice.flac").stderr


def test_opus_keeps_its_length_and_is_copied(plug, tmp_path):
    write_voice(tmp_path / "voice.wav", 1.234, rate=48000)
    plug("convert", "voice.wav", "--audio-codec", "opus", "-o", "first.plm")
    plug("convert", "first.plm", "-o", "first.wav", "-o", "voice.opus")
    plug("convert", "voice.opus", "-o", "second.plm")
    plug("convert", "second.plm", "-o", "second.wav")

    assert streams(plug, "second.plm")["voice"]["encoding"] == "opus"
    assert len(read_wav(tmp_path / "first.wav")[3]) == 2 * round(1.234 * 48000)
    assert read_wav(tmp_path / "second.wav") == read_wav(tmp_path / "first.wav")


def test_coded_data_is_copied(plug, take, tmp_path):
    plug("convert", take, "-o", "again.plm")
    for name in ("take", "again"):
        plug("convert", f"{name}.plm", "-o", f"{name}.bvh", "--stream", "face", "-o", f"{name}.csv")

    assert (tmp_path / "again.bvh").read_bytes() == (tmp_path / "take.bvh").read_bytes()
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "take.csv").read_bytes()
    assert streams(plug, "again.plm") == streams(plug, take)


def test_bounds_add_up(plug, take):
    limits = ("--tolerance", 0.004, "--distance-tolerance", 0.001)
    assert "0.005 and 1.1 mm" in plug("convert", take, *limits, "-o", "again.plm").stdout

    face = streams(plug, "again.plm")["face"]
    assert (face["tolerance"], face["distance_tolerance"]) == pytest.approx((0.005, 0.0011))


def test_lossless_keeps_every_bit_and_says_of_what(plug, inputs, tmp_path):
    made = plug("convert", "face.csv", "--lossless", "-o", "take.plm")
    plug("convert", "take.plm", "-o", "back.csv")

    jaw = read_table(tmp_path / "back.csv")["JawOpen"].astype(np.float32)
    assert (jaw == read_table(tmp_path / "face.csv")["JawOpen"].astype(np.float32)).all()
    assert "float32" in made.stdout


def test_sources_are_recorded(plug, take, tmp_path):
    assert info(plug, take)["sources"] == [
        {"name": name, "sha256": hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()}
        for name in ("body.bvh", "face.csv", "voice.wav")
    ]


def test_streams_of_one_name_are_told_apart(plug, tmp_path):
    write_body(tmp_path / "a.bvh")
    face = write_face(tmp_path / "a.csv")
    plug("convert", "a.bvh", "a.csv", "-o", "take.plm")
    plug("convert", "take.plm", "--stream", "a#2", "-o", "back.csv")

    assert_same_face(face, read_table(tmp_path / "back.csv"))


def test_a_stream_is_named_only_where_several_fit(plug, take, inputs, tmp_path):
    plug("convert", take, "-o", "b.bvh", "--to", "livelink", "-o", "f.csv")
    refusal = plug("convert", take, "-o", "either.csv", status=2)
    unknown = plug("convert", take, "--stream", "hand", "-o", "hand.csv", status=1)

    assert_same_body(inputs[0], read_body(tmp_path / "b.bvh"))
    assert read_rows(tmp_path / "f.csv")[0][0] == "Timecode"
    assert "--stream" in refusal.stderr and "body, face" in refusal.stderr
    assert "hand" in unknown.stderr and "body, face, voice" in unknown.stderr


def test_takes_are_joined_and_parted(plug, take, tmp_path):
    plug(
        "convert",
        take,
        "--stream",
        "face",
        "--stream",
        "voice",
        "-o",
        "a.plm",
        "--stream",
        "body",
        "-o",
        "b.plm",
    )
    plug("convert", "b.plm", "a.plm", "-o", "joined.plm")

    assert list(streams(plug, "a.plm")) == ["face", "voice"]
    assert streams(plug, "joined.plm") == streams(plug, take)


def test_different_lengths_are_both_given(plug, tmp_path):
    write_body(tmp_path / "body.bvh", seconds=5)
    write_voice(tmp_path / "voice.wav", seconds=1)
    warning = plug("convert", "body.bvh", "voice.wav", "-o", "take.plm").stderr

    assert "body.bvh is 5.000 s" in warning and "voice.wav is 1.000 s" in warning


def test_a_long_take_is_coded_again_beside_its_audio(plug, tmp_path):
    """Chunks leave the fitter long after the audio of their time has reached the muxer."""
    write_body(tmp_path / "body.bvh", seconds=70, rate=10)
    write_face(tmp_path / "face.csv", seconds=1)
    voice = write_voice(tmp_path / "voice.wav", seconds=70)
    plug("convert", "body.bvh", "face.csv", "voice.wav", "--offset", "face=40", "-o", "take.plm")
    plug("convert", "take.plm", "--tolerance", 0.01, "-o", "a.plm", "-o", "b.plm", "-o", "v.wav")

    assert [stream["frames"] for stream in info(plug, "b.plm")["streams"]] == [700, 50, 560000]
    assert read_wav(tmp_path / "v.wav")[3] == voice


def test_empty_streams(plug, tmp_path):
    write_body(tmp_path / "body.bvh", seconds=0)
    write_voice(tmp_path / "voice.wav", seconds=0)
    write_face(tmp_path / "face.csv")
    plug("convert", "body.bvh", "face.csv", "voice.wav", "-o", "take.plm")
    plug("convert", "take.plm", "-o", "again.plm", "-o", "b.bvh")

    found = streams(plug, "again.plm")
    assert (found["body"]["frames"], found["face"]["frames"]) == (0, 100)
    assert "Frames: 0" in (tmp_path / "b.bvh").read_text()


def test_a_cut_file_is_made_whole_as_it_is(plug, run, tmp_path):
    write_face(tmp_path / "face.csv", seconds=40, rate=10)
    voice = write_voice(tmp_path / "voice.wav", seconds=40)
    plug("convert", "face.csv", "voice.wav", "--audio-codec", "pcm", "-o", "take.plm")
    whole = (tmp_path / "take.plm").read_bytes()
    (tmp_path / "cut.plm").write_bytes(whole[: len(whole) * 2 // 3])

    assert "warning: cut.plm" in plug("convert", "cut.plm", "-o", "mended.plm").stderr
    run("lz4", "-t", "mended.plm")
    plug("convert", "mended.plm", "-o", "v.wav")
    assert not info(plug, "cut.plm")["complete"] and info(plug, "mended.plm")["complete"]
    left = streams(plug, "cut.plm")
    assert all(stream.pop("lost") == [{"start_ns": stream["end_ns"]}] for stream in left.values())
    assert streams(plug, "mended.plm") == left
    kept = read_wav(tmp_path / "v.wav")[3]
    assert len(kept) > len(voice) / 2 and voice.startswith(kept)


def test_audio_keeps_its_place_after_damage(plug, tmp_path):
    voice = write_voice(tmp_path / "voice.wav", seconds=20)
    plug("convert", "voice.wav", "-o", "take.plm")
    content = bytearray((tmp_path / "take.plm").read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / "take.plm").write_bytes(content)

    assert "warning: take.plm" in plug("convert", "take.plm", "-o", "v.wav").stderr
    old, new = (np.frombuffer(data, "<i2") for data in (voice, read_wav(tmp_path / "v.wav")[3]))
    assert len(new) == len(old) and 0 < (new != old).mean() < 0.5 and not new[new != old].any()


def test_standard_output(plug, inputs):
    result = plug("convert", "face.csv", "--to", "csv", "-o", "-")

    assert len(list(csv.reader(result.stdout.splitlines()))) == 101


@pytest.mark.parametrize("to", ["bvh", "plm"])
@pytest.mark.parametrize("mode", ["wb", "ab"])
def test_standard_output_that_is_a_file_is_only_added_to(plug, launch, tmp_path, to, mode):
    # Long enough that the frame count of a BVH cannot wait in memory.
    launch("plugtestsrc num-buffers=12000 ! plugcurvefit ! plumemux ! filesink location=long.plm")
    words = ["convert", "long.plm", "--start", "1", "--to", to, "-o", "-"]
    with open(tmp_path / "log", mode, buffering=0) as log:
        log.write(b"earlier\n")
        subprocess.run(["plug", *words], stdout=log, cwd=tmp_path, check=True)

    assert (tmp_path / "log").read_bytes() == b"earlier\n" + plug(*words, text=False).stdout


def test_every_real_skeleton(plug, run, corpus, checker):
    paths = sorted((corpus / "body").glob("*.bvh")) + sorted((corpus / "dialects").glob("*.bvh"))
    assert paths
    for path in paths:
        unit = ("--unit", CMU_UNIT) if path.parent.name == "body" else ()
        plug("convert", path, *unit, "-o", "take.plm", "--force")
        plug("convert", "take.plm", "-o", "back.bvh", "--force")
        run("lz4", "-t", "take.plm")

        unit = info(plug, "take.plm")["streams"][0]["metadata"]["unit"]
        assert checker("bvh_error", path, "back.bvh", "--unit", unit)["max_mm"] <= 0.1, path


def test_every_real_face(plug, corpus, checker, tmp_path):
    paths = sorted((corpus / "face").glob("*.csv"))
    assert paths
    for path in paths:
        plug("convert", path, "-o", "take.plm", "--force")
        plug("convert", "take.plm", "-o", "back.csv", "--force")
        checker("plm_scan", "take.plm")

        (heading, *rows), (new_heading, *new_rows) = read_rows(path), read_rows(
            tmp_path / "back.csv"
        )
        assert len(new_rows) == len(rows)
        for row, new_row in zip(rows, new_rows):
            old, new = dict(zip(heading, row)), dict(zip(new_heading, new_row))
            assert new.get("Timecode") == old.pop("Timecode", None)
            old.pop("timestamp", None)
            # Landmarks in pixels are large enough for float32 to round them.
            assert all(
                abs(float(new[name]) - float(cell)) <= 0.001 + 2e-7 * max(abs(float(cell)), 1)
                for name, cell in old.items()
            ), path
