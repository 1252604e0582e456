// What a Piko Piko bot sees, and the move that it can make. You do not need to edit this file.
#pragma once

#include "arena.hpp"

namespace pikopiko {

constexpr int WORM = 6;

// What one die adds to the turn's total.
constexpr int points(int face) { return face == WORM ? 5 : face; }
// The number of worms on a tile.
constexpr int worms(int tile) { return (tile - 21) / 4 + 1; }

// Set aside every die that shows `face`. Then end the turn if `stop`, or else roll again.
struct Keep {
    int face;
    bool stop;
};

struct Rules {
    bool flip_returned, need_worm;
    int max_turns;
};

struct View {
    int seat;                              // your seat, counted from 0
    std::vector<int> roll;                 // just rolled, such as {1, 3, 3, 5, 6, 6}
    std::vector<int> kept;                 // set aside this turn; each face only once
    int total;                             // their points
    bool has_worm;                         // a turn that ends with no worm is a bust
    std::vector<int> grill;                // the tiles left to take, lowest first
    std::vector<std::vector<int>> stacks;  // each seat's tiles, top last
    int turn;                              // turns played so far
    Rules rules;
    std::vector<Keep> legal_actions;

    explicit View(const arena::Json& json) {
        seat = json["seat"].as_int();
        roll = json["roll"].as_ints();
        kept = json["kept"].as_ints();
        total = json["total"].as_int();
        has_worm = json["has_worm"].as_bool();
        grill = json["grill"].as_ints();
        for (const auto& stack : json["stacks"].items) stacks.push_back(stack.as_ints());
        turn = json["turn"].as_int();
        const auto& options = json["rules"];
        rules = {options["flip_returned"].as_bool(), options["need_worm"].as_bool(),
                 options["max_turns"].as_int()};
        for (const auto& action : json["legal_actions"].items)
            legal_actions.push_back({action["face"].as_int(), action["stop"].as_bool()});
    }
};

inline std::string to_json(const Keep& keep) {
    return R"({"type":"keep","face":)" + std::to_string(keep.face) + R"(,"stop":)" +
           (keep.stop ? "true}" : "false}");
}

}  // namespace pikopiko
