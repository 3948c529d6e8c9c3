// What the book's pages do in the browser. `mountLab` is `mount` from the package's lab.js.
/* global mountLab, Scorer, Search */

/** Where a picture is squeezed, as on a phone, a button or a tap lets it scroll at a legible size. */
function offerToEnlarge(picture) {
  const pane = Object.assign(document.createElement("div"), { className: "slt-pane" });
  const button = Object.assign(document.createElement("button"), { className: "slt-enlarge" });
  const show = (large) => {
    pane.classList.toggle("slt-large", large);
    button.textContent = large ? "Fit the picture" : "Enlarge the picture";
  };
  button.onclick = () => show(!pane.classList.contains("slt-large"));
  pane.onclick = ({ clientX }) => {
    const { left, width } = picture.getBoundingClientRect();
    button.click();
    pane.scrollLeft = ((clientX - left) / width) * pane.scrollWidth - pane.clientWidth / 2;
  };
  show(false);
  picture.replaceWith(pane, button);
  pane.append(picture);
}

for (const place of document.querySelectorAll("[data-lab]")) {
  const still = place.querySelector("img");
  const source = (setting) => new URL(`${["at", ...setting].join("-")}.webp`, still.src).href;
  still.remove();
  mountLab(place, JSON.parse(place.dataset.lab), source, { still: still.src, thrifty: true });
}
document.querySelectorAll(".slt-frame, .cell_output > img").forEach(offerToEnlarge);

// On a phone a table of verdicts becomes a card for each claim, so each cell needs its heading.
for (const table of document.querySelectorAll(".cell_output table")) {
  const headings = [...table.querySelectorAll("thead th")].map((th) => th.textContent);
  if (!headings.includes("verdict")) continue;
  table.classList.add("slt-verdicts");
  for (const cell of table.querySelectorAll("td")) {
    cell.dataset.heading = headings[cell.cellIndex];
    if (cell.dataset.heading === "verdict") cell.dataset.verdict = cell.textContent;
  }
}

/** Shrink each formula that is too wide, as far as it stays legible. Beyond that it scrolls. */
function fitFormulas() {
  const formulas = [...document.querySelectorAll("div.math mjx-container")];
  for (const formula of formulas) formula.parentElement.style.removeProperty("--fit");
  const shares = formulas.map(({ clientWidth, scrollWidth }) => clientWidth / scrollWidth);
  formulas.forEach((formula, i) => {
    const fit = Math.max(0.7, shares[i] - 0.01);
    if (shares[i] < 1) formula.parentElement.style.setProperty("--fit", fit);
  });
}
addEventListener("toggle", fitFormulas, true); // a fold's formulas have no width until it opens

// On a phone the menu of sections would stay open over the section that was chosen.
addEventListener("click", ({ target }) => target.closest("a")?.closest("dialog")?.close(), true);

// Pictures and typeset formulas move the text, so go to a link's section again once they are in.
let readerHasMoved = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
for (const action of ["wheel", "pointerdown", "keydown"]) {
  addEventListener(action, () => (readerHasMoved = true), { passive: true });
}
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  fitFormulas();
  let width = window.innerWidth; // a phone's height changes as it scrolls
  addEventListener("resize", () => {
    if (width !== window.innerWidth) fitFormulas();
    width = window.innerWidth;
  });
  if (!readerHasMoved) document.querySelector(":target")?.scrollIntoView({ behavior: "instant" });
  document.body.dataset.settled = "";
});

if (typeof Search !== "undefined") {
  Scorer.objPrio = { 0: -10, 1: -10, 2: -10 }; // the chapters come before the package's names

  // A result quotes its page as text, where only the simplest formulas can be read.
  const htmlToText = Search.htmlToText;
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const formula of page.querySelectorAll(".math")) {
      const tex = formula.textContent.trim().slice(2, -2);
      formula.textContent = /[\\{^_]/.test(tex) ? "[formula]" : tex;
    }
    page.querySelectorAll("details.hide, .onlyprint").forEach((unseen) => unseen.remove());
    return htmlToText(page.documentElement.outerHTML, anchor);
  };
}
