#!/usr/bin/python3
"""Takes WAV files of 2.6 and 4.4 GB through a .plm and through a pipe, and checks every byte.

    tests/external/large-wav.py [FOLDER]     inside meson devenv; needs 5 GB there for a while
"""

import hashlib
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO

FORMAT = b"fmt " + struct.pack("<IHHIIHH", 16, 1, 2, 48000, 192000, 4, 16)
STEP = 100_000_000


def write_sparse(path: Path, size: int) -> int:
    """Silence with a numbered mark now and then. Returns the offset of the samples."""
    with open(path, "wb") as file:
        file.write(b"RIFF" + struct.pack("<I", (size + 36) % 2**32) + b"WAVE" + FORMAT)
        file.write(b"data" + struct.pack("<I", size % 2**32))
        start = file.tell()
        for offset in *range(0, size, STEP), size - 8:
            file.seek(start + offset)
            file.write(struct.pack("<Q", offset + 1))
    return start


def digest(file: IO[bytes], skip: int) -> str:
    file.read(skip)
    total = hashlib.md5()
    while block := file.read(1 << 20):
        total.update(block)
    return total.hexdigest()


def check(folder: Path, size: int) -> None:
    source, take, back = folder / "in.wav", folder / "take.plm", folder / "back.wav"
    start = write_sparse(source, size)
    with open(source, "rb") as file:
        expected = digest(file, start)
    subprocess.run(["plug", "convert", source, "-o", take, "--force"], check=True)

    words = ["plug", "convert", str(take), "--to", "wav", "-o", "-"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None and digest(process.stdout, 44) == expected

    subprocess.run(["plug", "convert", take, "-o", back], check=True)
    with open(back, "rb") as file:
        header = file.read(80)
        assert digest(file, 0) == expected
    if size < 2**32:
        assert header[:8] + header[-4:] == b"RIFF" + struct.pack("<II", size + 72, size)
    else:
        sizes = struct.pack("<3Q", size + 72, size, size // 4)
        assert header[:4] + header[20:44] == b"RF64" + sizes
    back.unlink()
    print(f"{size} bytes of samples came back")


with tempfile.TemporaryDirectory(dir=sys.argv[1] if len(sys.argv) > 1 else None) as name:
    check(Path(name), 2_600_000_000)
    check(Path(name), 4_400_000_000)
