"""Every page of the built book, read as a file."""

import inspect
import itertools
import json
from functools import cache
from importlib import import_module
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from book_painting import SCALES, file_name
from bs4 import BeautifulSoup

from slt_helpers.course_files import COURSE, companions, notebooks


@cache
def read(page):
    return BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser")


@cache
def ids(page):
    return {element["id"] for element in read(page).select("[id]")}


@pytest.mark.parametrize(
    "name", [x.relative_to(COURSE).as_posix() for x in [*notebooks(), *companions()]]
)
def test_a_notebook_has_its_labs_its_help_and_its_folds(book, name):
    file, cells = (book / name).with_suffix(".html"), nbformat.read(COURSE / name, 4).cells
    page, tags = read(file).article, [tag for x in cells for tag in x.metadata.get("tags", [])]

    assert len(page.select("[data-lab]")) == tags.count("lab")
    for place in page.select("[data-lab]"):
        folder = (file.parent / place.img["src"]).parent
        stops = [range(len(x["stops"])) for x in json.loads(place["data-lab"])["controls"]]
        names = {file_name(shape, x) for shape in SCALES for x in itertools.product(*stops)}
        assert {x.name for x in folder.iterdir()} == names
    # One figure may lack its upright twin, as a printed digit can differ between machines.
    assert len(page.select("img")) - len(page.select("source + img")) <= 1
    assert all((file.parent / x["srcset"]).is_file() for x in page.select("source"))

    folds = [summary.text for summary in page.select(".slt-help:not([open]) > summary")]
    assert folds.count("Hint 1") == folds.count("Solution") == tags.count("exercise")
    assert "Not attempted. Replace" not in page.text and "needs slt-helpers" not in page.text
    hidden = [x for x in cells if x.metadata.get("jupyter", {}).get("source_hidden")]
    hidden = [x for x in hidden if x.id != "package-check"]
    assert len(page.select("details.hide:not([open]) .cell_input")) == len(hidden)
    assert all(image["alt"] and "_images" not in image["alt"] for image in page.select("img"))


def test_every_link_lands_and_nothing_is_loaded_from_elsewhere(book):
    for page in [*book.glob("notebooks/**/*.html"), *book.glob("docs/**/*.html")]:
        for element in read(page).select("article a[href], link[href], [src]"):
            address = urlsplit(element.get("href") or element["src"])
            if address.scheme or address.netloc:
                assert element.name == "a", (page, element)
                continue
            target = (page.parent / unquote(address.path)).resolve() if address.path else page
            assert target.exists(), (page, element)
            assert not address.fragment or address.fragment in ids(target), (page, element)


def test_the_site_is_under_150_megabytes(book):
    assert sum(file.stat().st_size for file in book.rglob("*")) < 150e6


@pytest.mark.parametrize(
    "package", ["online", "bandits", "generalization", "classroom", "evidence", "concentration"]
)
def test_the_reference_shows_each_name_as_it_is_imported(book, package):
    shown = {
        prefix.text + prefix.find_next_sibling().text
        for page in book.glob("docs/book/reference/*.html")
        for prefix in read(page).select("dt > .sig-prename")
    }
    module = import_module(f"slt_helpers.{package}")
    ours = [
        name
        for name, thing in inspect.getmembers(module, callable)
        if name[0] != "_" and getattr(thing, "__module__", "").startswith(module.__name__)
    ]
    assert ours and {f"{package}.{name}" for name in ours} <= shown
