"""plug convert: a failure gives one message, and nothing is lost or left behind."""

import os
import pty
import resource
import shutil
import signal
import subprocess
import time

import pytest
from gltf_clips import Clip
from takes import names_in, streams, write_body, write_face, write_voice


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    write_body(tmp_path / "body.bvh")
    write_face(tmp_path / "face.csv")
    write_voice(tmp_path / "voice.wav")


@pytest.fixture
def refused(plug, tmp_path):
    """Runs a conversion that must fail and change nothing. Returns its message."""

    def convert(*arguments, status=1, **options):
        before = {name: (tmp_path / name).read_bytes() for name in names_in(tmp_path)}
        result = plug("convert", *arguments, status=status, **options)
        assert {name: (tmp_path / name).read_bytes() for name in names_in(tmp_path)} == before
        assert result.stdout == ""
        (message,) = [line for line in result.stderr.splitlines() if line.startswith("plug: ")]
        return message

    return convert


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("a.bvh", b"", "empty"),
        ("a.bvh", b"HIERARCHY\nROOT Hips\n{\n OFFSET 0 x 0\n", "line 4"),
        ("a.csv", b"time,a\n0,1\n1,2\n2,oops\n", "line 4"),
        ("a.json", b"{0: {'jaw': ", "line 1"),
        ("a.plm", b"This is no recording.", "recording"),
        ("a.plm", b"\x04\x22\x4d", "cut short"),
        ("a.wav", b"This is no sound.", "not in a format that Plug reads"),
        ("a.wav", b"RIFF\x20\0\0\0WAVEfmt ", "no fmt chunk"),
        ("a.bin", bytes(range(256)), "not in a format that Plug reads"),
    ],
)
def test_unreadable_input(refused, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    message = refused(
        "face.csv", name, "voice.wav", "-o", "take.plm", "--stream", "voice", "-o", "v.flac"
    )

    assert message.startswith(f"plug: {name}: ") and cause in message


def test_advice_names_options_and_not_properties(plug, refused, tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1,2\n")
    message = refused("a.csv", "-o", "a.plm")

    assert "with --time-column," in message and message.endswith("with --input-rate")
    assert plug("convert", "body.bvh", "-o", "a.plm").stderr.endswith("set --unit\n")


def test_missing_files(refused):
    assert "gone.bvh: No such file" in refused("gone.bvh", "-o", "take.plm")
    assert "gone/take.plm: cannot write" in refused("face.csv", "-o", "gone/take.plm")


def test_an_output_is_replaced_only_by_force(plug, refused, tmp_path):
    (tmp_path / "take.plm").write_text("precious")
    (tmp_path / "take.plm").chmod(0o600)
    (tmp_path / "bad.csv").write_text("time,a\n0,1\n1,oops\n")

    assert "--force" in refused("face.csv", "-o", "new.csv", "-o", "take.plm")
    assert "bad.csv" in refused("bad.csv", "-o", "take.plm", "--force")
    plug("convert", "face.csv", "-o", "take.plm", "--force")
    assert list(streams(plug, "take.plm")) == ["face"]
    assert (tmp_path / "take.plm").stat().st_mode & 0o777 == 0o600


def test_an_input_is_never_replaced(refused, tmp_path):
    (tmp_path / "link.csv").symlink_to("face.csv")
    os.link(tmp_path / "face.csv", tmp_path / "hard.csv")

    for name in ("face.csv", "./face.csv", "link.csv", "hard.csv"):
        assert "is an input" in refused("face.csv", "-o", name, "--force")


@pytest.mark.parametrize("output", ["a.plm", "a.bvh", "a.csv", "a.wav", "a.flac", "a.glb"])
def test_a_disk_that_fills_up(refused, output):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    # The limit would also stop GStreamer from saving its list of plugins.
    env = dict(os.environ, GST_REGISTRY_UPDATE="no")
    source = {"a.bvh": "body.bvh", "a.glb": "body.bvh", "a.csv": "face.csv"}.get(output)
    message = refused(source or "voice.wav", "-o", output, preexec_fn=limit, env=env)

    assert message == f"plug: {output}: cannot write: File too large"


def test_a_full_device(plug, refused):
    plug("convert", "face.csv", "-o", "take.plm")

    assert "disk is full" in refused("face.csv", "--to", "plm", "-o", "/dev/full")
    assert "No space" in refused("take.plm", "--copy", "--to", "plm", "-o", "/dev/full")


@pytest.mark.parametrize(
    "arguments",
    [
        "face.csv",
        "-o a.plm",
        "face.csv -o a.xyz",
        "face.csv -o a.plm -o ./a.plm",
        "face.csv -o a.plm --what",
        "face.csv -o a.plm --tolerance -1",
        "face.csv -o a.plm --tolerance 0,5",
        "face.csv -o a.plm --tolerance nan",
        "face.csv -o a.plm --tolerance 0.1 --lossless",
        "face.csv -o a.plm --unit 0",
        "face.csv -o a.plm --rate 0",
        "face.csv -o a.plm --start 2 --end 1",
        "face.csv -o a.plm --audio-codec mp3",
        "face.csv -o a.plm --world",
        "face.csv -o a.plm --copy",
        "face.csv -o a.plm --shard 0/2",
        "face.csv -o a.plm -o a.csv --stream face",
        "face.csv --out-dir out --shard 2/2",
        "face.csv --out-dir out -o a.plm",
        ". -o a.plm",
    ],
)
def test_wrong_usage(refused, arguments):
    refused(*arguments.split(), status=2)


def test_an_output_that_can_hold_nothing(refused):
    assert "a.wav: there is no audio" in refused("face.csv", "-o", "a.wav")
    assert "a.bvh: there is no animation" in refused("voice.wav", "-o", "a.bvh")
    assert "--start" in refused("face.csv", "--start", 100, "-o", "a.plm")


@pytest.mark.parametrize("output", ["a.wav", "a.flac", "a.opus"])
def test_empty_audio_gives_no_broken_file(refused, tmp_path, output):
    write_voice(tmp_path / "empty.wav", seconds=0)

    assert f"{output}: the audio is empty" in refused("empty.wav", "-o", output)


def test_names_stay_text(plug, tmp_path):
    name = '-a "b" ! fakesink \x1b[2J\u202e顔'
    (tmp_path / f"{name}.csv").write_text("time,\x1b]0;x\x07\n0,1\n1,2\n")
    env = dict(os.environ, LC_ALL="C")
    made = plug("convert", "-o", f"./{name}.plm", "--", f"{name}.csv", env=env)
    shown = plug("info", f"./{name}.plm", env=env)
    plug("convert", f"./{name}.plm", "--stream", name, "-o", "back.csv", env=env)

    assert list(streams(plug, f"./{name}.plm")) == [name]
    for text in (made.stdout, shown.stdout):
        assert "顔" in text and not set(text) & set("\x1b\x07\u202e")


@pytest.fixture
def endless(tmp_path):
    """Starts a conversion that would take days, and waits until it shows progress on a terminal."""
    ours, theirs = pty.openpty()
    words = "plug convert face.csv --offset 1000000 -o a.webm -o a.plm".split()
    with subprocess.Popen(words, cwd=tmp_path, stderr=theirs) as process:
        os.close(theirs)
        try:
            shown = b""
            while b"%" not in shown:
                shown += os.read(ours, 100)
            yield process
        finally:
            process.kill()
            os.close(ours)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_nothing(endless, tmp_path, number):
    endless.send_signal(number)

    assert endless.wait(60) == -number
    assert names_in(tmp_path) == ["body.bvh", "face.csv", "voice.wav"]


def test_an_interruption_does_not_wait_for_a_huge_pipeline(tmp_path):
    clip = Clip()
    for _ in range(1024):
        clip.animation()
        clip.channel(0, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]])
    clip.write(tmp_path / "many.glb")
    copies = [shutil.copy(tmp_path / "many.glb", tmp_path / f"{i}.glb") for i in range(4)]
    before = names_in(tmp_path)
    process = subprocess.Popen(["plug", "convert", *copies, "-o", "a.webm"], cwd=tmp_path)
    try:
        while not (tmp_path / ".a.webm.part").exists() and process.poll() is None:
            time.sleep(0.01)
        time.sleep(0.5)
        process.terminate()
        assert process.wait(20) == -signal.SIGTERM
    finally:
        process.kill()
    assert names_in(tmp_path) == before


def test_a_killed_conversion_names_nothing_and_is_cleared_up(plug, endless, tmp_path):
    assert "another conversion" in plug("convert", "face.csv", "-o", "a.plm", status=1).stderr
    endless.kill()
    endless.wait()
    assert not list(tmp_path.glob("a.*"))

    plug("convert", "face.csv", "--end", 0.1, "-o", "a.plm", "-o", "a.webm")
    assert names_in(tmp_path) == ["a.plm", "a.webm", "body.bvh", "face.csv", "voice.wav"]


def test_a_full_standard_output_is_an_error(run, inputs):
    result = run("sh", "-c", "plug convert face.csv --to csv -o - >/dev/full", status=1)

    assert result.stderr == "plug: -: cannot write: No space left on device\n"
