#!/usr/bin/python3
"""Floods `plug record` on loopback, stops it, and checks that every frame is stored or counted.

    meson devenv -C build tests/external/crowd.py

It prints how long each stop took, and needs about a minute.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "pipelines"))
from trackers import LOOPBACK, bone, bundle, livelink, send, vmc  # noqa: E402


def visitors(count, rate):
    return [(i / rate, livelink(f"v{i}", 600, 0.5)) for i in range(count)]


def large_frames(count):
    poses = [[bone(f"b{i}", random.random()) for i in range(900)] for _ in range(8)]
    frames = [bundle(*pose, vmc("OK", 1)) for pose in poses]
    return [(i / 2000, frames[i % 8]) for i in range(count)]


def check(name, datagrams, folder):
    take, log = folder / "take.plm", folder / "log"
    options = ["--force", "--audio", "none", "--listen", f"{LOOPBACK}:0"]
    with log.open("w") as out:
        recorder = subprocess.Popen(["plug", "record", "-o", take, *options], stderr=out)
    try:
        while not (port := re.search(r"port (\d+)\n", log.read_text())):
            assert recorder.poll() is None, log.read_text()
            time.sleep(0.05)
        send(int(port[1]), datagrams)
        stopped = time.monotonic()
        recorder.terminate()
        assert recorder.wait(30) == 0, log.read_text()
        print(f"{name}: stopped in {time.monotonic() - stopped:.2f} s")
    finally:
        recorder.kill()

    info = json.loads(subprocess.check_output(["plug", "info", "--json", take]))
    n_stored = sum(stream["frames"] for stream in info["streams"])
    n_lost = sum(map(int, re.findall(r"warning: (?:lost|refused) (\d+)", log.read_text())))
    print(f"  {len(info['streams'])} streams, {n_stored} frames stored, {n_lost} counted as lost")
    assert info["complete"] and n_stored + n_lost == len(datagrams)


with tempfile.TemporaryDirectory() as scratch:
    check("large frames", large_frames(2500), Path(scratch))
    check("a rush of senders", visitors(3000, 600), Path(scratch))
    check("more senders than a file holds", visitors(4200, 120), Path(scratch))
