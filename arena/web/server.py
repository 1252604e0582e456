"""Starting the contest site on the waitress web server."""

import ipaddress
import json
import logging
import shlex
import socket
import sqlite3
import tempfile
from collections.abc import Callable
from typing import Any, cast
from urllib.parse import urlsplit

from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask
from waitress.utilities import RequestEntityTooLarge

from arena.errors import ArenaError
from arena.store.writer import locked
from arena.web.invitations import URL_SETTING
from arena.web.pages import make_app
from arena.web.pages.uploading import MOST_REQUEST_BYTES, TOO_LARGE
from arena.web.records.accounts import ORGANISER
from arena.web.setup import SiteSetup
from arena.web.site import Site, check_safe
from arena.web.urls import link

_THREADS = 12
_MOST_CONNECTIONS = 500
_WRITTEN_SEED = (
    "{} sets `seed`, so anyone who sees or guesses that seed knows the final's dice. "
    "For a real contest, remove `seed`."
)


class _Refusal(ErrorTask):
    """A waitress error response that reports an oversized upload in the API's JSON form.

    waitress rejects such a request from its Content-Length header, before Flask sees it.
    """

    def execute(self) -> None:
        error = cast(Any, self.request).error
        if isinstance(error, RequestEntityTooLarge):
            body = json.dumps({"error": TOO_LARGE}).encode()
            headers = [("Content-Type", "application/json")]
            error.to_response = lambda _: ("413 Request Entity Too Large", headers, body)  # type: ignore[method-assign,assignment,misc]
        super().execute()


class _Channel(HTTPChannel):
    error_task_class = _Refusal


def serve(
    setup: SiteSetup, host: str, port: int, url: str | None, say: Callable[[str], None]
) -> None:
    """Serve a contest until interrupted. `url` is its public address behind a local proxy."""
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        check_safe(setup, loopback=ipaddress.ip_address(address).is_loopback and not url)
        site = Site(setup, say, url)
        with locked(setup.site):
            tempfile.tempdir = str(setup.scratch.resolve())  # /tmp may be in memory
            logging.getLogger("waitress.queue").setLevel(logging.ERROR)
            app = make_app(site)
            # Fill the start page's caches now, or many first visitors would each do it at once.
            app.test_client().get("/")
            server: Any = create_server(
                app,
                sockets=[listener],
                threads=_THREADS,
                connection_limit=_MOST_CONNECTIONS,
                channel_timeout=30,
                asyncore_use_poll=True,
                max_request_body_size=MOST_REQUEST_BYTES,
                ident="Arena",
                **(_behind_proxy(url) if url else {}),
            )
            server.channel_class = _Channel
            site.start()
            _announce(site, url or _own_url(address, port), say)
            server.run()


def _listen(host: str, port: int) -> socket.socket:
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
    if league.seed is not None:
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
    where = shlex.join([str(league.path), "--out", str(site.setup.folder)])
    say(
        "If you had an organiser's link before, it still works. "
        f"To revoke old links: arena invite {where} --organiser --replace"
    )
    return say(f"Everything is kept in {site.setup.folder}. Ctrl-C stops it, and loses nothing.")
