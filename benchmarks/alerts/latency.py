"""From the frame that completes a rule, or the end of its time, until the webhook has the alert."""

import time
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from depthid.bundle.model import Bundle
from depthid.cli.demo import demo_scene, enrol_demo_people
from tests.alerts.receiver import Receiver
from tests.support.processes import Depthid
from tests.support.waiting import wait_for

STAY_S = 2.5


def measure_latencies_s(folder: Path, seconds: float) -> dict[str, list[float]]:
    """By the kind of rule."""
    enrol_demo_people(folder / "data", Bundle(None, provider="cpu", threads=1))
    serving = Depthid(folder, "serve", "--source", demo_scene(), "--loop", "--data", folder / "data")
    with Receiver() as receiver, serving as service:
        wait_for(lambda: service.http.get("/readyz").is_success, "frames to flow")
        sensor = service.get("/v1/sensors")["sensors"][0]["name"]

        def add(path: str, **fields: object) -> dict:
            return service.http.post(path, json=fields).raise_for_status().json()

        told = {"quiet_s": 0, "repeat_s": 0, "notify": [receiver.url]}
        for left in (-2, 0):
            corners = [(left, 0), (left + 2, 0), (left + 2, 6), (left, 6)]
            zone_id = add("/v1/zones", sensor=sensor, name=f"Strip {left}", polygon_xy_m=corners)["zone_id"]
            for when in ("enters", "leaves"):
                add("/v1/rules", name=when, when=when, zone_id=zone_id, **told)
        add("/v1/rules", name="stranger", when="stranger", **told)
        add("/v1/rules", name="stays", when="stays", for_s=STAY_S, **told)
        began_s = time.time()
        time.sleep(seconds)

    latencies_s = defaultdict(list)
    for post in receiver.posts:
        alert = post.json["alert"]
        time_s, since_s = (datetime.fromisoformat(alert[field]).timestamp() for field in ("time", "began"))
        if since_s > began_s:  # not of those who were there before the rule was
            # An alert that an event raises has the time at which that event's frame reached depthid.
            latencies_s[alert["when"]].append(post.time_s - (since_s + STAY_S if alert["when"] == "stays" else time_s))
    return dict(latencies_s)
