"""The text and JSON that `arena tune` prints, and that its page shows."""

import json

from arena.kit.compare import words
from arena.lab.tuning.run import Tuned
from arena.lab.tuning.setup import TuningSetup
from arena.lab.tuning.space import written
from arena.text import counted, listing, printable

_SWEEP = 0.03  # a score this close to 0 or 1 means that nearly every match was lost or won


def opponents(setup: TuningSetup) -> str:
    """List the names of the tuning's opponents in words, each once."""
    return listing(dict.fromkeys(setup.labels.values()))


def opening(setup: TuningSetup, seed: str) -> list[str]:
    """Return the lines that announce a tuning: the bot, opponents, table, seed and search space."""
    table = words.table_in_words(setup.matchup.table)
    lines = [f"Tuning {setup.name} against {opponents(setup)} at {table}. Seed {seed}."]
    return [printable(line) for line in (*lines, *(f"  {k}: {v}" for k, v in setup.space.items()))]


def headline(tuned: Tuned) -> str:
    """Return the sentence that says whether the winner beat the untuned bot in the retest."""
    gain = tuned.retest.estimate
    start = "the starting params" if tuned.setup.start.params else "the untuned bot"
    best = f"the best of {counted(len(tuned.candidates), 'candidate')}"
    if gain.low is not None and gain.low > 0:
        return f"Better: {best} is stronger than {start}."
    if gain.high is not None and gain.high < 0:
        return f"Worse: {best} against {opponents(tuned.setup)} loses to {start}."
    return f"No gain shown: {best} may be no stronger than {start}."


def evidence(tuned: Tuned) -> str:
    """Return the sentence that gives the winner's lead over the untuned bot in the retest."""
    matches = counted(tuned.retest.matches, "match", "matches")
    gap = words.gap(tuned.retest.estimate)
    return f"Head to head with the untuned bot, in {matches} on fresh dice, {gap}."


def to_paste(tuned: Tuned) -> str:
    """Return the winning params as a `params:` line to paste into a config."""
    return "params: {" + ", ".join(f"{k}: {written(v)}" for k, v in tuned.params.items()) + "}"


def remarks(tuned: Tuned) -> list[str]:
    """Return any warnings and advice: about faults, a gain not shown, or mismatched opponents."""
    lines = words.faults(tuned.setup.retest(tuned.params), tuned.retest)
    if faulted := [each for each in tuned.candidates if each.trouble]:
        lines.append(
            f"{counted(len(faulted), 'candidate')} faulted. One was {written(faulted[0].params)}. "
            f"{faulted[0].trouble}"
        )
    if (low := tuned.retest.estimate.low) is None or low <= 0:
        lines.append(
            "So keep the params that you have, or search again with more --matches. "
            "The best candidate's params are shown only for reference."
        )
    if not _SWEEP < (score := tuned.candidates[0].score) < 1 - _SWEEP:
        lines.append(
            f"The best candidate {'lost' if score < 0.5 else 'won'} nearly every match against "
            f"{opponents(tuned.setup)}, so the search had little to go on. "
            "Choose a closer opponent with --against."
        )
    return list(map(printable, lines))


def conclusion(tuned: Tuned) -> list[str]:
    """Return all the lines printed at the end of a tuning."""
    lines = [headline(tuned), evidence(tuned), *remarks(tuned), "", to_paste(tuned), ""]
    return list(map(printable, lines))


def as_json(tuned: Tuned) -> str:
    """Return the winning params, their lead, the match count and the seed as JSON."""
    gain = words.lead_as_data(tuned.retest.estimate)
    return json.dumps(
        {"params": tuned.params, "matches": tuned.matches, **gain, "seed": tuned.seed}
    )
