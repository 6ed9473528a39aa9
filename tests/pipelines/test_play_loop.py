"""`plug play --loop`: the take again and again, as one stream whose time goes on."""

import struct
import subprocess

import numpy as np
import pytest
from sound import read_samples
from takes import write_table, write_voice
from test_record import NO_DEVICES, Terminal, info, record  # noqa: F401
from trackers import LOOPBACK, bound_socket, parse_livelink, parse_osc

# flake8: noqa: F811

RATE = 100


def write_ramp(path, n_frames, rate=RATE):
    """A face whose JawOpen is the number of the frame, in thousandths."""
    frames = np.arange(n_frames)
    write_table(path, time=frames / rate, JawOpen=frames / 1000)


def read_livelink(udp):
    seconds, values = parse_livelink(udp.recv(2000))
    return seconds, values[17]


def read_avatar(udp):
    packet = udp.recv(2000)
    return struct.unpack_from("<f", packet, 5)[0], struct.unpack_from("<f", packet, 609)[0]


def read_vmc(udp):
    values = {}
    while "/VMC/Ext/T" not in values:
        for address, *arguments in parse_osc(udp.recv(2000)):
            values[arguments[0] if address.endswith("/Val") else address] = arguments[-1:]
    return values["/VMC/Ext/T"][0], values["JawOpen"][0]


@pytest.fixture
def looping(tmp_path):
    players = []

    def start(*arguments, **options):
        players.append(
            subprocess.Popen(["plug", "play", "--loop", *arguments], cwd=tmp_path, **options)
        )
        return players[-1]

    yield start
    for player in players:
        player.kill()
        player.wait()


@pytest.mark.parametrize(
    "path, protocol, read",
    [
        ("face.csv", "livelink", read_livelink),
        ("face.plm", "livelink", read_livelink),
        ("face.plm", "vmc", read_vmc),
        ("face.csv", "avatar", read_avatar),
    ],
)
def test_no_frame_is_lost_or_doubled_and_time_goes_on(
    plug, looping, tmp_path, path, protocol, read
):
    write_ramp(tmp_path / "face.csv", 7)
    plug("convert", "face.csv", "--lossless", "-o", "face.plm")
    with bound_socket() as udp:
        looping(path, "--send", f"{protocol}://{LOOPBACK}:{udp.getsockname()[1]}")
        times, jaws = np.transpose([read(udp) for _ in range(30)])
    assert np.round(jaws * 1000).tolist() == [i % 7 for i in range(30)]
    assert np.diff(times) == pytest.approx(1 / RATE, abs=1e-4)


def test_a_recorder_gets_one_stream_and_one_voice(plug, looping, record, info, tmp_path):
    write_ramp(tmp_path / "face.csv", 20)
    write_voice(tmp_path / "voice.wav", seconds=0.2, rate=48000)
    plug("convert", "face.csv", "voice.wav", "-o", "short.plm")
    recorder = record()
    with bound_socket() as udp:
        counter = f"--send=livelink://{LOOPBACK}:{udp.getsockname()[1]}"
        player = looping("short.plm", f"--send=plug://{LOOPBACK}:{recorder.port}", counter)
        for _ in range(90):
            udp.recv(2000)
        player.kill()
    recorder.finish()

    streams = [stream for name, stream in info().items() if name != "complete"]
    assert sorted(stream["kind"] for stream in streams) == ["audio", "plug"]
    assert next(s for s in streams if s["kind"] == "plug")["frames"] > 60
    assert "lost" not in recorder.said


def test_flac_is_read_again(launch, looping, record, plug, tmp_path):
    tone = "audiotestsrc num-buffers=10 ! audio/x-raw,rate=48000"
    launch(f"{tone} ! flacenc ! filesink location=a.flac")
    recorder = record()
    with bound_socket() as udp:
        ports = recorder.port, udp.getsockname()[1]
        player = looping("a.flac", *(f"--send=plug://{LOOPBACK}:{port}" for port in ports))
        for _ in range(40):
            udp.recv(2000)
        player.kill()
    recorder.finish()
    plug("convert", "take.plm", "-o", "heard.wav")
    loud = np.flatnonzero(np.abs(read_samples(tmp_path / "heard.wav")[:, 0]) > 5000)
    assert loud[-1] - loud[0] > 2 * 10240 and np.diff(loud).max() < 100


def test_one_frame_repeats_at_an_ordinary_rate(looping, tmp_path):
    write_ramp(tmp_path / "face.csv", 1)
    with bound_socket() as udp:
        looping("face.csv", "--send", f"livelink://{LOOPBACK}:{udp.getsockname()[1]}")
        times = [read_livelink(udp)[0] for _ in range(4)]
    assert min(np.diff(times)) > 0.0099


def test_a_take_with_no_frames_ends(plug, tmp_path):
    (tmp_path / "face.csv").write_text("time,JawOpen\n0,\n0.01,\n")
    with bound_socket() as udp:
        address = f"livelink://{LOOPBACK}:{udp.getsockname()[1]}"
        plug("play", "--loop", "face.csv", "--send", address, timeout=60)


def test_the_keys_work_in_later_laps(tmp_path):
    write_ramp(tmp_path / "face.csv", 65, rate=10)
    with bound_socket() as udp:
        command = ["plug", "play", "--loop", "face.csv"]
        address = f"livelink://{LOOPBACK}:{udp.getsockname()[1]}"

        def skip_to(wanted):
            frames = [round(read_livelink(udp)[1] * 1000)]
            while not wanted(frames[-1]):
                frames.append(round(read_livelink(udp)[1] * 1000))
            return frames

        with Terminal([*command, "--send", address], tmp_path) as terminal:
            terminal.wait_for(rb"space pauses")
            terminal.type(b"\x1b[C")
            skip_to(lambda frame: frame >= 50)
            # The second seek is past the end.
            terminal.type(b"\x1b[C")
            assert skip_to(lambda frame: frame < 50)[-1] == 0
            terminal.type(b"  \x1b[C")
            assert len(skip_to(lambda frame: frame >= 50)) < 50
            terminal.type(b"q")
            assert terminal.process.wait() == 0


def test_the_picture_starts_again(plug, tmp_path, monkeypatch):
    write_ramp(tmp_path / "face.csv", 70)
    write_voice(tmp_path / "voice.wav", seconds=0.3)
    plug("convert", "face.csv", "voice.wav", "-o", "short.plm")
    monkeypatch.setenv("GST_PLUGIN_FEATURE_RANK", NO_DEVICES["GST_PLUGIN_FEATURE_RANK"])
    with Terminal(["plug", "play", "--loop", "short.plm"], tmp_path) as terminal:
        terminal.wait_for(rb"(?s)0\.[4-6]\d* s of.*0\.[0-2]\d* s of")
        terminal.type(b"q")
        assert terminal.process.wait() == 0
