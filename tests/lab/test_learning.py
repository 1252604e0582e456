"""From a league to arrays, and from weights to a league."""

import json
import shutil

import numpy as np
import pytest
import yaml

from arena import action_mask, decode, encode
from arena.games import perudo
from tests.support import ROOT, arena, bot_source

pytestmark = pytest.mark.no_hosts


def test_the_examples_bot_plays_in_a_league_with_numpy_alone(contest):
    folder = shutil.copytree(ROOT / "examples" / "learner", contest.bots / "learner")
    view = perudo.position([1] * 5)
    # By hand: like each least raise by its chance, and a challenge by the last bid's being false.
    first, last = np.zeros((7, len(encode(view)))), np.zeros((len(action_mask(view)), 7))
    first[0, 14], first[0, 22], first[range(1, 7), range(25, 36, 2)] = 1, -1, 1
    last[[0, *range(2, 8)], range(7)] = 1
    weights = {"weight0": first, "bias0": np.zeros(7), "weight1": last, "bias1": last[:, 0] * 0}
    np.savez(folder / "weights.npz", **weights)
    outcome = contest.configure(["random", "bots/*"], matches=20).play()
    assert not outcome.excluded and not outcome.faults()
    assert sum(match.places[match.bots.index("learner")] == 1 for match in outcome.matches) > 17


def test_every_move_that_a_bot_chose_is_one_row(contest):
    contest.add("quitter.py", bot_source("assert view.total_dice > 12 or view.seat"))
    contest.add(
        "roller.py", bot_source("return pikopiko.Keep(view.legal_actions[0].face)", game="pikopiko")
    )
    config = yaml.safe_load(
        contest.configure(matches=3, division={"players": 3}).config.read_text()
    )
    config["divisions"].append(
        {"game": "pikopiko", "matches_per_bot": 2, "rules": {"max_turns": 9}}
    )
    contest.config.write_text(json.dumps(config))
    outcome, file = contest.play(), contest.folder / "new" / "moves.npz"
    assert outcome.faults()
    assert "mixes 2 divisions" in arena("export", contest.results, "--decisions", file).stderr

    with np.load(file) as saved:
        names = ["observation", "action_mask", "action", "bot", "match", "place", "division"]
        rows = zip(*(saved[name] for name in names), strict=True)
    respelt = 0
    for match in outcome.matches:
        out = {fault.seat: fault.at for fault in match.faults}
        for made, (state, move) in enumerate(match.steps()):
            if move is not None and made < out.get(seat := state.to_move, made + 1):
                view = state.view()
                seen, mask, index, *labels = next(rows)
                for row, whole in ((seen, encode(view)), (mask, action_mask(view))):
                    assert list(row) == [*whole, *[0] * (len(row) - len(whole))]
                if move not in view.legal_actions:  # the last dice end a turn, stop or not
                    move, respelt = type(move)(move.face, stop=True), respelt + 1
                assert decode(view, index) == move
                assert labels == [
                    match.bots[seat],
                    match.id,
                    match.places[seat],
                    match.division.name,
                ]
    assert respelt and next(rows, None) is None

    arena("export", contest.results, "--decisions", file, "--division", "perudo-3p")
    with np.load(file) as saved:
        assert set(saved["division"]) == {"perudo-3p"}
        assert saved["action_mask"].shape[1] == 2 + 6 * 15
    assert [path.name for path in file.parent.iterdir()] == ["moves.npz"]
    store = contest.results / "matches.sqlite"
    assert ".npz" in arena("export", contest.results, "--decisions", store, status=2).stderr
