"""What keeps the door open for admins, and what warns them."""

import json
import resource
import socket
import threading
import zipfile
from contextlib import ExitStack

import pytest
from websockets.sync.client import connect

from depthid.api import slow_jobs
from depthid.cli import http_protocol
from tests.api.service import bearer
from tests.sources.samples import depthid
from tests.support.figures import ADA, save_recording, stand
from tests.support.servers import self_signed
from tests.support.waiting import PATIENCE_S, wait_for


def test_a_thousand_idle_sockets_keep_nobody_out(service, monkeypatch):
    monkeypatch.setattr(http_protocol, "HEADERS_PATIENCE_S", 600)
    with ExitStack() as stack, service.socket() as stream:
        for _ in range(1000):
            stack.enter_context(socket.create_connection(("127.0.0.1", service.port)))
        assert service.client().get("/healthz").status_code == 200
        assert service.http.get("/v1/people").status_code == 200
        assert stream.next()["type"] == "snapshot"


def test_nor_do_they_before_a_tls_handshake_under_the_usual_limit_of_files(serve, tmp_path):
    certificate, key = self_signed(tmp_path)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stack:
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, limits[1]))
        service = serve(api={"tls_certificate": certificate, "tls_key": key})
        for _ in range(1000):
            stack.enter_context(socket.create_connection(("127.0.0.1", service.port)))
        assert service.client().get("/healthz").status_code == 200


def test_a_zip_whose_size_cannot_be_trusted_is_not_unpacked(service, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.write(save_recording(tmp_path / "a.npz", stand(ADA, 0.2)), "a.npz")
    files = {"recordings": ("a.zip", (tmp_path / "a.zip").read_bytes())}
    assert "ordinary zip" in service.http.post("/v1/people", data={"name": "Ada"}, files=files).json()["detail"]


@pytest.mark.parametrize("sent", [b"", b"GET /healthz HT", b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\nGET /"])
def test_a_request_that_never_comes_is_not_waited_for(service, monkeypatch, sent):
    monkeypatch.setattr(http_protocol, "HEADERS_PATIENCE_S", 0.2)
    with socket.create_connection(("127.0.0.1", service.port), timeout=PATIENCE_S) as connection:
        connection.sendall(sent)
        assert connection.makefile("rb").read().count(b"200 OK") == sent.count(b"\r\n\r\n")


@pytest.mark.parametrize("ending", ["client", "service"])
def test_an_upload_ends_with_its_client_or_the_service_and_leaves_nothing(service, tmp_path, monkeypatch, ending):
    begun, ended = threading.Event(), threading.Event()
    progress = slow_jobs.SlowJob.progress

    def endless(job, items, label):
        begun.set()
        try:
            yield from progress(job, iter(lambda: next(iter(items)), None), label)
        finally:
            ended.set()

    monkeypatch.setattr(slow_jobs.SlowJob, "progress", endless)
    files = {"recordings": ("a.npz", save_recording(tmp_path / "a.npz", stand(ADA, 0.2)).read_bytes())}
    request = service.http.build_request("POST", "/v1/people", data={"name": "Ada", "segmented": "1"}, files=files)
    head = b"".join(b"%s: %s\r\n" % header for header in request.headers.raw)
    with socket.create_connection(("127.0.0.1", service.port)) as connection:
        connection.sendall(b"POST /v1/people HTTP/1.1\r\n" + head + b"\r\n" + request.read())
        assert begun.wait(PATIENCE_S)
        assert list(service.data.glob(".depthid-*/0/a.npz"))
        if ending == "service":
            service.stop()
            assert ended.is_set()
            assert b"the service is stopping" in connection.makefile("rb").read()
    assert ended.wait(PATIENCE_S)
    wait_for(lambda: not list(service.data.glob(".depthid-*")), "the scratch folder to go")
    assert "Nobody is enrolled" in service.command("people").out


def test_an_uploads_error_has_its_own_name_and_the_forms_words(service, tmp_path):
    content = save_recording(tmp_path / "a.npz", stand(ADA, 0.2)).read_bytes()
    files = {"recordings": ("Zoë à l'entrée.npz", content)}
    detail = service.http.post("/v1/people", data={"name": "Zoë", "depth_scale": "1000"}, files=files).json()["detail"]
    assert detail.startswith("Zoë à l'entrée.npz")
    assert "“depth scale”" in detail
    assert "--" not in detail


@pytest.mark.parametrize(("token", "is_weak"), [("x", True), ("a" * 40, True), ("5d41402abc4b2a76b971", False)])
def test_a_weak_token_works_and_is_warned_of(serve, monkeypatch, token, is_weak):
    service = serve(token=token)
    assert bool(service.client(bearer(token)).get("/session").json()["warnings"]) == is_weak
    monkeypatch.setenv("DEPTHID_TOKEN", token)
    monkeypatch.setenv("DEPTHID_API__HOST", "0.0.0.0")
    findings = json.loads(depthid("doctor", "--no-kinect", "--json", "--data", service.data).out)
    assert any("anyone on the network" in each["detail"] for each in findings) == is_weak


def test_a_proxy_that_drops_the_port_is_named(service):
    with (
        socket.create_connection(("127.0.0.1", service.port)) as connection,
        connect("ws://localhost/v1/events", sock=connection, origin="https://localhost:8443") as stream,
    ):
        wait_for(lambda: stream.close_code)
    assert (stream.close_code, "$http_host" in stream.close_reason) == (4403, True)
