// Plays the show: steps through its frames, by the clock and by the host's clicker.
// scenes.html says how a scene is marked up, and show/timeline.py what a frame holds.
const Show = (() => {
  "use strict";
  const SPEEDS = [0.5, 0.75, 1, 1.5, 2, 3, 5];
  const GRACE_MILLISECONDS = 800;
  // A presenter's clicker sends Page Down and Page Up, or arrows. Its third button sends B or a dot.
  const KEYS = {
    " ": "next", ArrowRight: "next", ArrowDown: "next", PageDown: "next",
    ArrowLeft: "back", ArrowUp: "back", PageUp: "back", Home: "restart",
    p: "pause", b: "pause", ".": "pause", s: "skip", a: "auto", "+": "faster", "=": "faster", "-": "slower",
  };
  const all = (selector, within) => [...within.querySelectorAll(selector)];
  const isWait = (frame) => frame.stop === "wait" || frame.stop === "stage";
  const keyOf = (event) => (event.altKey || event.ctrlKey || event.metaKey ? "" : event.key.replace(/^.$/, (key) => key.toLowerCase()));

  // Put one frame on the screen. The result does not depend on which frame was there before.
  function draw(main, { frames, rows }, index) {
    const { scene: name, at, say, table } = frames[index];
    const scenes = all("[data-scene]", main);
    const scene = scenes.find((each) => each.dataset.scene === name);
    for (const element of [scene, ...all("[data-from]", scene)]) {
      const { from, until = Infinity, on, off } = element.dataset;
      const isOn = Number(from) <= at && at < Number(until);
      if (on) element.classList.toggle(on, isOn);
      else if (off) element.classList.toggle(off, !isOn);
      else if (from) element.hidden = !isOn;
    }
    for (const place of all("[data-say]", scene)) place.textContent = say[place.dataset.say];
    if (table) {
      const felt = scene.querySelector(".felt");
      Felt.draw(felt, table.rows.map((row) => rows[row]), table);
      // Each bot keeps its side of the screen and its colour, whichever seat it has.
      table.rows.forEach((row, number) => {
        const [, , seat] = rows[row], { style } = felt.children[number];
        if (seat === null) return;
        style.order = 1 + table.sides[seat];
        style.setProperty("--own", `var(--side-${table.sides[seat]})`);
      });
      scene.dataset.seats = table.names.length;
      scene.classList.toggle("roomy", table.rows.length <= table.names.length + 1);
      frames[index - 1]?.table?.rows.forEach((row, number) => {
        const [, , , wasSecret] = rows[row];
        const now = felt.children[number];
        if (wasSecret && now?.matches(":not(.concealed):has(.pieces > *)")) now.classList.add("lifted");
      });
    }
    scenes.forEach((each) => (each.hidden = each !== scene));
    for (const line of all(".line[data-say]", scene)) {
      line.classList.remove("wordy");
      line.classList.toggle("wordy", line.scrollHeight > line.clientHeight + 5);
    }
    // A long ranking follows its reveal.
    const ranking = all("tbody tr", scene);
    ranking.forEach((row, number) => row.classList.toggle("just", number === ranking.length - at));
    ranking.at(-at || -1)?.scrollIntoView({ block: "nearest" });
  }

  // Run the show in `main`, from the place that this tab remembers. Return a handle to it.
  function start(main) {
    const data = JSON.parse(main.querySelector(".show-data").textContent);
    const { frames } = data;
    const key = `show ${main.dataset.final} ${location.search}`;
    const first = new Map(data.starts).get(new URLSearchParams(location.search).get("division")) ?? 0;
    const state = { index: first, speed: 1, paused: false, auto: false };
    const listening = new AbortController();
    let timer, arrived = -Infinity;
    try {
      Object.assign(state, JSON.parse(sessionStorage.getItem(key)));
    } catch {}  // storage may be turned off, and the show then starts afresh

    function go(index = state.index) {
      state.index = Math.max(0, Math.min(frames.length - 1, index));
      draw(main, data, state.index);
      main.querySelector(".prompt").hidden = ![0, first].includes(state.index) || frames.length === 1;
      main.style.setProperty("--speed", state.speed);
      main.querySelector(".host output").textContent = `${state.speed}×`;
      main.querySelector("[data-act=pause]").setAttribute("aria-pressed", state.paused);
      main.querySelector("[data-act=auto]").setAttribute("aria-pressed", state.auto);
      try {
        sessionStorage.setItem(key, JSON.stringify(state));
      } catch {}
      clearTimeout(timer);
      const frame = frames[state.index];
      if ((state.auto || !isWait(frame)) && !state.paused && state.index < frames.length - 1) {
        timer = setTimeout(() => ((arrived = performance.now()), go(state.index + 1)), (1000 * frame.seconds) / state.speed);
      }
    }

    const later = (fits) => frames.findIndex((frame, index) => index > state.index && fits(frame));
    const change = (changes) => (Object.assign(state, changes), go());
    const shift = (by) => change({ speed: SPEEDS[SPEEDS.indexOf(state.speed) + by] ?? state.speed });
    const actions = {
      // While paused, the clicker moves by single frames. At a wait, it sets the next part going.
      next: () => {
        const waits = isWait(frames[state.index]);
        // A click that was meant for the frame before must not dismiss a result that has just come up.
        if (waits && performance.now() - arrived < GRACE_MILLISECONDS) return;
        go(state.paused || waits ? state.index + 1 : later((frame) => frame.stop));
      },
      // Go back to the last wait, or the clock would at once undo the step.
      back: () => go(state.paused ? state.index - 1 : frames.slice(0, state.index).findLastIndex(isWait)),
      skip: () => go(Math.max(state.index, later((frame) => frame.stop === "stage"))),
      restart: () => go(0),
      pause: () => change({ paused: !state.paused }),
      auto: () => change({ auto: !state.auto }),
      faster: () => shift(1),
      slower: () => shift(-1),
    };

    addEventListener("keydown", (event) => {
      const action = actions[KEYS[keyOf(event)]];
      // Space belongs to a control that the keyboard has moved to.
      if (!action || (event.key === " " && event.target.closest("button, summary"))) return;
      event.preventDefault();
      if (!event.repeat || state.paused) action();
    }, { signal: listening.signal });
    main.addEventListener("click", (event) => {
      const control = event.target.closest("button, summary, a");
      if (event.detail) control?.blur();  // after a mouse click, so that space still means next
      actions[control ? control.dataset.act : event.target.closest(".scene") && "next"]?.();
    });
    main.querySelector(".host").hidden = false;
    go();
    return {
      isUnderWay: () => state.index > first && state.index < frames.length - 1,
      stop: () => (clearTimeout(timer), listening.abort()),
    };
  }

  function offerFullScreen() {
    const button = document.querySelector("[data-fill]");
    button.hidden = !document.fullscreenEnabled || Boolean(document.fullscreenElement);
  }
  const fill = () => document.documentElement.requestFullscreen?.().catch(() => {});
  document.addEventListener("click", ({ target }) => target.matches("[data-fill]") && fill());
  addEventListener("keydown", (event) => keyOf(event) === "f" && fill());
  document.addEventListener("fullscreenchange", offerFullScreen);

  // Begin whatever the page's <main> holds. The site calls this again when it has replaced that.
  let running;
  function begin() {
    running?.stop();
    const main = document.querySelector("main[data-final]");
    running = main && start(main);
    offerFullScreen();
  }
  begin();

  return { begin, draw, isUnderWay: () => Boolean(running?.isUnderWay()) };
})();
