"""The kernel's half of a lab: it answers lab.js, which asks for one picture at a time."""

import base64
import gc
import html
import io
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets
from IPython import get_ipython
from IPython.display import display
from PIL.WebPImagePlugin import WebPImageFile  # or the first request would load every format

from slt_helpers.classroom import plots, style

if TYPE_CHECKING:
    from slt_helpers.classroom.labs import Lab

SCRIPT, STYLE_SHEET = Path(__file__).with_name("lab.js"), Path(__file__).with_name("lab.css")

# Most viewers show an output's picture when its widget has no kernel. JupyterLab shows "model not
# found". So a second, invisible output holds a copy of the picture, which takes that error's place.
DEAD = ".jp-OutputArea-child:not(:has(.slt-lab, img))"
UNDERSTUDY = f"""<style>
{DEAD}:has(+ * .slt-understudy), :not({DEAD}) + .jp-OutputArea-child:has(.slt-understudy) {{
  display: none; }}
{DEAD} + * .slt-understudy {{ display: block !important; }}
</style>"""


class Cells:
    """Knows whether the reader is running cells. JupyterLab serves labs from another thread."""

    def __init__(self) -> None:
        self.quiet_from = 0.0
        if shell := get_ipython():
            shell.events.register("pre_run_cell", self._start)
            shell.events.register("post_run_cell", self._finish)

    def are_running(self) -> bool:
        return time.monotonic() < self.quiet_from

    def _start(self, _cell: object) -> None:
        self.quiet_from = float("inf")
        with style.DRAWING:  # let a picture that is under way finish
            pass

    def _finish(self, _result: object) -> None:
        self.quiet_from = time.monotonic() + 0.3  # in Run All, the next cell is on its way


CELLS = Cells()


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Figures that outlive a few collections bring on a full one, which freezes a lab for long."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class LabWidget(anywidget.AnyWidget):
    """A lab's description and first picture, the setting that it rests at, and its answers."""

    _esm, _css = SCRIPT.read_text(encoding="utf-8"), STYLE_SHEET.read_text(encoding="utf-8")
    lab = traitlets.Dict().tag(sync=True)
    still = traitlets.Bytes().tag(sync=True)
    setting: Any = traitlets.List().tag(sync=True)

    def __init__(self, source: "Lab") -> None:
        still = plots.small_png(source.paint(source.start))
        super().__init__(lab=source.describe(), setting=source.start, still=still)
        self._source = source
        self.on_msg(self._answer)

    def show(self) -> None:
        """Display the lab, with its first picture for a reader who has no kernel."""
        alt, png = str(self.lab["alt"]), base64.b64encode(self.still).decode("ascii")
        content, metadata = self._repr_mimebundle_() or ({}, {})
        content |= {"image/png": png, "text/plain": alt}
        display(content, metadata=metadata | {"image/png": {"alt": alt}}, raw=True)
        copy = f'alt="{html.escape(alt)}" src="data:image/png;base64,{png}"'
        understudy = f'{UNDERSTUDY}<img class="slt-understudy" style="display: none" {copy}>'
        display({"text/html": understudy, "text/plain": ""}, metadata={"live": True}, raw=True)

    @_collector_paused()
    def _answer(self, _widget: object, request: dict[str, Any], _buffers: object) -> None:
        reply, webp = {"id": request["id"]}, io.BytesIO()
        if request["ahead"] and CELLS.are_running():
            self.send(reply)  # the browser will ask again
            return
        try:
            picture = self._source.paint(request["setting"], request["scale"])
            picture.save(webp, WebPImageFile.format, lossless=True, method=0, quality=0)  # quickest
        except Exception as error:  # Jupyter would hide it, and the picture would just freeze
            cause = "".join(traceback.format_exception_only(error)).strip()
            self.send(reply | {"failure": f"The lab failed at this setting. {cause}"})
        else:
            self.send(reply, [webp.getvalue()])
            if request["ahead"]:  # this holds up the reply, so not while the reader waits
                self._source.painter.prepare(request["scale"])
