"""What the service would say of one person's pass, moment by moment, and the rates that follow."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from depthid.bundle.model import Bundle
from depthid.domain.events import Event, EventType
from depthid.domain.identity import Gallery, Identity, State
from depthid.domain.observation import Sighting
from depthid.domain.timing import Timing
from depthid.pipeline.stages import Pipeline
from depthid_train.evaluation.metrics import Estimate, Predictions, can_show, detection_rate, mean_over_people, top_k

FALSE_ALARM_RATE = 0.01


@dataclass(frozen=True, slots=True, eq=False)
class Pass:
    person: str
    sightings: Sequence[Sighting]
    in_full_view_at_s: float  # by the simulator's truth, not by our own judgement of flaws


@dataclass(frozen=True, slots=True)
class PassResult:
    person: str
    scores: list[float]  # of the longest track at its end, in the gallery's order
    last_name: str | None
    names: frozenset[str]  # on any track, at any moment
    was_unknown: bool  # at any moment
    named_after_s: float  # rightly; infinite if never
    was_announced_unknown: bool = False  # an operator was told `person.unknown`
    ended_unknown: bool = False
    confidence: float | None = None  # at the end


def judge(visit: Pass, bundle: Bundle, gallery: Gallery) -> PassResult:
    pipeline, frames = Pipeline(bundle, gallery), Counter[int]()
    events: list[Event] = []
    latest: dict[int, tuple[Identity, dict[str, float | None]]] = {}
    named_at_s: dict[str, float] = {}
    was_unknown = False
    for sighting in visit.sightings:
        step = pipeline.follow(sighting)
        events += step.events
        for identity in step.identities:
            frames[identity.track] += not identity.hidden
            latest[identity.track] = identity, pipeline.identifier.scores(identity.track)
            was_unknown |= identity.state is State.UNKNOWN
            if identity.person_id:
                named_at_s.setdefault(identity.person_id, sighting.captured_at_s)
    # A live sensor goes on watching the empty room, and only then announces a stranger who hurried through.
    for later_s in (0.1, 0.2 + Timing().settle_s) if frames else ():
        events += pipeline.follow(Sighting(visit.sightings[-1].captured_at_s + later_s, ())).events
    last, scores = latest[frames.most_common(1)[0][0]] if frames else (None, {})
    return PassResult(
        visit.person,
        [scores.get(person.person_id) or -math.inf for person in gallery.people],
        last.person_id if last else None,
        frozenset(named_at_s),
        was_unknown,
        max(0.0, named_at_s[visit.person] - visit.in_full_view_at_s) if visit.person in named_at_s else math.inf,
        any(event.type is EventType.PERSON_UNKNOWN for event in events + pipeline.finish()),
        bool(last and last.state is State.UNKNOWN),
        last.confidence if last else None,
    )


def rates(verdicts: Sequence[PassResult], gallery: Gallery) -> dict[str, Estimate | None]:
    """In percent. The verdicts must include enrolled people and strangers, and DIR needs a hundred of those."""
    people, truths = [person.person_id for person in gallery.people], [verdict.person for verdict in verdicts]
    predictions = Predictions(people, truths, truths, np.array([verdict.scores for verdict in verdicts]))
    enrolled = [verdict for verdict in verdicts if verdict.person in people]
    strangers = [verdict for verdict in verdicts if verdict.person not in people]

    def share(group: Sequence[PassResult], flags: Sequence[bool]) -> Estimate:
        return mean_over_people(np.array(flags), [verdict.person for verdict in group])

    return {
        "top1": top_k([predictions.select(predictions.is_enrolled())], 1),
        "dir": detection_rate(predictions, FALSE_ALARM_RATE) if can_show(predictions, FALSE_ALARM_RATE) else None,
        "named": share(enrolled, [verdict.last_name == verdict.person for verdict in enrolled]),
        "ever_misnamed": share(enrolled, [bool(verdict.names - {verdict.person}) for verdict in enrolled]),
        "ever_unknown": share(enrolled, [verdict.was_unknown for verdict in enrolled]),
        "strangers_ever_named": share(strangers, [bool(verdict.names) for verdict in strangers]),
        "announced_unknown": share(enrolled, [verdict.was_announced_unknown for verdict in enrolled]),
        "strangers_announced": share(strangers, [verdict.was_announced_unknown for verdict in strangers]),
    }


def median_time_to_name_s(verdicts: Sequence[PassResult], gallery: Gallery) -> float:
    """Over all passes of enrolled people: one who is never named counts as infinitely late."""
    people = {person.person_id for person in gallery.people}
    return float(np.median([verdict.named_after_s for verdict in verdicts if verdict.person in people]))
