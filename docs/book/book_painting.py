"""Paint the labs of each notebook, in a process of its own, unless they are painted already.

A notebook's folder is named by a hash of all that its pictures depend on. It holds a folder for
each cell that draws, and labs.json, which is written last and maps a cell's id to its lab. A lab is
painted twice: wide, and upright for a phone. The notebook itself stores the wide still figures.
"""

import base64
import hashlib
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import book_thinning
import matplotlib
import nbformat
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import CapturedIO, capture_output
from nbformat import NotebookNode
from traitlets.config import Config

import slt_helpers
from slt_helpers.classroom import plots, style
from slt_helpers.classroom.labs import Lab
from slt_helpers.cli import package_check
from slt_helpers.course_files import COURSE, write_whole

INDEX = "labs.json"
LIBRARIES = ["matplotlib", "numpy", "pandas", "pillow", "scikit-learn", "scipy"]
SCALES = {"wide": 1, "upright": 1.5}  # a phone's screen is dense
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def steps(notebook: Path) -> list[tuple[str, str, str | None]]:
    """Each code cell up to the last picture: its id, its code, and a lab's surrounding prose."""
    cells, found, last = nbformat.read(notebook, as_version=4).cells, [], 0
    for place, cell in enumerate(cells):
        if cell.cell_type == "code" and cell.id != package_check.ID:
            is_lab = "lab" in cell.metadata.get("tags", [])
            found.append((cell.id, cell.source, _prose_round(cells, place) if is_lab else None))
            if is_lab or any(map(is_picture, cell.outputs)):
                last = len(found)
    return found[:last]


def is_picture(output: NotebookNode) -> bool:
    return "image/png" in output.get("data", {})


def _prose_round(cells: list[Any], place: int) -> str:
    """The text from the heading above a cell to the heading below it."""
    texts = [cell.source if cell.cell_type == "markdown" else "" for cell in cells]
    before, after = "\n".join(texts[:place]), "\n".join(texts[place:])
    return before.rpartition("\n#")[2] + after.partition("\n#")[0]


@cache
def _surroundings() -> bytes:
    """A hash of what every picture depends on: this code, the package, the data, the libraries."""
    package = sorted(Path(slt_helpers.__file__).parent.rglob("*.py"))
    files = [Path(__file__), Path(book_thinning.__file__), *package, *COURSE.glob("data/*.csv")]
    digests = sorted(hashlib.sha256(file.read_bytes()).hexdigest() for file in files)
    return json.dumps([digests, list(map(version, LIBRARIES))]).encode()


def fingerprint(notebook: Path) -> str:
    return hashlib.sha256(_surroundings() + json.dumps(steps(notebook)).encode()).hexdigest()[:16]


def paint_all(notebooks: list[Path], gallery: Path) -> dict[Path, Path]:
    """Bring `gallery` up to date, and return each notebook's folder in it."""
    folders = {notebook: gallery / fingerprint(notebook) for notebook in notebooks}
    jobs = {folder: path for path, folder in folders.items() if not (folder / INDEX).exists()}
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        list(pool.map(_paint_apart, jobs.values(), jobs))
    for stale in set(gallery.glob("*")) - set(folders.values()):
        shutil.rmtree(stale)
    return folders


def _paint_apart(notebook: Path, folder: Path) -> None:
    command = [sys.executable, __file__, notebook.resolve(), folder.resolve()]
    with tempfile.TemporaryDirectory() as scratch:  # for any file that a cell writes
        env = os.environ | ONE_THREAD | {"PYTHONUTF8": "1"}
        done = subprocess.run(command, cwd=scratch, env=env, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise RuntimeError(f"The labs of {notebook} could not be painted.\n{done.stderr}")


def paint_notebook(notebook: Path, folder: Path) -> None:
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.ast_node_interactivity = "none"  # or a cell's last value would count as printed
    matplotlib.rc("savefig", dpi=style.DPI * SCALES["upright"])
    matplotlib.rc("figure.constrained_layout", h_pad=0.1, w_pad=0.12)  # for the still figures
    labs, cells = {}, steps(notebook)
    for cell_id, code, prose in cells:
        old = [x for x in shell.user_ns.values() if isinstance(x, Lab)]
        try:
            style.upright = True
            with capture_output() as shown:
                shell.run_cell(code).raise_error()
            if prose is None:
                save_stills(shown, folder / cell_id)
            else:
                (lab,) = {x for x in shell.user_ns.values() if isinstance(x, Lab) and x not in old}
                labs[cell_id] = paint_lab(lab, prose, folder / cell_id)
        except Exception as error:
            if len(labs) == sum(prose is not None for *_, prose in cells):
                break  # it reads a private file, say. The remaining figures stay as stored.
            error.add_note(f"This was in the cell with the id {cell_id}.")
            raise
    write_whole(folder / INDEX, json.dumps(labs).encode())


def save_stills(shown: CapturedIO, folder: Path) -> None:
    pngs = [output.data["image/png"] for output in shown.outputs if "image/png" in output.data]
    for place, png in enumerate(pngs):
        write_whole(folder / still_name(place, shown.stdout), base64.b64decode(png))


def still_name(place: int, printed: str) -> str:
    """Named by what its cell printed, so that it never stands for a figure of other data."""
    return f"still-{place}-{hashlib.sha256(printed.encode()).hexdigest()[:8]}.png"


def paint_lab(lab: Lab, prose: str, folder: Path) -> dict[str, Any]:
    """Save the pictures for each setting of the thinned lab, and return its description."""
    whole, sizes = lab.describe(), {}
    kept = book_thinning.thin(whole, prose)
    folder.mkdir(parents=True, exist_ok=True)
    for shape, scale in SCALES.items():
        style.upright = shape == "upright"
        sizes[shape] = {side: lab.describe()[side] for side in ("width", "height")}
        for setting in itertools.product(*(range(len(stops)) for stops in kept)):
            picture = lab.paint([stops[i] for stops, i in zip(kept, setting, strict=True)], scale)
            file = folder / file_name(shape, setting)
            plots.few_colors(picture).save(file, lossless=True, method=1, quality=0)
    style.upright = False

    controls = [
        control | {"stops": [control["stops"][i] for i in stops]}
        for control, stops in zip(whole["controls"], kept, strict=True)
    ]
    start = [stops.index(i) for stops, i in zip(kept, whole["start"], strict=True)]
    return {"alt": whole["alt"], "controls": controls, "start": start, "sizes": sizes}


def file_name(shape: str, setting: Any) -> str:
    """book.js names the pictures in the same way."""
    return "-".join([shape, *map(str, setting)]) + ".webp"


if __name__ == "__main__":
    paint_notebook(Path(sys.argv[1]), Path(sys.argv[2]))
