"""From the hand to the picture, in JupyterLab in Chromium: locally, and 150 ms away.

Arguments choose notebooks by the start of their path, such as `02` or `further/`. The default is
every chapter. Each lab takes about fifteen seconds.
"""

import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import playwright.sync_api as playwright
import psutil
from jupyterlab_driver import (
    USER_SETTINGS,
    chromium_page,
    close_kernel,
    command,
    course_server,
    open_notebook,
    write_notebook,
)
from slow_link import slow_link

ROUND_TRIPS = 0, 150  # milliseconds
PRESSES, PACE, LOOK = 8, 250, 1000  # a reader looks for a second, then presses four times a second
GLANCE = 150  # before a sudden jump, which finds the kernel busy with the nearest pictures
FRAME = 1000 / 60
MEASURES = "press", "jump", "sudden", "drag", "lag"

BASELINE = """
import matplotlib.pyplot as plt
from ipywidgets import interact

@interact(x=(0, 40))
def draw(x=20):
    figure, axes = plt.subplots(1, 2, figsize=(10, 4.4), layout="constrained")
    for ax in axes:
        ax.plot([0, 1], [0, x], label="a line")
        ax.set(xlabel="x", ylabel="y", title="a title", ylim=(0, 40))
        ax.legend()
    plt.show()
"""

# Notes the hand's last act, and the end of each frame that brings a new picture.
WATCH = """lab => {
    const log = window.log = { acted: 0, pictures: [] };
    for (const act of ['keydown', 'pointerdown', 'pointermove']) {
        addEventListener(act, event => {
            if (act === 'keydown' || event.buttons) log.acted = event.timeStamp;
        }, true);
    }
    let seen = lab.querySelector('img').src;
    const look = () => {
        const picture = lab.querySelector('img');
        if (picture?.complete && picture.src !== seen) {
            seen = picture.src;
            const channel = new MessageChannel();
            channel.port1.onmessage = () => log.pictures.push(performance.now());
            channel.port2.postMessage(0);
        }
        if (window.log === log) requestAnimationFrame(look);
    };
    look();
}"""
WAITED = "log.pictures.at(-1) > log.acted && log.pictures.at(-1) - log.acted"


def timed(page, act, pause):
    """[Milliseconds to the new picture], or [] if there is none, as when two stops look alike."""
    time.sleep(random.uniform(0, FRAME) / 1000)  # a hand does not keep step with the screen
    started = time.monotonic()
    act()
    try:
        waited = [page.wait_for_function(WAITED, timeout=3000, polling=50).json_value()]
    except playwright.TimeoutError:
        waited = []
    time.sleep(max(0, pause / 1000 - (time.monotonic() - started)))
    return waited


def measure(page, lab):
    """Work a lab's first slider. Every press and jump is to a stop that has not been shown."""
    track = lab.locator("input[type=range], .noUi-base").first
    handle = lab.locator("input[type=range], .noUi-handle").first
    now, end = handle.evaluate("x => [+(x.value ?? x.ariaValueNow), +(x.max ?? x.ariaValueMax)]")
    lab.evaluate("lab => lab.scrollIntoView({block: 'center'})")
    handle.focus()
    lab.evaluate(WATCH)
    page.wait_for_timeout(GLANCE)
    visited = [now]

    def point(share):
        box = track.bounding_box()  # it moves as JupyterLab lays out the cells above
        return box["x"] + 8 + share * (box["width"] - 16), box["y"] + box["height"] / 2

    def jump(pause):
        """Click the stop that is farthest from any visited, if it is more than six away."""
        distance, stop = max((min(abs(k - x) for x in visited), k) for k in range(end + 1))
        if distance <= 6:
            return []
        visited.append(stop)
        page.wait_for_timeout(pause)
        target = point(stop / end)
        return timed(page, lambda: page.mouse.click(*target), 0)

    sudden = jump(0)

    handle.focus()
    page.wait_for_timeout(LOOK)
    key, sign = ("ArrowRight", 1) if visited[-1] < end / 2 else ("ArrowLeft", -1)
    presses = []
    while len(presses) < PRESSES and (stop := visited[-1] + sign) in {*range(end + 1)} - {*visited}:
        visited.append(stop)
        presses += timed(page, lambda: page.keyboard.press(key), PACE)

    jumps = [x for _ in range(3) for x in jump(LOOK)]

    # From the last stop visited to the far end, in one second.
    start = visited[-1] / end
    page.wait_for_timeout(LOOK)
    (left, y), (right, _) = point(0), point(1)
    page.mouse.move(*point(start))
    page.evaluate("log.pictures.length = 0")
    page.mouse.down()
    began = time.monotonic()
    while (share := time.monotonic() - began) < 1:
        page.mouse.move(left + (right - left) * (start + share * ((start < 0.5) - start)), y)
    page.mouse.up()
    shown = page.evaluate("log.pictures.length")
    page.wait_for_timeout(LOOK)
    lag = page.evaluate("Math.max(0, (log.pictures.at(-1) ?? 0) - log.acted)")
    return {"press": presses, "jump": jumps, "sudden": sudden, "drag": [shown], "lag": [lag]}


def run(page, server, name):
    """The measurements of each lab in a notebook that has a slider."""
    open_notebook(page, server, name)
    command(page, "notebook:run-all-cells")
    slider = page.locator("input[type=range], .noUi-base")
    labs = page.locator(".slt-lab, .widget-interact").filter(has=slider)
    labs.locator("img").first.wait_for(state="attached")
    page.wait_for_timeout(2000)
    before = kernel_megabytes(server)
    found = [measure(page, lab) for lab in labs.all()]
    growth = kernel_megabytes(server) - before
    close_kernel(page)
    print(row(name, found), f"{growth:.0f} |", flush=True)
    return found


def kernel_megabytes(server):
    children = psutil.Process(server["pid"]).children(recursive=True)
    return max(child.memory_info().rss for child in children) / 2**20


def medians(labs, what):
    return [median(lab[what]) for lab in labs if lab[what]]


def row(name, labs):
    columns = (medians(labs, what) for what in MEASURES)
    cells = [f"{median(x):.0f} ({min(x):.0f} to {max(x):.0f})" if x else "–" for x in columns]
    return f"| {name} | {' | '.join(cells)} |"


# The notebook keeps JupyterLab's own settings, as a reader's does.
SETTINGS = {plugin: values for plugin, values in USER_SETTINGS.items() if "notebook" not in plugin}

random.seed(0)
with tempfile.TemporaryDirectory() as home, course_server(Path(home), settings=SETTINGS) as server:
    folder = Path(home, "course/notebooks")
    names = sorted(
        x.relative_to(folder).with_suffix("").as_posix() for x in folder.rglob("*.ipynb")
    )
    names = [x for x in names if x.startswith(tuple(sys.argv[1:]) or "0")]
    write_notebook(Path(home), "baseline", BASELINE)
    for round_trip in ROUND_TRIPS:
        print(f"\nWith {round_trip} ms added. The median lab, and the range over labs.\n")
        print("| Notebook | Key press, ms | Far jump, ms | Sudden jump, ms ", end="")
        print("| Pictures in a 1 s drag | Wait after it, ms | Kernel growth, MB |")
        print("|---" * 7 + "|")
        with slow_link(server["port"], round_trip / 1000) as port, chromium_page() as page:
            reached = server | {"port": port} if round_trip else server
            baseline, labs = [], []
            for place, name in enumerate(names):
                if place % 3 == 0:  # several times, as the machine's speed drifts
                    baseline += run(page, reached, "baseline")
                labs += run(page, reached, name)
        print(row("all baselines", baseline), "|")
        print(row(f"all {len(labs)} labs", labs), "|")
        ratio = median(medians(baseline, "press")) / median(medians(labs, "press"))
        presses = sorted(x for lab in labs for x in lab["press"])
        print(f"\nA key press in the median lab: {ratio:.1f} times as fast as the baseline", end="")
        print(
            f" (target 10). 90% of presses took at most {presses[len(presses) * 9 // 10]:.0f} ms."
        )
