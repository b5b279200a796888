"""The system as the paper has it: its encoding, CNN, LSTM and RTA, behind separate processes."""

from contextlib import ExitStack

import numpy as np
import pytest
import torch

from depthid.bundle.encoding import encode
from depthid.bundle.manifest import read_manifest
from depthid.cli import main
from depthid_train.networks.paper_cnn import PaperCnn
from depthid_train.networks.weights import write_tensors
from tests.support.figures import Figure, patches_of, save_recording, stand, together
from tests.support.processes import Depthid
from tests.support.servers import Redis
from tests.support.training import FLAGS, write_generic
from tests.support.waiting import wait_for

# The paper's encoding stretches everyone to one size, so these two differ in build.
PEOPLE = {"slim": Figure(1.9, 0.34), "broad": Figure(1.55, 0.66)}
FEW_STEPS = {
    "data.rate_hz": 7.5,
    "transfer.bottom": 6,
    "frames.batch": 8,
    "frames.epochs": 1,
    "frames.steps_per_epoch": 3,
    "sequences.batch": 8,
    "sequences.length": 4,
    "sequences.epochs": 1,
    "sequences.steps_per_epoch": 60,
}


def write_starting_weights(path):
    """Random ones, with the batch-norm statistics that pre-training would have left."""
    torch.manual_seed(0)
    network = PaperCnn()
    scripts = [stand(figure, 0.5, at=(x_m, 2.75)) for figure in PEOPLE.values() for x_m in (-0.45, 0.45)]
    images = encode([patch for script in scripts for patch in patches_of(script)], "paper")
    torch.optim.swa_utils.update_bn([torch.from_numpy(images)], network)
    write_tensors(path, network.state_dict())
    return path


def depthid(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main([str(argument) for argument in arguments])
    assert not stopped.value.code


@pytest.fixture
def paper_site(tmp_path):
    """The environment of a site whose model was trained by the `paper` recipe, with both people enrolled."""
    dataset = write_generic(tmp_path / "set", PEOPLE, train=3, test=0, count=5)
    model, data = tmp_path / "model", tmp_path / "data"
    settings = FEW_STEPS | {"network.weights": write_starting_weights(tmp_path / "start.safetensors")}
    changes = [f"--set={key}={value}" for key, value in settings.items()]
    depthid("train", "paper", "--dataset", dataset, "--out", model, *FLAGS, *changes)
    manifest = read_manifest(model)
    assert (manifest.encoding, manifest.backbone, manifest.window) == ("paper", "paper", 3)
    for name in PEOPLE:
        depthid("enroll", name, dataset / "train" / name / "0.npy", "--model", model, "--data", data, *FLAGS)
    return {"DEPTHID_MODEL": str(model), "DEPTHID_DATA": str(data)}


@pytest.mark.slow
def test_the_paper_s_model_names_people_through_capture_redis_identity_and_api(paper_site, tmp_path):
    script = together(stand(PEOPLE["slim"], 8, (-0.45, 2.75), 7.5), stand(PEOPLE["broad"], 8, (0.45, 2.75), 7.5))
    source = ("--source", save_recording(tmp_path / "hall.npz", script), "--loop", *FLAGS)
    with ExitStack() as running:
        bus = ("--redis", running.enter_context(Redis(tmp_path)).url)
        api, _, _ = (
            running.enter_context(Depthid(tmp_path, part, *bus, *flags, env=paper_site))
            for part, flags in (("api", ()), ("identity", ()), ("capture", source))
        )

        def both_named():
            named = [each for each in api.get("/v1/identities")["identities"] if each["person"]]
            return len(named) == 2 and named

        left, right = sorted(wait_for(both_named, "both people to be named"), key=lambda each: each["box"][0])
    assert (left["person"], right["person"]) == ("slim", "broad")
    assert not np.allclose([left["attention"], right["attention"]], 0.5, atol=1e-4)  # what an untrained RTA unit says
