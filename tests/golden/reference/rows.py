"""Rows of numbers: docs/format-rows.md."""

import lzma
from typing import Hashable

from .notation import Notation, from_bits
from .predictors import Filter, dot, solve_hinge
from .ranges import Ranges
from .wire import Cursor, require

EDGES = 0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 24, 40, 96, 384, 4096


def decode_lzma(coded: bytes, size: int) -> bytes:
    filters = [{"id": lzma.FILTER_LZMA2, "dict_size": max(size, 4096)}]
    return lzma.decompress(coded, lzma.FORMAT_RAW, filters=filters)


class Column:
    def __init__(self, coder: Ranges, place: int, notation: Notation) -> None:
        if coder.flag("is new notation"):
            notation = Notation(*(x ^ coder.count("field", i) for i, x in enumerate(notation)))
        self.place, self.notation = place, notation
        self.has_repeats, self.has_zeros = coder.flag("has repeats"), coder.flag("has zeros")
        self.twin = coder.count("twin")
        self.twin_sign = -1 if self.twin and coder.one_of(2) else 1
        self.hinge = coder.count("hinge")
        self.weights = [from_bits(coder.one_of(2**32)) for _ in range([0, 4, 10, 10][self.hinge])]
        self.taps = [0 if self.hinge else coder.signed("tap", i) for i in range(4)]
        self.references = []
        for _ in range(0 if self.hinge else coder.count("references")):
            other, signal = place + coder.signed("distance"), coder.count("signal")
            factor = (-1) ** coder.one_of(2) * 2.0 ** coder.signed("octave")
            self.references.append((other, signal, factor))

        self.filter = Filter(self.taps, len(self.references))
        self.value = self.fast = self.slow = 0.0
        self.changes, self.signals = [0.0] * 4, [0.0] * 6
        self.count, self.has_jumped, self.is_negative = 0, False, False
        self.kind, self.body = "text", b""
        # By the size of the body; and under None, the last.
        self.leads: dict[int | None, bytes] = {}

    def own_inputs(self) -> list[float]:
        return self.changes[:1] + [a - b for a, b in zip(self.changes, self.changes[1:])]

    def show(self, surprise: float, change: float) -> None:
        self.signals = [surprise, *self.signals[:2], change, *self.signals[3:5]]

    def move(self, value: float, change: float | None = None) -> None:
        change = value - self.value if change is None else change
        self.show(change - dot(self.taps, self.own_inputs()) / 16, change)
        self.changes, self.value = [change, *self.changes[:3]], value


class Decoder:
    def __init__(self, coder: Ranges, n_columns: int, stored: bytes) -> None:
        self.coder, self.stored, self.texts = coder, Cursor(stored), [b""]
        self.columns: list[Column] = []
        for place in range(n_columns):
            notation = self.columns[-1].notation if place else Notation()
            self.columns.append(Column(coder, place, notation))
        self.last = dict.fromkeys(("repeat", "same", "twin", "zero"), False)
        self.counts = {"row distance": 0, "row length": 0}
        self.end, self.unrest = b"", 1.0
        self.rows: list[bytes] = []

    def text(self) -> bytes:
        if not self.coder.flag("is new text"):
            return self.texts[self.coder.count("place")]
        self.texts.append(self.stored.take(self.stored.varint()))
        return self.texts[-1]

    def expect(self, text: bytes, *model: Hashable) -> bytes:
        return text if self.coder.flag(*model) else self.text()

    def steady(self, name: str) -> int:
        if not self.coder.flag(name):
            self.counts[name] = self.coder.count(name)
        return self.counts[name]

    def ask(self, name: str, *context: Hashable) -> bool:
        """A flag that also goes by its last result."""
        self.last[name] = self.coder.flag("is", name, self.last[name], *context)
        return self.last[name]

    def row(self) -> bytes:
        if self.ask("repeat"):
            return self.rows[-1 - self.steady("row distance")]
        cells = [self.cell(self.columns[place]) for place in range(self.steady("row length"))]
        self.end = self.expect(self.end, "end")
        return b"".join(cells) + self.end

    def cell(self, column: Column) -> bytes:
        self.read_body(column)
        size, leads = len(column.body) % 16, column.leads
        if size in leads:
            lead = self.expect(leads[size], "lead", column.place)
        else:
            before = self.columns[column.place - 1].leads[None] if column.place else b""
            lead = self.expect(leads.get(None, before), "first lead")
        leads[size] = leads[None] = lead
        return lead + column.body

    def read_body(self, column: Column) -> None:
        if column.has_repeats and self.ask("same", column.place, column.kind):
            column.kind = "same"
            column.show(0, 0)
        elif self.coder.flag("is text", column.place, column.kind == "text"):
            column.kind, column.body = "text", self.text()
            column.show(0, 0)
        else:
            column.kind, rank = self.number(column)
            model = "is negative", column.place, column.is_negative
            column.is_negative = rank < 0 if rank else self.coder.flag(*model)
            column.body = column.notation.print(rank, column.is_negative).encode()

    def predict(self, column: Column) -> tuple[float, list[float]]:
        if column.hinge:
            before = self.columns[column.place - min(column.hinge, 2) : column.place]
            known = [each.value for each in before]
            return solve_hinge(column.hinge, column.weights, known, column.value), []
        inputs = column.own_inputs()
        inputs += [self.columns[at].signals[n] * factor for at, n, factor in column.references]
        change = dot(column.filter.weights, inputs)
        return column.value + (change if abs(change) < 1e30 else 0), inputs

    def number(self, column: Column) -> tuple[str, int]:
        notation = column.notation
        if column.twin and self.ask("twin", column.place, column.kind == "twin"):
            rank = notation.rank(column.twin_sign * self.columns[column.place - column.twin].value)
            column.move(notation.value(rank))
            return "twin", rank

        predicted, inputs = self.predict(column)
        own = 0.7 * column.fast + 0.3 * column.slow
        scale = own * (0.6 + 0.4 * self.unrest)
        outward = -predicted if column.value < 0 else predicted
        clearance = sum(limit * scale < outward for limit in (-0.5, 0, 0.5, 1, 2, 5))
        if column.has_zeros and self.ask("zero", column.value == 0, clearance):
            column.move(0.0)
            return "zero", 0
        if column.count == 0:
            rank, column.count = self.coder.signed("first rank"), 1
            column.move(notation.value(rank), 0.0)
        else:
            rank, step = self.rank(column, predicted, scale)
            self.learn(column, inputs, predicted, notation.value(rank), own + 0.15 * step, step)
        return "number", rank

    def rank(self, column: Column, predicted: float, scale: float) -> tuple[int, float]:
        notation, coder, models = column.notation, self.coder, bool(column.hinge)
        nearest = notation.rank(predicted)
        centre = notation.value(nearest)
        inner = notation.value(nearest - 1 if nearest > 0 else nearest + 1)
        step = max(abs(centre - inner), abs(centre) * 2**-53)
        steps = min(scale / step, 1e15)
        fineness = sum(limit <= steps for limit in (0.15, 0.4, 1, 2, 4))
        unit = int(max(steps / 4 + 0.5, 1)) * step if steps < 1e15 else scale / 4
        pace = 1 if column.fast < 0.5 * column.slow else 2 if column.fast < 1.3 * column.slow else 3
        context = 0 if column.has_jumped or column.count < 8 else pace

        offset = int(min(abs(predicted - centre) / step * 8, 3)) if fineness < 5 else 0
        is_near = coder.flag("is near", models, fineness, offset)
        direction = -1 if (predicted > centre) == is_near else 1
        first, origin = nearest, centre
        if not is_near:
            first, origin = nearest + direction, centre + direction * step
        node = 1
        while node < 16:
            model = "band", models, fineness, context, is_near and fineness < 5, node
            node = 2 * node + coder.flag(*model)

        def start(band: int) -> int:
            edge = notation.rank(origin + EDGES[band] * (direction * unit))
            return max((edge - first) * direction, 0) if band else 0

        if (band := node - 16) < 15:
            distance = coder.one_of(start(band + 1) - start(band))
        else:
            distance = coder.count("beyond", models)
        return first + direction * (start(band) + distance), step

    def learn(
        self,
        column: Column,
        inputs: list[float],
        predicted: float,
        value: float,
        scale: float,
        step: float,
    ) -> None:
        error = value - predicted
        column.has_jumped = not column.has_jumped and abs(error) > 64 * (scale + step)
        if column.has_jumped:
            column.move(value, predicted - column.value)
            return
        size = max(abs(error), step / 64)
        if column.count > 2:
            self.unrest += (min(size / scale, 6) - self.unrest) * 0.25
        column.fast += (size - column.fast) * max(1 / column.count, 0.25)
        column.slow += (size - column.slow) * max(1 / column.count, 0.05)
        column.slow = min(column.slow, 4 * column.fast + step)
        column.count += 1
        noise = (6 * scale * scale + error * error) / 5
        if not column.hinge and not column.filter.learn(inputs, error, noise):
            column.filter = Filter(column.taps, len(column.references))
        column.move(value)


def decode(coded: bytes, size: int) -> bytes:
    cursor = Cursor(coded)
    n_columns, texts_size = cursor.varint(), cursor.varint()
    stored = cursor.take(cursor.varint())
    texts = stored if len(stored) == texts_size else decode_lzma(stored, texts_size)
    decoder = Decoder(Ranges(cursor.rest()), n_columns, texts)
    while size > 0:
        decoder.rows.append(row := decoder.row())
        require(0 < len(row) <= size, "a row is empty, or too long")
        size -= len(row)
    return b"".join(decoder.rows)
