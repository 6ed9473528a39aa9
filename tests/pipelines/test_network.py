"""The network elements on real sockets, all on loopback."""

import binascii
import socket
import struct
import threading

import pytest
from network import LISTEN, Gst, Pipeline, Stream, avatar_packets, play, wait_for
from trackers import LOOPBACK, bound_socket, bundle, livelink, parse_livelink, send, vmc

WALK = "plugtestsrc num-buffers=12 ! application/x-plug-raw,framerate=60/1"
RECEIVE = f"plugudpsrc name=net {LISTEN}"
ROOM = f"plugroomsrc name=net {LISTEN}"
OUT = "fakesink name=out"


def to(port, settings=""):
    return f"plugudpsink name=net host={LOOPBACK} port={port} {settings}"


@pytest.mark.parametrize(
    "source",
    [
        WALK,
        f"{WALK} ! plugdelta",
        f"{WALK} ! plugcurvefit chunk-duration=100000000",
        "plugtestsrc pattern=objects objects=300 num-buffers=3",
    ],
    ids=["raw", "delta", "curves", "large"],
)
def test_what_is_sent_is_received(source):
    with Pipeline(f"{RECEIVE} ! {OUT}") as receiver:
        sender = play(f"{source} ! identity name=out ! {to(receiver.port)}")
        receiver.finish()

    assert receiver.out.buffers == sender.out.buffers and receiver.out.caps == sender.out.caps
    assert receiver.stat("packets") == sender.stat("packets") > len(sender.out.buffers)
    assert receiver.stat("bytes") == sender.stat("bytes")
    assert sender.stat("dropped") == 0
    assert [receiver.stat(name) for name in ("lost", "duplicate", "rejected")] == [0, 0, 0]


def test_datagrams_are_as_specified():
    with bound_socket() as udp:
        source = "plugtestsrc pattern=objects num-buffers=1 ! identity name=out"
        sender = play(f"{source} ! {to(udp.getsockname()[1], 'player-id=9')}")
        datagrams = [udp.recv(65536) for _ in range(sender.stat("packets"))]

    assert all(len(each) <= 1200 and binascii.crc_hqx(each, 0xFFFF) == 0 for each in datagrams)
    assert {(each[0] >> 5, each[1]) for each in datagrams} == {(1, 9)}
    pieces = [each[12:-2] for each in datagrams if each[0] & 0x1F == 0x05]
    assert len(pieces) > 1 and b"".join(pieces) == sender.out.buffers[0]


def test_ipv6():
    try:
        with socket.socket(socket.AF_INET6, socket.SOCK_DGRAM) as udp:
            udp.bind(("::1", 0))
    except OSError:
        pytest.skip("needs IPv6 on the loopback interface")

    with Pipeline(f"{RECEIVE} address=::1 ! {OUT}") as receiver:
        play(f"{WALK} ! plugudpsink host=::1 port={receiver.port}")
        receiver.finish()
    assert len(receiver.out.buffers) == 12


def test_num_buffers_ends_the_stream_and_localhost_reaches_ipv4():
    with Pipeline(f"{RECEIVE} num-buffers=5 ! {OUT}") as receiver:
        play(f"{WALK} ! plugudpsink port={receiver.port}")
        receiver.wait_for_end()
    assert len(receiver.out.buffers) == 5


def test_a_silence_gives_gap_events_and_the_latency_is_reported():
    with Pipeline(f"{RECEIVE} drop-late=true latency=300 ! {OUT}") as receiver:
        send(receiver.port, avatar_packets(1, 5))
        wait_for(lambda: receiver.stat("packets") == 5)
        earlier = len(receiver.out.gaps)
        wait_for(lambda: len(receiver.out.gaps) >= earlier + 5)
        query = Gst.Query.new_latency()
        assert receiver.net.query(query)

    (start, length), (following, _) = receiver.out.gaps[-2:]
    assert receiver.out.times[-1] < start and start + length == following
    assert tuple(query.parse_latency()) == (True, 300 * Gst.MSECOND, Gst.CLOCK_TIME_NONE)


def test_a_stall_downstream_loses_nothing():
    with Pipeline(f"{RECEIVE} ! {OUT}") as receiver:
        resume = threading.Event()
        receiver.net.get_static_pad("src").add_probe(
            Gst.PadProbeType.BUFFER, lambda *_: resume.wait() and Gst.PadProbeReturn.REMOVE
        )
        send(receiver.port, avatar_packets(1, 30))
        wait_for(lambda: receiver.stat("frames") == 30)
        resume.set()
        receiver.finish()
    assert len(receiver.out.buffers) == 30


def test_an_avatar_packet_survives_a_relay():
    packets = [(due, packet[:21] + bytes(16) + packet[37:]) for due, packet in avatar_packets(7, 9)]

    with bound_socket() as udp:
        sink = f"plugudpsink protocol=avatar host={LOOPBACK} port={udp.getsockname()[1]}"
        with Pipeline(f"{RECEIVE} ! {sink}") as relay:
            send(relay.port, packets)
            relayed = [udp.recv(65536) for _ in packets]

    assert [each[9:] for each in relayed] == [packet[9:] for _, packet in packets]
    assert [struct.unpack("<BI", each[:5]) for each in relayed] == [(7, i) for i in range(9)]


def test_a_large_vmc_datagram_is_read_and_sent_whole():
    weights = [vmc("Blend/Val", f"Shape{i}", i / 256) for i in range(170)]
    datagram = bundle(*weights, vmc("Blend/Apply"), vmc("T", 1.0))

    with bound_socket() as udp:
        sink = f"plugudpsink name=out protocol=vmc single-bundle=true host={LOOPBACK}"
        with Pipeline(f"{RECEIVE} ! {sink} port={udp.getsockname()[1]}") as relay:
            send(relay.port, [(0, datagram)])
            relayed = udp.recv(65536)

    assert len(datagram) > 7000 and all(weight in relayed for weight in weights)
    assert relay.out.buffers == [struct.pack("170f", *(i / 256 for i in range(170)))]


@pytest.mark.parametrize("receiving, sending, index", [(0, 0, 15), (1, 0, 16), (0, 1, 16)])
def test_swap_left_right(receiving, sending, index):
    datagram = livelink("Ada", 1, 0)[:-244] + struct.pack(">61f", *[0] * 15, 1, *[0] * 45)

    with bound_socket() as udp:
        source = f"{RECEIVE} swap-left-right={receiving}"
        sink = f"plugudpsink protocol=livelink swap-left-right={sending} host={LOOPBACK}"
        with Pipeline(f"{source} ! {sink} port={udp.getsockname()[1]}") as relay:
            send(relay.port, [(0, datagram)])
            assert parse_livelink(udp.recv(65536))[1].index(1) == index


def test_missing_bones_are_listed():
    with bound_socket() as udp:
        settings = "protocol=avatar bones=hips,Tail,Wing shapes=jawopen"
        with Pipeline(f"{WALK} ! {to(udp.getsockname()[1], settings)}") as sender:
            assert sender.warning().endswith(": Tail, Wing")
            assert len(udp.recv(65536)) == 9 + 40 + 3 * 28 + 4


def test_one_sender_too_many_is_named():
    players = [each for player in range(1, 256) for each in avatar_packets(player, 3)]
    with Pipeline(f"{ROOM} timeout=0") as room, bound_socket() as udp:
        for count, (_, packet) in enumerate(players, 1):
            udp.sendto(packet, (LOOPBACK, room.port))
            if count % 30 == 0:
                wait_for(lambda: room.stat("packets") == count)
        send(room.port, [(0, vmc("Blend/Val", "A", 0.5)), (0, vmc("T", 1.0)), (0, vmc("T", 2.0))])
        assert "more senders than the limit of 255" in room.warning()


def test_a_key_keeps_others_out():
    with Pipeline(f"{RECEIVE} key=secret ! {OUT}") as receiver:
        strangers = [play(f"{WALK} ! {to(receiver.port, key)}") for key in ("", "key=guess")]
        play(f"{WALK} ! {to(receiver.port, 'key=secret')}")
        receiver.finish()

    assert len(receiver.out.buffers) == 12
    assert receiver.stat("rejected") == sum(each.stat("packets") for each in strangers)


def test_a_port_is_shared_only_if_both_ask():
    with Pipeline(f"{RECEIVE} reuse=true ! fakesink") as first:
        with Pipeline(f"{ROOM} port={first.port}") as second:
            assert f"port {first.port} is already in use" in second.error()
        with Pipeline(f"{ROOM} port={first.port} reuse=true") as second:
            assert second.bin.get_state(0)[0] != Gst.StateChangeReturn.FAILURE


@pytest.mark.parametrize(
    "line, words",
    [
        # A name with an empty label is refused without asking any server.
        (f"{WALK} ! plugudpsink host=no..where", '"no..where" cannot be resolved'),
        (f"{WALK} ! plugudpsink interface=none0", 'no network interface "none0"'),
        (f"{WALK} ! plugudpsink protocol=vmc key=k", "a key needs protocol=plug"),
        (f"{WALK} ! plugdelta ! plugudpsink protocol=avatar", "decode them first"),
        ("audiotestsrc ! opusenc ! plugudpsink protocol=vmc", "carries no sound"),
        (f"{ROOM} players=1,two", '"two" in players is not a player id'),
    ],
)
def test_errors_say_what_is_wrong(line, words):
    with bound_socket() as udp:
        port = 0 if line.startswith(ROOM) else udp.getsockname()[1]
        with Pipeline(f"{line} port={port}") as pipeline:
            assert words in pipeline.error()


def test_a_receiver_that_is_not_there_is_no_error():
    with bound_socket() as udp, bound_socket() as other:
        # Connected elsewhere, it keeps the port from other tests and refuses what comes.
        udp.connect(other.getsockname())
        sender = play(f"{WALK} ! {to(udp.getsockname()[1])}")
    assert sender.stat("packets") == 13


def test_players_join_leave_and_come_back():
    with Pipeline(f"{ROOM} timeout=1000") as room:
        # All at once, since a pause between two could outlast the timeout.
        send(room.port, [(0, each) for _, each in avatar_packets(3, 6) + avatar_packets(200, 4)])
        wait_for(lambda: len(room.pads) == 2)
        wait_for(lambda: room.net.numsrcpads == 0)
        send(room.port, [(0, each) for _, each in avatar_packets(3, 2)])
        wait_for(lambda: len(room.pads["plug_3"]) == 2)
        wait_for(lambda: room.pads["plug_3"][1].ended.is_set())

    counts = {name: [len(each.buffers) for each in visits] for name, visits in room.pads.items()}
    assert counts == {"plug_3": [6, 2], "plug_200": [4]}
    assert room.pads["plug_200"][0].ended.is_set()


def test_listed_players_last_and_all_end_together():
    branches = f"net.plug_1 ! {OUT} net.plug_2 ! fakesink"
    with Pipeline(f"{ROOM} players=1,2 timeout=1 {branches}") as room:
        send(room.port, sorted(avatar_packets(1, 5) + avatar_packets(3, 5)))
        wait_for(lambda: room.out.gaps)
        assert not room.out.ended.is_set()
        room.finish()

    assert sorted(room.pads) == ["plug_1", "plug_2"] and len(room.out.buffers) == 5


@pytest.mark.parametrize(
    "branch",
    [
        "queue",
        "plugdec ! identity",
        "plugdec ! plugselect ! plugrate ! plugdelta",
        "plugdec ! plugcurvefit",
        "plugdec ! plugcsvenc",
        "plugdec ! plugbvhenc",
        "plugdec ! plugjsonenc",
        "plumemux",
        "plugdec ! plugrender ! video/x-raw,width=32,height=32 ! videoconvert",
    ],
)
def test_an_absent_player_holds_up_no_other(branch, capfd):
    branches = f"net.plug_1 ! {OUT} net.plug_2 ! {branch} ! fakesink"
    with Pipeline(f"{ROOM} players=1,2 {branches}") as room:
        send(room.port, avatar_packets(1, 5))
        wait_for(lambda: len(room.out.buffers) == 5)
        send(room.port, avatar_packets(2, 5))
        room.finish()

    assert len(room.pads["plug_2"][0].buffers) == 5 and capfd.readouterr().err == ""


def test_a_missing_decoder_is_named():
    with Pipeline(f"{RECEIVE} ! plugcsvenc ! fakesink") as receiver:
        play(f"{WALK} ! plugdelta ! {to(receiver.port)}")
        assert "put plugdec after plugudpsrc" in receiver.error()


def test_voice_and_motion_stay_together():
    voice = "audiotestsrc is-live=true num-buffers=15 samplesperbuffer=960 ! audio/x-raw,rate=48000"
    decode = f"net.audio_4 ! opusdec ! audio/x-raw,format=S16LE ! {OUT}"
    # With this latency, no packet is timed until all have come, however the sender is held up.
    with Pipeline(f"{ROOM} latency=60000 timeout=0 {decode}") as room:
        sink = f"plugudpsink host={LOOPBACK} port={room.port} player-id=4 sync=false"
        sender = Pipeline(
            f"plugtestsrc is-live=true num-buffers=9 ! plugdelta name=moving ! {sink}"
            f" {voice} ! identity name=out ! opusenc frame-size=60 ! {sink}"
        )
        moved = Stream(sender.bin.get_by_name("moving").get_static_pad("sink"))
        with sender:
            sender.wait_for_end()
        room.finish()
        wait_for(lambda: "plug_4" in room.pads and room.pads["plug_4"][0].ended.is_set())

    (motion,), (audio,) = room.pads["plug_4"], room.pads["audio_4"]
    assert len(b"".join(room.out.buffers)) == len(b"".join(sender.out.buffers))
    assert len(motion.buffers) == 9
    # The voice leaves its encoder 60 ms late. Its first packet lasts 53.5 ms and the rest 60.
    spoken = sender.out.times[0] + 173.5 * Gst.MSECOND
    error = (audio.times[3] - motion.times[6]) - (spoken - moved.times[6])
    assert abs(error) < 10 * Gst.MSECOND


def test_real_skeletons_keep_the_bound_from_text_to_text(corpus, checker, launch):
    for clip in (corpus / "body" / "02_03.bvh", corpus / "dialects" / "animics_isl_thanks.bvh"):
        launch(
            f"filesrc location={clip} ! plugbvhdec unit=0.056444 ! plugdelta ! plugdec"
            " ! plugbvhenc ! filesink location=out.bvh"
        )
        assert checker("bvh_error", clip, "out.bvh", "--unit", 0.056444)["max_mm"] <= 1
