"""Answers that are files. No file's name holds a person's name."""

from collections.abc import Iterable
from typing import Any

from fastapi import Response
from fastapi.responses import StreamingResponse


def file_of(media_type: str) -> dict[str, Any]:
    """A route's arguments, for the docs."""
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


def download(chunks: Iterable[bytes], file_name: str, media_type: str) -> StreamingResponse:
    headers = {"Content-Disposition": f'attachment; filename="{file_name}"'}
    return StreamingResponse(chunks, headers=headers, media_type=media_type)
