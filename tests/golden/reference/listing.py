"""What a file holds, as lines of text in sections. A section is named after its stream's pad."""

import hashlib
import json
from pathlib import Path
from typing import Iterable, Iterator

import numpy as np

from . import container, datagram, exact, scene, streams, tracking
from .container import File, Sample
from .header import Frame, Gap, Header
from .streams import Packet, Setup
from .wire import Bits32, unzigzag

Sections = dict[str, list[str]]
Item = Setup | Frame | Gap | Packet | Sample


def floats(bits: Bits32) -> str:
    """The shortest text that gives each value back. A NaN is followed by its bits."""
    values = zip(bits.view(np.float32), bits)
    return " ".join(f"nan:{word:08x}" if np.isnan(x) else shortest(x) for x, word in values)


def shortest(value: np.float32) -> str:
    if value == 0 or 1e-5 < abs(value) < 1e10:
        return np.format_float_positional(value, trim="-")
    return np.format_float_scientific(value, trim="-")


def blob(data: bytes) -> str:
    if len(data) <= 16:
        return f"<{data.hex()}>"
    return f"<{len(data)} bytes, SHA-256 {hashlib.sha256(data).hexdigest()[:16]}>"


def quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def header_lines(header: Header) -> Iterator[str]:
    rate, bound = "%d/%d" % header.rate, "%r %r" % header.bound
    yield f"header {quoted(header.name)} player {header.player_id} rate {rate} bound {bound}"
    for node in header.nodes:
        rest = ", ".join(map(floats, node.rest.values()))
        yield f"node {quoted(node.name)} id {quoted(node.id)} parent {node.parent} rest {rest}"
    for each in header.properties:
        what = f"{each.kind.name.lower()} {quoted(each.name)} node {each.node}"
        yield f"{what} default {floats(each.default)}" + (f" axes {each.axes}" if each.axes else "")
    for name, sets in header.groups.items():
        yield f"group {quoted(name)} {quoted(sets)}"
    for key, value in header.metadata.items():
        yield f"metadata {quoted(key)} {quoted(value)}"


def setup_lines(setup: Setup) -> Iterator[str]:
    yield f"setup {setup.encoding.name}"
    if setup.header:
        yield from header_lines(setup.header)
    elif setup.name:
        form = f"rate {setup.rate} channels {setup.channels} mask {setup.channel_mask:#x}"
        who = f"{quoted(setup.name)} player {setup.player_id}"
        yield f"audio {who} {form} format {quoted(setup.sample_format)}"
    if setup.time_reference is not None:
        yield f"time-reference {setup.time_reference}"
    for data in setup.codec_headers:
        yield f"codec-header {blob(data)}"


def lines(items: Iterable[Item]) -> Iterator[str]:
    for item in items:
        if isinstance(item, Setup):
            yield from setup_lines(item)
        elif isinstance(item, Frame):
            yield f"frame {item.time} {floats(item.values)}"
        elif isinstance(item, Gap):
            yield f"gap {item.time} {item.duration}"
        elif isinstance(item, Sample):
            yield f"sample {item.time} {item.type} {blob(item.payload)}"
        else:
            yield f"packet {item.time} {item.duration} {blob(item.data or b'')}"
            if any(item.clip):
                yield "clip %d %d" % item.clip


def file_lines(file: File) -> Iterator[str]:
    yield f"complete {quoted(file.complete)}"
    for source in file.index.messages(4) if file.index else []:
        yield f"source {quoted(source.text(1))} {source.get(2).hex()}"
        if source.text(3):
            yield f"format {quoted(source.text(3))}"
        for name in source.all(4):
            yield f"gave {quoted(name.decode())}"
        if source.get(5) is not None:
            yield f"modified {source.get(5)} mode {source.get(6):o}"
    if file.index and file.index.text(5):
        yield f"options {quoted(file.index.text(5))}"


def index_lines(file: File) -> Iterator[str]:
    entries = [*file.index.messages(3), *file.index.messages(9)] if file.index else []
    for entry in map(container.read_entry, entries):
        yield f"stream {entry.first_setup} from {entry.start} to {entry.end}"
        for offset, time, key in entry.blocks:
            yield f"block {offset} time {time} key {key}"


def original_lines(stored: exact.Exact) -> Iterator[str]:
    original = stored.original
    yield f"name {quoted(original.text(2))} format {quoted(original.text(3))}"
    yield f"modified {unzigzag(original.get(7, 0))} mode {original.get(8, 0):o}"
    for option in original.messages(4):
        yield f"option {quoted(option.text(1))} {quoted(option.text(2))}"
    yield f"lz4-header {blob(original.get(9, b''))}"
    for piece in stored.pieces:
        rows = f"rows {piece.get(5, 0)} {piece.get(6, 0)}"
        yield f"piece {piece.get(1, 0)} {piece.get(2)} {exact.method_of(piece)} {rows}"
    yield f"content {blob(stored.content)}"


def frames_with_headers(items: Iterable[Item]) -> Iterator[tuple[Header, Frame]]:
    header = None
    for item in items:
        if isinstance(item, Setup):
            header = item.header
        elif isinstance(item, Frame) and header:
            yield header, item


def of_file(data: bytes) -> Sections:
    file = File(data)
    sections = {"file": list(file_lines(file)), "index": list(index_lines(file))}
    if exact.is_exact(file.samples):
        sections["original"] = list(original_lines(exact.Exact(file.samples)))
    samples: Iterable[Sample] = [] if "original" in sections else file.samples
    kinds = []
    for first_setup, packets in file.streams.items():
        setup, items = file.setups[first_setup], list(streams.decode(packets))
        header = setup.header if setup else None
        kinds.append("plug" if header or file.kinds[first_setup] == 1 else "audio")
        sections[f"{kinds[-1]}_{kinds.count(kinds[-1]) - 1}"] = list(lines(items))
        if header and "plume.scene" in header.metadata:
            samples = scene.join(file.samples, list(frames_with_headers(items)))
    if any(map(tracking.is_loss, file.samples)):
        found = tracking.tracked(file.samples)
        sections["tracked"] = [" ".join([str(time), *guids]) for time, guids in found]
    sections["samples"] = list(lines(samples))
    return {name: section for name, section in sections.items() if section}


def parse_capture(text: str) -> tuple[list[bytes], str | None]:
    """A datagram to a line, in hexadecimal, after a line `key SECRET` if they are signed."""
    rows = text.splitlines()
    key = rows.pop(0).removeprefix("key ") if rows[0].startswith("key ") else None
    return [bytes.fromhex(row) for row in rows], key


def of_path(path: Path) -> Sections:
    if path.suffix == ".plm":
        return of_file(path.read_bytes())
    found = datagram.read(*parse_capture(path.read_text("utf-8")))
    return {name: list(lines(streams.decode(found[name]))) for name in sorted(found)}


def to_text(sections: Sections) -> str:
    return "\n".join("\n".join([f"[{name}]", *rows, ""]) for name, rows in sections.items())
