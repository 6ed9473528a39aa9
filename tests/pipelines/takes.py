"""Small takes for the command's tests, written and read without any of Plug's code."""

import csv
import json
import struct

import numpy as np

SKELETON = """HIERARCHY
ROOT Hips
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Spine
  {
    OFFSET 0 40 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 0 40 0
    }
  }
}
MOTION
"""

# The format tag and the bytes of a sample.
WAV_FORMATS = {"u8": (1, 1), "s16": (1, 2), "s24": (1, 3), "s32": (1, 4), "f32": (3, 4)}


def write_body(path, seconds=2, rate=50, speed=10):
    """The hips walk along X at `speed` cm/s and lean about Z. Returns the rows."""
    t = np.arange(round(seconds * rate)) / rate
    rows = np.zeros((len(t), 9))
    rows[:, 0], rows[:, 1] = speed * t, 90
    rows[:, 3], rows[:, 7] = 20 * np.sin(3 * t), 30 * np.sin(2 * t)
    lines = [" ".join(f"{value:.5f}" for value in row) for row in rows]
    path.write_text(f"{SKELETON}Frames: {len(t)}\nFrame Time: {1 / rate}\n" + "\n".join(lines))
    return rows


def read_body(path):
    return np.loadtxt(path.read_text().split("Frame Time:")[1].splitlines()[1:], ndmin=2)


def write_table(path, **columns):
    rows = zip(*columns.values())
    lines = [",".join(columns)] + [",".join(f"{value:.6f}" for value in row) for row in rows]
    path.write_text("\n".join(lines) + "\n")
    return columns


def write_face(path, seconds=2, rate=50):
    t = np.arange(round(seconds * rate)) / rate
    return write_table(path, time=t, JawOpen=0.5 + 0.4 * np.sin(5 * t), EyeBlinkLeft=t / seconds)


def read_rows(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file, skipinitialspace=True))


def read_table(path):
    heading, *rows = read_rows(path)
    values = np.array([[float(cell or "nan") for cell in row] for row in rows])
    return dict(zip(heading, values.T))


def write_wav(path, data, kind="s16", rate=8000, channels=1, speakers=None):
    """`speakers` is the channel mask of an extensible header."""
    tag, width = WAV_FORMATS[kind]
    frame = width * channels
    form = struct.pack("<HHIIHH", tag, channels, rate, rate * frame, frame, 8 * width)
    if speakers is not None:
        form = b"\xfe\xff" + form[2:] + struct.pack("<HHIH", 22, 8 * width, speakers, tag)
        form += bytes.fromhex("000000001000800000aa00389b71")
    chunks = b"fmt " + struct.pack("<I", len(form)) + form
    chunks += b"data" + struct.pack("<I", len(data)) + data + b"\0" * (len(data) % 2)
    path.write_bytes(b"RIFF" + struct.pack("<I", 4 + len(chunks)) + b"WAVE" + chunks)
    return data


def write_voice(path, seconds=2, kind="s16", rate=8000, channels=1):
    """Noise that uses every bit. Returns the bytes of the samples."""
    random = np.random.default_rng(1)
    count = round(seconds * rate) * channels
    if kind == "f32":
        return write_wav(
            path, random.uniform(-1, 1, count).astype("<f4").tobytes(), kind, rate, channels
        )
    return write_wav(path, random.bytes(count * WAV_FORMATS[kind][1]), kind, rate, channels)


def read_wav(path):
    """Returns the rate, the channels, the bits of a sample, and the bytes of the samples."""
    content, chunks, at = path.read_bytes(), {}, 12
    while at + 8 <= len(content):
        name, size = struct.unpack_from("<4sI", content, at)
        chunks[name] = content[at + 8 : at + 8 + size]
        at += 8 + size + size % 2
    _, channels, rate, _, _, bits = struct.unpack_from("<HHIIHH", chunks[b"fmt "])
    return rate, channels, bits, chunks[b"data"]


def info(plug, path):
    return json.loads(plug("info", path, "--json").stdout)


def streams(plug, path):
    return {stream["name"]: stream for stream in info(plug, path)["streams"]}


def names_in(folder):
    """Every file, hidden ones included."""
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
