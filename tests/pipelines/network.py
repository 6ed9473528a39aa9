"""Pipelines run in this process, and an avatar app that shares no code with Plug."""

import struct
import threading
import time
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

Gst.init(None)

RECIPES = Path(__file__).resolve().parents[2] / "pipelines" / "recipes"
# A loaded machine can hold up a sender, so tests that count frames keep late ones.
LISTEN = "address=127.0.0.1 port=0 drop-late=false"


def wait_for(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.01)


def is_listening(port, pid="self"):
    tables = (Path(f"/proc/{pid}/net/{name}") for name in ("udp", "udp6"))
    rows = (row for table in tables if table.exists() for row in table.read_text().splitlines()[1:])
    return any(row.split()[1].endswith(f":{port:04X}") for row in rows)


class Stream:
    """All that passes a pad."""

    def __init__(self, pad):
        self.buffers, self.times, self.gaps, self.caps = [], [], [], []
        self.ended = threading.Event()
        pad.add_probe(Gst.PadProbeType.DATA_DOWNSTREAM, self.note)

    def note(self, pad, info):
        if info.type & Gst.PadProbeType.BUFFER:
            buffer = info.get_buffer()
            self.times.append(buffer.pts)
            self.buffers.append(buffer.extract_dup(0, buffer.get_size()))
        elif info.get_event().type == Gst.EventType.GAP:
            self.gaps.append(tuple(info.get_event().parse_gap()))
        elif info.get_event().type == Gst.EventType.CAPS:
            self.caps.append(info.get_event().parse_caps().get_structure(0).get_name())
        elif info.get_event().type == Gst.EventType.EOS:
            self.ended.set()
        return Gst.PadProbeReturn.OK


class Pipeline:
    """Watches the sink pad of the element called `out`, and the pads that `net` adds."""

    def __init__(self, line):
        self.bin = Gst.parse_launch(line)
        if not isinstance(self.bin, Gst.Pipeline):
            element, self.bin = self.bin, Gst.Pipeline()
            self.bin.add(element)
        self.net = self.bin.get_by_name("net")
        out = self.bin.get_by_name("out")
        self.out = out and Stream(out.get_static_pad("sink"))
        self.pads = {}
        if self.net:
            self.net.connect("pad-added", self.watch)

    def watch(self, element, pad):
        self.pads.setdefault(pad.get_name(), []).append(Stream(pad))

    def __enter__(self):
        self.bin.set_state(Gst.State.PLAYING)
        return self

    def __exit__(self, *exception):
        self.bin.set_state(Gst.State.NULL)

    @property
    def port(self):
        return self.net.get_property("port")

    def stat(self, name):
        return self.net.get_property("stats").get_value(name)

    def wait(self, kinds):
        message = self.bin.get_bus().timed_pop_filtered(60 * Gst.SECOND, kinds)
        assert message is not None
        return message

    def error(self):
        return self.wait(Gst.MessageType.ERROR).parse_error()[0].message

    def warning(self):
        return self.wait(Gst.MessageType.WARNING).parse_warning()[0].message

    def wait_for_end(self):
        message = self.wait(Gst.MessageType.EOS | Gst.MessageType.ERROR)
        assert message.type == Gst.MessageType.EOS, message.parse_error()

    def finish(self):
        self.bin.send_event(Gst.Event.new_eos())
        self.wait_for_end()


def play(line):
    with Pipeline(line) as pipeline:
        pipeline.wait_for_end()
    return pipeline


def avatar_values(number):
    """A pose that shows its number in the root's height and in the first shape."""
    root = [0.25, number / 64, 0, 0, 0, 0, 1, 1, 1, 1]
    return root + [0, 0.125, 0, 0.6, 0, 0, 0.8] * 20 + [number / 128] + [0.5] * 9


def avatar_packets(player, count, rate=60):
    """(seconds, packet) for each frame."""
    return [
        (i / rate, struct.pack("<BIf160f", player, i, i / rate, *avatar_values(i)))
        for i in range(count)
    ]
