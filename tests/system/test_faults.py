"""Capture, identity, the API and Redis as real processes, each made to fail in mid-stream."""

import itertools
import resource
import sys
import time
from collections import Counter

import httpx
import pytest

from depthid.bus.remote import FIELD, stream_key
from depthid.domain.messages import Control, GalleryUpdate, SensorReport, Snapshot
from tests.sources.samples import depthid
from tests.support.figures import CY, save_recording, stand
from tests.support.processes import AUTHORISED
from tests.support.waiting import wait_for

RECOVERY_S = 10


@pytest.fixture(scope="module")
def running(site):
    with site.in_parts() as parts:
        yield parts


@pytest.fixture
def parts(running):
    for server in vars(running).values():
        server.start()  # so that one failure is reported once
    running.api.wait_for_name("Ada")
    return running


def history(api, after=0):
    """Oldest first."""
    page = api.get("/v1/history", limit=1000)
    assert page["next_cursor"] is None
    return sorted((event for event in page["events"] if event["id"] > after), key=lambda event: event["id"])


def until(events, type_):
    """The stream's events, up to the first of this type."""
    heard = []
    while not heard or heard[-1]["type"] != type_:
        heard += [message] if "id" in (message := next(events)) else []
    return heard


def upload(site, api, name):
    recording = save_recording(site.folder / "upload.npz", stand(CY, 1))
    form = {"name": name, "segmented": "true", "fps": "15"}
    return api.http.post("/v1/people", data=form, files={"recordings": (recording.name, recording.read_bytes())})


def is_blind(api):
    answer = api.get("/v1/identities")
    return answer["sensors"][0]["status"] == "down" and all(each["stale"] for each in answer["identities"])


@pytest.mark.parametrize(
    ("name", "traces"),
    [
        ("capture", {"sensor.down", "sensor.up"}),
        ("identity", {"sensor.down", "sensor.up"}),
        ("api", {"gap"}),
        ("redis", {"sensor.down", "sensor.up", "gap"}),
    ],
)
def test_names_flow_again_after_a_kill_and_nothing_committed_is_lost(site, parts, record_property, name, traces):
    api, victim = parts.api, getattr(parts, name)
    others = [server.process for server in vars(parts).values() if server is not victim]
    upload(site, api, f"before {name}").raise_for_status()
    with api.events() as events:
        before = until(events, "person.identified")
        victim.kill()
    if victim is not api:
        wait_for(lambda: is_blind(api), "the identities to be stale")
        assert api.http.get("/readyz").status_code == 503
        assert api.get("/v1/occupancy")["count"] is None
    site.enrol(f"without {name}", CY)

    victim.start()
    back_s = time.monotonic()
    api.wait_for_name("Ada", RECOVERY_S)
    record_property("recovery_s", round(time.monotonic() - back_s, 1))
    assert [process.poll() for process in others] == [None] * 3

    people = {person["name"] for person in api.get("/v1/people")["people"]}
    assert people >= {f"before {name}", f"without {name}"}
    wait_for(lambda: parts.identity.metric("depthid_gallery_people") == len(people), "the gallery to arrive")

    after = wait_for(lambda: _with_all(traces, history(api, before[-1]["id"])), f"{traces} to be recorded")
    with api.events(f"?after={before[-1]['id']}") as events:
        assert list(itertools.islice((event for event in events if "id" in event), len(after))) == after
    stored = history(api)
    assert [event for event in stored if before[0]["id"] <= event["id"] <= before[-1]["id"]] == before
    once_a_track = (event for event in stored if event["type"] in ("track.started", "track.ended", "person.identified"))
    assert set(Counter((event["type"], event["track"]) for event in once_a_track).values()) == {1}


def _with_all(types, events):
    return events if types <= {event["type"] for event in events} else None


def test_malformed_messages_are_counted_and_skipped(parts):
    readers = {SensorReport: parts.identity, GalleryUpdate: parts.identity, Snapshot: parts.api, Control: parts.capture}
    with parts.redis.client() as redis:
        for kind in readers:
            whole = redis.xrevrange(stream_key(kind), count=1)[0][1][FIELD]
            for entry in ({FIELD: whole[: len(whole) // 2]}, {FIELD: b"\xc1 not a message"}, {"other": "field"}):
                redis.xadd(stream_key(kind), entry)

    def counts():
        return {reader.metric("depthid_bus_malformed_total", kind=kind.__name__) for kind, reader in readers.items()}

    wait_for(lambda: counts() == {3}, "each to be counted once")
    with parts.api.events() as events:
        assert until(events, "person.identified")[-1]["person"] == "Ada"


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files, as only Linux can")
def test_with_a_full_disk_writes_are_refused_and_naming_goes_on(site, parts):
    """A limit on the size of its files fails every write of the API's, to its log too, and needs no mount."""
    api = parts.api
    last_id = history(api)[-1]["id"]

    def ada_tracks():
        return {each["track"] for each in api.get("/v1/identities")["identities"] if each["person"] == "Ada"}

    usual = resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE, (1, usual[1]))
    try:
        earlier = ada_tracks()
        wait_for(lambda: api.metric("depthid_storage_errors_total"), "a write to fail")
        wait_for(lambda: ada_tracks() - earlier, "Ada to be named on a new track")
        zone = {"sensor": "hall", "name": "door", "polygon_xy_m": [[0, 0], [1, 0], [1, 1]]}
        refusal = api.http.post("/v1/zones", json=zone)
        assert (refusal.status_code, upload(site, api, "unlucky").status_code) == (507, 507)
        assert "full" in refusal.json()["detail"]
        assert "full" in api.get("/v1/identities")["storage_error"]
        with httpx.Client(base_url=api.url, trust_env=False) as browser:
            browser.post("/session", headers=AUTHORISED).raise_for_status()
            rescued = browser.get("/v1/backup").raise_for_status().content
            assert "person.identified" in browser.get("/v1/history.csv").raise_for_status().text
    finally:
        resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE, usual)
    wait_for(lambda: _with_all({"gap", "person.identified"}, history(api, last_id)), "history to go on, after a gap")
    (site.folder / "rescued.backup").write_bytes(rescued)
    assert depthid("restore", site.folder / "rescued.backup", "--yes", "--data", site.folder / "elsewhere").status == 0
    assert "Ada" in depthid("people", "--data", site.folder / "elsewhere").out
    assert "unlucky" not in {person["name"] for person in api.get("/v1/people")["people"]}


def test_each_part_stops_cleanly_and_has_logged_no_name(parts):
    last_id = history(parts.api)[-1]["id"]
    assert parts.capture.stop() == 0
    wait_for(lambda: "capture was stopped" in {event["reason"] for event in history(parts.api, last_id)}, "its goodbye")
    parts.redis.kill()  # the others must not wait for it
    assert (parts.identity.stop(), parts.api.stop()) == (0, 0)
    for part in (parts.capture, parts.identity, parts.api):
        assert '"event": "stopped"' in part.log.splitlines()[-1]
        assert "Ada" not in part.log
