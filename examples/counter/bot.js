// Perudo in JavaScript: count our own dice, add the share of the hidden ones that should match,
// and make the bid with most to spare. Challenge a bid more than `slack` above that count.
//
// Arena writes one JSON object a line, and we answer each with one line. Matches interleave, so a
// bot that remembers anything keeps it under `request.match`. Print notes with console.error.

const readline = require("node:readline");

const JOKER = 1;

function spare(view, bid) {
  const wild = bid.face !== JOKER && !view.palifico;
  const own = view.dice.filter((face) => face === bid.face || (wild && face === JOKER)).length;
  const hidden = view.total_dice - view.dice.length;
  return own + hidden / (wild ? 3 : 6) - bid.quantity;
}

function act(view, { slack = 0.5 }) {
  const bids = view.legal_actions.filter((action) => action.type === "bid");
  if (bids.length === 0 || (view.last_bid && spare(view, view.last_bid) < -slack)) {
    return { type: "challenge" };
  }
  return bids.reduce((best, bid) => (spare(view, bid) > spare(view, best) ? bid : best));
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  if (request.over) return; // the end of a match takes no answer
  console.log(JSON.stringify(act(request.view, request.params)));
});
