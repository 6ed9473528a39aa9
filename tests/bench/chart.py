"""Draws size against error."""

from dataclasses import dataclass
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

# Colours and markers that can be told apart without colour vision.
STYLES = [("#0072b2", "o-"), ("#e69f00", "s--"), ("#009e73", "D"), ("#cc79a7", "^")]
GREY = "#555555"


@dataclass
class Panel:
    title: str
    error_label: str
    lossy: dict[str, list[tuple[float, int]]]  # for each codec, pairs of worst error and bytes
    lossless: dict[str, int]


def draw_panel(axes: Axes, panel: Panel) -> None:
    for (name, points), (colour, style) in zip(panel.lossy.items(), STYLES):
        errors, sizes = [error for error, _ in points], [size / 1000 for _, size in points]
        axes.loglog(errors, sizes, style, color=colour, label=name, markersize=5)

    # The lines lie close together, so their labels stand side by side.
    for n, (name, size) in enumerate(panel.lossless.items()):
        axes.axhline(size / 1000, color=GREY, linestyle=":", linewidth=1)
        axes.text(
            (n + 0.5) / len(panel.lossless),
            size / 1000,
            f"{name}: {size / 1000:,.0f}",
            transform=axes.get_yaxis_transform(),
            color=GREY,
            fontsize=9,
            ha="center",
            va="center",
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 1},
        )

    axes.set_ylim(top=1.5 * max(panel.lossless.values()) / 1000)
    axes.set(title=panel.title, xlabel=panel.error_label, ylabel="Size of all files (kB)")
    for axis, steps in (axes.xaxis, (1,)), (axes.yaxis, (1, 2, 5)):
        axis.set_major_locator(LogLocator(subs=steps))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
        axis.set_minor_formatter(NullFormatter())
    axes.grid(color="#e8e8e8")
    axes.legend(loc="lower left")


def draw(panels: list[Panel], path: Path) -> None:
    figure = Figure(figsize=(5 * len(panels), 4.8), layout="constrained")
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels):
        draw_panel(axes, panel)
    # With no date and no random names, the same figures give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "plug"}):
        figure.savefig(path, dpi=120, metadata={"Date": None})
