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

import motion
import recordings
from motion import Document
from reference import container, listing

LOSSLESS = "tolerance=0 distance-tolerance=0"
ONE_CHUNK = "plugcurvefit chunk-duration=9000000000"
SHORT_CHUNKS = "plugcurvefit chunk-duration=250000000"
OPUS = "audioconvert ! opusenc bitrate=16000"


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


def convert(name: str, content: bytes, *options: str) -> bytes:
    Path(name).write_bytes(content)
    subprocess.run(["plug", "convert", name, *options, "-o", "out.plm"], check=True)
    return Path("out.plm").read_bytes()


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


def damaged() -> bytes:
    """The first block of the oversized record is lost."""
    data = bytearray(blocks())
    records = container.File(bytes(data)).records
    data[next(offset for offset, record in records if record.type == "example.Large") + 9] ^= 1
    return bytes(data)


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
    "delta.plm": lambda: coded("plugdelta", motion.puppet(24)),
    "delta-twist.plm": lambda: coded("plugdelta", motion.arm()),
    "delta-lossless.plm": lambda: coded(f"plugdelta {LOSSLESS}", motion.puppet(12)),
    "raw.plm": lambda: coded("identity", motion.not_finite()),
    "raw-gaps.plm": lambda: coded("identity", motion.gaps()),
    "header-described.plm": lambda: coded("plugcurvefit", motion.described()),
    "header-change.plm": lambda: coded("plugcurvefit", motion.jaw(6), motion.skeleton(4)),
    "audio-pcm.plm": lambda: mux(audio_0=tone(400, 44_100, channels=2, width=3)),
    "audio-flac.plm": lambda: mux(audio_0=f"{tone(5000, 16_000)} ! flacenc"),
    "audio-opus.plm": lambda: mux(audio_0=f"{tone(5000, 48_000)} ! {OPUS}"),
    "samples.plm": lambda: convert("in.plm", recordings.samples()),
    "scene-curves.plm": lambda: convert("in.plm", recordings.scene(), "--tolerance", "0.01"),
    "scene-native.plm": recordings.scene,
    "scene-layout.plm": lambda: convert(
        "in.json", json.dumps(motion.skeleton(5)).encode(), "--layout", "plume"
    ),
    "blocks.plm": blocks,
    "blocks-cut.plm": cut,
    "blocks-damaged.plm": damaged,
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
