"""One small lab, put through what a reader may do to it."""

from ast import literal_eval

import psutil
import pytest
from jupyterlab_driver import (
    PANEL,
    chromium_page,
    close_kernel,
    command,
    course_server,
    open_notebook,
    settled,
    write_notebook,
)
from playwright.sync_api import expect

LAB = """
import time
from slt_helpers.classroom import checkbox, choice, lab, slider
painted = []

@lab(
    "A <b>line</b>.",
    x=slider("slope $a$", 0, 40, start=20),
    shape=choice("shape", ["flat", "<i>arch</i>", "bowl"]),
    grid=checkbox("grid"),
)
def demo(ax, x, shape, grid):
    painted.append((time.monotonic(), x, shape, grid))
    if x == 0:
        raise ValueError("<b>too flat</b>")
    ax.plot([0, x])
    ax.grid(grid)
    ax.set(title=f"{x} {shape}", ylim=(0, 40))
"""
SPACE = "print('\\n' * 99)"


def start(page, server, home, name="lab"):
    write_notebook(home, name, LAB, SPACE)
    open_notebook(page, server, name)
    command(page, "notebook:run-all-cells")
    lab = page.locator(".slt-lab")
    lab.scroll_into_view_if_needed()
    assert settled(lab) == [20, 0, 0]
    return lab


def evaluate(page, expression, first=""):
    """The value of a Python expression, after running the code `first` as a cell."""
    script = f"""async ([code, value]) => {{
        const {{ kernel }} = {PANEL}.sessionContext.session;
        const reply = await kernel.requestExecute({{ code, user_expressions: {{ value }} }}).done;
        return reply.content.user_expressions.value.data['text/plain'];
    }}"""
    return page.evaluate(script, [first, expression])


def wait_for(page, expression):
    for _ in range(120):
        page.wait_for_timeout(1000)  # asking is running a cell, and that holds the lab back
        if evaluate(page, expression) == "True":
            return
    raise TimeoutError(expression)


@pytest.fixture
def lab(page, server, home, tmp_path):
    yield start(page, server, home, tmp_path.name)
    close_kernel(page)


def test_keys_and_mouse_work_every_control_and_stay_out_of_the_notebook(page, lab):
    slider, menu = lab.get_by_role("slider", name="slope $a$"), lab.get_by_role("combobox")
    for key, stop in ("ArrowRight", 21), ("ArrowDown", 20), ("b", 20), ("End", 40):
        slider.press(key)
        assert settled(lab) == [stop, 0, 0]
    expect(slider).to_have_attribute("aria-valuetext", "40")
    for key, stop in ("ArrowDown", 1), ("b", 2), ("ArrowUp", 1):
        menu.press(key)
        assert settled(lab) == [40, stop, 0]
        expect(menu).to_be_focused()
    assert page.locator(".jp-Cell").count() == 2
    lab.get_by_role("checkbox", name="grid").press("Space")
    assert settled(lab) == [40, 1, 1]
    lab.get_by_text("grid").click()
    slider.click()
    assert settled(lab) == [20, 1, 0]
    expect(lab.get_by_role("img", name="A <b>line</b>.")).to_be_visible()

    slider.press("Home")
    expect(lab.get_by_role("alert")).to_contain_text("ValueError: <b>too flat</b>")
    assert lab.locator("b, i, mjx-container").count() == 0
    slider.press("ArrowRight")
    assert settled(lab) == [1, 1, 0]

    # The controls in Python follow the browser's, and lead them.
    wait_for(page, "[x.value for x in demo.controls.values()] == [1, '<i>arch</i>', False]")
    evaluate(page, "0", "demo.controls['x'].value = 36")
    expect(lab).to_have_attribute("data-shown", "36,1,0")
    lab.get_by_role("button", name="Play slope").click()
    expect(lab).to_have_attribute("data-shown", "40,1,0")
    expect(lab.get_by_role("button")).to_have_attribute("aria-pressed", "false")


def test_a_lab_fetches_what_is_one_move_away_and_then_leaves_the_kernel_alone(page, lab):
    others = "{(20, '<i>arch</i>', False), (20, 'bowl', False), (20, 'flat', True)}"
    one_move = f"{{(x, 'flat', False) for x in range(41)}} | {others}"
    page.wait_for_timeout(5000)
    order = literal_eval(evaluate(page, "[x for _, x, *_ in painted]"))
    distances = [abs(x - 20) for x in order if x != 20]
    assert distances == sorted(distances) and distances[-1] > 6  # the nearest first
    near = "{(x, 'flat', False) for x in range(14, 27)}"
    near += " | {(20, '<i>arch</i>', False), (20, 'flat', True)}"
    assert evaluate(page, f"{near} <= {{x[1:] for x in painted}} <= {one_move}") == "True"
    assert len(order) <= 45  # the first may be drawn twice
    page.wait_for_timeout(1500)
    assert int(evaluate(page, "len(painted)")) == len(order)

    # While a cell runs, only the picture that the reader is looking for is drawn.
    cell = "began = time.monotonic(); demo.widget.setting = [35, 1, 0]; time.sleep(2)"
    during = "{x for when, x, *_ in painted if when > began} <= {35}"
    assert evaluate(page, "alone", f"{cell}; alone = {during}") == "True"

    # Off screen, nothing is fetched ahead.
    page.locator(".jp-OutputArea-output").last.evaluate("x => x.scrollIntoView({block: 'end'})")
    expect(lab).not_to_be_in_viewport()
    page.wait_for_timeout(500)
    evaluate(page, "0", "painted.clear(); demo.widget.setting = [5, 2, 1]")
    expect(lab).to_have_attribute("data-shown", "5,2,1")
    page.wait_for_timeout(1500)
    assert evaluate(page, "[x for _, x, *_ in painted]") == "[5]"


def test_a_slow_lab_does_not_keep_the_kernel_busy_with_far_stops(page, server, home):
    write_notebook(home, "slow", LAB.replace("    ax.grid(grid)", "    time.sleep(0.3)"))
    open_notebook(page, server, "slow")
    command(page, "notebook:run-all-cells")
    settled(page.locator(".slt-lab"))
    wait_for(page, "len(painted) >= 15")
    page.wait_for_timeout(3000)
    assert evaluate(page, "all(14 <= x <= 26 for _, x, *_ in painted)") == "True"
    close_kernel(page)


@pytest.mark.parametrize("mishap", ["restarted", "killed", "shut down"])
def test_a_lab_says_when_its_kernel_is_gone(page, server, lab, mishap):
    if mishap == "restarted":
        page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
    elif mishap == "killed":
        kernel = psutil.Process(int(evaluate(page, "os.getpid()", "import os")))
        assert server["pid"] in [parent.pid for parent in kernel.parents()]
        kernel.kill()
        page.locator(".jp-Dialog-button").click()
    else:
        close_kernel(page)
    lab.get_by_role("slider").press("End")
    expect(lab.locator(".slt-note")).to_contain_text("run the notebook's cells again")
    expect(lab.locator("img")).to_have_css("opacity", "0.12")
    if mishap != "shut down":
        command(page, "notebook:run-all-cells")
        expect(lab).to_have_attribute("data-setting", "20,0,0")
        lab.get_by_role("slider").press("End")
        assert settled(lab) == [40, 0, 0]


def test_a_saved_lab_is_one_still_picture_after_the_server_restarts(tmp_path, page):
    pictures = page.locator(".jp-OutputArea img:visible")
    with course_server(tmp_path) as server:
        lab = start(page, server, tmp_path)
        lab.get_by_role("slider").press("End")
        wait_for(page, "demo.controls['x'].value == 40")
        command(page, "docmanager:save")
        open_notebook(page, server, "lab")  # with its kernel alive, it is where the reader left it
        assert settled(lab) == [40, 0, 0]
        expect(pictures).to_have_count(1)

    saved = tmp_path / "course/notebooks/lab.ipynb"
    text = saved.read_text(encoding="utf-8")
    saved.with_stem("untrusted").write_text(text.replace("* 99", "* 98"), encoding="utf-8")
    with course_server(tmp_path) as server:
        for name, widgets in ("lab", 1), ("untrusted", 0):
            open_notebook(page, server, name)
            expect(page.get_by_text("model not found")).to_have_count(widgets)
            expect(pictures).to_have_count(1)
            assert "widget" not in page.locator(".jp-OutputArea").first.inner_text()


def test_a_finger_works_a_lab_and_a_dense_screen_gets_a_sharp_picture(server, home):
    with chromium_page(1000, 800, has_touch=True, device_scale_factor=2) as page:
        lab = start(page, server, home, "touch")
        sharp = "x => x.querySelector('img').naturalWidth >= 2 * x.querySelector('img').width"
        page.wait_for_function(sharp, arg=lab.element_handle())
        lab.get_by_role("checkbox").tap()
        box, finger = lab.get_by_role("slider").bounding_box(), page.context.new_cdp_session(page)
        for event, share in ("touchStart", 0.5), ("touchMove", 0.7), ("touchMove", 1.0):
            point = {"x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}
            finger.send("Input.dispatchTouchEvent", {"type": event, "touchPoints": [point]})
        finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expect(lab).to_have_attribute("data-shown", "40,0,1")
        close_kernel(page)
