"""The parts of the build: thinning, painting and its cache, docstrings, and links."""

import json
import math
import subprocess
import sys

import book_pages
import book_painting
import book_reference
import nbformat
import numpy as np
import pytest
from book_thinning import numbers_in, thin
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from slt_helpers.classroom import plots, style
from slt_helpers.course_files import COURSE

LAB = """
from slt_helpers.classroom import checkbox, lab, slider

@lab('A "<b>" line.', slope=slider("slope", 0, 200, start=77, step=1), flip=checkbox("flip"))
def line(ax, slope, flip):
    ax.plot([0, 1], [slope, 0] if flip else [0, slope])
    ax.set(ylim=(0, 200), xticks=[], yticks=[], title=f"{slope}")
"""
SMALL_LAB = LAB.replace("0, 200, start=77, step=1", "0, 2")


def write(path, code, prose="# A lab"):
    cells = [new_markdown_cell(prose), new_code_cell(code, id="line", metadata={"tags": ["lab"]})]
    notebook = new_notebook(cells=cells, metadata={"language_info": {"name": "python"}})
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return path


def test_numbers_are_read_as_prose_writes_them():
    text = r"Try 0.25, then 1,000 or $20{,}000$, $10^{-3}$ and −2."
    assert numbers_in(text) == {0.25, 1000, 20_000, 0.001, -2}


@pytest.mark.parametrize("seed", range(30))
def test_thinning_keeps_what_matters_within_its_budget(seed):
    rng = np.random.default_rng(seed)
    sizes, kinds = [*rng.integers(1, 60, 2), 3], ["slider", "slider", "choice"]
    controls = [
        {"kind": kind, "stops": [str(100 * which + i) for i in range(size)]}
        for which, (kind, size) in enumerate(zip(kinds, sizes, strict=True))
    ]
    start, named = [int(rng.integers(size)) for size in sizes], int(rng.integers(sizes[0]))
    kept = thin({"controls": controls, "start": start}, f"Move it to {named}.", most=120)

    assert named in kept[0] and kept[2] == [0, 1, 2]
    for stops, size, first in zip(kept, sizes, start, strict=True):
        assert {0, first, size - 1} <= set(stops) and stops == sorted(set(stops))
    assert min(math.prod(sizes), 80) <= math.prod(map(len, kept)) <= 120


def test_a_thinned_picture_is_the_one_that_its_readout_names(tmp_path, monkeypatch):
    prose, names = "Move the slope to 123.", {}
    exec(LAB, names)
    lab = book_painting.paint_lab(names["line"], prose, tmp_path)
    stops = lab["controls"][0]["stops"]

    assert len(stops) < 201 and stops[lab["start"][0]] == "77"
    for shape, scale in book_painting.SCALES.items():
        monkeypatch.setattr(style, "upright", shape == "upright")
        saved = Image.open(tmp_path / book_painting.file_name(shape, [stops.index("123"), 1]))
        painted = plots.few_colors(names["line"].paint([123, 1], scale))
        assert np.array_equal(saved, painted.convert("RGB"))
        assert saved.size == pytest.approx([scale * x for x in lab["sizes"][shape].values()], abs=1)


def test_pictures_are_painted_again_only_when_they_could_differ(tmp_path):
    notebook, gallery = write(tmp_path / "a.ipynb", SMALL_LAB), tmp_path / "gallery"
    first = book_painting.paint_all([notebook], gallery)[notebook]
    painted = (first / "labs.json").stat().st_mtime_ns
    assert len(list(first.glob("line/*.webp"))) == 2 * 6

    assert book_painting.paint_all([notebook], gallery)[notebook] == first
    assert (first / "labs.json").stat().st_mtime_ns == painted

    write(notebook, SMALL_LAB.replace("0, 2)", "0, 3)"))
    second = book_painting.paint_all([notebook], gallery)[notebook]
    assert list(gallery.iterdir()) == [second] != [first]
    assert len(json.loads((second / "labs.json").read_bytes())["line"]["controls"][0]["stops"]) == 4


def test_a_lab_that_fails_stops_the_build_and_is_named(tmp_path):
    notebook = write(tmp_path / "a.ipynb", SMALL_LAB + "    assert slope < 2, 'too steep'")
    with pytest.raises(RuntimeError, match=r"(?s)a\.ipynb.*too steep.*the id line"):
        book_painting.paint_all([notebook], tmp_path / "gallery")
    assert not list(tmp_path.rglob("labs.json"))


def test_a_figure_has_an_upright_twin_only_if_the_build_drew_the_same_data(tmp_path):
    draw = (
        "from slt_helpers.classroom import figure\nwith figure('a') as ax:\n    ax.plot([0, 1])\n7"
    )
    stored = [new_output("stream", text="5 rows\n"), new_output("display_data", {"image/png": ""})]
    firsts = {"same": "print('5 rows')", "other": "print('9 rows')", "private": "open('mine.csv')"}
    cells = [new_code_cell(f"{x}\n{draw}", id=name, outputs=stored) for name, x in firsts.items()]
    nbformat.write(new_notebook(cells=cells), tmp_path / "a.ipynb")
    (folder,) = book_painting.paint_all([tmp_path / "a.ipynb"], tmp_path / "gallery").values()

    sources = [next(book_pages.stills_of(cell, folder / cell.id, "x"))[1] for cell in cells]
    assert 'width="960"' in sources[0] and sources[1:] == ["", ""]


def test_a_docstring_is_shown_as_it_was_written():
    from docutils import nodes
    from docutils.core import publish_doctree

    prose = "- |x| * 2 or *y, w_ and a_b [1]_, \\n and `f(*x)`s, with a lone ` and at last::"
    text = f"{prose}\n\n    a = |b|\n\n        c\n\n1. So:\n>>> 2 * 3\n6"
    tree = publish_doctree(book_reference.as_rst(text), settings_overrides={"halt_level": 2})
    paragraphs, blocks = (
        [node.astext() for node in tree.findall(kind)]
        for kind in (nodes.paragraph, nodes.literal_block)
    )
    assert paragraphs == [prose.replace("`f(*x)`", "f(*x)"), "1. So:"]
    assert blocks == ["a = |b|\n\n    c", ">>> 2 * 3\n6"]


def test_a_repository_gives_links_to_binder_and_to_pages_outside_the_book(tmp_path):
    prose = "# A lab\n\nSee [the **deck**](lectures/a.ipynb)."
    write(tmp_path / "notebooks/a.ipynb", SMALL_LAB, prose)
    write(tmp_path / "notebooks/lectures/a.ipynb", "")

    def build(*options):
        command = [sys.executable, "-m", "sphinx", "-qW", "-c", COURSE / "docs", ".", "build"]
        command += ["-Droot_doc=notebooks/a", *options]
        subprocess.run(command, cwd=tmp_path, check=True)
        return (tmp_path / "build/notebooks/a.html").read_text(encoding="utf-8")

    page = build()
    assert "mybinder" not in page and "the <strong>deck</strong>" in page
    assert "lectures" not in page and "<b>" not in page
    assert not (tmp_path / "build/notebooks/lectures").exists()
    page = build("-Drepository=someone/course", "-Dref=v1")
    assert "mybinder.org/v2/gh/someone/course/v1?urlpath=lab%2Ftree%2Fnotebooks%2Fa.ipynb" in page
    assert "github.com/someone/course/blob/v1/notebooks/lectures/a.ipynb" in page
