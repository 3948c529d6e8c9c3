"""Read the built book in Chromium, on a phone and on a laptop."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from bs4 import BeautifulSoup
from jupyterlab_driver import chromium_page, nudge, settled
from playwright.sync_api import expect

CHAPTER = "notebooks/02_ucb_bandits.html"

# Whatever passes the article's edge, unless it is in something that the reader can scroll.
CUT_OFF = """() => {
    const article = document.querySelector("article"), edge = article.getBoundingClientRect().right;
    const scrolls = (x) => x !== article &&
        (getComputedStyle(x).overflowX === "auto" && x.getBoundingClientRect().right <= edge + 1
         || scrolls(x.parentElement));
    return [...article.querySelectorAll("mjx-math, table, img, pre, code, select, input")]
        .filter((x) => x.getBoundingClientRect().right > edge + 1 && !scrolls(x))
        .map((x) => x.closest(".math, p, div").textContent.slice(0, 80));
}"""

SCROLLING = """all => all.filter((x) => x.scrollWidth > x.clientWidth + 2)
    .map((x) => x.textContent.slice(0, 80))"""

# The symbols of each display, in reading order, as they stand and as MathJax would set them anew.
SYMBOLS = """() => [...MathJax.startup.document.math].filter((x) => x.display).map((item) =>
    [item.typesetRoot, MathJax.tex2chtml(item.math)].map((root) =>
        [...root.querySelectorAll("mjx-c")].map((symbol) => symbol.className).join()))"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *details):
        pass


@pytest.fixture(scope="module")
def site(book):
    """The book's address, in a subfolder as on GitHub Pages."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=book.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{book.name}/"
        server.shutdown()


@pytest.fixture(scope="module", params=[390, 1280])
def browser_page(request):
    phone = request.param < 500
    with chromium_page(request.param, 800, has_touch=phone, is_mobile=phone) as page:
        page.set_default_timeout(30_000)
        yield page


@pytest.fixture
def page(browser_page, site, book):
    """Fails the test on a script's error, a missing file, or a request to any other host."""
    faults, ours = [], (site, book.as_uri(), "data:")
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "request": lambda asked: asked.url.startswith(ours) or faults.append(asked.url),
        "response": lambda answer: answer.status < 400 or faults.append(answer.url),
    }
    for event, listener in listeners.items():
        browser_page.on(event, listener)
    yield browser_page
    for event, listener in listeners.items():
        browser_page.remove_listener(event, listener)
    assert not faults


def is_phone(page):
    return page.viewport_size["width"] < 500


def visit(page, address):
    page.goto(address)
    page.wait_for_selector("body[data-settled]")


def test_every_notebook_is_typeset_fits_and_has_working_labs(page, site, book):
    for file in sorted(book.glob("notebooks/**/*.html")):
        visit(page, site + file.relative_to(book).as_posix())
        assert page.locator(".math").count() == page.locator(".math > mjx-container").count() > 0
        assert not page.locator("mjx-merror, mjx-mtext[style*='red']").all_text_contents(), file
        assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
        page.locator("details").evaluate_all("all => all.forEach((x) => (x.open = true))")
        page.evaluate("fitFormulas()")
        assert not page.evaluate(CUT_OFF), file
        if is_phone(page):
            wrapped = page.locator("div.math mjx-container, .cell_input pre, .slt-help pre")
            assert not wrapped.evaluate_all(SCROLLING), file
        assert page.locator(".slt-lab").count() == page.locator("[data-lab]").count()
        nudge(page.locator(".slt-lab").last)


def test_breaking_formulas_and_wrapping_code_loses_nothing(page, site, book):
    name = "notebooks/07_rademacher_and_margins.html"
    visit(page, site + name)
    assert (page.locator(".slt-broken").count() > 5) == is_phone(page)
    assert all(shown == whole != "" for shown, whole in page.evaluate(SYMBOLS))
    built = BeautifulSoup((book / name).read_text(encoding="utf-8"), "html.parser")
    assert page.locator("pre").all_text_contents() == [x.text for x in built.select("pre")]
    heights = page.locator(".slt-line").evaluate_all("all => all.map((x) => x.offsetHeight)")
    assert (max(heights) > 25) == is_phone(page)  # on a laptop a line of code stays a line


def test_a_claim_and_its_verdict_are_in_view_together(page, site):
    visit(page, site + CHAPTER)
    cells = page.locator("[data-heading=claim], [data-verdict]")
    edges = cells.evaluate_all("all => all.map((cell) => cell.getBoundingClientRect().right)")
    assert edges and max(edges) <= page.viewport_size["width"]


def test_a_chapter_can_be_worked_through(page, site):
    visit(page, site + CHAPTER)
    press = "tap" if is_phone(page) else "click"
    fetched = "performance.getEntriesByType('resource').filter(x => x.name.endsWith('webp')).length"
    assert page.evaluate(fetched) <= 2 * page.locator(".slt-lab").count(), "only the stills so far"

    lab = page.locator(".slt-lab").first
    slider, picture = lab.get_by_role("slider").first, lab.locator("img")
    slider.scroll_into_view_if_needed()
    before, still = settled(lab), picture.get_attribute("src")
    getattr(slider, press)(position={"x": slider.bounding_box()["width"] - 3, "y": 14})
    assert settled(lab)[0] == int(slider.get_attribute("max")) != before[0]
    assert picture.get_attribute("src") != still
    slider.press("Home")
    slider.press("ArrowRight")  # which the theme must not take to mean "next page"
    assert settled(lab)[0] == 1 and page.url.endswith(CHAPTER)
    if is_phone(page):
        assert picture.bounding_box()["width"] == 390 and "upright-1" in picture.get_attribute(
            "src"
        )
        page.set_viewport_size({"width": 800, "height": 390})  # the phone is turned
        expect(picture).to_have_attribute("src", re.compile("wide-1"))
        page.set_viewport_size({"width": 390, "height": 800})
        expect(picture).to_have_attribute("src", re.compile("upright-1"))

    solution = page.locator(".slt-help", has_text="Solution").first
    expect(solution.locator("pre")).to_be_hidden()
    getattr(solution.locator("summary"), press)()
    expect(solution.locator("pre")).to_be_visible()
    expect(solution.locator("pre")).to_contain_text("def regret_of(means, pulls):")

    # A list item that clips its content has no number.
    clips = "items => items.map(x => getComputedStyle(x).overflowX)"
    assert set(page.locator("article ol > li").evaluate_all(clips)) == {"visible"}

    link = page.get_by_role("link", name=re.compile(r"section F2\.\d")).first
    number = link.inner_text().split()[-1]
    getattr(link, press)()
    page.wait_for_url("**/further/*")
    page.wait_for_selector("body[data-settled]")
    assert 40 < page.locator("h2", has_text=f"{number} ").bounding_box()["y"] < 200


def test_both_menus_lead_somewhere(page, site):
    visit(page, site + "docs/reference.html")
    if is_phone(page):
        page.locator(".primary-toggle").tap()
    page.locator(".bd-docs-nav").get_by_role("link", name="2. UCB bandits").click()
    page.wait_for_url(site + CHAPTER)
    page.wait_for_selector("body[data-settled]")
    if is_phone(page):
        page.locator(".secondary-toggle").tap()
    page.locator(".page-toc").get_by_role("link", name="2.5 ").click()
    expect(page.locator("h2", has_text="2.5 ")).to_be_in_viewport()
    expect(page.locator("dialog[open]")).to_have_count(0)


def test_search_results_have_no_latex(page, site):
    visit(page, site + "search.html?q=Bernoulli")
    expect(page.locator(".search-summary")).to_contain_text("Search finished")
    page.wait_for_load_state("networkidle")
    results = page.locator("ul.search").inner_text()
    assert "UCB bandits" in results and page.locator("ul.search .context").count()
    assert not re.search(r"\\[a-zA-Z(\[]", results)
    assert page.locator("ul.search mjx-container").count()


@pytest.mark.parametrize(
    "words, chapter, found",
    [
        ("VC dimension", "07", "VC dimension"),
        ("empirical risk minimization", "07", "empirical risk minimisation"),
        ("theorem 2.2", "02", "Theorem 2.2 (Auer"),
        ("shattered", "07", "shatter"),
    ],
)
def test_the_first_result_of_a_search_leads_to_the_paragraph(page, site, words, chapter, found):
    visit(page, f"{site}search.html?q={words}")
    first = page.locator("ul.search li").first
    expect(first.locator(".context")).to_contain_text(found)
    first.locator("a").click()
    page.wait_for_url(f"**/{chapter}_*")
    page.wait_for_selector("body[data-settled]")
    expect(page.locator("p:target")).to_contain_text(found)
    expect(page.locator("p:target")).to_be_in_viewport()


def test_a_search_from_any_page_spoils_no_formula_and_leads_to_the_paragraph(page, site):
    visit(page, site + "docs/book/reference/tables.html")
    page.keyboard.press("Control+k")
    page.locator("dialog[open] input[name=q]").fill("sum")  # which is also a word of LaTeX
    page.keyboard.press("Enter")
    expect(page.locator(".search-summary")).to_contain_text("Search finished")
    result = page.locator("ul.search a[href*='notebooks/07'][href*='#p']").first
    expect(result).to_be_attached()
    expect(page.locator("ul.search")).not_to_contain_text("\\(")
    result.click()
    page.wait_for_url("**/07_*")
    expect(page.locator("p:target")).to_contain_text("sum")


def test_the_book_works_from_disk(page, book):
    visit(page, (book / CHAPTER).as_uri())
    assert page.locator("mjx-container").count()
    nudge(page.locator(".slt-lab").first)
