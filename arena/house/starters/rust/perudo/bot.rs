// Perudo: make the bid with most dice to spare, and challenge one that needs more than we expect.
// Ideas: work out the exact chance that a bid is true; read others' bids; bluff now and then.

mod arena;
mod perudo; // which lists everything in a View

use arena::{Json, Player, Rng};
use perudo::{Action, Bid, View, JOKER};

// Each match gets a new Bot. For chance, use self.rng, which is seeded. Print notes with eprintln!.
#[allow(dead_code)]
struct Bot {
    rng: Rng,
    slack: f64,
}

impl Player for Bot {
    type View = View;
    type Action = Action;

    fn new(rng: Rng, params: &Json) -> Bot {
        Bot { rng, slack: params["slack"].number_or(0.0) }
    }

    fn act(&mut self, view: &View, _seconds_left: f64) -> Action {
        let too_high = view.last_bid.map_or(false, |bid| spare(view, bid) < -self.slack);
        if too_high || view.legal_bids.is_empty() {
            return Action::Challenge;
        }
        let mut best = view.legal_bids[0];
        for &bid in &view.legal_bids {
            if spare(view, bid) > spare(view, best) {
                best = bid;
            }
        }
        Action::Bid(best)
    }
}

/// How many more matching dice we expect than the bid needs.
fn spare(view: &View, bid: Bid) -> f64 {
    let wild = bid.face != JOKER && !view.palifico;
    let own = view.dice.iter().filter(|&&face| face == bid.face || (wild && face == JOKER)).count();
    let hidden = view.total_dice as f64 - view.dice.len() as f64;
    own as f64 + hidden / (if wild { 3.0 } else { 6.0 }) - bid.quantity as f64
}

fn main() {
    arena::play::<Bot>();
}
