"""Past events."""

import math
from dataclasses import replace
from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from depthid.api.downloads import download, file_of
from depthid.api.guard import Actor, Number, RequestModel, Text, TheHub, guarded_router
from depthid.api.paging import Cursor, Moment, place_of
from depthid.domain.events import EventType
from depthid.history import export
from depthid.history.blind import blind_for_events
from depthid.schemas.base import ResponseModel
from depthid.schemas.history import Event
from depthid.schemas.visits import Blind
from depthid.store.history import Search, search_events
from depthid.store.people import require_person

ROUTERS = (router,) = (guarded_router("history"),)


class Filters(RequestModel):
    person_id: Text | None = None
    sensor: Text | None = None
    zone_id: Number | None = None
    type: list[EventType] = Field([], description="May be repeated.")
    since: Moment | None = None
    until: Moment | None = Field(None, description="Exclusive.")

    def search(self) -> Search:
        since_s, until_s = (None if time is None else time.timestamp() for time in (self.since, self.until))
        return Search(self.person_id, self.sensor, self.zone_id, frozenset(self.type), since_s, until_s)


class Paging(Filters):
    limit: int = Field(100, ge=1, le=1000)
    cursor: Cursor = None


class Page(ResponseModel):
    events: list[Event]
    next_cursor: str | None
    blind: list[Blind] = Field(description="What bears on the filters, in the time that this page covers.")


@router.get("/history")
def search_history(query: Annotated[Paging, Query()], hub: TheHub) -> Page:
    """Newest first. New events never shift the pages that follow."""
    search, before = query.search(), place_of(query.cursor)
    with hub.database.read() as connection:
        found = search_events(connection, search, query.limit + 1, before)
        page, next_cursor = found[: query.limit], None
        if len(found) > query.limit:
            search, next_cursor = replace(search, since_s=page[-1].event.time_s), "{}_{}".format(*page[-1].place)
        if before:
            search = replace(search, until_s=min(before[0] / 1000, search.until_s or math.inf))
        blind = blind_for_events(connection, search, is_serving=True)
    return Page(events=[Event.of(each) for each in page], next_cursor=next_cursor, blind=blind)


@router.get("/history.csv", **file_of("text/csv"))
def export_history(query: Annotated[Filters, Query()], hub: TheHub, actor: Actor) -> Response:
    """Every matching event. The export is audited."""
    if query.person_id is not None:  # it goes into the audit trail, where a name given by mistake would stay
        with hub.database.read() as connection:
            require_person(connection, query.person_id)
    return download(export.export_history(hub.database, actor, query.search()), "depthid-history.csv", "text/csv")
