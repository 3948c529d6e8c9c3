// Searching. Sphinx finds the pages, and we find the paragraph. See book_search.py.
/* global Scorer, Search, MathJax */

Scorer.objPrio = { 0: -10, 1: -10, 2: -10 }; // the chapters come before the package's names

// The prose writes "symmetrisation". A name from the package, with its _ or ., is left as it is.
const query = Search.query;
Search.query = (words) =>
  query(/[_.][a-z]/i.test(words) ? words : words.replace(/(?<=\w{3}[iy])z(?=e|ation|ing)/gi, "s"));

/** Quote the paragraph that has the most of the words, and point the result's link at it. */
Search.makeSearchSummary = (html, stems, anchor) => {
  const page = new DOMParser().parseFromString(html, "text/html");
  const place = page.getElementById(anchor.slice(1)) ?? page.querySelector("article");
  const prose = (x) => x.textContent.toLowerCase().replace(/\\\(.*?\\\)/gs, ""); // without formulas
  const count = (x) => [...stems].filter((stem) => prose(x).includes(stem)).length;
  const paragraphs = place.matches("p") ? [place] : [...place.querySelectorAll("p")];
  const [best] = paragraphs.sort((a, b) => count(b) - count(a));
  const address = best && count(best) ? best.closest("[id]").id : "";

  const summary = Object.assign(document.createElement("p"), { className: "context" });
  summary.append(...(best?.childNodes ?? []));
  summary.querySelectorAll("a").forEach((link) => link.replaceWith(...link.childNodes));
  summary.querySelectorAll("img, source").forEach((picture) => picture.remove());
  // The search marks its words, and MathJax could not read a formula with a mark in its \sum.
  summary.querySelectorAll(".math").forEach((formula) => formula.classList.add("nohighlight"));
  queueMicrotask(async () => {
    if (!anchor) summary.parentElement.querySelector("a").hash = address;
    await MathJax.startup.promise;
    MathJax.typeset([summary]);
  });
  return summary;
};
