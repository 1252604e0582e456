// Talks to Arena for your bot: reads its requests, and keeps one bot object for each match.
// You do not need to edit this file.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace arena {

// A JSON value. A key that is missing gives null.
struct Json {
    bool is_null = true;
    double number = 0;              // a number, or 1 for true and 0 for false
    std::string text;               // a string
    std::vector<Json> items;        // the values of a list or an object
    std::vector<std::string> keys;  // the keys of an object

    const Json& operator[](const std::string& key) const {
        static const Json null;
        for (std::size_t i = 0; i < keys.size(); i++)
            if (keys[i] == key) return items[i];
        return null;
    }
    double number_or(double otherwise) const { return is_null ? otherwise : number; }
    int as_int() const { return static_cast<int>(number); }
    bool as_bool() const { return number != 0; }
    std::vector<int> as_ints() const {
        std::vector<int> numbers;
        for (const Json& item : items) numbers.push_back(item.as_int());
        return numbers;
    }
};

// The base of your bot. Each match gets a new object.
struct Player {
    std::mt19937_64 rng;      // seeded for this match and seat
    Json params;              // the bot's `params` in the league's config
    double seconds_left = 0;  // the CPU time that remains for this match

    // Called before `act` for each new public event, such as event["type"].text == "bid".
    void observe(const Json&) {}
    // Called with each seat's place when the match is over.
    void finish(const std::vector<int>&) {}
};

inline void skip_separators(const char*& at) {
    while (*at == ' ' || *at == ',' || *at == ':') at++;
}

// Reads a JSON string. Arena writes \u only for control characters.
inline std::string read_string(const char*& at) {
    std::string text;
    for (at++; *at != '"'; at++) {
        if (*at != '\\') {
            text += *at;
        } else if (*++at == 'u') {
            text += static_cast<char>(std::stoi(std::string(at + 1, 4), nullptr, 16));
            at += 4;
        } else {
            std::size_t escape = std::string("bfnrt").find(*at);
            text += escape == std::string::npos ? *at : "\b\f\n\r\t"[escape];
        }
    }
    at++;
    return text;
}

// Reads one JSON value, which must be valid, and moves `at` past it.
inline Json read_json(const char*& at) {
    skip_separators(at);
    Json value;
    value.is_null = *at == 'n';
    if (*at == '{' || *at == '[') {
        bool has_keys = *at++ == '{';
        for (skip_separators(at); *at != '}' && *at != ']'; skip_separators(at)) {
            if (has_keys) value.keys.push_back(read_string(at));
            value.items.push_back(read_json(at));
        }
        at++;
    } else if (*at == '"') {
        value.text = read_string(at);
    } else if (*at == 't' || *at == 'f' || *at == 'n') {
        value.number = *at == 't';
        at += *at == 'f' ? 5 : 4;
    } else {
        char* end;
        value.number = std::strtod(at, &end);
        at = end;
    }
    return value;
}

// Plays matches until Arena ends the program. Several are in progress at once.
template <class Bot, class View>
void play() {
    std::ios::sync_with_stdio(false);
    std::cout.rdbuf(std::cerr.rdbuf());  // so that what the bot prints goes to its log
    std::cout << std::unitbuf;
    std::map<std::int64_t, Bot> bots;
    for (std::string line; std::getline(std::cin, line);) {
        const char* at = line.c_str();
        const Json request = read_json(at);
        auto [found, is_new] = bots.try_emplace(static_cast<std::int64_t>(request["match"].number));
        Bot& bot = found->second;
        if (is_new) {
            bot.rng.seed(static_cast<std::uint64_t>(request["seed"].number));
            bot.params = request["params"];
        }
        bot.seconds_left = request["seconds_left"].number;
        for (const Json& event : request["events"].items) bot.observe(event);
        if (request["over"].as_bool()) {
            if (!request["places"].is_null) bot.finish(request["places"].as_ints());
            bots.erase(found);
        } else {
            std::puts(to_json(bot.act(View(request["view"]))).c_str());
            std::fflush(stdout);
        }
    }
}

}  // namespace arena
