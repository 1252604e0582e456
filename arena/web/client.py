"""The HTTP client with which `arena submit` uploads a bot and waits for the verdict."""

import http.client
import io
import ipaddress
import json
import secrets
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

from arena.errors import ArenaError, UsageError
from arena.submissions.files import UnusableSubmission
from arena.submissions.folders import read_file, read_folder
from arena.submissions.layout import ENTRY_SUFFIXES
from arena.submissions.zips import write_zip
from arena.text import printable, shorten

_POLL_SECONDS = 0.5
_LONGEST_OUTAGE = 120
_PATIENCE = 120
"""The seconds to wait for the server, while no data is moving."""
_SLOWEST_BYTES_A_SECOND = 10_000
_MOST_BUFFERED = 4 << 20
_API = "/api/versions"


class _Unreachable(ArenaError):
    """The server could not be reached or had an error of its own, so a retry may work."""


class _NoRedirect(urllib.request.HTTPRedirectHandler):
    """A handler that refuses redirects, since urllib would send the token to the new address."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def packed(bot: str) -> tuple[str, bytes]:
    """Return the file name and bytes to upload for a bot: a file unchanged, or a folder zipped.

    `bot` is a path, or the name of a bot in bots/.
    """
    spellings = bot, f"bots/{bot}", *(f"bots/{bot}{ending}" for ending in ENTRY_SUFFIXES)
    path = next(filter(Path.exists, map(Path, spellings)), None)
    if path is None or not bot:
        raise UsageError(f"There is no file or folder {bot!r}. Give the path of your bot.")
    try:
        if not path.is_dir():
            return path.name, read_file(path, path.name).data
        return f"{path.resolve().name}.zip", write_zip(read_folder(path, set()))
    except UnusableSubmission as reason:
        raise ArenaError(f"{path} was not sent: {reason}") from None


def _is_loopback(host: str) -> bool:
    """Return whether a host name means this machine."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def _moved(url: str, location: str) -> ArenaError:
    """Return the error for a redirect. It is not followed, since the token would go with it."""
    try:
        target = printable(shorten(urljoin(url + _API, location), 300))
    except ValueError:
        target = "an address that cannot be read"
    if target.endswith(_API):
        new = target.removesuffix(_API)
        return ArenaError(f"{url} has moved to {new}. If you trust that address, use: --to {new}")
    return ArenaError(f"{url} redirects to {target}. Ask the organiser for the site's address.")


class Client:
    """A contestant's connection to the upload API of a served contest."""

    def __init__(self, url: str, token: str) -> None:
        self._url, self._token = url, token
        # A proxy cannot reach this machine's loopback address, and must not see its token.
        proxies: dict[str, str] | None = {} if _is_loopback(urlsplit(url).hostname or "") else None
        self._opener = urllib.request.build_opener(
            _NoRedirect, urllib.request.ProxyHandler(proxies)
        )

    def upload(self, filename: str, content: bytes) -> int:
        """Upload a bot, and return the version number that the server assigned."""
        self._ask(None, {})  # a server that refuses a large upload may hang up without saying why
        boundary = secrets.token_hex(16)
        name = "".join(c if c.isprintable() and c not in '"\\' else "_" for c in filename)
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="{name}"'
        body = f"{head}\r\n\r\n".encode() + content + f"\r\n--{boundary}--\r\n".encode()
        kind = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        return int(self._ask(body, kind)["version"])

    def verdict(self, number: int, say: Callable[[str], None]) -> dict[str, Any]:
        """Wait until a version is accepted or rejected, and return the API's record of it.

        Progress is reported through `say`. The wait survives a server outage of up to two minutes.
        """
        said, heard = "", time.monotonic()
        while True:
            try:
                version: dict[str, Any] = self._ask(None, {})[number - 1]
            except _Unreachable as error:
                if time.monotonic() > heard + _LONGEST_OUTAGE:
                    raise ArenaError(
                        f"{error} Version {number} was uploaded: do not send it again."
                    ) from None
            else:
                if version["status"] in ("accepted", "rejected"):
                    return version
                place, heard = version.get("place"), time.monotonic()
                state = f"number {place} in the queue" if place else "being checked"
                if state != said:
                    say(f"Version {number} is {(said := state)}.")
            time.sleep(_POLL_SECONDS)

    def _ask(self, body: bytes | None, headers: dict[str, str]) -> Any:
        """POST `body` to /api/versions, or GET if it is None, and return the parsed JSON reply."""
        headers = headers | {"Authorization": f"Bearer {self._token}"}
        # Sent from a stream, the body goes in blocks, and each block has the whole timeout. The
        # wait for the reply is longer, since the system is then still emptying its buffer.
        stream, seconds = None, float(_PATIENCE)
        if body is not None:
            stream, headers["Content-Length"] = io.BytesIO(body), str(len(body))
            seconds += min(len(body), _MOST_BUFFERED) / _SLOWEST_BYTES_A_SECOND
        request = urllib.request.Request(self._url + _API, stream, headers)
        not_arena = f"{self._url} does not look like an Arena contest. Check the address."
        try:
            with self._opener.open(request, timeout=seconds) as answer:
                return json.load(answer)
        except urllib.error.HTTPError as refusal:
            if 300 <= refusal.code < 400 and refusal.headers["Location"]:
                raise _moved(self._url, refusal.headers["Location"]) from None
            kind = _Unreachable if refusal.code >= 500 else ArenaError
            try:
                raise kind(json.load(refusal)["error"]) from None
            except (ValueError, KeyError, TypeError):
                raise kind(f"{not_arena} It said: {refusal.code} {refusal.reason}.") from None
        except (OSError, http.client.HTTPException) as error:
            why = getattr(error, "reason", error)
            cure = "Check the address, or ask the organiser whether the site is running."
            raise _Unreachable(f"Cannot reach {self._url}: {why}. {cure}") from None
        except ValueError:
            raise ArenaError(not_arena) from None
