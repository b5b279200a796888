"""The hub's live state, as JSON shows it."""

from depthid import schemas
from depthid.workers.hub.live import Live, SensorState


def identities(live: Live) -> schemas.Identities:
    with live.lock:
        sensors = [_sensor(state) for state in live.sensors().values()]
        return schemas.Identities(identities=_identities(live), sensors=sensors, storage_error=live.storage_error)


def snapshot(live: Live, last_id: int) -> schemas.Snapshot:
    with live.lock:
        return schemas.Snapshot(**dict(identities(live)), last_id=last_id, occupancy=live.whereabouts().occupancy)


def sensor_view(live: Live, name: str) -> schemas.SensorView | None:
    with live.lock:
        state = live.sensors().get(name)
        return schemas.SensorView(sensor=_sensor(state), identities=_identities(live, name)) if state else None


def _identities(live: Live, sensor: str | None = None) -> list[schemas.Identity]:
    names = live.catalogue.names
    return [schemas.Identity.of(seen, names.get(seen.identity.person_id or "")) for seen in live.seen(sensor)]


def _sensor(state: SensorState) -> schemas.Sensor:
    return schemas.Sensor.of(state.stored, state.health, state.last_frame_s)
