// Keeps a page's data-live parts fresh, without moving what its visitor is reading or using.
(() => {
  "use strict";
  const QUICK_MILLISECONDS = 1000, SLOW_MILLISECONDS = 4000, PATIENCE_MILLISECONDS = 30000;
  const STILL_MILLISECONDS = 1500, GLIDE_MILLISECONDS = 600;
  const FOCUSABLE = "a[href], button, summary, select, [tabindex]";
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const topOf = (element) => element.getBoundingClientRect().top;
  const served = new Map(all("[data-live]").map((part) => [part.id, part.innerHTML]));

  function markOwnRows() {
    for (const row of all("[data-name]")) row.classList.toggle("mine", row.dataset.name === document.body.dataset.you);
  }

  // Return a function that finds an element's successor in a part that has been replaced.
  function successorOf(element, selector, part) {
    const keyOf = ({ tagName, textContent, ariaLabel, pathname, search }) =>
      `${tagName} ${pathname ?? ""}${search ?? ""} ${ariaLabel ?? textContent}`;
    const alike = (key) => all(selector, part).filter((each) => keyOf(each) === key);
    const key = keyOf(element), place = all(selector, part).indexOf(element), among = alike(key).indexOf(element);
    return () => alike(key)[among] ?? all(selector, part)[place];
  }

  const rowsIn = (part) => new Map(all(".ranking [data-name]", part).map((row) => [row.dataset.name, row]));

  // Return a function that gives how far down the screen the thing is that must stay in its place:
  // the row with the focus, or else the first card that can be seen.
  function landmarkIn(part) {
    const row = document.activeElement.closest(".ranking [data-name]");
    const isSeen = (element) => element.getBoundingClientRect().bottom > 0 && topOf(element) < innerHeight;
    const cards = all(".card", part), card = cards.findIndex(isSeen), id = cards[card]?.id;
    const sameCard = () => (id ? document.getElementById(id) : all(".card", part)[card]);
    const find = row && isSeen(row) ? () => rowsIn(part).get(row.dataset.name) : sameCard;
    return () => (find() ? topOf(find()) : NaN);
  }

  function replace(part, fresh) {
    const opened = all("details[id][open]", part).map((details) => details.id);
    const scrolled = all(".rows, .scrolls", part).map((box) => [box.scrollLeft, box.scrollTop]);
    const focus = part.contains(document.activeElement) && successorOf(document.activeElement, FOCUSABLE, part);
    const rows = [...rowsIn(part)].map(([name, row]) => [name, topOf(row)]);
    const headline = part.querySelector(".masthead")?.offsetHeight;
    const landmark = landmarkIn(part), before = landmark();

    served.set(part.id, fresh.innerHTML);
    part.replaceChildren(...fresh.childNodes);
    for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
    all(".rows, .scrolls", part).forEach((box, at) => {
      const [left, top] = scrolled[at] ?? [0, 0];
      box.scrollTo({ left, top, behavior: "instant" });
    });
    dispatchEvent(new Event("refreshed"));
    if (focus) focus()?.focus({ preventScroll: true });
    if (headline) part.querySelector(".masthead")?.style.setProperty("min-height", `${headline}px`);
    if (scrollY && landmark() - before) scrollBy({ top: landmark() - before, behavior: "instant" });
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const now = rowsIn(part);
    const moves = rows.filter(([name]) => now.has(name)).map(([name, top]) => [now.get(name), top - topOf(now.get(name))]);
    for (const [row, by] of moves.filter(([, by]) => Math.abs(by) > 1)) {
      row.animate({ translate: [`0 ${by}px`, "0 0"] }, { duration: GLIDE_MILLISECONDS, easing: "ease-in-out" });
    }
  }

  // Nothing changes under a finger or a pointer that is on its way to a link, or under selected text.
  let touched = -Infinity;
  for (const kind of ["pointerdown", "pointermove", "touchmove", "wheel"]) {
    addEventListener(kind, () => (touched = performance.now()), { passive: true });
  }
  function isInUse(part) {
    const selection = getSelection();
    const isSelected = !selection.isCollapsed && part.contains(selection.anchorNode);
    return isSelected || (part.matches(":has(.ranking)") && performance.now() - touched < STILL_MILLISECONDS);
  }

  // Say why the page has stopped changing, or with no `why` that it changes again.
  let heard = new Date();
  function setStale(label, why) {
    const notice = document.getElementById("stale"), phase = document.getElementById("phase");
    if (!why) heard = new Date();
    if (notice) {
      notice.hidden = !why;
      notice.textContent = why ? `${why} This page is as it was at ${heard.toLocaleTimeString()}.` : "";
    }
    if (why && phase) {
      Object.assign(phase.firstElementChild, { className: "phase frozen", textContent: label });
      served.delete("phase");
    }
  }

  async function refresh() {
    // A final's show is large, so say which one is here. The server then leaves it out.
    const address = new URL(location.href), { final } = document.querySelector("main").dataset;
    if (final) address.searchParams.set("have", final);
    const answer = await fetch(address, { redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) });
    if (answer.type === "opaqueredirect") return setStale("Signed out", "You are no longer signed in here.");
    if (answer.status === 404) return setStale("Gone", "This is no longer on the site.");
    if (!answer.ok) throw new Error(answer.statusText);
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    setStale();
    const main = page.querySelector("main");
    if (main.dataset.final !== final) return dispatchEvent(new CustomEvent("other-results", { detail: main }));
    for (const part of all("[data-live]")) {
      const fresh = page.getElementById(part.id);
      if (fresh && fresh.innerHTML !== served.get(part.id) && !isInUse(part)) replace(part, fresh);
    }
    markOwnRows();
  }

  // A busy server is asked less often, so that a crowd of viewers cannot swamp it.
  function keepFresh(lastMilliseconds = 0) {
    const waiting = document.querySelector(".version .queued, .version .checking");
    setTimeout(async () => {
      const began = performance.now();
      if (!document.hidden) await refresh().catch(() => setStale("Offline", "The server cannot be reached."));
      keepFresh(performance.now() - began);
    }, (waiting ? QUICK_MILLISECONDS : SLOW_MILLISECONDS) + Math.min(10 * lastMilliseconds, 30000));
  }
  markOwnRows();
  if (document.querySelector("main [data-live]")) keepFresh();
})();
