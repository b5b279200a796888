"""Whether the configured admin token could be guessed. Stored tokens are random, and cannot."""

import ipaddress
from contextlib import suppress

from depthid.config import Settings

MIN_CHARACTERS = 16
MIN_DIFFERENT = 6
REMEDY = "set DEPTHID_TOKEN to the output of `openssl rand -hex 24`, or unset it to have one made"


def weak_token_warning(settings: Settings) -> str | None:
    token = settings.token.get_secret_value().strip() if settings.token else ""
    if not token or (len(token) >= MIN_CHARACTERS and len(set(token)) >= MIN_DIFFERENT):
        return None
    who = "any user of this PC" if _is_loopback(settings.api.host) else "anyone on the network"
    return f"The admin token is so short or simple that {who} could guess it, and then see or erase everyone"


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
