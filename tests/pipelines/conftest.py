"""Fixtures for tests that use Plug as its users do: through the command and gst-launch-1.0."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("PLUG_TEST_DATA", ROOT.parent / "shared"))


@pytest.fixture
def run(tmp_path):
    """Runs a program in the test's own folder and checks its exit status (None: any)."""

    def run_program(*arguments, status=0, timeout=120, **options):
        options.setdefault("text", True)
        options.setdefault("cwd", tmp_path)
        words = [str(argument) for argument in arguments]
        result = subprocess.run(words, capture_output=True, timeout=timeout, **options)
        assert status in (None, result.returncode), f"{words}\n{result.stdout}\n{result.stderr}"
        return result

    return run_program


@pytest.fixture
def plug(run):
    return lambda *arguments, **options: run("plug", *arguments, **options)


@pytest.fixture
def launch(run):
    """Runs a pipeline, given as one string."""

    def launch_line(line, status=0, **options):
        stand_in = [sys.executable, Path(__file__).with_name("failing_launch.py")]
        program = ["gst-launch-1.0", "-q"] if status == 0 else stand_in
        return run(*program, *line.split(), status=status, **options)

    return launch_line


@pytest.fixture
def character(run, tmp_path):
    """The demo's character, as me.vrm in the test's own folder."""
    run(sys.executable, ROOT / "pipelines" / "make-character.py", "me.vrm")
    return tmp_path / "me.vrm"


@pytest.fixture
def corpus():
    if not (SHARED / "corpus").is_dir():
        pytest.skip(f"needs real recordings in {SHARED / 'corpus'}")
    return SHARED / "corpus"


@pytest.fixture
def checker(run):
    """Runs one of the independent checkers that come with the recordings, and parses its JSON."""
    if not (SHARED / "tools").is_dir():
        pytest.skip(f"needs the checkers in {SHARED / 'tools'}")
    return lambda name, *arguments: json.loads(
        run(sys.executable, SHARED / "tools" / f"{name}.py", *arguments).stdout
    )
