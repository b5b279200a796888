"""The hub's live state, as JSON shows it."""

from depthid import schemas
from depthid.workers.hub.live import Live
from depthid.workers.hub.news import SensorState


def identities(live: Live) -> schemas.Identities:
    with live.lock:
        return schemas.Identities(identities=_identities(live), sensors=sensors(live), storage_error=live.storage_error)


def sensors(live: Live) -> list[schemas.Sensor]:
    return [_sensor(state) for state in live.sensors().values()]


def subjects(live: Live) -> list[schemas.SiteSubject]:
    with live.lock:
        labels, listed = live.catalogue.labels, live.subjects()
    return [
        schemas.SiteSubject.of(each, labels.people.get(each.person_id or ""), labels.room(each.sensor))
        for each in listed
    ]


def subjects_now(live: Live) -> schemas.SubjectsNow:
    with live.lock:
        return schemas.SubjectsNow(
            subjects=subjects(live), occupancy=live.whereabouts().occupancy, sensors=sensors(live)
        )


def snapshot(live: Live, last_id: int) -> schemas.Snapshot:
    with live.lock:
        occupancy = live.whereabouts().occupancy
        return schemas.Snapshot(**dict(identities(live)), last_id=last_id, occupancy=occupancy, subjects=subjects(live))


def sensor_view(live: Live, name: str) -> schemas.SensorView | None:
    with live.lock:
        state = live.sensors().get(name)
        return schemas.SensorView(sensor=_sensor(state), identities=_identities(live, name)) if state else None


def _identities(live: Live, sensor: str | None = None) -> list[schemas.Identity]:
    names = live.catalogue.names
    return [schemas.Identity.of(seen, names.get(seen.identity.person_id or "")) for seen in live.seen(sensor)]


def _sensor(state: SensorState) -> schemas.Sensor:
    return schemas.Sensor.of(state.stored, state.health, state.last_frame_s)
