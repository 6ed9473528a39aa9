"""plug.Header, and the frames and gaps that it describes."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from .wire import Bits32, Message, unzigzag


class Kind(IntEnum):
    SCALAR = 0
    DISCRETE = 1
    TRANSLATION = 2
    ROTATION = 3
    SCALE = 4


@dataclass
class Node:
    name: str
    id: str
    parent: int | None
    rest: dict[Kind, Bits32]


@dataclass
class Property:
    kind: Kind
    name: str
    node: int | None
    default: Bits32
    axes: str
    offset: int

    @property
    def place(self) -> slice:
        """Where its values are in a frame."""
        return slice(self.offset, self.offset + len(self.default))


class Frame(NamedTuple):
    time: int
    values: Bits32


class Gap(NamedTuple):
    time: int
    duration: int | None


class Header:
    def __init__(self, data: bytes) -> None:
        message = Message(data)
        self.name = message.text(1)
        self.player_id: int = message.get(2, 0)
        self.rate: tuple[int, int] = message.get(3, 0), message.get(4, 1)
        self.nodes = [read_node(node, index) for index, node in enumerate(message.messages(5))]
        self.properties = read_properties(message.messages(6), self.nodes)
        self.groups = {group.text(1): read_sets(group) for group in message.messages(7)}
        self.metadata = {entry.text(1): entry.text(2) for entry in message.messages(8)}
        self.bound = message.double(9), message.double(10)
        self.codec_setup: bytes = message.get(11, b"")
        self.defaults = np.array([x for each in self.properties for x in each.default], np.uint32)


def read_node(message: Message, index: int) -> Node:
    distance = unzigzag(message.get(2, 2))
    rest = {
        Kind.TRANSLATION: message.floats(3, (0, 0, 0)),
        Kind.ROTATION: message.floats(4, (0, 0, 0, 1)),
        Kind.SCALE: message.floats(5, (1, 1, 1)),
    }
    return Node(message.text(1), message.text(6), index - distance if distance else None, rest)


def read_properties(messages: list[Message], nodes: list[Node]) -> list[Property]:
    properties, last_node, offset = [], 0, 0
    for message in messages:
        kind, node = Kind(message.get(1, 0)), None
        if message.get(3) is not None:
            node = last_node = last_node + unzigzag(message.get(3))
        if kind in (Kind.SCALAR, Kind.DISCRETE):
            name, default = message.text(2), message.floats(4, [0])
        else:
            name, default = kind.name.lower(), nodes[last_node].rest[kind]
        properties.append(Property(kind, name, node, default, message.text(5), offset))
        offset += len(default)
    return properties


def read_sets(group: Message) -> dict[str, list[str]]:
    return {each.text(1): [name.decode() for name in each.all(2)] for each in group.messages(2)}
