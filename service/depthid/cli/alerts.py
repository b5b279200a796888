"""`depthid alerts`."""

from typing import TYPE_CHECKING, Annotated

import typer

from depthid.cli.operating import goes_on, opened, show, show_table
from depthid.cli.options import ConfigOption, DataOption, JsonOption
from depthid.cli.rules import recorded_sight, rule_id_of
from depthid.cli.visits import DEFAULT_LIMIT, LimitOption, PersonOption
from depthid.domain.errors import InputError

if TYPE_CHECKING:
    from depthid.schemas.alerts import AlertView

alerts = typer.Typer()


@alerts.callback(invoke_without_command=True)
def list_alerts(
    context: typer.Context,
    only_open: Annotated[bool, typer.Option("--open", help="Only those that nobody has acknowledged.")] = False,
    rule: Annotated[str | None, typer.Option("--rule", metavar="RULE", help="Only this rule's.")] = None,
    person: PersonOption = None,
    limit: LimitOption = None,
    data: DataOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List and acknowledge alerts; arm or disarm the site."""
    if goes_on(context, config, data):
        return
    from depthid.alerts.describing import describe_alerts
    from depthid.people.editing import id_of
    from depthid.store.alerts import AlertSearch, search_alerts

    with opened(config, data) as database:
        rule_id = None if rule is None else rule_id_of(database, rule)
        search = AlertSearch(False if only_open else None, rule_id, None if person is None else id_of(database, person))
        with database.read() as connection:
            found = describe_alerts(connection, search_alerts(connection, search, limit or DEFAULT_LIMIT))
    if as_json or not found:
        show(found, "", as_json, "No alert matches.")
        return
    rows = ((each.id, each.time, each.rule, each.text, each.acknowledged_by, _sent(each)) for each in found)
    show_table(("id", "time", "rule", "text", "acknowledged by", "sent"), rows)


@alerts.command()
def acknowledge(
    alert_ids: Annotated[list[int] | None, typer.Argument(metavar="[ID]...", min=0, max=2**53)] = None,
    every: Annotated[bool, typer.Option("--all", help="Every open alert.")] = False,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Say that alerts have been seen to. They are not repeated any more."""
    from depthid.alerts import editing
    from depthid.store.alerts import AlertSearch, search_alerts
    from depthid.store.audit import LOCAL

    if every == bool(alert_ids):
        raise InputError("give either the alerts' ids or --all")
    with opened(config, data) as database:
        with database.read() as connection:
            chosen = alert_ids or [each.alert_id for each in search_alerts(connection, AlertSearch(False))]
        editing.acknowledge(database, LOCAL, chosen)
    typer.echo(f"Alerts acknowledged: {len(set(chosen))}.")


@alerts.command()
def status(data: DataOption = None, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Say whether the site is armed, what time it is there, and whether anything needs attention."""
    from depthid.alerts.describing import describe_state

    with opened(config, data) as database:
        sight = recorded_sight(database)
        with database.read() as connection:
            state = describe_state(connection, sight)
    if as_json:
        typer.echo(state.model_dump_json())
        return
    zone = state.time_zone or "the machine's time zone"
    typer.echo(f"The site is {'armed' if state.armed else 'disarmed'}. It is {state.local_time:%H:%M} there ({zone}).")
    typer.echo(f"Open alerts: {state.open}. Failing deliveries: {state.undelivered}.")
    typer.echo(f"Rules that cannot be judged: {state.unjudged}.")


@alerts.command()
def arm(data: DataOption = None, config: ConfigOption = None) -> None:
    """Let every rule raise alerts."""
    from depthid.alerts.editing import set_armed
    from depthid.store.audit import LOCAL

    with opened(config, data) as database:
        set_armed(database, LOCAL, is_armed=True)
    typer.echo("The site is armed.")


@alerts.command()
def disarm(data: DataOption = None, config: ConfigOption = None) -> None:
    """Let only the rules that always count raise alerts."""
    from depthid.alerts.editing import set_armed
    from depthid.store.audit import LOCAL

    with opened(config, data) as database:
        set_armed(database, LOCAL, is_armed=False)
    typer.echo("The site is disarmed.")


@alerts.command("time-zone")
def time_zone(
    name: Annotated[str, typer.Argument(metavar="ZONE", help="Such as Europe/Berlin, or `machine`.")],
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Set the time zone of the rules' days and hours."""
    from depthid.alerts.editing import set_time_zone
    from depthid.store.audit import LOCAL

    with opened(config, data) as database:
        set_time_zone(database, LOCAL, None if name == "machine" else name)
    status(data, config)


def _sent(alert: "AlertView") -> tuple[str, ...]:
    return tuple(f"{each.service} {each.state}{f' ({each.error})' if each.error else ''}" for each in alert.deliveries)
