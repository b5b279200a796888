"""What services are really sent. Those that can be hosted anywhere get a loopback receiver, and the rest a mock."""

import email
import email.policy
import io
import json
import logging
import socketserver
import threading
from urllib.parse import parse_qs
from xml.etree import ElementTree

import pytest
import requests

from depthid.alerts.notifying import Notification, send, service_of
from depthid.domain.errors import InputError, UnreachableError
from tests.alerts.receiver import SECRET

HOSTILE = '<b>Zoë</b> & "co" [x](http://127.0.0.1/) *y* @everyone <!channel> :smile: \\n {id}'
NOTIFICATION = Notification("depthid: A stranger", f"{HOSTILE}\nAlert 7", {"id": 7, "rule": HOSTILE})


def unjoined(text):
    return text.replace("\u2060", "")


def test_a_webhook_gets_the_text_as_it_is_and_the_id_as_a_field(receiver):
    for scheme in ("json", "form", "xml"):
        send(receiver.url.replace("json", scheme), NOTIFICATION)
    as_json, as_form, as_xml = receiver.posts
    assert (as_json.json["message"], as_json.json["id"]) == (NOTIFICATION.body, 7)
    assert as_json.json["alert"] == NOTIFICATION.fields
    assert [parse_qs(as_form.text)[key] for key in ("message", "id")] == [[NOTIFICATION.body], ["7"]]
    texts = {element.tag.split("}")[-1]: element.text for element in ElementTree.fromstring(as_xml.text).iter()}
    assert (texts["Message"], texts["id"]) == (NOTIFICATION.body, "7")


def test_markup_is_escaped_where_the_url_asks_for_html_or_markdown(receiver):
    send(f"{receiver.url}?format=html", NOTIFICATION)
    send(f"{receiver.url}?format=markdown", NOTIFICATION)
    html, markdown = (post.json["message"] for post in receiver.posts)
    assert "&lt;b&gt;Zoë" in html
    assert r"\[x\]" in markdown
    assert r"\*y\*" in markdown


def test_an_e_mail_keeps_the_name_out_of_its_headers_and_its_html():
    messages = []

    class Smtp(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 ready\r\n")
            for line in self.rfile:
                if line.upper().startswith(b"DATA"):
                    self.wfile.write(b"354 go on\r\n")
                    messages.append(b"".join(iter(self.rfile.readline, b".\r\n")))
                self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Smtp) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        send(f"mailto://127.0.0.1:{server.server_address[1]}?from=a@home.test&to=b@home.test", NOTIFICATION)
    message = email.message_from_bytes(messages[0], policy=email.policy.default)
    assert message["Subject"] == NOTIFICATION.title
    parts = {
        part.get_content_type(): unjoined(part.get_content()) for part in message.walk() if not part.is_multipart()
    }
    assert HOSTILE in parts["text/plain"]
    assert "<b>" not in parts.get("text/html", "")


@pytest.fixture
def mocked_posts(monkeypatch):
    """No request leaves the process."""
    bodies = []

    def answer(_session, request, **_):
        bodies.append(request.body if isinstance(request.body, str) else request.body.decode())
        response = requests.Response()
        response.status_code, response._content = 200, b"ok" if "slack" in request.url else b'{"ok": true}'
        return response

    monkeypatch.setattr(requests.Session, "send", answer)
    return bodies


@pytest.fixture
def logged():
    """All that reaches the root logger, as the service's log does. `caplog` listens further down too."""
    root, stream = logging.getLogger(), io.StringIO()
    handler, level = logging.StreamHandler(stream), root.level
    root.addHandler(handler)
    root.setLevel(logging.DEBUG)
    yield stream
    root.setLevel(level)
    root.removeHandler(handler)


MENTIONS, HTML, MARKDOWN = ("@everyone", "<!channel>"), ("<b>Zoë",), ("[x](http", " *y* ")
CHATS = {  # with the markup that each would act on
    "Discord": (f"discord://{'1' * 18}/{'a' * 64}", MARKDOWN),
    "Slack": (f"slack://{'T' * 9}/{'B' * 9}/{'c' * 24}", HTML),
    "Telegram": ("tgram://123456789:abcdefg_hijklmnop/100", HTML),
    "Mattermost": (f"mmost://127.0.0.1/{'a' * 26}", HTML + MARKDOWN),
    "Fluxer": (f"fluxer://{'1' * 18}/{'a' * 64}", MARKDOWN),
    "Stoat": (f"revolt://{'a' * 24}/{'B' * 26}", MARKDOWN),
    "HomeAssistant": (f"hassio://127.0.0.1/{'a' * 20}.{'b' * 20}.{'c' * 20}", HTML + MARKDOWN),
    "HumHub": ("humhub://token@127.0.0.1/1", HTML + MARKDOWN),
    "Notifiarr": (f"notifiarr://{'a' * 36}/#1", MARKDOWN),
    "Google Chat": ("gchat://workspace/key/token", (*HTML, " *y* ")),
}


@pytest.mark.parametrize("name", CHATS)
def test_a_chat_is_sent_no_mention_and_none_of_its_own_markup(name, mocked_posts):
    url, markup = CHATS[name]
    assert service_of(url) == name
    send(url, NOTIFICATION)
    sent = json.dumps(json.loads(mocked_posts[-1]), ensure_ascii=False)
    assert "Zoë" in sent
    assert [live for live in (*MENTIONS, *markup) if live in sent] == []


def test_a_phone_that_shows_plain_text_gets_no_backslashes(mocked_posts):
    for url in "ntfy://127.0.0.1/door", f"hassio://127.0.0.1/{'a' * 20}.{'b' * 20}.{'c' * 20}/notify.phone":
        send(url, NOTIFICATION)
        assert unjoined(json.loads(mocked_posts[-1])["message"]) == NOTIFICATION.body


def test_several_urls_in_one_entry_are_refused_but_one_among_the_options_is_not():
    with pytest.raises(InputError, match="several URLs"):
        service_of("json://127.0.0.1/a, json://127.0.0.1/b")
    assert service_of("ntfy://127.0.0.1/door?actions=view, Open, http://127.0.0.1/") == "ntfy"


@pytest.mark.parametrize(
    ("trouble", "cause"), [("refuses", "HTTP status 503"), ("is down", "cannot be reached"), ("hangs", "in time")]
)
def test_a_failure_says_why_without_quoting_the_url(receiver, trouble, cause, logged):
    if trouble == "is down":
        receiver.stop()
    elif trouble == "hangs":
        receiver.url += "?rto=0.2"
        receiver.answering.clear()
    receiver.status = 503
    with pytest.raises(UnreachableError, match=cause) as failure:
        send(receiver.url, NOTIFICATION)
    assert not any(part in f"{failure.value} {logged.getvalue()}" for part in (SECRET, str(receiver.port)))


@pytest.mark.parametrize(
    "url", ["", f"nosuch://{SECRET}", f"https://127.0.0.1/{SECRET}", f"tgram://{SECRET}", "json://"]
)
def test_a_wrong_url_is_refused_without_being_quoted(url, logged):
    with pytest.raises(InputError, match="Apprise") as refusal:
        service_of(url)
    assert SECRET not in f"{refusal.value} {logged.getvalue()}"
