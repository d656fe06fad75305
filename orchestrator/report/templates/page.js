const names = new Intl.Collator("en", { numeric: true });

function sortBy(heading) {
  const table = heading.closest("table");
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

  const compare = (a, b) => {
    if (heading.classList.contains("text")) return sign * names.compare(a.textContent, b.textContent);
    const [first, second] = [a.dataset.value, b.dataset.value];
    // Empty cells go last in either direction.
    return (first === undefined) - (second === undefined) || sign * (first - second) || 0;
  };
  const at = heading.cellIndex;
  const rows = [...table.tBodies[0].rows].sort((a, b) => compare(a.cells[at], b.cells[at]));
  for (const row of rows) row.classList.remove("opens");
  table.tBodies[0].append(...rows);
}

for (const heading of document.querySelectorAll("th")) heading.addEventListener("click", () => sortBy(heading));

document.getElementById("filter")?.addEventListener("change", ({ target }) => {
  for (const part of document.querySelectorAll("[data-dataset]")) {
    part.hidden = target.value !== "" && part.dataset.dataset !== target.value;
  }
  document.getElementById("filtered").hidden = target.value === "";
});
