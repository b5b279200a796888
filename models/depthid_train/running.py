"""A recipe's `kind` chooses the code that runs it."""

import os
import pkgutil
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from depthid.bundle.manifest import MANIFEST_FILE
from depthid.domain.errors import InputError
from depthid_train.evaluation.report import Report
from depthid_train.job import Job

# Each is a function from a `Job` to a `Report` or None. They are named, not imported: some need no PyTorch.
TRAINERS = {
    "pretraining": "training.default.build:pretrain",
    "closed-set": "paper.build:train_closed_set",
    "colour": "paper.colour:train_on_colour",
    "finetune": "training.finetune:finetune",
    "rule": "training.rule:fit_rule",
    "int8": "training.int8:add_int8",
}
EVALUATIONS = {
    "gallery": "evaluation.gallery:run_gallery",
    "classifier": "paper.classifier:run_classifier",
    "strangers": "evaluation.strangers:run_strangers",
    "sites": "evaluation.sites:run_sites",
    "keeping": "evaluation.keeping:run_keeping",
    "ninety-days": "evaluation.ninety_days:run_ninety_days",
    "real-people": "evaluation.real_people:run_real_people",
    "held-out-threshold": "evaluation.held_out_threshold:run_held_out_threshold",
    "attention": "evaluation.attention:run_attention",
    "views": "evaluation.views:run_views",
    "tracking": "evaluation.tracking:run_tracking",
    "departures": "evaluation.track_departures:run_departures",
    "posture": "evaluation.posture:run_posture",
    "home": "evaluation.home:run_home",
    "table": "paper.table:run_table",
    "sweep": "paper.sweep:run_sweep",
    "unseen-clothes": "paper.unseen_clothes:run_unseen_clothes",
}
RESULT_FILE = "result.json"


def run(job: Job, kinds: Mapping[str, str]) -> Report | None:
    """Under `torchrun`, only the first process gets the report."""
    kind = str(job.table.get("kind"))
    if kind not in kinds:
        if kind in TRAINERS | EVALUATIONS:
            raise InputError(f"recipe {job.name} is for `depthid {'train' if kind in TRAINERS else 'evaluate'}`")
        raise InputError(f"recipe {job.name} needs a `base`, or a `kind` that is one of {', '.join(kinds)}")
    try:
        runner: Callable[[Job], Report | None] = pkgutil.resolve_name(f"depthid_train.{kinds[kind]}")
        for folder in filter(None, (job.work, job.report)):
            folder.mkdir(parents=True, exist_ok=True)
        with _processes():
            report = runner(job if is_first_process() else replace(job, report=None))
        if not is_first_process():
            return None
        if report and job.report:
            (job.report / RESULT_FILE).write_bytes(report.to_json())
    except ModuleNotFoundError as error:
        raise InputError(f"{error}; install the training extra: pip install 'depthid[train]'") from error
    except OSError as error:
        raise InputError(f"{error.filename or job.work}: {error.strerror or error}") from error
    return report


def is_first_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


@contextmanager
def _processes() -> Iterator[None]:
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield
        return
    from depthid_train.training.processes import process_group

    with process_group():
        yield


def check_destination(out: Path) -> None:
    """Before hours are spent: `out` must be new, empty or an earlier result."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out}: is a file, but a bundle is a folder")
    if (
        out.exists()
        and any(out.iterdir())
        and not (out / MANIFEST_FILE).exists()
        and not any(out.glob("*.safetensors"))
    ):
        raise InputError(f"{out}: holds other files; give --out a new folder")


@contextmanager
def work_folder(given: Path | None, out: Path | None = None) -> Iterator[Path]:
    """It holds pictures of people's bodies, so unless the user named it, it goes when it is no longer needed."""
    if given:
        with _claim(given):
            yield given
    elif out:
        folder = out.resolve().with_name(f"{out.resolve().name}.training")
        claim = _claim(folder)
        try:
            with claim:
                yield folder
        except InputError:
            if is_first_process() and not any(folder.glob("*.safetensors")) and not any(folder.glob("*.checkpoint")):
                shutil.rmtree(folder, ignore_errors=True)
            raise  # once there are weights, they stay to carry on from, as they do after a kill
        if is_first_process():
            shutil.rmtree(folder)
    elif "WORLD_SIZE" in os.environ:
        raise InputError("under torchrun the processes share a folder; give --work DIR")
    else:
        with tempfile.TemporaryDirectory(prefix="depthid-") as scratch:
            yield Path(scratch)


def _claim(folder: Path) -> AbstractContextManager[object]:
    """Two runs in one folder would write into each other's caches."""
    try:
        return FileLock(folder / "lock").acquire(timeout=0) if is_first_process() else nullcontext()
    except Timeout as error:
        raise InputError(f"{folder}: another run is using it") from error
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error
