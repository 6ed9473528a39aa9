"""The public headers, the shared library, the examples and the RTP recipe."""

import json
import math
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
HEADERS = sorted(ROOT.glob("*/include/plug/*.h"))
NOT_PRELOADED = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}


def hand_at(seconds):
    """Where the example that records puts the hand."""
    angle = math.sin(3 * min(seconds, 119 / 60))
    return pytest.approx([0.6 * math.cos(angle), 0.6 * math.sin(angle), 0], abs=0.001)


@pytest.fixture
def arm(run):
    run("example-record", "arm.plm")
    return "arm.plm"


@pytest.mark.parametrize("header", HEADERS, ids=lambda path: path.name)
@pytest.mark.parametrize("compiler, language", [("cc", "c"), ("c++", "c++")])
def test_each_header_compiles_alone(run, header, compiler, language):
    if shutil.which(compiler) is None:
        pytest.skip(f"needs {compiler}")
    package = "gstreamer-1.0" if header.name == "caps.h" else "glib-2.0"
    flags = run("pkg-config", "--cflags", package).stdout.replace("-I", "-isystem").split()
    flags += ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", "-x", language]
    source = f"#include <plug/{header.name}>\n"
    flags += ["-I", header.parents[1], "-I", ROOT / "lib" / "include"]
    run(compiler, *flags, "-", input=source, env=NOT_PRELOADED)


def test_the_library_exports_its_headers_and_needs_no_gstreamer(run):
    library = Path(shutil.which("example-read")).parents[2] / "lib" / "libplug.so.0"
    text = "".join(header.read_text() for header in HEADERS)
    declared = set(re.findall(r"^PLUG_API [^(]*?(\w+) \(", text, re.MULTILINE))
    symbols = run("nm", "--dynamic", "--defined-only", "--just-symbols", library).stdout.split()
    assert {symbol for symbol in symbols if not symbol.startswith("_")} == declared
    assert "libgst" not in run("readelf", "--dynamic", library).stdout


def test_a_program_builds_with_pkg_config_before_plug_is_installed(run, arm):
    flags = run("pkg-config", "--cflags", "--libs", "plug").stdout.split()
    flags += ["-Wl,--allow-shlib-undefined"]  # for a library that was built with a sanitizer
    run("cc", ROOT / "pipelines" / "embed" / "read.c", "-o", "read", *flags, env=NOT_PRELOADED)
    assert "arm: measured" in run("./read", arm).stdout


def test_what_one_example_records_another_reads(run, plug, arm):
    streams = json.loads(plug("info", arm, "--json").stdout)["streams"]
    assert {stream["kind"]: stream["frames"] for stream in streams} == {"plug": 120, "audio": 96000}

    listing = run("example-read", arm, 1.21).stdout
    assert "arm: measured" in listing and "audio: not animation" in listing
    assert [float(x) for x in re.search("Hand at (.*)", listing)[1].split()] == hand_at(1.21)
    assert float(re.search("Grip is (.*)", listing)[1]) == pytest.approx(0.605, abs=0.0011)
    assert "arm: held" in run("example-read", arm, 9).stdout
    assert "absent.plm" in run("example-read", "absent.plm", status=1).stderr


def test_a_take_has_the_messages_that_the_command_prints(run, plug, tmp_path, arm):
    assert run("example-read", arm).stderr == ""
    plug("convert", arm, "-o", "arm.bvh")
    for name in arm, "arm.bvh":
        content = (tmp_path / name).read_bytes()
        (tmp_path / name).write_bytes(content[: content.rindex(b"\n", 0, len(content) // 2) + 1])
        found = run("example-read", name).stderr.splitlines()
        printed = plug("info", name).stderr.splitlines()

        assert found and found == [line.split(f"{name}: ", 1)[1] for line in printed]


def test_the_player_follows_the_audio_clock(run, arm):
    lines = run("example-play", arm, "fakesink sync=true").stdout.splitlines()
    poses = [[float(word) for word in line.replace("s:", "").split()] for line in lines]
    assert poses[-1][0] > 0
    for seconds, *position in poses:
        assert position == hand_at(seconds)


def test_the_player_says_when_a_take_has_no_audio(run, launch):
    launch("plugtestsrc num-buffers=3 ! plumemux ! filesink location=mute.plm")
    assert "no audio" in run("example-play", "mute.plm", "fakesink", status=1).stderr


def test_python_gets_named_numpy_frames(run, arm):
    script = ROOT / "pipelines" / "embed" / "frames.py"
    summary = run(sys.executable, script, arm).stdout
    assert "120 frames of 5 values" in summary
    assert "'Shoulder.rotation.z' from -0.479 to 0.479" in summary
    assert "absent.plm" in run(sys.executable, script, "absent.plm", status=1).stderr


def test_a_stream_crosses_stock_rtp(run, plug, launch, tmp_path):
    recipe = ROOT / "pipelines" / "recipes" / "rtp.sh"
    launch("plugtestsrc num-buffers=20 ! plumemux ! filesink location=sent.plm")
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = str(probe.getsockname()[1])

    def count_received():
        info = plug("info", "got.plm", "--json", status=None).stdout
        return sum(stream["frames"] for stream in json.loads(info or "{}").get("streams", []))

    command = [recipe, "receive", "127.0.0.1", port, "got.plm"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as receiver:
        try:
            assert any("New clock" in line for line in receiver.stdout)
            run(recipe, "send", "sent.plm", "127.0.0.1", port)
            deadline = time.monotonic() + 60
            while count_received() < 20 and time.monotonic() < deadline:
                time.sleep(0.1)
            receiver.send_signal(signal.SIGINT)
            receiver.communicate(timeout=60)
        finally:
            receiver.kill()

    def frames_of(name):
        launch(f"filesrc location={name} ! plumedemux ! plugdec ! filesink location=frames")
        return memoryview((tmp_path / "frames").read_bytes()).cast("f").tolist()

    # A quaternion and its negation are the same rotation.
    sent, got = ([abs(value) for value in frames_of(name)] for name in ("sent.plm", "got.plm"))
    assert got == pytest.approx(sent, abs=0.02)
