"""A site that enrolled its people under the first released bundle, which is taken from the repository's history."""

import json
import subprocess

import pytest

from depthid.bundle.manifest import FIRST_RELEASE, FRAME_GRAPH, MANIFEST_FILE, TEMPORAL_GRAPH
from depthid.bundle.model import Bundle
from depthid.cli import main
from depthid.cli.demo_home import ASSETS
from depthid.people.enrolment.recordings import enrol_recordings
from depthid.sources.recordings.recording import open_recording

pytestmark = pytest.mark.slow

RELEASED = "3fb2c61:service/depthid/assets/bundle"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    for name in (MANIFEST_FILE, FRAME_GRAPH, TEMPORAL_GRAPH):
        shown = subprocess.run(["git", "show", f"{RELEASED}/{name}"], cwd=ASSETS, capture_output=True, check=False)
        if shown.returncode:
            pytest.skip("this checkout has no history")
        (folder / name).write_bytes(shown.stdout)
    return Bundle(folder)


def test_its_people_are_named_by_the_built_in_bundle_and_still_by_the_released_one(released, tmp_path, capsys):
    assert released.id == FIRST_RELEASE[0]
    enrol_recordings(tmp_path, released, "Ada", [open_recording(ASSETS / "ada.depthid")])
    for model in ((), ("--model", released.folder)):
        walks = ASSETS / "ada.depthid", ASSETS / "bo.depthid"
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, ("identify", *walks, "--summary", "--json", "--data", tmp_path, *model))))
        assert not stop.value.code
        assert [json.loads(line)["person"] for line in capsys.readouterr().out.splitlines()] == ["Ada", None]
