"""Whatever a sender calls Opus, the decoder after plugroomsrc goes on."""

import ctypes
import ctypes.util
import random
import struct

import pytest
from network import LISTEN, Gst, Pipeline, play, wait_for
from trackers import LOOPBACK

ROOM = f"plugroomsrc name=net {LISTEN}"
DECODE = "net.audio_1 ! opusdec max-errors=0 ! fakesink name=out sync=false async=false"
SILENCE = b"\xf8\xff\xfe"


def opus_head(channels=1, family=0, mapping=b"", rate=48000):
    return b"OpusHead" + struct.pack("<BBHIhB", 1, channels, 0, rate, 0, family) + mapping


def speak(room, head, packets):
    caps = f"audio/x-opus,streamheader=(buffer)<{head.hex()}>"
    sink = f"plugudpsink name=net host={LOOPBACK} port={room.port} sync=false"
    before = room.stat("packets")
    with Pipeline(f"appsrc name=voice format=time ! {sink}") as sender:
        voice = sender.bin.get_by_name("voice")
        voice.set_property("caps", Gst.Caps.from_string(caps))
        for i, packet in enumerate(packets):
            buffer = Gst.Buffer.new_wrapped(packet)
            buffer.pts, buffer.duration = i * 20 * Gst.MSECOND, 20 * Gst.MSECOND
            voice.emit("push-buffer", buffer)
        voice.emit("end-of-stream")
        sender.wait_for_end()
    wait_for(lambda: room.stat("packets") == before + sender.stat("packets"))


@pytest.mark.parametrize("channels, mapping", [(2, b""), (3, bytes([2, 1, 0, 2, 1]))])
def test_packets_pass_if_and_only_if_libopus_decodes_them(channels, mapping):
    libopus = ctypes.CDLL(ctypes.util.find_library("opus"))
    libopus.opus_multistream_decoder_create.restype = ctypes.c_void_p
    streams, coupled, *order = mapping or (1, 1, 0, 1)
    decoder = ctypes.c_void_p(
        libopus.opus_multistream_decoder_create(
            48000, channels, streams, coupled, bytes(order), None
        )
    )
    samples = (ctypes.c_int16 * (5760 * channels))()

    # Small numbers, so that the sizes in a packet often fit it.
    chance = random.Random(1)
    small = [0, 0, 1, 1, 2, 2, 3, 0x42, 0x82, 0xC3, 0xFF]
    packets = [bytes(chance.choices(small, k=chance.randint(1, 12))) for _ in range(400)]
    packets += [b"\xf8" + bytes(1275), b"\xf8" + bytes(1276)]
    sound = [
        packet
        for packet in packets
        if libopus.opus_multistream_decode(decoder, packet, len(packet), samples, 5760, 0) > 0
    ]
    libopus.opus_multistream_decoder_destroy(decoder)

    with Pipeline(f"{ROOM} {DECODE}") as room:
        speak(room, opus_head(channels, bool(mapping), mapping), packets)
        room.finish()
    assert room.pads["audio_1"][0].buffers == sound and 20 < len(sound) < 380
    assert room.stat("rejected") == len(packets) - len(sound)


@pytest.mark.parametrize(
    "head",
    [
        opus_head(2, 1, bytes([0, 0, 0, 1])),
        opus_head(2, 1, bytes([1, 2, 0, 1])),
        opus_head(2, 1, bytes([1, 0, 0, 7])),
        opus_head(9, 1, bytes([1, 0] + [0] * 9)),
        opus_head(2, 7, bytes([1, 1, 0, 1])),
        opus_head(rate=0),
        opus_head(rate=44100),
        opus_head(rate=2**32 - 1),
        opus_head(2, 255, bytes([1, 1, 0, 1])),
    ],
    ids=bytes.hex,
)
def test_no_header_stops_the_decoder(head):
    with Pipeline(f"{ROOM} timeout=0 {DECODE}") as room:
        speak(room, head, [SILENCE] * 2)
        speak(room, opus_head(), [SILENCE + b"end"])
        room.finish()
    assert room.pads["audio_1"][0].buffers[-1] == SILENCE + b"end" and room.out.buffers


def test_surround_sound_passes():
    source = "audiotestsrc num-buffers=10 samplesperbuffer=960 ! audio/x-raw,rate=48000,channels=6"
    with Pipeline(f"{ROOM} {DECODE}") as room:
        sink = f"plugudpsink host={LOOPBACK} port={room.port}"
        sender = play(f"{source} ! audioconvert ! opusenc ! identity name=out ! {sink}")
        room.finish()
    packets = [each for each in sender.out.buffers if not each.startswith(b"Opus")]
    assert room.pads["audio_1"][0].buffers == packets
