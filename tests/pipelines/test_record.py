"""`plug record` and `plug play`, with trackers on loopback."""

import csv
import fcntl
import gzip
import json
import os
import pty
import re
import shutil
import signal
import struct
import subprocess
import time
import wave

import numpy as np
import pytest
from takes import write_face
from trackers import LOOPBACK, bone, bound_socket, bundle, livelink, parse_livelink, send, vmc

TONE = "audiotestsrc is-live=true ! audio/x-raw,format=S16LE,rate=8000,channels=1"
# With these out of the running, nothing tries a real device.
DEVICES = """pulsesrc alsasrc jackaudiosrc osssrc oss4src pipewiresrc openalsrc pulsesink alsasink
    jackaudiosink osssink oss4sink pipewiresink openalsink xvimagesink ximagesink glimagesink
    waylandsink kmssink dfbvideosink fbdevsink vulkansink""".split()
NO_DEVICES = {**os.environ, "GST_PLUGIN_FEATURE_RANK": ",".join(f"{n}:0" for n in DEVICES)}


class Recorder:
    def __init__(self, folder, options, audio, output):
        command = ["plug", "record", "-o", output, "--listen", f"{LOOPBACK}:0", "--audio", audio]
        self.process = subprocess.Popen(
            command + list(options), cwd=folder, stderr=subprocess.PIPE, text=True
        )
        self.said = ""
        self.port = int(self.wait_for(r"port (\d+)")[1])

    def wait_for(self, pattern):
        while not (match := re.search(pattern, self.said)):
            line = self.process.stderr.readline()
            assert line, self.said
            self.said += line
        return match

    def finish(self, how=signal.SIGINT, status=0):
        if how is not None:
            self.process.send_signal(how)
        self.said += self.process.stderr.read()
        assert self.process.wait() == status, self.said


class Terminal:
    """Runs a command on a terminal of its own."""

    def __init__(self, command, folder):
        self.screen, tty = pty.openpty()
        self.shown = b""
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command], cwd=folder, stdin=tty, stderr=tty
        )
        os.close(tty)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        os.close(self.screen)

    def type(self, keys):
        os.write(self.screen, keys)

    def wait_for(self, pattern):
        while not (match := re.search(pattern, self.shown)):
            self.shown += os.read(self.screen, 4096)
        return match


@pytest.fixture
def record(tmp_path):
    recorders = []

    def start(*options, audio="none", output="take.plm"):
        recorders.append(Recorder(tmp_path, options, audio, output))
        return recorders[-1]

    yield start
    for recorder in recorders:
        recorder.process.kill()
        recorder.process.communicate()


@pytest.fixture
def info(plug):
    def describe(path="take.plm"):
        take = json.loads(plug("info", path, "--json").stdout)
        return {"complete": take["complete"], **{s["name"]: s for s in take["streams"]}}

    return describe


@pytest.fixture
def table(plug, tmp_path):
    def export(*options):
        plug("convert", "take.plm", *options, "-o", "out.csv", "--force")
        with open(tmp_path / "out.csv", newline="") as file:
            return list(csv.DictReader(file))

    return export


def without_margins(rows):
    """A take has empty rows around its frames, if the test was slow to send or to stop."""
    filled = [i for i, row in enumerate(rows) if any(list(row.values())[2:])]
    return rows[filled[0] : filled[-1] + 1]


def seconds(row):
    if "time" in row:
        return float(row["time"])
    return np.dot(list(map(float, row["Timecode"].split(":"))), [3600, 60, 1, 1 / 60])


def face(count, subject="phone", first=0):
    return [(i / 60, livelink(subject, 600.25 + first + i, i / 100)) for i in range(count)]


def test_real_packets_come_out_as_the_phones_csv(record, table, corpus):
    data = gzip.decompress((corpus / "packets" / "llf-v6-dao.gesichter").read_bytes())
    packets = [data[at + 4 : at + 324] for at in range(5, len(data), 324)]
    stamps, values = map(np.array, zip(*map(parse_livelink, packets)))
    recorder = record(audio=TONE)
    send(recorder.port, zip(stamps - stamps[0], packets))
    recorder.finish()

    rows = without_margins(table())
    # The capture lacks seven frames after its sixth.
    assert not any(row["JawOpen"] for row in rows[6:13])
    del rows[6:13]
    times = np.array([seconds(row) for row in rows])
    print(f"spacing within {np.abs(np.diff(times - stamps)).max() * 1e3:.4f} ms")
    print(f"timecodes within {np.abs(times - stamps % 86400).max() * 1e3:.4f} ms")
    assert len(rows) == 180
    assert list(rows[0])[2:4] == ["EyeBlinkLeft", "EyeLookDownLeft"]
    assert np.abs(np.array([list(r.values())[2:] for r in rows], float) - values).max() <= 0.001
    assert np.abs(np.diff(times - stamps)).max() < 0.0005
    assert times[0] == pytest.approx(stamps[0] % 86400, abs=0.0005)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_every_sender_becomes_a_stream_whenever_it_starts(record, info, how):
    recorder = record(audio=TONE)
    send(recorder.port, face(20, "Zoë"))
    recorder.wait_for("Zoë: livelink from 127.0.0.1")
    send(
        recorder.port,
        [(i / 10, bundle(vmc("Blend/Val", "A", i / 9), vmc("OK", 1))) for i in range(8)],
    )
    recorder.finish(how)

    take = info()
    assert take["complete"] and take["audio"]["start_ns"] == 0
    assert (take["Zoë"]["frames"], take["vmc"]["frames"]) == (20, 8)
    assert take["vmc"]["start_ns"] > take["Zoë"]["start_ns"] + 300e6


def test_a_killed_recording_keeps_a_slow_stream(record, info, plug):
    recorder = record(audio=TONE)
    send(
        recorder.port,
        [(i / 10, bundle(vmc("Blend/Val", "A", i / 9), vmc("T", i / 10))) for i in range(5)],
    )
    deadline = time.monotonic() + 60
    while (
        '"vmc"' not in plug("info", "take.plm", "--json", status=None).stdout
        or info()["vmc"]["frames"] < 5
    ):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    recorder.finish(signal.SIGKILL, -signal.SIGKILL)
    take = info()
    assert not take["complete"] and take["vmc"]["frames"] == 5 and take["audio"]["frames"] > 0


def test_a_hold_up_keeps_its_times_and_no_face_is_a_gap(record, table):
    ticks = range(120)
    datagrams = [livelink("phone", 600 + i, None if 90 <= i < 100 else 0.5) for i in ticks]
    recorder = record()
    send(recorder.port, zip([max(i, 60) / 60 if i >= 30 else i / 60 for i in ticks], datagrams))
    recorder.finish()

    times = np.array([seconds(row) for row in table() if row["JawOpen"]])
    expected = np.array([i / 60 for i in ticks if not 90 <= i < 100])
    assert np.abs(np.diff(times - expected)).max() < 0.004


def test_silence_is_a_gap_even_if_it_ends_the_take(record, table):
    recorder = record()
    send(recorder.port, face(10) + [(3 + due, data) for due, data in face(10, first=180)])
    time.sleep(3)
    recorder.finish()
    faces = "".join("f" if row["JawOpen"] else "-" for row in table())
    assert re.fullmatch("-*f{10}-+f{10}-+", faces)


def test_a_take_can_end_with_no_face(record, table):
    recorder = record()
    jaws = [0.5] * 10 + [None] * 5
    send(recorder.port, [(i / 60, livelink("phone", 600 + i, jaw)) for i, jaw in enumerate(jaws)])
    recorder.finish()
    faces = "".join("f" if row["JawOpen"] else "-" for row in table())
    assert re.fullmatch("-*f{10}-{5,}", faces)


def test_the_animation_outlasts_the_microphone(record, info):
    recorder = record(audio=TONE + " ! identity error-after=3")
    recorder.wait_for("warning: the audio failed")
    send(recorder.port, face(30))
    recorder.finish()
    take = info()
    assert take["complete"] and take["phone"]["frames"] == 30 and take["audio"]["frames"] >= 2048


def test_a_stalled_disk_loses_nothing(record, info, tmp_path):
    os.mkfifo(tmp_path / "disk")
    with open(os.open(tmp_path / "disk", os.O_RDONLY | os.O_NONBLOCK), "rb") as disk:
        fcntl.fcntl(disk, fcntl.F_SETPIPE_SZ, 4096)
        recorder = record("--audio-codec", "pcm", audio="audiotestsrc is-live=true", output="disk")
        send(recorder.port, face(120))
        recorder.process.send_signal(signal.SIGINT)
        os.set_blocking(disk.fileno(), True)
        (tmp_path / "take.plm").write_bytes(disk.read())
    recorder.finish(None)
    take = info()
    assert take["complete"] and take["phone"]["frames"] == 120 and "dropout" not in recorder.said


def test_duration_and_a_negative_offset(record, plug, tmp_path):
    recorder = record("--duration", "0.5", "--offset", "-0.25", "--offset", "nobody=0", audio=TONE)
    recorder.finish(None)
    plug("convert", "take.plm", "-o", "voice.wav")
    with wave.open(str(tmp_path / "voice.wav")) as audio:
        samples = np.frombuffer(audio.readframes(10**6), "<i2")
    assert len(samples) == 6000 and not samples[:2000].any() and samples[2000:].any()
    assert "no sender had that name" in recorder.said and "no animation arrived" in recorder.said


def test_an_offset_moves_the_sender_that_it_names(record, info):
    recorder = record("--offset", "late=20")
    send(recorder.port, face(3, "late") + face(3, "prompt"))
    recorder.finish()
    take = info()
    assert (take["late"]["start_ns"] - take["prompt"]["start_ns"]) / 1e9 == pytest.approx(20, abs=2)


def test_the_status_line(tmp_path):
    command = ["plug", "record", "-o", "take.plm", "--listen", f"{LOOPBACK}:0", "--audio", TONE]
    with Terminal(command + ["--duration", "120"], tmp_path) as terminal:
        idle = terminal.wait_for(rb"0:00:\d\d .* audio +-2 dB  send to 127.0.0.1 port (\d+)")
        send(int(idle[1]), [each for i, each in enumerate(face(60, "\x1b[2J")) if i % 10 != 5])
        terminal.wait_for(rb"\\u001b\[2J \d+/s, 10.0% lost")
    assert b"\x1b[2J" not in terminal.shown


def test_a_failed_start_harms_no_file(plug, tmp_path):
    def attempt(*options, status=1, listen=0):
        common = ["record", "--listen", f"{LOOPBACK}:{listen}", "--duration", 0.1]
        return plug(*common, *options, status=status, env=NO_DEVICES).stderr

    (tmp_path / "old.plm").write_text("precious")
    assert "--force" in attempt("-o", "old.plm", "--audio", "none")
    with bound_socket() as udp:
        port = udp.getsockname()[1]
        refusal = attempt("-o", "old.plm", "--force", "--audio", "none", listen=port)
        assert str(port) in refusal and "--listen" in refusal
    for name in ("old.plm", "new.plm"):
        assert "gone.wav" in attempt(
            "-o", name, "--force", "--audio", "filesrc location=gone.wav ! wavparse"
        )
    assert "nosuchsrc" in attempt("-o", "new.plm", "--audio", "nosuchsrc", status=2)
    assert ".plm" in attempt("-o", "new.csv", status=2)
    assert "65535" in attempt("-o", "new.plm", listen=70000, status=2)
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("old.plm", "precious")]

    assert "disk is full" in attempt("-o", "/dev/full", "--audio", TONE)
    assert "no microphone" in attempt("-o", "old.plm", "--force", status=0)
    plug("info", "old.plm")


def test_the_default_ports(run):
    if run("unshare", "--net", "true", status=None).returncode != 0:
        pytest.skip("needs a network namespace")
    script = "ip link set lo up && plug record -o take.plm --audio none --duration 0.1"
    assert "port 11111, 39539, 8080" in run("unshare", "--net", "sh", "-c", script).stderr


@pytest.mark.parametrize("origin", [1.8e9, 86400.0, None])
def test_vmc_with_a_poor_clock_or_none(record, table, origin):
    def update(i):
        # Each is one datagram of 7 KB.
        shapes = [vmc("Blend/Val", f"shape{k}", i / 50) for k in range(170)]
        end = vmc("OK", 1) if origin is None else vmc("T", origin + i / 200)
        return i / 200, bundle(bone("Hips"), *shapes, vmc("Blend/Apply"), end)

    recorder = record()
    send(recorder.port, [update(i) for i in range(25)])
    recorder.finish()
    rows = [row for row in table() if row["shape169"]]
    assert [round(float(row["shape169"]) * 50) for row in rows] == list(range(25))
    assert (np.diff([seconds(row) for row in rows]) > 0).all()


def test_a_vmc_sender_that_restarts_is_one_stream(record, table, info):
    before = [
        bundle(bone("Hips"), bone("Spine"), bone("Jaw"), vmc("T", 500 + i / 60)) for i in range(20)
    ]
    after = [
        bundle(bone("Hips"), bone("Spine"), vmc("Blend/Val", "Joy", 1.0), vmc("T", i / 60))
        for i in range(20)
    ]
    recorder = record()
    send(recorder.port, zip(np.arange(20) / 60, before))
    send(recorder.port, zip(1 + np.arange(20) / 60, after))
    recorder.finish()

    rows = [row for row in table() if row["Hips.tx"]]
    assert set(info()) == {"complete", "vmc"}
    assert [row["Joy"] for row in rows] == [""] * 20 + ["1"] * 20
    assert (np.diff([seconds(row) for row in rows]) > 0).all()


@pytest.mark.skipif(not shutil.which("oscsend"), reason="needs liblo-tools")
def test_vmc_from_and_to_liblo(record, table, run, plug, tmp_path):
    raised = [0, 0, -0.6, 0.8]
    messages = [
        ("Bone/Pos", "sfffffff", "Hips", 0.2, 1, 0.5, 0, 0, 0, 1),
        ("Bone/Pos", "sfffffff", "LeftUpperArm", -0.2, 0.4, 0, *raised),
        ("Bone/Pos", "sfffffff", "LeftHand", -0.5, 0, 0, 0, 0, 0, 1),
        ("Blend/Val", "sf", "笑い", 0.25),
        ("Blend/Apply",),
        ("OK", "i", 1),
    ]
    recorder = record("--lossless")
    for address, *arguments in messages * 2:
        run("oscsend", LOOPBACK, recorder.port, "/VMC/Ext/" + address, *arguments)
    recorder.finish()

    # Facing +Z, the avatar's own right is -X.
    pose = {name: float(value) for name, value in without_margins(table("--world"))[-1].items()}
    assert [pose[f"Hips.t{axis}"] for axis in "xyz"] == pytest.approx([-0.2, 1, 0.5])
    assert [pose[f"LeftHand.t{axis}"] for axis in "xyz"] == pytest.approx([0.14, 1.88, 0.5])
    assert pose["笑い"] == 0.25

    # oscdump cannot be bound to loopback, so it runs where there is nothing else.
    if run("unshare", "--net", "true", status=None).returncode != 0:
        pytest.skip("needs a network namespace")
    script = """ip link set lo up; oscdump -L 39539 >dump & trap "kill $!" EXIT
        until ss -Hlun | grep -q 39539; do sleep 0.05; done
        plug play take.plm --send vmc://127.0.0.1 && oscsend 127.0.0.1 39539 /end || exit
        until grep -q /end dump; do sleep 0.05; done"""
    run("unshare", "--net", "sh", "-c", script)
    dump = [line.split()[1:] for line in (tmp_path / "dump").read_text().splitlines()]
    for address, *arguments in messages:
        words = [f'"{a}"' if isinstance(a, str) else f"{a:f}" for a in arguments[1:]]
        assert [
            "/VMC/Ext/" + address,
            *arguments[:1],
            *(["1"] if address == "OK" else words),
        ] in dump
    assert ["/VMC/Ext/T", "f", "0.000000"] in dump


@pytest.fixture
def short_take(plug, launch):
    launch("plugtestsrc pattern=face num-buffers=20 ! plugcsvenc ! filesink location=face.csv")
    launch("plugtestsrc num-buffers=20 ! plugbvhenc ! filesink location=body.bvh")
    launch("audiotestsrc num-buffers=30 ! wavenc ! filesink location=voice.wav")
    plug("convert", "face.csv", "body.bvh", "voice.wav", "-o", "short.plm")


@pytest.mark.parametrize(
    "protocol, n_animations, n_voices",
    [("plug", 2, 1), ("vmc", 1, 0), ("livelink", 1, 0), ("avatar", 2, 0)],
)
def test_play_sends_what_a_protocol_can_carry(
    short_take, record, plug, info, protocol, n_animations, n_voices
):
    recorder = record()
    start = time.monotonic()
    plug("play", "short.plm", "--send", f"{protocol}://{LOOPBACK}:{recorder.port}")
    assert time.monotonic() - start > 19 / 30
    recorder.finish()

    streams = [stream for name, stream in info().items() if name != "complete"]
    assert [s["frames"] for s in streams if s["kind"] == "plug"] == [20] * n_animations
    assert sum(s["kind"] == "audio" for s in streams) == n_voices


def test_play_keeps_a_takes_timecodes(plug, tmp_path):
    rows = [f"10:00:00:{tick:02}.500,1,{tick / 10}" for tick in (1, 2, 4)]
    (tmp_path / "face.csv").write_text("\n".join(["Timecode,BlendShapeCount,JawOpen", *rows]))
    with bound_socket() as udp:
        plug("play", "face.csv", "--send", f"livelink://{LOOPBACK}:{udp.getsockname()[1]}")
        datagrams = [udp.recv(2000) for _ in rows]
    assert struct.unpack(">i", datagrams[0][1:5]) == (36,)
    for datagram, tick in zip(datagrams, (1, 2, 4)):
        stamp, values = parse_livelink(datagram)
        assert (stamp - 36000, values[17]) == pytest.approx(
            ((tick + 0.5) / 60, tick / 10), abs=1e-5
        )


def test_play_obeys_the_keyboard(plug, tmp_path):
    write_face(tmp_path / "face.csv", seconds=600, rate=2)
    plug("convert", "face.csv", "-o", "long.plm")
    with bound_socket() as udp:
        address = f"livelink://{LOOPBACK}:{udp.getsockname()[1]}"
        with Terminal(["plug", "play", "long.plm", "--send", address], tmp_path) as terminal:
            terminal.wait_for(rb"space pauses")
            first_timecode, _ = parse_livelink(udp.recv(2000))
            terminal.type(b"\x1b[C")
            # The first value of this face is its time over 600 s.
            stamps = [0]
            while stamps[-1] < 5:
                timecode, values = parse_livelink(udp.recv(2000))
                stamps.append(600 * values[0])
                assert timecode - first_timecode == pytest.approx(stamps[-1], abs=1.1)
            assert max(np.diff(stamps)) > 3
            terminal.type(b"q")
            assert terminal.process.wait() == 0


def test_play_shows_a_take_and_refuses_what_it_cannot(short_take, plug):
    start = time.monotonic()
    plug("play", "short.plm", env=NO_DEVICES)
    assert time.monotonic() - start > 19 / 30
    assert "face, body, voice" in plug("play", "short.plm", "--stream", "x", status=1).stderr
    assert "vmc or livelink" in plug("play", "short.plm", "--send", "http://x", status=2).stderr
    with bound_socket() as udp:
        address = f"livelink://{LOOPBACK}:{udp.getsockname()[1]}"
        assert "none" in plug("play", "body.bvh", "--send", address, status=1).stderr
