"""The table printed at the start of a run: which bots were admitted or excluded, and why."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.match.seeds import seed_hash
from arena.store.records import Manifest
from arena.text import counted, printable


def print_admission(manifest: Manifest) -> None:
    """Print each bot's divisions, or the reason for its exclusion, to standard error."""
    console = Console(stderr=True, highlight=False, soft_wrap=False)
    table = Table(box=None, pad_edge=False, header_style="bold")
    for title in ("Bot", "", "Divisions, or the reason"):
        table.add_column(title, overflow="fold", max_width=28 if title == "Bot" else None)

    out = {(exclusion.bot, exclusion.division) for exclusion in manifest.excluded}
    admitted = 0
    for entrant in manifest.entrants:
        name = entrant.name
        plays = [
            d.name for d in manifest.divisions if name in d.entrants and (name, d.name) not in out
        ]
        admitted += bool(plays)
        if plays:
            table.add_row(_text(name), Text("in", "green"), _text(", ".join(plays)))
        elif not any(bot == name for bot, _ in out):
            table.add_row(
                _text(name), Text("out", "yellow"), "No division being played includes it."
            )
    for exclusion in manifest.excluded:
        where = f"{exclusion.division}: " if exclusion.division else ""
        table.add_row(_text(exclusion.bot), Text("out", "red"), _text(where + exclusion.reason))

    how = "confined by the kernel sandbox" if manifest.sandbox == "confined" else "not confined"
    console.print(_text(f"{manifest.name}: {counted(admitted, 'bot')} admitted, {how}."))
    if manifest.secret:
        console.print(f"The seed's hash: {seed_hash(manifest.seed)}", soft_wrap=True)
    console.print(table)
    for note in manifest.notes:
        console.print(_text(f"Note: {note}"))
    console.print()


def _text(words: str) -> Text:
    """Return the words as text that is safe for a terminal, and that rich won't read as markup."""
    return Text(printable(words))
