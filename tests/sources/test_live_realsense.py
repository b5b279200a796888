import httpx
import numpy as np
import pytest

from depthid.domain.geometry import KINECT_V2
from tests.sources.kinect_double import KinectDouble
from tests.sources.realsense_device import without_discovery
from tests.sources.samples import depthid
from tests.support.figures import ADA, frames_of, save_recording, stand, walk
from tests.support.processes import AUTHORISED, DEPTHID, TOKEN
from tests.support.servers import Server
from tests.support.stand_in import make_stand_in
from tests.support.waiting import free_port, wait_for


@pytest.mark.slow
def test_the_service_names_a_person_through_the_real_sdk(tmp_path, monkeypatch):
    script = walk(ADA, (0, 3.4), (0, 2.8), seconds=1) + stand(ADA, seconds=2)
    common = ["--data", tmp_path / "data", "--model", make_stand_in(tmp_path / "model").folder, "--fps", 15]
    assert depthid("enroll", "ada", save_recording(tmp_path / "ada.npz", script, room=True), *common).status == 0

    without_discovery(tmp_path, monkeypatch)
    bench = KinectDouble(tmp_path / "bench", monkeypatch, "realsense")
    bench.set(camera=[KINECT_V2.fx, KINECT_V2.fy, KINECT_V2.cx, KINECT_V2.cy])
    np.save(bench.folder / "scene.npy", [frame.depth_mm for frame in frames_of(script + script[::-1], room=True)])
    port = free_port()

    def named():
        answer = httpx.get(f"http://127.0.0.1:{port}/v1/identities", headers=AUTHORISED, trust_env=False).json()
        return [(each["sensor"], each["person"]) for each in answer["identities"]]

    command = [*DEPTHID, *map(str, ["serve", "--source", "realsense", "--port", port, *common])]
    with Server(command, tmp_path / "serve.log", port, {"DEPTHID_TOKEN": TOKEN}):
        wait_for(lambda: named() == [("realsense", "ada")], "ada to be named")
