// What the book's pages do in the browser. `mountLab` is `mount` from the package's lab.js.
/* global mountLab, fitFormulas */

// A lab has wide pictures and upright ones. It keeps its setting when a phone is turned.
for (const place of document.querySelectorAll("[data-lab]")) {
  const { sizes, ...lab } = JSON.parse(place.dataset.lab);
  const folder = place.querySelector("img").src;
  const phone = matchMedia(place.querySelector("source").media);
  let mounted;
  const show = () => {
    const shape = phone.matches ? "upright" : "wide";
    const source = (setting) => new URL(`${[shape, ...setting].join("-")}.webp`, folder).href;
    const moved = (setting) => (lab.start = setting);
    mounted?.close();
    place.replaceChildren();
    const options = { still: source(lab.start), thrifty: true, moved };
    mounted = mountLab(place, { ...lab, ...sizes[shape] }, source, options);
  };
  phone.addEventListener("change", show);
  show();
}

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
  const target = readerHasMoved ? null : document.querySelector(":target");
  target?.closest("details")?.setAttribute("open", "");
  target?.scrollIntoView({ behavior: "instant" });
  document.body.dataset.settled = "";
});
