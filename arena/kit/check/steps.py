"""The numbered steps of a check, in the order in which things go wrong."""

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
_FAULTS = {
    "error": ("raised an error", "Mend it, so that it copes with this position."),
    "illegal": ("made an illegal move", "Return one of `view.legal_actions`."),
    "crash": ("crashed", "Its process must keep running until it is ended."),
    "timeout": ("ran out of time", "Do less for each move, and neither sleep nor wait."),
    "memory": ("ran out of memory", "Keep less, and put a bound on any cache."),
}
# Each limit, what is said of it, and the share of it that earns a warning.
_MEASURES = (
    ("startup_seconds", "Start-up", 0.5),
    ("move_seconds", "Slowest move", 0.5),
    ("match_seconds", "Slowest match", 0.5),
    ("memory_mb", "Memory", 0.8),
)
_BROKEN_BY = {"timeout": ("move_seconds", "match_seconds"), "memory": ("memory_mb",)}
_CAUSES = {
    "chance": (
        "It differs even when all else is the same. Look for an unseeded generator (use "
        "`self.rng`), a search that stops by the clock, or a loop over a set of objects."
    ),
    "other matches": (
        "What it does depends on other matches, which share its process. Keep what changes on "
        "`self`, not in a global or a class attribute, and draw from `self.rng`."
    ),
    None: "Draw from `self.rng`, keep what changes on `self`, and do not read the clock.",
}
_FORBIDDEN = {
    audit.WRITES: "Keep it in memory, write it under tempfile.gettempdir(), or print it.",
    audit.READS: "Submit a folder, with that file beside bot.py.",
    audit.SOCKETS: "Do without the network.",
    audit.PROCESSES: "Do the work in its own process.",
}
# As Arena words a refusal for a Python bot, and as other runtimes do.
_REFUSAL = re.compile(
    rf"{REFUSED}|operation not permitted|permission denied|\bE(PERM|ACCES)\b|(cannot|can't) fork"
    r"|AccessDenied",
    re.IGNORECASE,
)
_HAS_A_CURE = re.compile(rf"{REFUSED}|\bflush\b|`exec\b|: (close them|start fewer|write less)")


def loads(evidence: Findings, *, program: bool) -> CheckStep:
    problems = [
        Problem(f"For {each.game}: " * bool(each.game) + each.reason, output=_end_of(each.output))
        for each in evidence.load_failures
    ]
    if problems:
        return CheckStep(LOADS, "failed", "", problems)
    untried = " Its program first runs in the next step." * program
    return CheckStep(LOADS, "passed", f"It plays {listing(evidence.games)}.{untried}")


def plays_legally(evidence: Findings) -> CheckStep:
    reached = {match.table.name for match in evidence.matches}
    played = f"{counted(len(evidence.matches), 'match', 'matches')} against house bots"
    missed = [table.name for table in evidence.tables if table.name not in reached]
    where = f"{len(reached)} of {len(evidence.tables)} tables" if missed else _tables(evidence)
    summary = f"{played}, at {where}."
    if problems := _faults(evidence, ("error", "illegal", "crash")):
        return CheckStep(LEGAL, "failed", summary, problems)
    if evidence.matches and all(match.fault for match in evidence.matches):
        return CheckStep(LEGAL, "skipped", "It finished no match.")
    if missed:
        problem = Problem(
            f"The check ran out of time before {some(missed)}.",
            cure="To reach them, raise --seconds.",
        )
        return CheckStep(LEGAL, "warning", summary, [problem])
    return CheckStep(LEGAL, "passed", summary)


def _tables(evidence: Findings) -> str:
    return (
        some([table.name for table in evidence.tables])
        if evidence.by_config
        else (f"{counted(len(evidence.tables), 'table')}: every size and preset")
    )


def keeps_limits(evidence: Findings, limits: Limits) -> CheckStep:
    faults = _faults(evidence, _BROKEN_BY)
    kinds = {match.fault.kind for match in evidence.matches if match.fault}
    # A move that was cut short has no measure, so the rest would give a false picture.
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
    if close:
        cure = "Leave more room: a league plays many more matches, perhaps on a slower machine."
        if close[-1].startswith("memory"):
            cure += " The memory is that of many matches at once, but only one's can be a fault."
        problem = Problem(f"It is close to a limit: {listing(close)}.", cure=cure)
        return CheckStep(LIMITS, "warning", "\n".join(lines), [problem])
    return CheckStep(LIMITS, "passed" if evidence.matches else "skipped", "\n".join(lines))


def _amount(limit: str, value: float) -> str:
    if limit == "memory_mb":
        return f"{value:,.0f} MB"
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{round(value, 2):,g} s"


def repeats_itself(evidence: Findings) -> CheckStep:
    repeats, problems = evidence.repeats, []
    if found := repeats.departure:
        message = (
            f"In one match at {found.table} it first {found.first}, and then {found.second}. "
            "A league allows that, but cannot give the same results twice."
        )
        problems.append(Problem(message, found.position, cure=_CAUSES[repeats.cause]))
    if notice := evidence.noticed.get(audit.CLOCK):
        cure = "If its moves depend on the time, they will differ from one run to the next."
        problems.append(Problem(f"It {audit.CLOCK} ({notice.where}).", cure=cure))
    if problems:
        return CheckStep(REPEATS, "warning", "", problems)
    if not repeats.matches:
        return CheckStep(REPEATS, "skipped")
    again = counted(repeats.matches, "match", "matches")
    return CheckStep(
        REPEATS, "passed", f"{again} went the same way in new processes and another order."
    )


def keeps_to_sandbox(evidence: Findings, *, program: bool, confined: bool) -> CheckStep:
    problems = [
        Problem(_in_words(notice), cure=cure)
        for finding, cure in _FORBIDDEN.items()
        if (notice := evidence.noticed.get(finding))
    ]
    if not problems and (refusal := _first_refusal(evidence)):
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


def _first_refusal(evidence: Findings) -> str | None:
    """The audit sees only some calls, and only Python's. A failure may tell of another."""
    failures = [(each.reason, "") for each in evidence.load_failures]
    failures += ((m.fault.detail, m.fault.traceback) for m in evidence.matches if m.fault)
    return next((detail for detail, more in failures if _REFUSAL.search(f"{detail} {more}")), None)


def _faults(evidence: Findings, kinds: Collection[str]) -> list[Problem]:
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
                "Call any such code once at the top of the file. If there is none, find the loop."
            )
        elif _HAS_A_CURE.search(fault.detail):
            cure = ""
        message = (
            f"It {did} in {len(alike):,} of {counted(len(matches), 'match', 'matches')} of {game}, "
            f"at {some(tables)}.\nIn seat {fault.seat} at {tables[0]}: {fault.detail}"
        )
        printed = "" if fault.traceback.endswith(output[-200:].strip()) else _end_of(output)
        problems.append(Problem(message, fault.view, fault.traceback, printed, cure))
    return problems


def _end_of(output: str) -> str:
    return "\n".join(shorten(line, 200) for line in output.split("\n")[-_LINES_OF_OUTPUT:])


def some(tables: Sequence[str]) -> str:
    return listing(tables if len(tables) <= 4 else [*tables[:3], f"{len(tables) - 3} more tables"])
