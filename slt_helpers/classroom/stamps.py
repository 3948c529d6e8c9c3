"""Ticks, grid lines, axis labels and the legend take most of a picture's time, and seldom change.

So we make a stamp of each: the pixels that it touches, before and after. A later part that is in
the same state, and finds the same pixels beneath it, is stamped and not drawn. The state is all
that the part holds, so it does not matter which calls the drawing used.
"""

import hashlib
import io
import pickle
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cbook import CallbackRegistry
from matplotlib.figure import Figure
from matplotlib.transforms import BboxBase, Transform, TransformedPath

KEPT = 40
SIDES = {"xaxis": ("bottom", "top"), "yaxis": ("left", "right")}


class Stamp(NamedTuple):
    where: np.ndarray
    before: np.ndarray
    after: np.ndarray
    label_position: Any  # an axis places its label as it is drawn, and an annotation may follow it


class Stamps:
    """The stamps of a lab's recent pictures."""

    def __init__(self) -> None:
        self._known: dict[object, Stamp | None] = {}  # None for a state that was seen only once
        self._is_first_picture = True

    def assist(self, figure: Figure, panels: list[Axes]) -> None:
        """Make the parts of a finished figure use these stamps when they are drawn."""
        movable = figure.get_layout_engine() or any(ax.get_axes_locator() for ax in panels)
        if movable or figure.axes != panels:
            return
        self._is_first_picture = not self._known
        for ax in panels:
            ax.apply_aspect()
        for name in SIDES:  # all panels together, since their labels may be aligned
            axes = [getattr(ax, name) for ax in panels]
            self._assist(axes, figure.bbox, [_axis_state(ax, name) for ax in panels])
        self._assist(figure.legends, figure.bbox, figure.legends)
        for key in list(self._known)[:-KEPT]:
            del self._known[key]

    def _assist(self, parts: list[Any], *state: object) -> None:
        if digest := _digest(state):
            for place, part in enumerate(parts):
                part.draw = partial(self._draw, part, (digest, place))

    def _draw(self, part: Artist, key: object, renderer: Any) -> None:
        draw, is_new = partial(type(part).draw, part, renderer), key not in self._known
        stamp = self._known[key] = self._known.pop(key, None)  # the newest goes last
        # A stamp costs a second drawing, so it waits until the state returns. The first one will.
        if is_new and not self._is_first_picture:
            draw()
            return
        pixels = np.asarray(renderer.buffer_rgba()).view(np.uint32).reshape(-1)
        if stamp is None:
            picture = pixels.copy()
            pixels[:] = 0  # on a clear sheet, even white ink shows
            draw()
            where = np.flatnonzero(pixels)
            pixels[:] = picture
            draw()
            position = part.label.get_position() if isinstance(part, Axis) else None
            self._known[key] = Stamp(where, picture[where], pixels[where], position)
        elif np.array_equal(pixels[stamp.where], stamp.before):
            pixels[stamp.where] = stamp.after
            if isinstance(part, Axis):
                part.label.set_position(stamp.label_position)
        else:
            draw()


def _axis_state(ax: Axes, name: str) -> list[object]:
    """All that a panel's x or y axis depends on."""
    axis, spines = getattr(ax, name), [ax.spines.get(side) for side in SIDES[name]]
    return [axis.majorTicks, axis.minorTicks, axis, axis.get_view_interval(), spines, ax.bbox]


def _digest(state: object) -> bytes | None:
    """A hash of the state, or None if that cannot be written down."""
    written = io.BytesIO()
    try:
        with np.errstate(all="ignore"):
            _StateWriter(written).dump(state)
    except (pickle.PicklingError, AttributeError, TypeError):  # a lambda that formats ticks, say
        return None
    return hashlib.sha256(written.getvalue()).digest()


class _StateWriter(pickle.Pickler):
    """Stops at the links from a part to the rest of the figure, which holds the data."""

    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, Axes | Figure | CallbackRegistry | TransformedPath):
            return tuple, ()
        if isinstance(part, BboxBase):
            return bytes, (part.get_points().tobytes(),)
        if isinstance(part, Transform):  # known by where it sends three points
            points = np.array([[0.2, 0.3], [0.5, 0.9], [0.8, 0.4]])[:, : part.input_dims]
            return bytes, (part.transform(points).tobytes(),)
        return NotImplemented
