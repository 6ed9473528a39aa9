#!/usr/bin/python3
"""Makes new golden files, each with its listing. It never replaces one.

    make.py [--folder FOLDER] NAME...
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Callable

import lz4.frame
import motion
import recordings
import sounds
import texts
from motion import Document
from reference import container, listing

LOSSLESS = "tolerance=0 distance-tolerance=0"
ONE_CHUNK = "plugcurvefit chunk-duration=9000000000"
FAST = f"{ONE_CHUNK} effort=fast"
SHORT_CHUNKS = "plugcurvefit chunk-duration=250000000"
OPUS = "audioconvert ! opusenc bitrate=16000"

# Z is up, positions are added to the OFFSET, and the angles wrap, wind and change branch.
SPIN = """HIERARCHY
ROOT Hips { OFFSET 0 0 90 CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
JOINT Head { OFFSET 0 0 80 CHANNELS 1 Yrotation End Site { OFFSET 0 0 10 } }
JOINT Foot { OFFSET 0 0 -90 CHANNELS 0 End Site { OFFSET 0 -15 0 } } }
MOTION
Frames: 4
Frame Time: 0.04
0 0 0 170 10 20 710
1 2 0.5 -175 10 20 730
2 4 1 10 170 200 370
3 6 0 -170 10 20 10
"""


def launch(line: str) -> None:
    subprocess.run(["gst-launch-1.0", "-q", *line.split()], check=True)


def source(*documents: Document) -> str:
    """The start of a pipeline that plays one document after another."""
    branches = ""
    for number, document in enumerate(documents):
        Path(f"take{number}.json").write_text(json.dumps(document))
        branches += f"filesrc location=take{number}.json ! plugjsondec ! all. "
    return branches + "concat name=all"


def tone(count: int, rate: int, channels: int = 1, width: int = 2) -> str:
    recordings.write_wav(Path("voice.wav"), count, rate, channels, width)
    return "filesrc location=voice.wav ! wavparse"


def mux(**branches: str) -> bytes:
    links = " ".join(f"{branch} ! mux.{pad}" for pad, branch in branches.items())
    launch(f"plumemux name=mux ! filesink location=out.plm {links}")
    return Path("out.plm").read_bytes()


def coded(coder: str, *documents: Document) -> bytes:
    return mux(plug_0=f"{source(*documents)} ! {coder}")


def stamped() -> bytes:
    """Audio with a time reference of 10:00:00."""
    line = f"gst-launch-1.0 -q {tone(400, 8000)} ! plugwavenc time-reference={36000 * 10**9}"
    subprocess.run([*line.split(), "!", "filesink", "location=stamped.wav"], check=True)
    return mux(audio_0="plugwavsrc location=stamped.wav")


def early_flac(channels: int, mask: int) -> bytes:
    """Channel N holds the value N. It takes GStreamer 1.22 to make these."""
    Path("in.raw").write_bytes(b"".join(bytes([n, 0]) for n in range(channels)) * 5000)
    caps = f"audio/x-raw,channels={channels},channel-mask=(bitmask){mask:#x}"
    parse = f"rawaudioparse sample-rate=8000 num-channels={channels}"
    return mux(audio_0=f"filesrc location=in.raw ! {parse} ! capssetter caps={caps} ! flacenc")


def convert(name: str, content: bytes, *options: str) -> bytes:
    Path(name).write_bytes(content)
    subprocess.run(["plug", "convert", name, *options, "-o", "out.plm"], check=True)
    return Path("out.plm").read_bytes()


def in_unit(bvh: str, unit: str) -> bytes:
    Path("in.bvh").write_text(bvh)
    return mux(plug_0=f"filesrc location=in.bvh ! plugbvhdec unit={unit}")


def exact(name: str, content: bytes, *options: str) -> bytes:
    Path(name).write_bytes(content)
    Path(name).chmod(0o640)
    os.utime(name, ns=(0, 1_600_000_000_250_000_000))
    subprocess.run(["plug", "convert", name, "--exact", *options, "-o", "out.plm"], check=True)
    return Path("out.plm").read_bytes()


def archived() -> bytes:
    Path("archive").mkdir()
    Path("archive/t1.json").write_text(json.dumps(motion.jaw(3)))
    Path("archive/t1.tsv").write_text("time\tlevel\n0\t0.25\n0.05\t0.5\n")
    for path in Path("archive").iterdir():
        path.chmod(0o640)
        os.utime(path, ns=(0, 1_600_000_000_250_000_000))
    subprocess.run(["plug", "convert", "archive", "--out-dir", "small"], check=True)
    return Path("small/t1.plm").read_bytes()


def cut_opus() -> bytes:
    whole = mux(audio_0=f"{tone(5000, 48_000)} ! {OPUS}")
    Path("out.plm").unlink()
    return convert("in.plm", whole, "--start", "0.04", "--end", "0.08")


def cut_joints() -> bytes:
    whole = coded(ONE_CHUNK, motion.limb(60))
    Path("out.plm").unlink()
    return convert("in.plm", whole, "--start", "0.3", "--end", "1.5")


def blocks() -> bytes:
    Path("samples.plm").write_bytes(recordings.oversized())
    return mux(
        plug_0=f"{source(motion.jaw(24, rate=2))} ! plugdelta keyframe-interval=5000000000",
        audio_0=tone(96_000, 8000),
        sample_0="filesrc location=samples.plm ! plumedemux name=in in.sample_0 ! queue",
    )


def block_offsets(data: bytes) -> list[int]:
    return sorted({offset for offset, _ in container.File(data).records})


def cut() -> bytes:
    data = blocks()
    return data[: block_offsets(data)[-1] + 20]


def spares() -> bytes:
    line = f"{source(motion.jaw(24, rate=4))} ! plugcurvefit chunk-duration=1000000000"
    launch(f"{line} ! plumemux start-time=1700000000250000 ! filesink location=out.plm")
    return Path("out.plm").read_bytes()


def mangled() -> bytes:
    """The top and the first chunk are zeroed, one block is repeated, and another is broken."""
    data = spares()
    at = block_offsets(data)
    return bytes(at[1] + 9) + data[at[1] + 9 : at[4]] + data[at[3] : at[4] + 9] + data[at[4] + 12 :]


def later_encoding() -> bytes:
    """The first of two streams has encoding 99."""
    first = source(motion.jaw(3))
    second = "filesrc location=take0.json ! plugjsondec ! plugcurvefit"
    data = mux(plug_0=first, plug_1=second)
    content = lz4.frame.decompress(data).replace(b"\x18\x02\x22", b"\x18\x63\x22", 1)
    return lz4.frame.compress(content, block_checksum=True, content_checksum=True)


def damaged() -> bytes:
    """The first block of the oversized record is lost."""
    data = bytearray(blocks())
    records = container.File(bytes(data)).records
    data[next(offset for offset, record in records if record.type == "example.Large") + 9] ^= 1
    return bytes(data)


def lost_frames(option: str) -> bytes:
    """A copy of a scene whose Frames at 10 s and 15 s are lost."""
    data = bytearray(convert("in.plm", recordings.slow_scene(), "--copy"))
    records = container.File(bytes(data)).records
    data[next(offset for offset, record in records if record.time == 15 * 10**9) + 9] ^= 1
    Path("out.plm").unlink()
    return convert("in.plm", bytes(data), option)


def capture(*branches: str, key: str = "", lost: tuple[int, ...] = ()) -> bytes:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        sink = f"plugudpsink host=127.0.0.1 port={receiver.getsockname()[1]} player-id=7"
        launch(" ".join(f"{each} ! {sink}" + (f" key={key}" if key else "") for each in branches))
        rows = []
        with suppress(BlockingIOError):
            while True:
                rows.append(receiver.recv(2048, socket.MSG_DONTWAIT).hex())
    rows = [row for number, row in enumerate(rows) if number not in lost]
    return "\n".join(([f"key {key}"] if key else []) + rows + [""]).encode()


RECIPES: dict[str, Callable[[], bytes]] = {
    "curves-methods.plm": lambda: coded(ONE_CHUNK, motion.methods()),
    "curves-prediction.plm": lambda: coded(ONE_CHUNK, motion.prediction()),
    "curves-skeleton.plm": lambda: coded(ONE_CHUNK, motion.skeleton(60)),
    "curves-patches.plm": lambda: coded(ONE_CHUNK, motion.tree()),
    "curves-not-finite.plm": lambda: coded("plugcurvefit", motion.not_finite()),
    "curves-lossless.plm": lambda: coded(f"plugcurvefit {LOSSLESS}", motion.puppet(12)),
    "curves-parents.plm": lambda: coded("plugcurvefit", motion.parents()),
    "curves-ntsc.plm": lambda: coded(SHORT_CHUNKS, motion.jaw(24, rate="30000/1001")),
    "curves-jitter.plm": lambda: coded("plugcurvefit", motion.jittered()),
    "curves-uneven.plm": lambda: coded(f"{ONE_CHUNK} {LOSSLESS}", motion.uneven()),
    "curves-gaps.plm": lambda: coded(ONE_CHUNK, motion.gaps()),
    "curves-gaps-only.plm": lambda: coded(SHORT_CHUNKS, motion.gaps()),
    "curves2-references.plm": lambda: coded(ONE_CHUNK, motion.echoes()),
    "curves2-scalars.plm": lambda: coded(ONE_CHUNK, motion.followers()),
    "curves2-floor.plm": lambda: coded(ONE_CHUNK, motion.face()),
    "curves2-joints.plm": lambda: coded(ONE_CHUNK, motion.limb(80, twist_lag=1)),
    "curves2-siblings.plm": lambda: coded(ONE_CHUNK, motion.wobble()),
    "curves2-swing.plm": lambda: coded(ONE_CHUNK, motion.windmill()),
    "curves2-jolts.plm": lambda: coded(ONE_CHUNK, motion.jolted()),
    "curves2-not-finite.plm": lambda: coded(ONE_CHUNK, motion.runaway()),
    "curves2-patches.plm": lambda: coded(FAST, motion.tree(39)),
    "curves2-cut.plm": cut_joints,
    "curves2-fast.plm": lambda: coded(FAST, motion.limb(40)),
    "delta.plm": lambda: coded("plugdelta", motion.puppet(24)),
    "delta-twist.plm": lambda: coded("plugdelta", motion.arm()),
    "delta-lossless.plm": lambda: coded(f"plugdelta {LOSSLESS}", motion.puppet(12)),
    "raw.plm": lambda: coded("identity", motion.not_finite()),
    "raw-gaps.plm": lambda: coded("identity", motion.gaps()),
    "header-described.plm": lambda: coded("plugcurvefit", motion.described()),
    "header-change.plm": lambda: coded("plugcurvefit", motion.jaw(6), motion.skeleton(4)),
    "header-bvh.plm": lambda: convert("in.bvh", SPIN.encode(), "--lossless"),
    "header-modelled.plm": lambda: coded("identity", motion.described(), motion.skeleton(2)),
    "header-modelled-bvh.plm": lambda: in_unit(SPIN, "0.0254"),
    "header-modelled-bytes.plm": lambda: coded("plugdelta", motion.jaw(2)),
    "audio-pcm.plm": lambda: mux(audio_0=tone(400, 44_100, channels=2, width=3)),
    "audio-flac.plm": lambda: mux(audio_0=f"{tone(5000, 16_000)} ! flacenc"),
    "audio-opus.plm": lambda: mux(audio_0=f"{tone(5000, 48_000)} ! {OPUS}"),
    "audio-opus-cut.plm": cut_opus,
    "audio-reference.plm": stamped,
    "audio-early-flac-7.plm": lambda: early_flac(7, 0x13F),
    "audio-early-flac-8.plm": lambda: early_flac(8, 0xC3F),
    "samples.plm": lambda: convert("in.plm", recordings.samples()),
    "scene-curves.plm": lambda: convert("in.plm", recordings.scene(), "--tolerance", "0.01"),
    "scene-edited.plm": lambda: convert(
        "in.plm", recordings.scene(), "--select", "Head", "--start", "0.05", "--lossless"
    ),
    "scene-columns.plm": lambda: convert("in.plm", recordings.varied_scene(), "--lossless"),
    "scene-native.plm": recordings.scene,
    "scene-layout.plm": lambda: convert(
        "in.json", json.dumps(motion.skeleton(5)).encode(), "--layout", "plume"
    ),
    "blocks.plm": blocks,
    "blocks-cut.plm": cut,
    "blocks-damaged.plm": damaged,
    "blocks-spares.plm": spares,
    "blocks-bare-index.plm": lambda: coded(SHORT_CHUNKS, motion.jaw(20)),
    "blocks-mangled.plm": mangled,
    "sources.plm": archived,
    "later-encoding.plm": later_encoding,
    "scene-gap.plm": lambda: convert(
        "in.json", json.dumps(motion.gaps()).encode(), "--layout", "plume"
    ),
    "scene-repeats.plm": lambda: convert(
        "in.json", json.dumps(motion.jaw(24, rate=2)).encode(), "--layout", "plume"
    ),
    "scene-loss.plm": lambda: lost_frames("--copy"),
    "scene-untracked.plm": lambda: lost_frames("--lossless"),
    "exact-notations.plm": lambda: exact("notations.csv", texts.notations()),
    "exact-commas.plm": lambda: exact("commas.csv", texts.commas()),
    "exact-hinges.plm": lambda: exact("hinges.bvh", texts.hinges(), "--unit", "0.01"),
    "exact-spare.plm": lambda: exact("noise.csv", texts.noise()),
    "exact-columns.plm": lambda: exact("scene.plm", recordings.odd_scene()),
    "exact-wav-8.plm": lambda: exact("8.wav", sounds.integers(1, 1, 1001)),
    "exact-wav-16.plm": lambda: exact("16.wav", sounds.integers(2, 2, 4200)),
    "exact-wav-24.plm": lambda: exact("24.wav", sounds.integers(9, 3, 101)),
    "exact-wav-32.plm": lambda: exact("32.wav", sounds.integers(2, 4, 200)),
    "exact-wav-float.plm": lambda: exact("float.wav", sounds.floats("f", 2**-130)),
    "exact-wav-double.plm": lambda: exact("double.wav", sounds.floats("d", 2**-1040)),
    "udp-raw-gaps.hex": lambda: capture(source(motion.gaps())),
    "udp-delta-loss.hex": lambda: capture(
        f"{source(motion.jaw(45))} ! plugdelta", lost=(7, 8, 9, *range(13, 25))
    ),
    "udp-curves-change.hex": lambda: capture(
        f"{source(motion.jaw(12), motion.skeleton(4))} ! {SHORT_CHUNKS}"
    ),
    "udp-pieces-signed.hex": lambda: capture(source(motion.wide()), key="golden"),
    "udp-voice.hex": lambda: capture(source(motion.jaw(3)), f"{tone(5000, 48_000)} ! {OPUS}"),
}


def make(path: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        Path(path.name).write_bytes(data := RECIPES[path.name]())
        text = listing.to_text(listing.of_path(Path(path.name)))
        os.chdir(path.parent)
    path.write_bytes(data)
    path.with_suffix(".txt").write_text(text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description="Makes new golden files.")
    parser.add_argument("--folder", type=Path, default=Path(__file__).with_name("files"))
    parser.add_argument("names", nargs="+", choices=RECIPES, metavar="NAME")
    arguments = parser.parse_args()
    paths = [arguments.folder.resolve() / name for name in arguments.names]
    for path in paths:
        if path.exists() or path.with_suffix(".txt").exists():
            sys.exit(f"{path} exists, and golden files are never remade: add one with a new name")
    for path in paths:
        make(path)


if __name__ == "__main__":
    main()
