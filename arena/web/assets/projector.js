// The site's projector: takes turns between the live ladder and a recent match, and changes to a
// round's show, or to its new edition, without loading a page, which would leave the full screen.
(() => {
  "use strict";
  const PAGE_SECONDS = 15;
  const wait = (seconds) => new Promise((done) => setTimeout(done, 1000 * seconds));

  async function playMatch(main, ladder, turn) {
    const address = new URL(ladder.dataset.matches, location.href);
    address.search = location.search;
    address.searchParams.set("turn", turn);
    const match = await fetch(address).then((answer) => answer.json()).catch(() => null);
    // By the time that the match is over, site.js has fetched the next division's ladder.
    if (main.isConnected) history.replaceState(null, "", ladder.querySelector(".rows")?.dataset.following);
    for (const [index, frame] of (match?.frames ?? []).entries()) {
      if (!main.isConnected) return;
      Show.draw(main, match, index);
      await wait(frame.seconds);
    }
    if (match?.frames.length) await wait(2);
    main.querySelector(".match").hidden = true;
    ladder.hidden = false;
  }

  async function takeTurns(main) {
    const ladder = main.querySelector("#screen");
    for (let turn = 0; ladder && main.isConnected; ) {
      await wait(PAGE_SECONDS);
      const rows = ladder.querySelector(".rows");
      if (!rows) continue;
      if (rows.scrollTop + rows.clientHeight < rows.scrollHeight - 2) {
        rows.scrollTop += rows.clientHeight - rows.querySelector("thead").offsetHeight;
      } else {
        rows.scrollTo({ top: 0, behavior: "instant" });
        await playMatch(main, ladder, turn++);
      }
    }
  }
  takeTurns(document.querySelector("main"));

  addEventListener("other-results", ({ detail: fresh }) => {
    // Publishing from another device must not end the show. A new edition does replace it.
    if (Show.isUnderWay() && !fresh.dataset.final) return;
    const address = new URL(location.href);
    address.searchParams.delete("division");  // so that a show begins at its beginning
    history.replaceState(null, "", address);
    document.querySelector("main").replaceWith(fresh);
    Show.begin();
    takeTurns(fresh);
  });

  document.addEventListener("submit", async (event) => {
    event.preventDefault();
    const form = event.target;
    event.submitter.disabled = true;
    const answer = await fetch(form.action, { method: "POST", body: new FormData(form) }).catch(() => null);
    if (!answer?.ok) form.submit();  // to see the site's page that says what went wrong
  });
})();
