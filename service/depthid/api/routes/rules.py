"""Rules."""

from depthid.alerts import editing
from depthid.alerts.describing import describe_rules
from depthid.alerts.rehearsing import rehearse
from depthid.alerts.terms import settle
from depthid.api.guard import Actor, PathId, TheHub, guarded_router
from depthid.schemas.base import ResponseModel
from depthid.schemas.rules import NewRule, Rehearsal, RuleChange, RuleView, TestDelivery
from depthid.store.rules import require_rule

ROUTERS = (router,) = (guarded_router("rules"),)


class Rules(ResponseModel):
    rules: list[RuleView]


class TestDeliveries(ResponseModel):
    deliveries: list[TestDelivery]


@router.get("/rules")
def list_rules(hub: TheHub) -> Rules:
    with hub.database.read() as connection:
        return Rules(rules=list(describe_rules(connection, hub.alerting.sight()).values()))


@router.post("/rules", status_code=201)
def add_rule(body: NewRule, hub: TheHub, actor: Actor) -> RuleView:
    """Notification URLs are secrets, and are never shown again."""
    return _save(None, body, hub, actor)


@router.post("/rules/try")
def try_rule(body: NewRule, hub: TheHub) -> Rehearsal:
    """What it would have raised in the last week, had the site been armed. Nothing is saved or sent."""
    with hub.database.read() as connection:
        return rehearse(connection, settle(connection, body).rule)


@router.get("/rules/{rule_id}")
def get_rule(rule_id: PathId, hub: TheHub) -> RuleView:
    with hub.database.read() as connection:
        require_rule(connection, rule_id)
        return describe_rules(connection, hub.alerting.sight())[rule_id]


@router.patch("/rules/{rule_id}")
def change_rule(rule_id: PathId, body: RuleChange, hub: TheHub, actor: Actor) -> RuleView:
    """Only the fields that are sent."""
    return _save(rule_id, body, hub, actor)


@router.delete("/rules/{rule_id}", status_code=204)
def remove_rule(rule_id: PathId, hub: TheHub, actor: Actor) -> None:
    """Its alerts stay, but are not sent any more."""
    editing.remove_rule(hub.database, actor, rule_id)


@router.post("/rules/{rule_id}/test")
def test_rule(rule_id: PathId, hub: TheHub) -> TestDeliveries:
    """Send a test to all whom it notifies, and say how that went. No alert is stored."""
    return TestDeliveries(deliveries=hub.alerting.courier.test(rule_id))


def _save(rule_id: int | None, change: RuleChange, hub: TheHub, actor: str) -> RuleView:
    hub.registrar.step()  # its sensor may have reported only a moment ago
    rule_id = editing.save_rule(hub.database, actor, rule_id, change)
    hub.wake("alerts", "traces", "state")
    return get_rule(rule_id, hub)
