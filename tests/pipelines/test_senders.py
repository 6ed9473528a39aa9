"""Keys, player ids and names on sending; a recorder stopped twice, or with unknown loss."""

import os
import random
import signal
import struct
import subprocess
from pathlib import Path

import pytest
from network import LISTEN, RECIPES, Pipeline, play, wait_for
from takes import info, streams, write_face
from test_record import Terminal, face, record
from test_sync import syllables, write_take
from trackers import LOOPBACK, bound_socket, livelink, send

__all__ = ["record"]  # a fixture


@pytest.mark.parametrize("signals", [("SIGTERM", "SIGINT"), ("SIGHUP", "SIGTERM")])
def test_two_signals_at_once_still_finish_the_file(record, plug, signals):
    recorder = record()
    send(recorder.port, face(10))
    for name in ("SIGSTOP", *signals):
        recorder.process.send_signal(getattr(signal, name))
    recorder.finish(signal.SIGCONT)
    assert info(plug, "take.plm")["complete"] and streams(plug, "take.plm")["phone"]["frames"] == 10


def test_under_a_bad_clock_the_loss_is_unknown(tmp_path):
    chance = random.Random(5)
    stuck = [(i / 60, livelink("webcam", 600 + chance.randint(0, 59), i / 50)) for i in range(30)]
    command = f"plug record -o take.plm --audio none --listen {LOOPBACK}:0".split()
    with Terminal(command, tmp_path) as terminal:
        send(int(terminal.wait_for(rb"port (\d+)\s")[1]), stuck)
        assert terminal.wait_for(rb"webcam \d+/s, (.{9})")[1] == b"loss unkn"


def test_a_good_clock_leaves_no_frame_unchecked():
    with Pipeline(f"plugudpsrc name=net {LISTEN} ! fakesink name=out async=false") as receiver:
        send(receiver.port, face(4))
        receiver.finish()
        assert (receiver.stat("frames"), receiver.stat("unchecked")) == (4, 0)


def test_a_key_file_is_the_key_that_it_holds(tmp_path):
    (tmp_path / "key").write_text("sesame\n")
    from_file = f"key-file={tmp_path}/key"
    for receiving, sending, n_frames in [
        (from_file, "key=sesame", 3),
        ("key=sesame", from_file, 3),
        (from_file, "", 0),
    ]:
        line = f"plugudpsrc name=net {LISTEN} {receiving} ! fakesink name=out async=false"
        with Pipeline(line) as receiver:
            sink = f"plugudpsink host={LOOPBACK} port={receiver.port} {sending}"
            play(f"plugtestsrc num-buffers=3 ! {sink}")
            wait_for(lambda: receiver.stat("frames") + receiver.stat("rejected") >= 3)
            assert receiver.stat("frames") == n_frames


@pytest.mark.parametrize(
    "setting, complaint",
    [("key-file=/", "key file /: "), ('key-file=""', "key file : "), ("key=a key-file=b", "both")],
)
def test_a_key_file_that_gives_no_key_is_an_error(setting, complaint):
    with bound_socket() as udp:
        sink = f"plugudpsink host={LOOPBACK} port={udp.getsockname()[1]}"
        for line in (f"plugroomsrc {LISTEN} {setting}", f"plugtestsrc ! {sink} {setting}"):
            with Pipeline(line) as pipeline:
                assert complaint in pipeline.error()


def test_the_bridge_keeps_its_key_off_the_command_line():
    with bound_socket() as udp:
        port = str(udp.getsockname()[1])
        settings = {"ADDRESS": LOOPBACK, "APP_HOST": LOOPBACK, "KEY": "sesame", "PORT": "0"}
        settings |= {"APP_PORT": "0", "APP_LISTEN_PORT": port, "OTHER_PORT": port}
        command = [RECIPES / "bridge.sh", "1", "2", LOOPBACK]
        with subprocess.Popen(command, env=os.environ | settings) as bridge:
            try:
                line = Path(f"/proc/{bridge.pid}/cmdline")
                wait_for(lambda: b"plugroomsrc" in line.read_bytes())
                assert b"sesame" not in line.read_bytes()
            finally:
                bridge.kill()


def test_two_players_at_once_have_different_ids(plug, tmp_path):
    write_face(tmp_path / "long.csv", seconds=120)
    write_face(tmp_path / "short.csv", seconds=0.1)
    with Pipeline(f"plugroomsrc name=net {LISTEN}") as room:
        target = f"--send=plug://{LOOPBACK}:{room.port}"
        with subprocess.Popen(["plug", "play", "long.csv", target], cwd=tmp_path) as first:
            try:
                wait_for(lambda: "plug_1" in room.pads)
                assert "as player 2" in plug("play", "short.csv", target).stderr
                wait_for(lambda: "plug_2" in room.pads)
            finally:
                first.kill()
        first.wait()
        assert "as player" not in plug("play", "short.csv", target).stderr


def send_table(path, settings, n_warnings=1):
    """The first datagram of a table, and the sink's warnings."""
    with bound_socket() as udp:
        sink = f"plugudpsink host={LOOPBACK} port={udp.getsockname()[1]} {settings}"
        with Pipeline(f"filesrc location={path} ! plugcsvdec ! {sink}") as sender:
            warning = " ".join(sender.warning() for _ in range(n_warnings))
            return udp.recv(65536), warning


def test_the_avatar_packet_finds_shapes_by_meaning(tmp_path):
    (tmp_path / "face.csv").write_text("time,eyeBlink_L,Joy,face.jawOpen\n0,0.25,0.125,0.75\n")
    shapes = "shapes=jawOpen,EyeBlinkLeft,Joy,TongueOut"
    packet, warning = send_table(tmp_path / "face.csv", f"protocol=avatar {shapes}")
    assert struct.unpack("<4f", packet[-16:]) == (0.75, 0.25, 0.125, 0)
    assert "TongueOut" in warning and "jawOpen" not in warning


def test_scalars_that_the_avatar_packet_has_no_place_for_are_named(tmp_path):
    names, values = zip(*((f"s{i}", str(i / 16)) for i in range(12)))
    (tmp_path / "many.csv").write_text(f"time,{','.join(names)}\n0,{','.join(values)}\n")
    packet, warning = send_table(tmp_path / "many.csv", "protocol=avatar")
    assert struct.unpack("<10f", packet[-40:]) == tuple(i / 16 for i in range(10))
    assert "first 10 of the stream's 12 scalars" in warning


def test_properties_that_vmc_has_no_place_for_are_named(tmp_path):
    (tmp_path / "prop.csv").write_text("time,JawOpen,Cup.tx,Cup.ty,Cup.tz\n0,0.5,1,2,3\n")
    datagram, warning = send_table(tmp_path / "prop.csv", "protocol=vmc", n_warnings=2)
    assert b"JawOpen" in datagram and b"Cup" not in datagram
    assert "not a humanoid" in warning and "no place for Cup" in warning


def test_lip_sync_finds_a_jaw_with_a_prefix(plug, tmp_path):
    speech = syllables(1, 15)
    write_take(tmp_path, speech, speech, 0.2)
    table = tmp_path / "face.csv"
    table.write_text(table.read_text().replace("JawOpen", "blendShape1.jawOpen"))
    said = plug(*"convert face.csv voice.wav --offset auto -o out.plm".split()).stderr
    assert float(said.split("offset ")[1].split()[0]) == pytest.approx(-0.2, abs=0.02)
