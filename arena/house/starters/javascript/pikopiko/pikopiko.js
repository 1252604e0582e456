// What a Piko Piko bot sees, and the move that it can make. You do not need to edit this file.
"use strict";

const WORM = 6;

/** What one die adds to the turn's total. */
const points = (face) => (face === WORM ? 5 : face);

/** The number of worms on a tile. */
const worms = (tile) => Math.floor((tile - 21) / 4) + 1;

/**
 * Set aside every die that shows `face`. Then end the turn if `stop`, or else roll again.
 * @typedef {{type: "keep", face: number, stop: boolean}} Keep
 */

/**
 * @typedef {object} Rules
 * @property {boolean} flip_returned
 * @property {boolean} need_worm
 * @property {number} max_turns
 */

/**
 * @typedef {object} View
 * @property {number} seat Your seat, counted from 0.
 * @property {number[]} roll Just rolled, such as [1, 3, 3, 5, 6, 6].
 * @property {number[]} kept Set aside this turn; each face only once.
 * @property {number} total Their points.
 * @property {boolean} has_worm A turn that ends with no worm is a bust.
 * @property {number[]} grill The tiles left to take, lowest first.
 * @property {number[][]} stacks Each seat's tiles, top last.
 * @property {number} turn Turns played so far.
 * @property {Rules} rules
 * @property {Keep[]} legal_actions
 */

module.exports = { WORM, points, worms };
