// Piko Piko: keep the face that adds most points, and stop as soon as there is a tile to take.
// Ideas: count the dice that a face uses up; roll on when a bust is unlikely; steal a top tile.

#include "pikopiko.hpp"  // which lists everything in a View

using namespace pikopiko;

// The points that keeping a face would add.
int gain(const View& view, int face) {
    int sum = 0;
    for (int rolled : view.roll) sum += rolled == face ? points(face) : 0;
    return sum;
}

// Each match gets a new Bot. For chance, use rng, which is seeded. Print notes with std::cerr.
struct Bot : arena::Player {
    Keep act(const View& view) {
        double worm_bonus = params["worm_bonus"].number_or(2);
        auto worth = [&](int face) { return gain(view, face) + (face == WORM ? worm_bonus : 0); };
        int face = view.legal_actions[0].face;
        for (Keep action : view.legal_actions)
            if (worth(action.face) > worth(face)) face = action.face;
        bool has_worm = view.has_worm || face == WORM || !view.rules.need_worm;
        return Keep{face, has_worm && view.total + gain(view, face) >= view.grill[0]};
    }
};

int main() { arena::play<Bot, View>(); }
