"""`depthid calibrate`."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from depthid.cli.options import ConfigOption, DataOption, JsonOption, ModelOption, ThreadsOption
from depthid.cli.progress import show_progress
from depthid.domain.errors import InputError

if TYPE_CHECKING:
    from depthid.recognition.calibration import Rates, SiteEstimate

FEW_PEOPLE = 10


def calibrate(
    false_alarm_rate: Annotated[
        str, typer.Option(metavar="RATE", help="The share of strangers that may be given a name, as 1% or 0.01.")
    ] = "1%",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and leave the threshold as it is.")] = False,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the model's own threshold.")] = False,
    data: DataOption = None,
    model: ModelOption = None,
    threads: ThreadsOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Set the threshold from this site's own people. It also says who needs new samples."""
    from depthid.bundle.model import Bundle
    from depthid.config import load_settings
    from depthid.people.calibrating import apply_estimate, estimate_site, falling_scores, silent_people
    from depthid.people.gallery import load_gallery
    from depthid.recognition.scoring import Scorer
    from depthid.store.calibration import delete_calibration
    from depthid.store.database import Database
    from depthid.store.people import names_by_id

    rate = _parse_rate(false_alarm_rate)
    if reset and dry_run:
        raise InputError("--reset and --dry-run do not go together")
    settings = load_settings(config, {"data": data, "model": model, "threads": threads})
    bundle = Bundle(settings.model, provider=settings.provider, threads=settings.threads)
    if not Database.exists(settings.data):
        raise InputError(f"{settings.data}: nobody is enrolled here")

    with Database(settings.data) as database:
        models_own = Scorer(load_gallery(database, bundle, show_progress), bundle.manifest).models_threshold
        if reset:
            with database.write() as connection:
                delete_calibration(connection, bundle.id)
            plainly = f"The threshold is the model's own, {models_own:.3f}."
            typer.echo(json.dumps({"threshold": models_own}) if as_json else plainly)
            return
        with database.read() as connection:
            names = names_by_id(connection)
        # First, so that a household too small to calibrate is told all the same.
        falls = [fall for fall in falling_scores(database, bundle) if fall.person_id in names]
        for fall in falls:
            trend = f"from {fall.earlier:.2f} to {fall.lately:.2f} over {fall.days} days in view"
            typer.echo(f"Add samples of {names[fall.person_id]}: their scores have fallen {trend}.", err=as_json)
        silences = [silence for silence in silent_people(database, bundle) if silence.person_id in names]
        for silence in silences:
            typer.echo(
                f"{names[silence.person_id]} used to be named on {silence.usual_share:.0%} of days, and has not been on"
                f" the last {silence.days} with someone nameless in view. If they have been here, add samples.",
                err=as_json,
            )
        estimate = estimate_site(database, bundle, rate, show_progress)
        saved = estimate.is_usable and not dry_run
        if saved:
            apply_estimate(database, bundle, estimate)

    if as_json:
        extra = {
            "never_named": [names.get(person_id, person_id) for person_id in estimate.never_named],
            "falling": [{"person": names[fall.person_id]} | asdict(fall) for fall in falls],
            "no_longer_named": [{"person": names[silence.person_id]} | asdict(silence) for silence in silences],
        }
        typer.echo(json.dumps({"threshold": estimate.after.threshold, "saved": saved} | asdict(estimate) | extra))
    else:
        typer.echo("\n".join(_report(estimate, names, saved, models_own)))
    if not (estimate.is_usable or dry_run):
        raise InputError(
            "nobody would be named at that threshold, so it was not saved; enrol more people, give each more samples,"
            " or allow a higher --false-alarm-rate"
        )


def _parse_rate(typed: str) -> float:
    try:
        rate = float(typed.strip().removesuffix("%")) / (100 if "%" in typed else 1)
    except ValueError:
        rate = math.nan
    if not 0.0001 <= rate < 0.5:
        raise InputError(f"--false-alarm-rate is from 0.01% to below 50%, written as 1% or 0.01, not {typed!r}")
    return rate


def _report(estimate: "SiteEstimate", names: Mapping[str, str], saved: bool, models_own: float) -> Iterator[str]:
    low, high = estimate.threshold_range
    yield (
        f"Threshold {estimate.after.threshold:.3f} for a false-alarm rate of {100 * estimate.false_alarm_rate:g}%"
        f" ({'saved' if saved else 'not saved'}), from {estimate.people} people and {estimate.stranger_passes} passes."
    )
    yield f"\n{'':8}threshold  strangers named  enrolled people named"
    yield _row("before", estimate.before)
    yield _row("new", estimate.after)
    yield (
        f"\nHow sure: other groups of {estimate.people} would put the threshold between {low:.3f} and {high:.3f}."
        f" On their own, {estimate.people} people can only show that fewer than {estimate.false_alarm_bound:.0%} of"
        " strangers would be named (95% confidence); anything lower is extrapolated."
    )
    if estimate.people < FEW_PEOPLE and estimate.after.threshold < models_own:
        yield "It was lowered only part of the way, because so few people may not include any two who look alike."
    if estimate.people_across_days < estimate.people:
        yield (
            f"{estimate.people - estimate.people_across_days} of {estimate.people} people have samples from one day"
            " only, which flatters how often they are named. Add samples on another day."
        )
    if estimate.is_usable:
        for person_id in estimate.never_named:
            yield f"Add samples of {names.get(person_id, person_id)}: theirs do not match each other well enough."


def _row(label: str, rates: "Rates") -> str:
    enrolled = "needs two samples" if rates.enrolled_named is None else f"{rates.enrolled_named:.0%}"
    return f"{label:<8}{rates.threshold:>9.3f}{rates.strangers_named:>17.1%}{enrolled:>23}"
