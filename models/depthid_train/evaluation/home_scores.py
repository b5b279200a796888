"""What the site told an operator about a day in the home, against what really happened."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from depthid.bundle.model import Bundle
from depthid.domain.events import Event, EventType
from depthid.domain.identity import Identity
from depthid.domain.plan import Plan
from depthid.domain.timing import Timing
from depthid.domain.visits import Visit
from depthid.pipeline.stages import Pipeline
from depthid.site import Site, Subject
from depthid_train.evaluation.home_days import RESIDENTS, Day
from depthid_train.evaluation.tracking_scores import box_overlaps, is_in_plain_view
from depthid_train.simulator.home import PLACEMENTS
from depthid_train.simulator.scenes import PersonTruth

MIN_OVERLAP = 0.25  # of two boxes; low, because a half hidden person still counts
AWAY_S = 20.0  # unseen for this long, someone has been out


@dataclass(slots=True, eq=False)
class TrueVisit:
    """Between their first or last pixel and their first or last plain view, someone may be counted or not."""

    person: int
    glimpsed_s: list[float] = field(default_factory=list)
    plain_s: list[float] = field(default_factory=list)

    @property
    def is_resident(self) -> bool:
        return self.person <= RESIDENTS

    def is_in(self, time_s: float, lingers_s: float) -> tuple[bool, bool]:
        """Surely, and possibly."""
        is_sure = bool(self.plain_s) and self.plain_s[0] <= time_s < self.plain_s[-1] + lingers_s
        return is_sure, self.glimpsed_s[0] <= time_s <= self.glimpsed_s[-1] + lingers_s


@dataclass(slots=True)
class Tally:
    """Counts of moments, unless they say otherwise. They add up over homes."""

    counts: Counter[str] = field(default_factory=Counter)
    length_errors_s: list[float] = field(default_factory=list)


class DayScorer:
    def __init__(self, day: Day, bundle: Bundle) -> None:
        self._day, self._timing, self._site = day, Timing(), Site(Timing())
        self._site.plan = Plan(PLACEMENTS)
        gallery = day.gallery(bundle)
        self._pipelines = {name: Pipeline(bundle, gallery, site=self._site, sensor=name) for name in day.steps}
        self._true_visits = _true_visits(day)
        self._whose: dict[tuple[str, int], TrueVisit] = {}  # each track's, when it last had a match
        self._together: Counter[tuple[TrueVisit, int]] = Counter()  # moments under each of the site's visits
        self._alerts: Counter[TrueVisit | None] = Counter()
        self._counts: Counter[str] = Counter()

    def run(self) -> Tally:
        for moment in zip(*self._day.steps.values(), strict=True):
            time_s = moment[0][0].captured_at_s
            here = {visit.person: visit for visit in self._true_visits if visit.is_in(time_s, 0)[1]}
            events: list[Event] = []
            matched: dict[tuple[str, int], TrueVisit] = {}
            for (sensor, pipeline), (sighting, truths) in zip(self._pipelines.items(), moment, strict=True):
                step = pipeline.follow(sighting)
                events += step.events
                matched |= {(sensor, track): here[person] for track, person in _match(step.identities, truths)}
            self._whose |= matched
            for event in events:
                if event.type is EventType.PERSON_UNKNOWN and event.sensor and event.track:
                    self._alerts[self._whose.get((event.sensor, event.track))] += 1
            plain = {here[truth.person] for _, truths in moment for truth in truths if is_in_plain_view(truth)}
            self._score_count(time_s)
            self._score_subjects([each for each in self._site.subjects() if not each.hidden], matched, plain)
        for pipeline in self._pipelines.values():
            pipeline.finish()
        return self._sum_up(self._site.take_visits()[0])

    def _score_count(self, time_s: float) -> None:
        count = self._site.occupancy().count or 0
        self._counts["moments"] += 1
        for name, lingers_s in (("count_right", self._timing.leave_after_s), ("count_right_at_once", 0.0)):
            bounds = [visit.is_in(time_s, lingers_s if visit.is_resident else 0) for visit in self._true_visits]
            self._counts[name] += sum(sure for sure, _ in bounds) <= count <= sum(maybe for _, maybe in bounds)

    def _score_subjects(
        self, subjects: Sequence[Subject], matched: dict[tuple[str, int], TrueVisit], plain: set[TrueVisit]
    ) -> None:
        names: dict[TrueVisit, set[str | None]] = {visit: set() for visit in plain}
        for subject in subjects:
            bodies = {matched[track] for track in subject.tracks if track in matched}
            self._counts["reported"] += not bodies or bool(bodies & plain)  # someone half in view is no error
            for visit in bodies & plain:
                self._together[visit, subject.visit_id] += 1
                names[visit].add(subject.person_id)
        for visit, given in names.items():
            who = "resident" if visit.is_resident else "stranger"
            self._counts[f"{who}_in_view"] += 1
            self._counts[f"{who}_named"] += str(visit.person) in given
            self._counts[f"{who}_misnamed"] += bool(given - {str(visit.person), None})

    def _sum_up(self, visits: Sequence[Visit]) -> Tally:
        counts, real = self._counts, [visit for visit in self._true_visits if visit.plain_s]
        visit_ids = sorted({visit_id for _, visit_id in self._together})
        table = np.array([[self._together[visit, each] for each in visit_ids] for visit in real]).reshape(len(real), -1)
        rows, columns = linear_sum_assignment(table, maximize=True)
        counts["rightly_identified"] = int(table[rows, columns].sum())
        paired = {row: visit_ids[column] for row, column in zip(rows, columns, strict=True) if table[row, column]}
        lengths_s = {visit.visit_id: visit.seen_s - visit.began_s for visit in visits}
        errors_s = []
        for row, visit in enumerate(real):
            errors_s.append(abs(lengths_s.get(paired.get(row, 0), 0.0) - (visit.plain_s[-1] - visit.plain_s[0])))
            if not visit.is_resident:
                counts["strangers_visits"] += 1
                counts[{0: "not_announced", 1: "announced_once"}.get(self._alerts[visit], "announced_again")] += 1
        counts["false_alerts"] = sum(n for visit, n in self._alerts.items() if visit is None or visit.is_resident)
        counts["visits"], counts["visits_stored"] = len(real), len(visits)
        return Tally(counts, errors_s)


def _true_visits(day: Day) -> list[TrueVisit]:
    visits: list[TrueVisit] = []
    latest: dict[int, TrueVisit] = {}
    for moment in zip(*day.steps.values(), strict=True):
        time_s = moment[0][0].captured_at_s
        for truth in (truth for _, truths in moment for truth in truths):
            if truth.person not in latest or time_s - latest[truth.person].glimpsed_s[-1] > AWAY_S:
                visits.append(TrueVisit(truth.person))
                latest[truth.person] = visits[-1]
            latest[truth.person].glimpsed_s.append(time_s)
            if is_in_plain_view(truth):
                latest[truth.person].plain_s.append(time_s)
    return visits


def _match(identities: Sequence[Identity], truths: Sequence[PersonTruth]) -> list[tuple[int, int]]:
    """Tracks and people."""
    seen = [identity for identity in identities if not identity.hidden]
    overlaps = box_overlaps([each.box_xyxy_px for each in seen], [truth.box_xyxy_px for truth in truths])
    pairs = zip(*linear_sum_assignment(overlaps, maximize=True), strict=True)
    return [(seen[row].track, truths[column].person) for row, column in pairs if overlaps[row, column] >= MIN_OVERLAP]
