"""An operator's word on who a track really was."""

from depthid.domain.errors import NotFoundError
from depthid.store import audit, corrections
from depthid.store.database import Database
from depthid.store.people import require_person


def correct(database: Database, actor: str, sensor: str, track: int, person_id: str | None) -> None:
    """The track is that person or, for None, not who it was taken for. Nobody's samples change."""
    with database.write() as connection:
        if person_id is not None:
            require_person(connection, person_id)
        if not corrections.add_correction(connection, sensor, track, person_id):
            raise NotFoundError(f"history has no track {track} of the sensor {sensor}")
        audit.record(connection, actor, "track.correct", person_id, f"{sensor}, track {track}")
