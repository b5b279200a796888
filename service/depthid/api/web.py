"""What browsers and reverse proxies need: the path prefix, protective headers, and the dashboard's files."""

import mimetypes
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

DASHBOARD = Path(__file__).parents[1] / "dashboard"
POLICY = "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
DOCS_POLICY = f"{POLICY}; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"  # as Swagger UI needs
HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Front:
    """Serves under `prefix`, whether or not the proxy strips it, and adds the headers to every answer."""

    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self._app, self._prefix = app, prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        if scope["type"] == "http" and scope["path"] == self._prefix:
            await RedirectResponse(f"{self._prefix}/")(scope, receive, send)
            return
        path = scope["path"]
        if path.startswith(f"{self._prefix}/"):
            path = path.removeprefix(self._prefix)

        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS | {"Content-Security-Policy": DOCS_POLICY if path == "/docs" else POLICY})
                # Only static files have an ETag. Nothing about people may stay in a browser's cache.
                headers["Cache-Control"] = "no-cache" if "etag" in headers else "no-store"
            await send(message)

        scope = {**scope, "path": self._prefix + path, "root_path": self._prefix}
        await self._app(scope, receive, send_protected if scope["type"] == "http" else send)


def dashboard_or(not_found: ASGIApp) -> ASGIApp:
    """For the paths that no route has."""
    mimetypes.add_type("text/javascript", ".js")  # the Windows registry may say otherwise
    files = StaticFiles(directory=DASHBOARD, html=True, check_dir=False)

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await not_found(scope, receive, send)
        elif scope["method"] in ("GET", "HEAD"):
            await files(scope, receive, send)
        else:
            raise HTTPException(404)

    return serve
