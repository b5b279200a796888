"""Keeping, for each alert, what there is to look at afterwards."""

import threading
from collections.abc import Callable, Collection, Sequence

from depthid.alerts.clips import Clips
from depthid.alerts.paths import Paths
from depthid.alerts.raising import Raised
from depthid.domain.messages import Preview
from depthid.site.subject import Subject
from depthid.store import alert_traces
from depthid.store.database import Database
from depthid.store.erasures import unfinished_erasures
from depthid.store.rules import read_rules
from depthid.store.sensors import read_sensors
from depthid.store.zones import list_zones


class Tracer:
    def __init__(self, database: Database, subjects: Callable[[], Sequence[Subject]]) -> None:
        self._database, self._subjects = database, subjects
        self._paths, self._clips = Paths(), Clips()
        self._memory = threading.Lock()  # never held while the disk is waited for
        self._writing = threading.Lock()
        self._erased = set[str]()  # of those whose erasure is still unfinished elsewhere
        self.filmed_sensors = frozenset[str]()

    def note(self, preview: Preview, now_s: float) -> None:
        if preview.sensor in self.filmed_sensors:
            with self._memory:
                self._clips.note(preview, now_s)

    def follow(self, raised: Raised, now_s: float) -> None:
        with self._memory:
            if raised.alert.concern.subject is not None:
                self._paths.follow(raised.alert_id, raised.alert.concern.subject, now_s)
            if raised.keeps_clip:
                self._clips.order(raised.alert_id, raised.alert)

    def step(self, now_s: float) -> None:
        subjects = self._subjects() if self._read_wishes() else ()
        with self._writing:
            if self._erased:  # a restore can bring someone back, to be erased again
                with self._database.read() as connection:
                    self._erased.intersection_update(unfinished_erasures(connection))
            with self._memory:
                self._paths.note(subjects, now_s)
                paths, clips = self._paths.take_grown(now_s), self._clips.take_finished(now_s)
            if paths or clips:
                with self._database.write() as connection:
                    for alert_id, footsteps in paths.items():
                        alert_traces.save_path(connection, alert_id, footsteps)
                    # Until an erasure has reached `erase`, a clip may still show the person.
                    is_clean = self._erased.issuperset(unfinished_erasures(connection))
                    for alert_id, clip in clips.items() if is_clean else ():
                        alert_traces.save_clip(connection, alert_id, clip)

    def erase(self, person_ids: Collection[str]) -> None:
        """An erasure that is held up comes here again and again, which must not cost every later alert its clip."""
        with self._writing, self._memory:
            if not self._erased.issuperset(person_ids):
                self._paths.erase(person_ids)
                self._clips.erase()
                self._erased = set(person_ids)

    def _read_wishes(self) -> bool:
        """Whether there is any rule."""
        with self._database.read() as connection:
            enabled = [stored for stored in read_rules(connection).values() if stored.enabled]
            filmed = {(each.rule.sensor, each.rule.zone_id) for each in enabled if each.keeps_clip}
            floors = {zone.zone_id: zone.sensor for zone in list_zones(connection)} if filmed else {}
            named = {sensor or floors.get(zone_id or 0) for sensor, zone_id in filmed if zone_id in (None, *floors)}
            self.filmed_sensors = frozenset(read_sensors(connection) if None in named else filter(None, named))
        return bool(enabled)
