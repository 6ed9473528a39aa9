"""Plug and the reference reader must both find in each golden file what its listing says."""

import re
import sys
from pathlib import Path

import lz4.frame
import numpy as np
import plume
import pytest
from network import LISTEN, Gst, Pipeline, wait_for
from reference import listing
from reference.container import File
from reference.header import Frame, Gap, Header
from reference.streams import Encoding, Packet, Setup
from takes import info, read_wav
from trackers import LOOPBACK, bound_socket

GOLDEN = Path(__file__).resolve().parents[1] / "golden"
EXACT = sorted((GOLDEN / "files").glob("exact-*.plm"))
FILES = [path for path in sorted((GOLDEN / "files").glob("*.plm")) if path not in EXACT]
CAPTURES = sorted((GOLDEN / "files").glob("*.hex"))
FILLER = "plug-filler"
MIRRORS = {
    "translation": ("position", (-1, 1, 1)),
    "rotation": ("rotation", (1, -1, -1, 1)),
    "scale": ("scale", (1, 1, 1)),
}
ENCODINGS = {
    "application/x-plug-curves": Encoding.CURVES,
    "application/x-plug-delta": Encoding.DELTA,
    "application/x-plug-raw": Encoding.RAW,
    "audio/x-raw": Encoding.PCM,
    "audio/x-flac": Encoding.FLAC,
    "audio/x-opus": Encoding.OPUS,
}


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def named(*names):
    return [GOLDEN / "files" / f"{name}.plm" for name in names]


# A writer of PLUME's layout adds items to their Frames.
UNTRACKED = named("scene-loss", "scene-untracked")


def expected(path):
    sections = path.with_suffix(".txt").read_text("utf-8").split("\n\n")
    return {title.strip("[]"): rows for title, *rows in map(str.splitlines, sections)}


def only(rows, *kinds):
    return [row for row in rows if row.split()[0] in kinds]


def without(rows, *kinds):
    return [row for row in rows if row.split()[0] not in kinds]


def content(buffer):
    return buffer.extract_dup(0, buffer.get_size())


def known(time):
    return None if time == Gst.CLOCK_TIME_NONE else time


class Listener:
    """Decodes what leaves a pad, and notes it in the reference reader's terms."""

    def __init__(self, pipeline, pad):
        self.pad, self.items, self.setup, self.has_ended = pad, [], None, False
        decoder = "plugdec" if pad.get_name().startswith("plug") else "identity"
        line = f"{decoder} ! fakesink name=sink async=false sync=false"
        branch = Gst.parse_bin_from_description(line, True)
        sink = branch.get_by_name("sink").get_static_pad("sink")
        sink.add_probe(Gst.PadProbeType.DATA_DOWNSTREAM, self.note)
        pipeline.add(branch)
        branch.sync_state_with_parent()
        pad.link(branch.get_static_pad("sink"))

    def note(self, _, probe):
        if probe.type & Gst.PadProbeType.BUFFER:
            self.note_buffer(probe.get_buffer())
        elif (event := probe.get_event()).type == Gst.EventType.CAPS:
            self.note_caps(event.parse_caps())
        elif event.type == Gst.EventType.GAP and not event.get_structure().has_field(FILLER):
            self.items.append(Gap(*map(known, event.parse_gap())))
        elif event.has_name("plug-time-reference"):
            self.setup.time_reference = event.get_structure().get_value("time")
        elif event.type == Gst.EventType.EOS:
            self.has_ended = True
        return Gst.PadProbeReturn.OK

    def note_caps(self, caps):
        fields, stored = caps.get_structure(0), self.pad.get_current_caps()
        self.setup = setup = Setup(ENCODINGS[stored.get_structure(0).get_name()])
        if fields.has_field("codec_data"):
            setup.header = Header(content(fields.get_value("codec_data")))
        elif self.pad.find_property("stream-name"):
            setup.name, setup.player_id = self.pad.get_properties("stream-name", "player-id")
            setup.rate, setup.channels = map(fields.get_value, ("rate", "channels"))
            setup.sample_format = fields.get_string("format") or ""
        # Python cannot get at these two types of value but through their text.
        if found := re.search(r"channel-mask=\(bitmask\)(\w+)", caps.to_string()):
            setup.channel_mask = int(found[1], 16)
        if found := re.search(r"streamheader=\(buffer\)<(.*?)>", caps.to_string()):
            setup.codec_headers = [bytes.fromhex(text) for text in found[1].split(",")]
        self.items.append(setup)

    def note_buffer(self, buffer):
        data = content(buffer)
        if self.setup.header:
            self.items.append(Frame(buffer.pts, np.frombuffer(data, np.uint32)))
        elif not buffer.has_flags(Gst.BufferFlags.HEADER):
            self.items.append(Packet(self.setup, buffer.pts, known(buffer.duration), data))

    def rows(self):
        return list(listing.lines(self.items))


def listen(line):
    """A pipeline, and a listener for each stream that its element `source` finds."""
    pipeline, listeners = Pipeline(line), {}

    def add(_, pad):
        if not pad.get_name().startswith(("sample", "unknown")):
            listeners[pad.get_name()] = Listener(pipeline.bin, pad)

    pipeline.bin.get_by_name("source").connect("pad-added", add)
    return pipeline, listeners


def demux(path):
    return listen(f'filesrc location="{path}" ! plumedemux name=source')


def streams_of(path):
    """Without their clips, which show in the length of the decoded sound."""
    sections = expected(path).items()
    return {name: without(rows, "clip") for name, rows in sections if name[-1].isdigit()}


def untimed(rows):
    """A receiver has its own timeline, and takes a pause in the test for a gap."""
    return [re.sub(r"^(frame|packet) \d+", r"\1", row) for row in without(rows, "gap")]


@each(FILES + EXACT + CAPTURES)
def test_the_reference_reader_gives_the_listing(path):
    assert listing.of_path(path) == expected(path)


def test_the_files_use_all_of_the_reference_reader(run, tmp_path):
    """So every feature that it knows is in some file."""
    tracer = sys.executable, "-B", "-m", "trace", "--count", "--missing", "--coverdir", tmp_path
    others = "--ignore-dir", Path(sys.base_prefix, "lib")
    run(*tracer, *others, "--module", "reference", *FILES, *EXACT, *CAPTURES, cwd=GOLDEN)
    reports = sorted(tmp_path.glob("reference.*.cover"))
    rows = ((report.stem, row) for report in reports for row in report.read_text().splitlines())
    assert len(reports) >= len(list(GOLDEN.glob("reference/[a-z]*.py")))
    assert [(module, row) for module, row in rows if row.startswith(">>>>>>")] == []


@each([path for path in FILES if streams_of(path)])
def test_the_elements_give_the_streams(path):
    pipeline, listeners = demux(path)
    with pipeline:
        wait_for(lambda: listeners.keys() == streams_of(path).keys())
        wait_for(lambda: all(listener.has_ended for listener in listeners.values()))
    assert {name: listener.rows() for name, listener in listeners.items()} == streams_of(path)


@each([path for path in FILES if "samples" in expected(path) and path not in UNTRACKED])
def test_the_elements_give_the_samples(path, launch, tmp_path):
    """A scene's Frames are taken apart and made again on the way."""
    (tmp_path / "in.plm").write_bytes(path.read_bytes())
    scene = " in.plug_0 ! queue ! out.plug_0" if path.stem.startswith("scene") else ""
    launch(
        "filesrc location=in.plm ! plumedemux name=in plumemux name=out layout=plume"
        f" ! filesink location=out.plm in.sample_0 ! queue ! out.sample_0{scene}"
    )
    samples = File((tmp_path / "out.plm").read_bytes()).samples
    assert list(listing.lines(samples)) == expected(path)["samples"]


@each(FILES)
def test_the_command_describes_the_file(path, plug):
    found = info(plug, path)
    rows = [f"complete {listing.quoted(found['complete'])}"]
    for source, details in zip(found.get("sources", []), found.get("source_details", [])):
        rows.append(f"source {listing.quoted(source['name'])} {source['sha256']}")
        if "format" in details:
            rows.append(f"format {listing.quoted(details['format'])}")
        rows += [f"gave {listing.quoted(name)}" for name in details.get("streams", [])]
        if "mode" in details:
            rows.append(f"modified {details['modified_us']} mode {details['mode']:o}")
    if found.get("options"):
        rows.append(f"options {listing.quoted(found['options'])}")
    assert rows == expected(path)["file"]


@each(EXACT)
def test_the_stored_file_comes_back(path, plug, tmp_path):
    rows = expected(path)["original"]
    plug("restore", path, "--out-dir", "back")
    (back,) = (tmp_path / "back").iterdir()
    data, status = back.read_bytes(), back.stat()
    data = data if "lz4-header <>" in rows else lz4.frame.decompress(data)
    assert rows[0].startswith(f"name {listing.quoted(back.name)} ")
    assert rows[1] == f"modified {status.st_mtime_ns // 1000} mode {status.st_mode & 0o777:o}"
    assert rows[-1] == f"content {listing.blob(data)}"


@each([path for path in FILES if path.stem.startswith("audio")])
def test_the_sound_lasts_as_long_as_its_packets(path, plug, tmp_path):
    plug("convert", path, "-o", "out.wav")
    rate, channels, bits, data = read_wav(tmp_path / "out.wav")
    duration = sum(int(row.split()[2]) for row in only(expected(path)["audio_0"], "packet"))
    assert len(data) * 8 / bits / channels == round(duration * rate / Gst.SECOND)


@each(named("scene-native", "scene-layout"))
def test_plumes_frames_give_the_poses(path):
    pipeline, listeners = demux(path)
    with pipeline:
        wait_for(lambda: "plug_0" in listeners and listeners["plug_0"].has_ended)
    frames = list(listing.frames_with_headers(listeners["plug_0"].items))
    assert len(frames) > 1
    for (header, frame), (time, scene) in zip(frames, plume.play(path), strict=True):
        assert frame.time == time
        for found in header.properties:
            if found.name in MIRRORS:
                part, signs = MIRRORS[found.name]
                pose = np.multiply(scene[header.nodes[found.node].id][part], signs)
                assert frame.values[found.place].view(np.float32).tolist() == pose.tolist()


@each(UNTRACKED)
@pytest.mark.parametrize("is_copied", [False, True])
def test_only_tracked_objects_are_active(path, is_copied, plug, tmp_path):
    """The two files hold the same scene, as Frames and as curves."""
    if is_copied:
        plug("convert", path, "--layout", "plume", "-o", path := tmp_path / "out.plm")
    pipeline, listeners = demux(path)
    with pipeline:
        wait_for(lambda: "plug_0" in listeners and listeners["plug_0"].has_ended)
    rows = []
    for header, frame in listing.frames_with_headers(listeners["plug_0"].items):
        flags = (found for found in header.properties if found.name == "active")
        hidden = {found.node for found in flags if not frame.values[found.place].any()}
        guids = sorted(node.id for place, node in enumerate(header.nodes) if place not in hidden)
        rows.append(" ".join([str(frame.time), *guids]))
    assert rows == expected(UNTRACKED[0])["tracked"]


@pytest.mark.parametrize("seconds", [2, 4.5, 5.5, 9.5, 11])
def test_the_index_leads_to_the_right_frames(seconds):
    (path,), start = named("blocks"), int(seconds * Gst.SECOND)
    line = f'filesrc location="{path}" ! plumedemux name=in in.plug_0 ! plugdec ! fakesink name=out'
    pipeline = Pipeline(line)
    pipeline.bin.set_state(Gst.State.PAUSED)
    pipeline.wait(Gst.MessageType.ASYNC_DONE)
    before = len(pipeline.out.times)
    flags = Gst.SeekFlags.FLUSH | Gst.SeekFlags.ACCURATE
    assert pipeline.bin.seek_simple(Gst.Format.TIME, flags, start)
    with pipeline:
        pipeline.wait_for_end()
    values = (np.frombuffer(data, np.uint32) for data in pipeline.out.buffers)
    found = list(listing.lines(map(Frame, pipeline.out.times, values)))[before:]
    frames = only(expected(path)["plug_0"], "frame")
    assert found == [row for row in frames if int(row.split()[1]) >= start]


@each(CAPTURES)
def test_the_receiver_gives_the_streams(path):
    datagrams, key = listing.parse_capture(path.read_text("utf-8"))
    pipeline, listeners = listen(
        f"plugroomsrc name=source {LISTEN} timeout=0" + (f" key={key}" if key else "")
    )
    source = pipeline.bin.get_by_name("source")
    with pipeline, bound_socket() as udp:
        for datagram in datagrams:
            udp.sendto(datagram, (LOOPBACK, source.get_property("port")))
        wait_for(lambda: source.get_property("stats").get_value("packets") == len(datagrams))
        source.send_event(Gst.Event.new_eos())
        wait_for(lambda: listeners.keys() == streams_of(path).keys())
        wait_for(lambda: all(listener.has_ended for listener in listeners.values()))
    for name, rows in streams_of(path).items():
        # Datagrams carry only the first of Opus's headers, and the receiver makes up the second.
        del listeners[name].setup.codec_headers[1:]
        assert untimed(listeners[name].rows()) == untimed(rows)


def test_the_maker_replaces_nothing(run, tmp_path):
    command = sys.executable, "-B", GOLDEN / "make.py", "--folder", tmp_path, "raw.plm"
    run(*command)
    assert listing.of_path(tmp_path / "raw.plm") == expected(tmp_path / "raw.plm")
    (tmp_path / "raw.plm").write_bytes(b"kept")
    assert "never remade" in run(*command, status=1).stderr
    assert (tmp_path / "raw.plm").read_bytes() == b"kept"
