"""Made-up WAV files with every kind of sample. Their noise makes PCM a better method than LZMA."""

from math import inf, nan, sin
from random import Random
from struct import pack


def chunk(name: bytes, content: bytes) -> bytes:
    return name + pack("<I", len(content)) + content + bytes(len(content) % 2)


def wav(channels: list[list[bytes]], is_float: bool = False) -> bytes:
    """With a chunk on each side of the samples."""
    count, width = len(channels), len(channels[0][0])
    tag, frame = 3 if is_float else 1, count * width
    return chunk(
        b"RIFF",
        b"WAVE"
        + chunk(b"fmt ", pack("<HHIIHH", tag, count, 8000, 8000 * frame, frame, 8 * width))
        + chunk(b"iXML", b"<BWFXML><TAKE>1</TAKE></BWFXML>")
        + chunk(b"data", b"".join(b"".join(samples) for samples in zip(*channels)))
        + chunk(b"LIST", b"INFO" + chunk(b"INAM", b"Tone\0")),
    )


def tone(seed: int, length: int, noise: float) -> list[float]:
    random = Random(seed)
    return [0.8 * sin(i * 0.0437) + random.uniform(-noise, noise) for i in range(length)]


def integers(count: int, width: int, length: int) -> bytes:
    peak, offset = 2 ** (8 * width - 1), 128 if width == 1 else 0
    return wav(
        [
            [
                (round(peak * value) + offset).to_bytes(width, "little", signed=width > 1)
                for value in tone(seed, length, 2 / peak)
            ]
            for seed in range(count)
        ]
    )


def floats(kind: str, tiny: float) -> bytes:
    """Two blocks of steps, of true floats that end in denormals, and of scaled integers."""
    steps = [round(300 * value) / 32767 for value in tone(0, 4200, 0.01)]
    true = tone(1, 400, 1e-6) + [0.0] * 3696 + [value * tiny for value in tone(2, 104, 0.01)]
    rounded = [round(value * 2**26) / 2**26 for value in tone(3, 200, 1e-6)] + [0.0] * 4000
    steps[20:23] = nan, 0.0, -0.0
    true[20:25] = inf, 0.0, -inf, tiny, -0.0
    channels = steps, true, rounded
    return wav([[pack("<" + kind, value) for value in values] for values in channels], True)
