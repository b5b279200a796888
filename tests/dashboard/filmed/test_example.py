from playwright.sync_api import expect

from tests.dashboard.steps import address_of, button, make_token


def test_a_page_on_another_origin_follows_the_event_stream(tab, service, examples):
    status, token = tab.get_by_role("status"), make_token(service, "read")
    tab.goto(f"{examples}/wall-display/")
    tab.get_by_label("address").fill(address_of(service))
    tab.get_by_label("token").fill(token["token"])
    button(tab, "Follow").click()
    expect(tab.get_by_role("listitem").filter(has_text="Ada")).to_be_visible()

    service.http.patch("/v1/sensors/hall", json={"paused": True}).raise_for_status()
    expect(status).to_have_text("Cannot tell: no frames from hall.")
    service.http.patch("/v1/sensors/hall", json={"paused": False}).raise_for_status()
    expect(status).to_have_text("Here now:")

    service.http.delete(f"/v1/tokens/{token['name']}").raise_for_status()
    expect(status).to_have_text("The token is wrong or revoked.")
