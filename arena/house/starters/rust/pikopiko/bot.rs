// Piko Piko: keep the face that adds most points, and stop as soon as there is a tile to take.
// Ideas: count the dice that a face uses up; roll on when a bust is unlikely; steal a top tile.

mod arena;
mod pikopiko; // which lists everything in a View

use arena::{Json, Player, Rng};
use pikopiko::{points, Keep, View, WORM};

// Each match gets a new Bot. For chance, use self.rng, which is seeded. Print notes with eprintln!.
#[allow(dead_code)]
struct Bot {
    rng: Rng,
    worm_bonus: f64,
}

impl Player for Bot {
    type View = View;
    type Action = Keep;

    fn new(rng: Rng, params: &Json) -> Bot {
        Bot { rng, worm_bonus: params["worm_bonus"].number_or(2.0) }
    }

    fn act(&mut self, view: &View, _seconds_left: f64) -> Keep {
        let worth = |face| gain(view, face) as f64 + if face == WORM { self.worm_bonus } else { 0.0 };
        let mut face = view.legal_actions[0].face;
        for action in &view.legal_actions {
            if worth(action.face) > worth(face) {
                face = action.face;
            }
        }
        let has_worm = view.has_worm || face == WORM || !view.rules.need_worm;
        Keep { face, stop: has_worm && view.total + gain(view, face) >= view.grill[0] }
    }
}

/// The points that keeping a face would add.
fn gain(view: &View, face: i32) -> i32 {
    points(face) * view.roll.iter().filter(|&&rolled| rolled == face).count() as i32
}

fn main() {
    arena::play::<Bot>();
}
