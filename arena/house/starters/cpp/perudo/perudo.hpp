// What a Perudo bot sees, and the moves that it can make. You do not need to edit this file.
#pragma once

#include <optional>
#include <utility>
#include <variant>

#include "arena.hpp"

namespace perudo {

constexpr int JOKER = 1;  // the face that counts as any other, except in a palifico round

struct Bid {
    int quantity, face;
};
struct Challenge {};
struct Calza {};
using Action = std::variant<Bid, Challenge, Calza>;

struct Rules {
    int dice;            // how many each player starts with
    std::string raises;  // "strict" or "free"
    std::string jokers;  // "double" or "high"
    bool palifico, calza;
};

struct View {
    int seat;                               // your seat, counted from 0
    std::vector<int> dice;                  // your cup, such as {1, 3, 3, 5, 6}
    std::vector<int> dice_counts;           // each seat's number of dice
    int total_dice;
    std::vector<std::pair<int, Bid>> bids;  // this round's seats and bids, oldest first
    std::optional<Bid> last_bid;            // empty when you open
    bool palifico;                          // in a palifico round, jokers are not wild
    std::vector<int> out;                   // the seats that are out
    std::vector<int> had_palifico;          // the seats that have had their palifico round
    Rules rules;
    std::vector<Action> legal_actions;
    std::vector<Bid> legal_bids;            // the bids among those, which may be none

    explicit View(const arena::Json& json) {
        auto bid = [](const arena::Json& b) { return Bid{b["quantity"].as_int(), b["face"].as_int()}; };
        seat = json["seat"].as_int();
        dice = json["dice"].as_ints();
        dice_counts = json["dice_counts"].as_ints();
        total_dice = json["total_dice"].as_int();
        for (const auto& made : json["bids"].items)
            bids.emplace_back(made.items[0].as_int(), bid(made.items[1]));
        if (!json["last_bid"].is_null) last_bid = bid(json["last_bid"]);
        palifico = json["palifico"].as_bool();
        out = json["out"].as_ints();
        had_palifico = json["had_palifico"].as_ints();
        const auto& options = json["rules"];
        rules = {options["dice"].as_int(), options["raises"].text, options["jokers"].text,
                 options["palifico"].as_bool(), options["calza"].as_bool()};
        for (const auto& action : json["legal_actions"].items) {
            if (action["type"].text == "bid") {
                legal_bids.push_back(bid(action));
                legal_actions.push_back(legal_bids.back());
            } else {
                legal_actions.push_back(action["type"].text == "calza" ? Action(Calza{}) : Challenge{});
            }
        }
    }
};

inline std::string to_json(const Action& action) {
    if (const Bid* bid = std::get_if<Bid>(&action))
        return R"({"type":"bid","quantity":)" + std::to_string(bid->quantity) + R"(,"face":)" +
               std::to_string(bid->face) + "}";
    return std::holds_alternative<Calza>(action) ? R"({"type":"calza"})" : R"({"type":"challenge"})";
}

}  // namespace perudo
