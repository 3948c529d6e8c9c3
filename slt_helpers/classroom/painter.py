"""Paint a lab's pictures. Each is drawn on a new figure, so none can leave a trace on the next."""

from collections.abc import Callable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from slt_helpers.classroom import style
from slt_helpers.classroom.stamps import Stamps

# Fixed margins, in inches, keep the panels still while a slider moves.
LEFT, RIGHT, TOP, BOTTOM, BETWEEN = 1.0, 0.3, 0.4, 0.68, 1.1
TITLE_LINE = 0.25

Drawing = Callable[[Any], object]


class Painter:
    """Turns draw(ax), or draw(list of panels), into a picture."""

    def __init__(self, panels: int, height: float) -> None:
        self.panels, self.height = panels, height
        self._canvas = FigureCanvasAgg()  # which remembers the layout of the text it has drawn
        self._stamps = Stamps()
        self._blank: dict[float, tuple[Figure, list[Axes]]] = {}

    def prepare(self, scale: float) -> None:
        """Make the next picture's empty figure now, while nobody is waiting for it."""
        with style.DRAWING:
            self._blank = {scale: self._new_figure(scale)}
            self._canvas.figure = self._blank[scale][0]  # which lets go of the last one

    def compose(self, draw: Drawing, scale: float = 1) -> tuple[Figure, list[Axes]]:
        """The finished figure and its panels, not yet turned into pixels."""
        blank = self._blank.pop(scale, None)
        figure, axes = blank or self._new_figure(scale)
        figure.set_canvas(self._canvas)
        self._canvas.figure = figure
        draw(axes[0] if self.panels == 1 else axes)
        legend_height = style.finish(figure)
        engine, margins = figure.get_layout_engine(), figure.subplotpars
        width, height = figure.get_size_inches()
        if engine is None or engine.adjust_compatible:
            if legend_height:
                figure.subplots_adjust(bottom=margins.bottom + legend_height / height)
            if figure.axes != axes:  # a colour bar, say, has labels on the right
                figure.subplots_adjust(right=min(margins.right, 1 - LEFT / width))
        return figure, axes

    def paint(self, draw: Drawing, scale: float = 1) -> Image.Image:
        """The picture, with `scale` times the usual number of dots along each side."""
        with style.DRAWING:
            self._stamps.assist(*self.compose(draw, scale))
            self._canvas.draw()
            size = self._canvas.get_width_height()
            return Image.frombuffer("RGBA", size, self._canvas.buffer_rgba()).convert("RGB")

    def _new_figure(self, scale: float) -> tuple[Figure, list[Axes]]:
        figure, axes = style.new_figure(self.panels, self.height, dpi=style.DPI * scale)
        width, height = figure.get_size_inches()
        top, gaps = TOP + TITLE_LINE * style.upright, self.panels - 1
        figure.subplots_adjust(
            left=LEFT / width, right=1 - RIGHT / width, top=1 - top / height, bottom=BOTTOM / height
        )
        if style.upright:
            gap = BOTTOM + top
            figure.subplots_adjust(hspace=gap * self.panels / (height - top - BOTTOM - gap * gaps))
        else:
            panel_width = (width - LEFT - RIGHT - BETWEEN * gaps) / self.panels
            figure.subplots_adjust(wspace=BETWEEN / panel_width)
        return figure, axes
