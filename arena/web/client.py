"""The HTTP client with which `arena submit` uploads a bot and waits for the verdict."""

import http.client
import io
import json
import secrets
import time
import urllib.error
import urllib.request
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from arena.errors import ArenaError, UsageError
from arena.submissions.files import UnusableSubmission
from arena.submissions.folders import read_file, read_folder

_POLL_SECONDS = 0.5
_LONGEST_OUTAGE = 120
_WHERE_BOTS_ARE = ("{}", "bots/{}", "bots/{}.py", "bots/{}.zip", "bots/{}.ipynb")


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
    path = next((p for form in _WHERE_BOTS_ARE if (p := Path(form.format(bot))).exists()), None)
    if path is None or not bot:
        raise UsageError(f"There is no file or folder {bot!r}. Give the path of your bot.")
    try:
        if not path.is_dir():
            return path.name, read_file(path, path.name).data
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, file in read_folder(path, set()).items():
                member = zipfile.ZipInfo(name)
                member.external_attr = (0o100755 if file.executable else 0o100644) << 16
                archive.writestr(member, file.data, zipfile.ZIP_DEFLATED)
    except UnusableSubmission as reason:
        raise ArenaError(f"{path} was not sent: {reason}") from None
    return f"{path.resolve().name}.zip", buffer.getvalue()


class Client:
    """A contestant's connection to the upload API of a served contest."""

    def __init__(self, url: str, token: str) -> None:
        self._url, self._token = url, token

    def upload(self, filename: str, content: bytes) -> int:
        """Upload a bot, and return the version number that the server assigned."""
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
        request = urllib.request.Request(f"{self._url}/api/versions", body, headers)
        not_arena = f"{self._url} does not look like an Arena contest. Check the address."
        try:
            with urllib.request.build_opener(_NoRedirect).open(request, timeout=120) as answer:
                return json.load(answer)
        except urllib.error.HTTPError as refusal:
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
