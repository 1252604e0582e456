"""The starters in other languages, against the Python starters and against real requests."""

import json
import random
import re
import shutil
import subprocess

import pytest

from arena.games.registry import find_game
from arena.games.values import plain
from arena.kit.scaffold import find_language, starter
from arena.match import Match
from arena.match.seeds import single_match_key
from tests.builds.entries import GAMES, add_starter, build, each_language, needs, verdict
from tests.support import Contest, arena


@pytest.mark.slow
@pytest.mark.parametrize("language", each_language())
def test_from_new_to_a_verified_league(tmp_path, monkeypatch, short_checks, language):
    """A gauntlet gives every challenger the same dice, so equal bots make equal moves."""
    contest = Contest(tmp_path / "contest")
    gauntlet = {"format": "gauntlet", "opponents": ["random"], "matches_per_bot": 30}
    divisions = [
        gauntlet
        | {"game": "perudo", "rules": "classic", "players": 3, "opponents": ["random", "too"]},
        gauntlet | {"game": "pikopiko"},
    ]
    contest.configure(["random", {"use": "random", "name": "too"}, "bots/*"], divisions=divisions)
    for game in GAMES:
        contest.add(f"python-{game}.py", starter(find_game(game), "mine"))
        new = arena("new", game, "--game", game, "--language", language, cwd=contest.folder)
        command = re.search(r"arena (check .*)", new.stderr)[1].split()
        done = arena(*command, "--config", contest.config, "--json", cwd=contest.folder)
        report, problem = verdict(done)
        assert report["matches"] and problem is None

    outcome = contest.play()
    assert not outcome.faults() and not outcome.excluded
    for game in GAMES:
        own, python = (
            [m for m in outcome.matches if bot in m.bots] for bot in (game, f"python-{game}")
        )
        assert sorted(list(m.moves) for m in own) == sorted(list(m.moves) for m in python)
        assert sum(m.places[m.bots.index(game)] == 1 for m in own) >= 25 and len(own) == 30

    elsewhere = shutil.move(contest.results, tmp_path / "elsewhere")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
    assert "played 150 of 150 matches" in arena("verify", elsewhere, "--bots").stdout


# Code for the start of `act`, which prints every field of the typed view in the order of the JSON.
DUMPS = {
    ("cpp", "perudo"): """auto& r = view.rules; P(view.seat);
        P(r.dice); P(r.raises); P(r.jokers); P(r.palifico); P(r.calza);
        for (int x : view.dice) P(x); for (int x : view.dice_counts) P(x);
        for (auto [s, b] : view.bids) { P(s); P(b.quantity); P(b.face); } P(view.palifico);
        for (int x : view.out) P(x); for (int x : view.had_palifico) P(x);
        if (view.last_bid) { P(view.last_bid->quantity); P(view.last_bid->face); }
        for (auto a : view.legal_actions) P(to_json(a)); P(view.total_dice);""",
    ("cpp", "pikopiko"): """auto& r = view.rules; P(view.seat);
        P(r.flip_returned); P(r.need_worm); P(r.max_turns);
        for (int x : view.roll) P(x); for (int x : view.kept) P(x); for (int x : view.grill) P(x);
        for (auto s : view.stacks) for (int x : s) P(x); P(view.turn); P(view.has_worm);
        for (auto a : view.legal_actions) P(to_json(a)); P(view.total);""",
    ("java", "perudo"): """var r = view.rules; P(view.seat);
        P(r.dice); P(r.raises); P(r.jokers); P(r.palifico); P(r.calza);
        for (int x : view.dice) P(x); for (int x : view.diceCounts) P(x);
        for (var b : view.bids) { P(b.seat); P(b.bid.quantity); P(b.bid.face); } P(view.palifico);
        for (int x : view.out) P(x); for (int x : view.hadPalifico) P(x);
        if (view.lastBid != null) { P(view.lastBid.quantity); P(view.lastBid.face); }
        for (var a : view.legalActions) P(a); P(view.totalDice);""",
    ("java", "pikopiko"): """var r = view.rules; P(view.seat);
        P(r.flipReturned); P(r.needWorm); P(r.maxTurns);
        for (int x : view.roll) P(x); for (int x : view.kept) P(x); for (int x : view.grill) P(x);
        for (var s : view.stacks) for (int x : s) P(x); P(view.turn); P(view.hasWorm);
        for (var a : view.legalActions) P(a); P(view.total);""",
    ("rust", "perudo"): """let r = &view.rules; P(view.seat);
        P(r.dice); P(&r.raises); P(&r.jokers); P(r.palifico); P(r.calza);
        for x in &view.dice { P(x) } for x in &view.dice_counts { P(x) }
        for (s, b) in &view.bids { P(s); P(b.quantity); P(b.face) } P(view.palifico);
        for x in &view.out { P(x) } for x in &view.had_palifico { P(x) }
        if let Some(b) = view.last_bid { P(b.quantity); P(b.face) }
        for a in &view.legal_actions { P(a) } P(view.total_dice);""",
    ("rust", "pikopiko"): """let r = &view.rules; P(view.seat);
        P(r.flip_returned); P(r.need_worm); P(r.max_turns);
        for x in &view.roll { P(x) } for x in &view.kept { P(x) } for x in &view.grill { P(x) }
        for x in view.stacks.concat() { P(x) } P(view.turn); P(view.has_worm);
        for a in &view.legal_actions { P(a) } P(view.total);""",
    ("javascript", "perudo"): "",  # whose view is the JSON itself
}
ORDER = {
    "perudo": "seat rules dice dice_counts bids palifico out had_palifico last_bid",
    "pikopiko": "seat rules roll kept grill stacks turn has_worm",
}
# What each needs for printing, and how it prints a random number and its count of events.
HELPERS = {
    "cpp": (
        "\nusing",
        '\n#define P(x) std::cout << std::boolalpha << (x) << "\\n"\nusing',
        "void observe(const arena::Json&) { heard++; } int heard = 0;",
        'P(params["a"].items[1]["b"].text); P(heard); P(rng());',
    ),
    "java": (
        "public static void main",
        "static void P(Object x) { System.out.println(x); } public static void main",
        "",
        'P(params.get("a").items.get(1).get("b").text); P(heard); P(rng.nextLong());',
    ),
    "rust": (
        "fn main",
        '#[allow(non_snake_case)] fn P(x: impl std::fmt::Display) { eprintln!("{x}") } fn main',
        "fn observe(&mut self, _: &Json) { self.heard += 1 }",
        "P(&self.text); P(self.heard); P(self.rng.random());",
    ),
    "javascript": (
        "play(Bot);",
        "const P = (x) => console.log(x); play(Bot);",
        "heard = 0; observe() { this.heard++; }",
        "P(this.params.a[1].b); P(this.heard); P(this.rng.random());",
    ),
}
TEXT = 'q"\\/\t\x01{],:'
RULES = {
    "perudo": {"dice": 2, "raises": "free", "jokers": "high", "palifico": True, "calza": True},
    "pikopiko": {"flip_returned": True, "need_worm": False, "max_turns": 30},
}


def dumping(language, game):
    def edit(source):
        old, new, observer, extras = HELPERS[language]
        source = re.sub(
            r"(?m)^(.* act\(.*\{)$",
            lambda m: f"{observer}\n{m[1]}{DUMPS[language, game]}{extras}",
            source,
        )
        source = source.replace(old, new, 1)
        if language == "java":
            return source.rstrip()[:-1] + "int heard; void observe(Json e) { heard++; } }"
        text = 'text: params["a"].items()[1]["b"].text().into()'
        source = source.replace("    rng: Rng,\n", "rng: Rng, heard: i32, text: String,")
        return source.replace("Bot { rng,", f"Bot {{ rng, heard: 0, {text},")

    return edit


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def flat(value):
    if isinstance(value, dict):
        value = [each for key, each in value.items() if key != "type"]
    if isinstance(value, list):
        return [leaf for each in value for leaf in flat(each)]
    return [] if value is None else [value if isinstance(value, str) else compact(value)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "game"),
    [pytest.param(*key, marks=needs(find_language(key[0]).tools[0])) for key in DUMPS],
)
def test_the_support_files_read_every_field(contest, language, game):
    rng, kind, seeds = random.Random(1), find_game(game), [2**53 - 1, 2**53 - 1, 5, 2**32 + 5]
    rules = type(kind.presets[next(iter(kind.presets))])(**RULES[game])
    matches = [Match(kind, rules, 4, single_match_key(str(n))) for n in range(4)]
    requests, expected, heard, asked = [], [], [0] * 4, []
    while live := [n for n, match in enumerate(matches) if not match.result]:
        match = matches[number := rng.choice(live)]
        view, events = plain(match.view()), plain(match.news(0))
        params = {"a": [-1.5e-7, {"b": TEXT}, None, [], {}], "dice": True}
        request = {"match": number, "seed": seeds[number], "params": params, "events": events}
        requests.append(compact(request | {"view": view, "seconds_left": 9.5}))
        heard[number] += len(events)
        fields = flat([view[key] for key in ORDER[game].split()])
        fields += [
            *map(compact, view["legal_actions"]),
            str(view.get("total_dice", view.get("total"))),
        ]
        expected.append([*(fields if DUMPS[language, game] else []), TEXT, str(heard[number])])
        asked.append(number)
        match.play(kind.actions.index(rng.choice(match.view().legal_actions)))

    folder = build(add_starter(contest, language, game, edit=dumping(language, game))).folder
    command = find_language(language).recipe()[1]
    done = subprocess.run(
        command, cwd=folder, input="\n".join([*requests, ""]), capture_output=True, text=True
    )
    lines, draws = iter(done.stderr.split("\n")), [[] for _ in matches]
    for number, wanted in zip(asked, expected, strict=True):
        assert [next(lines) for _ in wanted] == wanted
        draws[number].append(next(lines))
    assert len(done.stdout.splitlines()) == len(requests) > 50
    first, twin, *others = (tuple(each[:5]) for each in draws)
    assert first == twin and len({*first, *others[0], *others[1]}) == 15


@pytest.mark.parametrize(
    ("typed", "main"),
    [
        ("cpp", "bot.cpp"),
        ("C++", "bot.cpp"),
        ("Java", "Bot.java"),
        ("js", "bot.js"),
        ("rust", "bot.rs"),
    ],
)
def test_new_writes_a_folder(tmp_path, typed, main):
    done = arena("new", "mine", "--game", "Piko Piko", "--language", typed, cwd=tmp_path)
    assert {main, "bot.yaml"} < {path.name for path in (tmp_path / "bots/mine").iterdir()}
    assert main in done.stderr and "arena check bots/mine\n" in done.stderr
    assert "exists" in arena("new", "MINE", "--game", "perudo", cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize("words", ["--language go", "--language c", "--language rust --package"])
def test_new_refuses_what_it_has_no_starter_for(tmp_path, words):
    arena("new", "mine", "--game", "perudo", *words.split(), cwd=tmp_path, status=2)
    assert [*tmp_path.iterdir()] == []
