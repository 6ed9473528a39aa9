"""plumemux and plumedemux in whole pipelines: seeking, crashes, and what could hang."""

import json
import subprocess
import time

import gi
import lz4.frame
import plume
import pytest

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

Gst.init(None)

SECOND = Gst.SECOND
PATIENCE = 120 * SECOND
RATE = 48000
FRAME_SIZE = 6
NOISE = (
    f"audiotestsrc wave=white-noise samplesperbuffer={RATE // 10} num-buffers=300"
    f" ! audio/x-raw,format=S24LE,channels=2,rate={RATE}"
)
CURVES = "plugcurvefit chunk-duration=10000000000"
FLUSHING = Gst.SeekFlags.FLUSH | Gst.SeekFlags.ACCURATE


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Makes pipelines in this process, and stops them afterwards."""
    monkeypatch.chdir(tmp_path)
    pipelines = []

    def start_pipeline(line, state=Gst.State.PAUSED):
        pipelines.append(Gst.parse_launch(line))
        pipelines[-1].set_state(state)
        return pipelines[-1]

    yield start_pipeline
    for pipeline in pipelines:
        pipeline.set_state(Gst.State.NULL)


def settle(pipeline):
    assert pipeline.get_state(PATIENCE)[0] == Gst.StateChangeReturn.SUCCESS


def finish(pipeline, ending=Gst.MessageType.EOS):
    pipeline.set_state(Gst.State.PLAYING)
    message = pipeline.get_bus().timed_pop_filtered(PATIENCE, ending | Gst.MessageType.ERROR)
    assert message is not None and message.type == ending, message and message.parse_error()
    return message


def data_of(buffer):
    return buffer.extract_dup(0, buffer.get_size())


def first_buffer(pipeline, sink):
    return pipeline.get_by_name(sink).get_property("last-sample").get_buffer().copy()


def write_take(launch, coder="identity"):
    launch(
        f"plumemux name=m ! filesink location=take.plm plugtestsrc num-buffers=900 ! {CURVES} ! m."
        f" {NOISE} ! tee name=t ! queue ! {coder} ! m.audio_0 t. ! queue ! filesink location=pcm"
    )


@pytest.mark.parametrize("mode", ["pull", "push"])
@pytest.mark.parametrize("coder", ["identity", "audioconvert ! flacenc"])
def test_a_seek_is_exact_and_reads_little(launch, start, tmp_path, mode, coder):
    write_take(launch, coder)
    decoder = "" if coder == "identity" else "flacdec ! audioconvert ! audio/x-raw,format=S24LE !"
    pipeline = start(
        f"filesrc name=file location=take.plm ! {'queue !' if mode == 'push' else ''} plumedemux"
        " name=d d.plug_0 ! queue ! plugdec ! fakesink name=frames"
        f" d.audio_0 ! queue ! {decoder} fakesink name=sound"
    )
    settle(pipeline)
    assert abs(pipeline.query_duration(Gst.Format.TIME)[1] - 30 * SECOND) < 10_000
    sizes = []
    pipeline.get_by_name("file").get_static_pad("src").add_probe(
        Gst.PadProbeType.BUFFER | Gst.PadProbeType.PULL,
        lambda pad, info: sizes.append(info.get_buffer().get_size()) or Gst.PadProbeReturn.OK,
    )
    pcm = (tmp_path / "pcm").read_bytes()
    for sample in 1_400_001, 478_402, 0:
        target = sample * SECOND // RATE
        sizes.clear()
        assert pipeline.seek_simple(Gst.Format.TIME, FLUSHING, target)
        settle(pipeline)
        assert first_buffer(pipeline, "frames").pts == target
        sound = data_of(first_buffer(pipeline, "sound"))
        # flacdec rounds a time down to a sample, and these times are rounded down already.
        starts = [sample] if coder == "identity" else [sample, sample - 1]
        assert sound in [pcm[at * FRAME_SIZE :][: len(sound)] for at in starts]
        assert mode == "push" or 0 < sum(sizes) < 1_000_000


@pytest.mark.parametrize("coder", ["identity", "plugdelta"])
def test_a_seek_among_frames_finds_the_one_that_covers_it(launch, start, tmp_path, coder):
    launch(f"plugtestsrc num-buffers=900 ! {coder} ! plumemux ! filesink location=take.plm")
    reader = "filesrc location=take.plm ! plumedemux ! plugdec"
    launch(f"{reader} ! filesink location=frames")
    frames = (tmp_path / "frames").read_bytes()
    pipeline = start(f"{reader} ! fakesink name=frames")
    settle(pipeline)
    for frame in 899, 31, 449, 450:
        assert pipeline.seek_simple(Gst.Format.TIME, FLUSHING, (2 * frame + 1) * SECOND // 60)
        settle(pipeline)
        size = len(frames) // 900
        assert data_of(first_buffer(pipeline, "frames")) == frames[frame * size :][:size]


def test_a_segment_seek_before_the_start_gives_just_that_span(launch, start, tmp_path):
    write_take(launch)
    line = "filesrc location=take.plm ! plumedemux name=d d.audio_0 ! filesink location=part"
    pipeline = start(f"{line} buffer-mode=unbuffered", Gst.State.READY)
    span = Gst.SeekType.SET, 1234 * Gst.MSECOND, Gst.SeekType.SET, 2345 * Gst.MSECOND
    assert pipeline.get_by_name("d").seek(1, Gst.Format.TIME, Gst.SeekFlags.SEGMENT, *span)
    finish(pipeline, Gst.MessageType.SEGMENT_DONE)
    pcm = (tmp_path / "pcm").read_bytes()
    assert (tmp_path / "part").read_bytes() == pcm[1234 * 48 * FRAME_SIZE : 2345 * 48 * FRAME_SIZE]


def test_opus_keeps_its_length_through_a_pipe(launch, tmp_path):
    source = "audiotestsrc samplesperbuffer=1000 num-buffers=48 ! audio/x-raw,rate=48000,channels=1"
    take = launch(f"{source} ! opusenc ! plumemux ! fdsink", text=False).stdout
    decode = "opusdec ! audio/x-raw,format=S16LE ! filesink location=pcm"
    launch(f"fdsrc ! plumedemux ! {decode}", input=take, text=False)
    assert (tmp_path / "pcm").stat().st_size == 48000 * 2


def test_a_transcode_with_long_chunks_passes_default_queues(launch, run, plug, tmp_path):
    write_take(launch)
    launch(
        "filesrc location=take.plm ! plumedemux name=d plumemux name=m ! filesink location=new.plm"
        f" d.plug_0 ! queue ! plugdec ! {CURVES} ! m. d.audio_0 ! queue ! m.audio_0"
    )
    run("lz4", "-t", "new.plm")
    times = [time or 0 for time, _, _ in plume.samples(tmp_path / "new.plm")]
    assert times == sorted(times)
    streams = json.loads(plug("info", "new.plm", "--json").stdout)["streams"]
    assert [stream["frames"] for stream in streams] == [900, 30 * RATE]


@pytest.mark.parametrize("animation", ["num-buffers=0", "num-buffers=3", "num-buffers=30"])
@pytest.mark.parametrize("delay", [0, 20])
def test_sinks_preroll_whether_a_stream_is_empty_late_or_short(start, animation, delay):
    writer = start(
        "plumemux name=m ! filesink location=take.plm audiotestsrc num-buffers=1100 ! m."
        f" plugtestsrc name=source {animation} ! m.",
        Gst.State.READY,
    )
    writer.get_by_name("source").get_static_pad("src").set_offset(delay * SECOND)
    finish(writer)
    pipeline = start(
        "filesrc location=take.plm ! plumedemux name=d d.plug_0 ! queue ! fakesink"
        " d.audio_0 ! queue ! fakesink"
    )
    settle(pipeline)
    finish(pipeline)


def test_names_and_players_survive_recoding(launch, start, plug):
    writer = start(
        "audiotestsrc num-buffers=5 ! plumemux name=m ! filesink location=take.plm", Gst.State.READY
    )
    writer.get_by_name("m").get_static_pad("audio_0").set_properties(stream_name="Zoë", player_id=7)
    finish(writer)
    launch("filesrc location=take.plm ! plumedemux ! flacenc ! plumemux ! filesink location=b.plm")
    reader = start("filesrc location=b.plm ! plumedemux name=d ! fakesink")
    settle(reader)
    pad = reader.get_by_name("d").get_static_pad("audio_0")
    assert pad.get_properties("stream-name", "player-id") == ("Zoë", 7)


def test_a_killed_recording_keeps_what_it_had(run, plug, tmp_path):
    line = (
        "plumemux name=m ! filesink location=live.plm audiotestsrc is-live=true ! m."
        " plugtestsrc is-live=true ! plugcurvefit ! m. appsrc is-live=true format=time ! m.plug_9"
    )
    recorder = subprocess.Popen(["gst-launch-1.0", "-q", *line.split()], cwd=tmp_path)
    try:
        for _ in range(240):
            time.sleep(0.5)
            seen = plug("info", "live.plm", "--json", status=None)
            if seen.returncode == 0 and len(json.loads(seen.stdout)["streams"]) == 2:
                if all(stream["frames"] > 0 for stream in json.loads(seen.stdout)["streams"]):
                    break
    finally:
        recorder.kill()
        recorder.wait()

    cut = json.loads(plug("info", "live.plm", "--json").stdout)
    plug("convert", "live.plm", "-o", "whole.plm")
    whole = json.loads(plug("info", "whole.plm", "--json").stdout)
    run("lz4", "-t", "whole.plm")
    assert (cut["complete"], whole["complete"]) == (False, True)
    frames = [{stream["name"]: stream["frames"] for stream in i["streams"]} for i in (cut, whole)]
    assert frames[0] == frames[1] and frames[0]["avatar"] > 0


@pytest.mark.parametrize("player", ["playbin", "playbin3"])
def test_players_give_picture_and_sound_and_can_seek(launch, start, tmp_path, player):
    write_take(launch, "audioconvert ! flacenc")
    pipeline = start(f"{player} uri={(tmp_path / 'take.plm').as_uri()}", Gst.State.NULL)
    sinks = {}
    for kind in ("video", "audio"):
        # A newer playbin3 stops decoding as soon as the sink accepts what it has.
        line = f"capsfilter caps={kind}/x-raw ! fakesink name=sink"
        branch = Gst.parse_bin_from_description(line, True)
        pipeline.set_property(f"{kind}-sink", branch)
        sinks[kind] = branch.get_by_name("sink")
    pipeline.set_state(Gst.State.PAUSED)
    settle(pipeline)
    assert pipeline.seek_simple(Gst.Format.TIME, FLUSHING, 29 * SECOND)
    settle(pipeline)
    for kind, sink in sinks.items():
        sample = sink.get_property("last-sample")
        assert sample.get_caps().to_string().startswith(f"{kind}/x-raw")
        assert abs(sample.get_buffer().pts - 29 * SECOND) < 50 * Gst.MSECOND
    finish(pipeline)


def test_the_typefinder_claims_recordings_and_no_other_lz4(launch, run, tmp_path):
    launch("plugtestsrc num-buffers=3 ! plumemux ! filesink location=sound")
    damaged = bytearray((tmp_path / "sound").read_bytes())
    damaged[14] ^= 0xFF
    (tmp_path / "damaged").write_bytes(damaged)
    (tmp_path / "other").write_bytes(lz4.frame.compress(b"some text " * 100))
    for name in "sound", "damaged", "other":
        found = run("gst-typefind-1.0", name, status=None).stdout
        assert ("application/x-plume" in found) == (name != "other")


def test_what_is_no_recording_is_named_in_the_error(start, tmp_path):
    (tmp_path / "notes.plm").write_text("These are not the bytes of a recording.")
    pipeline = start("filesrc location=notes.plm ! plumedemux ! fakesink")
    error = finish(pipeline, Gst.MessageType.ERROR).parse_error()[0]
    assert "notes.plm: this is not a .plm recording" in error.message


@pytest.mark.parametrize("sink", ["filesink location=/dev/stdout", "fdsink"])
def test_a_live_recording_can_go_to_a_pipe(launch, plug, tmp_path, sink):
    line = f"plugtestsrc is-live=true num-buffers=15 ! plugcurvefit ! plumemux ! {sink}"
    (tmp_path / "piped.plm").write_bytes(launch(line, text=False).stdout)
    info = json.loads(plug("info", "piped.plm", "--json").stdout)

    assert info["complete"] and info["streams"][0]["frames"] == 15
