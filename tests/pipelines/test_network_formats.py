"""The reference reader must agree with what Plug sends today, and with the specification."""

import re
from pathlib import Path

import pytest
from network import play
from reference import datagram, streams
from trackers import LOOPBACK, bound_socket

SPECIFICATION = Path(__file__).resolve().parents[2] / "docs" / "format-datagram.md"

HINGES = """HIERARCHY ROOT Hips { OFFSET 0 0 0 CHANNELS 3 Xposition Zrotation Xrotation
JOINT Knee { OFFSET 0 40 0 CHANNELS 1 Yrotation End Site { OFFSET 40 0 0 } } }
MOTION
Frames: 40
Frame Time: 0.04
""" + "".join(f"{i} {i * 7} {i * -3} {min(i, 20) * 11}\n" for i in range(40))


def test_the_dictionary_is_the_one_on_the_page():
    page = SPECIFICATION.read_text()
    values, ending = re.search(r"values:(.*?)ending:(.*?)```", page, re.DOTALL).groups()
    middle = re.search(r"\| (Root .*?) \|", page)[1].split()
    sides = re.search(r"each of: (.*?) \|", page)[1].split()
    bones = middle + [side + name for side in ("Left", "Right") for name in sides]
    keys = re.search(r"\| (timecode .*?) \|", page)[1].split()
    rows = [
        ("2\x12", 2, values.split(), ""),
        ("*\n", 16, bones, "\x1a\x0c"),
        ("B\n", 7, keys, "\x12"),
    ]
    entries = (
        tags[0] + chr(len(name) + more) + tags[1] + chr(len(name)) + name + end
        for tags, more, names, end in rows
        for name in names
    )
    assert "".join(entries).encode() + bytes.fromhex(ending) == datagram.dictionary()


@pytest.mark.parametrize(
    "source, settings",
    [
        ("plugtestsrc num-buffers=40", ""),
        ("plugtestsrc num-buffers=40", "tolerance=0 distance-tolerance=0"),
        ("plugtestsrc num-buffers=40 pattern=face", ""),
        ("filesrc location={} ! plugbvhdec unit=0.01", ""),
    ],
    ids=["avatar", "lossless", "face", "hinges"],
)
def test_the_specifications_suffice(source, settings, tmp_path):
    (tmp_path / "hinges.bvh").write_text(HINGES)
    with bound_socket() as udp:
        sender = play(
            f"{source.format(tmp_path / 'hinges.bvh')} ! plugdelta {settings} ! tee name=both"
            f" ! plugudpsink name=net host={LOOPBACK} port={udp.getsockname()[1]} sync=false"
            " async=false both. ! plugdec ! fakesink name=out async=false"
        )
        datagrams = [udp.recv(65536) for _ in range(sender.stat("packets"))]

    (packets,) = datagram.read(datagrams, key=None).values()
    kept = [number for number in range(40) if number % 3 != 1]
    _, *frames = streams.decode([packets[number] for number in kept])
    assert len(packets) == len(sender.out.buffers) == 40
    for number, frame in zip(kept, frames, strict=True):
        assert frame.values.tobytes() == sender.out.buffers[number]
        assert frame.time == pytest.approx(sender.out.times[number], abs=1e9 / 48_000)
