"""PLUME's format in plain Python, so that tests need not take Plug's word for what a file holds."""

import struct

import lz4.frame

UNITY = "plume.sample.unity."
POSE_FIELDS = {4: ("position", 3), 5: ("rotation", 4), 6: ("scale", 3)}


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def message(*pairs):
    """Fields from (number, value): an int, a float, text or bytes. None leaves one out."""
    out = b""
    for number, value in pairs:
        if isinstance(value, float):
            out += varint(number << 3 | 5) + struct.pack("<f", value)
        elif isinstance(value, int):
            out += varint(number << 3) + varint(value)
        elif value is not None:
            data = value.encode() if isinstance(value, str) else value
            out += varint(number << 3 | 2) + varint(len(data)) + data
    return out


def read_varint(data, at):
    value = shift = 0
    while data[at] >= 128:
        value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def fields(data):
    at = 0
    while at < len(data):
        tag, at = read_varint(data, at)
        if tag & 7 == 5:
            value, at = struct.unpack_from("<f", data, at)[0], at + 4
        else:
            value, at = read_varint(data, at)
            if tag & 7 == 2:
                value, at = data[at : at + value], at + value
        yield tag >> 3, value


def find(data, *path):
    for number in path:
        data = dict(fields(data)).get(number, b"")
    return data


def typed(name, payload):
    return message((1, f"type.googleapis.com/{name}"), (2, payload))


def untyped(data):
    return find(data, 1).decode().rpartition("/")[2], find(data, 2)


def record(time, name, payload):
    sample = message((1, time), (2, typed(name, payload)))
    return varint(len(sample)) + sample


def content(path):
    return lz4.frame.decompress(path.read_bytes())


def samples(path):
    """Each as (time or None, type name, payload)."""
    data, at, found = content(path), 0, []
    while at < len(data):
        size, at = read_varint(data, at)
        sample, at = dict(fields(data[at : at + size])), at + size
        found.append((sample.get(1), *untyped(sample[2])))
    return found


def items(frame):
    return [untyped(value) for number, value in fields(frame) if number == 2]


def guid(text):
    digits = (text.decode() if isinstance(text, bytes) else text or "").replace("-", "").lower()
    return digits if digits.strip("0") else None


def apply_item(scene, name, item):
    def entry(text):
        at_rest = dict(position=(0, 0, 0), rotation=(0, 0, 0, 1), scale=(1, 1, 1))
        return scene.setdefault(guid(text), dict(at_rest, name=None, parent=None))

    if name == UNITY + "GameObjectUpdate" and find(item, 2):
        entry(find(item, 1, 2))["name"] = find(item, 2).decode()
    if name in (UNITY + "TransformUpdate", UNITY + "ui.RectTransformUpdate"):
        state = entry(find(item, 1, 1))
        for number, value in fields(item):
            if number == 2:
                state["parent"] = guid(find(value, 1))
            elif number in POSE_FIELDS:
                part, width = POSE_FIELDS[number]
                components = dict(fields(value))
                state[part] = tuple(components.get(i + 1, 0) for i in range(width))


def play(path):
    """After each Frame, its time and the objects by GUID. It is the same dictionary each time."""
    scene = {}
    for time, name, payload in samples(path):
        if name == UNITY + "Frame":
            for item in items(payload):
                apply_item(scene, *item)
            yield time, scene
