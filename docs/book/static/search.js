// The search page. Sphinx finds the pages, and we find the paragraph. See book_search.py.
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
  const count = (x) => [...stems].filter((stem) => x.textContent.toLowerCase().includes(stem)).length;
  const paragraphs = place.matches("p") ? [place] : [...place.querySelectorAll("p")];
  const [best] = paragraphs.sort((a, b) => count(b) - count(a));

  const summary = Object.assign(document.createElement("p"), { className: "context" });
  summary.textContent = best?.textContent ?? ""; // its formulas are still in their delimiters
  queueMicrotask(async () => {
    const address = best && count(best) ? best.closest("[id]").id : "";
    if (!anchor) summary.parentElement.querySelector("a").hash = address;
    await MathJax.startup.promise;
    MathJax.typeset([summary]);
  });
  return summary;
};
