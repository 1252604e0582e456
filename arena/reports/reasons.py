"""Finding the public part of a reason for exclusion in an old store, which has only its text.

That text may quote the entry's code or file names. It is shown only if it starts like one of the
sentences that Arena then wrote, and without the quotations. Any other reason is withheld.
"""

import re

from arena.plugins.entrant import REST_WITHHELD, WITHHELD
from arena.plugins.tracebacks import is_built_in_exception, public_summary
from arena.submissions.files import without_file_names

_BEFORE_A_FAULT = re.compile(
    r"It faulted in all [\d,]+ qualifying matches \(\w+\)\. "
    r"|It had more than [\d,]+ strikes? \([a-z, ]+\)\. The last: "
)
# How Arena's own reasons start. Each captured group is text from the entry, and is left out.
_OPENINGS = [
    re.compile(opening, re.DOTALL)
    for opening in (
        r"It (?:has|is|used|needed|slept|started|wrote to) ",
        r"Its (?:process|only code|module|entry point|bot\.yaml needs) ",
        r"The (?:zip|link|path|notebook) |More than \d|No file was |Windows cannot ",
        r"['\"].*?['\"] (?:is|does not|cannot) ",
        r"It returned the class (.*)\. Add brackets",
        r"It returned (.*), which is not a move",
        r"Its bot\.yaml runs (.*), which is missing",
        r"arena_bots\(\) returned (.*)\. Return a list",
        r"arena_bots\(\) lists a (.*) object\.",
        r"arena_bots\(\) in (.*) is not marked\.",
        r"(\w+\(\) in .*) is not a hook",
        r"(\w+) does not extend arena\.Bot\. Write `class (\w+)",
        r"(\w+) (?:cannot move|names no game)\.",
        r"(\w+) and (\w+) both play",
        r"(\w+) plays an unknown game ",
        r"bot\.yaml:\d+: (.*)",
    )
]
_EXCEPTION = re.compile(r"(\w+)(?: in |: |\. |$)")
_PLACE_IN_CODE = re.compile(r" It was in .*", re.DOTALL)


def public_reason(reason: str, bot: str) -> str:
    """Return the reason for a bot's exclusion as shared reports show it, with nothing private."""
    if start := _BEFORE_A_FAULT.match(reason):
        return start[0] + (_own_words(reason[start.end() :], bot) or REST_WITHHELD)
    return _own_words(reason, bot) or WITHHELD


def _own_words(text: str, bot: str) -> str | None:
    """Return only Arena's own words from a reason, or None if the reason is not recognised."""
    if text.startswith("Wrong parameters for "):
        return f"It does not take the `params` that it was given. {REST_WITHHELD}"
    for opening in _OPENINGS:
        if found := opening.match(text):
            for group in range(opening.groups, 0, -1):
                text = f"{text[: found.start(group)]}…{text[found.end(group) :]}"
            return without_file_names(_PLACE_IN_CODE.sub("", text), bot)
    raised = _EXCEPTION.match(text)
    if raised and (is_built_in_exception(raised[1]) or raised[0].endswith(" in ")):
        return public_summary(text)
    return None
