"""Every refusal is `{"detail": "one sentence"}`."""

import json
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel

from depthid.domain.errors import ConflictError, InputError, NotFoundError, UnfinishedError
from depthid.store.database import StorageError
from depthid.store.people import NameTakenError

INVALID = 422
_STATUSES: Mapping[type[InputError], int] = {
    NotFoundError: HTTPStatus.NOT_FOUND,
    ConflictError: HTTPStatus.CONFLICT,
    NameTakenError: HTTPStatus.CONFLICT,
    UnfinishedError: HTTPStatus.SERVICE_UNAVAILABLE,
    StorageError: HTTPStatus.INSUFFICIENT_STORAGE,
}


class Problem(BaseModel):
    detail: str


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(InputError)
    async def bad_input(request: Request, error: InputError) -> Response:
        if isinstance(error, StorageError):
            request.app.state.hub.meters.storage_errors.inc()
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), INVALID)
        return _problem(status, str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:3])
        return _problem(INVALID, "; ".join(problems))


def _problem(status: int, detail: str) -> Response:
    # Escaped to ASCII, because it may quote input that is not valid Unicode.
    return Response(json.dumps({"detail": detail}), status, media_type="application/json")
