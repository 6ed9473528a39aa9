"""A conversion that crashes, as libraries do when memory runs out, leaves no partial file."""

import os
import resource
import signal
import subprocess

import pytest
from network import wait_for
from takes import write_face


@pytest.mark.skipif("PLUG_TEST_SANITIZED" in os.environ, reason="a sanitizer handles crashes")
@pytest.mark.parametrize("how", [signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT])
def test_a_crash_leaves_nothing(tmp_path, how):
    write_face(tmp_path / "face.csv", seconds=0.1)
    # It opens its outputs in order, and waits for the pipe's reader.
    os.mkfifo(tmp_path / "pipe.csv")
    command = "plug convert face.csv -o a.plm -o b.plm -o pipe.csv".split()

    def no_core():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    with subprocess.Popen(command, cwd=tmp_path, preexec_fn=no_core) as process:
        try:
            wait_for((tmp_path / ".b.plm.part").exists)
        finally:
            process.send_signal(how)
    assert process.returncode == -how
    assert not (tmp_path / ".a.plm.part").exists() and not (tmp_path / "a.plm").exists()
