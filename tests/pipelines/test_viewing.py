"""Takes in GStreamer's own players, and in a preview video."""

import json
import time
import wave

import gi
import numpy as np
import pytest

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

RATE = 48000
LENGTH = 4
CLICKS = [0.51, 1.73, 3.29]
OPEN_FOR = 0.2
VIDEO = "video/x-raw,format=RGBx,width=160,height=120,pixel-aspect-ratio=1/1"
AUDIO = f"audio/x-raw,format=S16LE,channels=1,rate={RATE}"


@pytest.fixture
def take(tmp_path, plug):
    """A jaw that drops open at each click."""
    times = np.arange(LENGTH * 100) / 100
    jaw = sum((times > click - 1e-6) & (times < click + OPEN_FOR) for click in CLICKS)
    np.savetxt(tmp_path / "face.csv", np.c_[times, jaw], "%.2f", ",", header="time,JawOpen",
               comments="")
    sound = np.zeros(LENGTH * RATE, "<i2")
    for click in CLICKS:
        sound[round(click * RATE) :][:480] = 25000 * np.cos(np.arange(480) / 8)
    with wave.open(str(tmp_path / "voice.wav"), "wb") as voice:
        voice.setparams((1, 2, RATE, 0, "NONE", ""))
        voice.writeframes(sound.tobytes())
    plug("convert", "face.csv", "voice.wav", "-o", "take.plm")
    return tmp_path / "take.plm"


def is_mouth_open(data):
    """Only the tongue is red."""
    pixels = np.frombuffer(data, "u1")
    red, green = pixels[0::4].astype(int), pixels[1::4]
    return np.count_nonzero(red - green > 70) > 15


def play(player_name, path, start=None, prepare=lambda player: None):
    """Returns the times at which the mouth opens and those of the clicks, with the first times of
    the picture and of the sound."""
    Gst.init(None)
    pictures, sounds = [], []

    def sink(converter, caps, log, read):
        def note(_, buffer, __):
            log.append((buffer.pts / Gst.SECOND, read(buffer.extract_dup(0, buffer.get_size()))))

        line = f"{converter} ! {caps} ! fakesink name=end sync=false signal-handoffs=true"
        made = Gst.parse_bin_from_description(line, True)
        made.get_by_name("end").connect("handoff", note)
        return made

    def wait_for(kind):
        message = player.get_bus().timed_pop_filtered(60 * Gst.SECOND, kind | Gst.MessageType.ERROR)
        assert message is not None, "the player hangs"
        assert message.type == kind, message.parse_error()

    player = Gst.ElementFactory.make(player_name)
    player.props.uri = path.as_uri()
    player.props.video_sink = sink("videoconvert ! videoscale", VIDEO, pictures, is_mouth_open)
    player.props.audio_sink = sink(
        "audioconvert ! audioresample", AUDIO, sounds, lambda data: np.frombuffer(data, "<i2"))
    prepare(player)
    try:
        player.set_state(Gst.State.PAUSED)
        wait_for(Gst.MessageType.ASYNC_DONE)
        if start is not None:
            flags = Gst.SeekFlags.FLUSH | Gst.SeekFlags.ACCURATE
            assert player.seek_simple(Gst.Format.TIME, flags, round(start * Gst.SECOND))
        player.set_state(Gst.State.PLAYING)
        wait_for(Gst.MessageType.EOS)
    finally:
        player.set_state(Gst.State.NULL)

    openings = [now[0] for before, now in zip(pictures, pictures[1:]) if now[1] and not before[1]]
    loud = np.concatenate([t + np.flatnonzero(abs(block) > 10000) / RATE for t, block in sounds])
    clicks = loud[np.diff(loud, prepend=-1) > OPEN_FOR]
    return openings, list(clicks), (pictures[0][0], sounds[0][0])


@pytest.mark.parametrize("start", [None, 1.25])
@pytest.mark.parametrize("player", ["playbin", "playbin3"])
def test_players_give_picture_and_sound_in_step(take, player, start):
    openings, clicks, firsts = play(player, take, start)
    assert firsts == pytest.approx((start or 0, start or 0), abs=1e-4)
    assert clicks == pytest.approx([click for click in CLICKS if click > (start or 0)], abs=1e-4)
    assert openings == pytest.approx(clicks, abs=1 / 30)


def test_playbin3_may_start_its_source_long_before_its_decoders(take):
    """A busy machine does this by chance. Here a slow element holds up the change of state."""
    decoder_states = []

    def delay(_, message):
        if message.src.name == "slow" and message.parse_state_changed()[1] == Gst.State.PAUSED:
            if not decoder_states:
                time.sleep(0.5)
                decoder_states.extend(
                    child.current_state for child in message.src.parent.children
                    if child.name.startswith("decodebin3"))

    def add_slow_element(player):
        player.get_by_name("uridecodebin3").add(Gst.ElementFactory.make("identity", "slow"))
        player.get_bus().enable_sync_message_emission()
        player.get_bus().connect("sync-message::state-changed", delay)

    openings, clicks, _ = play("playbin3", take, prepare=add_slow_element)
    assert decoder_states == [Gst.State.READY]
    assert clicks == pytest.approx(CLICKS, abs=1e-4)
    assert openings == pytest.approx(clicks, abs=1 / 30)


def test_in_a_preview_the_jaw_opens_within_a_frame_of_its_click(take, plug):
    plug("convert", take, "-o", "preview.webm")
    openings, clicks, _ = play("playbin", take.with_name("preview.webm"))
    assert len(clicks) == len(CLICKS)
    assert openings == pytest.approx(clicks, abs=1 / 30)


def test_the_discoverer_lists_the_streams(take, run):
    report = run("gst-discoverer-1.0", take).stdout
    assert "Duration: 0:00:04.0" in report and "Seekable: yes" in report
    assert "video #" in report and "audio #" in report
    assert "issing" not in report


def first_picture(launch, tmp_path, source):
    launch(f"{source} ! videoconvert ! video/x-raw,format=GRAY8 ! filesink location=pictures")
    return np.fromfile(tmp_path / "pictures", "u1", 640 * 480).astype(int)


@pytest.mark.parametrize(
    "source, step", [("face.csv", 0.02), ("take.plm", 0.02), ("take.plm", 0.5)])
def test_a_cut_between_frames_starts_with_the_pose(plug, launch, tmp_path, source, step):
    times = np.arange(0, 1.6, step)
    np.savetxt(tmp_path / "face.csv", np.c_[times, np.ones_like(times)], "%.2f", ",",
               header="time,JawOpen", comments="")
    plug("convert", "face.csv", "-o", "take.plm")

    def first(start):
        plug("convert", source, "--start", start, "--end", 1.1, "--force", "-o", "cut.webm")
        return first_picture(launch, tmp_path, "filesrc location=cut.webm ! matroskademux ! vp8dec")

    assert np.abs(first(0.51) - first(0.5)).mean() < 0.1


def test_a_body_of_rotations_alone_is_drawn_as_an_adult(plug, launch, tmp_path):
    launch("plugtestsrc num-buffers=1 ! plugretarget feet=free ! plugjsonenc"
           " ! filesink location=adult.json")
    document = json.loads((tmp_path / "adult.json").read_text())
    for node in document["header"]["nodes"]:
        if node["name"] != "Hips":
            del node["translation"]
    (tmp_path / "zero.json").write_text(json.dumps(document))
    adult, zero = (
        first_picture(launch, tmp_path, f"filesrc location={name}.json ! plugjsondec ! plugrender")
        for name in ("adult", "zero"))
    assert np.count_nonzero(np.abs(adult - zero) > 30) < 200
