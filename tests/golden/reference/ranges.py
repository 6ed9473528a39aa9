"""The range coder of docs/format-rows.md. A model is named by any key."""

from typing import Hashable

from .wire import unzigzag


class Ranges:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0
        self.range, self.code = 2**64 - 1, self.word() << 32 | self.word()
        self.models: dict[Hashable, tuple[int, int]] = {}

    def word(self) -> int:
        self.at += 4
        return int.from_bytes(self.data[self.at - 4 : self.at].ljust(4, b"\0"), "big")

    def narrow(self, start: int, size: int) -> None:
        self.code, self.range = self.code - start, size
        if size < 2**32:
            self.code, self.range = self.code << 32 | self.word(), size << 32

    def flag(self, *model: Hashable) -> bool:
        chance, divisor = self.models.get(model, (32768, 2))
        bound = (self.range >> 16) * chance
        if is_set := self.code < bound:
            self.narrow(0, bound)
            chance -= (chance - 65535) // divisor
        else:
            self.narrow(bound, self.range - bound)
            chance += (1 - chance) // divisor
        self.models[model] = chance, min(divisor + 1, 256)
        return is_set

    def digit(self, base: int) -> int:
        size = self.range // base
        digit = min(self.code // size, base - 1)
        self.narrow(digit * size, size)
        return digit

    def one_of(self, count: int) -> int:
        if count <= 1:
            return 0
        left = max((count - 1).bit_length() - 16, 0)
        value = self.digit((count - 1 >> left) + 1)
        while width := min(left, 16):
            value, left = value << width | self.digit(1 << width), left - width
        return value

    def count(self, *model: Hashable) -> int:
        length = 0
        while length < 64 and self.flag(*model, "is longer than", length):
            length += 1
        top = 1 << length >> 1
        return top + self.one_of(top)

    def signed(self, *model: Hashable) -> int:
        return unzigzag(self.count(*model))
