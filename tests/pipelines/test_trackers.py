"""What trackers send, through `plug record`, and what `plug play` sends to their receivers."""

import random
import struct
import subprocess

import pytest
from test_record import info, record, table, without_margins  # noqa: F401
from trackers import (
    LOOPBACK,
    bound_socket,
    bundle,
    livelink,
    osc_string,
    parse_livelink,
    send,
    vmc,
)

# flake8 takes a fixture that is imported and then named as a parameter for a redefinition.
# flake8: noqa: F811


def phone(ticks, values, rate=(60, 1)):
    head = livelink("phone", 0, None)[:-16] + struct.pack(">ifii", ticks, 0, *rate)
    return head + struct.pack(">B61f", 61, *(values.get(i, 0) for i in range(61)))


def typed(address, tags, *arguments):
    """A VMC message whose arguments have the given OSC types."""
    values = iter(arguments)
    data = b"".join(
        osc_string(next(values))
        if tag == "s"
        else struct.pack(">" + tag.replace("h", "q"), next(values))
        for tag in tags
        if tag not in "TF"
    )
    return osc_string("/VMC/Ext/" + address) + osc_string("," + tags) + data


def weights(datagrams):
    """The first weight that VMC datagrams give each name."""
    found = {}
    for part in b"".join(datagrams).split(osc_string("/VMC/Ext/Blend/Val") + b",sf\0")[1:]:
        name = part[: part.index(0)].decode()
        found.setdefault(name, struct.unpack_from(">f", part, len(osc_string(name)))[0])
    return found


@pytest.fixture
def played(plug):
    def play(path, protocol):
        with bound_socket() as udp:
            plug("play", path, "--send", f"{protocol}://{LOOPBACK}:{udp.getsockname()[1]}")
            datagrams = [udp.recv(65536)]
            udp.setblocking(False)
            with pytest.raises(BlockingIOError):
                while True:
                    datagrams.append(udp.recv(65536))
        return datagrams

    return play


def test_a_fractional_rate_and_value_21_keep_their_meaning(record, table, played):
    recorder = record()
    rate = (24000, 1001)
    send(recorder.port, [(i / 23.976, phone(864000 + i, {21: 1}, rate)) for i in range(6)])
    recorder.finish()

    rows = without_margins(table())
    assert [row["Timecode"][:11] for row in rows[:1]] == ["10:00:00:00"]
    assert [round(float(row["Timecode"][9:])) for row in rows] == list(range(6))
    assert list(rows[0].items())[2 + 21] == ("MouthRight", "1")

    again = played("take.plm", "livelink")[0]
    assert struct.unpack(">ifii", again[-261:-245]) == (864000, pytest.approx(0, abs=0.002), *rate)
    assert parse_livelink(again)[1].index(1) == 21
    assert [name for name, w in weights(played("take.plm", "vmc")).items() if w] == ["MouthLeft"]


def test_a_webcam_trackers_frames_are_all_kept_in_order(record, table):
    chance = random.Random(5)
    ticks = [30000 + chance.randint(0, 30) for _ in range(30)]
    recorder = record()
    send(recorder.port, [(i / 60, phone(t, {17: i / 50}, (30, 0))) for i, t in enumerate(ticks)])
    recorder.finish()
    # These frames go by their arrival, so there is a gap wherever the test was held up.
    rows = [row for row in table() if row["JawOpen"]]
    assert [round(float(row["JawOpen"]) * 50) for row in rows] == list(range(30))


def test_vmc_numbers_of_any_type_are_read_and_the_rest_is_named(record, table, played):
    def update(i):
        return bundle(
            typed("Bone/Pos", "sidhiiii", "Hips", 0, 0.5, 2, 0, 0, 0, 1),
            typed("Blend/Val", "si", "mouthLeft", 1),
            typed("Blend/Val", "sd", "eyeBlink_L", 0.25),
            typed("Blend/Val", "sT", "Joy"),
            typed("Blend/Val", "ss", "Fun", "much"),
            vmc("Blend/Apply"),
            vmc("Key", 1, "A", 97),
            typed("OK", "f", 1),
            typed("T", "d", 1.7e9 + i / 50),
        )

    recorder = record()
    send(recorder.port, [(i / 50, update(i)) for i in range(4)])
    recorder.finish()
    assert "/VMC/Ext/Blend/Val with the wrong arguments (4 times)" in recorder.said
    assert "/VMC/Ext/Key (4 times)" in recorder.said

    rows = without_margins(table())
    expected = {"Hips.ty": 0.5, "Hips.tz": 2, "mouthLeft": 1, "eyeBlink_L": 0.25, "Joy": 1}
    assert len(rows) == 4
    assert {name: float(rows[3][name]) for name in expected} == pytest.approx(expected, abs=0.001)
    assert list(weights(played("take.plm", "vmc"))) == ["mouthLeft", "eyeBlink_L", "Joy"]
    assert parse_livelink(played("take.plm", "livelink")[0])[1].index(1) == 21
    assert list(without_margins(table("--to", "livelink"))[0].values())[2 + 21] == "1"


def test_a_restarted_vmc_sender_goes_on_and_another_performer_does_not(record, info, table):
    def updates(name, uptime):
        shape = vmc("Blend/Val", name, 1.0), vmc("Blend/Apply")
        return [(i / 50, bundle(*shape, vmc("T", uptime + i / 50))) for i in range(6)]

    recorder = record()
    with bound_socket() as first, bound_socket() as second, bound_socket() as third:
        for udp, name, uptime in (first, "A", 70), (second, "I", 0), (third, "U", 5000):
            for _, datagram in updates(name, uptime):
                udp.sendto(datagram, (LOOPBACK, recorder.port))
    recorder.finish()

    streams = {name: s["frames"] for name, s in info().items() if name != "complete"}
    assert sorted(streams.values()) == [6, 12]
    rows = [row for row in table("--stream", max(streams, key=streams.get)) if row["I"] == "1"]
    assert [row["A"] for row in rows] == ["0"] * 6


def test_prefixed_names_in_percent_are_sent_as_arkits(tmp_path, played):
    (tmp_path / "face.csv").write_text(
        "time,blendShape1.jawOpen,blendShape1.eyeBlink_L,HeadYaw\n0,100,25,0.5\n0.02,0,50,0\n"
    )
    values = parse_livelink(played("face.csv", "livelink")[0])[1]
    assert {i: value for i, value in enumerate(values) if value} == {0: 0.25, 17: 1, 52: 0.5}
    arkit = {"JawOpen": 1, "EyeBlinkLeft": 0.25, "HeadYaw": 0.5}
    assert weights(played("face.csv", "vmc")) == arkit | {"A": 1, "Blink_L": 0.25}


def test_each_live_link_sender_has_a_device_id_of_its_own(tmp_path):
    (tmp_path / "face.csv").write_text("time,JawOpen\n0,0.5\n")
    with bound_socket() as udp:
        command = ["plug", "play", "face.csv", "--send"]
        command.append(f"livelink://{LOOPBACK}:{udp.getsockname()[1]}")
        players = [subprocess.Popen(command, cwd=tmp_path) for _ in range(2)]
        assert [player.wait() for player in players] == [0, 0]
        first, second = udp.recv(65536), udp.recv(65536)
    assert first[:5] == b"\x06\0\0\0\x24" and first[5:41] != second[5:41]
