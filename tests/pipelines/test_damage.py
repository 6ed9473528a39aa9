"""Damage, streams from a later version and the date, through the command and the elements."""

import csv
import re
import struct
from datetime import datetime, timedelta, timezone
from pathlib import Path

import lz4.frame
import numpy as np
import plume
import pytest
from network import wait_for
from reference.container import END_MARK, FRAME_HEADER, File
from reference.header import Frame, Gap
from reference.wire import Message
from takes import info, read_rows, read_wav, streams, write_body, write_table, write_wav
from test_golden import listen

GOLDEN = Path(__file__).resolve().parents[1] / "golden" / "files"
SECOND = 10**9
RATE = 8000
DATE = datetime(2024, 5, 6, 7, 8, 9, 250000, timezone.utc)


def jaw(time):
    return 0.5 + 0.4 * np.sin(time)


@pytest.fixture
def in_chunks(plug, launch):
    """Converts files of one stream each, in chunks of 10 s: shorter than the command's."""

    def convert(*inputs, output):
        plug("convert", *inputs, "--lossless", "--force", "-o", "long.plm")
        coder = f"plugcurvefit chunk-duration={10 * SECOND} tolerance=0.001 distance-tolerance=1e-4"
        pads = (f"plug_{number}" for number in range(len(inputs)))
        launch(
            "filesrc location=long.plm ! plumedemux name=in plumemux name=out"
            f" ! filesink location={output} "
            + " ".join(f"in.{pad} ! queue ! plugdec ! {coder} ! out.{pad}" for pad in pads)
        )

    return convert


@pytest.fixture
def face(in_chunks, tmp_path):
    """40 s at 20 Hz, in four chunks."""
    time = np.arange(800) / 20
    write_table(tmp_path / "face.csv", time=time, JawOpen=jaw(time), JawLeft=time / 40)
    in_chunks("face.csv", output="face.plm")
    return (tmp_path / "face.plm").read_bytes()


def block_at(data, seconds, kind="plug.Packet", setup=0):
    """The offset of the block with the last such record that begins by then."""
    return [
        offset
        for offset, record in File(data).records
        if record.type == kind
        and record.time <= seconds * SECOND
        and (kind != "plug.Packet" or Message(record.payload).get(1, 0) == setup)
    ][-1]


def changed(data, at):
    return data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :]


def without_index(data):
    return data[: -8 - int.from_bytes(data[-4:], "little")]


def lost(plug, path):
    return {
        stream["name"]: [(span["start_ns"], span.get("end_ns")) for span in stream["lost"]]
        for stream in info(plug, path)["streams"]
        if "lost" in stream
    }


def measured(path):
    """The times of a table's rows that have a face, each of which must be the right one."""
    headings, *rows = read_rows(path)
    column = headings.index("JawOpen")
    found = np.array([(float(row[0]), float(row[column])) for row in rows if row[column]])
    assert np.abs(found[:, 1] - jaw(found[:, 0])).max() < 0.002
    return found[:, 0]


def demuxed(path, pushed):
    feed = " ! queue" if pushed else ""
    pipeline, listeners = listen(f'filesrc location="{path}"{feed} ! plumedemux name=source')
    with pipeline:
        wait_for(lambda: "plug_0" in listeners and listeners["plug_0"].has_ended)
    items = listeners["plug_0"].items
    times = [item.time for item in items if isinstance(item, Frame)]
    return times, [(item.time, item.duration) for item in items if isinstance(item, Gap)]


@pytest.mark.parametrize(
    ("start", "has_index"), [(0, True), (10, True), (30, True), (0, False), (10, False)]
)
def test_a_lost_chunk_is_a_gap_in_every_copy(plug, tmp_path, face, start, has_index):
    damaged = changed(face, block_at(face, start) + 30)
    (tmp_path / "bad.plm").write_bytes(damaged if has_index else without_index(damaged))
    span = (start * SECOND, (start + 10) * SECOND)
    kept = [time for time in np.arange(800) / 20 if not start <= time < start + 10]
    assert lost(plug, "bad.plm") == {"face": [span]}

    copies = {"plain": [], "copy": ["--copy"], "coded": ["--tolerance", "0.0005"]}
    for name, options in copies.items():
        last_line = plug("convert", "bad.plm", *options, "-o", f"{name}.plm").stdout
        assert re.search(rf"lost: face from {start}(\.0+)? s to {start + 10}(\.0+)? s$", last_line)
        assert info(plug, f"{name}.plm")["complete"]
    for name in ["bad", *copies]:
        plug("convert", f"{name}.plm", "--rate", "20", "-o", f"{name}.csv")
        assert measured(tmp_path / f"{name}.csv") == pytest.approx(kept)
        for pushed in (False, True):
            times, gaps = demuxed(tmp_path / f"{name}.plm", pushed)
            assert np.divide(times, SECOND) == pytest.approx(kept)
            # Coding again puts the gap within a chunk, whose times may move by 5 µs.
            slack = 5000 if name == "coded" else 0
            assert gaps == [pytest.approx((span[0], 10 * SECOND), abs=slack)]


def test_a_batch_says_what_each_file_lost(plug, tmp_path, face):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "bad.plm").write_bytes(changed(face, block_at(face, 10) + 30))
    assert "lost: face from 10" in plug("convert", "in", "--out-dir", "out").stdout.splitlines()[0]


def test_plumes_layout_keeps_a_gap(plug, in_chunks, tmp_path):
    write_body(tmp_path / "body.bvh", seconds=40, rate=10)
    plug("convert", "body.bvh", "--layout", "plume", "-o", "frames.plm")
    in_chunks("body.bvh", output="curves.plm")
    for name, kind in (("frames", "plume.sample.unity.Frame"), ("curves", "plug.Packet")):
        data = (tmp_path / f"{name}.plm").read_bytes()
        (tmp_path / "bad.plm").write_bytes(changed(data, block_at(data, 15, kind) + 30))
        for options in (["--copy"], [], ["--layout", "plume"]):
            plug("convert", "bad.plm", *options, "--force", "-o", "out.plm")
            times, gaps = demuxed(tmp_path / "out.plm", False)
            assert np.divide(times, SECOND / 10).round().tolist() == [*range(100), *range(200, 400)]
            ((start, duration),) = gaps
            assert 9.89 < start / SECOND < 10.01
            assert (start + duration) / SECOND == pytest.approx(20, abs=0.001)


@pytest.mark.parametrize("codec", ["pcm", "flac", "opus"])
def test_audio_keeps_its_time_and_a_hole_is_silence(plug, tmp_path, codec):
    time = np.arange(8 * RATE) / RATE
    sound = (12000 * np.sin(2 * np.pi * (150 * time + 20 * time**2))).astype("<i2")
    write_wav(tmp_path / "voice.wav", sound.tobytes())
    plug("convert", "voice.wav", "--audio-codec", codec, "-o", "voice.plm", "-o", "source.wav")
    plug("convert", "voice.plm", "-o", "whole.wav")
    rate, _, bits, whole = read_wav(tmp_path / "whole.wav")
    kind = "<i2" if bits == 16 else "<f4"
    whole = np.frombuffer(whole, kind).astype(float)
    data = (tmp_path / "voice.plm").read_bytes()
    first, middle, later, last = (block_at(data, seconds) + 30 for seconds in (0, 3, 5.5, 8))
    damages = {
        "first": changed(data, first),
        "middle": changed(data, middle),
        "last": changed(data, last),
        "removed": data[:middle] + data[later:],
        "repeated": data[:later] + data[middle:],
    }
    for name, damaged in damages.items():
        (tmp_path / f"{name}.plm").write_bytes(damaged)
        plug("convert", f"{name}.plm", "-o", f"{name}.wav")
        found = np.frombuffer(read_wav(tmp_path / f"{name}.wav")[3], kind).astype(float)
        assert len(found) == len(whole), name
        expected, is_exact = whole.copy(), np.ones(len(whole), bool)
        spans = lost(plug, f"{name}.plm").get("voice", [])
        assert len(spans) == (name != "repeated")
        for span in spans:
            start, end = (round(edge * rate / SECOND) for edge in span)
            expected[start:end] = 0
            # An Opus decoder takes a moment to settle.
            is_exact[end : end + rate // 5] = codec != "opus"
        limit = np.abs(whole).max() / 20 if codec == "opus" else 0
        assert np.abs(found - expected)[is_exact].max() <= limit, name


def test_a_cut_costs_only_the_chunk_that_it_falls_in(plug, tmp_path, face):
    (tmp_path / "cut.plm").write_bytes(face[: block_at(face, 30) + 30])
    assert "lost: face anything after 30" in plug("convert", "cut.plm", "-o", "out.csv").stdout
    assert len(measured(tmp_path / "out.csv")) == 600


def test_a_real_take_survives_a_cut_of_200_bytes(plug, tmp_path, corpus):
    plug("convert", corpus / "face" / "mobu_S88-001.csv", "-o", "whole.plm")
    (tmp_path / "cut.plm").write_bytes((tmp_path / "whole.plm").read_bytes()[:-200])
    plug("convert", "cut.plm", "-o", "out.plm")
    plug("compare", "whole.plm", "out.plm")


def test_spare_setups_leave_real_faces_within_their_size_target(plug, tmp_path, corpus):
    """Of the benchmarks' targets, this is the one with the least to spare."""
    with open(corpus / "peers.csv", encoding="utf-8") as file:
        peers = [row for row in csv.DictReader(file) if row["tolerance"] == "0.005"]
    size = 0
    for peer in peers:
        clip = corpus / "face" / peer["file"]
        plug("convert", clip, "--tolerance=0.005", "--force", "-o", "a.plm")
        size += (tmp_path / "a.plm").stat().st_size
    assert 0 < 2.5 * size <= sum(int(peer["acl_xz_bytes"]) for peer in peers)


@pytest.mark.parametrize("output", ["out.plm", "out.csv"])
def test_the_command_fails_if_nothing_is_left(plug, tmp_path, face, output):
    for size in (30, block_at(face, 0) + 30):
        (tmp_path / "cut.plm").write_bytes(face[:size])
        plug("convert", "cut.plm", "-o", output, status=1)
        assert not (tmp_path / output).exists()


@pytest.mark.parametrize("has_index", [True, False])
def test_a_take_whose_top_is_zeroed_is_read(plug, launch, in_chunks, tmp_path, has_index):
    write_body(tmp_path / "body.bvh", seconds=30)
    in_chunks("body.bvh", output="whole.plm")
    data = (tmp_path / "whole.plm").read_bytes()
    assert block_at(data, 0) < 512 < block_at(data, 10)
    (tmp_path / "take").write_bytes(bytes(512) + (data if has_index else without_index(data))[512:])
    plug("convert", "take", "-o", "out.plm")
    assert [name for _, name, _ in plume.samples(tmp_path / "out.plm")][0].endswith("Metadata")
    for name, pushed in (("take", False), ("take", True), ("out.plm", False)):
        times, gaps = demuxed(tmp_path / name, pushed)
        assert (len(times), times[0], gaps) == (1000, 10 * SECOND, [(0, 10 * SECOND)])
    launch("filesrc location=take ! typefind ! plumedemux ! fakesink")


def packed(records):
    frame = lz4.frame.compress(
        b"".join(records), block_linked=False, block_checksum=True, store_size=False
    )
    assert frame.startswith(FRAME_HEADER) and frame.endswith(END_MARK)
    return frame


def from_later_version(data, setup):
    """That stream gets encoding 99, and fields that this version does not know."""
    records = []
    for _, (time, name, payload) in File(data).records:
        if name in ("plug.Stream", "plug.Packet") and Message(payload).get(1, 0) == setup:
            payload += plume.message((3, 99)) if name == "plug.Stream" else b""
            payload += plume.message((50, struct.pack("<Q", 7)))
        records.append(plume.record(time, name, payload))
    return packed(records)


def later_packets(path):
    records = [(time, name, dict(plume.fields(data))) for time, name, data in plume.samples(path)]
    ours = [(time, name, fields) for time, name, fields in records if 50 in fields]
    for _, _, fields in ours:
        fields.pop(1, None)
    return ours[:1] + [record for record in ours if record[1] == "plug.Packet"]


def test_an_unknown_encoding_is_skipped_and_copies_keep_it(plug, launch, in_chunks, tmp_path, face):
    write_body(tmp_path / "body.bvh", seconds=40, rate=10)
    in_chunks("body.bvh", "face.csv", output="both.plm")
    data = (tmp_path / "both.plm").read_bytes()
    setups = [record for _, record in File(data).records if record.type == "plug.Stream"]
    assert {Message(setup.payload).get(12) for setup in setups} == {1}
    (tmp_path / "later.plm").write_bytes(from_later_version(data, 0))
    original = later_packets(tmp_path / "later.plm")
    assert len(original) == 5

    assert streams(plug, "later.plm")["body"]["kind"] == "unknown"
    warning = plug("convert", "later.plm", "-o", "face.csv", "--force").stderr
    assert 'animation "body" has the unknown encoding 99' in warning and "left out" in warning
    assert len(measured(tmp_path / "face.csv")) == 800
    assert "left out" in plug("convert", "later.plm", "--start", "5", "-o", "cut.plm").stderr

    plug("convert", "later.plm", "-o", "plain.plm")
    plug("convert", "later.plm", "--copy", "-o", "copy.plm")
    launch(
        "filesrc location=later.plm ! plumedemux name=in plumemux name=out"
        " ! filesink location=remuxed.plm in.plug_1 ! queue ! out.plug_0"
        " in.unknown_0 ! queue ! out.unknown_0"
    )
    for name in ("plain", "copy", "remuxed"):
        assert later_packets(tmp_path / f"{name}.plm") == original
        assert streams(plug, f"{name}.plm")["face"]["frames"] == 800


def date_of(path):
    _, name, metadata = plume.samples(path)[0]
    assert name == "plume.sample.RecordMetadata"
    stamp = dict(plume.fields(plume.find(metadata, 2)))
    whole = datetime.fromtimestamp(stamp.get(1, 0), timezone.utc)
    return whole + timedelta(microseconds=stamp.get(2, 0) // 1000)


def test_the_date_is_kept_and_a_trim_moves_it_with_time_0(plug, launch, tmp_path, face):
    (tmp_path / "in").mkdir()
    launch(
        "filesrc location=face.plm ! plumedemux"
        f" ! plumemux start-time={round(DATE.timestamp() * 1e6)} ! filesink location=in/take.plm"
    )
    data = (tmp_path / "in" / "take.plm").read_bytes()
    (tmp_path / "bad.plm").write_bytes(changed(data, 20))
    assert info(plug, "in/take.plm")["date"] == "2024-05-06T07:08:09.250000Z"
    assert "2024-05-06T07:08:09" in plug("info", "in/take.plm").stdout
    assert "date" not in info(plug, "face.plm")

    edits = ["", "--copy", "--select JawOpen", "--rate 10", "--layout plume", "--end 5"]
    for options in [*edits, "--start 12.5"]:
        plug("convert", "in/take.plm", *options.split(), "--force", "-o", "out.plm")
        moved = timedelta(seconds=0 if options in edits else 12.5)
        assert date_of(tmp_path / "out.plm") == DATE + moved, options
    plug("convert", "bad.plm", "-o", "repaired.plm")
    plug("convert", "in", "--out-dir", "archive")
    launch(
        "filesrc location=in/take.plm ! plumedemux ! plugdec ! plugcurvefit ! plumemux"
        " ! filesink location=remuxed.plm"
    )
    for name in ("repaired.plm", "archive/take.plm", "remuxed.plm"):
        assert date_of(tmp_path / name) == DATE, name
    launch(
        f"filesrc location=in/take.plm ! plumedemux ! plugtrim start={3 * SECOND} ! plumemux"
        " ! filesink location=trimmed.plm"
    )
    assert date_of(tmp_path / "trimmed.plm") == DATE + timedelta(seconds=3)


def without_block(data, offset):
    size = int.from_bytes(data[offset : offset + 4], "little") & 0x7FFFFFFF
    return data[:offset] + data[offset + size + 8 :]


@pytest.mark.parametrize("has_index", [True, False])
@pytest.mark.parametrize("layout", ["plug", "plume"])
def test_a_block_removed_at_its_edges_is_a_gap(plug, in_chunks, tmp_path, layout, has_index):
    write_body(tmp_path / "body.bvh", seconds=40, rate=10)
    if layout == "plug":
        in_chunks("body.bvh", output="body.plm")
    else:
        plug("convert", "body.bvh", "--layout", layout, "-o", "body.plm")
    data = (tmp_path / "body.plm").read_bytes()
    kind = "plug.Packet" if layout == "plug" else "plume.sample.unity.Frame"
    damaged = without_block(data, block_at(data, 15, kind))
    (tmp_path / "bad.plm").write_bytes(damaged if has_index else without_index(damaged))

    assert "lost: " in plug("convert", "bad.plm", "-o", "plain.plm").stdout
    plug("convert", "bad.plm", "--copy", "-o", "copy.plm")
    for name, pushed in (("bad", False), ("bad", True), ("plain", False), ("copy", False)):
        times, gaps = demuxed(tmp_path / f"{name}.plm", pushed)
        assert np.divide(times, SECOND / 10).round().tolist() == [*range(100), *range(200, 400)]
        ((start, duration),) = gaps
        assert 9.89 < start / SECOND < 10.01
        assert (start + duration) / SECOND == pytest.approx(20, abs=0.001)


@pytest.mark.parametrize("has_top", [True, False])
def test_a_spare_setup_shows_that_the_first_block_was_removed(plug, tmp_path, face, has_top):
    start = block_at(face, 0) if has_top else len(FRAME_HEADER)
    (tmp_path / "bad.plm").write_bytes(without_index(face[:start] + face[block_at(face, 10) :]))
    assert lost(plug, "bad.plm") == {"face": [(0, 10 * SECOND)]}
    plug("convert", "bad.plm", "-o", "copy.plm")
    for name, pushed in (("bad", False), ("bad", True), ("copy", False)):
        assert demuxed(tmp_path / f"{name}.plm", pushed)[1] == [(0, 10 * SECOND)]


def test_a_hole_in_one_stream_may_hold_the_start_or_end_of_another(plug, in_chunks, tmp_path, face):
    for name, time in (("early", np.arange(400) / 20), ("late", np.arange(200, 800) / 20)):
        write_table(tmp_path / f"{name}.csv", time=time, JawOpen=jaw(time))
    in_chunks("face.csv", "early.csv", "late.csv", output="all.plm")
    data = (tmp_path / "all.plm").read_bytes()
    damaged = data[: block_at(data, 10)] + data[block_at(data, 20) :]
    (tmp_path / "bad.plm").write_bytes(without_index(damaged))
    found = lost(plug, "bad.plm")
    assert found["face"] == [(10 * SECOND, 20 * SECOND)]
    assert found["early"] == [(10 * SECOND, None)]
    assert found["late"][0][0] <= 10 * SECOND and found["late"][0][1] == 20 * SECOND


@pytest.mark.parametrize("pushed", [False, True])
@pytest.mark.parametrize("layout", ["plug", "plume"])
def test_the_index_shows_that_the_last_block_was_removed(plug, tmp_path, layout, pushed):
    write_body(tmp_path / "body.bvh", seconds=40, rate=10)
    plug("convert", "body.bvh", "--layout", layout, "-o", "body.plm")
    data = (tmp_path / "body.plm").read_bytes()
    kind = "plug.Packet" if layout == "plug" else "plume.sample.unity.Frame"
    (tmp_path / "bad.plm").write_bytes(without_block(data, block_at(data, 39, kind)))
    times, ((start, duration),) = demuxed(tmp_path / "bad.plm", pushed)
    assert start - times[-1] <= SECOND / 10 and (start + duration) / SECOND >= 39.89


def test_a_repeated_block_that_begins_with_a_sample_is_skipped(plug, tmp_path):
    """Older files have their first packets in the block that opens them."""
    data = (GOLDEN / "audio-pcm.plm").read_bytes()
    start = len(FRAME_HEADER)
    end = start + len(data) - len(without_block(data, start))
    (tmp_path / "bad.plm").write_bytes(data[:end] + data[start:])
    assert "twice" in plug("convert", "bad.plm", "--copy", "-o", "copy.plm").stderr
    assert [record.payload for _, record in File((tmp_path / "copy.plm").read_bytes()).records] == [
        record.payload for _, record in File(data).records
    ]


@pytest.mark.parametrize("edit", [["--start", "1"], ["--rate", "10"], ["--layout", "plume"]])
def test_an_edit_of_nothing_fails_and_says_why(plug, tmp_path, face, edit):
    (tmp_path / "cut.plm").write_bytes(face[:30])
    assert "nothing is left" in plug("convert", "cut.plm", *edit, "-o", "a.plm", status=1).stderr


def test_a_cut_of_an_empty_recording_fails(plug, launch, tmp_path):
    launch("fakesrc num-buffers=0 ! mux.sample_0 plumemux name=mux ! filesink location=empty.plm")
    assert not streams(plug, "empty.plm")
    plug("convert", "empty.plm", "--start", "1", "-o", "a.plm", status=1)
    assert not (tmp_path / "a.plm").exists()


def test_an_older_index_that_has_moved_still_gives_the_setups(plug, tmp_path):
    data = (GOLDEN / "blocks.plm").read_bytes()
    (tmp_path / "bad.plm").write_bytes(data[:20] + data[30:])
    (tmp_path / "same-place.plm").write_bytes(changed(data, 20))
    whole = streams(plug, GOLDEN / "blocks.plm")
    assert whole and streams(plug, "bad.plm").keys() == whole.keys()
    assert lost(plug, "bad.plm") == lost(plug, "same-place.plm") != {}
