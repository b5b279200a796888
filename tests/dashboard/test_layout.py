from playwright.sync_api import expect

from tests.dashboard.steps import go_to, person_named

SECTIONS = {"Live": "In view", "People": "sample", "History": "hall", "Zones": "Ignored regions", "Admin": "Renamed"}
OVERFLOWING = """[...document.querySelectorAll("main :is(a, button, input, select, h1, h2, h3, td), nav a")]
    .filter((element) => element.getBoundingClientRect().right > innerWidth + 1).map((element) => element.outerHTML)"""


def test_every_page_fits_a_small_phone_even_with_the_longest_name(page, service):
    address = f"/v1/people/{person_named(service, 'Ada')['person_id']}"
    service.http.patch(address, json={"name": "W" * 100}).raise_for_status()
    page.set_viewport_size({"width": 320, "height": 640})
    expect(page.get_by_role("heading", name="WWW")).to_be_visible()
    for section, loaded in SECTIONS.items():
        go_to(page, section)
        expect(page.get_by_role("main")).to_contain_text(loaded)
        assert page.evaluate(OVERFLOWING) == []
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.get_by_role("link", name="WWW").first.click()
    expect(page.get_by_role("main")).to_contain_text("Their data")
    assert page.evaluate(OVERFLOWING) == []
