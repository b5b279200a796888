"""From nothing but a seed to the judge's ONNX file."""

from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer

from depthid.bundle.runtime import open_session
from depthid.vision.bodies.judge import KINDS
from depthid_train.job import fingerprint
from depthid_train.networks.export import write_graph
from depthid_train.simulator.bodies import FIRST_UNSEEN_SEED, BodyModel
from depthid_train.training.judge.cast import Cast
from depthid_train.training.judge.examples import JudgeExamples, collect_examples
from depthid_train.training.judge.moments import Director
from depthid_train.training.judge.network import fit
from depthid_train.training.judge.premises import Builder

LOT_ROOMS = 500  # each lot has its own people and furniture, and is saved when it is done
LOT_BODIES = 40
HELD_OUT_ROOMS = 250


def train_judge(
    out: Annotated[Path, typer.Argument(dir_okay=False)],
    rooms: Annotated[int, typer.Option(min=2, help="To train on; up to 250 more score it.")] = 4500,
    steps: Annotated[int, typer.Option(min=1)] = 9000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    work: Annotated[Path | None, typer.Option(help="Keeps examples and checkpoints; beside OUT if not given.")] = None,
) -> None:
    """Train the judge of person and posture on simulated rooms, and score it on other bodies and furniture."""
    work = work or out.with_suffix(".work")
    for folder in work, out.parent:
        folder.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    model = BodyModel()
    held_out = _lot(model, FIRST_UNSEEN_SEED, min(rooms, HELD_OUT_ROOMS), seed, work)
    lots = [_lot(model, first, min(rooms - first, LOT_ROOMS), seed, work) for first in range(0, rooms, LOT_ROOMS)]
    examples = JudgeExamples(
        np.concatenate([lot.portraits for lot in lots]), np.concatenate([lot.kinds for lot in lots])
    )
    del lots
    net = fit(examples, steps, np.random.default_rng(seed), work / f"{fingerprint(rooms, steps, seed)}.safetensors")
    write_graph(net, torch.from_numpy(examples.portraits[:1]), "portrait", ["probabilities"], out)

    said = open_session(out.read_bytes()).run(None, {"portrait": held_out.portraits})[0].argmax(axis=1)
    names = [kind or "thing" for kind in KINDS]
    print(f"Trained on {len(examples.kinds)} bodies. Single views of others (simulated), and what they were called:")
    print(" " * 10 + "".join(f"{name:>10}" for name in names))
    for kind, name in enumerate(names):
        counts = np.bincount(said[held_out.kinds == kind], minlength=len(KINDS))
        print(f"{name:10}" + "".join(f"{count:10}" for count in counts))


def _lot(model: BodyModel, first_body: int, rooms: int, seed: int, work: Path) -> JudgeExamples:
    path = work / f"{fingerprint(first_body, rooms, seed)}.npz"
    if not path.exists():
        rng = np.random.default_rng([seed, first_body])
        builder, cast = Builder(rng), Cast(model, range(first_body, first_body + 2 * min(rooms, LOT_BODIES), 2), rng)
        examples = collect_examples(builder, Director(cast, builder, rng), rooms, rng)
        np.savez(draft := path.with_suffix(".draft.npz"), portraits=examples.portraits, kinds=examples.kinds)
        draft.replace(path)
    with np.load(path) as saved:
        return JudgeExamples(saved["portraits"], saved["kinds"])
