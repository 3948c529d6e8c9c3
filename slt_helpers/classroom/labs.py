"""The slider lab: an ordinary Matplotlib function, redrawn whenever a control moves."""

from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

from PIL import Image

from slt_helpers.classroom import style
from slt_helpers.classroom.controls import KINDS, move, position_of, stops_of
from slt_helpers.classroom.lab_widget import LabWidget
from slt_helpers.classroom.painter import Painter


class Lab:
    """A running lab. `controls` maps each argument of the drawing function to its widget.

    A setting is a list with the index of each control's stop.
    """

    def __init__(
        self, draw: Callable[..., object], controls: dict[str, Any], alt: str, painter: Painter
    ) -> None:
        self.draw, self.controls, self.painter = _with_frozen_globals(draw), controls, painter
        self.alt, self.start = alt, [position_of(control) for control in controls.values()]
        self.stops = {name: stops_of(control) for name, control in controls.items()}
        self.widget = LabWidget(self)
        self._following = False
        self.widget.observe(self._follow_browser, "setting")
        for control in controls.values():
            control.observe(self._follow_controls, "value")

    def __repr__(self) -> str:
        return f"Lab({self.alt!r}, controls={list(self.controls)})"

    def describe(self) -> dict[str, Any]:
        """What the browser needs to know to build the lab, as plain data."""
        controls = [
            {
                "kind": KINDS[type(control)],
                "label": control.description or name,
                "stops": [text for text, _ in self.stops[name]],
            }
            for name, control in self.controls.items()
        ]
        inches = style.inches(self.painter.panels, self.painter.height)
        width, height = (int(side * style.DPI) for side in inches)
        return dict(alt=self.alt, width=width, height=height, controls=controls, start=self.start)

    def values(self, setting: Sequence[int]) -> dict[str, Any]:
        """The drawing function's arguments at a setting."""
        positions = zip(self.stops.items(), setting, strict=True)
        return {name: stops[position][1] for (name, stops), position in positions}

    def paint(self, setting: Sequence[int], scale: float = 1) -> Image.Image:
        """The picture at a setting, 1,000 times `scale` dots wide."""
        return self.painter.paint(lambda axes: self.draw(axes, **self.values(setting)), scale)

    def _follow_browser(self, change: Any) -> None:
        self._following = True
        try:
            for control, position in zip(self.controls.values(), change.new, strict=True):
                move(control, position)
        finally:
            self._following = False

    def _follow_controls(self, _change: object) -> None:
        if not self._following:
            self.widget.setting = [position_of(control) for control in self.controls.values()]


def lab(
    alt: str, panels: int = 1, height: float = style.HEIGHT, **controls: Any
) -> Callable[[Callable[..., object]], Lab]:
    """Turn a drawing function into a lab, and display it.

        @lab("A sine wave.", speed=slider("speed", 1, 9))
        def wave(ax, speed):
            ax.plot(x, np.sin(speed * x), label="the wave")
            ax.set(xlim=(0, 6), ylim=(-1, 1))

    With several panels, the first argument is a list. Labelled artists get a legend. The browser
    asks for pictures ahead of the hand, so the function must depend on its arguments alone.
    """
    if not isinstance(alt, str):
        raise TypeError('Write @lab("what the picture shows", name=slider(...)) over the function.')
    for name, control in controls.items():
        if type(control) not in KINDS:
            raise TypeError(f"{name} must be a slider, log_slider, choice or checkbox.")

    def start(draw: Callable[..., object]) -> Lab:
        running = Lab(draw, controls, alt, Painter(panels, height))
        running.widget.show()
        return running

    return start


def _with_frozen_globals(draw: Callable[..., object]) -> Callable[..., object]:
    """A copy of `draw` that sees the notebook's names as they are now, whatever later cells do."""
    if not isinstance(draw, FunctionType):
        return draw
    frozen = dict(draw.__globals__)

    def rebind(function: FunctionType) -> FunctionType:
        copy = FunctionType(
            function.__code__, frozen, None, function.__defaults__, function.__closure__
        )
        copy.__kwdefaults__ = function.__kwdefaults__
        return copy

    for name, value in list(frozen.items()):
        if isinstance(value, FunctionType) and value.__globals__ is draw.__globals__:
            frozen[name] = rebind(value)
    return rebind(draw)
