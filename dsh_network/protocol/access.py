"""Who may call a loopback port of ours, as far as a request's headers tell."""

import hmac
import re
from collections.abc import Mapping

# Any other name may be a web page's own, rebound to 127.0.0.1. The port is free, as a tunnel changes it.
_LOOPBACK_HOST = re.compile(r"(localhost|\[::1\]|127(\.\d{1,3}){3})(:\d{1,5})?", re.IGNORECASE | re.ASCII)

NEEDS_TOKEN = "this port needs its token: send Authorization: Bearer TOKEN"


def refusal(headers: Mapping[str, str], token: str) -> str | None:
    """Why the request is refused, or None. Header names are lower-case; an empty token asks for none."""
    host = headers.get("host", "")
    if not _LOOPBACK_HOST.fullmatch(host):
        return "foreign Host: call 127.0.0.1 or localhost"
    if "origin" in headers and headers["origin"].lower() != f"http://{host.lower()}":
        return "foreign Origin: web pages may not call this port"
    if headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        return "cross-site request: web pages may not call this port"
    if token:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), token.encode()):
            return NEEDS_TOKEN
    return None
