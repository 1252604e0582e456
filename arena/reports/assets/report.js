// Sorting, finding a bot and reading the heat map. The page shows everything without them.
(() => {
  "use strict";
  const MOST_BOTS_PRINTED_OPEN = 12;
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const collator = new Intl.Collator(undefined, { numeric: true });

  function sort(heading) {
    const table = heading.closest("table");
    const before = heading.getAttribute("aria-sort");
    const order = { ascending: "descending", descending: "ascending" }[before] ?? heading.dataset.first;
    const sign = order === "ascending" ? 1 : -1;
    const rows = [...table.tBodies[0].rows].sort((...pair) => {
      const [one, other] = pair.map((row) => row.cells[heading.cellIndex]);
      const [a, b] = [one.dataset.key, other.dataset.key];
      if (a === undefined) return sign * collator.compare(one.textContent, other.textContent);
      // A missing figure goes last either way, and equal ones keep their ranks' order.
      const gap = a && b ? sign * (a - b) : !a - !b;
      return gap || pair[0].cells[0].dataset.key - pair[1].cells[0].dataset.key;
    });
    table.tBodies[0].append(...rows);
    all("[aria-sort]", table).forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", order);
    table.classList.toggle("resorted", heading.cellIndex > 0 || sign < 0);
  }

  for (const heading of all("th[data-first]")) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => sort(heading));
  }

  const finder = document.getElementById("finder");

  function choose(id) {
    const card = document.getElementById(id);
    if (id && !card?.matches(".bot")) return;
    for (const element of all("[data-bot]")) {
      if (element.dataset.bot === id) element.classList.add("mine");
      else element.classList.remove("mine");
    }
    finder.value = id;
    if (!card) return;
    card.open = true;
    card.scrollIntoView();
  }

  finder?.addEventListener("change", () => {
    if (finder.value) location.hash = finder.value;
    choose(finder.value);
  });
  const follow = (hash) => hash && choose(hash.slice(1));
  document.addEventListener("click", ({ target }) => {
    const hash = target.closest("a")?.hash;
    if (hash === location.hash) follow(hash);  // no hashchange will come
  });
  addEventListener("hashchange", () => follow(location.hash));
  follow(location.hash);

  for (const figure of all(".meetings")) {
    const readout = figure.querySelector(".readout");
    figure.addEventListener("pointerover", ({ target }) => {
      if (!target.matches("td[title]")) return;
      const bot = target.parentElement.querySelector("a").textContent;
      const other = figure.querySelector("thead tr").cells[target.cellIndex].title;
      readout.textContent = `${bot} against ${other}: ${target.title}.`;
    });
  }

  let openedForPrint = [];
  addEventListener("beforeprint", () => {
    const few = all(".bot").length <= MOST_BOTS_PRINTED_OPEN;
    openedForPrint = all(few ? "details:not([open])" : "#about details:not([open])");
    openedForPrint.forEach((details) => (details.open = true));
  });
  addEventListener("afterprint", () => openedForPrint.forEach((details) => (details.open = false)));

  all("#finder, #replay-picker, .readout").forEach((element) => (element.hidden = false));
})();
