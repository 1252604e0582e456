"""Turning a check's findings into its five numbered steps, from loading to the sandbox."""

import re
from collections.abc import Collection, Sequence

from arena.hosting import audit
from arena.hosting.python_host import WARM_UP
from arena.kit.check.evidence import Findings
from arena.kit.check.report import CheckStep, Problem
from arena.match import Limits
from arena.plugins.tracebacks import REFUSED
from arena.text import counted, listing, shorten

LOADS, LEGAL, LIMITS, REPEATS, CONFINED = NAMES = (
    "Loads",
    "Plays legally",
    "Keeps within time and memory",
    "Repeats itself from the same seed",
    "Keeps to its sandbox",
)
_LINES_OF_OUTPUT = 12
# For each kind of fault: what the bot did, and the cure.
_FAULTS = {
    "error": ("raised an error", "Fix the error, so that the bot can handle this position."),
    "illegal": ("made an illegal move", "Return one of `view.legal_actions`."),
    "crash": ("crashed", "The bot's process must keep running until Arena ends it."),
    "timeout": ("ran out of time", "Do less work for each move, and do not sleep or wait."),
    "memory": ("ran out of memory", "Keep less in memory, and limit the size of any cache."),
}
# Each limit, its title in the report, and the share of it above which the bot gets a warning.
_MEASURES = (
    ("startup_seconds", "Start-up", 0.5),
    ("move_seconds", "Slowest move", 0.5),
    ("match_seconds", "Slowest match", 0.5),
    ("memory_mb", "Memory", 0.8),
)
# The limits that each kind of fault may have broken.
_BROKEN_BY = {"timeout": ("move_seconds", "match_seconds"), "memory": ("memory_mb",)}
_RESTARTED = (
    "Its process failed when it was given more than one match, and had to be loaded again {}. "
    "That is no fault, but loading counts as its time, so a ladder will rate it slowly."
)
_SHARE = "One process plays many matches. Keep state on `self`, and never end the process."
_SHARE_A_PROGRAM = (
    "One process plays many matches. Keep state under the request's `match`, and never exit."
)
_CAUSES = {
    "chance": (
        "Its moves differ even when all else is the same. Look for an unseeded generator (use "
        "`self.rng`), a search that stops by the clock, or a loop over a set of objects."
    ),
    "other matches": (
        "Its play depends on other matches, which share its process. Keep changing state on "
        "`self`, not in a global or a class attribute, and take random numbers from `self.rng`."
    ),
    None: "Take random numbers from `self.rng`, keep state on `self`, and do not read the clock.",
}
_SEED = "take random numbers from a generator that is seeded with the request's `seed`"
_AS_A_STARTER = "In a starter, use the bot's own fields and its `rng`."
_CAUSES_IN_A_PROGRAM = {
    "chance": (
        "Its moves differ even when all else is the same. Look for an unseeded generator (use the "
        "request's `seed`, as a starter's `rng` does), a search that stops by the clock, or a loop "
        "over a hash table."
    ),
    "other matches": (
        "Its play depends on other matches, which share its process. Keep changing state under the "
        f"request's `match`, not in a global, and {_SEED}. {_AS_A_STARTER}"
    ),
    None: f"Keep state under the request's `match`, do not read the clock, and {_SEED}.",
}
_FORBIDDEN = {
    audit.WRITES: "Keep the data in memory, write it under tempfile.gettempdir(), or print it.",
    audit.READS: "Submit a folder, with that file beside bot.py.",
    audit.SOCKETS: "Do without the network.",
    audit.PROCESSES: "Do the work in its own process.",
}
# Matches a call that the sandbox refused, in Arena's words for a Python bot or another runtime's.
_REFUSAL = re.compile(
    rf"{REFUSED}|operation not permitted|permission denied|\bE(PERM|ACCES)\b|(cannot|can't) fork"
    r"|AccessDenied",
    re.IGNORECASE,
)
# Matches a fault's detail that already says what to do, and so needs no general cure.
_HAS_A_CURE = re.compile(
    rf"{REFUSED}|\bflush\b|`exec\b|: (close them|start fewer|write less)"
    r"|Hand in the source|`command`|Look for an index"
)


def loads(evidence: Findings, *, program: bool) -> CheckStep:
    """Return the step that says whether the bot loads. `program` is true for a bot.yaml entry."""
    problems = [
        Problem(f"For {each.game}: " * bool(each.game) + each.reason, output=_end_of(each.output))
        for each in evidence.load_failures
    ]
    if problems:
        return CheckStep(LOADS, "failed", "", problems)
    summary = f"It plays {listing(evidence.games)}."
    if build := evidence.build:
        summary += f" It was built with {build.toolchain.description()}, in {build.seconds:.1f} s."
    elif program:
        summary += " Its program first runs in the next step."
    return CheckStep(LOADS, "passed", summary)


def plays_legally(evidence: Findings) -> CheckStep:
    """Return the section of the check's report on the bot's errors, illegal moves and crashes."""
    reached = {match.table.name for match in evidence.matches}
    played = f"{counted(len(evidence.matches), 'match', 'matches')} against house bots"
    missed = len(reached) < len(evidence.tables)
    where = f"{len(reached)} of {len(evidence.tables)} tables" if missed else _tables(evidence)
    summary = f"{played}, at {where}."
    if problems := _faults(evidence, ("error", "illegal", "crash")):
        return CheckStep(LEGAL, "failed", summary, problems)
    if evidence.matches and all(match.fault for match in evidence.matches):
        return CheckStep(LEGAL, "skipped", "It finished no match.")
    return CheckStep(LEGAL, "passed", summary)


def _tables(evidence: Findings) -> str:
    """Describe the game setups that the bot was tested in: by division name, or else by count."""
    return (
        list_tables([table.name for table in evidence.tables])
        if evidence.by_config
        else (f"{counted(len(evidence.tables), 'table')}: every size and preset")
    )


def keeps_limits(evidence: Findings, limits: Limits, *, program: bool) -> CheckStep:
    """Return the section of the check's report on the bot's peak time and memory against limits.

    This also clears each figure in `evidence.usage` whose limit a fault may have broken.
    """
    faults = _faults(evidence, _BROKEN_BY)
    kinds = {match.fault.kind for match in evidence.matches if match.fault}
    # A move that was cut short was never measured, so the peak of the other moves would mislead.
    unknown = {limit for kind in kinds for limit in _BROKEN_BY.get(kind, ())}
    lines, close = [], []
    for limit, title, share in _MEASURES:
        used, allowed = getattr(evidence.usage, limit), getattr(limits, limit)
        if limit in unknown:
            setattr(evidence.usage, limit, None)
        elif used is not None:
            lines.append(f"{title:<14}{_amount(limit, used):>9} of {_amount(limit, allowed)}")
            if used > share * allowed:
                close.append(f"{title.lower()} {used / allowed:.0%}")
    if faults:
        return CheckStep(LIMITS, "failed", "\n".join(lines), faults)
    problems = []
    if close:
        cure = "Leave more room: a league plays many more matches, perhaps on a slower machine."
        if close[-1].startswith("memory"):
            cure += (
                " The memory was measured over many matches at once. It is a fault only if a "
                "single match exceeds the limit."
            )
        problems.append(Problem(f"It is close to a limit: {listing(close)}.", cure=cure))
    if evidence.restarts:
        restarted = _RESTARTED.format(counted(evidence.restarts, "time"))
        problems.append(Problem(restarted, cure=_SHARE_A_PROGRAM if program else _SHARE))
    if problems:
        return CheckStep(LIMITS, "warning", "\n".join(lines), problems)
    return CheckStep(LIMITS, "passed" if evidence.matches else "skipped", "\n".join(lines))


def _amount(limit: str, value: float) -> str:
    """Format a value of the named limit with its unit: MB, ms or s."""
    if limit == "memory_mb":
        return f"{value:,.0f} MB"
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{round(value, 2):,g} s"


def repeats_itself(evidence: Findings, *, program: bool) -> CheckStep:
    """Return the step that warns if the bot played the same match two ways, or read the clock."""
    repeats, problems = evidence.repeats, []
    if found := repeats.departure:
        message = (
            f"In one match at {found.table} it first {found.first}, and then {found.second}. "
            "A league allows that, but cannot give the same results twice."
        )
        cures = _CAUSES_IN_A_PROGRAM if program else _CAUSES
        problems.append(Problem(message, found.position, cure=cures[repeats.cause]))
    if notice := evidence.noticed.get(audit.CLOCK):
        cure = "If its moves depend on the time, they will differ from one run to the next."
        problems.append(Problem(f"It {audit.CLOCK} ({notice.where}).", cure=cure))
    if problems:
        return CheckStep(REPEATS, "warning", "", problems)
    if not repeats.matches:
        no_time = any(not match.fault for match in evidence.matches)
        return CheckStep(REPEATS, "skipped", "There was no time to play a match again." * no_time)
    again = counted(repeats.matches, "match", "matches")
    return CheckStep(
        REPEATS, "passed", f"{again} went the same way in new processes and another order."
    )


def keeps_to_sandbox(evidence: Findings, *, program: bool, confined: bool) -> CheckStep:
    """Return the step that warns of anything the bot tried that a league's sandbox refuses."""
    problems = [
        Problem(_in_words(notice), cure=cure)
        for finding, cure in _FORBIDDEN.items()
        if (notice := evidence.noticed.get(finding))
    ]
    if not problems and (refusal := _first_refusal(evidence, program=program)):
        problems.append(Problem(f"It failed on a call that was refused: {refusal}"))
    if problems:
        return CheckStep(CONFINED, "warning", "", problems)
    if not evidence.matches:
        return CheckStep(CONFINED, "skipped")
    if not program:
        return CheckStep(CONFINED, "passed", "Nothing was seen that a sandbox would refuse.")
    if confined:
        return CheckStep(CONFINED, "passed", "It was played in the sandbox.")
    return CheckStep(CONFINED, "skipped", "A program can be checked only where there is a sandbox.")


def _in_words(notice: audit.Notice) -> str:
    path = f": {notice.path}" if notice.path else ""
    return f"It {notice.finding} ({notice.where}), which a league's sandbox refuses{path}."


def _first_refusal(evidence: Findings, *, program: bool) -> str | None:
    """Return the detail of the first failure that looks like a call the sandbox refused.

    The audit sees only some calls, and only in Python bots, so a failure may be the only sign.
    """
    # Loading runs none of a program's code, and a build's failure explains itself.
    failures = [] if program else [(each.reason, "") for each in evidence.load_failures]
    failures += ((m.fault.detail, m.fault.traceback) for m in evidence.matches if m.fault)
    return next((detail for detail, more in failures if _REFUSAL.search(f"{detail} {more}")), None)


def _faults(evidence: Findings, kinds: Collection[str]) -> list[Problem]:
    """Return a problem, with an example and a cure, for each of these fault kinds in each game."""
    problems = []
    for example, output in evidence.examples:
        fault, game = example.fault, example.table.game
        if fault is None or fault.kind not in kinds:
            continue
        matches = [match for match in evidence.matches if match.table.game == game]
        alike = [match for match in matches if match.fault and match.fault.kind == fault.kind]
        tables = list(dict.fromkeys(match.table.name for match in alike))
        did, cure = _FAULTS[fault.kind]
        if WARM_UP in fault.detail:
            cure = (
                "If some code is slow only on its first call, call it once at the top of the file. "
                "Otherwise, look for a loop that runs too long."
            )
        elif _HAS_A_CURE.search(fault.detail):
            cure = ""
        elif fault.kind == "crash" and "Its output ended:" in fault.detail:
            cure = "Fix the error that its output shows."
        message = (
            f"It {did} in {len(alike):,} of {counted(len(matches), 'match', 'matches')} of {game}, "
            f"at {list_tables(tables)}.\nIn seat {fault.seat} at {tables[0]}: {fault.detail}"
        )
        printed = "" if fault.traceback.endswith(output[-200:].strip()) else _end_of(output)
        problems.append(Problem(message, fault.view, fault.traceback, printed, cure))
    return problems


def _end_of(output: str) -> str:
    return "\n".join(shorten(line, 200) for line in output.split("\n")[-_LINES_OF_OUTPUT:])


def list_tables(tables: Sequence[str]) -> str:
    """List table names in words. With more than four, name three and count the rest."""
    return listing(tables if len(tables) <= 4 else [*tables[:3], f"{len(tables) - 3} more tables"])
