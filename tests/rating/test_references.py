"""The fit and its errors against published tables, statsmodels and numeric derivatives."""

import csv
import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import approx_fprime
from scipy.special import expit, logit
from scipy.stats import t as student

from arena.rating import overall, rate
from arena.rating._covariance import scatter
from arena.rating._fit import difference_variances, fit, win_chances
from arena.rating._overall import _expected_scores
from arena.rating._pairs import count_points, pair_weight
from tests.rating.leagues import ELO, League, cyclic, duels, gauntlet, round_robin

# statsmodels warns of any weights in a sandwich. Ours are one constant, which cancels.
pytestmark = pytest.mark.filterwarnings("ignore:cov_type not fully supported")

PUBLISHED = Path(__file__).parent / "published"
FIVE = [-80, -30, 0, 40, 120]
LEAGUES = {
    "two seats": League(FIVE, round_robin(5, 2, 60), shared_luck=0.6),
    "four seats with ties": League(FIVE, round_robin(5, 4, 40), tie_width=1.5),
    "wins with ties": League(FIVE, round_robin(5, 4, 40), tie_width=1.5, score="wins"),
    "sampled line-ups": League(FIVE, cyclic(5, 3, bases=60, deals=3), neighbour_effect=0.5),
    "gauntlet": League(FIVE, gauntlet(2, 3, 2, 100), 0.6, luck_follows="bot"),
}
each_league = pytest.mark.parametrize("league", LEAGUES.values(), ids=LEAGUES)


def rows_of(name):
    return list(csv.DictReader((PUBLISHED / name).read_text(encoding="utf-8").splitlines()))


def published(name):
    """An example's results, and its published abilities and standard errors."""
    table = rows_of(f"{name}-published.csv")
    number = {row["name"]: index for index, row in enumerate(table)}
    records = {
        (number[row["a"]], number[row["b"]]): (int(row["a_wins"]), int(row["b_wins"]))
        for row in rows_of(f"{name}-wins.csv")
    }
    figures = np.array([(row["published_ability"], row["published_se"]) for row in table], float)
    return duels(len(table), records), *figures.T


def clustered_glm(results):
    """Logistic regression with a row for each pair in each match, and bot 0 as the baseline."""
    seats, rows = results.seats, []
    weight = 2 / seats if results.score == "wins" else 3 / (seats + 1)
    for table, deal, cluster in zip(results.tables, results.places, results.clusters, strict=True):
        for places in deal.tolist():
            for one, other in itertools.combinations(range(seats), 2):
                if results.score == "places" or 1 in (places[one], places[other]):
                    lead = np.sign(places[other] - places[one])
                    rows.append((table[one], table[other], 1 + lead, cluster))
    first, second, half_points, groups = np.array(rows).T
    design = (np.eye(results.bots)[first] - np.eye(results.bots)[second])[:, 1:]
    model = sm.GLM(
        half_points / 2, design, sm.families.Binomial(), var_weights=np.full(len(rows), weight)
    )
    return model.fit(cov_type="cluster", cov_kwds={"groups": groups, "use_correction": False})


@pytest.mark.parametrize(("name", "rounding"), [("baseball", 6e-5), ("citations", 1e-6)])
def test_without_the_prior_the_fit_gives_the_published_table(name, rounding):
    results, abilities, errors = published(name)
    fitted = fit(count_points(results), prior_matches=0)
    assert fitted.strengths - fitted.strengths[0] == pytest.approx(abilities, abs=rounding)
    variances = difference_variances(fitted.inverse_information)[0]
    assert np.sqrt(variances) == pytest.approx(errors, abs=rounding)


@pytest.mark.parametrize("name", ["baseball", "citations"])
def test_the_prior_moves_published_abilities_by_a_fraction_of_their_error(name):
    results, abilities, errors = published(name)
    elos = np.array([line.elo for line in rate(results, anchor=0).bots])
    assert np.all(np.abs((elos - 1500) / ELO - abilities) <= errors / 5)


@each_league
def test_the_plain_sandwich_equals_statsmodels(league):
    results = league.play(np.random.default_rng(1))
    expected = clustered_glm(results)
    fitted = fit(pair_weight(results) * count_points(results), prior_matches=0)
    bread = (np.eye(5)[1:] - np.eye(5)[0]) @ fitted.inverse_information
    sandwich = bread @ scatter(results, win_chances(fitted.strengths)).residuals @ bread.T
    assert fitted.strengths[1:] - fitted.strengths[0] == pytest.approx(expected.params, abs=1e-7)
    assert sandwich == pytest.approx(expected.cov_params(), rel=1e-5)


@each_league
def test_with_many_clusters_the_published_intervals_are_close_to_statsmodels(league):
    results = league.play(np.random.default_rng(2))
    expected = 1500 + ELO * clustered_glm(results).conf_int()
    found = np.array([(line.low, line.high) for line in rate(results, anchor=0).bots[1:]])
    assert np.all(np.abs(found - expected) < 0.05 * np.diff(expected))


def test_a_level_record_gives_the_interval_worked_by_hand():
    # 10-10 and one drawn match: the information is 21/4. Each match is off by ½, the floor
    # adds 2, and the fit hides 20 × (¼)² × 4/21.
    variance = (20 / 4 + 2 + 20 / 16 * 4 / 21) / (21 / 4) ** 2
    width = ELO * student.ppf(0.975, 19) * np.sqrt(20 / 19 * variance)
    gap = rate(duels(2, {(0, 1): (10, 10)})).difference(0, 1)
    assert (gap.low, gap.elo, gap.high) == pytest.approx((-width, 0, width))


def test_a_duel_is_rated_by_its_odds_with_one_drawn_match_added():
    gap = rate(duels(2, {(0, 1): (30, 10)})).difference(0, 1)
    assert gap.elo == pytest.approx(400 * np.log10(30.5 / 10.5))


@pytest.mark.parametrize("seed", range(5))
def test_the_fit_is_the_peak_of_the_likelihood_and_the_information_is_its_curvature(seed):
    rng = np.random.default_rng(seed)
    wins = rng.integers(1, 30, (6, 6)) * (rng.random((6, 6)) < 0.7) * (1.0 - np.eye(6))
    played = wins + wins.T
    totals = played.sum(axis=1)
    padded = wins + (played / totals[:, None] + played / totals) / 4

    def likelihood(strengths):
        return (padded * np.log(expit(np.subtract.outer(strengths, strengths)))).sum()

    def slope(strengths):
        steps = 1e-4 * np.eye(6)
        return (
            np.array([likelihood(strengths + h) - likelihood(strengths - h) for h in steps]) / 2e-4
        )

    fitted = fit(wins)
    assert slope(fitted.strengths) == pytest.approx(0, abs=1e-5)
    curvature = approx_fprime(fitted.strengths, slope, 1e-4)
    assert np.linalg.pinv(fitted.inverse_information, 1e-9) == pytest.approx(-curvature, abs=5e-3)


def test_the_overall_variance_follows_the_numeric_jacobian():
    evidence = rate(LEAGUES["two seats"].play(np.random.default_rng(3))).evidence
    bots = np.array([4, 0, 2])

    def scores(strengths):
        return (expit(np.subtract.outer(strengths[bots], strengths[bots])).sum(axis=1) - 0.5) / 2

    jacobian = approx_fprime(evidence.fitted.strengths, scores, 1e-7)
    found, variances = _expected_scores(evidence, bots)
    assert found == pytest.approx(scores(evidence.fitted.strengths))
    expected = np.diag(jacobian @ evidence.covariance @ jacobian.T)
    assert variances == pytest.approx(np.array([expected, expected]), 1e-4)


def test_the_overall_score_of_one_duel_is_its_gap_as_a_chance():
    league = replace(LEAGUES["two seats"], elos=[90, 0], schedule=round_robin(2, 2, 50))
    ratings = rate(league.play(np.random.default_rng(4)))
    gap, line = ratings.difference(0, 1), overall([(ratings, [0, 1])], 2)[0]
    as_elo = ELO * logit([line.low, line.score, line.high])
    assert as_elo == pytest.approx([gap.low, gap.elo, gap.high])
