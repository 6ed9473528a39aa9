"""WAV files by the byte, and ways to tell where a sound is."""

import struct

import numpy as np

GUID_TAIL = bytes.fromhex("000000001000800000aa00389b71")


def chunk(name, content, size=None):
    stated = len(content) if size is None else size
    return name + struct.pack("<I", stated) + content + b"\0" * (len(content) % 2)


def fmt(channels=1, rate=8000, width=2, speakers=None, tag=1):
    frame = channels * width
    fields = struct.pack("<HIIHH", channels, rate, rate * frame, frame, 8 * width)
    if speakers is None:
        return chunk(b"fmt ", struct.pack("<H", tag) + fields)
    more = struct.pack("<HHIH", 22, 8 * width, speakers, tag) + GUID_TAIL
    return chunk(b"fmt ", b"\xfe\xff" + fields + more)


def bext(samples, description=b""):
    return chunk(b"bext", description.ljust(338, b"\0") + struct.pack("<Q", samples) + bytes(256))


def riff(*chunks):
    content = b"WAVE" + b"".join(chunks)
    return b"RIFF" + struct.pack("<I", len(content)) + content


def write_samples(path, samples, rate=8000, speakers=None, extra=b""):
    """`samples` are 16-bit, with a column for each channel if there are several."""
    channels = samples.shape[1] if samples.ndim > 1 else 1
    data = chunk(b"data", samples.astype("<i2").tobytes())
    path.write_bytes(riff(fmt(channels, rate, 2, speakers), extra, data))


def chunks_of(path):
    """Also checks that the sizes add up to that of the file."""
    content, chunks, at = path.read_bytes(), {}, 12
    assert struct.unpack_from("<4sI4s", content) == (b"RIFF", len(content) - 8, b"WAVE")
    while at < len(content):
        name, size = struct.unpack_from("<4sI", content, at)
        chunks[name] = content[at + 8 : at + 8 + size]
        at += 8 + size + size % 2
    assert at == len(content)
    return chunks


def speakers_of(path):
    form = chunks_of(path)[b"fmt "]
    return struct.unpack_from("<I", form, 20)[0] if len(form) > 20 else None


def reference_of(path):
    found = chunks_of(path).get(b"bext")
    return found and struct.unpack_from("<Q", found, 338)[0]


def read_samples(path):
    """On the scale of 16 bits, with a column for each channel."""
    chunks = chunks_of(path)
    _, channels, _, _, _, bits = struct.unpack_from("<HHIIHH", chunks[b"fmt "])
    samples = np.frombuffer(chunks[b"data"], {16: "<i2", 32: "<f4"}[bits])
    return samples.reshape(-1, channels) * (1.0 if bits == 16 else 32768.0)


def rumble(count, seed=1):
    """Noise that is smooth enough for a lossy codec to keep its shape."""
    noise = np.random.default_rng(seed).normal(size=count)
    return np.round(np.convolve(noise, np.hanning(12), "same") * 2500)


def lag(sound, model, start, count=2000, reach=3000):
    """By how many samples `sound` is behind `model`, around `start`."""
    wide = np.pad(sound, reach)[start : start + count + 2 * reach]
    return int(np.argmax(np.correlate(wide, model[start : start + count]))) - reach
