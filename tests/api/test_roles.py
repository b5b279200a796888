"""What staff may do, tokens that expire, and tokens that are kept from a sensor's pictures."""

import pytest

from tests.api.service import bearer
from tests.api.test_access import ADMIN_READS, route_table
from tests.support.processes import TOKEN

STAFF_WRITES = {
    ("POST", "/v1/alerts/acknowledge"),
    ("POST", "/v1/alerts/1/acknowledge"),
    ("POST", "/v1/corrections"),
    ("PATCH", "/v1/sensors/1"),
}


def test_staff_may_acknowledge_correct_and_pause_but_change_or_export_nothing_else(service):
    staff, table = bearer(service.token("staff")), {each for each in route_table(service.app) if each[0] != "WS"}
    table -= {(method, "/session") for method in ("GET", "POST", "DELETE")}
    allowed = {each for each in table if service.http.request(*each, headers=staff).status_code != 403}
    exports = {"/v1/history.csv", "/v1/visits.csv"}
    assert allowed == STAFF_WRITES | {
        each for each in table if each[0] == "GET" and each[1] not in ADMIN_READS | exports
    }


def test_staff_are_told_how_they_may_pause(service):
    service.show()
    refusal = service.http.patch("/v1/sensors/hall", json={"paused": True}, headers=bearer(service.token("staff")))
    assert (refusal.status_code, "`pause_minutes`" in refusal.json()["detail"]) == (403, True)


def test_the_configured_metrics_token_reads_the_metrics_and_nothing_else(serve):
    service, scraping = serve(api={"metrics_token": "for-prometheus"}), bearer("for-prometheus")
    table = {each for each in route_table(service.app) if each[0] != "WS"}
    allowed = {each for each in table if service.http.request(*each, headers=scraping).status_code != 403}
    assert allowed == {("GET", "/metrics")}
    with service.socket(headers=scraping) as stream:
        assert stream.close_code() == 4403
    assert serve(api={"metrics_token": TOKEN}).get("/v1/tokens"), "as an older .env has it"


def test_an_expired_token_ends_with_its_sessions_and_streams(service, monkeypatch):
    monkeypatch.setattr("depthid.api.sockets.RECHECK_S", 0.05)
    made = service.post("/v1/tokens", name="locum", role="staff", expires_in_days=2)
    browser = service.client()
    browser.post("/session", headers=bearer(made["token"])).raise_for_status()
    assert made["expires_at"] > made["created_at"]
    assert browser.get("/v1/people").status_code == 200
    with service.socket(headers=bearer(made["token"])) as stream:
        stream.next()
        with service.database.write() as connection:
            connection.execute("UPDATE tokens SET expires_at_s = expires_at_s - 2 * 86400")
        assert stream.close_code() == 4401
    assert browser.get("/v1/people").status_code == 401
    assert "expired" in browser.get("/v1/people", headers=bearer(made["token"])).json()["detail"]


def test_a_hidden_sensor_shows_no_picture(service):
    service.show(sensor="hall"), service.show(sensor="bedroom")
    service.hub.registrar.step()
    token = service.command("tokens", "create", "carer", "--role", "staff", "--hide-sensor", "bedroom").out.strip()
    with service.socket("/v1/sensors/bedroom/live", headers=bearer(token)) as stream:
        assert stream.close_code() == 4403
    with service.socket("/v1/sensors/hall/live", headers=bearer(token)) as stream:
        assert stream.next()["sensor"]["name"] == "hall"
    assert "bedroom" in service.command("tokens").out
    assert service.get("/v1/audit")["entries"][0]["detail"] == "carer (staff), kept from bedroom"
    browser = service.client()
    cookie = browser.post("/session", headers=bearer(token)).headers["set-cookie"].partition(";")[0]
    with service.socket("/v1/sensors/bedroom/live", headers={"Cookie": cookie}, origin=service.url) as stream:
        assert stream.close_code() == 4403


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"role": "read", "hidden_sensors": ["bedrom"]}, "no sensor 'bedrom'"),
        ({"role": "admin", "hidden_sensors": ["hall"]}, "hidden from an admin"),
        ({"role": "read", "expires_in_days": 0}, "more than 0"),
    ],
)
def test_a_token_that_would_not_do_what_was_meant_is_refused(service, fields, words):
    assert words in service.http.post("/v1/tokens", json={"name": "carer", **fields}).json()["detail"]
