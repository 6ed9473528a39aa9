"""What a predicted channel leaves for later ones: docs/format-curves.md, "Prediction"."""

from .wire import require


class Trace:
    def __init__(self, length: int) -> None:
        # The two spare zeros serve for the frames past either end.
        self.residuals, self.changes, self.activity = ([0] * (length + 2) for _ in range(3))

    def note(self, t: int, residual: int, change: int) -> None:
        self.residuals[t] = residual if -(2**15) <= residual < 2**15 else 0
        self.changes[t] = (change + 2**15) % 2**16 - 2**15

    def referred_to(self, kind: int) -> tuple[list[int], int]:
        """The numbers that a kind of reference reads, and how many frames ahead."""
        if kind == 0:
            return self.residuals, 0
        if kind == 1:
            return self.residuals, -1
        if kind == 2:
            return self.residuals, 1
        if kind == 3:
            return self.changes, 0
        if kind == 4:
            return self.changes, -1
        require(kind == 5, "an unknown kind of reference")
        return self.changes, -2
