"""Turn each notebook into a page for a reader who has no kernel."""

import html
import json
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import book_painting
import nbformat
from book_painting import file_name, is_picture, still_name
from docutils import nodes
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_output
from PIL import Image
from sphinx.application import Sphinx
from sphinx.util.display import progress_message

from slt_helpers.classroom.exercise import Exercise
from slt_helpers.cli import links, package_check

GALLERY = "_labs"
PHONE = "(max-width: 600px)"  # where pictures are upright
CHECK = re.compile(r"(?m)^exercises\.(\w+)\.check\(\w+\).*")

_folders: dict[Path, Path] = {}  # each notebook's pictures


def paint_labs(app: Sphinx) -> None:
    pages = sorted(Path(app.env.doc2path(name)) for name in app.env.found_docs)
    notebooks = [page for page in pages if page.suffix == ".ipynb"]
    with progress_message("painting the labs, which takes a few minutes the first time"):
        _folders.update(book_painting.paint_all(notebooks, app.outdir / GALLERY))


def rewrite(app: Sphinx, name: str, source: list[str]) -> None:
    folder = _folders.get(Path(app.env.doc2path(name)))
    if folder is None:
        return
    index = folder / book_painting.INDEX
    app.env.note_dependency(index)  # it moves when the package changes, as a hint may have
    labs = json.loads(index.read_bytes())
    pictures = f"{'../' * name.count('/')}{GALLERY}/{folder.name}"

    notebook, cells = nbformat.reads(source[0], as_version=4), []
    for cell in (cell for cell in notebook.cells if cell.id != package_check.ID):
        cells.append(cell)
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata.tags = [*cell.metadata.get("tags", []), "hide-input"]
        if cell.id in labs:
            live = {"text/html": lab_html(labs[cell.id], f"{pictures}/{cell.id}")}
            cell.outputs = [output for output in cell.outputs if not is_picture(output)]
            cell.outputs.append(new_output("display_data", live))
        if "exercise" in cell.metadata.get("tags", []):
            cells.append(new_markdown_cell(help_for(exercise_of(cell, notebook))))
            cell.source, cell.outputs = CHECK.sub("", cell.source).rstrip(), []
    if app.config.repository:
        link = links._binder_link(app.config.repository, app.config.ref, f"{name}.ipynb")
        title, _, rest = cells[0].source.partition("\n")
        button = f'<a class="slt-binder" href="{html.escape(link)}">Run this notebook on Binder</a>'
        cells[0].source = f"{title}\n\n{button}\n\n{rest}"
    notebook.cells = cells
    source[0] = nbformat.writes(notebook)

    app.env.current_document["stills"] = [
        still
        for cell in cells
        for still in stills_of(cell, folder / cell.id, f"{pictures}/{cell.id}")
    ]


def stills_of(cell: NotebookNode, folder: Path, address: str) -> Iterator[tuple[str, str]]:
    """For each picture that a cell stores: its alternative text, and HTML for any upright twin."""
    outputs = cell.get("outputs", [])
    printed = "".join(output.text for output in outputs if output.get("name") == "stdout")
    for place, output in enumerate(filter(is_picture, outputs)):
        twin, source = folder / still_name(place, printed), ""
        if twin.exists():
            with Image.open(twin) as picture:
                source = upright_source(f"{address}/{twin.name}", *picture.size)
        yield output.metadata.get("image/png", {}).get("alt", ""), source


def upright_source(address: str, width: int, height: int) -> str:
    return f'<source media="{PHONE}" srcset="{address}" width="{width}" height="{height}">'


def lab_html(lab: dict[str, Any], folder: str) -> str:
    """A still picture, which book.js brings to life."""
    wide, upright = (f"{folder}/{file_name(shape, lab['start'])}" for shape in ("wide", "upright"))
    size = 'width="{width}" height="{height}"'.format(**lab["sizes"]["wide"])
    source = upright_source(upright, **lab["sizes"]["upright"])
    picture = (
        f'<picture>{source}<img src="{wide}" {size} alt="{html.escape(lab["alt"])}"></picture>'
    )
    return f'<div data-lab="{html.escape(json.dumps(lab))}">{picture}</div>'


def exercise_of(cell: NotebookNode, notebook: NotebookNode) -> Exercise:
    code = "\n".join(other.source for other in notebook.cells)
    module = re.findall(r"from slt_helpers\.exercises import (\w+) as exercises", code)[0]
    return getattr(import_module(f"slt_helpers.exercises.{module}"), CHECK.findall(cell.source)[0])


def help_for(exercise: Exercise) -> str:
    """Markdown with a fold for each hint, and one for the solution."""
    folds = {f"Hint {n}": paragraph(hint) for n, hint in enumerate(exercise.hints, 1)}
    code = exercise.solution_code.rstrip()
    folds["Solution"] = f"```python\n{code}\n```\n\n{paragraph(exercise.lesson)}"
    return "\n\n".join(
        f'<details class="slt-help"><summary>{title}</summary>\n\n{body}\n\n</details>'
        for title, body in folds.items()
    )


def paragraph(text: str) -> str:
    """Plain text as a block of HTML, in which only `code` is special."""
    escaped = html.escape(" ".join(text.split()))
    return "<p>{}</p>".format(re.sub(r"`([^`]+)`", r"<code>\1</code>", escaped))


def complete_pictures(app: Sphinx, doctree: nodes.document) -> None:
    """Give each picture its upright twin, and its alternative text, which myst-nb drops."""
    if (stills := app.env.current_document.get("stills")) is not None:
        for image, (alt, source) in zip(list(doctree.findall(nodes.image)), stills, strict=True):
            image["alt"] = alt
            before, after = (
                nodes.raw("", x, format="html") for x in (f"<picture>{source}", "</picture>")
            )
            image.parent.replace(image, [before, image, after])


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", paint_labs)
    app.connect("source-read", rewrite)
    app.connect("doctree-read", complete_pictures)
