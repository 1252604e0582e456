// Piko Piko: keep the face that adds most points, and stop as soon as there is a tile to take.
// Ideas: count the dice that a face uses up; roll on when a bust is unlikely; steal a top tile.

const { Player, play } = require("./arena.js");
const { WORM, points } = require("./pikopiko.js"); // which lists everything in a view

// Each match gets a new Bot. For chance, use this.rng.random(), which is seeded.
class Bot extends Player {
  /** @param {import("./pikopiko.js").View} view */
  act(view) {
    const wormBonus = this.params.worm_bonus ?? 2;
    const gain = (face) => points(face) * view.roll.filter((rolled) => rolled === face).length;
    const worth = (face) => gain(face) + (face === WORM ? wormBonus : 0);
    const faces = view.legal_actions.map((action) => action.face);
    const face = faces.reduce((best, other) => (worth(other) > worth(best) ? other : best));
    const hasWorm = view.has_worm || face === WORM || !view.rules.need_worm;
    return { type: "keep", face, stop: hasWorm && view.total + gain(face) >= view.grill[0] };
  }
}

play(Bot);
