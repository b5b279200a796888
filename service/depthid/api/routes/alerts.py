"""Alerts, and arming."""

from http import HTTPStatus
from typing import Annotated

from fastapi import HTTPException, Query
from pydantic import AwareDatetime, Field

from depthid.alerts import editing
from depthid.alerts.describing import describe_alerts, describe_with_path
from depthid.api.guard import Actor, Number, PathId, RequestModel, StaffRoute, Text, TheCaller, TheHub, guarded_router
from depthid.domain.errors import NotFoundError
from depthid.schemas.alerts import AlertingState, AlertView, AlertWithPath, ClipView
from depthid.schemas.base import ResponseModel
from depthid.store import alerts
from depthid.store.alert_traces import read_clip

ROUTERS = router, answering = guarded_router("alerts"), guarded_router("alerts", StaffRoute)


class AlertQuery(RequestModel):
    acknowledged: bool | None = None
    rule_id: Number | None = None
    person_id: Text | None = None
    since: AwareDatetime | None = None
    until: AwareDatetime | None = Field(None, description="Exclusive.")
    limit: int = Field(100, ge=1, le=1000)
    cursor: str | None = Field(
        None, pattern=r"^[0-9]{1,12}\.[0-9]{1,18}_[0-9]{1,18}$", description="A page's `next_cursor`."
    )


class Alerts(ResponseModel):
    alerts: list[AlertView]
    next_cursor: str | None


class Acknowledgement(RequestModel):
    ids: list[Number] = Field(max_length=1000)


class AlertingChange(RequestModel):
    armed: bool | None = None
    time_zone: Text | None = Field(None, description="Such as Europe/Berlin. Null goes back to the machine's.")


@router.get("/alerts")
def list_alerts(query: Annotated[AlertQuery, Query()], hub: TheHub) -> Alerts:
    """Newest first."""
    since_s, until_s = (None if time is None else time.timestamp() for time in (query.since, query.until))
    search = alerts.AlertSearch(query.acknowledged, query.rule_id, query.person_id, since_s, until_s)
    time_s, _, alert_id = (query.cursor or "").partition("_")
    before = (float(time_s), int(alert_id)) if query.cursor else None
    with hub.database.read() as connection:
        found = alerts.search_alerts(connection, search, query.limit + 1, before)
        page = found[: query.limit]
        next_cursor = f"{page[-1].alert.time_s!r}_{page[-1].alert_id}" if len(found) > query.limit else None
        return Alerts(alerts=describe_alerts(connection, page), next_cursor=next_cursor)


@answering.post("/alerts/acknowledge", status_code=204)
def acknowledge_alerts(body: Acknowledgement, hub: TheHub, actor: Actor) -> None:
    editing.acknowledge(hub.database, actor, body.ids)
    hub.wake("state")


@router.get("/alerts/{alert_id}")
def get_alert(alert_id: PathId, hub: TheHub) -> AlertWithPath:
    """With the subject's path, which grows for a minute after the alert."""
    with hub.database.read() as connection:
        return describe_with_path(connection, alerts.get_alert(connection, alert_id))


@answering.post("/alerts/{alert_id}/acknowledge")
def acknowledge_alert(alert_id: PathId, hub: TheHub, actor: Actor) -> AlertWithPath:
    """It is not repeated any more. The name of the first token to do this is kept."""
    acknowledge_alerts(Acknowledgement(ids=[alert_id]), hub, actor)
    return get_alert(alert_id, hub)


@router.get("/alerts/{alert_id}/clip")
def get_clip(alert_id: PathId, hub: TheHub, caller: TheCaller) -> ClipView:
    """Ten seconds of silhouettes, if the rule keeps them."""
    with hub.database.read() as connection:
        clip = read_clip(connection, alert_id)
    if clip is None:
        raise NotFoundError(f"there is no clip of alert {alert_id}")
    if not caller.may_see(clip.sensor):
        raise HTTPException(HTTPStatus.FORBIDDEN, f"this token is kept from the pictures of {clip.sensor}")
    return ClipView.of(clip)


@router.get("/alerting")
def get_alerting(hub: TheHub) -> AlertingState:
    """Whether the site is armed, and whether anything needs attention."""
    return hub.alerting.state()


@router.patch("/alerting")
def change_alerting(body: AlertingChange, hub: TheHub, actor: Actor) -> AlertingState:
    if "time_zone" in body.model_fields_set:
        editing.set_time_zone(hub.database, actor, body.time_zone)
    if body.armed is not None:
        editing.set_armed(hub.database, actor, body.armed)
    hub.wake("alerts", "state")
    return hub.alerting.state()
