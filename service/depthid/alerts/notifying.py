"""Sending one notification with Apprise. Nothing that leaves this module quotes a URL, or Apprise's words about one."""

import html
import logging
import re
import warnings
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
_ALWAYS_MARKDOWN = {"discord", "fluxer", "guilded", "humhub", "mmost", "nctalk", "notifiarr", "schan", "stoat", "zulip"}
_MARKUP = re.compile(r"[\\`*_~|#<>\[\]]")
_ALWAYS_HTML = {"dbus", "glib"}  # a desktop's notifications have a few of its tags
_SECOND_URL = re.compile(r"^[^?]*[\s,][a-z0-9]+://", re.IGNORECASE)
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
    if _SECOND_URL.match(url):  # Apprise would take it for part of the first
        raise InputError("this is several URLs; give each on its own")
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
    if service.resolve_format(text) == text:
        body = _escaped(body, service)
    urgency = apprise.NotifyType.INFO if notification.is_test else apprise.NotifyType.WARNING
    # Told that it is text, Apprise escapes it for the services that take HTML or Markdown.
    with apprise.Apprise(service).notify(body, notification.title, urgency, text) as result:
        if not result:
            raise UnreachableError(_cause(result))


def load_services() -> None:
    _instantiate("json://localhost")  # parsing any URL does this, and sends nothing


def _escaped(body: str, service: Any) -> str:
    """For a service that Apprise sends plain text to."""
    schemes = service.schemas()
    # Without a service to call, Home Assistant shows it in its side bar, as Markdown.
    is_side_bar = "hassio" in schemes and any(domain is None for domain, *_ in service.targets)
    if is_side_bar or schemes & _ALWAYS_MARKDOWN:
        return _MARKUP.sub(r"\\\g<0>", body)
    if schemes & _ALWAYS_HTML:
        return html.escape(body, quote=False)
    return body.replace("<", f"<{_WORD_JOINER}") if "synology" in schemes else body  # there, <url|words> is a link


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
    warnings.filterwarnings("ignore", module="urllib3")  # with ?verify=no, it names the host at each message
    import apprise

    return apprise
