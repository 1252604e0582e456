// The replay viewer: the controls and the log around a table that felt.js draws.
// Untrusted text is only ever inserted as text, never as HTML.
(() => {
  "use strict";
  const viewer = document.getElementById("viewer");
  const replays = JSON.parse(document.getElementById("replay-data").textContent);
  if (!viewer || !replays.length) return;

  const PLAY_MILLISECONDS = 900;
  const SWIPE_PIXELS = 30;
  const [slider, counter, eyes, stage, caption, felt, log, fault, playButton] = [
    "input", "output", ".eyes select", ".stage", ".caption", ".felt", ".log ol", ".fault", "[data-do=play]",
  ].map((selector) => viewer.querySelector(selector));
  const picker = document.getElementById("replay-picker");
  let replay, at, timer;

  // Show one step. There is one step more than there are events: the last shows the result.
  function go(wanted) {
    const last = replay.steps.length;
    at = Math.max(0, Math.min(last, wanted));
    const over = at === last;
    const step = over ? replay.ending : replay.steps[at];
    caption.textContent = over ? replay.outcome : step.text;
    Felt.draw(felt, step.rows.map((row) => replay.rows[row]), {
      names: replay.names, places: over && replay.places, actor: step.seat, eyes: eyes.value,
    });
    // The result lists the seats by place, so that a phone shows the winner without scrolling.
    step.rows.forEach((row, index) => {
      const seat = replay.rows[row][2];
      if (over) felt.children[index].style.order = seat === null ? replay.names.length + 1 : parseInt(replay.places[seat]);
    });
    fault.textContent = step.fault ?? step.note ?? "";
    fault.hidden = !fault.textContent;
    fault.classList.toggle("prose", !step.fault);
    slider.value = at;
    counter.textContent = `${at + 1} of ${last + 1}`;
    for (const [action, spent] of Object.entries({ first: !at, back: !at, next: over, last: over })) {
      viewer.querySelector(`[data-do=${action}]`).setAttribute("aria-disabled", spent);
    }
    viewer.classList.toggle("one-seat", eyes.value !== "all");
    log.querySelector("[aria-current]")?.removeAttribute("aria-current");
    log.children[at].setAttribute("aria-current", "step");
    log.scrollTop = log.children[at].offsetTop - log.clientHeight / 2;
    if (over) pause();
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    playButton.textContent = "Play";
  }

  function play() {
    if (at === replay.steps.length) go(0);
    timer = setInterval(() => go(at + 1), PLAY_MILLISECONDS);
    playButton.textContent = "Pause";
  }

  function jump(wanted) {
    pause();
    go(wanted);
  }

  function load(number) {
    replay = replays[number];
    slider.max = replay.steps.length;
    const seats = replay.names.map((name, seat) => new Option(`what ${name} sees`, seat));
    eyes.replaceChildren(new Option("everything", "all"), ...seats);
    eyes.parentElement.hidden = !replay.rows.some(([, , , secret]) => secret);
    const lines = [...replay.steps.map((step) => step.text), replay.outcome];
    log.replaceChildren(...lines.map((line) => Felt.make("li", "", line)));
    replay.steps.forEach((step, index) => log.children[index].classList.toggle("noted", "note" in step));
    document.querySelectorAll(".featured li").forEach((item, index) => {
      item.classList.toggle("showing", index === number);
    });
    if (picker) picker.value = number;
    jump(0);
  }

  const actions = {
    first: () => jump(0),
    back: () => jump(at - 1),
    next: () => jump(at + 1),
    last: () => jump(Infinity),
    play: () => (timer ? pause() : play()),
  };
  const keys = { Home: "first", ArrowLeft: "back", ArrowRight: "next", End: "last", " ": "play" };

  document.addEventListener("click", ({ target }) => {
    const action = actions[target.closest("[data-do]")?.dataset.do];
    action?.();
    if (action && felt.getBoundingClientRect().bottom > innerHeight) viewer.scrollIntoView();
    const link = target.closest("[data-replay]");
    if (!link) return;
    load(Number(link.dataset.replay));
    const forfeit = replay.steps.findIndex((step) => "fault" in step && String(step.seat) === link.dataset.seat);
    if (forfeit >= 0) go(forfeit);
    setTimeout(() => viewer.focus({ preventScroll: true }));  // once the link has been followed
  });
  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (!keys[key] || event.altKey || event.ctrlKey || event.metaKey) return;
    // Leave keys to form controls, except that the viewer's own drop-downs keep only Up, Down and Space.
    const own = viewer.contains(target) || target === picker;
    if (target.matches(own ? "input" : "select, input, textarea")) return;
    if (key === " " && target.matches("button, select")) return;
    // With the focus outside the viewer, take only Left and Right, and only while it is on screen.
    const { top, bottom } = viewer.getBoundingClientRect();
    const beside = key.startsWith("Arrow") && top < innerHeight && bottom > 0;
    if (picker && !own && !beside) return;
    event.preventDefault();
    actions[keys[key]]();
  });
  let touchedAt;
  stage.addEventListener("pointerdown", (event) => (touchedAt = event.clientX));
  stage.addEventListener("pointerup", (event) => {
    const moved = event.clientX - touchedAt;
    if (event.pointerType !== "mouse" && Math.abs(moved) > SWIPE_PIXELS) jump(at - Math.sign(moved));
  });
  log.addEventListener("click", ({ target }) => {
    if (target === log) return;
    jump([...log.children].indexOf(target));
    if (!fault.hidden) [fault, caption].forEach((answer) => answer.scrollIntoView({ block: "nearest" }));
  });
  slider.addEventListener("input", () => jump(Number(slider.value)));
  eyes.addEventListener("change", () => go(at));
  picker?.addEventListener("change", () => load(Number(picker.value)));

  viewer.hidden = false;
  load(0);
})();
