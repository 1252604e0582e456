//! What a Perudo bot sees, and the moves that it can make. You do not need to edit this file.
#![allow(dead_code)]

use crate::arena::Json;
use std::fmt;

/// The face that counts as any other, except in a palifico round.
pub const JOKER: i32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bid {
    pub quantity: i32,
    pub face: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Bid(Bid),
    Challenge,
    Calza,
}

#[derive(Clone, Debug)]
pub struct Rules {
    pub dice: i32,      // how many each player starts with
    pub raises: String, // "strict" or "free"
    pub jokers: String, // "double" or "high"
    pub palifico: bool,
    pub calza: bool,
}

#[derive(Clone, Debug)]
pub struct View {
    pub seat: usize,              // your seat, counted from 0
    pub dice: Vec<i32>,           // your cup, such as [1, 3, 3, 5, 6]
    pub dice_counts: Vec<i32>,    // each seat's number of dice
    pub total_dice: i32,
    pub bids: Vec<(usize, Bid)>,  // this round's seats and bids, oldest first
    pub last_bid: Option<Bid>,    // None when you open
    pub palifico: bool,           // in a palifico round, jokers are not wild
    pub out: Vec<usize>,          // the seats that are out
    pub had_palifico: Vec<usize>, // the seats that have had their palifico round
    pub rules: Rules,
    pub legal_actions: Vec<Action>,
    pub legal_bids: Vec<Bid>,     // the bids among those, which may be none
}

impl From<&Json> for View {
    fn from(json: &Json) -> View {
        let seat = |json: &Json| json.int() as usize;
        let bid = |json: &Json| Bid { quantity: json["quantity"].int(), face: json["face"].int() };
        let action = |json: &Json| match json["type"].text() {
            "bid" => Action::Bid(bid(json)),
            "calza" => Action::Calza,
            _ => Action::Challenge,
        };
        let (rules, legal) = (&json["rules"], json["legal_actions"].items());
        let made = json["bids"].items().iter().map(Json::items);
        View {
            seat: seat(&json["seat"]),
            dice: json["dice"].ints(),
            dice_counts: json["dice_counts"].ints(),
            total_dice: json["total_dice"].int(),
            bids: made.map(|pair| (seat(&pair[0]), bid(&pair[1]))).collect(),
            last_bid: Some(&json["last_bid"]).filter(|last| !last.is_null()).map(bid),
            palifico: json["palifico"].is_true(),
            out: json["out"].items().iter().map(seat).collect(),
            had_palifico: json["had_palifico"].items().iter().map(seat).collect(),
            rules: Rules {
                dice: rules["dice"].int(),
                raises: rules["raises"].text().to_string(),
                jokers: rules["jokers"].text().to_string(),
                palifico: rules["palifico"].is_true(),
                calza: rules["calza"].is_true(),
            },
            legal_actions: legal.iter().map(action).collect(),
            legal_bids: legal.iter().filter(|json| json["type"].text() == "bid").map(bid).collect(),
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Action::Bid(Bid { quantity, face }) => {
                write!(f, r#"{{"type":"bid","quantity":{quantity},"face":{face}}}"#)
            }
            Action::Challenge => f.write_str(r#"{"type":"challenge"}"#),
            Action::Calza => f.write_str(r#"{"type":"calza"}"#),
        }
    }
}
