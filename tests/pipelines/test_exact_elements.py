"""The `exact` property of the decoders, plugwavsrc and plumedemux."""

import hashlib
import os
import random
import shutil
import struct
from pathlib import Path

import lz4.frame
import plume
import pytest
from network import Gst, Pipeline, play

INPUTS = Path(__file__).resolve().parents[1] / "fuzz" / "corpus"
BVH = f"filesrc location={INPUTS}/bvh/arm.bvh ! plugbvhdec exact=true"
CSV = f"filesrc location={INPUTS}/csv/plain.csv ! plugcsvdec exact=true"
STORE = "plumemux ! filesink location=out.plm"
RESTORE = "plumedemux exact=true ! filesink name=out location=back"
# A file that has no name, no size and no way to seek.
STREAM = "appsrc name=net"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_wav(path, n_bytes):
    chunks = [
        (b"fmt ", struct.pack("<HHIIHH", 1, 1, 8000, 16000, 2, 16)),
        (b"data", random.Random(1).randbytes(n_bytes)),
        (b"note", b"the second try"),
    ]
    body = b"".join(name + struct.pack("<I", len(data)) + data for name, data in chunks)
    path.write_bytes(b"RIFF" + struct.pack("<I", 4 + len(body)) + b"WAVE" + body)
    return path


def described(name="out.plm"):
    """The fields of the plug.Original, by their values."""
    found = [data for _, kind, data in plume.samples(Path(name)) if kind == "plug.Original"]
    return [value for _, value in plume.fields(found[0])]


def feed(pipeline, data):
    pipeline.net.emit("push-buffer", Gst.Buffer.new_wrapped(data))


def play_stream(line, data):
    with Pipeline(f"{STREAM} ! {line}") as pipeline:
        feed(pipeline, data[:100])
        feed(pipeline, data[100:])
        pipeline.net.emit("end-of-stream")
        pipeline.wait_for_end()


def assert_unfinished(path):
    with pytest.raises((RuntimeError, FileNotFoundError)):
        lz4.frame.decompress(path.read_bytes())


@pytest.mark.parametrize(
    "name, media_type",
    [
        ("bvh/utf-16.bvh", "text/x-bvh"),
        ("csv/take.csv", "text/csv"),
        ("markers/legs.trc", "text/x-trc"),
        ("markers/sections.csv", "text/csv"),
        ("json/frames.json", "application/x-plug-json"),
        ("gltf/motion.glb", "model/gltf-binary"),
        ("gltf/face.gltf", "model/gltf+json"),
        ("fbx/binary.fbx", "application/x-fbx"),
    ],
)
@pytest.mark.parametrize("link", ["!", "! queue !"], ids=["pulled", "pushed"])
def test_a_decoder_stores_its_file(name, media_type, link):
    source = INPUTS / name
    play(f"filesrc location={source} {link} plug{source.parent.name}dec exact=true {link} {STORE}")
    assert {source.name.encode(), hashlib.sha256(source.read_bytes()).digest()} <= set(described())

    back = play(f"filesrc location=out.plm {link} {RESTORE}")
    assert Path("back").read_bytes() == source.read_bytes()
    assert back.out.caps == [media_type]


@pytest.mark.parametrize(
    "name, reader, options",
    [
        (
            "a.bvh",
            "filesrc location=a.bvh ! plugbvhdec unit=0.0254 encoding=shift_jis",
            "--unit 0.0254 --encoding shift_jis",
        ),
        ("a.csv", "filesrc location=a.csv ! plugcsvdec", ""),
        ("a.wav", "plugwavsrc location=a.wav", ""),
        ("a.plm", "filesrc location=a.plm ! plumedemux", ""),
    ],
)
def test_it_is_the_file_that_the_command_writes(name, reader, options, launch, plug, tmp_path):
    shutil.copy(INPUTS / "bvh/arm.bvh", "a.bvh")
    shutil.copy(INPUTS / "csv/take.csv", "a.csv")
    write_wav(tmp_path / "a.wav", 200_000)
    play("plugtestsrc num-buffers=9 ! plumemux ! filesink location=a.plm")
    os.chmod(name, 0o640)
    os.utime(name, (1e9, 1e9))

    launch(f"{reader} exact=true ! {STORE}")
    plug("convert", name, *options.split(), "--exact", "-o", "command.plm")
    assert Path("out.plm").read_bytes() == Path("command.plm").read_bytes()
    plug("verify", "out.plm", "--against", name)
    # The time is in microseconds, and zigzag coded.
    assert {0o640, 2 * 10**15} <= set(described())
    launch(f"filesrc location=out.plm ! {RESTORE}")
    assert Path("back").read_bytes() == Path(name).read_bytes()


def test_a_recording_comes_back_record_for_record():
    marker = "plume.sample.common.Marker"
    records = plume.record(None, "plume.sample.RecordMetadata", plume.message((3, "hunt")))
    records += b"".join(plume.record(i, marker, plume.message((1, f"{i}"))) for i in range(500))
    Path("a.plm").write_bytes(lz4.frame.compress(records, store_size=False))

    play(f"filesrc location=a.plm ! plumedemux exact=true ! {STORE}")
    assert hashlib.sha256(records).digest() in described()
    play(f"filesrc location=out.plm ! {RESTORE}")
    assert plume.content(Path("back")) == records


def test_streams_are_stored_and_restored():
    data = (INPUTS / "bvh/arm.bvh").read_bytes()
    play_stream(f"plugbvhdec exact=true ! {STORE}", data)
    play_stream(RESTORE, Path("out.plm").read_bytes())
    assert Path("back").read_bytes() == data


def test_converted_bytes_do_not_get_the_name_of_their_source():
    source = f"filesrc location={INPUTS}/bvh/arm.bvh ! plugbvhdec ! plugcsvenc"
    play(f"{source} ! plugcsvdec exact=true ! {STORE}")
    assert b"csv" in described() and b"arm.bvh" not in described()


def test_restored_bytes_can_be_decoded():
    play(f"{BVH} ! {STORE}")
    frames = "plugbvhdec ! fakesink name=out"
    direct = play(f"filesrc location={INPUTS}/bvh/arm.bvh ! {frames}")
    restored = play(f"filesrc location=out.plm ! plumedemux exact=true ! {frames}")
    assert restored.out.buffers == direct.out.buffers != []


def test_a_flush_starts_the_file_again():
    data = (INPUTS / "bvh/arm.bvh").read_bytes()
    pipeline = Pipeline(f"plugbvhdec name=net exact=true ! {STORE}")
    pad = pipeline.net.get_static_pad("sink")
    segment = Gst.Segment()
    segment.init(Gst.Format.BYTES)
    with pipeline:
        pad.send_event(Gst.Event.new_stream_start("file"))
        pad.send_event(Gst.Event.new_segment(segment))
        pad.chain(Gst.Buffer.new_wrapped(data[:100]))
        pad.send_event(Gst.Event.new_flush_start())
        pad.send_event(Gst.Event.new_flush_stop(True))
        pad.send_event(Gst.Event.new_segment(segment))
        pad.chain(Gst.Buffer.new_wrapped(data))
        pad.send_event(Gst.Event.new_eos())
        pipeline.wait_for_end()
    assert hashlib.sha256(data).digest() in described()


def test_a_damaged_file_is_stored_with_a_warning():
    data = (INPUTS / "bvh/arm.bvh").read_bytes()[:60]
    Path("cut.bvh").write_bytes(data)
    with Pipeline(f"filesrc location=cut.bvh ! plugbvhdec exact=true ! {STORE}") as pipeline:
        assert "will not play" in pipeline.warning()
        pipeline.wait_for_end()
    assert hashlib.sha256(data).digest() in described()


@pytest.mark.parametrize("setting", ["stream-name=face", "input-rate=30/1"])
def test_a_setting_with_no_effect_is_named(setting):
    with Pipeline(f"{CSV} {setting} ! {STORE}") as pipeline:
        assert f"{setting.split('=')[0]} has no effect" in pipeline.warning()


@pytest.mark.parametrize(
    "line, cause",
    [
        (f"{BVH} ! mux. plugtestsrc num-buffers=9 ! mux. plumemux name=mux", "another input"),
        (f"{BVH} ! mux. {CSV} ! mux. plumemux name=mux", "another input"),
        (f"{BVH} ! c. {CSV} ! c. concat name=c ! mux.sample_0 plumemux name=mux", "a second came"),
        (f"{BVH} ! plumemux layout=plume", "layout=plume"),
        (f"{BVH} ! identity eos-after=2 ! plumemux", "ended after 0 of"),
        ("plugwavsrc location=a.wav exact=true num-buffers=0 ! plumemux", "ended before"),
        ("plugwavsrc location=a.wav exact=true num-buffers=2 ! plumemux", "ended after"),
        (
            f"filesrc location={INPUTS}/bvh/arm.bvh blocksize=100 num-buffers=2 ! queue"
            " ! plugbvhdec exact=true ! plumemux",
            "ended after 200 of",
        ),
        (
            f"filesrc location={INPUTS}/bvh/arm.bvh num-buffers=2 ! plugbvhdec exact=true"
            " ! plumemux",
            "ended after",
        ),
        (
            f"filesrc location={INPUTS}/csv/plain.csv ! c. filesrc location={INPUTS}/csv/plain.csv"
            " ! c. concat name=c ! plugcsvdec exact=true ! plumemux",
            "a second came",
        ),
        ("filesrc location=a.wav ! plugbvhdec exact=true ! plumemux", "for plugwavsrc"),
        (f"{BVH} encoding=nonsense ! plumemux", "nonsense"),
    ],
)
def test_what_would_lose_something_is_an_error(line, cause, launch, tmp_path):
    write_wav(tmp_path / "a.wav", 200_000)
    assert cause in launch(f"{line} ! filesink location=out.plm", status=1).stderr
    assert_unfinished(tmp_path / "out.plm")


def test_the_samples_cannot_be_trimmed(launch):
    assert "could not link" in launch(f"{BVH} ! plugtrim ! {STORE}", status=1).stderr


def test_only_an_exact_file_can_be_restored(launch):
    play("plugtestsrc num-buffers=9 ! plumemux ! filesink location=a.plm")
    assert "not an exact .plm" in launch(f"filesrc location=a.plm ! {RESTORE}", status=1).stderr
    assert Path("back").read_bytes() == b""


def test_restored_bytes_are_not_for_an_encoder(launch):
    play(f"{BVH} ! {STORE}")
    line = "filesrc location=out.plm ! plumedemux exact=true ! plugbvhenc ! fakesink"
    assert "leave exact out" in launch(line, status=1).stderr


@pytest.mark.parametrize("damage, cause", [("piece", "are lost"), ("hash", "SHA-256")])
def test_damage_is_an_error(damage, cause, launch, tmp_path):
    source = write_wav(tmp_path / "a.wav", 200_000).read_bytes()
    play(f"plugwavsrc location=a.wav exact=true ! {STORE}")
    data = Path("out.plm").read_bytes()
    if damage == "piece":
        data = data[:100_000] + bytes([data[100_000] ^ 1]) + data[100_001:]
    else:
        records = lz4.frame.decompress(data).replace(hashlib.sha256(source).digest(), bytes(32))
        data = lz4.frame.compress(records)
    Path("out.plm").write_bytes(data)

    assert cause in launch(f"filesrc location=out.plm ! {RESTORE}", status=1).stderr
    assert len(Path("back").read_bytes()) < len(source)
