//! What a Piko Piko bot sees, and the move that it can make. You do not need to edit this file.
#![allow(dead_code)]

use crate::arena::Json;
use std::fmt;

pub const WORM: i32 = 6;

/// What one die adds to the turn's total.
pub fn points(face: i32) -> i32 {
    if face == WORM { 5 } else { face }
}

/// The number of worms on a tile.
pub fn worms(tile: i32) -> i32 {
    (tile - 21) / 4 + 1
}

/// Set aside every die that shows `face`. Then end the turn if `stop`, or else roll again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Keep {
    pub face: i32,
    pub stop: bool,
}

#[derive(Clone, Debug)]
pub struct Rules {
    pub flip_returned: bool,
    pub need_worm: bool,
    pub max_turns: i32,
}

#[derive(Clone, Debug)]
pub struct View {
    pub seat: usize,           // your seat, counted from 0
    pub roll: Vec<i32>,        // just rolled, such as [1, 3, 3, 5, 6, 6]
    pub kept: Vec<i32>,        // set aside this turn; each face only once
    pub total: i32,            // their points
    pub has_worm: bool,        // a turn that ends with no worm is a bust
    pub grill: Vec<i32>,       // the tiles left to take, lowest first
    pub stacks: Vec<Vec<i32>>, // each seat's tiles, top last
    pub turn: i32,             // turns played so far
    pub rules: Rules,
    pub legal_actions: Vec<Keep>,
}

impl From<&Json> for View {
    fn from(json: &Json) -> View {
        let keep = |json: &Json| Keep { face: json["face"].int(), stop: json["stop"].is_true() };
        let rules = &json["rules"];
        View {
            seat: json["seat"].int() as usize,
            roll: json["roll"].ints(),
            kept: json["kept"].ints(),
            total: json["total"].int(),
            has_worm: json["has_worm"].is_true(),
            grill: json["grill"].ints(),
            stacks: json["stacks"].items().iter().map(Json::ints).collect(),
            turn: json["turn"].int(),
            rules: Rules {
                flip_returned: rules["flip_returned"].is_true(),
                need_worm: rules["need_worm"].is_true(),
                max_turns: rules["max_turns"].int(),
            },
            legal_actions: json["legal_actions"].items().iter().map(keep).collect(),
        }
    }
}

impl fmt::Display for Keep {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, r#"{{"type":"keep","face":{},"stop":{}}}"#, self.face, self.stop)
    }
}
