"""arena export"""

import sys

from arena.cli.commands import READERS
from arena.cli.options import Results, Round

AUDIENCE = READERS


def command(folder: Results, round: Round = None) -> None:
    """Print every match of the latest run as JSON Lines, in schedule order."""
    import json

    from arena.store.archive import open_archive

    # ASCII with escapes, so that no name can steer a terminal or depend on its encoding.
    encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
    with open_archive(folder, round) as archive:
        for match in archive.matches():
            sys.stdout.write(encode(match.exported()) + "\n")
    sys.stdout.flush()
