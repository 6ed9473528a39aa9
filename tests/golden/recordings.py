"""Made-up sound, and recordings as PLUME would write them."""

import wave
from math import sin
from pathlib import Path
from random import Random
from struct import pack
from uuid import UUID

import lz4.frame

from motion import turned
from reference.scene import UNITY, float_field
from reference.wire import delimited, to_bits, varint

TICK = 20_000_000


def write_wav(path: Path, count: int, rate: int, channels: int = 1, width: int = 2) -> None:
    """A tone that repeats every 16 samples, so that LZ4 leaves little of it."""
    peak = 2 ** (8 * width - 2)
    values = (round(peak * sin(i % 16 * 0.3927)) for i in range(count * channels))
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, width, rate, count, "NONE", ""))
        file.writeframes(b"".join(value.to_bytes(width, "little", signed=True) for value in values))


def typed(name: str, payload: bytes) -> bytes:
    return delimited(1, f"fr.liris.plume/{name}".encode()) + delimited(2, payload)


def record(time: int | None, name: str, payload: bytes) -> bytes:
    sample = (b"" if time is None else b"\x08" + varint(time)) + delimited(2, typed(name, payload))
    return varint(len(sample)) + sample


def marker(time: int | None, label: str) -> bytes:
    return record(time, "plume.sample.common.Marker", delimited(1, label.encode()))


def recording(*records: bytes) -> bytes:
    metadata = record(None, "plume.sample.RecordMetadata", delimited(3, b"golden"))
    return lz4.frame.compress(metadata + b"".join(records))


def samples() -> bytes:
    return recording(
        marker(None, "no time"),
        marker(0, "time 0"),
        record(5 * TICK, "example.Unknown", bytes(range(40))),
        marker(3 * TICK, "out of order"),
        record(None, "example.Empty", b""),
    )


def oversized() -> bytes:
    """Its middle sample needs a run of blocks, of which the last cannot be compressed."""
    large = record(5 * 10**9, "example.Large", b"0123456789" * 13_070 + Random(6).randbytes(500))
    return recording(marker(10**9, "before"), large, marker(9 * 10**9, "after"))


def game_object(number: int) -> bytes:
    return delimited(1, b"a%031x" % number) + delimited(2, b"B%031X" % number)


def component(number: int, prefix: bytes = b"B") -> bytes:
    return delimited(1, prefix + b"%031X" % number) + delimited(2, game_object(number))


def item(name: str, *fields: bytes) -> bytes:
    return delimited(2, typed(UNITY + name, b"".join(fields)))


def vector(number: int, *values: float) -> bytes:
    parts = (float_field(axis, bits) for axis, bits in enumerate(to_bits(values).tolist(), 1))
    return delimited(number, b"".join(parts))


def scene_items(i: int) -> list[bytes]:
    head, panel = delimited(1, component(1)), delimited(1, component(2))
    weight = b"\x08\x01" + b"\x15" + pack("<f", 10 * i + 0.5)
    items = [
        item("TransformUpdate", head, vector(4, i / 9, 1.6, 0), vector(5, *turned(y=i / 5))),
        item("ui.RectTransformUpdate", panel, b"\x18\x02", vector(6, 1, 1 + i / 7, 1)),
        item(
            "SkinnedMeshRendererUpdate",
            delimited(1, component(1, b"c")),
            delimited(5, delimited(1, weight)),
        ),
        item(
            "SkinnedMeshRendererBlendShapeUpdate",
            delimited(1, component(2, b"c")),
            delimited(2, pack("<f", 100 - 3.3 * i)),
        ),
    ]
    if i == 0:
        items.insert(0, item("GameObjectUpdate", delimited(1, game_object(1)), b"\x12\x04Head"))
    if i == 3:
        items.reverse()
    if i == 4:
        items.append(item("TransformUpdate", head, vector(4, 5, 5, 5)))
    if i == 6:
        items.append(item("TransformUpdate", panel, delimited(2, component(1))))
    if i == 9:
        items.append(item("GameObjectDestroy", delimited(1, game_object(2))))
    return items


def scene() -> bytes:
    records = []
    for i in range(10):
        frame = b"\x08" + varint(i + 1) + b"".join(scene_items(i))
        records.append(record(i * TICK + 777 * i * i, UNITY + "Frame", frame))
        if i in (2, 7):
            records.append(marker(i * TICK + TICK // 2, f"after {i}"))
    return recording(*records)


def whole_state(number: int, x: float, parent: bytes = delimited(1, b"0" * 32)) -> list[bytes]:
    pose = vector(4, x, 0, 0), vector(5, 0, 0, 0, 1), vector(6, 1, 1, 1)
    return [
        item("TransformUpdate", delimited(1, component(number)), delimited(2, parent), *pose),
        item("GameObjectUpdate", delimited(1, game_object(number)), b"\x18\x01"),
    ]


def slow_scene() -> bytes:
    """A Frame every 5 s. After 20 s, each object becomes known again in a different way."""

    def moved(number: int, x: float) -> bytes:
        return item("TransformUpdate", delimited(1, component(number)), vector(4, x, 0, 0))

    def shaped(weight: float) -> bytes:
        entry = delimited(1, b"\x15" + pack("<f", weight))
        return item(
            "SkinnedMeshRendererUpdate", delimited(1, component(3, b"c")), delimited(5, entry)
        )

    changes = {
        0: [*whole_state(1, 1), *whole_state(2, 2, component(1)), *whole_state(3, 3), shaped(10)],
        15: [moved(1, 1.5), shaped(20)],
        20: [item("TransformCreate", delimited(1, component(4))), moved(4, 4), moved(5, 5)],
        25: [*whole_state(2, 2.5, component(1)), *whole_state(3, 3.5), moved(1, 1.75)],
        30: whole_state(1, 2),
        35: [shaped(30)],
    }
    frames = (b"\x08" + varint(i + 1) + b"".join(changes.get(5 * i, [])) for i in range(8))
    return recording(*(record(i * 5 * 10**9, UNITY + "Frame", x) for i, x in enumerate(frames)))


def varied_scene() -> bytes:
    """Its items need every form of string and every predictor that columns have."""
    random = Random(7)
    guids = [UUID(int=random.getrandbits(128), version=4) for _ in range(4)]
    names = [guids[0].hex, guids[1].hex.upper(), str(guids[2]), str(guids[3]).upper(), "Käse"]
    starts = [random.getrandbits(30) for _ in names]
    walks, walk = list(starts), 2**62

    def fixed(number: int, bits: int) -> bytes:
        return delimited(number, b"\x0d" + pack("<I", bits))

    records = []
    for i in range(16):
        items = scene_items(i) if i < 2 else []
        for place, name in enumerate(names):
            walks[place] += random.randrange(-9, 9)
            walk += random.randrange(-9, 9)
            fields = (
                delimited(1, name.encode()),
                delimited(2, b"of %d" % (place % 3)),
                delimited(3, random.choice(names).encode()),
                b"\x20" + varint(300 * random.choice((0, 0, random.randrange(9999)))),
                b"\x29" + pack("<Q", walk),
                fixed(6, walks[place]),
                fixed(7, starts[place] + i * i * (starts[place - 1] >> 9)),
                delimited(8, pack("<I", walks[place] & ~7) * (1 + (i + place) // 9)),
                delimited(9, b"\x08\x80\x00"),
            )
            items.append(item("example.Varied", *fields))
        records.append(record(i * TICK, UNITY + "Frame", b"\x08" + varint(i + 1) + b"".join(items)))
        if i == 2:
            records.append(marker(i * TICK + TICK // 2, "between"))
    # With enough GUIDs, the header is in columns too.
    crowd = (b"".join(whole_state(random.getrandbits(124), 1)) for _ in range(40))
    return recording(*records, record(16 * TICK, UNITY + "Frame", b"\x08\x11" + b"".join(crowd)))


def odd_scene() -> bytes:
    """The size of its last record is not in its shortest form."""
    last = marker(17 * TICK, "overlong")
    content = lz4.frame.decompress(varied_scene())
    return lz4.frame.compress(content + bytes([last[0] | 128, 0]) + last[1:])
