import re
import ssl

import httpx
import pytest
from fastapi.routing import iter_route_contexts

from depthid.api import sockets
from depthid.domain.errors import InputError
from tests.api.service import Service, bearer
from tests.support.processes import TOKEN
from tests.support.servers import self_signed

OPEN = {"/healthz", "/readyz", "/docs", "/docs/oauth2-redirect", "/openapi.json", "/static-offline-docs"}
ADMIN_READS = {
    "/v1/people/1/export",
    "/v1/samples/1/picture",
    "/v1/tokens",
    "/v1/audit",
    "/v1/backup",
    "/v1/enrolments/1",
    "/v1/alignments/1",
}


def route_table(app):
    """(method, path) of all but the open routes, with WS as a WebSocket's method."""
    for route in iter_route_contexts(app.routes):
        if route.path not in OPEN:
            yield from ((method, re.sub(r"{\w+}", "1", route.path)) for method in route.methods or ["WS"])


def test_every_route_refuses_a_missing_token_and_every_write_a_read_only_one(service, monkeypatch):
    monkeypatch.setattr(sockets, "TOKEN_PATIENCE_S", 0.05)
    reader, scraper = bearer(service.token("read")), bearer(service.token("metrics"))
    client, table = service.client(), list(route_table(service.app))
    documented = sum(
        len(methods) for path, methods in service.get("/openapi.json")["paths"].items() if path not in OPEN
    )
    assert len(table) == documented + 2 > 30
    for method, path in table:
        if method == "WS":
            for headers, code in (({}, 4401), (bearer("wrong"), 4401), (scraper, 4403)):
                with service.socket(path, headers) as stream:
                    assert stream.close_code() == code, path
            continue

        def status(headers, method=method, path=path):
            return client.request(method, path, headers=headers, content=b"{not json").status_code

        assert status({}) == status(bearer("wrong")) == 401, (method, path)
        assert status(scraper) == (200 if path == "/metrics" else 403), (method, path)
        if path != "/session":
            assert (status(reader) == 403) == (method != "GET" or path in ADMIN_READS), (method, path)


def test_the_first_start_shows_a_token_once_and_keeps_only_its_hash(serve, capsys):
    serve(token=None)
    token = capsys.readouterr().out.split()[-1]
    service = serve(token=None)
    assert capsys.readouterr().out == ""
    assert service.http.get("/v1/tokens", headers=bearer(token)).json()["tokens"][0]["role"] == "admin"
    assert service.http.get("/v1/tokens", headers={"Authorization": "Bearer"}).status_code == 401
    assert not any(token.encode() in path.read_bytes() for path in service.data.glob("depthid.db*"))


def test_revoking_a_token_ends_its_sessions_and_streams(service, monkeypatch):
    monkeypatch.setattr(sockets, "RECHECK_S", 0.05)
    headers, browser = bearer(service.token("read")), service.client()
    browser.post("/session", headers=headers).raise_for_status()
    with service.socket(headers=headers) as stream:
        assert stream.next()["type"] == "snapshot"
        assert service.command("tokens", "revoke", "read").status == 0
        assert stream.close_code() == 4401
    assert browser.get("/v1/people").status_code == browser.get("/v1/people", headers=headers).status_code == 401


def test_a_session_works_only_from_its_own_origin(service):
    browser = service.client()
    cookie = browser.post("/session", headers=bearer(TOKEN)).headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=strict" in cookie
    assert TOKEN not in cookie

    def create(name, **headers):
        return browser.post("/v1/tokens", json={"name": name, "role": "admin"}, headers=headers).status_code

    assert create("a", Origin=service.url) == create("b", **{"Sec-Fetch-Site": "same-origin"}) == 201
    assert create("c", Origin="http://127.0.0.1:1") == create("c", Origin="null") == create("c") == 401
    assert browser.get("/v1/backup", headers={"Sec-Fetch-Site": "same-site"}).status_code == 401
    assert browser.post("/session", headers={"Origin": service.url}).status_code == 401

    kept = {"Cookie": cookie.partition(";")[0]}
    with service.socket(headers=kept, origin=service.url) as stream:
        assert stream.next()["type"] == "snapshot"
    with service.socket(headers=kept, origin="http://127.0.0.1:1") as stream:
        assert stream.close_code() == 4403
    assert browser.delete("/session", headers={"Origin": service.url}).status_code == 204
    assert browser.get("/session", headers=kept).status_code == 401


def test_a_session_outlasts_a_restart_but_not_a_new_admin_token_or_its_lifetime(serve):
    def sign_in(service):
        return service.http.post("/session", headers={"Host": "pc"}).headers["set-cookie"].partition(";")[0]

    def status(service, cookie):
        return service.client().get("/session", headers={"Host": "pc", "Cookie": cookie}).status_code

    cookie = sign_in(serve())
    brief = serve(api={"session_hours": 1e-9})
    assert (status(brief, cookie), status(brief, sign_in(brief))) == (200, 401)
    assert status(serve(token="another-token"), cookie) == 401


def test_an_allowed_origin_may_use_a_token_but_never_the_cookie(serve, monkeypatch):
    monkeypatch.setattr(sockets, "TOKEN_PATIENCE_S", 0.05)
    wall = "https://wall.example"
    service = serve(api={"allowed_origins": [wall]})
    for origin, allowed in ((wall, wall), ("https://other.example", None)):
        asking = {"Origin": origin, "Access-Control-Request-Method": "GET"}
        answer = service.client().options("/v1/people", headers=asking)
        assert answer.headers.get("access-control-allow-origin") == allowed
        assert "access-control-allow-credentials" not in answer.headers
    with service.socket(origin=wall) as stream:
        assert stream.next()["type"] == "snapshot"
    cookie = service.http.post("/session").headers["set-cookie"].partition(";")[0]
    with service.socket(headers={"Cookie": cookie}, origin=wall) as stream:
        assert stream.close_code() == 4401


def test_guessing_is_slowed_but_a_client_with_an_old_token_locks_nobody_out(serve):
    service = serve(api={"max_failed_sign_ins": 3})
    stored = service.token("read")

    def answer(token):
        return service.http.get("/v1/identities", headers=bearer(token))

    assert [answer("old").status_code for _ in range(5)] == [401] * 5
    assert answer(TOKEN).status_code == 200
    assert [answer(f"guess-{number}").status_code for number in range(3)] == [401, 401, 429]
    assert 0 < int(answer(TOKEN).headers["retry-after"]) <= 61
    assert answer(stored).status_code == 200


def test_bodies_past_their_limits_are_refused(serve):
    service = serve(api={"max_upload_mb": 1})
    upload = service.http.post("/v1/people", data={"name": "Ada"}, files={"recordings": ("a.npy", bytes(1 << 20))})
    assert (upload.status_code, upload.json()["detail"]) == (413, "this request's body may have at most 1 MB")
    as_json = {"Content-Type": "application/json"}
    assert service.http.post("/v1/zones", content=iter([b" " * 100_000] * 3), headers=as_json).status_code == 413
    assert service.http.post("/v1/zones", content=b"[" * 100_000, headers=as_json).status_code in (400, 422)


def test_it_serves_under_a_prefix_whether_or_not_the_proxy_strips_it(serve):
    service = serve(api={"path_prefix": "/rooms"})
    root = f"http://127.0.0.1:{service.port}"
    assert service.http.get(f"{root}/rooms").headers["location"] == "/rooms/"
    assert "Path=/rooms/" in service.http.post("/session").headers["set-cookie"]
    linked = re.findall(r"""(?:href=|src=|url: )["']([^"']+)""", service.http.get("/docs").text)
    assert len(linked) >= 3
    for path in ("/rooms/", "/rooms/v1/people", *linked):
        assert path.startswith("/rooms/")
        for asked in (path, path.removeprefix("/rooms")):
            assert service.http.get(root + asked).status_code == 200, asked
    with service.socket() as stream:
        assert stream.next()["type"] == "snapshot"


def test_pages_load_nothing_from_outside_and_answers_are_not_cached(service):
    assert "//" not in service.http.get("/docs").text
    assert service.http.get("/").headers["content-security-policy"].startswith("default-src 'self';")
    assert service.http.get("/v1/people").headers["cache-control"] == "no-store"
    assert service.http.get("/%2e%2e/app.py").status_code == service.http.get("/%00").status_code == 404


def test_tls(serve, tmp_path):
    certificate, key = self_signed(tmp_path)
    service = serve(api={"tls_certificate": certificate, "tls_key": key})
    trusted = ssl.create_default_context(cafile=certificate)
    answer = httpx.post(f"{service.url}/session", headers=bearer(TOKEN), verify=trusted, trust_env=False)
    assert "Secure" in answer.headers["set-cookie"]


def test_a_data_folder_has_one_service(service, monkeypatch):
    monkeypatch.setattr("depthid.workers.hub.hub.CLAIM_PATIENCE_S", 0)
    with pytest.raises(InputError, match="another depthid service"):
        Service(service.data, service.bundle).start()
