"""One browser for all of the dashboard's tests: Chromium or, with TEST_BROWSER=firefox, Firefox.

Services run under a path prefix, so that any absolute address in the dashboard fails.
"""

import os
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.dashboard.steps import ZONE, sign_in
from tests.support.servers import program
from tests.support.waiting import PATIENCE_S

# Playwright turns off each browser's updates and telemetry, and Chromium's background requests. These are Firefox's.
FIREFOX_OFFLINE = {
    "network.dns.disabled": True,  # the tests use addresses, so this stops whatever the rest miss
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "dom.push.connection.enabled": False,
    "browser.region.network.url": "",
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}

# Firefox reports these among script errors, though the page handles them.
LOST_SOCKET = re.compile(r"(Firefox can.t establish a connection to the server at|The connection to) ws://")


def pytest_itemcollected(item):
    item.add_marker("slow")


def launch_chromium(playwright):
    return playwright.chromium.launch(executable_path=program("chromium-headless-shell"))


def launch_firefox(playwright):
    """As released, over WebDriver BiDi."""
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=program("firefox-esr"),
        firefox_user_prefs=FIREFOX_OFFLINE,
        env=os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},  # without which it keeps its own settings server
    )


@pytest.fixture(scope="package")
def browser():
    launchers, name = {"chromium": launch_chromium, "firefox": launch_firefox}, os.getenv("TEST_BROWSER", "chromium")
    assert name in launchers, f"TEST_BROWSER must be {' or '.join(launchers)}"
    expect.set_options(timeout=1000 * PATIENCE_S)
    with sync_playwright() as playwright, launchers[name](playwright) as browser:
        yield browser


@pytest.fixture
def time_zone():
    return ZONE.key


@pytest.fixture
def tab(browser, service, time_zone):
    """A blank page. The test fails if a script fails, breaks the content security policy, or reaches outside."""
    context = browser.new_context(viewport={"width": 1280, "height": 900}, locale="en-GB", timezone_id=time_zone)
    context.set_default_timeout(1000 * PATIENCE_S)
    faults = []
    page = context.new_page()
    own = ("http://127.0.0.1:", "data:", "blob:")
    page.on("pageerror", lambda error: LOST_SOCKET.match(error.message) or faults.append(error.stack or error.message))
    page.on(
        "console",
        lambda line: "content security policy" in line.text.lower().replace("-", " ") and faults.append(line.text),
    )
    page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
    yield page
    context.close()
    assert not faults


@pytest.fixture
def page(tab, service):
    """The first screen, signed in as the admin."""
    return sign_in(tab, service)
