"""What alerts hold of one person, for their export."""

from collections import defaultdict
from dataclasses import replace
from sqlite3 import Connection
from typing import Any

from depthid.alerts.describing import describe_with_path
from depthid.alerts.wording import Wording
from depthid.schemas.alerts import ClipView
from depthid.store import alert_traces, alerts, rules


def alert_files(connection: Connection, person_id: str) -> dict[str, Any]:
    """JSON by its path in the archive. A clip shows only their own silhouette."""
    wording = Wording.read(connection)
    # An alert that only had their name by mistake holds another person's path and silhouette.
    about = [each for each in alerts.alerts_about(connection, person_id) if each.visit_person_id in (None, person_id)]
    files: dict[str, Any] = {
        "alerts.json": {
            "rules": [
                {"name": stored.name, "description": wording.rule(stored.rule)}
                for stored in rules.read_rules(connection).values()
                if stored.rule.person_id == person_id
            ],
            "alerts": [describe_with_path(connection, each).model_dump(mode="json") for each in about],
        }
    }
    tracks: dict[int, set[int | None]] = defaultdict(set)
    for alert_id, track in alert_traces.clipped_tracks(connection, person_id):
        tracks[alert_id].add(track)
    for each in about:
        tracks[each.alert_id].add(each.alert.concern.track)
    for alert_id, theirs in tracks.items():
        if clip := alert_traces.read_clip(connection, alert_id):
            own = replace(clip, bodies=tuple(body for body in clip.bodies if body.track in theirs))
            files[f"clips/{alert_id}.json"] = ClipView.of(own).model_dump(mode="json")
    return files
