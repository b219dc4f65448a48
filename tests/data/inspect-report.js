// Appended to a report. Replaces the page with lines of text that describe how the browser rendered it.
const leaderboard = document.querySelector(".sortable");
const heading = [...leaderboard.tHead.rows[0].cells].find((cell) => cell.textContent === "clusters");
const getClusterCounts = () => [...leaderboard.tBodies[0].rows].map((row) => row.cells[heading.cellIndex].textContent);
const clickSortButton = () => (heading.querySelector("button").click(), getClusterCounts().join(" "));
// Use the widest common fallback font, so that the result does not depend on the installed fonts.
for (const plot of document.querySelectorAll("svg")) plot.style.fontFamily = "DejaVu Sans";
const overflowsPlot = (text) => {
  const [textBounds, plotBounds] = [text, text.ownerSVGElement].map((element) => element.getBoundingClientRect());
  return textBounds.left < plotBounds.left || textBounds.right > plotBounds.right || textBounds.bottom > plotBounds.bottom;
};
const lines = [
  `title: ${document.title}`,
  `scripts: ${document.scripts.length}`,
  `links to other files: ${document.querySelectorAll("[src], [href]:not([href^='#'])").length}`,
  `labels outside their plot: ${[...document.querySelectorAll("svg text")].filter(overflowsPlot).length}`,
  `sorted once: ${clickSortButton()}`,
  `sorted twice: ${clickSortButton()}`,
  document.querySelector("main").textContent,
];
document.body.textContent = lines.join("\n");
