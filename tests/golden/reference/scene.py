"""Making PLUME's Frames again: docs/format-container.md, "PLUME scenes"."""

from bisect import bisect_right
from typing import Callable, Iterator

from .container import Sample, read_any
from .header import Frame, Header
from .wire import Cursor, Message, delimited, unzigzag, varint

UNITY = "plume.sample.unity."
SIGN = 2**31
# By field of a TransformUpdate: the property, and the signs that mirroring flips.
POSE_FIELDS = {
    4: ("translation", (SIGN, 0, 0)),
    5: ("rotation", (0, SIGN, SIGN, 0)),
    6: ("scale", (0, 0, 0)),
}


def rewrite(data: bytes, change: Callable[[int, bytes], bytes]) -> bytes:
    """A message with the content of its length-delimited fields changed."""
    cursor, result = Cursor(data), b""
    while cursor.left():
        start = cursor.at
        number, kind = divmod(cursor.varint(), 8)
        if kind == 2:
            result += delimited(number, change(number, cursor.value(kind)))
        else:
            cursor.value(kind)
            result += data[start : cursor.at]
    return result


def rewrite_field(data: bytes, number: int, change: Callable[[bytes], bytes]) -> bytes:
    return rewrite(data, lambda found, content: change(content) if found == number else content)


def float_field(number: int, bits: int) -> bytes:
    return varint(number * 8 + 5) + bits.to_bytes(4, "little") if bits else b""


def fill(template: bytes, header: Header, frame: Frame) -> bytes:
    kind, item = read_any(template)
    component = Message(Message(item).get(1))
    is_transform = kind.endswith("TransformUpdate")
    guid = component.text(1) if is_transform else Message(component.get(2)).text(2)
    node = [node.id for node in header.nodes].index(guid.replace("-", "").lower())
    values = {p.name: frame.values[p.place].tolist() for p in header.properties if p.node == node}

    def fill_pose(number: int, content: bytes) -> bytes:
        if number not in POSE_FIELDS:
            return content
        name, signs = POSE_FIELDS[number]
        parts = enumerate(zip(values[name], signs), 1)
        return b"".join(float_field(axis, bits ^ sign) for axis, (bits, sign) in parts)

    def fill_entry(entry: bytes) -> bytes:
        return entry + float_field(2, *values[f"shape{Message(entry).get(1, 0)}"])

    def fill_list(zeros: bytes) -> bytes:
        weights = (values[f"shape{index}"][0] for index in range(len(zeros) // 4))
        return b"".join(bits.to_bytes(4, "little") for bits in weights)

    if is_transform:
        item = rewrite(item, fill_pose)
    elif kind == UNITY + "SkinnedMeshRendererUpdate":
        item = rewrite_field(item, 5, lambda entries: rewrite_field(entries, 1, fill_entry))
    else:
        item = rewrite_field(item, 2, fill_list)
    return rewrite_field(template, 2, lambda _: item)


def join(samples: list[Sample], frames: list[tuple[Header, Frame]]) -> Iterator[Sample]:
    """The samples, with a Frame in place of each SceneFrame."""
    templates: dict[int, bytes] = {}
    times = [frame.time for _, frame in frames]
    for sample in samples:
        if sample.type != "plug.SceneFrame":
            yield sample
            continue
        message = Message(sample.payload)
        header, frame = frames[bisect_right(times, (sample.time or 0) + 20_000) - 1]
        overruled = {each.get(1, 0): each.get(2) for each in message.messages(7)}
        payload, items = message.get(1, b""), iter(message.all(3))
        new, used = message.get(4, 0), -1
        for place, step in enumerate(message.varints(2)):
            if step == 0:
                item = next(items)
            else:
                if step == 1:
                    templates[new], used, new = next(items), new, new + 1
                else:
                    used += 1 + unzigzag(step - 2)
                item = fill(templates[used], header, frame)
            if place in overruled:
                item = overruled[place]
            payload += delimited(2, item)
        yield Sample(sample.time, UNITY + "Frame", payload)
