"""Sending one notification with Apprise. Nothing that leaves this module quotes a URL, or Apprise's words about one."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any

from depthid.domain.errors import InputError, UnreachableError

# Chat services act on these even in plain text: @everyone, <!channel>, <#room>.
_MENTION = re.compile(r"(@|<(?=[!#]))")
_WORD_JOINER = "\u2060"
# These draw Markdown in what Apprise takes for plain text, and so leaves unescaped.
_ALWAYS_MARKDOWN = ("discord", "guilded", "mmosts", "nctalks", "zulip")
_MARKUP = re.compile(r"[\\`*_~|#<>\[\]]")
_FOR_PROGRAMS = ("json", "form", "xml")
_HTTP_STATUS = re.compile(r"\b(?:error|status|code)[ =:]+([345][0-9]{2})\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Notification:
    title: str
    body: str
    fields: Mapping[str, Any]  # the same for programs, as JSON has it
    is_test: bool = False


def service_of(url: str) -> str:
    """Such as "Telegram". Raises InputError."""
    service = _instantiate(url)
    if service is None:
        is_web = url.lower().startswith(("http://", "https://"))
        hint = "for a webhook, write json:// or jsons:// for http:// or https://" if is_web else "see docs/alerts.md"
        raise InputError(f"not a URL that Apprise can send to; {hint}")
    return str(service.service_name)


def send(url: str, notification: Notification) -> None:
    """Blocks until the service has taken it. Raises UnreachableError."""
    apprise, service = _apprise(), _instantiate(url)
    if service is None:
        raise UnreachableError("this version of Apprise cannot send to the URL; set it again")
    body, text = notification.body, apprise.NotifyFormat.TEXT
    if service.protocol in _FOR_PROGRAMS:
        is_flat = service.protocol != "json"
        fields = notification.fields
        extras = {"id": str(fields["id"] or "")} if is_flat else {"id": fields["id"], "alert": fields}
        service.payload_extras = extras | service.payload_extras
    else:
        body = _MENTION.sub(rf"\1{_WORD_JOINER}", body)
    if service.secure_protocol in _ALWAYS_MARKDOWN and service.resolve_format(text) == text:
        body = _MARKUP.sub(r"\\\g<0>", body)
    urgency = apprise.NotifyType.INFO if notification.is_test else apprise.NotifyType.WARNING
    # Told that it is text, Apprise escapes it for the services that take HTML or Markdown.
    with apprise.Apprise(service).notify(body, notification.title, urgency, text) as result:
        if not result:
            raise UnreachableError(_cause(result))


def load_services() -> None:
    _instantiate("json://localhost")  # parsing any URL does this, and sends nothing


def _cause(result: Any) -> str:
    told = " ".join(entry.message for entry in result.logs())
    if status := _HTTP_STATUS.search(told):
        return f"it answered with HTTP status {status[1]}"
    if "connect" in told.lower():
        return "it cannot be reached, or did not answer in time"
    return "it did not take the message; check the URL"


def _instantiate(url: str) -> Any:
    apprise = _apprise()
    try:
        # The sockets have time limits. One for the whole call would make all recipients share Apprise's few threads.
        return apprise.Apprise.instantiate(url, asset=apprise.AppriseAsset(service_timeout=0))
    except Exception:  # each of a hundred plugins parses in its own way, and what it raises may quote the URL
        return None


@cache
def _apprise() -> ModuleType:
    for name in ("apprise", "urllib3"):  # their warnings quote URLs
        logging.getLogger(name).propagate = False
    import apprise

    return apprise
