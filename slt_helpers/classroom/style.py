"""One look for every figure, large enough for the back of a room."""

import threading
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from slt_helpers import palette
from slt_helpers.classroom import colors, fonts

WIDTH, HEIGHT = 10.0, 4.4  # inches
DPI = 100

upright = False  # the book sets this to draw for a phone: narrow, with one panel above another

# Matplotlib can draw only one thing at a time, and JupyterLab runs labs beside the cells.
DRAWING = threading.RLock()

STYLE: dict[Any, Any] = {
    "figure.dpi": DPI,
    "font.size": 14,
    "axes.titlesize": 14,
    "axes.titley": 1.0,
    "axes.prop_cycle": cycler(color=[colors.Automatic(color) for color in palette.CYCLE]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#E8E8E8",
    "lines.linewidth": 2.5,
    "legend.frameon": False,
    "legend.fontsize": 13,
    "legend.columnspacing": 1.4,
    "xtick.labelsize": 13,
    "ytick.labelsize": 13,
    "xtick.minor.size": 0,
    "ytick.minor.size": 0,
}
matplotlib.rcParams.update(STYLE)


def inches(panels: int, height: float) -> tuple[float, float]:
    """A figure's width and height. An upright one has room for longer titles and legends."""
    if not upright:
        return WIDTH, height
    return (6.4, height + 0.8) if panels == 1 else (5.6, round(0.8 * height * panels + 0.8, 1))


def new_figure(panels: int, height: float, **options: Any) -> tuple[Figure, list[Axes]]:
    """A row of panels that pyplot knows nothing about, so that it never needs closing."""
    figure = Figure(figsize=inches(panels, height), **options)
    FigureCanvasAgg(figure)
    rows, columns = (panels, 1) if upright else (1, panels)
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def finish(figure: Figure) -> float:
    """Settle a drawing's colours and fonts, and add its legend. Returns the legend's height."""
    colors.settle(figure.axes)
    fonts.cover(figure)
    if upright:
        for ax in figure.axes:
            ax.title.set_wrap(True)
    return add_legend(figure, legend_entries(figure.axes))


def legend_entries(axes: list[Axes]) -> dict[str, Any]:
    """The labelled artists, each label once, of the panels that have no legend of their own."""
    entries: dict[str, Any] = {}
    for ax in axes:
        if ax.get_legend() is None:
            for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
                entries.setdefault(label, handle)
    return entries


def add_legend(figure: Figure, entries: dict[str, Any]) -> float:
    """Put a legend under the panels, in as few rows as fit. Returns its height in inches."""
    for rows in range(1, len(entries) + 1):
        columns = -(-len(entries) // rows)
        legend = figure.legend(
            entries.values(), entries, loc="outside lower center", ncols=columns, borderaxespad=0.1
        )
        fonts.cover(legend)
        box = legend.get_window_extent()
        if box.width <= figure.bbox.width or columns == 1:
            return box.height / figure.dpi
        legend.remove()
    return 0.0
