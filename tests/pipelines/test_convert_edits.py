"""plug convert: the options that choose, move and restate what a take holds, and its exports."""

import json
import struct

import numpy as np
import pytest
from takes import (
    read_body,
    read_rows,
    read_table,
    read_wav,
    streams,
    write_body,
    write_face,
    write_table,
    write_voice,
    write_wav,
)


@pytest.fixture
def take(plug, tmp_path):
    body = write_body(tmp_path / "body.bvh")
    face = write_face(tmp_path / "face.csv")
    voice = write_voice(tmp_path / "voice.wav")
    plug("convert", "body.bvh", "face.csv", "voice.wav", "--lossless", "-o", "take.plm")
    return body, face, voice


def test_each_glob_needs_one_stream_to_match(plug, take):
    plug("convert", "take.plm", "--select", "jaw*,Spine", "-o", "both.plm")
    plug("convert", "body.bvh", "face.csv", "--select", "jaw*", "-o", "face.plm")
    refusal = plug("convert", "take.plm", "--select", "jaw*,Tail", "-o", "no.plm", status=1)

    both = streams(plug, "both.plm")
    assert (both["body"]["nodes"][0], both["face"]["properties"]) == ("Spine", ["JawOpen"])
    assert list(streams(plug, "face.plm")) == ["face"]
    assert "Tail" in refusal.stderr


@pytest.mark.parametrize("space, sign", [("gltf", 1), ("unity", -1)])
def test_world_poses(plug, take, tmp_path, space, sign):
    plug("convert", "take.plm", "--select", "Spine", "--world", "--space", space, "-o", "a.csv")

    table, lean = read_table(tmp_path / "a.csv"), np.radians(take[0][:, 3])
    assert sign * table["Spine.tx"] == pytest.approx(
        take[0][:, 0] / 100 - 0.4 * np.sin(lean), abs=1e-5
    )
    assert table["Spine.ty"] == pytest.approx(0.9 + 0.4 * np.cos(lean), abs=1e-5)


def test_choosing_between_sets(plug, tmp_path):
    write_face(tmp_path / "face.csv")
    header = {"groups": {"brows": {"coarse": ["brow"], "fine": ["inner", "outer"]}}}
    frames = {"0": {"brow": 0.5, "inner": 0.25, "outer": 1}}
    (tmp_path / "brows.json").write_text(json.dumps({"header": header, "frames": frames}))

    assert "brows" in plug("convert", "brows.json", "-o", "a.plm", status=1).stderr
    plug("convert", "brows.json", "face.csv", "--choose", "brows=fine", "-o", "a.plm")
    assert streams(plug, "a.plm")["brows"]["properties"] == ["inner", "outer"]


@pytest.mark.parametrize("rate, hertz", [("20", 20), ("29.97", 30000 / 1001), ("125/2", 62.5)])
def test_rate(plug, take, tmp_path, rate, hertz):
    plug("convert", "face.csv", "--rate", rate, "-o", "a.csv")

    table = read_table(tmp_path / "a.csv")
    assert abs(len(table["time"]) - 2 * hertz) <= 1
    assert table["time"] == pytest.approx(np.arange(len(table["time"])) / hertz, abs=1e-6)
    assert table["EyeBlinkLeft"][:-1] == pytest.approx(table["time"][:-1] / 2, abs=1e-5)


def test_ticks_count_from_the_cut(plug, take, tmp_path):
    plug("convert", "face.csv", "--rate", 10, "--start", 0.513, "--end", 1.5, "-o", "a.csv")

    table = read_table(tmp_path / "a.csv")
    assert table["time"] == pytest.approx(np.arange(10) / 10)
    assert table["EyeBlinkLeft"] == pytest.approx((table["time"] + 0.513) / 2, abs=1e-5)


@pytest.mark.parametrize("inputs", ["take.plm", "body.bvh face.csv voice.wav"])
def test_start_and_end(plug, take, tmp_path, inputs):
    plug("convert", *inputs.split(), "--start", 0.5, "--end", 1.3, "--lossless", "-o", "cut.plm")
    plug("convert", "cut.plm", "-o", "b.bvh", "--stream", "face", "-o", "f.csv", "-o", "v.wav")

    assert read_body(tmp_path / "b.bvh") == pytest.approx(take[0][25:65], abs=1e-3)
    assert read_table(tmp_path / "f.csv")["JawOpen"] == pytest.approx(
        take[1]["JawOpen"][25:65], abs=1e-6
    )
    assert read_wav(tmp_path / "v.wav")[3] == take[2][2 * 4000 : 2 * 10400]
    assert {stream["start_ns"] for stream in streams(plug, "cut.plm").values()} == {0}


def test_a_cut_far_into_a_take(plug, tmp_path):
    face = write_face(tmp_path / "face.csv", seconds=60, rate=10)
    voice = write_voice(tmp_path / "voice.wav", seconds=60)
    plug("convert", "face.csv", "voice.wav", "--lossless", "-o", "take.plm")
    plug(*"convert take.plm --offset 2 --start 50.5 --end 53 -o f.csv -o v.wav".split())

    table = read_table(tmp_path / "f.csv")
    assert table["time"] == pytest.approx(np.arange(25) / 10)
    assert table["JawOpen"] == pytest.approx(face["JawOpen"][485:510], abs=1e-6)
    assert read_wav(tmp_path / "v.wav")[3] == voice[2 * 404000 : 2 * 424000]


def test_a_cut_keeps_timecodes_true(plug, tmp_path):
    rows = [f"10:00:{i // 60:02}:{i % 60:02}.000,1,{i}" for i in range(120)]
    (tmp_path / "face.csv").write_text("\n".join(["Timecode,BlendShapeCount,JawOpen"] + rows))
    plug("convert", "face.csv", "--start", 1.5, "-o", "cut.plm", "-o", "direct.csv")
    plug("convert", "cut.plm", "-o", "back.csv")

    for name in ("direct.csv", "back.csv"):
        assert [row[0] for row in read_rows(tmp_path / name)[1:]] == [row[:15] for row in rows[90:]]


def test_a_later_face(plug, take, tmp_path):
    plug("convert", "take.plm", "--offset", "face=0.7", "-o", "a.plm")
    plug("convert", "a.plm", "--stream", "face", "-o", "f.csv", "-o", "v.wav")

    moved = streams(plug, "a.plm")
    assert [stream["start_ns"] for stream in moved.values()] == [0, 700_000_000, 0]
    assert moved["face"]["tolerance"] == 0, "it was coded again"
    face = read_table(tmp_path / "f.csv")
    assert face["time"] == pytest.approx([row / 50 for row in range(135)])
    assert face["time"][face["JawOpen"] >= 0] == pytest.approx(take[1]["time"] + 0.7)
    assert read_wav(tmp_path / "v.wav")[3] == take[2]


@pytest.mark.parametrize("seconds", [0.3, 0.005])
def test_an_earlier_face_puts_silence_ahead_of_the_audio(plug, take, tmp_path, seconds):
    plug("convert", "take.plm", "--offset", "body=0", "--offset", -seconds, "-o", "a.plm")
    plug("convert", "a.plm", "--stream", "face", "-o", "f.csv", "-o", "v.wav", "-o", "v.opus")
    plug("convert", "v.opus", "-o", "opus.wav")

    assert streams(plug, "a.plm")["body"]["start_ns"] == round(seconds * 1e9)
    assert read_table(tmp_path / "f.csv")["time"] == pytest.approx(take[1]["time"])
    assert read_wav(tmp_path / "v.wav")[3] == bytes(2 * round(8000 * seconds)) + take[2]
    rate, _, _, data = read_wav(tmp_path / "opus.wav")
    assert len(data) / 2 / rate == pytest.approx(2 + seconds, abs=0.001)


def syllables(seed, t):
    """How open a mouth is: bursts of uneven length and strength."""
    random = np.random.default_rng(seed)
    starts = np.cumsum(random.uniform(0.15, 0.5, 100))
    bursts = zip(starts, random.uniform(0.04, 0.08, 100), random.uniform(0.3, 1, 100))
    return sum(size * np.exp(-(((t - at) / width) ** 2)) for at, width, size in bursts)


@pytest.mark.parametrize("seed, lag", [(1, 0.4), (1, -0.23), (2, None)])
def test_offset_from_speech(plug, tmp_path, seed, lag):
    random = np.random.default_rng(0)
    t = np.arange(20 * 60) / 60
    loudness = np.interp(np.arange(20 * 8000) / 8000, t, syllables(seed, t))
    speech = 5000 * loudness * random.normal(size=len(loudness))
    write_wav(tmp_path / "voice.wav", speech.astype("<i2").tobytes())
    jaw = syllables(1, t - (lag or 0)) + random.normal(0, 0.03, len(t))
    write_table(tmp_path / "face.csv", time=t, JawOpen=jaw)
    write_body(tmp_path / "body.bvh", seconds=20, rate=5)

    said = plug(
        "convert", "face.csv", "body.bvh", "voice.wav", "--offset", "auto", "-o", "a.plm"
    ).stderr
    face, body, voice = (stream["start_ns"] / 1e9 for stream in streams(plug, "a.plm").values())
    assert "confidence" in said and face == body
    assert ("not shifted" in said) == (lag is None)
    assert voice - face == pytest.approx(lag or 0, abs=0.02 if lag else 0)


def test_json_forms(plug, tmp_path):
    write_table(tmp_path / "ramp.csv", jaw=np.arange(101) / 100)
    plug("convert", "ramp.csv", "--input-rate", 30, "--to", "json", "-o", "frames.json")
    plug("convert", "frames.json", "--to", "curves", "-o", "curves.json")

    frames, curves = (
        json.loads((tmp_path / f"{n}.json").read_text()) for n in ("frames", "curves")
    )
    assert frames["50"] == {"jaw": 0.5}
    assert np.array(curves["jaw"]) == pytest.approx(np.array([[0, 0], [100, 1]]), abs=0.001)


def test_gltf_holds_every_stream(plug, take, tmp_path):
    assert "0.001 and 0.1 mm" in plug("convert", "take.plm", "-o", "take.glb").stdout

    content = (tmp_path / "take.glb").read_bytes()
    document = json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])
    assert {"Hips", "Spine"} <= {node.get("name") for node in document["nodes"]}
    assert "JawOpen" in json.dumps(document["meshes"])


def test_preview_has_the_jaw_open_with_its_click(plug, launch, tmp_path):
    t = np.arange(45) / 30
    write_table(tmp_path / "face.csv", time=t, JawOpen=1.0 * (np.arange(45) >= 21))
    write_body(tmp_path / "body.bvh", seconds=0.2)
    click = np.zeros(12000, "<i2")
    click[5600:5640:2] = 30000
    write_wav(tmp_path / "voice.wav", click.tobytes())
    plug("convert", "body.bvh", "face.csv", "voice.wav", "-o", "take.plm")
    plug("convert", "take.plm", "-o", "preview.webm")
    plug("convert", "preview.webm", "--audio-codec", "pcm", "-o", "sound.wav")
    launch(
        "filesrc location=preview.webm ! matroskademux ! vp8dec ! videoscale ! videoconvert"
        " ! video/x-raw,format=GRAY8,width=160,height=60 ! filesink location=pictures"
    )

    pictures = np.fromfile(tmp_path / "pictures", np.uint8).reshape(-1, 60, 160).astype(float)
    changes = np.abs(np.diff(pictures[:, :, 80:], axis=0)).sum(axis=(1, 2))
    rate, channels, _, data = read_wav(tmp_path / "sound.wav")
    heard = np.argmax(np.abs(np.frombuffer(data, "<i2")) > 5000) / channels / rate
    assert len(pictures) == 45 and np.argmax(changes) + 1 == 21
    assert heard == pytest.approx(0.7, abs=0.015)
    assert pictures[-1, :, :80].std() > 5, "the shorter stream has gone"
