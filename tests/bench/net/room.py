#!/usr/bin/python3
"""255 players into one plugroomsrc on loopback, and the delay from a sink to a source.

    meson devenv -C build -w "$PWD" tests/bench/net/room.py [--seconds S]

The load is the CPU time of the receiving process, with a plugdec for each player, over the time
that passed. Stock udpsrc taking the same datagrams is shown beside it. Exits with 1 if a target is
missed.
"""

import argparse
import statistics
import subprocess
import time
from typing import Any

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

PLAYERS = 255
RATE = 30
WARM_UP = 2
LISTEN = "name=net address=127.0.0.1 port=0"


def start(line: str) -> tuple[Any, int]:
    pipeline = Gst.parse_launch(line)
    pipeline.set_state(Gst.State.PLAYING)
    return pipeline, pipeline.get_by_name("net").get_property("port")


def finish(pipeline: Any) -> None:
    pipeline.send_event(Gst.Event.new_eos())
    pipeline.get_bus().timed_pop_filtered(10 * Gst.SECOND, Gst.MessageType.EOS)
    pipeline.set_state(Gst.State.NULL)


def measure_load(port: int, seconds: int) -> float:
    """All players send at the same instants, which is the hardest case for the socket."""
    line = (
        f"plugtestsrc is-live=true num-buffers={(WARM_UP + seconds + 1) * RATE}"
        " ! plugdelta distance-tolerance=0.005 tolerance=0.005 ! tee name=all"
    )
    for player in range(1, PLAYERS + 1):
        line += f" all. ! plugudpsink host=127.0.0.1 port={port} player-id={player}"
        line += " sync=false async=false"

    with subprocess.Popen(["gst-launch-1.0", "-q", *line.split()]):
        time.sleep(WARM_UP)
        cpu, wall = time.process_time(), time.monotonic()
        time.sleep(seconds)
        return (time.process_time() - cpu) / (time.monotonic() - wall)


def measure_room(seconds: int) -> bool:
    ids = range(1, PLAYERS + 1)
    line = f"plugroomsrc {LISTEN} drop-late=false players={','.join(map(str, ids))}"
    for player in ids:
        line += f" net.plug_{player} ! plugdec ! fakesink name=out{player} async=false"
    room, port = start(line)
    load = measure_load(port, seconds)
    time.sleep(1)
    sinks = (room.get_by_name(f"out{player}") for player in ids)
    decoded = sum(sink.get_property("stats").get_value("rendered") for sink in sinks)
    stats = room.get_by_name("net").get_property("stats")
    finish(room)

    plain, port = start(f"udpsrc {LISTEN} buffer-size=1000000 ! fakesink")
    plain_load = measure_load(port, seconds)
    finish(plain)

    sent = PLAYERS * (WARM_UP + seconds + 1) * RATE
    print(f"{PLAYERS} players at {RATE} Hz: {decoded} of {sent} frames decoded")
    print("  " + ", ".join(f"{name} {stats.get_value(name)}" for name in ("lost", "late")))
    print(f"  {load:.1%} of a core (target: under 50%), {load / plain_load:.1f} times udpsrc's")
    return decoded == sent and load < 0.5


def watch(pipeline: Any, name: str) -> list[float]:
    times: list[float] = []

    def note(pad: Any, info: Any) -> Any:
        times.append(time.monotonic())
        return Gst.PadProbeReturn.OK

    pipeline.get_by_name(name).get_static_pad("sink").add_probe(Gst.PadProbeType.BUFFER, note)
    return times


def measure_delay(latency: int) -> None:
    receiver, port = start(
        f"plugudpsrc {LISTEN} latency={latency} drop-late=false ! plugdec ! fakesink name=out"
    )
    sender = Gst.parse_launch(
        f"plugtestsrc is-live=true num-buffers={3 * RATE} ! plugdelta name=in"
        f" ! plugudpsink host=127.0.0.1 port={port}"
    )
    entered, left = watch(sender, "in"), watch(receiver, "out")
    sender.set_state(Gst.State.PLAYING)
    sender.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS)
    sender.set_state(Gst.State.NULL)
    finish(receiver)

    delays = sorted(1000 * (end - begin) for begin, end in zip(entered, left))
    print(
        f"plugdelta to plugdec with latency={latency}: median {statistics.median(delays):.1f} ms,"
        f" 95th percentile {delays[len(delays) * 95 // 100]:.1f} ms"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=int, default=10)
    arguments = parser.parse_args()

    Gst.init(None)
    is_met = measure_room(arguments.seconds)
    for latency in (0, 50):
        measure_delay(latency)
    return 0 if is_met else 1


if __name__ == "__main__":
    raise SystemExit(main())
