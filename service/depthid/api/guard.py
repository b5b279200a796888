"""Routes that check the caller, and then the body's size, before a byte of the body is read."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Path, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field
from starlette.requests import HTTPConnection
from starlette.types import Message

from depthid.api.access import Access, Caller, unauthorised
from depthid.api.errors import Problem
from depthid.store.tokens import Role
from depthid.workers.hub.hub import Hub

MAX_JSON_BYTES = 256 * 1024
MAX_INTEGER = 2**53  # the largest that JavaScript holds exactly


class GuardedRoute(APIRoute):
    """A GET needs `reading_role`. Every other method needs `writing_role`."""

    reading_role = Role.READ
    writing_role = Role.ADMIN

    def max_body_bytes(self, request: Request) -> int:
        return MAX_JSON_BYTES

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            access: Access = request.app.state.access
            caller = access.identify(request)
            if caller is None:
                raise unauthorised("sign in, or send `Authorization: Bearer TOKEN`")
            request.state.caller = caller.require(self.reading_role if request.method == "GET" else self.writing_role)
            return await handle(_limited(request, self.max_body_bytes(request)))

        return guarded


class StaffRoute(GuardedRoute):
    writing_role = Role.STAFF


class AdminRoute(GuardedRoute):
    reading_role = Role.ADMIN


def guarded_router(tag: str, route_class: type[GuardedRoute] = GuardedRoute, prefix: str = "/v1") -> APIRouter:
    return APIRouter(
        prefix=prefix,
        tags=[tag],
        route_class=route_class,
        dependencies=[Depends(HTTPBearer(auto_error=False))],  # only tells the docs
        responses={"4XX": {"model": Problem, "description": "Refused; `detail` says why"}},
    )


def _limited(request: Request, max_bytes: int) -> Request:
    size = f"{max_bytes >> 20} MB" if max_bytes >> 20 else f"{max_bytes >> 10} kB"
    too_large = HTTPException(413, f"this request's body may have at most {size}")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > max_bytes:
        raise too_large
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > max_bytes:
            raise too_large
        return message

    return Request(request.scope, receive)


class RequestModel(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


async def _hub(connection: HTTPConnection) -> Hub:
    hub: Hub = connection.app.state.hub
    return hub


async def _access(connection: HTTPConnection) -> Access:
    access: Access = connection.app.state.access
    return access


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


async def _actor(request: Request) -> str:
    return str(request.state.caller.name)


TheHub = Annotated[Hub, Depends(_hub)]
TheAccess = Annotated[Access, Depends(_access)]
TheCaller = Annotated[Caller, Depends(_caller)]
Actor = Annotated[str, Depends(_actor)]
PathId = Annotated[int, Path(ge=0, le=MAX_INTEGER)]
Number = Annotated[int, Field(ge=0, le=MAX_INTEGER)]
Text = Annotated[str, Field(max_length=400)]
