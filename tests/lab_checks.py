"""What every lab must satisfy, and tools for testing what a lab shows."""

import io
import itertools
import warnings

import numpy as np
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colors import same_color
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, StepPatch
from matplotlib.spines import Spine
from PIL import Image

from slt_helpers import palette
from slt_helpers.classroom import style
from slt_helpers.classroom.painter import Painter
from slt_helpers.classroom.plots import small_png

SLACK = 2  # dots by which a point may overstep the edge of its axes


def drawn(lab, **values):
    """A lab's panels at some setting, for testing what the prose says that it shows."""
    painter = Painter(lab.painter.panels, lab.painter.height)
    return painter.compose(lambda axes: lab.draw(axes, **lab.values(lab.start) | values))[1]


def curve(ax, label):
    """The x and y values of the line with this label."""
    (line,) = (line for line in ax.lines if line.get_label() == label)
    return np.asarray(line.get_xdata()), np.asarray(line.get_ydata())


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(bytes(png))).convert("RGB"), dtype=int)


def first_picture(lab):
    """What a lab shows as soon as its cell has run."""
    return lab.widget.still


def corners(lab):
    """Every combination of the sliders' ends and the other controls' options."""
    ends = [
        [0, len(x["stops"]) - 1] if x["kind"] == "slider" else range(len(x["stops"]))
        for x in lab.describe()["controls"]
    ]
    return list(itertools.product(*ends))


def sweeps(lab):
    """Every stop of each control, with the others at their start."""
    return [
        (*lab.start[:which], stop, *lab.start[which + 1 :])
        for which, stops in enumerate(lab.stops.values())
        for stop in range(len(stops))
    ]


def subject(ax):
    """Yields (artist, its points in its own coordinates, their transform, whether it is a curve).

    The subject is all that is drawn, except dashed, dotted or grey lines, which are bounds and
    guides; text, images and contours; and whatever has gid="may leave".
    """
    for part in ax.get_children():
        if part.get_gid() == "may leave" or not part.get_visible():
            continue
        if isinstance(part, Line2D):
            guide = part.get_linestyle() not in ("-", "None")
            if not guide and not same_color(part.get_color(), palette.GREY):
                points, marked = part.get_xydata(), part.get_marker() not in ("None", "", " ")
                if marked and isinstance(some := part.get_markevery(), list):
                    yield part, points[some], part.get_transform(), False
                yield part, points, part.get_transform(), not marked or part.get_markevery()
        elif isinstance(part, PathCollection):
            yield part, np.ma.filled(part.get_offsets(), np.nan), part.get_offset_transform(), False
        elif isinstance(part, LineCollection | PolyCollection) and part.get_paths():
            points = np.concatenate([path.vertices for path in part.get_paths()])
            yield part, points, part.get_transform(), isinstance(part, PolyCollection)
        elif isinstance(part, Patch) and part is not ax.patch and not isinstance(part, Spine):
            outline = part.get_path().vertices[:-1]
            points = part.get_patch_transform().transform(outline)
            yield part, points, part.get_data_transform(), isinstance(part, StepPatch)


def escapes(ax):
    """The parts of a panel's subject that leave it. A curve may be cropped at the sides."""
    ax.get_xlim(), ax.get_ylim(), ax.apply_aspect()  # settle automatic limits
    box = ax.bbox.padded(SLACK)
    for part, points, transform, is_curve in subject(ax):
        real = np.isfinite(points).all(axis=1)
        for k, scale in enumerate([ax.get_xscale(), ax.get_yscale()]):
            if scale == "log":  # zero has no place on such an axis
                real &= points[:, k] > 0
        x, y = transform.transform(points[real]).T
        across, within = (box.x0 <= x) & (x <= box.x1), (box.y0 <= y) & (y <= box.y1)
        if is_curve and len(x) and x.min() <= box.x1 and x.max() >= box.x0:
            outside = across & ~within
        else:
            outside = ~(across & within)
        if outside.any():
            label = "" if (part.get_label() or "_").startswith("_") else f" {part.get_label()!r}"
            where = ax.transData.inverted().transform(np.column_stack([x, y])[outside])
            far = where[np.abs(y[outside] - (box.y0 + box.y1) / 2).argmax()]
            yield f"{type(part).__name__}{label} leaves its axes", f"({far[0]:.3g}, {far[1]:.3g})"


def faults(figure):
    """Yields (what is wrong, where) for a figure that is laid out and need not be rasterised."""
    titles = []
    for number, ax in enumerate(figure.axes):
        yield from ((f"panel {number}: {what}", where) for what, where in escapes(ax))
        texts = (ax.title, ax._left_title, ax._right_title)
        titles += [(x.get_text(), x.get_window_extent()) for x in texts if x.get_text()]
    for k, (text, box) in enumerate(titles):
        if box.x0 < 0 or box.x1 > figure.bbox.x1 or box.y1 > figure.bbox.y1:
            yield "a title is cut off", repr(text)
        if any(box.overlaps(other) for _, other in titles[:k]):
            yield "two titles overlap", repr(text)


def lab_faults(lab, settings=None):
    """One line for each thing that is wrong at these settings, or else at some stop or corner."""
    found = {}
    for setting in settings or dict.fromkeys([*sweeps(lab), *corners(lab)]):
        values = lab.values(setting)
        at = ", ".join(f"{n}={lab.stops[n][k][0]}" for n, k in zip(values, setting, strict=True))
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            try:
                figure, _ = lab.painter.compose(lambda axes, v=values: lab.draw(axes, **v))
            except Exception as error:
                error.add_note(f"in the lab {lab.draw.__name__}, at {at}")
                raise
        for what, where in dict(faults(figure)).items():
            found.setdefault(what, []).append(f"{where} with {at}")
    return [
        f"{lab.draw.__name__}: {what} at {len(cases)} settings, from {cases[0]} to {cases[-1]}"
        for what, cases in found.items()
    ]


class LabChecks:
    """Needs a fixture `run`, whose `all_labs` maps each lab to its first picture."""

    def test_labs_keep_their_subject_and_title_in_view_at_every_stop(self, run):
        found = [line for lab in run.all_labs for line in lab_faults(lab)]
        assert not found, "\n".join(found)

    def test_labs_fit_a_phone_at_every_extreme(self, run, monkeypatch):
        monkeypatch.setattr(style, "upright", True)
        found = [line for lab in run.all_labs for line in lab_faults(lab, corners(lab))]
        assert not found, "\n".join(found)

    def test_labs_work_at_every_extreme(self, run):
        for lab, first in run.all_labs.items():
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                pictures = {hash(lab.paint(x).tobytes()) for x in [*corners(lab), lab.start]}
            assert len(pictures) > 1, (lab.draw.__name__, "the controls change nothing")
            # Neither the moves nor the later cells have left a trace.
            again = pixels(small_png(lab.paint(lab.start)))
            assert np.array_equal(again, pixels(first)), (lab.draw.__name__, "depends on its past")
