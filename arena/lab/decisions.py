"""Exporting a league's moves as numpy arrays to train on, without holding them all in memory."""

import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError, UsageError
from arena.files.writing import output_file
from arena.games import Action, State
from arena.games.encoding import action_mask, encode, index_of
from arena.match import Match
from arena.store.archive import Archive
from arena.store.match import StoredMatch
from arena.store.records import Division
from arena.text import did_you_mean, listing

Columns = dict[str, np.dtype[Any]]
"""The dtype of one row of each exported array, by name. A vector's dtype includes its length."""


class Decisions:
    """A training set with one row for each move that a bot chose in a league's stored matches.

    It covers one division, or all of them if `division` is None. Divisions differ in the length of
    their rows, so the shorter rows are padded with zeros.
    """

    def __init__(self, archive: Archive, division: str | None) -> None:
        names = [each.name for each in archive.manifest.divisions]
        if division is not None and division not in names:
            cure = did_you_mean(division, names) or f" It has {listing(names)}."
            raise UsageError(f"{archive.folder} has no division {division!r}.{cure}")
        self.divisions = [d for d in archive.manifest.divisions if division in (None, d.name)]
        self._archive = archive
        self.count = id_length = 0
        # Count the rows first, since each array's header holds its size and is written before it.
        for match in self._matches():
            self.count += sum(1 for _ in _choices(match)) if match.faults else len(match.moves)
            id_length = max(id_length, len(match.id))
        if not self.count:
            raise ArenaError(f"{archive.folder} has no rated move to export. Run the league first.")
        self._columns = _columns(self.divisions, id_length)

    def write(self, path: Path, written: Callable[[int], None]) -> None:
        """Write the arrays to an .npz file, which appears only once it is complete.

        `written` is called with the number of rows added for each match.
        """

        def blocks() -> Iterator[dict[str, NDArray[Any]]]:
            for match in self._matches():
                yield (block := _block(match, self._columns))
                written(len(block["action"]))

        with output_file(path) as file:
            _write_npz(file, path.parent, self._columns, self.count, blocks())

    def _matches(self) -> Iterator[StoredMatch]:
        return (match for match in self._archive.matches() if match.division in self.divisions)


def _columns(divisions: Sequence[Division], id_length: int) -> Columns:
    """Return the dtype of each array of the training set, wide enough for all these divisions."""
    views = [Match(*each.game_and_rules(), each.players, b"").view() for each in divisions]
    names = [name for division in divisions for name in division.entrants]
    return {
        "observation": np.dtype((np.float32, (max(len(encode(view)) for view in views),))),
        "action_mask": np.dtype((np.bool_, (max(len(action_mask(view)) for view in views),))),
        "action": np.dtype(np.int64),
        "bot": np.array(names).dtype,
        "match": np.dtype((np.str_, id_length)),
        "place": np.dtype(np.int64),
        "division": np.array([division.name for division in divisions]).dtype,
    }


def _choices(stored: StoredMatch) -> Iterator[tuple[State, Action]]:
    """Yield (state, move) for each move of a match, except those made for a forfeited seat."""
    for match, move in stored.replay():
        if move is not None and not match.has_forfeited(match.to_move):
            yield match.state, move


def _block(match: StoredMatch, columns: Columns) -> dict[str, NDArray[Any]]:
    """Return one match's training data: arrays by name, with a row for each move a bot chose."""
    block = {name: np.zeros(len(match.moves), kind) for name, kind in columns.items()}
    seats: list[int] = []
    for row, (state, move) in enumerate(_choices(match)):
        view = state.view()
        seen, mask = encode(view), action_mask(view)
        block["observation"][row, : len(seen)] = seen
        block["action_mask"][row, : len(mask)] = mask
        block["action"][row] = index_of(view, _as_listed(state, view, move))
        seats.append(view.seat)
    block = {name: array[: len(seats)] for name, array in block.items()}
    block["bot"][:] = [match.bots[seat] for seat in seats]
    block["place"][:] = [match.places[seat] for seat in seats]
    block["match"][:], block["division"][:] = match.id, match.division.name
    return block


def _as_listed(state: State, view: Any, move: Action) -> Action:
    """Return the move in `view.legal_actions` that has the same effect as `move`.

    A game may accept a move that is written differently from the one that it lists.
    """
    if move in view.legal_actions:
        return move

    def effect(action: Action) -> object:
        twin = state.copy()
        twin.apply(action)
        return twin.events, twin.places or twin.view()

    wanted = effect(move)
    listed: Action = next(each for each in view.legal_actions if effect(each) == wanted)
    return listed


def _write_npz(
    out: IO[bytes],
    scratch: Path,
    columns: Columns,
    rows: int,
    blocks: Iterator[dict[str, NDArray[Any]]],
) -> None:
    """Stream blocks of rows into an .npz archive.

    A zip is written one member at a time. So the first and largest array goes straight in, while
    the others wait in temporary files in `scratch`.
    """
    first, *others = columns
    with (
        zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as npz,
        ExitStack() as files,
    ):

        def member(name: str) -> IO[bytes]:
            kind, stream = columns[name], npz.open(f"{name}.npy", "w", force_zip64=True)
            header = {"descr": kind.base.str, "fortran_order": False, "shape": (rows, *kind.shape)}
            np.lib.format.write_array_header_1_0(stream, header)
            return stream

        waiting = {n: files.enter_context(tempfile.TemporaryFile(dir=scratch)) for n in others}
        with member(first) as stream:
            for block in blocks:
                for name, array in block.items():
                    waiting.get(name, stream).write(array.tobytes())
        for name, file in waiting.items():
            file.seek(0)
            with member(name) as stream:
                shutil.copyfileobj(file, stream)
