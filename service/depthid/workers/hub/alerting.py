"""The hub's jobs that raise, send and expire alerts. They follow the recorder, and so never hold up an event."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence

from prometheus_client import CollectorRegistry, Counter
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from depthid.alerts.courier import Courier, Send
from depthid.alerts.describing import describe_state
from depthid.alerts.raising import Raiser
from depthid.alerts.sight import Sight
from depthid.alerts.tracing import Tracer
from depthid.config import Settings
from depthid.domain.messages import Preview, Status
from depthid.domain.rule import When
from depthid.history.expiry import DAY_S
from depthid.schemas.alerts import AlertingState
from depthid.store import alert_traces, alerts, rules
from depthid.store.database import Database, StorageError
from depthid.store.history import StoredEvent
from depthid.workers.hub.live import Live
from depthid.workers.hub.outlet import Outlet
from depthid.workers.hub.recorder import Recorder

TICK_S = 0.25  # how late a rule's time may be noticed
CLOSE_PATIENCE_S = 1.0

_OUTCOMES = ("failed", "delivered")


class Alerting(Outlet, Collector):
    def __init__(
        self,
        settings: Settings,
        database: Database,
        live: Live,
        recorder: Recorder,
        registry: CollectorRegistry,
        wake: Callable[..., None],
    ) -> None:
        self._settings, self._database, self._live, self._recorder = settings, database, live, recorder
        self._wake = wake
        self._raiser, self._tracer = Raiser(database), Tracer(database, live.subjects)
        self.courier = Courier(database, lambda is_sent: self._attempts.labels(_OUTCOMES[is_sent]).inc())
        self._trouble: str | None = None
        self._raised = Counter("depthid_alerts", "Alerts raised", ["when"], registry=registry)
        self._attempts = Counter("depthid_alert_deliveries", "Attempts to deliver", ["outcome"], registry=registry)
        for counter, labels in (self._raised, list(When)), (self._attempts, _OUTCOMES):
            for label in labels:  # a counter that starts above zero hides its first rise from Prometheus
                counter.labels(label)
        registry.register(self)

    def jobs(self) -> list[tuple[str, Callable[[], None], float]]:
        return [
            ("alerts", self._judge, TICK_S),
            ("deliveries", self.courier.step, TICK_S),
            ("traces", lambda: self._tracer.step(time.time()), TICK_S),
            ("reminders", self._remind, 1),
            ("alert expiry", self._expire, 60),
        ]

    def send_also_by(self, send_by_mqtt: Send) -> None:
        """Call this before the hub starts."""
        self.courier.send_by_mqtt, self._raiser.for_all = send_by_mqtt, [rules.MQTT]

    def sight(self) -> Sight:
        healths = {name: state.health for name, state in self._live.sensors().items()}
        floorless = [name for name, health in healths.items() if health.status is Status.UP and health.floor is None]
        is_failing = self._live.storage_error or self._trouble
        trouble = "The database cannot be written, so no alert can be stored." if is_failing else None
        return Sight({name: health.status for name, health in healths.items()}, floorless, self._live.watchers, trouble)

    def state(self) -> AlertingState:
        with self._database.read() as connection:
            return describe_state(connection, self.sight())

    def send_events(self, stored: Sequence[StoredEvent], with_snapshot: bool) -> None:
        self._wake("alerts")

    def send_preview(self, preview: Preview) -> None:
        self._tracer.note(preview, time.time())

    def watched_sensors(self) -> Collection[str]:
        return self._tracer.filmed_sensors

    def erase(self, person_ids: Collection[str]) -> None:
        self._tracer.erase(person_ids)

    def close(self) -> None:
        self.courier.close(CLOSE_PATIENCE_S)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            state = self.state()
        except StorageError:  # the other metrics say so
            return
        yield GaugeMetricFamily("depthid_armed", "1 while the site is armed", state.armed)
        yield GaugeMetricFamily("depthid_alerts_open", "Alerts that nobody has acknowledged", state.open)
        yield GaugeMetricFamily("depthid_alerts_undelivered", "Deliveries that are failing", state.undelivered)
        yield GaugeMetricFamily("depthid_rules_unjudged", "Rules that cannot be judged", state.unjudged)

    def _judge(self) -> None:
        committed, now_s = self._recorder.committed, time.time()
        try:
            raised = self._raiser.step(now_s, committed.last_id, committed.subjects, self._live.statuses())
        except StorageError as error:
            self._trouble = str(error)
            raise
        self._trouble = None
        for each in raised:
            self._raised.labels(each.alert.when).inc()
            self._tracer.follow(each, now_s)
        if raised:
            self._wake("deliveries", "traces", "state")

    def _remind(self) -> None:
        self.courier.warm_up()
        if self._raiser.repeat(time.time()):
            self._wake("deliveries")

    def _expire(self) -> None:
        now_s = time.time()
        while True:
            with self._database.write() as connection:
                expired = alerts.expire_alerts(connection, now_s - self._settings.history.retention_days * DAY_S)
                if expired < alerts.EXPIRY_BATCH:
                    alert_traces.expire_clips(connection, now_s - self._settings.alerts.clip_retention_days * DAY_S)
                    return rules.expire_rules(connection)
            time.sleep(0.15)  # SQLite has no queue of writers
