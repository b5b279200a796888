"""Visits, and occupancy over time."""

import time
from sqlite3 import Connection
from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from depthid import schemas
from depthid.api.downloads import download, file_of
from depthid.api.guard import Actor, Number, RequestModel, Text, TheHub, guarded_router
from depthid.api.paging import Cursor, Moment, place_of
from depthid.domain.identity import State
from depthid.history import export
from depthid.history.occupancy import occupancy_history
from depthid.history.visits import visits_json
from depthid.places.searches import visit_search
from depthid.schemas.visits import OccupancyHistory
from depthid.store.times import Window
from depthid.store.visit_search import VisitSearch

ROUTERS = (router,) = (guarded_router("history"),)


class VisitFilters(RequestModel):
    person_id: Text | None = None
    state: State | None = Field(None, description="`unknown` gives strangers' visits.")
    room: Text | None = None
    sensor: Text | None = None
    zone_id: Number | None = Field(None, description="It may have been removed since.")
    since: Moment | None = None
    until: Moment | None = Field(None, description="Exclusive.")

    def search(self, connection: Connection) -> VisitSearch:
        window = Window(*(None if edge is None else edge.timestamp() for edge in (self.since, self.until)))
        return visit_search(
            connection, window, **self.model_dump(include={"person_id", "state", "room", "sensor", "zone_id"})
        )


class VisitPaging(VisitFilters):
    limit: int = Field(100, ge=1, le=10_000)
    cursor: Cursor = None


class OccupancyQuery(RequestModel):
    since: Moment | None = Field(None, description="Default: a day before `until`.")
    until: Moment | None = Field(None, description="Default: now.")
    step_s: int = Field(3600, ge=1, le=366 * 86_400)
    room: Text | None = None
    zone_id: Number | None = None


@router.get("/visits", response_model=schemas.Visits)
def search_visits(query: Annotated[VisitPaging, Query()], hub: TheHub) -> Response:
    """Whatever overlaps the window, whole and newest first, with the blind time that bears on it."""
    with hub.database.read() as connection:
        found = visits_json(connection, query.search(connection), query.limit, place_of(query.cursor), is_serving=True)
    return Response(found, media_type="application/json")


@router.get("/visits.csv", **file_of("text/csv"))
def export_visits(query: Annotated[VisitFilters, Query()], hub: TheHub, actor: Actor) -> Response:
    """Every matching visit, with rows for its time in each room and zone, and for blind time. It is audited."""
    with hub.database.read() as connection:
        search = query.search(connection)
    return download(export.export_visits(hub.database, actor, search), "depthid-visits.csv", "text/csv")


@router.get("/occupancy/history")
def get_occupancy_history(query: Annotated[OccupancyQuery, Query()], hub: TheHub) -> OccupancyHistory:
    """The mean and the peak number of people in each step of time, on the site or in one room or zone."""
    until_s = query.until.timestamp() if query.until else time.time()
    window = Window(query.since.timestamp() if query.since else until_s - 86_400, until_s)
    with hub.database.read() as connection:
        search = visit_search(connection, window, room=query.room, zone_id=query.zone_id)
        return occupancy_history(connection, search, query.step_s)
