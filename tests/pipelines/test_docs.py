"""The manual. Its ```sh blocks are run in order, beside the inputs that `folder` makes.
Commands in other blocks need a device, a peer or a user, so they are only parsed."""

import contextlib
import fcntl
import os
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import gi
import pytest

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^ *```.*?\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
BLOCK = re.compile(r"^( *)```sh\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
# These install, build or test Plug, and belong in a checkout.
SET_UP = re.compile(
    r"^\s*(\w+=\S*\s+)*(sudo|git|meson|tests/|scripts/|\.ci/|pipelines/demo)", re.MULTILINE
)
# Plug does not depend on the ALSA plugin.
STAND_INS = {
    "alsasink": "fakesink",
    "alsasrc": "audiotestsrc",
    "provide-clock=false": "is-live=true",
    "slave-method=re-timestamp": "is-live=true",
}
NEW_NETWORK = ["unshare", "--map-root-user", "--net"]


def commands_of(page):
    blocks = [match[2] for match in BLOCK.finditer(page.read_text())]
    return "".join(block for block in blocks if not SET_UP.search(block))


PAGES = [page for page in MANUAL if commands_of(page)]


def shown(program):
    """The arguments of each call of the program in any block, with the name of its page."""
    call = re.compile(rf"^(?:\$ )? *{program} (?!=)(.*?)(?: [&|]| +#.*)?$", re.MULTILINE)
    return [
        (page.name, shlex.split(arguments))
        for page in MANUAL
        for block in FENCED.findall(page.read_text())
        for arguments in call.findall(block.replace("\\\n", " "))
    ]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links_of(page):
    """Those within the project, each as a path and an anchor."""
    prose = re.sub(r"`[^`]*`", "", FENCED.sub("", page.read_text()))
    for link in re.findall(r"\]\((?!\w+:)([^)]*)\)", prose):
        name, _, anchor = link.partition("#")
        yield (page.parent / (name or page.name)).resolve(), anchor


@pytest.fixture
def folder(launch, character, tmp_path):
    launch(
        "plugtestsrc num-buffers=90 ! plugbvhenc ! filesink location=body.bvh"
        " plugtestsrc pattern=face num-buffers=90 ! plugcsvenc dialect=livelink"
        " ! filesink location=face.csv"
        " audiotestsrc num-buffers=30 samplesperbuffer=4800"
        " ! audio/x-raw,format=S16LE,rate=48000,channels=1 ! wavenc ! filesink location=voice.wav"
    )
    for name in ("pipelines", "proto"):
        (tmp_path / name).symlink_to(ROOT / name)
    shutil.copy(ROOT / "tests/fuzz/corpus/fbx/ascii.fbx", tmp_path / "wave.fbx")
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
def test_commands(page, folder, shell, plug, tmp_path_factory):
    commands = commands_of(page)
    if "fbxdec" in commands and "without assimp" in plug("info", "wave.fbx", status=None).stderr:
        commands = re.sub(r".*plugfbxdec(.*\\\n)*.*", "", commands)
    log = tmp_path_factory.mktemp("log") / "output"
    with open(log, "w") as output:
        process = subprocess.Popen(
            [*shell, commands],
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
    assert {"converting.md", "archives.md", "elements.md"} <= {page.name for page in PAGES}


def test_every_pipeline_links():
    Gst.init(None)
    pipelines = shown("gst-launch-1.0")
    assert len(pipelines) > 20
    for page, words in pipelines:
        line = [STAND_INS.get(word, word) for word in words if not word.startswith("-")]
        print(page, *line)
        assert Gst.parse_launchv_full(line, None, Gst.ParseFlags.FATAL_ERRORS) is not None


def test_every_option_exists(plug):
    calls = shown("plug")
    helps = {name: plug(name, "--help").stdout for name in {words[0] for _, words in calls}}
    assert {"convert", "record", "play"} <= set(helps)
    for page, (command, *words) in calls:
        options = {word.partition("=")[0] for word in words if re.match("--?[a-z]", word)}
        assert options <= set(re.findall(r"--?[a-z-]+", helps[command])), page


@pytest.mark.parametrize("page", [*MANUAL, *ROOT.glob("tests/**/*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in links_of(page):
        assert path.exists(), path
        assert not anchor or anchor in anchors_of(path), f"{path.name} has no #{anchor}"


def test_the_readme_lists_every_page():
    assert set(MANUAL[1:]) <= {path for path, _ in links_of(MANUAL[0])}


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_the_paths_that_a_page_names_exist(page):
    folders = "docs|pipelines|plugins|proto|scripts|tests"
    paths = re.findall(rf"(?<![\w/.-])((?:{folders})/[\w/.-]*[\w/])", page.read_text())
    assert [path for path in paths if "TARGET" not in path and not (ROOT / path).exists()] == []


@pytest.mark.parametrize("command", ["convert", "info", "compare", "record", "play"])
def test_the_man_page_has_every_option(plug, command):
    page = (ROOT / "pipelines" / "cli" / "plug.1").read_text().replace("\\-", "-")
    options = set(
        re.findall(r"^ +(?:-\w, )?(--[a-z-]+)", plug(command, "--help").stdout, re.MULTILINE)
    )

    assert len(options) > 1 and options <= set(re.findall(r"--[a-z-]+", page))
