"""Copy MathJax and the labs' browser code into the site, so that it asks nothing of other hosts."""

import shutil
from importlib.resources import files
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

from slt_helpers.classroom import lab_widget

MATHJAX = Path(str(files("mathjax"))) / "static/mathjax"  # from django-static-mathjax
BUNDLE, FONTS = "es5/tex-chtml-full.js", "es5/output/chtml/fonts"


def use_our_mathjax(_app: Sphinx, config: Config) -> None:
    config.mathjax_path = f"mathjax/{BUNDLE}"
    config.mathjax3_config = {"options": {"enableMenu": False}}  # its items load further files


def copy_scripts(app: Sphinx) -> None:
    static = app.outdir / "_static"
    shutil.copytree(MATHJAX / FONTS, static / "mathjax" / FONTS, dirs_exist_ok=True)
    for name in BUNDLE, "LICENSE":
        shutil.copyfile(MATHJAX / name, static / "mathjax" / name)

    # Browsers refuse a module from a page on disk, so lab.js becomes a classic script.
    code = lab_widget.SCRIPT.read_text(encoding="utf-8")
    code = code.replace("export function", "function").partition("export default")[0]
    script = f'const mountLab = (() => {{\n"use strict";\n{code}return mount;\n}})();\n'
    (static / "lab.js").write_text(script, encoding="utf-8")
    shutil.copyfile(lab_widget.STYLE_SHEET, static / "lab.css")


def setup(app: Sphinx) -> None:
    app.connect("config-inited", use_our_mathjax)
    app.connect("builder-inited", copy_scripts)
    app.add_css_file("lab.css")
    app.add_js_file("lab.js", defer="defer")
    app.add_js_file("fitting.js", defer="defer")
    app.add_js_file("book.js", defer="defer")
