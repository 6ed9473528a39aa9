"""Outputs survive slow pipes, power cuts, network shares, and a lack of threads."""

import fcntl
import os
import re
import resource
import select
import shutil
import signal
import subprocess
import time

import pytest
from takes import names_in, read_body, write_body, write_face, write_voice

PAGE = 4096


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    write_body(tmp_path / "body.bvh", seconds=20)
    write_face(tmp_path / "face.csv", seconds=20)
    write_voice(tmp_path / "voice.wav")


def full_pipe(blocks):
    ours, theirs = os.pipe()
    size = fcntl.fcntl(theirs, fcntl.F_SETPIPE_SZ, PAGE)
    os.write(theirs, b"x" * size)
    os.set_blocking(theirs, blocks)
    return ours, theirs, size


@pytest.mark.parametrize(
    "words, stream",
    [
        ("convert body.bvh --to bvh -o -", "stdout"),
        ("convert take.plm --copy --to plm -o -", "stdout"),
        ("info take.plm --json", "stdout"),
        ("convert --help", "stdout"),
        ("convert gone.bvh -o a.plm", "stderr"),
    ],
)
def test_a_slow_pipe_that_does_not_block(plug, tmp_path, words, stream):
    plug("convert", "body.bvh", "voice.wav", "-o", "take.plm")
    expected = plug(*words.split(), text=False, status=None)
    ours, theirs, filled = full_pipe(blocks=False)
    with subprocess.Popen(["plug", *words.split()], cwd=tmp_path, **{stream: theirs}) as process:
        os.close(theirs)
        time.sleep(0.25)
        with open(ours, "rb") as pipe:
            received = pipe.read()[filled:]

    assert process.returncode == expected.returncode
    assert received == getattr(expected, stream) != b""


@pytest.mark.parametrize("blocks", [True, False])
def test_one_signal_ends_the_wait_for_a_pipe(tmp_path, blocks):
    ours, theirs, filled = full_pipe(blocks)
    words = "plug convert body.bvh --to bvh -o - -o a.plm".split()
    with subprocess.Popen(words, cwd=tmp_path, stdout=theirs) as process:
        try:
            os.read(ours, filled)
            assert select.select([ours], [], [], 60)[0]
            process.terminate()
            assert process.wait(60) == -signal.SIGTERM
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)

    assert names_in(tmp_path) == ["body.bvh", "face.csv", "voice.wav"]


def test_messages_never_go_into_an_output(run, tmp_path):
    run("sh", "-c", "plug convert body.bvh -o a.bvh <&- 2>&-")

    assert (tmp_path / "a.bvh").read_text().startswith("HIERARCHY")


@pytest.fixture
def traced(run, tmp_path_factory):
    """Runs plug under strace, and returns its calls with descriptors shown as `3</path>`."""
    log = tmp_path_factory.mktemp("trace") / "log"
    if not shutil.which("strace") or run("strace", "-o", log, "true", status=None).returncode:
        pytest.skip("needs strace, and leave to use it")

    def trace(words, calls, *faults, status=0):
        injections = [f"--inject={fault}" for fault in faults]
        strace = ["strace", "-fy", "-o", log, f"--trace={calls}", *injections]
        run(*strace, "plug", *words.split(), status=status)
        return [line.split(None, 1)[1] for line in log.read_text().splitlines()]

    return trace


def test_data_then_name_then_folder_reach_the_disk(traced, tmp_path):
    calls = traced("convert body.bvh --out-dir new/deep", "fsync,/^rename,/^mkdir")
    top = os.path.realpath(tmp_path)
    steps = [
        r'mkdir.*"new"',
        rf"fsync\(\d+<{top}>",
        r'mkdir.*"new/deep"',
        rf"fsync\(\d+<{top}/new>",
        rf"fsync\(\d+<{top}/new/deep/.body.plm.part>",
        rf"rename.*{top}/new/deep/body.plm",
        rf"fsync\(\d+<{top}/new/deep>",
    ]

    left = iter(calls)
    for step in steps:
        assert any(re.match(step, call) for call in left), (step, calls)


@pytest.mark.parametrize("name", ["a.plm", "a.wav"])
def test_the_lock_is_on_the_descriptor_that_writes(traced, name):
    """SMB refuses any other descriptor the bytes that are locked."""
    calls = traced(f"convert voice.wav -o {name}", "fcntl,flock,write,writev,pwrite64")
    on_output = [call for call in calls if re.match(rf"\w+\(\d+<[^>]*{name}.part>", call)]
    (lock,) = [call for call in on_output if "SETLK" in call]

    assert len(on_output) > 1 and len({re.search(r"\d+<", call)[0] for call in on_output}) == 1
    assert int(re.search(r"l_start=(\d+)", lock)[1]) > 2**60


def test_a_file_system_without_locks_links_or_atomic_renames(traced, tmp_path):
    faults = ["renameat2:error=EINVAL", "fcntl,flock:error=ENOLCK", "/^link:error=EPERM"]
    calls = "renameat2,fcntl,flock,/^link,fsync"
    traced("convert body.bvh -o a.bvh", calls, *faults, "fsync:error=EINVAL")

    source = read_body(tmp_path / "body.bvh")
    assert read_body(tmp_path / "a.bvh") == pytest.approx(source, abs=1e-3)


@pytest.mark.parametrize(
    "faults", [["renameat2:error=EIO:when=2", "rename:error=EIO"], ["fsync:error=EIO:when=3"]]
)
def test_outputs_get_their_names_together_or_not_at_all(traced, tmp_path, faults):
    words = "convert body.bvh --rate 24 -o a.bvh --rate 60 -o b.bvh"
    traced(words, "/^rename,fsync", *faults, status=1)

    assert names_in(tmp_path) == ["body.bvh", "face.csv", "voice.wav"]


@pytest.mark.skipif("PLUG_TEST_SANITIZED" in os.environ, reason="a sanitizer maps terabytes")
@pytest.mark.parametrize(
    "words",
    [
        "convert " + "body.bvh " * 20 + "-o a.plm",
        "convert take.plm -o a.wav -o a.bvh",
        "convert face.csv voice.wav body.bvh --out-dir out --jobs 4",
        "compare take.plm body.bvh",
        "info voice.flac",
    ],
    ids=["many", "plm", "folder", "compare", "decodebin"],
)
def test_too_few_threads_is_an_error_that_leaves_nothing(plug, tmp_path, words):
    plug("convert", "body.bvh", "voice.wav", "-o", "take.plm", "-o", "voice.flac")
    statuses = set()
    # Stacks of 1 GB make each further gigabyte room for one more thread.
    for gigabytes in (1, 2, 3, 4, 6, 100):

        def limit(size=gigabytes << 30):
            resource.setrlimit(resource.RLIMIT_STACK, (1 << 30, 1 << 30))
            resource.setrlimit(resource.RLIMIT_AS, (size, size))

        result = plug(*words.split(), status=None, preexec_fn=limit, timeout=60)
        made = [name for name in names_in(tmp_path) if name.startswith((".", "a.", "out/"))]
        statuses.add(result.returncode)
        if result.returncode != 0:
            assert "thread" in result.stderr
            assert all(re.fullmatch(r"out/\w+\.plm", name) for name in made)
        for name in made:
            (tmp_path / name).unlink()

    assert statuses <= {0, 1} and result.returncode == 0
    assert 1 in statuses or not words.startswith("convert")


@pytest.mark.skipif("PLUG_TEST_SANITIZED" in os.environ, reason="a sanitizer maps terabytes")
def test_running_out_of_memory_leaves_nothing(plug, tmp_path):
    statuses = []
    for megabytes in (80, 120, 200, 1000):

        def limit(size=megabytes << 20):
            resource.setrlimit(resource.RLIMIT_AS, (size, size))

        words = ["convert", *["body.bvh"] * 20, "-o", "a.plm", "--force", "--jobs", 2]
        statuses.append(plug(*words, status=None, preexec_fn=limit, timeout=60).returncode)
        assert not list(tmp_path.glob(".*")) and (tmp_path / "a.plm").exists() == (0 in statuses)

    assert statuses[0] != 0 and statuses[-1] == 0
