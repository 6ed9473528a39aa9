"""The model that decodes a header's transcript: docs/format-header.md."""

from copy import deepcopy
from functools import cache
from itertools import chain
from typing import Callable

from . import transcript
from .header_dictionary import DICTIONARY
from .ranges import Ranges
from .wire import require

SEPARATORS = b" ,\n"


def mix(state: int, *values: int) -> int:
    for value in values:
        state = (state ^ value) * 0x9E3779B1 & 0xFFFFFFFF
        state ^= state >> 15
    return state


@cache
def log(count: int) -> int:
    whole = (4 * count + 1).bit_length() - 1
    return 256 * whole + (256 * (4 * count + 1) >> whole)


class Place:
    def __init__(self) -> None:
        self.text = bytearray()
        self.letter = self.in_value = self.above = 0
        self.line = self.last_line = self.stem = self.name = 0
        self.starts: dict[tuple[int, int], int] = {}
        self.clear_word(0)

    def clear_word(self, column: int) -> None:
        self.column = column
        self.word = self.length = self.fraction = self.has_sign = self.differs = 0

    def begin_word(self, column: int) -> None:
        self.clear_word(column)
        self.above = self.starts.get((self.letter, column), 0)
        self.starts[self.letter, column] = len(self.text)

    def extend_word(self, byte: int) -> None:
        self.differs |= byte != self.text[self.above]
        self.above += self.text[self.above] not in SEPARATORS
        self.word, self.length = mix(self.word, byte), self.length + 1
        self.fraction += self.fraction > 0 or byte in b"."

    def advance(self, byte: int) -> None:
        self.text.append(byte)
        self.line = mix(self.line, byte)
        if not self.in_value:
            self.letter, self.in_value = byte, bytes([byte]).islower()
            if self.in_value:
                self.begin_word(0)
            return
        if byte not in b"leftrighLEFTRIGH":
            self.stem = mix(self.stem, byte)
        if byte in b"\n":
            self.name = self.stem if self.letter in b"nbm" else self.name
            self.last_line, self.line, self.stem, self.in_value = self.line, 0, 0, 0
            self.clear_word(0)
        elif byte in SEPARATORS:
            self.begin_word(0 if byte in b"," else (self.column + 1) % 4)
        else:
            self.above += not self.length and self.text[self.above] in b"-"
            if not self.length and byte in b"-":
                self.has_sign = 1
            else:
                self.extend_word(byte)

    def text_class(self) -> int:
        base = 2 if self.letter in b"hnibagoqm" else 4 if self.letter in b"trsz" else 0
        return 0 if not self.in_value else base + (self.length == 0) if base else 1

    def contexts(self) -> list[int]:
        field = self.letter + 256 * (1 - self.in_value)
        column, stage = field + 512 * self.column, 2 if self.length else self.has_sign
        word, recent = mix(self.word, stage), int.from_bytes(self.text[-5:], "big")
        is_name = self.in_value and self.letter in b"nbm"
        rows = (
            (1, self.last_line, self.line, 0),
            (2, self.name, column, mix(self.stem, recent % 2**8) if is_name else word),
            (3, recent % 2**32, recent >> 32, 0),
            (4, column, word, 0),
            (5, field, self.in_value and self.text[self.above], 2 * stage + self.differs),
            (6, recent % 2**24, 0, 0),
            (7, recent % 2**16, 0, 0),
            (8, field, recent % 2**8, 0),
            (9, column, self.fraction, 0 if self.fraction else self.length + stage),
            (10, self.text_class(), 0, 0),
        )
        return [mix(0, *row) for row in rows]


class Model:
    def __init__(self) -> None:
        self.place = Place()
        # By context. A list is replaced and never changed, so that copies of a model can share it.
        self.followers: dict[int, dict[int, int]] = {}
        # By class, input and state: the slope, offset and uses.
        self.weights = [[[[0, 0, 0] for _ in range(8)] for _ in range(11)] for _ in range(6)]

    def copy(self) -> "Model":
        other = Model()
        other.place, other.weights = deepcopy((self.place, self.weights))
        other.followers = self.followers.copy()
        return other

    def choose(self, contexts: list[int], is_right: Callable[[int, int], bool]) -> int | None:
        """The first candidate that `is_right`, which is told its chance."""
        lists = [self.followers.get(context, {}) for context in contexts]
        totals = [sum(counts.values()) for counts in lists]
        weights = self.weights[self.place.text_class()]
        for rank, candidate in enumerate(dict.fromkeys(chain(*lists))):
            inputs = [(0, weights[10][min(rank, 3) + 4 * (candidate in SEPARATORS)])]
            for i, counts in enumerate(lists):
                totals[i] = others = totals[i] - (count := counts.get(candidate, 0))
                state = (count > 0) + 2 * (others > 0)
                state += state == 3 and next(iter(counts)) == candidate
                inputs.append((log(count) - log(others), weights[i][state]))
            total = sum([(10922 + weight[0]) * x + 256 * weight[1] for x, weight in inputs]) >> 16
            whole, part = divmod(min(abs(total), 3840), 256)
            lesser = 2**24 // (256 + (256 + part << whole))
            is_set = is_right(candidate, chance := 65536 - lesser if total > 0 else lesser)
            if abs(error := 65536 * is_set - chance) >= 512:
                for x, weight in inputs:
                    step = error * (4 + 512 // (16 + weight[2]))
                    weight[:] = weight[0] + (step * x >> 18), weight[1] + (step >> 8), weight[2] + 1
            if is_set:
                return candidate
        return None

    def add(self, contexts: list[int], byte: int) -> None:
        for context in contexts:
            self.followers[context] = counts = {byte: 0, **self.followers.get(context, {})}
            counts[byte] += 1
        self.place.advance(byte)


@cache
def primed() -> Model:
    model = Model()
    for at, byte in enumerate(DICTIONARY):
        contexts = model.place.contexts()
        if at >= len(DICTIONARY) - 1500:
            model.choose(contexts, lambda candidate, _: candidate == byte)
        model.add(contexts, byte)
    return model


@cache
def decode(data: bytes) -> bytes:
    model, coder, text = primed().copy(), Ranges(data), bytearray()

    def read_flag(_: int, chance: int) -> bool:
        bound = (coder.range >> 16) * chance
        is_set = coder.code < bound
        coder.narrow(*((0, bound) if is_set else (bound, coder.range - bound)))
        return is_set

    while not text.endswith(b"\0"):
        require(len(text) < 32768 and coder.at <= len(data) + 8, "a header does not end")
        contexts = model.place.contexts()
        byte = model.choose(contexts, read_flag)
        text.append(coder.one_of(256) if byte is None else byte)
        model.add(contexts, text[-1])
    require(4 <= coder.at - len(data) <= 8, "a header does not end with its field")
    return transcript.to_header(bytes(text[:-1]))
