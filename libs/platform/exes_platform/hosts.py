"""Which hosts a server may call on a caller's behalf."""

from collections.abc import Collection

import httpx

from exes_client.errors import BadInput


def check_host(url: str, allowed: Collection[str], what: str, setting: str) -> None:
    """Check a URL against an allow-list. httpx parses it, so the host checked is the one called."""
    try:
        target = httpx.URL(url)
    except (httpx.InvalidURL, UnicodeError) as error:
        raise BadInput(f"The {what} is not a URL: {error}") from None
    if target.scheme not in ("http", "https"):
        raise BadInput(f"The {what} must start with http:// or https://.")
    if target.netloc.decode() not in allowed:
        raise BadInput(f"The {what}'s host is not allowed. An operator can list it in {setting}.")
