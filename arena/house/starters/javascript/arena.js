// Talks to Arena for your bot: reads its requests, and keeps one bot object for each match.
// You do not need to edit this file.
"use strict";

const readline = require("node:readline");

/** Random numbers (a small fast counter generator, sfc32), seeded for one match and seat. */
class Rng {
  #state;

  /** @param {number} seed A whole number below 2 ** 53. */
  constructor(seed) {
    this.#state = Uint32Array.of(0, seed % 2 ** 32, seed / 2 ** 32, 1);
    for (let i = 0; i < 15; i++) this.random();
  }

  /** A number from 0 up to, but not including, 1. */
  random() {
    const [a, b, c, counter] = this.#state;
    const result = (a + b + counter) >>> 0;
    this.#state.set([b ^ (b >>> 9), c + (c << 3), ((c << 21) | (c >>> 11)) + result, counter + 1]);
    return result / 2 ** 32;
  }

  /**
   * One of the items, which must not be empty.
   * @template T
   * @param {T[]} items
   */
  choice(items) {
    return items[Math.floor(this.random() * items.length)];
  }
}

/** The base of your bot. Each match gets a new object. */
class Player {
  /** @param {{seed: number, params: Object<string, any>}} request */
  constructor({ seed, params }) {
    this.rng = new Rng(seed);
    /** The bot's `params` in the league's config. */
    this.params = params;
    /** The CPU time that remains for this match. */
    this.secondsLeft = 0;
  }

  /** Called before `act` for each new public event, such as { type: "bid", seat: 1, … }. */
  observe(event) {}

  /** Called with each seat's place when the match is over. */
  finish(places) {}
}

/** Plays matches until Arena ends the program. Several are in progress at once. */
function play(Bot) {
  console.log = console.info = console.debug = console.error; // so that notes go to the bot's log
  const bots = new Map();
  readline.createInterface({ input: process.stdin }).on("line", (line) => {
    const request = JSON.parse(line);
    if (!bots.has(request.match)) bots.set(request.match, new Bot(request));
    const bot = bots.get(request.match);
    bot.secondsLeft = request.seconds_left ?? 0;
    for (const event of request.events) bot.observe(event);
    if (request.over) {
      if (request.places) bot.finish(request.places);
      bots.delete(request.match);
    } else {
      const move = bot.act(request.view);
      if (move?.type === undefined) throw new TypeError(`act returned ${move}, which is not a move`);
      process.stdout.write(`${JSON.stringify(move)}\n`);
    }
  });
}

module.exports = { Player, play };
