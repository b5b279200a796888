"""A site that is fed made-up snapshots, as identity workers would send them."""

import zlib
from dataclasses import dataclass, replace

import numpy as np

from depthid.domain.identity import Identity, Likelihoods, Match, Reason, State
from depthid.domain.messages import SensorHealth, Snapshot, Status
from depthid.domain.plan import Placement, Plan
from depthid.domain.timing import Timing
from depthid.domain.zone import Zone
from depthid.site import Site

TIMING = Timing(sensor_timeout_s=3, leave_after_s=10, settle_s=2, zone_dwell_s=1)
STEP_S = 0.25
UNIX_S = 1.8e9
PEOPLE = ("ada", "bo")
DESK = Zone(1, "hall", "Desk", ((0, 0), (2, 0), (2, 2), (0, 2)))
# The lounge's sensor faces the hall's, and the bedroom is far from both.
PLACEMENTS = {"hall": Placement(), "lounge": Placement(0, 6, 180), "bedroom": Placement(12, 0, 0)}
PLACED = Plan(PLACEMENTS, [DESK])


def fitting(who, ratio=12.0, looks=None, breaks=0):
    """`who` is a person, "unknown" for a clear view of nobody enrolled, or "pending" for a view that says nothing."""
    if who == "pending":
        return Likelihoods(enrolled=len(PEOPLE), shortfall=Reason.PARTLY_HIDDEN, breaks=breaks)
    matches = sorted(
        (Match(each, ratio, 0.9) if each == who else Match(each, -12.0, 0.2) for each in PEOPLE),
        key=lambda match: -match.log_ratio,
    )
    appearance = b""
    if looks:
        vector = np.random.default_rng(zlib.crc32(looks.encode())).normal(size=64)
        appearance = (vector / np.linalg.norm(vector)).astype(np.float16).tobytes()
    return Likelihoods(tuple(matches), len(PEOPLE), 3.0, None, True, breaks, appearance=appearance)


def someone(track, who, at=(-3.0, 1.0), *, ratio=12.0, looks=None, breaks=0, **fields):
    likelihoods = fitting(who, ratio, looks, breaks)
    identity = Identity(track, State.PENDING, None, None, 1.0, (0, 0, 1, 1), (0, 0), at, 1.7, likelihoods=likelihoods)
    return replace(identity, **fields)


@dataclass
class Walking:
    """From where `identity` stands to `to`, in the time that is played."""

    identity: Identity
    to: tuple[float, float]

    def at(self, share):
        start = np.array(self.identity.position_xy_m)
        return replace(self.identity, position_xy_m=tuple((start + share * (self.to - start)).tolist()))


class Rehearsal:
    """Positions are on the plan for sensors that are placed, and otherwise on the sensor's floor."""

    def __init__(self, plan=None):
        self.plan = plan or Plan(zones=[DESK])
        self.now_s, self.events, self.visits = 0.0, [], {}
        self.site = self._start()

    def _start(self):
        site = Site(TIMING, first_id=1 + round(self.now_s * 1000))
        site.plan = self.plan
        site.set_enrolled(PEOPLE)
        return site

    def restart(self, down_s=0.0, parts=None):
        self.record(with_progress=True)
        parts = self.site.save(UNIX_S) if parts is None else parts
        self.now_s += down_s
        self.site = self._start()
        self.site.resume(parts, UNIX_S, self.now_s)

    def play(self, seconds, status=Status.UP, step_s=STEP_S, **sensors):
        steps = round(seconds / step_s)
        for step in range(1, steps + 1):
            self.now_s += step_s
            for name, people in sensors.items():
                identities = [each.at(step / steps) if isinstance(each, Walking) else each for each in people]
                self.send(name, identities, status)
            self.events += self.site.tick(self.now_s, "silent")
            self.record()

    def send(self, sensor, identities, status=Status.UP, late_s=0.0, hidden=()):
        to_floor = self.plan.placements.get(sensor, Placement()).inverse().to_plan
        own = tuple(replace(each, position_xy_m=to_floor(each.position_xy_m)) for each in identities)
        snapshot = Snapshot(sensor, self.now_s - late_s, SensorHealth(status), own, hidden=hidden)
        self.events += self.site.update(snapshot, self.now_s - late_s, self.now_s).events

    def correct(self, sensor, track, person_id):
        events = self.site.correct(sensor, track, person_id, self.now_s)
        self.events += events or []
        self.record()
        return events

    def record(self, with_progress=False):
        visits, dropped = self.site.take_visits(with_progress)
        for visit_id in dropped:
            self.visits.pop(visit_id, None)
        self.visits |= {visit.visit_id: visit for visit in visits}

    def told(self, prefix):
        return [f"{each.type} {each.person_id or ''}".strip() for each in self.events if each.type.startswith(prefix)]

    def last(self, type_):
        return next(each for each in reversed(self.events) if each.type == type_)

    def names(self):
        return {
            (each.sensor, each.identity.track): each.identity.person_id or each.identity.state
            for each in self.site.identities()
        }

    def history(self):
        visits = sorted(self.visits.values(), key=lambda visit: visit.began_s)
        return [(visit.person_id or visit.state, visit.began_s, visit.ended_s) for visit in visits]

    def stays(self):
        stays = (stay for visit in self.visits.values() for stay in visit.stays)
        return [(stay.sensor or stay.zone_id, stay.began_s, stay.ended_s) for stay in stays]
