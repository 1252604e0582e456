// Perudo: make the bid with most dice to spare, and challenge one that needs more than we expect.
// Ideas: work out the exact chance that a bid is true; read others' bids; bluff now and then.

#include "perudo.hpp"  // which lists everything in a View

using namespace perudo;

// How many more matching dice we expect than the bid needs.
double spare(const View& view, Bid bid) {
    bool wild = bid.face != JOKER && !view.palifico;
    int own = 0;
    for (int face : view.dice) own += face == bid.face || (wild && face == JOKER);
    double hidden = view.total_dice - static_cast<int>(view.dice.size());
    return own + hidden / (wild ? 3 : 6) - bid.quantity;
}

// Each match gets a new Bot. For chance, use rng, which is seeded. Print notes with std::cerr.
struct Bot : arena::Player {
    Action act(const View& view) {
        double slack = params["slack"].number_or(0);
        if (view.legal_bids.empty() || (view.last_bid && spare(view, *view.last_bid) < -slack))
            return Challenge{};
        Bid best = view.legal_bids[0];
        for (Bid bid : view.legal_bids)
            if (spare(view, bid) > spare(view, best)) best = bid;
        return best;
    }
};

int main() { arena::play<Bot, View>(); }
