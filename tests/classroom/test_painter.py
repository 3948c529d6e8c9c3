import warnings

import numpy as np
import pytest
from matplotlib import font_manager, ticker
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.colors import to_hex
from matplotlib.transforms import ScaledTranslation

from slt_helpers import palette
from slt_helpers.classroom import figure, fonts, literal, plot_mean, style
from slt_helpers.classroom.painter import Painter

# Each is done to the same line, in the same limits, which is when a short cut is most tempting.
CHANGES = {
    "nothing": lambda ax: None,
    "another line": lambda ax: ax.plot([1, 2], [2, 1], label="b", color="red"),
    "no grid": lambda ax: ax.grid(False),
    "red grid": lambda ax: ax.grid(color="red"),
    "minor grid": lambda ax: (ax.minorticks_on(), ax.grid(which="minor")),
    "grid on top": lambda ax: ax.set_axisbelow(False),
    "face": lambda ax: ax.set_facecolor("pink"),
    "page": lambda ax: ax.figure.set_facecolor("pink"),
    "rotation": lambda ax: ax.tick_params(rotation=45),
    "one red tick": lambda ax: ax.get_xticklabels()[1].set_color("red"),
    "shifted tick": lambda ax: (x := ax.get_xticklabels()[1]).set_transform(
        x.get_transform() + ScaledTranslation(0.2, 0, ax.figure.dpi_scale_trans)
    ),
    "ticks": lambda ax: ax.set_xticks([1, 2], ["no", "yes"]),
    "other ticks": lambda ax: ax.set_xticks([1, 2], ["off", "on"]),
    "minor labels": lambda ax: ax.set_xticks([1.1], ["p"], minor=True),
    "other minor labels": lambda ax: ax.set_xticks([1.1], ["q"], minor=True),
    "per cent": lambda ax: ax.yaxis.set_major_formatter(ticker.PercentFormatter()),
    "own format": lambda ax: ax.yaxis.set_major_formatter(lambda y, _: f"{y}!"),
    "other format": lambda ax: ax.yaxis.set_major_formatter(lambda y, _: f"{y}?"),
    "offset": lambda ax: ax.ticklabel_format(scilimits=(3, 3)),
    "ticks right": lambda ax: ax.yaxis.tick_right(),
    "label": lambda ax: ax.set_xlabel("x"),
    "red label": lambda ax: ax.set_xlabel("x", color="red"),
    "far label": lambda ax: ax.set_xlabel("x", labelpad=12),
    "title": lambda ax: ax.set_title("t"),
    "left title": lambda ax: ax.set_title("t", loc="left", color="red"),
    "page title": lambda ax: ax.figure.suptitle("t"),
    "spine": lambda ax: ax.spines["top"].set_visible(True),
    "moved spine": lambda ax: ax.spines["left"].set_position(("data", 1.5)),
    "outward spine": lambda ax: ax.spines["left"].set_position(("outward", 9)),
    "no frame": lambda ax: ax.set_frame_on(False),
    "bare": lambda ax: ax.set_axis_off(),
    "hidden": lambda ax: ax.set_visible(False),
    "log": lambda ax: ax.set_xscale("log"),
    "log 2": lambda ax: ax.set_xscale("log", base=2),
    "symlog": lambda ax: ax.set_xscale("symlog"),
    "inverted": lambda ax: ax.invert_yaxis(),
    "square": lambda ax: ax.set_aspect("equal"),
    "under the grid": lambda ax: ax.axvspan(1.2, 1.7, zorder=0),
    "overhang": lambda ax: ax.plot([1, 4], [1, 1.5], clip_on=False),
    "long note": lambda ax: ax.text(1.9, 1.5, "a note that reaches the next panel"),
    "legend": lambda ax: ax.legend(),
    "bars": lambda ax: ax.bar(["p", "q"], [1, 2], label="bars"),
    "matshow": lambda ax: ax.matshow(np.eye(3)),
    "image": lambda ax: ax.imshow(np.eye(3), aspect="auto"),
    "colour bar": lambda ax: ax.figure.colorbar(ax.imshow(np.eye(3))),
    "contour": lambda ax: ax.contourf(np.eye(4)),
    "twin": lambda ax: ax.twinx().plot([1, 5]),
    "inset": lambda ax: ax.inset_axes((0.5, 0.5, 0.4, 0.4)).plot([1, 5]),
    "second axis": lambda ax: ax.secondary_xaxis("top"),
    "margins": lambda ax: ax.figure.subplots_adjust(left=0.2),
    "tight": lambda ax: ax.figure.tight_layout(),
    "cleared": lambda ax: ax.clear(),
    "white grid": lambda ax: ax.grid(color="white"),
    "white grid on a band": lambda ax: (ax.grid(color="white"), ax.axvspan(1.2, 1.7, zorder=0)),
    "clear page": lambda ax: ax.figure.set_facecolor("none"),
    "note on the label": lambda ax: ax.annotate("n", (1, 0), xycoords=ax.set_ylabel("y")),
    "note on the legend": lambda ax: ax.text(0.5, 0.05, "n", transform=ax.figure.transFigure),
    "red entry": lambda ax: ax.lines[0].set_color("red"),
    "thick entry": lambda ax: ax.lines[0].set_linewidth(6),
    "dashed entry": lambda ax: ax.lines[0].set_dashes([3, 1]),
    "marked entry": lambda ax: ax.lines[0].set(marker="o", markerfacecolor="none"),
    "faint entry": lambda ax: ax.lines[0].set_alpha(0.4),
    "small points": lambda ax: ax.scatter([1.5], [1.2], s=9, label="points"),
    "large points": lambda ax: ax.scatter([1.5], [1.2], s=90, label="points"),
    "band": lambda ax: ax.fill_between([1, 2], [1, 2], label="band"),
    "hatched band": lambda ax: ax.fill_between([1, 2], [1, 2], label="band", hatch="//"),
    "error bars": lambda ax: ax.errorbar([1.5], [1.5], 0.1, label="errors"),
    "capped bars": lambda ax: ax.errorbar([1.5], [1.5], 0.1, label="errors", capsize=5),
    "own legend": lambda ax: ax.figure.legend(loc="center"),
    "hidden axis": lambda ax: ax.xaxis.set_visible(False),
}


def drawing(change):
    def draw(axes):
        for ax in np.atleast_1d(axes):
            ax.plot([1, 2], [1, 2], label="a")
            ax.set(xlim=(1, 2), ylim=(1, 2))
        change(np.atleast_1d(axes)[0])

    return draw


@pytest.mark.parametrize("panels, scale", [(1, 1), (2, 1.5)])
def test_a_picture_is_what_matplotlib_draws_on_a_fresh_figure(panels, scale):
    painter = Painter(panels, 2.5)
    for name, change in CHANGES.items():
        fresh = FigureCanvasAgg(Painter(panels, 2.5).compose(drawing(change), scale)[0])
        fresh.draw()
        painter.paint(drawing(CHANGES["nothing"]), scale)
        for _ in range(3):  # drawn, made into stamps, and stamped
            painted = painter.paint(drawing(change), scale)
            assert np.array_equal(painted, np.asarray(fresh.buffer_rgba())[..., :3]), name


def test_what_has_not_changed_is_not_drawn_again(monkeypatch):
    painter, written = Painter(2, 2.5), []
    for title in "one", "two":
        painter.paint(drawing(lambda ax, title=title: ax.set_title(title)))
    monkeypatch.setattr(RendererAgg, "draw_text", lambda *call, **_: written.append(call[4]))
    painter.paint(drawing(lambda ax: ax.set_title("three")))
    assert written == ["three"]


def test_margins_are_fixed_in_inches_unless_the_drawing_sets_its_own():
    _, (left, right) = Painter(2, 3).compose(lambda axes: None)
    assert (left.bbox.x0, left.bbox.y0) == pytest.approx((100, 68))
    assert (right.bbox.x0 - left.bbox.x1, right.bbox.x1) == pytest.approx((110, 970))
    _, (ax,) = Painter(1, 3).compose(drawing(CHANGES["margins"]))
    assert ax.get_position().x0 == pytest.approx(0.2)


def test_upright_panels_stand_one_above_another_with_room_for_their_text(monkeypatch):
    monkeypatch.setattr(style, "upright", True)
    title = "a title that is far too long to go on one line of a narrow picture"
    page, (top, bottom) = Painter(2, 4.4).compose(
        lambda axes: [ax.set(title=title, xlabel="x") and ax.plot([0, 1], label="a") for ax in axes]
    )
    assert top.bbox.x0 == bottom.bbox.x0
    assert bottom.title.get_window_extent().y1 < top.xaxis.get_tightbbox().y0
    assert page.bbox.contains(*top.title.get_window_extent().max)


@pytest.mark.parametrize("seed", range(5))
def test_an_unknown_label_never_takes_the_colour_of_an_algorithm_beside_it(seed):
    names = ["mine", "yours", "hers", "UCB1", "Thompson", "explore then commit, m = 5"]
    names = np.random.default_rng(seed).permutation(names).tolist()
    with figure("A race.", panels=2) as (left, right):
        for name in names:
            plot_mean(left, [0, 1], [[0, 1], [1, 3]], name)
            right.plot([0, 1], label=name)
        chosen = right.plot([0, 1], color=palette.BLUE, label="a bound on UCB1")
    for ax in left, right:
        colors = {line.get_label(): line.get_color() for line in ax.lines[: len(names)]}
        assert len(set(colors.values())) == len(names)
        assert colors["UCB1"] == palette.BLUE and colors["Thompson"] == palette.GREEN
    assert chosen[0].get_color() == palette.BLUE
    for line, band in zip(left.lines, left.collections, strict=True):
        assert to_hex(band.get_facecolor()[0]) == to_hex(line.get_color())
    for one, other in zip(left.lines, right.lines, strict=False):
        assert one.get_color() == other.get_color()  # as they share a legend
    assert len(set(palette.colors(names).values())) == len(names)


@pytest.mark.parametrize(
    "write",
    [
        lambda ax, text: ax.set_xlabel(text),
        lambda ax, text: ax.set_title(text, loc="left", weight="bold"),
        lambda ax, text: ax.plot([0, 1], label=text),
        lambda ax, text: ax.bar([text, "b"], [1, 2]),
    ],
)
def test_chinese_is_drawn_with_an_installed_font(write):
    if not any(font.get_char_index(ord("温")) for _, font in fonts._installed()):
        pytest.skip("no Chinese font is installed")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        one, other = (Painter(1, 3).paint(lambda ax, x=x: write(ax, x)) for x in ("温度", "价格"))
        with figure("温度") as ax:
            write(ax, "温度 in °C")
    assert not np.array_equal(one, other)  # as two rows of empty boxes would be


def test_fonts_are_not_searched_when_none_is_needed(monkeypatch, caplog):
    monkeypatch.delattr(font_manager, "findSystemFonts")
    Painter(1, 3).paint(lambda ax: ax.set(title="λ ≤ η₁\nété", xscale="log", xlim=(1, 9)))
    assert not caplog.records


def test_dollars_in_a_label_stay_text():
    def width(text):
        _, (ax,) = Painter(1, 3).compose(lambda ax: ax.set_title(literal(text)))
        return ax.title.get_window_extent().width

    assert width(r"$5 \frac $6") == pytest.approx(width(r"05 \frac 06"), abs=2)
