// Make code and formulas fit a narrow screen.
/* exported fitFormulas */

function span(className, ...children) {
  const made = Object.assign(document.createElement("span"), { className });
  made.append(...children);
  return made;
}

// Each line of code is a block, so that on a phone it can wrap, deeper than its own indentation.
for (const code of document.querySelectorAll(".highlight > pre")) {
  const hasColumns = code.closest(".cell_output") && / {2}|\t/.test(code.textContent);
  if (hasColumns) continue;
  const lines = [span("slt-line")];
  for (const token of [...code.childNodes]) {
    for (const textContent of token.textContent.split(/(?<=\n)/)) {
      if (textContent === ".") lines.at(-1).append(document.createElement("wbr"));
      lines.at(-1).append(Object.assign(token.cloneNode(), { textContent }));
      if (textContent.endsWith("\n")) lines.push(span("slt-line"));
    }
  }
  for (const line of lines) {
    line.style.setProperty("--hang", `${Math.min(12, line.textContent.search(/[^ ]|$/)) + 2}ch`);
  }
  code.replaceChildren(...lines);
}

// In a table, a long name may break after an underscore or a dot.
for (const name of document.querySelectorAll("td code span.pre")) {
  const parts = name.textContent.split(/(?<=[_.(])/);
  name.replaceChildren(...parts.flatMap((part) => [part, document.createElement("wbr")]));
}

// Where a formula may break, the best first. MathJax marks the room before a sign as its `space`.
const [RELATION, SIGN] = ["mjx-mo[space='4']", "mjx-mo[space='3']"];
const JOINTS = [
  (symbol, depth) => depth <= 0 && symbol.matches(RELATION),
  (symbol, depth) => depth <= 0 && symbol.matches(SIGN),
  (symbol) => symbol.matches(`${RELATION}, ${SIGN}, mjx-mtext`), // even inside brackets
];
const QUAD = "mjx-mstyle:has(> mjx-mspace:is([style*='width: 1em'], [style*='width: 2em']))";
const OPENS = ".mjx-c28, .mjx-c5B, .mjx-c7B, .mjx-c27E8"; // by their code points: ( [ { ⟨
const CLOSES = ".mjx-c29, .mjx-c5D, .mjx-c7D, .mjx-c27E9";

/** A row of symbols in runs, with a new run at each joint. `depth` counts the open brackets. */
function runs(symbols, isJoint) {
  const found = [];
  let depth = 0;
  for (const symbol of symbols) {
    if (!found.length || isJoint(symbol, depth)) found.push([]);
    found.at(-1).push(symbol);
    depth += symbol.querySelectorAll(OPENS).length - symbol.querySelectorAll(CLOSES).length;
  }
  return found;
}

/** The symbols in nested boxes, each of which wraps only if it cannot have a line to itself. */
function boxed(symbols, [joint, ...worse]) {
  if (!joint) return span("slt-piece", ...symbols);
  const parts = runs(symbols, joint).map((run) => boxed(run, worse));
  return parts.length > 1 ? span("slt-joint", ...parts) : parts[0];
}

/** Let a formula break between its clauses, which \quad sets apart, and then within them. */
function allowBreaks(math) {
  const clauses = runs([...math.children], (symbol, depth) => depth <= 0 && symbol.matches(QUAD))
    .map((run) => run.slice(run[0].matches(QUAD) ? 1 : 0))
    .filter((run) => run.length);
  math.replaceChildren(...clauses.map((run) => boxed(run, JOINTS)));
  math.classList.add("slt-broken");
}

/** Break each formula that is too wide. Shrink what cannot break, as far as it stays legible. */
function fitFormulas() {
  const formulas = [...document.querySelectorAll("div.math mjx-container")];
  const share = ({ clientWidth, scrollWidth }) => clientWidth / scrollWidth;
  for (const formula of formulas) formula.parentElement.style.removeProperty("--fit");
  for (const formula of formulas.filter((x) => share(x) < 1 && !x.querySelector(".slt-broken"))) {
    allowBreaks(formula.querySelector("mjx-math"));
  }
  formulas.map(share).forEach((fits, i) => {
    if (fits < 1) formulas[i].parentElement.style.setProperty("--fit", Math.max(0.7, fits - 0.03));
  });
}
addEventListener("toggle", fitFormulas, true); // a fold's formulas have no width until it opens
