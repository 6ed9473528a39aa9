"""Stands in for gst-launch-1.0 where a pipeline is expected to fail.

In GStreamer 1.22 that program hangs if an error comes just before its main loop starts."""

import sys

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

Gst.init(None)
pipeline = Gst.parse_launchv(sys.argv[1:])
pipeline.set_state(Gst.State.PLAYING)
message = pipeline.get_bus().timed_pop_filtered(
    Gst.CLOCK_TIME_NONE, Gst.MessageType.ERROR | Gst.MessageType.EOS
)
pipeline.set_state(Gst.State.NULL)
if message.type == Gst.MessageType.ERROR:
    error, debug = message.parse_error()
    sys.exit(f"ERROR: from element {message.src.get_path_string()}: {error.message}\n{debug}")
