#!/usr/bin/python3
"""Gets the frames of a take's first stream as numpy arrays, and prints the range of each value.

    frames.py take.plm
"""

import ctypes
import sys
from typing import Any, Iterator

import gi
import numpy as np

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

# By PlugKind: what the values of a property are called.
COMPONENTS = [[""], [""], [".x", ".y", ".z"], [".x", ".y", ".z", ".w"], [".x", ".y", ".z"]]


def value_names(caps: Any) -> list[str]:
    """Names the values of a frame, by asking libplug about the header in the caps."""
    plug = ctypes.CDLL("libplug.so.0")
    plug.plug_header_from_bytes.restype = ctypes.c_void_p
    plug.plug_header_get_node_name.restype = ctypes.c_char_p
    plug.plug_header_get_property_name.restype = ctypes.c_char_p

    buffer = caps.get_structure(0).get_value("codec_data")
    data = buffer.extract_dup(0, buffer.get_size())
    header = ctypes.c_void_p(plug.plug_header_from_bytes(data, ctypes.c_size_t(len(data)), None))

    names = []
    for index in range(plug.plug_header_get_n_properties(header)):
        name = plug.plug_header_get_property_name(header, index).decode()
        node = plug.plug_header_get_property_node(header, index)
        if node >= 0:
            name = f"{plug.plug_header_get_node_name(header, node).decode()}.{name}"
        kind = plug.plug_header_get_property_kind(header, index)
        names += [name + component for component in COMPONENTS[kind]]
    plug.plug_header_unref(header)
    return names


def frames(path: str) -> Iterator[tuple[float, list[str], np.ndarray]]:
    """Yields each frame's time in seconds, the names of its values, and the values."""
    Gst.init([])
    pipeline = Gst.parse_launch(
        "filesrc name=file ! plumedemux name=demux "
        "demux.plug_0 ! plugdec ! appsink name=sink sync=false max-buffers=64"
    )
    pipeline.get_by_name("file").set_property("location", path)
    sink = pipeline.get_by_name("sink")
    caps, names = None, []

    pipeline.set_state(Gst.State.PLAYING)
    try:
        while True:
            sample = sink.emit("try-pull-sample", Gst.SECOND // 10)
            if sample is None:
                message = pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)
                if message is not None:
                    raise OSError(message.parse_error()[0].message)
                if sink.get_property("eos"):
                    return
                continue
            if caps is None or not caps.is_equal(sample.get_caps()):
                caps = sample.get_caps()
                names = value_names(caps)
            buffer = sample.get_buffer()
            values = np.frombuffer(buffer.extract_dup(0, buffer.get_size()), dtype=np.float32)
            yield buffer.pts / Gst.SECOND, names, values
    finally:
        pipeline.set_state(Gst.State.NULL)


def main(path: str) -> None:
    # A stream's header can change, so frames are grouped by the values that they have.
    groups: dict[tuple[str, ...], list[np.ndarray]] = {}
    for _, names, values in frames(path):
        groups.setdefault(tuple(names), []).append(values)

    for columns, rows in groups.items():
        table = np.stack(rows)
        print(f"{table.shape[0]} frames of {table.shape[1]} values")
        for name, column in zip(columns, table.T):
            print(f"  {name!r} from {column.min():.3f} to {column.max():.3f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"usage: {sys.argv[0]} TAKE.plm")
    try:
        main(sys.argv[1])
    except OSError as error:
        sys.exit(f"{sys.argv[1]}: {error}")
