// Adds sorting and finding a bot to the report, which is complete without them.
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
      // A missing figure goes last either way, and equal figures stay in order of rank.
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

  function mark(id) {
    all("tr[data-bot], .bot").forEach((element) => element.classList.toggle("mine", element.dataset.bot === id));
    Plots.trace(id);
    finder.value = id;
  }

  // Open, highlight and scroll to the bot's card, or the part of a card, that a URL hash names.
  function follow(hash) {
    const target = document.getElementById(hash.slice(1));
    const card = target?.closest(".bot");
    if (!card) return;
    mark(card.id);
    card.open = true;
    target.scrollIntoView();
  }

  function openChosen() {
    if (!finder.value) return;
    location.hash = finder.value;
    follow(location.hash);
  }

  // A closed <select> fires "change" on every key, so typing only highlights a bot. Enter opens it.
  let typing = false;
  for (const kind of ["keydown", "keypress"]) {
    finder?.addEventListener(kind, (event) => {
      typing = event.key !== "Enter";
      setTimeout(() => (typing = false));
      if (typing || !finder.value || finder.dataset.typed !== finder.value) return;
      event.preventDefault();
      delete finder.dataset.typed;
      openChosen();
    });
  }
  finder?.addEventListener("change", () => {
    mark(finder.value);
    if (typing) finder.dataset.typed = finder.value;
    else openChosen();
  });
  document.addEventListener("click", ({ target }) => {
    const hash = target.closest("a")?.hash;
    if (hash === location.hash) follow(hash);  // the hash is unchanged, so no hashchange will fire
  });
  addEventListener("hashchange", () => follow(location.hash));
  follow(location.hash);

  let openedForPrint = [];
  addEventListener("beforeprint", () => {
    const few = all(".bot").length <= MOST_BOTS_PRINTED_OPEN;
    openedForPrint = all(few ? "details:not([open])" : "#about details:not([open])");
    openedForPrint.forEach((details) => (details.open = true));
  });
  addEventListener("afterprint", () => openedForPrint.forEach((details) => (details.open = false)));

  all("#finder, #replay-picker").forEach((element) => (element.hidden = false));
})();
