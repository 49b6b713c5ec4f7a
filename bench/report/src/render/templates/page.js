// @ts-check
// Adds sorting and filtering to the list of questions. The page is whole without it.
"use strict";

/** @typedef {{ element: HTMLElement, text: string, facets: (string | null)[], figure: (name: string) => number }} Row */

/** @type {Record<string, (figure: Row["figure"]) => boolean>} */
const OUTCOMES = {
  any: () => true,
  better: (figure) => figure("armRight") > figure("baselineRight"),
  worse: (figure) => figure("armRight") < figure("baselineRight"),
  wrong: (figure) => figure("armRight") < 1 && figure("baselineRight") < 1,
  cheaper: (figure) => figure("ratio") < 1,
  dearer: (figure) => figure("ratio") > 1,
};

/** @param {HTMLElement} element @returns {Row} */
function readRow(element) {
  const words = [...element.querySelectorAll(".name, blockquote")].map((part) => part.textContent);
  return {
    element,
    text: words.join(" ").toLowerCase(),
    facets: [...element.querySelectorAll(".facet")].map((facet) => facet.textContent),
    figure: (name) => Number(element.dataset[name]),
  };
}

/** @param {HTMLFormElement} form @param {Row[]} rows */
function addFilters(form, rows) {
  const facets = [...form.querySelectorAll("select")].filter((select) => select.matches(".by-facet"));
  const filter = () => {
    const words = String(form.text.value).toLowerCase().split(/\s+/);
    for (const row of rows) {
      row.element.hidden = !(
        words.every((word) => row.text.includes(word)) &&
        facets.every((select, at) => select.selectedIndex === 0 || select.value === row.facets[at]) &&
        OUTCOMES[form.outcome.value](row.figure)
      );
    }
    form.count.value = `${rows.filter((row) => !row.element.hidden).length} of ${rows.length}`;
  };
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
  filter();
}

/** @param {HTMLElement[]} headings @param {Element} list @param {Row[]} rows */
function addSorting(headings, list, rows) {
  const names = new Intl.Collator("en", { numeric: true });
  for (const heading of headings) {
    const key = heading.dataset.sort ?? "id";
    /** @type {(a: Row, b: Row) => number} */
    const compare = (a, b) =>
      key === "id" ? names.compare(a.element.dataset.id ?? "", b.element.dataset.id ?? "") : a.figure(key) - b.figure(key);
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const sign = heading.dataset.order === "up" ? -1 : 1;
      headings.forEach((other) => delete other.dataset.order);
      heading.dataset.order = sign > 0 ? "up" : "down";
      list.append(...[...rows].sort((a, b) => sign * compare(a, b)).map((row) => row.element));
    });
  }
}

for (const box of document.querySelectorAll(".questions")) {
  const [form, list] = [box.querySelector("form"), box.querySelector(".rows")];
  if (form && list) {
    const rows = [...list.querySelectorAll("details")].map(readRow);
    addFilters(form, rows);
    addSorting([...box.querySelectorAll("span")].filter((span) => span.dataset.sort), list, rows);
  }
}
