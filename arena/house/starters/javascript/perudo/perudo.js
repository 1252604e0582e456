// What a Perudo bot sees, and the moves that it can make. You do not need to edit this file.
"use strict";

/** The face that counts as any other, except in a palifico round. */
const JOKER = 1;

/**
 * @typedef {{type: "bid", quantity: number, face: number}} Bid
 * @typedef {Bid | {type: "challenge"} | {type: "calza"}} Action
 */

/**
 * @typedef {object} Rules
 * @property {number} dice How many each player starts with.
 * @property {"strict" | "free"} raises
 * @property {"double" | "high"} jokers
 * @property {boolean} palifico
 * @property {boolean} calza
 */

/**
 * @typedef {object} View
 * @property {number} seat Your seat, counted from 0.
 * @property {number[]} dice Your cup, such as [1, 3, 3, 5, 6].
 * @property {number[]} dice_counts Each seat's number of dice.
 * @property {number} total_dice
 * @property {[number, Bid][]} bids This round's seats and bids, oldest first.
 * @property {Bid | null} last_bid Null when you open.
 * @property {boolean} palifico In a palifico round, jokers are not wild.
 * @property {number[]} out The seats that are out.
 * @property {number[]} had_palifico The seats that have had their palifico round.
 * @property {Rules} rules
 * @property {Action[]} legal_actions
 */

module.exports = { JOKER };
