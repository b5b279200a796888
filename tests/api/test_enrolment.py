import base64
import time
from dataclasses import replace

import pytest

from depthid.domain.events import Event, EventType
from depthid.domain.messages import TrackPatch
from depthid.recognition import lessons
from depthid.store.events import append_events
from tests.api.service import seen
from tests.support.figures import ADA, BO, patches_of, save_recording, stand
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow


def send(service, track, figure, seconds=1.0):
    wait_for(lambda: track in service.control().patches_until_s)
    patches = patches_of(stand(figure, seconds, at=(0.3, 3)))
    for patch in patches:
        service.bus.publish(TrackPatch("hall", track, patch))
    return len(patches)


def samples_of(service, person_id):
    return service.get(f"/v1/people/{person_id}/samples")["samples"]


def test_a_track_that_changed_bodies_is_shown_before_saving_and_the_stranger_can_be_left_out(service):
    ada = service.enrol("Ada")
    service.show(seen(1))
    path = "/v1/enrolments/" + service.post("/v1/enrolments", sensor="hall", track=1)["enrolment_id"]
    frames = send(service, 1, ADA)
    wait_for(lambda: service.get(path)["frames"] == frames)
    service.show(replace(seen(1), likelihoods=replace(seen(1).likelihoods, breaks=1)))
    frames += send(service, 1, BO)
    wait_for(lambda: service.get(path)["frames"] == frames)

    review = service.post(f"{path}/preview", name="ADA")
    assert review["person_id"] == ada
    assert [each["sample"] for each in review["warnings"] if each["code"] == "unlike"] == [1]
    assert [base64.b64decode(each["picture"].split(",")[1])[1:4] for each in review["samples"]] == [b"PNG"] * 2
    assert len(samples_of(service, ada)) == 1

    refused = (
        {"name": "Ada", "leave_out": [2]},
        {"name": "Ada", "leave_out": [0, 1]},
        {"name": "A", "person_id": ada},
        {},
    )
    assert [service.http.post(f"{path}/finish", json=body).status_code for body in refused] == [422] * 4
    assert service.http.post(f"{path}/finish", json={"person_id": "gone"}).status_code == 404
    service.http.patch(f"/v1/people/{ada}", json={"name": "Ada King"}).raise_for_status()
    assert service.post(f"{path}/finish", person_id=ada, leave_out=[1])["person"] == "Ada King"
    assert [each["unlike"] for each in samples_of(service, ada)] == [False, False]


def test_an_upload_of_someone_else_is_warned_of_before_and_marked_after(service, tmp_path):
    ada = service.enrol("Ada")
    form = {"name": "Ada", "segmented": "true", "fps": "15"}
    files = {"recordings": ("bo.npz", save_recording(tmp_path / "bo.npz", stand(BO, 1)).read_bytes())}
    for path, unlike in (("/v1/people/preview", [False]), ("/v1/people", [False, True])):
        warning = service.http.post(path, data=form, files=files).json()["warnings"][0]
        assert (warning["code"], warning["message"][:7]) == ("unlike", "bo.npz ")
        assert [each["unlike"] for each in samples_of(service, ada)] == unlike


def test_a_sure_sighting_is_learnt_only_when_that_is_switched_on(serve, monkeypatch):
    monkeypatch.setattr(lessons, "FAMILIAR", 1.01)  # the stand-in names only what is very similar
    service = serve()
    ada = service.enrol("Ada")
    service.show(seen(1, ada))
    time.sleep(0.6)
    assert not service.control().patches_until_s

    service = serve(gallery={"learn": True})
    service.show(seen(2, ada))
    send(service, 2, ADA, seconds=2.8)
    wait_for(lambda: not service.control().patches_until_s)
    service.show()
    wait_for(lambda: [each["learnt"] for each in samples_of(service, ada)] == [False, True])


def test_someone_who_has_stopped_being_named_needs_samples(serve):
    service, now_s = serve(), time.time()
    ada = service.enrol("Ada")
    with service.database.write() as connection:
        connection.execute("UPDATE samples SET recorded_at_s = 0")
        ends = [
            Event(EventType.TRACK_ENDED, now_s - days * 86_400, "hall", days, ada if days > 4 else None, score=0.9)
            for days in range(14, 0, -1)
        ]
        append_events(connection, ends, service.bundle.id)
    service = serve()
    wait_for(lambda: service.get(f"/v1/people/{ada}")["unnamed_since"])
    assert service.get(f"/v1/people/{ada}")["needs_samples"]
