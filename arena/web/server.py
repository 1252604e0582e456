"""Starting the contest site on the waitress web server."""

import ipaddress
import shlex
import socket
import sqlite3
import tempfile
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from waitress.server import create_server

from arena.contest.invitations import URL_SETTING
from arena.contest.records.accounts import ORGANISER
from arena.contest.served import Contest
from arena.contest.urls import link
from arena.errors import ArenaError
from arena.hosting.process import allow_open_files
from arena.web.connections import Connection, UploadsFirst
from arena.web.pages import make_app
from arena.web.pages.uploading import MOST_REQUEST_BYTES
from arena.web.site import Site

_THREADS = 12
_MOST_CONNECTIONS = 4000
_OTHER_FILES = 200
_WRITTEN_SEED = (
    "{} sets `seed`, so anyone who sees or guesses that seed knows the final's dice. "
    "For a real contest, remove `seed`."
)


def serve(
    contest: Contest, listener: socket.socket, url: str | None, say: Callable[[str], None]
) -> None:
    """Serve a contest until interrupted. `url` is its public address behind a local proxy."""
    tempfile.tempdir = str(contest.setup.scratch.resolve())  # /tmp may be in memory
    app = make_app(site := Site(contest, say, url))
    # Fill the start page's caches now, or many first visitors would each do it at once.
    app.test_client().get("/")
    threads = UploadsFirst()
    threads.set_thread_count(_THREADS)
    files = allow_open_files(_MOST_CONNECTIONS + _OTHER_FILES)
    server: Any = create_server(
        app,
        sockets=[listener],
        _dispatcher=threads,
        connection_limit=min(_MOST_CONNECTIONS, files - _OTHER_FILES),
        backlog=_MOST_CONNECTIONS,
        channel_timeout=30,
        asyncore_use_poll=True,
        max_request_body_size=MOST_REQUEST_BYTES,
        ident="Arena",
        **(_behind_proxy(url) if url else {}),
    )
    server.channel_class = Connection
    site.start()
    _announce(site, url or _own_url(*listener.getsockname()[:2]), say)
    server.run()


def is_loopback(listener: socket.socket) -> bool:
    """Return whether only this machine can connect to a listening socket."""
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        raise ArenaError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --port or --host."
        ) from None


def _behind_proxy(url: str) -> dict[str, Any]:
    parts = urlsplit(url)
    return {
        "url_scheme": parts.scheme,
        "url_prefix": parts.path,
        "trusted_proxy": "127.0.0.1",
        "trusted_proxy_headers": {"x-forwarded-for"},
    }


def _own_url(address: str, port: int) -> str:
    if ipaddress.ip_address(address).is_unspecified:
        address = socket.gethostname()
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def _announce(site: Site, url: str, say: Callable[[str], None]) -> None:
    """Print the site's address, a new link for the organiser, and any safety warnings."""
    records, league = site.records, site.league
    if not records.rounds.now().current.secret:
        say(_WRITTEN_SEED.format(league.path))
    if league.sandbox == "off":
        say("No sandbox: whoever can upload here can run anything on this machine.")
    print(f"The site:             {url}/", flush=True)
    try:
        records.database.set(URL_SETTING, url)
        token = records.accounts.new_token(ORGANISER)
    except sqlite3.Error as error:  # on a full disk the pages can still be read
        return say(f"No new link for the organiser, but the earlier ones work: {error}.")
    print(f"The organiser's link: {link(url, token)}", flush=True)
    where = shlex.join([str(league.path), "--out", str(site.contest.setup.folder)])
    say(
        "If you had an organiser's link before, it still works. "
        f"To revoke old links: arena invite {where} --organiser --replace"
    )
    return say(
        f"Everything is kept in {site.contest.setup.folder}. Ctrl-C stops it, and loses nothing."
    )
