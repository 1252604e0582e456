// The projector view: scrolls through a live ladder, or reveals the final's places one key press at a time.
(() => {
  "use strict";
  const PAGE_MILLISECONDS = 10000;
  const ONE_BY_ONE = 10;  // the top places are revealed singly, and the rest this many at a time
  const main = document.querySelector("main");
  const fill = document.getElementById("fill");
  fill.hidden = !document.fullscreenEnabled;
  fill.addEventListener("click", () => document.documentElement.requestFullscreen());
  document.addEventListener("fullscreenchange", () => (fill.hidden = Boolean(document.fullscreenElement)));

  if (!("final" in main.dataset)) {
    // The division changes in place, since loading a page would leave the full screen.
    setInterval(() => {
      const rows = document.querySelector(".rows");
      if (!rows) return;
      const atEnd = rows.scrollTop + rows.clientHeight >= rows.scrollHeight - 2;
      rows.scrollTop = atEnd ? 0 : rows.scrollTop + rows.clientHeight - rows.querySelector("thead").offsetHeight;
      if (atEnd) history.replaceState(null, "", rows.dataset.following);
    }, PAGE_MILLISECONDS);
    return;
  }

  const [screen, topTable, button] = [".screen", ".top-table", "#reveal"].map((name) => document.querySelector(name));
  const veiled = [...screen.querySelectorAll("tbody tr")];
  const following = screen.querySelector(".rows").dataset.following;
  screen.classList.toggle("veiled-verdict", veiled.length > 0);
  veiled.at(-1)?.scrollIntoView({ block: "nearest", behavior: "instant" });

  function next() {
    if (veiled.length) {
      screen.querySelectorAll(".just").forEach((row) => row.classList.remove("just"));
      const count = Math.max(1, Math.min(ONE_BY_ONE, veiled.length - ONE_BY_ONE));
      const rows = veiled.splice(-count);
      rows.forEach((row) => row.classList.replace("veiled", "just"));
      rows[0].scrollIntoView({ block: "nearest" });
      screen.classList.toggle("veiled-verdict", veiled.length > 0);
    } else if (topTable?.hidden) {
      [screen.hidden, topTable.hidden] = [true, false];
      topTable.querySelector("[data-do=play]").click();
    } else {
      location.assign(following);
    }
  }

  button.hidden = false;
  button.addEventListener("click", next);
  screen.addEventListener("click", next);
  // Capture these keys before the replay viewer, which also uses some of them.
  // A presenter's clicker sends PageDown.
  addEventListener("keydown", (event) => {
    if (![" ", "PageDown", ...(screen.hidden ? [] : ["ArrowRight"])].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    next();
  }, true);
})();
