"""Runs the ```sh blocks of each page in order, beside body.bvh, face.csv and voice.wav."""

import contextlib
import fcntl
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^( *)```sh\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
# These install, build or test Plug, and belong in a checkout.
SET_UP = re.compile(
    r"^\s*(\w+=\S*\s+)*(sudo|git|meson|tests/|scripts/|\.ci/|pipelines/demo)", re.MULTILINE
)
NEW_NETWORK = ["unshare", "--map-root-user", "--net"]


def commands_of(page):
    blocks = [match[2] for match in BLOCK.finditer(page.read_text())]
    return "".join(block for block in blocks if not SET_UP.search(block))


PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if commands_of(page)
]


@pytest.fixture
def folder(launch, tmp_path):
    launch(
        "plugtestsrc num-buffers=90 ! plugbvhenc ! filesink location=body.bvh"
        " plugtestsrc pattern=face num-buffers=90 ! plugcsvenc dialect=livelink"
        " ! filesink location=face.csv"
        " audiotestsrc num-buffers=30 samplesperbuffer=4800"
        " ! audio/x-raw,format=S16LE,rate=48000,channels=1 ! wavenc ! filesink location=voice.wav"
    )
    for name in ("pipelines", "proto"):
        (tmp_path / name).symlink_to(ROOT / name)
    return tmp_path


@pytest.fixture
def shell(run):
    """Pages name fixed ports, so each gets a network of its own, or else waits its turn."""
    bash = ["bash", "-euxo", "pipefail", "-c"]
    loopback = [*NEW_NETWORK, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if shutil.which("unshare") and run(*loopback, "true", status=None).returncode == 0:
        yield loopback + bash
        return
    with open(__file__) as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        yield bash


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands(page, folder, shell, tmp_path_factory):
    log = tmp_path_factory.mktemp("log") / "output"
    with open(log, "w") as output:
        process = subprocess.Popen(
            [*shell, commands_of(page)],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        status = process.wait(300)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    assert status == 0, log.read_text(errors="replace")[-4000:]


def test_the_guides_are_among_the_pages():
    assert {"converting.md", "archives.md"} <= {page.name for page in PAGES}


@pytest.mark.parametrize("command", ["convert", "info", "compare", "record", "play"])
def test_the_man_page_has_every_option(plug, command):
    page = (ROOT / "pipelines" / "cli" / "plug.1").read_text().replace("\\-", "-")
    options = set(
        re.findall(r"^ +(?:-\w, )?(--[a-z-]+)", plug(command, "--help").stdout, re.MULTILINE)
    )

    assert len(options) > 1 and options <= set(re.findall(r"--[a-z-]+", page))
