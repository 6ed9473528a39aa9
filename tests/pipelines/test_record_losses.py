"""`plug record` when microphones fail, senders crowd in or are refused, and data is lost."""

import fcntl
import json
import os
import re
import shutil
import signal
import socket
import struct
import threading
import time
import wave
from pathlib import Path

import numpy as np
import pytest
from network import LISTEN, Gst, Pipeline, avatar_packets, play, wait_for
from takes import info, read_rows, streams, write_face, write_wav
from test_record import TONE, face, record
from trackers import LOOPBACK, bone, bound_socket, bundle, livelink, send, vmc

__all__ = ["record"]  # a fixture


def printed_frames(recorder):
    return {m[1]: int(m[2]) for m in re.finditer(r"(?m)^(\S+): (\d+) frames? rec", recorder.said)}


def stored_frames(plug):
    return {n: s["frames"] for n, s in streams(plug, "take.plm").items() if s["kind"] == "plug"}


def printed_loss(recorder, cause):
    return sum(map(int, re.findall(rf"lost (\d+) \w+: .*{cause}", recorder.said)))


def blames_disk(recorder):
    """For a loss or a failure. A disk that other programs keep busy may well cause a wait."""
    return "disk" in re.sub("the disk is not keeping up|Waiting for the disk", "", recorder.said)


def count_threads(recorder):
    return len(os.listdir(f"/proc/{recorder.process.pid}/task"))


def stamps_on_arrival():
    """Linux begins to do so a moment after it is first asked. Until then, it stamps on reading."""
    so_timestampns = 35
    with bound_socket() as udp:
        udp.setsockopt(socket.SOL_SOCKET, so_timestampns, 1)
        udp.sendto(b"", udp.getsockname())
        sent = time.time_ns()
        ((_, _, stamp),) = udp.recvmsg(1, 64)[1]
    seconds, nanoseconds = struct.unpack("ll", stamp)
    return seconds * 10**9 + nanoseconds < sent


def pause(recorder):
    wait_for(stamps_on_arrival)
    recorder.process.send_signal(signal.SIGSTOP)
    os.waitpid(recorder.process.pid, os.WUNTRACED)


def test_a_file_that_is_being_recorded_has_no_second_writer(record, plug, tmp_path):
    write_face(tmp_path / "face.csv")
    (tmp_path / "link.plm").symlink_to("take.plm")
    recorder = record()
    send(recorder.port, face(10))
    for name in ("take.plm", "link.plm"):
        again = ["--listen", f"{LOOPBACK}:0", "--audio", "none", "--duration", 0.1]
        assert name in plug("record", "-o", name, "--force", *again, status=1).stderr
        assert name in plug("convert", "face.csv", "-o", name, "--force", status=1).stderr
    recorder.finish()
    assert info(plug, "take.plm")["complete"] and stored_frames(plug) == {"phone": 10}


def test_standard_output_holds_only_the_take(plug, tmp_path):
    options = ["--listen", f"{LOOPBACK}:0", "--audio", TONE, "--duration", 0.25]
    (tmp_path / "piped.plm").write_bytes(plug("record", "-o", "-", *options, text=False).stdout)
    assert info(plug, "piped.plm")["complete"] and not (tmp_path / "-").exists()


PIPED = "filesrc location=pipe blocksize=1600 ! rawaudioparse sample-rate=8000 num-channels=1"


@pytest.mark.parametrize(
    "fault, warning, how",
    [
        ("ends", "ended at 0.200 s", signal.SIGINT),
        ("blocks in a read", "stalled at 0.200 s", signal.SIGTERM),
        ("blocks in opening", "has not started", None),
    ],
)
def test_a_microphone_cannot_hold_up_the_take(record, plug, tmp_path, fault, warning, how):
    os.mkfifo(tmp_path / "pipe")
    samples = np.arange(1, 1601, dtype="<i2").tobytes()
    audio = PIPED
    if fault == "ends":
        write_wav(tmp_path / "short.wav", samples)
        audio = "filesrc location=short.wav ! wavparse"
    with open(tmp_path / ("pipe" if fault == "blocks in a read" else "unused"), "ab+", 0) as pipe:
        pipe.write(samples)
        recorder = record(*(["--duration", "8"] if how is None else []), audio=audio)
        send(recorder.port, face(5))
        recorder.wait_for(f"warning: the audio {warning}")
        recorder.finish(how)

    assert info(plug, "take.plm")["complete"] and stored_frames(plug) == {"phone": 5}
    assert "stuck" not in recorder.said
    if how is not None:
        plug("convert", "take.plm", "-o", "voice.wav")
        with wave.open(str(tmp_path / "voice.wav")) as voice:
            assert voice.readframes(1600) == samples


@pytest.fixture
def stall(tmp_path, monkeypatch):
    """Loads stall.c into what the test starts. A stall begins when its name is given."""
    module = Path(shutil.which("plug")).parents[2] / "tests" / "pipelines" / "libstall.so"
    monkeypatch.setenv("LD_PRELOAD", f"{os.getenv('LD_PRELOAD', '')} {module}".strip())
    return lambda name: (tmp_path / f"stall-{name}").touch()


def wait_for_frames(plug, name, count):
    def is_stored():
        said = plug("info", "take.plm", "--json", status=None).stdout
        return f'"{name}"' in said and stored_frames(plug)[name] == count

    wait_for(is_stored)


@pytest.mark.parametrize("element", ["plugdec", "plugcurvefit", "flacenc"])
def test_a_stuck_stream_cannot_hold_up_the_file(stall, record, plug, element):
    recorder = record(audio=TONE)
    send(recorder.port, face(10))
    wait_for_frames(plug, "phone", 10)
    wait_for(lambda: streams(plug, "take.plm").get("audio", {}).get("frames"))
    stall(element)
    send(recorder.port, face(20, first=6000))
    recorder.finish()

    assert info(plug, "take.plm")["complete"] and printed_frames(recorder) == stored_frames(plug)
    name, n_lost = ("audio", 0) if element == "flacenc" else ("phone", 20)
    assert re.findall(r"warning: (\w+): the stream was stuck", recorder.said) == [name]
    assert (stored_frames(plug)["phone"], printed_loss(recorder, "stuck")) == (30 - n_lost, n_lost)


def test_audio_that_gets_stuck_at_its_end_cannot_hold_up_the_file(stall, record, plug):
    # This is less than a frame of FLAC, so the encoder pushes nothing until it is drained.
    stall("flacenc")
    recorder = record(audio=TONE.replace("!", "num-buffers=1 samplesperbuffer=100 !", 1))
    recorder.wait_for("warning: the audio ended")
    send(recorder.port, face(10))
    wait_for_frames(plug, "phone", 10)
    recorder.finish()

    assert info(plug, "take.plm")["complete"] and "audio: the stream was stuck" in recorder.said


def test_a_stalled_disk_is_explained_and_can_be_left(stall, record, plug):
    recorder = record()
    send(recorder.port, face(10))
    wait_for_frames(plug, "phone", 10)
    stall("fsync")
    recorder.process.send_signal(signal.SIGINT)
    recorder.wait_for("Waiting for the disk.*Ctrl-C again")
    recorder.finish(status=-signal.SIGINT)
    assert "broke off" in recorder.said and stored_frames(plug) == {"phone": 10}


def test_two_signals_at_once_do_not_give_up_on_a_slow_disk(stall, record, plug, tmp_path):
    recorder = record()
    send(recorder.port, face(10))
    wait_for_frames(plug, "phone", 10)
    stall("fsync")
    for number in signal.SIGSTOP, signal.SIGHUP, signal.SIGTERM, signal.SIGCONT:
        recorder.process.send_signal(number)
    recorder.wait_for("Waiting for the disk")
    time.sleep(2.5)  # longer than a second signal leaves it
    (tmp_path / "stall-fsync").unlink()
    recorder.finish(None)
    assert info(plug, "take.plm")["complete"]


def test_a_full_pipe_is_explained_at_the_end_of_the_duration(record, plug, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(tmp_path / "pipe", "rb+", 0) as pipe:
        filler = bytes(fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 4096))
        pipe.write(filler)
        recorder = record("--duration", "0.1", output="pipe")
        recorder.wait_for("Waiting for the disk.*Ctrl-C twice")
        with open(tmp_path / "pipe", "rb") as reader:
            pipe.close()
            (tmp_path / "take.plm").write_bytes(reader.read()[len(filler) :])
    recorder.finish(None)
    assert info(plug, "take.plm")["complete"]


def test_a_stopped_recorder_accounts_for_every_datagram(record, plug):
    recorder = record()
    pause(recorder)
    started = time.monotonic()
    send(recorder.port, face(1, "first"))
    earliest = time.monotonic()
    time.sleep(0.5)
    latest = time.monotonic()
    send(recorder.port, face(1, "second"))
    ended = time.monotonic()
    # Three times as many bytes as any socket's buffer holds.
    send(recorder.port, [(0, bytes(50000))] * 1000 + [(0, d) for _, d in face(200, "third")])
    recorder.process.send_signal(signal.SIGCONT)
    recorder.wait_for("the system is dropping datagrams")
    recorder.finish()

    take = streams(plug, "take.plm")
    apart = (take["second"]["start_ns"] - take["first"]["start_ns"]) / 1e9
    assert latest - earliest - 0.01 < apart < ended - started + 0.01
    assert printed_frames(recorder) == stored_frames(plug)
    refused = int(re.search(r"refused (\d+) datagrams from 127.0.0.1: in no", recorder.said)[1])
    overflowed = printed_loss(recorder, "buffer overflowed")
    assert sum(stored_frames(plug).values()) + refused + overflowed == 1202
    assert overflowed > 0 and not blames_disk(recorder)


@pytest.mark.parametrize("protocol", ["livelink", "delta"])
def test_frames_lost_on_the_network_are_gaps(record, plug, tmp_path, protocol):
    datagrams = [datagram for _, datagram in face(40)]
    if protocol == "delta":
        with bound_socket() as udp:
            source = "plugtestsrc pattern=face num-buffers=40"
            source += " ! application/x-plug-raw,framerate=60/1"
            sink = f"plugudpsink name=net host={LOOPBACK} port={udp.getsockname()[1]} sync=false"
            sender = play(f"{source} ! plugdelta ! {sink}")
            datagrams = [udp.recv(65536) for _ in range(sender.stat("packets"))]
    lost = (20, 30, 31)
    frames = [(i / 60, each) for i, each in enumerate(datagrams[-40:]) if i not in lost]
    recorder = record()
    send(recorder.port, [(0, header) for header in datagrams[:-40]] + frames)
    recorder.finish()
    assert re.search(r"37 frames recorded, with 0.0\d+ s in 2 gaps", recorder.said)

    plug("convert", "take.plm", "--rate", 600, "-o", "fine.csv")
    faces = "".join("f" if any(row[2:]) else "-" for row in read_rows(tmp_path / "fine.csv")[1:])
    runs = [len(run) / 10 for run in re.findall("f+|-+", faces.strip("-"))]
    assert runs[1:4] == pytest.approx([1, 9, 2], abs=0.4) and len(runs) == 5


def test_a_vmc_update_that_lost_its_end_is_a_gap(record, plug, tmp_path):
    datagrams = []
    for i in range(40):
        datagrams.append((0, bundle(bone("Hips", y=float(i)))))
        if i not in (20, 30, 31):
            datagrams.append((0, bundle(bone("Head", y=float(i)), vmc("T", 100 + i / 50))))
    recorder = record()
    send(recorder.port, datagrams)
    recorder.finish()
    printed = re.search(r"37 frames recorded, with ([\d.]+) s in 2 gaps", recorder.said)
    assert "whose end was lost (3 times)" in recorder.said

    plug("convert", "take.plm", "-o", "body.csv", "-o", "body.json")
    gaps = json.loads((tmp_path / "body.json").read_text())["header"]["gaps"]
    assert float(printed[1]) == pytest.approx(np.diff(gaps[:2]).sum(), abs=0.001)
    heading, *rows = read_rows(tmp_path / "body.csv")
    poses = [[row[heading.index(name)] for name in ("Hips.ty", "Head.ty")] for row in rows]
    found = [float(y) for pose in poses if all(pose) for y in pose]
    kept = [i for i in range(40) if i not in (20, 30, 31)]
    assert found == pytest.approx(np.repeat(kept, 2), abs=1e-3)


def test_a_flood_is_stored_or_counted(record, plug):
    recorder = record()
    send(recorder.port, [(0, livelink("flood", 600 + i, i % 7 / 7)) for i in range(30000)])
    recorder.finish()
    assert printed_frames(recorder)["flood"] == stored_frames(plug).get("flood", 0)
    causes = ("overflowed", "queue")
    n_lost = sum(printed_loss(recorder, cause) for cause in causes)
    assert stored_frames(plug).get("flood", 0) + n_lost == 30000
    assert not blames_disk(recorder) and info(plug, "take.plm")["complete"]


def test_what_a_full_queue_drops_is_counted_and_is_a_gap():
    # A VMC sender's bones keep their poses, so each small update is a frame of 25 kB.
    bones = [bone(f"b{i}") for i in range(900)]
    is_released = threading.Event()

    def stall(pad, probe):
        is_released.wait()
        return Gst.PadProbeReturn.REMOVE

    def update(first, count):
        for i in range(first, first + count):
            udp.sendto(bundle(bone("b0", x=float(i)), vmc("OK", 1)), (LOOPBACK, receiver.port))
        wait_for(lambda: receiver.stat("frames") >= first + count)

    line = f"plugudpsrc name=net {LISTEN} latency=0 ! fakesink name=out async=false"
    with Pipeline(line) as receiver, bound_socket() as udp:
        receiver.net.get_static_pad("src").add_probe(Gst.PadProbeType.BUFFER, stall)
        try:
            udp.sendto(bundle(*bones, vmc("OK", 1)), (LOOPBACK, receiver.port))
            for first in range(1, 3001, 200):
                update(first, 200)
        finally:
            is_released.set()
        assert "faster than it can be handled" in receiver.warning()
        wait_for(lambda: len(receiver.out.times) + receiver.stat("dropped") == 3001)
        update(3001, 1)
        receiver.finish()

    assert len(receiver.out.times) + receiver.stat("dropped") == 3002
    before, after = receiver.out.times[-2:]
    assert any(before < start < start + length == after for start, length in receiver.out.gaps)


def test_those_that_have_left_cost_nothing_and_can_come_back(record, plug, tmp_path):
    recorder = record()
    n_threads = count_threads(recorder)
    send(recorder.port, face(5, "early"))
    for first in range(0, 300, 50):
        send(recorder.port, [(0, livelink(f"v{i}", 600, 0.5)) for i in range(first, first + 50)])
    send(recorder.port, face(5))
    wait_for_frames(plug, "phone", 5)
    # GLib keeps a few idle threads for reuse.
    wait_for(lambda: count_threads(recorder) <= n_threads + 12)
    send(recorder.port, face(5, "early", first=6000))
    recorder.finish()

    visitors = {f"v{i}": 1 for i in range(300)}
    assert stored_frames(plug) == {"early": 10, "phone": 5, **visitors} == printed_frames(recorder)
    assert not re.search("warning: (?!the disk is not keeping up)", recorder.said)
    plug("convert", "take.plm", "--stream", "early", "-o", "early.csv")
    rows = read_rows(tmp_path / "early.csv")[1:]
    faces = "".join("f" if any(row[2:]) else "-" for row in rows)
    assert re.fullmatch("-*f{5}-+f{5}-*", faces)
    take = streams(plug, "take.plm")
    assert take["v0"]["end_ns"] > take["early"]["end_ns"] - 0.5e9


def test_two_players_with_one_id_and_name_are_both_recorded(record, plug):
    recorder = record()
    with bound_socket() as first, bound_socket() as second:
        for i, (_, packet) in enumerate(avatar_packets(1, 12)):
            for udp in (second, first) if 2 <= i < 10 else (first,):
                udp.sendto(packet, (LOOPBACK, recorder.port))
    recorder.finish()
    assert sorted(stored_frames(plug).values()) == [8, 12]
    assert printed_frames(recorder) == stored_frames(plug)


def test_a_key_file_signs_and_refuses(record, plug, tmp_path):
    write_face(tmp_path / "face.csv", seconds=0.2)
    (tmp_path / "key").write_text("sesame street\n")
    (tmp_path / "same").write_text("sesame street")
    (tmp_path / "other").write_text("sesame\n")
    keyed, plain = record("--key-file", "key"), record(output="plain.plm")
    both = [f"--send=plug://{LOOPBACK}:{each.port}" for each in (keyed, plain)]
    plug("play", "face.csv", "--key-file", "other", both[0])
    plug("play", "face.csv", "--key-file", "same", *both)
    assert b"sesame" not in Path(f"/proc/{keyed.process.pid}/cmdline").read_bytes()
    keyed.finish()
    plain.finish()

    assert stored_frames(plug) == {"face": 10} and not streams(plug, "plain.plm")
    assert re.search(r"refused 1\d datagrams from 127.0.0.1: not signed", keyed.said)
    assert re.search(r"refused 1\d datagrams from 127.0.0.1: signed.*--key-file", plain.said)
    assert "sesame" not in keyed.said and b"sesame" not in (tmp_path / "take.plm").read_bytes()


def test_from_takes_only_the_hosts_that_it_names(record, plug):
    recorder = record("--from", "127.0.0.2", "--from", "localhost")
    for host in (1, 2, 3):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as udp:
            udp.bind((f"127.0.0.{host}", 0))
            for _, datagram in face(4, f"at{host}"):
                udp.sendto(datagram, (LOOPBACK, recorder.port))
    recorder.finish()
    assert stored_frames(plug) == {"at1": 4, "at2": 4}
    assert "refused 4 datagrams from 127.0.0.3: --from" in recorder.said


def test_every_send_is_served(plug, tmp_path):
    write_face(tmp_path / "face.csv", seconds=0.1)
    with bound_socket() as first, bound_socket() as second:
        ports = [udp.getsockname()[1] for udp in (first, second)]
        sends = [f"--send={p}://{LOOPBACK}:{port}" for p, port in zip(("vmc", "livelink"), ports)]
        plug("play", "face.csv", *sends)
        assert first.recv(2000).startswith(b"#bundle") and second.recv(2000)[0] == 6


def test_an_option_that_would_do_nothing_is_an_error(plug, tmp_path):
    write_face(tmp_path / "face.csv", seconds=0.1)
    (tmp_path / "key").write_text("secret")
    (tmp_path / "empty").write_text("\n")
    (tmp_path / "binary").write_bytes(b"secret\0more")
    recording = ["record", "-o", "new.plm", "--listen", f"{LOOPBACK}:0", "--audio", "none"]
    with bound_socket() as udp:
        target = f"{LOOPBACK}:{udp.getsockname()[1]}"
        for status, culprit, arguments in [
            (2, "--audio-codec", [*recording, "--audio-codec", "opus"]),
            (2, "--offset", [*recording, "--offset", "a=1", "--offset", "A=2"]),
            (2, "--duration", [*recording, "--duration", "1", "--duration", "2"]),
            (2, "--from", [*recording, "--from", ""]),
            (1, "empty", [*recording, "--key-file", "empty"]),
            (1, "zero bytes", [*recording, "--key-file", "binary"]),
            (1, "absent", [*recording, "--key-file", "absent"]),
            (2, "--key-file", ["play", "face.csv", "--key-file", "key"]),
            (2, "vmc", ["play", "face.csv", "--key-file", "key", "--send", f"vmc://{target}"]),
            (2, "twice", ["play", "face.csv", *["--send", f"vmc://{target}"] * 2]),
        ]:
            said = plug(*arguments, status=status).stderr
            assert culprit in said and "secret" not in said
    assert not (tmp_path / "new.plm").exists()
