"""`depthid rules`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from depthid.cli.operating import goes_on, opened, show
from depthid.cli.options import ConfigOption, DataOption, JsonOption
from depthid.cli.rule_values import ask_url, parse_days, parse_hours, parse_seconds
from depthid.domain.errors import InputError, NotFoundError
from depthid.domain.rule import When

if TYPE_CHECKING:
    from depthid.alerts.sight import Sight
    from depthid.schemas.rules import RuleChange
    from depthid.store.database import Database

CLEARED_FIELDS = {"person": "person_id", "zone": "zone_id"} | {
    name: name for name in ("group", "sensor", "days", "hours", "notify")
}

RuleArgument = Annotated[str, typer.Argument(metavar="RULE", help="Its name or its id.")]

rules = typer.Typer()


def _text(flag: str, metavar: str, help_: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help_)


@rules.callback(invoke_without_command=True)
def list_rules(
    context: typer.Context, data: DataOption = None, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """List the rules for alerts; set, test or remove one."""
    if goes_on(context, config, data):
        return
    from depthid.alerts.describing import describe_rules

    with opened(config, data) as database:
        sight = recorded_sight(database)
        with database.read() as connection:
            listed = list(describe_rules(connection, sight).values())
    show(listed, "id name enabled description cannot_judge", as_json, "There are no rules.")


@rules.command("set")
def set_rule(
    rule: RuleArgument,
    when: Annotated[When | None, typer.Option(case_sensitive=False, help="What it is about.")] = None,
    person: Annotated[str | None, _text("--person", "NAME", "Only this person.")] = None,
    group: Annotated[str | None, _text("--group", "NAME", "Only the people of this group.")] = None,
    zone: Annotated[str | None, _text("--zone", "NAME", "Only in this zone.")] = None,
    sensor: Annotated[str | None, _text("--sensor", "SENSOR", "Only in this sensor's view.")] = None,
    for_: Annotated[str | None, _text("--for", "TIME", "How long it must hold, such as 10s, 30m or 2h.")] = None,
    more_than: Annotated[int | None, _text("--more-than", "N", "People, for a crowd.")] = None,
    days: Annotated[str | None, _text("--days", "DAYS", "Such as mon-fri or sat,sun.")] = None,
    hours: Annotated[str | None, _text("--hours", "FROM-TO", "Such as 22:00-06:00, in the site's time zone.")] = None,
    quiet: Annotated[str | None, _text("--quiet", "TIME", "After an alert, no other for the same person.")] = None,
    repeat: Annotated[str | None, _text("--repeat", "TIME", "Between reminders. 0 sends none.")] = None,
    always: Annotated[bool | None, typer.Option("--always/--only-armed", help="Also while disarmed?")] = None,
    clip: Annotated[bool | None, typer.Option("--clip/--no-clip", help="Keep ten seconds of silhouettes?")] = None,
    enabled: Annotated[bool | None, typer.Option("--on/--off", help="Turn the rule on or off.")] = None,
    notify: Annotated[
        list[str] | None,
        _text("--notify", "URL", "An Apprise URL, or - to be asked. Repeatable; replaces the old ones."),
    ] = None,
    clear: Annotated[list[str] | None, _text("--clear", "OPTION", f"One of {', '.join(CLEARED_FIELDS)}.")] = None,
    rename: Annotated[str | None, _text("--rename", "NAME", "A new name.")] = None,
    is_trial: Annotated[
        bool, typer.Option("--try", help="Save nothing: show what it would have raised in a week.")
    ] = False,
    data: DataOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add a rule, or change the one of this name."""
    from depthid.alerts.describing import describe_rules
    from depthid.alerts.editing import save_rule
    from depthid.people.editing import id_of
    from depthid.places.zones import zone_id_of
    from depthid.store.audit import LOCAL

    if strange := set(clear or ()) - CLEARED_FIELDS.keys():
        raise InputError(f"--clear takes one of {', '.join(CLEARED_FIELDS)}, not {min(strange)!r}")
    with opened(config, data) as database:
        rule_id = _find(database, rule)
        if rule_id is None and when is None:
            raise InputError(f"there is no rule {rule!r}; to add one, give --when")
        fields = {
            "name": rename or (rule if rule_id is None else None),
            "person_id": None if person is None else id_of(database, person),
            "zone_id": None if zone is None else zone_id_of(database, zone),
            "for_s": parse_seconds(for_),
            "quiet_s": parse_seconds(quiet),
            "repeat_s": parse_seconds(repeat),
            "days": None if days is None else parse_days(days),
            "hours": None if hours is None else parse_hours(hours),
            "notify": [ask_url() if url == "-" else url for url in notify] if notify else None,
            **{"when": when, "group": group, "sensor": sensor, "more_than": more_than},
            **{"always": always, "clip": clip, "enabled": enabled},
        }
        given = {field: value for field, value in fields.items() if value is not None}
        change = _validated(dict.fromkeys(CLEARED_FIELDS[name] for name in clear or ()) | given)
        if is_trial:
            return _rehearse(database, rule_id, change, as_json)
        saved_id, sight = save_rule(database, LOCAL, rule_id, change), recorded_sight(database)
        with database.read() as connection:
            saved = describe_rules(connection, sight)[saved_id]
    doubt = f"\nIt cannot be judged just now. {saved.cannot_judge}" if saved.cannot_judge else ""
    told = f"{'Changed' if rule_id else 'Added'} rule {saved.id}: {saved.description}{doubt}"
    return typer.echo(saved.model_dump_json() if as_json else told)


@rules.command("test")
def send_test(
    rule: RuleArgument, data: DataOption = None, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Send a test to each of a rule's URLs. Exits with 1 if one fails."""
    from depthid.alerts.courier import Courier

    with opened(config, data) as database:
        outcomes = Courier(database).test(rule_id_of(database, rule))
    show(outcomes, "notify_id service delivered error", as_json, "The rule has no URL.")
    raise typer.Exit(0 if all(each.delivered for each in outcomes) else 1)


@rules.command()
def remove(rule: RuleArgument, data: DataOption = None, config: ConfigOption = None) -> None:
    """Remove a rule. Its alerts stay."""
    from depthid.alerts.editing import remove_rule
    from depthid.store.audit import LOCAL

    with opened(config, data) as database:
        remove_rule(database, LOCAL, rule_id_of(database, rule))
    typer.echo("Removed the rule.")


def rule_id_of(database: "Database", typed: str) -> int:
    if rule_id := _find(database, typed):
        return rule_id
    raise NotFoundError(f"there is no rule {typed!r}")


def recorded_sight(database: "Database") -> "Sight":
    from depthid.alerts.sight import Sight
    from depthid.history.whereabouts import recorded_whereabouts
    from depthid.store.claim import is_served

    if not is_served(database.path.parent):
        return Sight({}, trouble="The service is not running.")
    return Sight(recorded_whereabouts(database).statuses)


def _find(database: "Database", typed: str) -> int | None:
    from depthid.store.people import name_key
    from depthid.store.rules import read_rules

    with database.read() as connection:
        stored = read_rules(connection)
    found = [rule_id for rule_id, each in stored.items() if name_key(each.name) == name_key(typed)]
    if len(found) > 1:
        raise InputError(f"several rules are called {typed!r}; give an id: {', '.join(map(str, found))}")
    return found[0] if found else next((rule_id for rule_id in stored if str(rule_id) == typed.strip()), None)


def _rehearse(database: "Database", rule_id: int | None, change: "RuleChange", as_json: bool) -> None:
    from depthid.alerts.rehearsing import rehearse
    from depthid.alerts.terms import settle
    from depthid.alerts.wording import duration
    from depthid.store.rules import read_rules

    with database.read() as connection:
        rehearsal = rehearse(connection, settle(connection, change, read_rules(connection).get(rule_id or 0)).rule)
    if as_json:
        return typer.echo(rehearsal.model_dump_json())
    show(rehearsal.alerts, "time text", False, "It would have raised nothing.")
    blind = f" Its place could not be seen for {duration(rehearsal.blind_seconds)}." if rehearsal.blind_seconds else ""
    return typer.echo(f"Alerts since {rehearsal.since.astimezone():%Y-%m-%d %H:%M}: {rehearsal.count}.{blind}")


def _validated(fields: dict[str, Any]) -> "RuleChange":
    from pydantic import ValidationError

    from depthid.schemas.rules import RuleChange

    try:
        return RuleChange.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[-1]
        raise InputError(f"{first['loc'][0]}: {first['msg']}") from None
