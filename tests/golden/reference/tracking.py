"""Which objects are known after a loss: docs/format-container.md, "Lost Frames"."""

from collections import defaultdict
from typing import Iterator

from .container import Sample, read_any
from .scene import UNITY
from .wire import Message

TRANSFORM_FIELDS = {2: "parent", 4: "position", 5: "rotation", 6: "scale"}
STATE = frozenset({*TRANSFORM_FIELDS.values(), "active"})


def is_loss(sample: Sample) -> bool:
    return sample.type == "plug.SceneGap" and bool(Message(sample.payload).get(2))


def read_item(data: bytes) -> tuple[str, set[str], str | None]:
    """The GUID of its node, what it sets of that, and the parent's GUID if it sets one."""
    name, content = read_any(data)
    kind, item = name.removeprefix(UNITY), Message(content)
    subject = Message(item.get(1))
    guid = subject.text(2 if kind.startswith("GameObject") else 1)
    if kind.endswith("Create"):
        return guid, set(STATE), None
    if kind == "GameObjectUpdate":
        return guid, set() if item.get(3) is None else {"active"}, None
    if kind == "SkinnedMeshRendererUpdate":
        shapes = {f"shape{entry.get(1, 0)}" for entry in Message(item.get(5)).messages(1)}
        return Message(subject.get(2)).text(2), shapes, None
    parts = {part for number, part in TRANSFORM_FIELDS.items() if item.get(number) is not None}
    return guid, parts, Message(item.get(2)).text(1).lower() if "parent" in parts else None


def tracked(samples: list[Sample]) -> Iterator[tuple[int | None, list[str]]]:
    """For each Frame, its time and the GUIDs of the objects that are tracked."""
    ever_set: dict[str, set[str]] = defaultdict(set)
    unknown: dict[str, set[str]] = defaultdict(set)
    parents: dict[str, str] = {}
    number, follows_loss = None, False

    def is_tracked(guid: str) -> bool:
        parent = parents.get(guid, "")
        return not unknown[guid] and (parent not in ever_set or is_tracked(parent))

    for sample in samples:
        follows_loss |= is_loss(sample)
        if sample.type != UNITY + "Frame":
            continue
        frame = Message(sample.payload)
        if follows_loss and frame.get(1, 0) - 1 != number:
            unknown = defaultdict(lambda: set(STATE))
            unknown.update({guid: parts | STATE for guid, parts in ever_set.items()})
        number, follows_loss = frame.get(1, 0), False
        for text, parts, parent in map(read_item, frame.all(2)):
            ever_set[guid := text.lower()] |= parts
            unknown[guid] -= parts
            if parent is not None:
                parents[guid] = parent
        yield sample.time, sorted(filter(is_tracked, ever_set))
