// Perudo: make the bid with most dice to spare, and challenge one that needs more than we expect.
// Ideas: work out the exact chance that a bid is true; read others' bids; bluff now and then.

const { Player, play } = require("./arena.js");
const { JOKER } = require("./perudo.js"); // which lists everything in a view

// Each match gets a new Bot. For chance, use this.rng.random(), which is seeded.
class Bot extends Player {
  /** @param {import("./perudo.js").View} view */
  act(view) {
    const slack = this.params.slack ?? 0;
    const bids = view.legal_actions.filter((action) => action.type === "bid");
    if (bids.length === 0 || (view.last_bid && spare(view, view.last_bid) < -slack)) {
      return { type: "challenge" };
    }
    return bids.reduce((best, bid) => (spare(view, bid) > spare(view, best) ? bid : best));
  }
}

/** How many more matching dice we expect than the bid needs. */
function spare(view, bid) {
  const wild = bid.face !== JOKER && !view.palifico;
  const own = view.dice.filter((face) => face === bid.face || (wild && face === JOKER)).length;
  const hidden = view.total_dice - view.dice.length;
  return own + hidden / (wild ? 3 : 6) - bid.quantity;
}

play(Bot);
