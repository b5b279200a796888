"""`depthid train` and `depthid evaluate`, as a user runs them."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch

from depthid.bundle.manifest import read_manifest
from depthid.cli import main
from depthid_train.networks.weights import read_tensors, write_tensors
from depthid_train.running import work_folder
from tests.support.figures import STRANGER
from tests.support.training import FLAGS, PEOPLE, TINY_RECIPE, frames, save, tiny_backbone, write_generic

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return write_generic(tmp_path_factory.mktemp("site"))


@pytest.fixture
def recipe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tiny.toml").write_text(TINY_RECIPE)
    return "tiny.toml"


@pytest.fixture
def depthid(capsys):
    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        output = capsys.readouterr()
        assert (stopped.value.code or 0) == status, output.err
        return json.loads(output.out) if "--json" in arguments else output.out + output.err

    return run


def sets(*changes):
    return [part for change in changes for part in ("--set", change)]


@pytest.mark.parametrize("end_to_end", ["false", "true"])
@pytest.mark.slow
def test_a_user_s_own_backbone_trains_reports_and_serves(depthid, site, recipe, end_to_end):
    common = ("--dataset", site, *FLAGS, "--json")
    trained = depthid(
        "train", recipe, "--out", "own", "--report", "report", *sets(f"sequences.end_to_end={end_to_end}"), *common
    )
    assert list(trained["methods"]) == ["single-shot", "average pooling", "soft attention", "RTA"]
    assert all(method["top1"]["value"] == 100 for method in trained["methods"].values())
    assert {"backbone", "pre-training", "masks", "frame filter"} <= set(trained["conditions"])
    assert {path.name for path in Path("report").iterdir()} == {"attention.png", "cmc.png", "result.json"}
    assert not Path("own.training").exists()
    assert read_manifest(Path("own")).trained_on == ("ada", "bo", "cy")

    again = depthid("evaluate", "classifier", "--model", "own", *common)
    scores = [[clip["score"] for clip in result["methods"]["RTA"]["predictions"]] for result in (trained, again)]
    assert scores[1] == pytest.approx(scores[0], abs=0.01)
    served = depthid("evaluate", "--model", "own", *common)
    assert served["top1"] == 100
    assert served["at_threshold"]["strangers_named"]["value"] == 0
    write_tensors(Path("own/weights.safetensors"), {"other": torch.zeros(1)})
    assert "checksum" in depthid("evaluate", "classifier", "--model", "own", "--dataset", site, status=2)


class Spectrum(torch.nn.Module):
    def __init__(self, _shape):
        super().__init__()

    def forward(self, images):
        return torch.fft.rfft(images.float().flatten(1)[:, :30]).abs()


def test_a_backbone_that_onnx_cannot_express_is_refused_before_training(depthid, site, recipe):
    backbone = sets(f"network.backbone={__name__}:Spectrum")
    output = depthid("train", recipe, "--out", "own", "--dataset", site, *FLAGS, *backbone, status=2)
    assert "cannot be exported to ONNX" in output
    assert "validation loss" not in output


@pytest.mark.slow
def test_test_data_has_no_effect_on_the_bundle(depthid, site, recipe):
    shutil.copytree(site / "train", "no-test/train")
    depthid("train", recipe, "--out", "with", "--dataset", site, *FLAGS)
    depthid("train", recipe, "--out", "without", "--dataset", "no-test", *FLAGS)
    depthid("train", recipe, "--out", "reseeded", "--dataset", "no-test", *FLAGS, *sets("run.seed=1"))
    assert read_manifest(Path("with")) == read_manifest(Path("without"))
    assert read_manifest(Path("with")).bundle_id != read_manifest(Path("reseeded")).bundle_id


@pytest.mark.slow
def test_the_site_workflow_fine_tunes_evaluates_and_names(depthid, site, recipe):
    shutil.copytree(site, "site")
    save(Path("site/test/visitor/0.npy"), frames(STRANGER))
    quick = sets("frames.epochs=1", "frames.steps_per_epoch=6", "frames.batch=8", "rehearsals=2")
    depthid("train", "finetune", "--out", "tuned", "--dataset", "site", *FLAGS, *quick)
    manifest, built_in = read_manifest(Path("tuned")), depthid("evaluate", "--dataset", "site", *FLAGS, "--json")
    assert manifest.trained_on == ("ada", "bo", "cy")
    assert manifest.bundle_id not in built_in["conditions"]["backbone"]
    assert manifest.rule.threshold != built_in["at_threshold"]["threshold"]
    result = depthid("evaluate", "--dataset", "site", "--model", "tuned", *FLAGS, "--json", "--report", "report")
    assert result["top1"] == 100
    assert result["conditions"]["strangers"] == "visitor (1 clips)"
    assert [clip["rank"] for clip in result["predictions"]] == [1, 1, 1, None]
    assert not Path("report/open-set.png").exists()  # one stranger's clip supports no false-alarm rate
    for number in range(1, 10):
        shutil.copy("site/test/visitor/0.npy", f"site/test/visitor/{number}.npy")
    depthid("evaluate", "--dataset", "site", "--model", "tuned", *FLAGS, "--json", "--report", "report")
    assert Path("report/open-set.png").exists()
    for name in PEOPLE:
        depthid("enroll", name, *(site / "train" / name).iterdir(), "--model", "tuned", "--data", "data", *FLAGS)
    track = depthid(
        "identify", site / "test/bo/0.npy", "--model", "tuned", "--data", "data", *FLAGS, "--summary", "--json"
    )
    assert track["score"] == pytest.approx(result["predictions"][1]["score"], abs=1e-3)  # measured as it is served


@pytest.mark.slow
def test_colour_weights_feed_split_rate_transfer(depthid, site, recipe):
    Path("market/bounding_box_train").mkdir(parents=True)
    for person, camera in np.ndindex(2, 3):
        cv2.imwrite(
            f"market/bounding_box_train/000{person + 1}_c{camera}s1.jpg", np.full((128, 64, 3), 99 * person, "B")
        )
    backbone = "network.backbone=tests.support.training:tiny_backbone"
    quick = sets(backbone, "frames.epochs=1", "frames.steps_per_epoch=3", "frames.batch=4")
    depthid("train", "colour", "--dataset", "market", "--out", "colour", *quick)
    transfer = sets("network.weights=colour/colour.safetensors", "transfer.bottom=1", "data.encoding=paper")
    depthid("train", recipe, "--out", "depth", "--dataset", site, *FLAGS, *transfer)
    colour, depth = (read_tensors(Path(path))[0] for path in ("colour/colour.safetensors", "depth/weights.safetensors"))
    assert torch.equal(depth["frame.0.3.running_mean"], colour["0.3.running_mean"].half())
    assert not torch.equal(depth["frame.1.1.weight"], colour["1.1.weight"].half())


@pytest.mark.slow
def test_the_sweep_trains_each_distinct_point_once(depthid, site, recipe):
    write_tensors(Path("colour.safetensors"), tiny_backbone((3, 128, 64)).state_dict())
    sweep = sets("kind=sweep", "network.weights=colour.safetensors", "bottoms=[0,1,2]", "seeds=1", "frames.epochs=1")
    result = depthid(
        "evaluate", recipe, "--dataset", site, *FLAGS, *sweep, "--work", "work", "--report", "out", "--json"
    )
    assert len(result["points"]) == 12
    assert len(list(Path("work").glob("*.safetensors"))) == 2 + 4 + 2
    assert Path("out/sweep.png").exists()


@pytest.mark.slow
def test_simulated_experiments_say_that_they_are_simulated(depthid, recipe):
    small = ("seeds=2", "data.simulation={people=6,walks=1,frames=4}", "frames.epochs=1", "frames.steps_per_epoch=2")
    small += ("sequences.epochs=1", "sequences.steps_per_epoch=2")
    table = depthid("evaluate", recipe, "--layout", "simulated-walks", *sets("kind=table", *small), "--json")
    assert table["conditions"]["data"].startswith("SIMULATED")
    assert len(table["attention_auc"]) == len(table["methods"]["RTA"]["top1_by_seed"]) == 2
    assert len(table["methods"]["single-shot"]["top1_by_seed"]) == 1  # the seeds share one CNN
    fusion = depthid(
        "evaluate", recipe, *sets("kind=unseen-clothes", "simulate=true", "transfer.bottom=1", *small), "--json"
    )
    assert fusion["conditions"]["data"].startswith("SIMULATED")
    assert len(fusion["methods"]) == 10
    assert len(fusion["methods"]["multi-shot, body depth + head colour"]["predictions"]) == 4 * 2


@pytest.mark.slow
def test_a_killed_run_carries_on_to_the_same_bundle(depthid, site, recipe):
    command = ["train", recipe, "--dataset", str(site), *FLAGS, *sets("run.checkpoint_s=0", "frames.epochs=3")]
    with subprocess.Popen(
        [sys.executable, "-m", "depthid.cli", *command, "--out", "killed"], env=ENVIRONMENT
    ) as process:
        deadline_s = time.monotonic() + 300
        while not any(Path().glob("killed.training/*.checkpoint")) and time.monotonic() < deadline_s:
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    step = read_tensors(next(Path().glob("killed.training/*.checkpoint")))[1]["step"]
    assert step > 0
    assert "Reading" not in depthid(*command, "--out", "killed")
    depthid(*command, "--out", "whole")
    resumed, whole = (read_tensors(Path(folder, "weights.safetensors"))[0] for folder in ("killed", "whole"))
    torch.testing.assert_close(resumed, whole, atol=2e-3, rtol=2e-3)


def test_a_second_run_leaves_the_first_one_s_folder_alone(depthid, site, recipe):
    with work_folder(None, Path("model")) as folder:
        assert "another run" in depthid("train", recipe, "--out", "model", "--dataset", site, status=2)
        assert folder.exists()


@pytest.mark.slow
def test_two_processes_under_torchrun_make_one_bundle_and_one_report(site, recipe):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--rdzv-backend", "c10d"]
    torchrun += ["--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1"]
    command = ["-m", "depthid.cli", "train", recipe, "--dataset", str(site), "--out", "both", *FLAGS, "--json"]
    environment = ENVIRONMENT | {"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else ENVIRONMENT
    done = subprocess.run([*torchrun, *command], env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["top1"] == 100
    assert read_manifest(Path("both")).trained_on == ("ada", "bo", "cy")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train gallery --out new", "is for `depthid evaluate`"),
        ("train finetune --out new", "needs --dataset"),
        ("train finetune --out tiny.toml", "a bundle is a folder"),
        ("train finetune --out .", "holds other files"),
        ("train tiny.toml --out new --dataset SITE --set frames.epoch=1", "unknown field `epoch`"),
        ("train tiny.toml --out new --dataset SITE --set network.weights=tiny.toml", "safetensors"),
        ("train tiny.toml --out new --dataset SITE --model SITE", "--model is for `finetune`"),
        ("train default --out new --set head.length=1", "head.length"),
        ("evaluate --dataset missing", "missing: no such folder"),
        ("evaluate --dataset SITE/train", "the layout is"),
        ("evaluate classifier --dataset SITE", "has no classifier"),
    ],
)
def test_a_mistake_exits_2_and_leaves_nothing_behind(depthid, site, recipe, arguments, cause):
    assert cause in depthid(*(part.replace("SITE", str(site)) for part in arguments.split()), status=2)
    assert [path.name for path in Path().iterdir()] == ["tiny.toml"]
