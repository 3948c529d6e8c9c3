"""Still figures, and the three kinds of curve that the course draws again and again."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike
from PIL import Image

from slt_helpers import arguments, evidence, palette
from slt_helpers.arguments import Array
from slt_helpers.classroom import style
from slt_helpers.markup import escape


@contextmanager
def figure(alt: str, panels: int = 1, height: float = style.HEIGHT) -> Iterator[Any]:
    """Draw inside `with figure("what it shows") as ax:`. Several panels come as a list.

    Whatever has a label goes into one legend under the panels. `alt` is the alternative text.
    """
    picture, axes = style.new_figure(panels, height, layout="constrained")
    yield axes[0] if panels == 1 else axes
    png = io.BytesIO()
    with style.DRAWING:
        style.finish(picture)
        picture.savefig(png, format="png")
    show_picture(png.getvalue(), alt)
    # JupyterLab ignores a picture's alternative text, so it is also the caption.
    caption = f'<p class="slt-caption"><i>{escape(alt)}</i></p>'
    display({"text/html": caption, "text/plain": alt}, raw=True)


def show_picture(png: bytes, alt: str) -> None:
    """Display a PNG, in 256 colours, which makes the saved notebook a third of the size."""
    small = small_png(Image.open(io.BytesIO(png)))
    content = {"image/png": base64.b64encode(small).decode("ascii"), "text/plain": alt}
    display(content, metadata={"image/png": {"alt": alt}}, raw=True)


def small_png(picture: Image.Image) -> bytes:
    """The picture as a PNG of 256 colours."""
    png = io.BytesIO()
    few_colors(picture).save(png, format="png")
    return png.getvalue()


def few_colors(picture: Image.Image) -> Image.Image:
    return picture.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)


def plot_mean(ax: Axes, x: ArrayLike, measured: ArrayLike, label: str = "", **line: Any) -> None:
    """The mean of `measured`, shaped (runs, points), in a band: the mean's 99% interval."""
    values = arguments.finite_array("measured", measured, "runs", "points")
    middle = values.mean(axis=0)
    low, high = evidence.mean_interval(values) if len(values) > 1 else (middle, middle)
    _plot_band(ax, x, low, middle, high, label, line)


def plot_spread(ax: Axes, x: ArrayLike, measured: ArrayLike, label: str = "", **line: Any) -> None:
    """The median of `measured`, shaped (runs, points), in a band round the middle 90% of runs."""
    values = arguments.finite_array("measured", measured, "runs", "points")
    low, middle, high = np.quantile(values, [0.05, 0.5, 0.95], axis=0)
    _plot_band(ax, x, low, middle, high, label, line)


def plot_bound(ax: Axes, x: ArrayLike, bound: ArrayLike, label: str = "", **line: Any) -> None:
    """A bound, which is always dashed. A single number gives a level line."""
    look: dict[str, Any] = {"color": palette.BLACK, "linestyle": "--", "linewidth": 2}
    look |= normalize_kwargs(line, Line2D)  # so that lw= replaces linewidth=
    ax.plot(x, np.broadcast_to(bound, np.shape(x)), label=label, **look)


def literal(text: object) -> str:
    """Text from a table, made safe for a label: Matplotlib would read $...$ as mathematics."""
    return str(text).replace("$", r"\$")


def _plot_band(
    ax: Axes, x: ArrayLike, low: Array, middle: Array, high: Array, label: str, line: dict[str, Any]
) -> None:
    line = {"color": palette.of_algorithm(label)} | line
    (curve,) = ax.plot(x, middle, label=label, **line)
    ax.fill_between(x, low, high, color=curve.get_color(), alpha=0.2, lw=0, gid=curve.get_gid())
