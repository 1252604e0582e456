// Makes the heat map and the plots of lines answer to a tap, in the report and on the site.
// The site replaces its plots as results come in, so every listener is on the document.
const Plots = (() => {
  "use strict";
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];

  function trace(id, within = document) {
    all(".settling [data-bot]", within).forEach((part) => part.classList.toggle("traced", part.dataset.bot === id));
    all(".tracer", within).forEach((list) => {
      list.value = id;
      if (list.selectedIndex < 0) list.value = "";
    });
  }

  // Return the bot whose line passes nearest to a click, since a line is too thin to hit with a finger.
  function nearest(area, { clientX, clientY }) {
    const box = area.getBoundingClientRect();
    const x = (100 * (clientX - box.left)) / box.width;
    const y = (100 * (clientY - box.top)) / box.height;
    const distances = all("polyline", area).map((line) => {
      const points = [...line.points];
      const to = points.find((point) => point.x >= x) ?? points.at(-1);
      const from = points.findLast((point) => point.x <= x) ?? to;
      if (!to) return [Infinity, ""];
      if (from.x === to.x) return [Math.hypot(to.x - x, to.y - y), line.dataset.bot];
      return [Math.abs(from.y + ((to.y - from.y) * (x - from.x)) / (to.x - from.x) - y), line.dataset.bot];
    });
    return distances.sort(([a], [b]) => a - b)[0][1];
  }

  document.addEventListener("click", (event) => {
    const plot = event.target.closest(".settling");
    if (!plot) return;
    const area = plot.querySelector(".area");
    const id = area.contains(event.target) ? nearest(area, event) : event.target.closest("[data-bot]")?.dataset.bot;
    trace(id === plot.querySelector(".traced")?.dataset.bot ? "" : (id ?? ""), plot.parentElement);
  });
  document.addEventListener("change", ({ target }) => {
    if (target.matches(".tracer")) trace(target.value, target.closest("figure"));
  });

  function pairOf(cell) {
    const link = cell.parentElement.querySelector("a");
    return `${link.title || link.textContent} against ${cell.closest("table").rows[0].cells[cell.cellIndex].title}`;
  }

  let asked;
  function answer(cell) {
    const readout = cell.closest(".meetings").querySelector(".readout");
    asked = pairOf(cell);
    readout.textContent = `${asked}: ${cell.title}.`;
    readout.classList.add("answered");
  }
  document.addEventListener("pointerover", ({ target }) => target.matches(".heat td[title]") && answer(target));

  const reveal = () => all(".readout, .tracer").forEach((element) => (element.hidden = false));
  reveal();
  addEventListener("refreshed", () => {
    reveal();
    all(".heat td[title]").filter((cell) => pairOf(cell) === asked).forEach(answer);
  });

  return { trace };
})();
