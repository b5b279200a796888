"""Pages that stay open while someone else acts."""

from playwright.sync_api import expect

from tests.alerts.steps import change
from tests.api.service import SQUARE
from tests.dashboard.steps import button, card, confirm, go_to, main, make_token, sign_in

TRIANGLE, OTHER = [[0.1, 0.1], [0.4, 0.1], [0.1, 0.4]], [[0.5, 0.5], [0.9, 0.5], [0.5, 0.9]]


def test_signing_in_from_a_second_tab_does_not_lend_its_token_to_the_first(tab, service):
    service.enrol("Ada")
    reader = make_token(service, "read")
    sign_in(tab, service, reader["token"])
    expect(tab.get_by_role("banner")).to_contain_text(f"{reader['name']}Read-only")
    expect(main(tab)).to_contain_text("Ada")

    sign_in(tab.context.new_page(), service)
    expect(main(tab)).to_contain_text("Another tab has signed this browser in as the admin token")
    assert "Ada" not in tab.content()
    button(tab, "Continue as the admin token").click()
    expect(tab.get_by_role("banner")).to_contain_text("The admin tokenAdmin")


def test_two_admins_do_not_overwrite_each_other_s_zones_or_regions(page, service):
    service.show()
    door = {"sensor": "hall", "name": "Door", "polygon_xy_m": SQUARE}
    address = f"/v1/zones/{service.post('/v1/zones', **door)['zone_id']}"
    change(service, "/v1/sensors/hall", ignored=[TRIANGLE])
    go_to(page, "Zones")

    button(page, "Edit Door").click()
    service.http.put(address, json=door | {"name": "Porch"}).raise_for_status()
    button(page, "Save").click()
    expect(card(page, "Edit zone").get_by_role("alert")).to_contain_text("changed")
    button(page, "Cancel").click()

    for name, interfere in (
        ("Porch", lambda: service.http.put(address, json=door | {"name": "Step"}).raise_for_status()),
        ("Region 1", lambda: change(service, "/v1/sensors/hall", ignored=[OTHER])),
    ):
        button(page, f"Remove {name}").click()
        interfere()
        button(page.get_by_role("dialog"), "Remove").click()
        expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("changed")
        confirm(page, "Cancel")
    assert service.get("/v1/zones")["zones"][0]["name"] == "Step"
    assert service.get("/v1/sensors/hall")["ignored"] == [OTHER]


def test_lists_take_in_others_changes_and_a_failed_export_says_why(page, service):
    go_to(page, "People")
    expect(main(page)).to_contain_text("Nobody is enrolled yet")
    service.enrol("Ada")
    expect(page.get_by_role("link", name="Ada")).to_be_visible()

    go_to(page, "Admin")
    expect(card(page, "Access tokens")).to_contain_text("No tokens")
    name = make_token(service, "read")["name"]
    expect(card(page, "Access tokens")).to_contain_text(name)
    expect(card(page, "Audit trail")).to_contain_text("Made a token")

    page.route("**/v1/backup", lambda route: route.fulfill(status=507, json={"detail": "the disk is full"}))
    button(page, "Download a backup").click()
    expect(page.get_by_role("dialog", name="Nothing was downloaded")).to_contain_text("The disk is full.")
