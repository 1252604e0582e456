"""The site's address, and personal links to it."""

from urllib.parse import urlsplit

from arena.errors import UsageError


def site_url(typed: str, option: str) -> str:
    """Validate a site's address as typed for `option`, and return it without a final slash."""
    try:
        parts = urlsplit(typed.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not typed.strip().isprintable():
        raise UsageError(
            f"{option} needs the site's address, such as https://example.org/arena. "
            "It must begin with http:// or https://."
        )
    return f"{parts.scheme}://{parts.netloc}{parts.path}".rstrip("/")


def link(url: str, token: str) -> str:
    """Return the personal sign-in link for a token.

    The token follows a `#`, which browsers never send, so it stays out of proxy logs and chat
    previews.
    """
    return f"{url}/enter#{token}"
