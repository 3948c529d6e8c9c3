"""Make a search land on the place that defines a term or states a result. See search.js."""

import re
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform

RESULT = re.compile(r"([A-Z][a-z]+ F?\d+\.\d+)(?: \((?:the |an? )?([^;)]+))?")


def terms_in(paragraph: nodes.paragraph) -> list[str]:
    """What a notebook writes in bold: a result's number and name, or a term that it defines."""
    terms = []
    for bold in paragraph.findall(nodes.strong):
        if result := RESULT.match(text := " ".join(bold.astext().split())):
            terms += filter(None, result.groups())
        elif re.fullmatch(r"[\w’' -]{3,40}", text) and text not in ("Notice", "Allow"):
            terms.append(text)
    return terms


class MarkPlaces(SphinxTransform):
    """Give every paragraph of a notebook an address, and put its terms into the index."""

    default_priority = 800  # before Sphinx collects the index

    def apply(self, **_options: Any) -> None:
        if self.env.doc2path(self.env.docname).suffix != ".ipynb":
            return
        entries = []
        for number, paragraph in enumerate(self.document.findall(nodes.paragraph)):
            paragraph["ids"].insert(0, f"p{number}")
            entries += [("single", x, f"p{number}", "main", None) for x in terms_in(paragraph)]
        self.document.append(addnodes.index(entries=entries))


def equip_search_page(app: Sphinx, page: str, _template: str, context: Any, _tree: Any) -> None:
    if page == "search":
        context["has_maths_elements"] = True  # its results quote formulas
        app.add_js_file("search.js", defer="defer")


def setup(app: Sphinx) -> None:
    app.add_transform(MarkPlaces)
    app.connect("html-page-context", equip_search_page, priority=400)  # before MathJax's
