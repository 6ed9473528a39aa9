"""Cuts add no error. The second reader of tests/golden says what the files hold."""

import json
from pathlib import Path

import numpy as np
import pytest
from plume import samples
from reference import listing
from takes import (
    read_rows,
    read_wav,
    streams,
    write_body,
    write_face,
    write_table,
    write_voice,
    write_wav,
)

GOLDEN = Path(__file__).resolve().parents[1] / "golden" / "files"
SECOND = 1_000_000_000
SNAP = 20_000


def rows(path, pad, *kinds):
    found = listing.of_path(path)[pad]
    return [row.split(" ", 2) for row in found if row.split()[0] in kinds]


def frames(path):
    return [(int(time), values) for _, time, values in rows(path, "plug_0", "frame")]


def gaps(path):
    return [(int(time), int(time) + int(length)) for _, time, length in rows(path, "plug_0", "gap")]


def bounds(path):
    return {rest.partition(" bound ")[2] for *_, rest in rows(path, "plug_0", "header")}


def assert_is_part(cut, whole, start, end):
    kept = [(max(t - start, 0), v) for t, v in frames(whole) if start <= t + SNAP < end]
    spans = [(max(a, start) - start, min(b, end) - start) for a, b in gaps(whole)]
    assert kept and frames(cut) == kept
    assert gaps(cut) == [(a, b) for a, b in spans if a < b]


@pytest.mark.parametrize(
    "name",
    "curves-methods curves-prediction curves-skeleton curves-patches curves-not-finite"
    " curves-lossless curves-parents curves-ntsc curves-jitter curves-gaps delta delta-twist"
    " delta-lossless raw-gaps header-change".split(),
)
def test_two_cuts_keep_every_bit_and_the_bound(plug, tmp_path, name):
    whole = GOLDEN / f"{name}.plm"
    length = frames(whole)[-1][0]
    start, end = length // 12_000 * 1000, length * 9 // 10_000 * 1000
    plug("convert", whole, "--start", start / SECOND, "--end", end / SECOND, "-o", "a.plm")
    plug("convert", "a.plm", "--start", start / SECOND, "-o", "b.plm")

    assert_is_part(tmp_path / "a.plm", whole, start, end)
    assert_is_part(tmp_path / "b.plm", whole, 2 * start, end)
    assert bounds(tmp_path / "b.plm") <= bounds(whole)


@pytest.mark.parametrize("name", ["curves-skeleton", "delta", "raw-gaps"])
def test_the_element_keeps_the_coding(launch, tmp_path, name):
    whole = GOLDEN / f"{name}.plm"
    launch(
        f"filesrc location={whole} ! plumedemux ! plugtrim start=350000000 end=750000000"
        " ! plumemux ! filesink location=cut.plm"
    )

    assert_is_part(tmp_path / "cut.plm", whole, 350_000_000, 750_000_000)
    assert rows(tmp_path / "cut.plm", "plug_0", "setup") == rows(whole, "plug_0", "setup")


def test_a_cut_costs_what_its_frames_did(plug, corpus):
    plug("convert", corpus / "body" / "05_02.bvh", "-o", "whole.plm")
    plug("convert", "whole.plm", "--start", 2, "--end", 7, "-o", "cut.plm")

    (whole,), (cut,) = (streams(plug, name).values() for name in ("whole.plm", "cut.plm"))
    assert cut["frames"] == 600
    assert cut["bytes"] < 1.25 * whole["bytes"] * cut["frames"] / whole["frames"]


def test_whole_chunks_are_copied_far_into_a_take(plug, tmp_path):
    write_face(tmp_path / "face.csv", seconds=60, rate=10)
    plug("convert", "face.csv", "-o", "whole.plm")
    plug("convert", "whole.plm", "--start", 25, "--end", 55, "-o", "cut.plm")

    assert_is_part(tmp_path / "cut.plm", tmp_path / "whole.plm", 25 * SECOND, 55 * SECOND)


def test_what_is_cut_away_leaves_no_trace(plug, tmp_path):
    """Two takes that differ only outside the cut give the same packets."""
    t = np.arange(300) / 30
    for seed, name in enumerate("ab"):
        jaw = np.random.default_rng(7).uniform(0.2, 0.8, 300)
        jaw[:100] = np.random.default_rng(seed).uniform(0.2, 0.8, 100)
        write_table(tmp_path / "face.csv", time=t, JawOpen=jaw)
        plug("convert", "face.csv", "-o", f"{name}.plm")
        plug("convert", f"{name}.plm", "--start", 4, "-o", f"{name}-cut.plm")

    a, b = (samples(tmp_path / f"{name}-cut.plm") for name in "ab")
    packets = [[s for s in found if s[1] == "plug.Packet"] for found in (a, b)]
    assert packets[0] and packets[0] == packets[1]


def test_timecodes_stay_true_through_two_cuts(plug, tmp_path):
    lines = [f"10:00:{i // 60:02}:{i % 60:02}.000,1,{i / 200}" for i in range(180)]
    (tmp_path / "face.csv").write_text("\n".join(["Timecode,BlendShapeCount,JawOpen"] + lines))
    plug("convert", "face.csv", "-o", "whole.plm")
    plug("convert", "whole.plm", "--start", 0.5, "-o", "a.plm")
    plug("convert", "a.plm", "--start", 0.7, "-o", "b.plm")
    plug("convert", "b.plm", "-o", "b.csv")

    assert [row[0] for row in read_rows(tmp_path / "b.csv")[1:]] == [x[:15] for x in lines[72:]]


def test_lossless_audio_is_cut_at_one_sample(plug, tmp_path):
    voice = write_voice(tmp_path / "voice.wav", rate=44100)
    plug("convert", "voice.wav", "-o", "take.plm")
    plug(*"convert take.plm --end 0.7311 -o a.plm".split())
    plug(*"convert take.plm --start 0.7311 -o b.plm".split())
    plug("convert", "a.plm", "-o", "a.wav")
    plug("convert", "b.plm", "-o", "b.wav")

    assert streams(plug, "b.plm")["voice"]["encoding"] == "flac"
    assert read_wav(tmp_path / "a.wav")[3] + read_wav(tmp_path / "b.wav")[3] == voice


def sound(path):
    return np.frombuffer(read_wav(path)[3], "<i2").astype(float)


@pytest.mark.parametrize("start", [0.005, 0.5125])
def test_opus_is_not_coded_again(plug, tmp_path, start):
    t = np.arange(96000) / 48000
    chirp = 9000 * np.sin(2 * np.pi * (200 + 300 * t) * t)
    write_wav(tmp_path / "voice.wav", chirp.astype("<i2").tobytes(), rate=48000)
    plug("convert", "voice.wav", "--audio-codec", "opus", "-o", "take.plm")
    plug("convert", "take.plm", "--start", start, "--end", 1.5075, "-o", "once.plm")
    plug("convert", "once.plm", "--start", 0.0025, "-o", "cut.plm", "-o", "cut.opus")
    plug("convert", "take.plm", "-o", "whole.wav", "-o", "whole.opus")
    plug("convert", "whole.opus", "--start", start + 0.0025, "--end", 1.5075, "-o", "ogg.plm")

    def packets(name):
        return [rest.partition(" ")[2] for *_, rest in rows(tmp_path / name, "audio_0", "packet")]

    whole, kept = packets("take.plm"), packets("cut.plm")
    assert packets("ogg.plm") == kept
    first = whole.index(kept[0])
    assert kept == whole[first : first + len(kept)]
    assert len(kept) <= (1.5075 - start) / 0.02 + 15

    part = sound(tmp_path / "whole.wav")[round((start + 0.0025) * 48000) : round(1.5075 * 48000)]
    for name in ("cut.plm", "cut.opus", "ogg.plm"):
        plug("convert", name, "--force", "-o", "cut.wav")
        assert np.abs(sound(tmp_path / "cut.wav") - part).max() <= 4, name


@pytest.mark.parametrize("layout", ["interleaved", "non-interleaved"])
def test_the_element_cuts_pcm(launch, tmp_path, layout):
    voice = write_voice(tmp_path / "voice.wav", channels=2)
    launch(
        f"filesrc location=voice.wav ! wavparse ! audioconvert ! audio/x-raw,layout={layout}"
        " ! plugtrim start=501000000 end=1250000000 ! audioconvert ! audio/x-raw,format=S16LE"
        " ! wavenc ! filesink location=cut.wav"
    )

    assert read_wav(tmp_path / "cut.wav")[3] == voice[4 * 4008 : 4 * 10000]


def test_the_element_says_that_flac_needs_decoding(launch):
    line = f"filesrc location={GOLDEN}/audio-flac.plm ! plumedemux ! plugtrim start=1000000"
    assert "flacdec" in launch(f"{line} ! fakesink", status=1).stderr


def bound_of(stream):
    return stream["tolerance"], stream["distance_tolerance"]


@pytest.fixture
def master(plug, tmp_path):
    write_body(tmp_path / "body.bvh")
    write_face(tmp_path / "face.csv")
    return lambda *options: plug("convert", "body.bvh", "face.csv", *options, "-o", "master.plm")


@pytest.mark.parametrize("edit", ["--select Spine,Jaw*", "--rate 20"])
@pytest.mark.parametrize(
    "options, expected",
    [
        ("--lossless", (0, 0)),
        ("--tolerance 1e-5 --distance-tolerance 2e-5", (2e-5, 4e-5)),
        ("--tolerance 0.01 --distance-tolerance 2e-5", (0.011, 4e-5)),
    ],
)
def test_other_edits_keep_a_tighter_bound(plug, master, tmp_path, edit, options, expected):
    master(*options.split())
    plug("convert", "master.plm", *edit.split(), "-o", "a.plm")
    said = plug("convert", "master.plm", *edit.split(), "-o", "a.glb")
    plug("convert", "master.plm", *edit.split(), *"--stream face --to curves -o a.json".split())
    plug("convert", "master.plm", *edit.split(), "--lossless", "-o", "exact.plm")

    assert [bound_of(s) for s in streams(plug, "a.plm").values()] == [pytest.approx(expected)] * 2
    assert ("resampled" in said.stderr) == ("--rate" in edit)
    assert ("0.04 mm" if expected[1] else "lossless") in said.stdout
    for name in ("a.plm", "a.json"):
        found = json.loads(plug("compare", "exact.plm", name, "--stream", "face", "--json").stdout)
        assert found["streams"][0]["scalar"]["error"] <= min(expected[0] / 2, 0.001)


def test_a_pipeline_keeps_a_master_lossless(plug, launch, master):
    master("--lossless")
    edit = "filesrc location=master.plm ! plumedemux ! plugdec ! plugselect select=Spine"
    launch(f"{edit} ! plugcurvefit ! plumemux ! filesink location=a.plm")
    launch(f"{edit} ! plugcurvefit tolerance=0.01 ! plumemux ! filesink location=b.plm")

    assert bound_of(streams(plug, "a.plm")["body"]) == (0, 0)
    assert bound_of(streams(plug, "b.plm")["body"]) == (0.01, 0)


@pytest.mark.parametrize(
    "options, body, face",
    [
        ("--tolerance 0.004", (0.001, 0.0001), (0.005, 0.0001)),
        ("--distance-tolerance 0.001", (0.001, 0.0011), (0.001, 0.0001)),
        ("--select Hips,Spine*,Jaw*", (0.001, 0.0001), (0.002, 0.0002)),
        ("--rate 50", (0.001, 0.0001), (0.001, 0.0001)),
        ("--rate 50 --start 0.51", (0.002, 0.0002), (0.002, 0.0002)),
    ],
)
def test_what_an_option_does_not_change_is_copied(plug, master, options, body, face):
    master()
    plug("convert", "master.plm", *options.split(), "-o", "a.plm")

    found = [bound_of(stream) for stream in streams(plug, "a.plm").values()]
    assert found == [pytest.approx(body), pytest.approx(face)]


def test_resampling_refuses_to_fill_a_wild_time(plug, tmp_path):
    (tmp_path / "wild.csv").write_text("time,x\n0,0\n0.04,1\n0.08,0\n86400000,1\n")

    for output in ("a.csv", "a.plm"):
        said = plug("convert", "wild.csv", "--rate", 30, "-o", output, status=1).stderr
        assert "86400000" in said and "limit" in said and not (tmp_path / output).exists()

    plug("convert", "wild.csv", "--rate", 30, "--end", 0.1, "-o", "a.csv")
    assert len(read_rows(tmp_path / "a.csv")) == 1 + 3


def test_resampling_leaves_gaps_empty(plug, tmp_path):
    whole = GOLDEN / "curves-gaps.plm"
    plug("convert", whole, "--rate", 100, "-o", "a.plm")

    # The source's second gap ends at 0.9 s, but nothing is measured until its frame at 1.1 s.
    expected = np.array([(0.3, 0.6), (0.8, 0.9), (0.9, 1.1), (1.3, 4)]) * SECOND
    assert np.array(gaps(tmp_path / "a.plm")) == pytest.approx(expected, abs=5000)
    times = [time for time, _ in frames(tmp_path / "a.plm")]
    assert not [time for time in times for start, end in gaps(whole) if start <= time + SNAP < end]


def test_edits_of_plumes_layout_stay_lossless(plug, tmp_path):
    write_body(tmp_path / "body.bvh", seconds=4, rate=10)
    plug("convert", "body.bvh", "--layout", "plume", "-o", "whole.plm")
    plug("convert", "whole.plm", "--start", "1", "--end", "3", "-o", "cut.plm")
    plug("convert", "whole.plm", "--lossless", "-o", "exact.plm")
    assert_is_part(tmp_path / "cut.plm", tmp_path / "exact.plm", SECOND, 3 * SECOND)
    for edit in (["--rate", "5"], ["--select", "Spine"]):
        plug("convert", "whole.plm", *edit, "--force", "-o", "edited.plm")
        assert bound_of(streams(plug, "edited.plm")["scene"]) == (0, 0)
