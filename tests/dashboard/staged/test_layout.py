from playwright.sync_api import expect

from tests.alerts.steps import add_rule, change, raised
from tests.api.service import SQUARE, seen
from tests.dashboard.steps import main, make_token, sign_in, visit

LONGEST = "W" * 100
OVERFLOWING = """[...document.querySelectorAll("body :is(a, button, input, select, h1, h2, h3, td, .pill)")]
    .filter((element) => !element.closest(".scrolls") && element.getBoundingClientRect().right > innerWidth + 1)
    .map((element) => element.outerHTML)"""


def test_every_page_fits_a_small_phone_even_with_the_longest_names(tab, service):
    person = service.enrol(LONGEST)
    service.show()
    change(service, "/v1/sensors/hall", room=LONGEST, placement={"x_m": 0, "y_m": 0, "heading_deg": 0})
    change(service, f"/v1/people/{person}/profile", group=LONGEST[:50])
    service.post("/v1/zones", name=LONGEST, sensor="hall", polygon_xy_m=SQUARE)
    rule = add_rule(service, "enters", LONGEST, person_id=person)
    service.show(seen(1, person))
    pages = {
        **dict.fromkeys(("now", "people", "rules", "live", "plan", "zones", "admin"), "WWW"),
        **dict.fromkeys(("visits", "history"), "Wrong name?"),
        "occupancy": "Most at once",
        "alerts": "Acknowledge",
        f"alerts/{raised(service)['id']}": "Who was told",
        f"rules/{rule['id']}": "Remind every",
        f"people/{person}": "1 visit",
        f"report/{person}": "could not see",
    }
    tab.set_viewport_size({"width": 320, "height": 640})
    page = sign_in(tab, service, make_token(service, "admin", name="w" * 40)["token"])
    for route, loaded in pages.items():
        visit(page, route)
        expect(main(page)).to_contain_text(loaded)
        expect(page.locator(".loading")).to_have_count(0)
        assert (route, page.evaluate(OVERFLOWING)) == (route, [])
        assert (route, page.locator("html").evaluate("(all) => all.scrollWidth - all.clientWidth")) == (route, 0)
