"""plumedemux, stopped at an awkward moment."""

import threading

from network import Gst, Pipeline, play


def test_it_starts_again_after_a_stop_amid_its_own_seek(tmp_path):
    take = tmp_path / "take.plm"
    # So large that the demuxer seeks to its index.
    source = "plugtestsrc pattern=objects objects=400 num-buffers=30"
    play(f"{source} ! plumemux ! filesink location={take}")
    is_seeking = threading.Event()

    def swallow_first_seek(pad, info):
        if info.get_event().type != Gst.EventType.SEEK or is_seeking.is_set():
            return Gst.PadProbeReturn.OK
        is_seeking.set()
        return Gst.PadProbeReturn.DROP

    line = f"filesrc location={take} ! queue ! plumedemux name=net ! fakesink name=out"
    reader = Pipeline(line)
    reader.net.sinkpads[0].add_probe(Gst.PadProbeType.EVENT_UPSTREAM, swallow_first_seek)
    with reader:
        assert is_seeking.wait(60)
    with reader:
        reader.wait_for_end()
    assert len(reader.out.buffers) == 30
