"""Past events."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import AwareDatetime, Field

from depthid.api.downloads import download, file_of
from depthid.api.guard import Actor, Body, Number, Text, TheHub, guarded_router
from depthid.domain.events import EventType
from depthid.history import export
from depthid.schemas.base import View
from depthid.schemas.history import Event
from depthid.store.history import Search, search_events
from depthid.store.people import require_person

ROUTERS = (router,) = (guarded_router("history"),)


class Filters(Body):
    person_id: Text | None = None
    sensor: Text | None = None
    zone_id: Number | None = None
    type: list[EventType] = Field([], description="May be repeated.")
    since: AwareDatetime | None = None
    until: AwareDatetime | None = Field(None, description="Exclusive.")

    def search(self) -> Search:
        since_s, until_s = (None if time is None else time.timestamp() for time in (self.since, self.until))
        return Search(self.person_id, self.sensor, self.zone_id, frozenset(self.type), since_s, until_s)


class Paging(Filters):
    limit: int = Field(100, ge=1, le=1000)
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,18}_[0-9]{1,18}$", description="A page's `next_cursor`.")


class Page(View):
    events: list[Event]
    next_cursor: str | None


@router.get("/history")
def search_history(query: Annotated[Paging, Query()], hub: TheHub) -> Page:
    """Newest first. New events never shift the pages that follow."""
    time_ms, _, event_id = (query.cursor or "").partition("_")
    before = (int(time_ms), int(event_id)) if query.cursor else None
    with hub.database.read() as connection:
        found = search_events(connection, query.search(), query.limit + 1, before)
    page = found[: query.limit]
    next_cursor = "{}_{}".format(*page[-1].place) if len(found) > query.limit else None
    return Page(events=[Event.of(each) for each in page], next_cursor=next_cursor)


@router.get("/history.csv", **file_of("text/csv"))
def export_history(query: Annotated[Filters, Query()], hub: TheHub, actor: Actor) -> Response:
    """Every matching event. The export is audited."""
    if query.person_id is not None:  # it goes into the audit trail, where a name given by mistake would stay
        with hub.database.read() as connection:
            require_person(connection, query.person_id)
    return download(export.export_history(hub.database, actor, query.search()), "depthid-history.csv", "text/csv")
