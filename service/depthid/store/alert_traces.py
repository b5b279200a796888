"""What there is to look at after an alert: the path and the clip. Nothing is kept for an alert that has gone."""

from collections.abc import Sequence
from sqlite3 import Connection

import msgspec

from depthid.domain.alert import Footstep, Silhouette, SilhouetteClip
from depthid.domain.messages import Points

_IF_ALERT = "WHERE EXISTS (SELECT 1 FROM alerts WHERE alert_id = ?1)"


def save_path(connection: Connection, alert_id: int, footsteps: Sequence[Footstep]) -> None:
    values = (alert_id, msgspec.json.encode(footsteps).decode())
    connection.execute(f"INSERT OR REPLACE INTO alert_paths SELECT ?1, ?2 {_IF_ALERT}", values)


def read_path(connection: Connection, alert_id: int) -> list[Footstep]:
    rows = connection.execute("SELECT footsteps FROM alert_paths WHERE alert_id = ?", (alert_id,)).fetchall()
    return msgspec.json.decode(rows[0][0], type=list[Footstep]) if rows else []


def save_clip(connection: Connection, alert_id: int, clip: SilhouetteClip) -> None:
    layout = msgspec.json.encode((clip.size_wh_px, clip.frames_at_s)).decode()
    values = (alert_id, clip.sensor, clip.began_s, layout)
    if connection.execute(f"INSERT OR IGNORE INTO clips SELECT ?1, ?2, ?3, ?4 {_IF_ALERT}", values).rowcount:
        connection.executemany(
            "INSERT INTO clip_bodies VALUES (?, ?, ?, ?)",
            (
                (alert_id, each.track, each.is_subject, msgspec.msgpack.encode(each.outlines_xy_px))
                for each in clip.bodies
            ),
        )


def read_clip(connection: Connection, alert_id: int) -> SilhouetteClip | None:
    rows = connection.execute("SELECT sensor, began_s, layout FROM clips WHERE alert_id = ?", (alert_id,)).fetchall()
    if not rows:
        return None
    sensor, began_s, layout = rows[0]
    size_wh_px, frames_at_s = msgspec.json.decode(layout, type=tuple[tuple[int, int], tuple[float, ...]])
    bodies = tuple(
        Silhouette(track, bool(is_subject), msgspec.msgpack.decode(outlines, type=dict[int, tuple[Points, ...]]))
        for _, track, is_subject, outlines in connection.execute(
            "SELECT * FROM clip_bodies WHERE alert_id = ? ORDER BY track", (alert_id,)
        )
    )
    return SilhouetteClip(sensor, began_s, size_wh_px, frames_at_s, bodies)


def clipped_tracks(connection: Connection, person_id: str) -> list[tuple[int, int]]:
    """The alert and track of each silhouette that the history takes for this person."""
    rows = connection.execute(
        "SELECT DISTINCT alert_id, track FROM clip_bodies JOIN clips USING (alert_id)"
        " JOIN visit_tracks USING (track, sensor) JOIN visits USING (visit_id) WHERE person_id = ? ORDER BY 1, 2",
        (person_id,),
    )
    return [(alert_id, track) for alert_id, track in rows]


def expire_clips(connection: Connection, before_s: float) -> None:
    connection.execute("DELETE FROM clips WHERE began_s < ?", (before_s,))
