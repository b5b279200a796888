"""One browser for all of the dashboard's tests: Chromium or, with TEST_BROWSER=firefox, Firefox.

Services run under a path prefix, so that any absolute address in the dashboard fails.
"""

import os
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.dashboard.steps import ZONE, button, sign_in
from tests.support.servers import program
from tests.support.waiting import PATIENCE_S, wait_for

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

# It paints a whole window in software, and starts several processes for each test.
FIREFOX_FRUGAL = {"layout.frame_rate": 15, "dom.ipc.processPrelaunch.enabled": False, "ui.prefersReducedMotion": 1}
# Firefox reports these among script errors, though the page handles them.
LOST_SOCKET = re.compile(r"(Firefox can.t establish a connection to the server at|The connection to) ws://")


def pytest_itemcollected(item):
    item.add_marker("slow")


def launch_chromium(playwright, **options):
    return playwright.chromium.launch(executable_path=program("chromium-headless-shell"), **options)


def launch_firefox(playwright, **options):
    """As released, over WebDriver BiDi."""
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=program("firefox-esr"),
        firefox_user_prefs=FIREFOX_OFFLINE | FIREFOX_FRUGAL,
        env=os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},  # without which it keeps its own settings server
        **options,
    )


@pytest.fixture(scope="package")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="package")
def browser(downloads):
    launchers, name = {"chromium": launch_chromium, "firefox": launch_firefox}, os.getenv("TEST_BROWSER", "chromium")
    assert name in launchers, f"TEST_BROWSER must be {' or '.join(launchers)}"
    expect.set_options(timeout=1000 * PATIENCE_S)
    with sync_playwright() as playwright, launchers[name](playwright, downloads_path=downloads) as browser:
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


@pytest.fixture
def download(page, downloads):
    """Presses a button and gives the file. It watches the folder, since in Firefox Playwright tells of no download."""

    def whole_files():
        paths = (path for path in downloads.iterdir() if path.suffix not in (".part", ".crdownload"))
        return {path for path in paths if path.stat().st_size}

    def press(label):
        before = whole_files()
        button(page, label).click()
        return wait_for(lambda: whole_files() - before, "a download").pop()

    return press
