"""uvicorn in a thread, so that the API starts and stops like any other part of a process."""

import socket
import ssl
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI

from depthid.cli.http_protocol import ImpatientProtocol
from depthid.config.api import ApiSettings
from depthid.domain.errors import InputError

GRACE_S = 3
OPEN_FILES = 10_000
MAX_OTHER_CONNECTIONS = 500  # beyond these and the event streams, a request gets 503


@contextmanager
def serving_api(app: FastAPI, listener: socket.socket, settings: ApiSettings, failed: threading.Event) -> Iterator[str]:
    """Yields the API's address once it has started. Sets `failed` if it stops by itself."""
    config = uvicorn.Config(
        app,
        lifespan="on",
        http=ImpatientProtocol,
        log_config=None,
        access_log=False,  # a query may hold a name
        server_header=False,
        ssl_certfile=settings.tls_certificate,
        ssl_keyfile=settings.tls_key,
        limit_concurrency=settings.max_websockets + MAX_OTHER_CONNECTIONS,
        ws_max_size=4096,
        ws_per_message_deflate=False,  # compressing a small event for each client costs more than sending it
        timeout_graceful_shutdown=GRACE_S,
    )
    try:
        config.load()
    except OSError as error:
        cause = "not a PEM certificate and its key" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(f"{settings.tls_certificate}, {settings.tls_key}: {cause}") from error
    _allow_open_files()
    server = uvicorn.Server(config)

    def run() -> None:
        try:
            server.run([listener])
        finally:
            failed.set()

    thread = threading.Thread(target=run, name="api", daemon=True)
    thread.start()
    try:
        while not server.started:
            if failed.wait(0.02):
                raise SystemExit(1)  # uvicorn has logged why
        yield _address(listener, settings)
    finally:
        app.state.slow_jobs.stopping.set()  # now, while their clients can still be told why
        server.should_exit = True
        thread.join(2 * GRACE_S)


def _allow_open_files() -> None:
    """A socket that is silent before its TLS handshake is out of uvicorn's sight, and the usual limit is 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _address(listener: socket.socket, settings: ApiSettings) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    scheme = "https" if settings.tls_certificate else "http"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}{settings.path_prefix}"
