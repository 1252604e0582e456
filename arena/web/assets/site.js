// Refreshes a page's data-live parts, and adds confirmations, copy buttons and drag-and-drop to its
// forms. Every page works without this script.
(() => {
  "use strict";
  const QUICK_MILLISECONDS = 1000, SLOW_MILLISECONDS = 4000;
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];

  // First move a personal link's token from the address bar into the sign-in form.
  const byLink = document.getElementById("by-link");
  function takeToken() {
    if (!byLink || location.hash.length < 2) return;
    byLink.elements.token.value = location.hash.slice(1);
    history.replaceState(null, "", location.pathname);
    // Someone else's link must not quietly take over a browser that is signed in.
    if (!document.body.dataset.you) byLink.submit();
  }
  addEventListener("hashchange", takeToken);
  takeToken();

  const served = new Map(all("[data-live]").map((part) => [part.id, part.innerHTML]));
  function markOwnRows() {
    for (const row of all("[data-name]")) row.classList.toggle("mine", row.dataset.name === document.body.dataset.you);
  }

  function replace(part, fresh) {
    const opened = all("details[id][open]", part).map((details) => details.id);
    const scrolled = all(".rows, .scrolls", part).map((box) => [box.scrollLeft, box.scrollTop]);
    served.set(part.id, fresh.innerHTML);
    part.replaceChildren(...fresh.childNodes);
    for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
    all(".rows, .scrolls", part).forEach((box, at) => {
      const [left, top] = scrolled[at] ?? [0, 0];
      box.scrollTo({ left, top, behavior: "instant" });
    });
  }

  async function refresh() {
    // A final's show is large, so say which one is here. The server then leaves it out.
    const address = new URL(location.href), { final } = document.querySelector("main").dataset;
    if (final) address.searchParams.set("have", final);
    const answer = await fetch(address, { redirect: "error" });
    if (!answer.ok) return;
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const main = page.querySelector("main");
    if (main.dataset.final !== final) return dispatchEvent(new CustomEvent("other-results", { detail: main }));
    for (const part of all("[data-live]")) {
      const fresh = page.getElementById(part.id);
      if (fresh && fresh.innerHTML !== served.get(part.id)) replace(part, fresh);
    }
    markOwnRows();
  }

  // A busy server is asked less often, so that a crowd of viewers cannot swamp it.
  function keepFresh(lastMilliseconds = 0) {
    const waiting = document.querySelector(".version .queued, .version .checking");
    setTimeout(async () => {
      const began = performance.now();
      if (!document.hidden) await refresh().catch(() => {});  // the server may be restarting
      keepFresh(performance.now() - began);
    }, (waiting ? QUICK_MILLISECONDS : SLOW_MILLISECONDS) + Math.min(10 * lastMilliseconds, 30000));
  }
  markOwnRows();
  if (document.querySelector("main [data-live]")) keepFresh();

  document.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (!button) return;
    const { ask, prompt: question, copy } = button.dataset;
    if (ask && !confirm(ask)) event.preventDefault();
    if (question) {
      const answer = prompt(question);
      if (answer === null) event.preventDefault();
      else button.value = answer;
    }
    if (copy !== undefined) {
      button.previousElementSibling.select();
      // navigator.clipboard is not available over plain HTTP, which many classrooms use.
      if (document.execCommand("copy")) button.textContent = "Copied";
    }
  });
  all("[data-copy]").forEach((button) => (button.hidden = false));

  const chooser = document.querySelector(".drop input");
  if (!chooser) return;
  const checkSize = () =>
    chooser.setCustomValidity(chooser.files[0]?.size > Number(chooser.dataset.most) ? chooser.dataset.tooLarge : "");
  chooser.addEventListener("change", checkSize);
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    chooser.files = event.dataTransfer.files;
    checkSize();
  });
  // A second click would spend a second upload.
  const send = chooser.form.querySelector("button");
  chooser.form.addEventListener("submit", () => (send.disabled = true));
  addEventListener("pageshow", () => (send.disabled = false));
})();
