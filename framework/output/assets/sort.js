"use strict";

// Cells without a number come last in either direction.
function compareCells(a, b, isNumber, direction) {
  if (!isNumber) return direction * a.localeCompare(b, "en", { numeric: true });
  const [x, y] = [parseFloat(a), parseFloat(b)];
  return isNaN(x) || isNaN(y) ? isNaN(x) - isNaN(y) : direction * (x - y);
}

function sortByColumn(header) {
  const body = header.closest("table").tBodies[0];
  const isNumber = header.classList.contains("number");
  const previousOrder = header.getAttribute("aria-sort");
  const isAscending = previousOrder ? previousOrder === "descending" : !isNumber;
  const getCellText = (row) => row.cells[header.cellIndex].textContent;
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", isAscending ? "ascending" : "descending");
  body.append(...[...body.rows].sort((a, b) => compareCells(getCellText(a), getCellText(b), isNumber, isAscending ? 1 : -1)));
}

for (const header of document.querySelectorAll(".sortable th")) {
  const button = document.createElement("button");
  // Lets long metric names wrap.
  for (const part of header.textContent.split(/(?<=_)/)) button.append(part, document.createElement("wbr"));
  header.replaceChildren(button);
  header.addEventListener("click", () => sortByColumn(header));
}
