"""The web book: `sphinx-build -W -c docs . build/book`, from the project's root.

With `-D repository=OWNER/REPO`, and perhaps `-D ref=TAG`, each chapter links to itself on Binder.
"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).with_name("book")))

project = html_title = "Statistical Learning Theory on Trial"
author = "the slt-helpers contributors"
copyright = "2027, MIT licence"

extensions = [
    "myst_nb",
    "book_pages",
    "book_links",
    "book_reference",
    "book_scripts",
    "book_search",
]
root_doc = "docs/index"
include_patterns = [
    "docs/*.md",
    "docs/book/reference/*.rst",
    "notebooks/*.ipynb",
    "notebooks/further/*.ipynb",
    "data/README.md",
]
exclude_patterns = [".*", "build", "my-course", "**/.ipynb_checkpoints"]

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
myst_heading_slug_func = "book_links.anchor"
nb_execution_mode = "off"  # the notebooks are committed with their outputs
nb_mime_priority_overrides = [("*", "application/vnd.jupyter.widget-view+json", None)]
nb_render_markdown_format = "myst"
nb_code_prompt_show, nb_code_prompt_hide = "Show the code", "Hide the code"

autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_preserve_defaults = True
toc_object_entries_show_parents = "hide"

html_theme = "sphinx_book_theme"
html_theme_options = {
    "back_to_top_button": False,  # on a phone it covers the text
    "use_download_button": False,
    "use_fullscreen_button": False,
    "home_page_in_toc": True,
}
html_context = {"default_mode": "light"}  # the pictures are drawn on white
html_copy_source = html_use_index = False
html_extra_path = ["book/index.html"]
html_static_path = ["book/static"]
html_css_files = ["book.css"]
templates_path = ["book/templates"]
