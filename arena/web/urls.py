"""The site's address, and personal links to it."""

from urllib.parse import urlsplit

from arena.errors import UsageError


def site_url(typed: str, option: str) -> str:
    """Without a slash at its end."""
    try:
        parts = urlsplit(typed.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not typed.strip().isprintable():
        raise UsageError(f"{option} needs the site's address, such as https://example.org/arena.")
    return f"{parts.scheme}://{parts.netloc}{parts.path}".rstrip("/")


def link(url: str, token: str) -> str:
    """The token stands after a `#`, so no browser sends it to a proxy's log or a chat's preview."""
    return f"{url}/enter#{token}"
