"""Who is calling: by token, or by the cookie of a browser session."""

import hmac
import time
from collections import OrderedDict
from dataclasses import dataclass, replace
from http import HTTPStatus

from fastapi import HTTPException
from starlette.requests import HTTPConnection

from depthid.config import Settings
from depthid.store import tokens
from depthid.store.database import Database, StorageError
from depthid.store.tokens import Role

CONFIGURED = "(configured)"  # no stored token's name has brackets
WINDOW_S = 60
MAX_ADDRESSES = 10_000

# The roles that may do what each role is for.
ALLOWED = {
    Role.ADMIN: {Role.ADMIN},
    Role.STAFF: {Role.ADMIN, Role.STAFF},
    Role.READ: {Role.ADMIN, Role.STAFF, Role.READ},
    Role.METRICS: set(Role),
}
EXPORT_SUFFIX = ".csv"  # of the only routes that `read`, which is for programs, may use and `staff` may not


@dataclass(frozen=True, slots=True)
class Caller:
    name: str
    role: Role
    secret: str
    is_session: bool = False
    hidden_sensors: tuple[str, ...] = ()

    @classmethod
    def of(cls, token: tokens.Token, secret: str, *, is_session: bool) -> "Caller":
        return cls(token.name, token.role, secret, is_session, token.hidden_sensors)

    def __repr__(self) -> str:
        return f"Caller({self.name})"

    def may_see(self, sensor: str) -> bool:
        """Its pictures, live or kept."""
        return sensor not in self.hidden_sensors

    def require(self, role: Role) -> "Caller":
        if self.role not in ALLOWED[role]:
            raise HTTPException(HTTPStatus.FORBIDDEN, f"this needs the {role} role; the token has the {self.role} role")
        return self


def unauthorised(why: str) -> HTTPException:
    return HTTPException(HTTPStatus.UNAUTHORIZED, why, {"WWW-Authenticate": "Bearer"})


def is_own_page(connection: HTTPConnection) -> bool:
    """Whether a browser's request comes from a page of this very origin. SameSite alone lets other ports through."""
    headers = connection.headers
    if site := headers.get("sec-fetch-site"):
        return site in ("same-origin", "none")
    if origin := headers.get("origin"):
        return origin.partition("://")[2].lower() == headers.get("host", "").lower()
    return connection.scope.get("method", "GET") in ("GET", "HEAD")


class Guesses:
    """Wrong tokens by address. A repeated one counts once, so that a client with an old token locks nobody out."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._wrong = OrderedDict[str, dict[bytes, float]]()

    def check(self, address: str) -> None:
        if len(recent := self._recent(address)) >= self._limit:
            wait_s = int(min(recent.values()) + WINDOW_S - time.monotonic()) + 1
            detail = f"too many wrong tokens; try again in {wait_s} s"
            raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, detail, {"Retry-After": str(wait_s)})

    def add(self, address: str, secret: str) -> None:
        self._wrong[address] = self._recent(address) | {tokens.digest(secret): time.monotonic()}
        self._wrong.move_to_end(address)
        if len(self._wrong) > MAX_ADDRESSES:
            self._wrong.popitem(last=False)

    def _recent(self, address: str) -> dict[bytes, float]:
        limit_s = time.monotonic() - WINDOW_S
        return {guess: at_s for guess, at_s in self._wrong.get(address, {}).items() if at_s > limit_s}


class Access:
    """Looks up on the event loop: a read of one indexed row never waits for a writer."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._database, self._api = database, settings.api
        self._configured = settings.token.get_secret_value().strip() if settings.token else ""
        scraping = settings.api.metrics_token.get_secret_value().strip() if settings.api.metrics_token else ""
        self._configured_roles = {scraping: Role.METRICS, self._configured: Role.ADMIN}
        self._guesses = Guesses(settings.api.max_failed_sign_ins)
        # While the disk is full, by the cookie's digest: who signed in, and until when. None is one who signed out.
        self._unstored: dict[bytes, tuple[Caller | None, float]] = {}

    def identify(self, connection: HTTPConnection) -> Caller | None:
        """None if no token or running session is offered. Raises HTTPException."""
        caller = self._by_header_or_cookie(connection)
        if caller and caller.role is Role.STAFF and connection.scope["route"].path.endswith(EXPORT_SUFFIX):
            raise HTTPException(HTTPStatus.FORBIDDEN, "a token with the staff role may not export")
        return caller

    def _by_header_or_cookie(self, connection: HTTPConnection) -> Caller | None:
        if header := connection.headers.get("authorization"):
            scheme, _, secret = header.partition(" ")
            if scheme.lower() != "bearer":
                raise unauthorised("the Authorization header must be `Bearer TOKEN`")
            return self.by_token(connection, secret.encode("latin-1").decode(errors="replace"))
        cookie = connection.cookies.get(self.cookie_name(connection))
        if cookie and is_own_page(connection):
            return self._by_session(cookie)
        return None

    def by_token(self, connection: HTTPConnection, secret: str) -> Caller:
        secret = secret.strip()
        if caller := self._by_stored_token(secret):  # these cannot be guessed, so they are never made to wait
            return caller
        address = connection.client.host if connection.client else ""
        self._guesses.check(address)
        for configured, role in self._configured_roles.items():
            if configured and hmac.compare_digest(tokens.digest(secret), tokens.digest(configured)):
                return Caller(CONFIGURED, role, secret)
        self._guesses.add(address, secret)
        raise unauthorised("the token is wrong, has expired, or has been revoked")

    def still_holds(self, caller: Caller) -> bool:
        if caller.is_session:
            return self._by_session(caller.secret) is not None
        return caller.name == CONFIGURED or self._by_stored_token(caller.secret) is not None

    def cookie_name(self, connection: HTTPConnection) -> str:
        """Browsers share cookies between the ports of a host, and two services must not overwrite each other's."""
        return f"depthid_{tokens.digest(connection.headers.get('host', '') + self._api.path_prefix).hex()[:8]}"

    def open_session(self, caller: Caller) -> str:
        """Returns the cookie's value."""
        cookie, is_configured = tokens.new_secret(), caller.name == CONFIGURED
        key, token_name = (self._bound(cookie), None) if is_configured else (cookie, caller.name)
        try:
            with self._database.write() as connection:
                tokens.add_session(connection, key, token_name, time.time(), 3600 * self._api.session_hours)
        except StorageError:
            self._keep_in_memory(cookie, caller)
        return cookie

    def close_session(self, caller: Caller) -> None:
        key = self._bound(caller.secret) if caller.name == CONFIGURED else caller.secret
        self._unstored.pop(tokens.digest(caller.secret), None)
        try:
            with self._database.write() as connection:
                tokens.delete_session(connection, key)
        except StorageError:
            self._keep_in_memory(caller.secret, None)

    def _keep_in_memory(self, cookie: str, caller: Caller | None) -> None:
        """A full disk is when an admin most needs to get in."""
        kept = dict(list(self._unstored.items())[-tokens.MAX_SESSIONS :])
        self._unstored = kept | {tokens.digest(cookie): (caller, time.time() + 3600 * self._api.session_hours)}

    def _bound(self, cookie: str) -> str:
        """Changing the configured token ends its sessions, though the database knows nothing of that token."""
        return f"{cookie} {self._configured}"

    def _by_stored_token(self, secret: str) -> Caller | None:
        if not secret.startswith(tokens.PREFIX):
            return None
        with self._database.read() as connection:
            token = tokens.find_token(connection, secret)
        return Caller.of(token, secret, is_session=False) if token else None

    def _by_session(self, cookie: str) -> Caller | None:
        if unstored := self._unstored.get(tokens.digest(cookie)):
            caller, until_s = unstored
            holds = caller is not None and time.time() < until_s and self.still_holds(caller)
            return replace(caller, secret=cookie, is_session=True) if caller and holds else None
        with self._database.read() as connection:
            if self._configured and tokens.has_session(connection, self._bound(cookie), time.time()):
                return Caller(CONFIGURED, Role.ADMIN, cookie, is_session=True)
            token = tokens.session_token(connection, cookie, time.time())
        return Caller.of(token, cookie, is_session=True) if token else None
