"""From nothing but a seed to the detector's ONNX file."""

from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer

from depthid.bundle.runtime import open_session
from depthid_train.job import fingerprint
from depthid_train.networks.export import write_graph
from depthid_train.simulator.bodies import FIRST_UNSEEN_SEED, BodyModel
from depthid_train.training.detector.clutter import ClutteredRooms
from depthid_train.training.detector.examples import collect_examples
from depthid_train.training.detector.network import fit


def train_detector(
    out: Annotated[Path, typer.Argument(dir_okay=False)],
    frames: Annotated[int, typer.Option(min=10, help="To train on; a tenth as many more score it.")] = 8000,
    steps: Annotated[int, typer.Option(min=1)] = 6000,
    bodies: Annotated[int, typer.Option(min=1)] = 150,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train the head detector on simulated rooms, and score it on other bodies and furniture."""
    out.parent.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    model, rng = BodyModel(), np.random.default_rng(seed)
    examples = collect_examples(ClutteredRooms(model, range(0, 2 * bodies, 2), rng), frames, rng)
    weights = out.with_name(f"{out.stem}-{fingerprint(frames, steps, bodies, seed)}.safetensors")
    net = fit(examples, steps, rng, weights)
    write_graph(net, torch.from_numpy(examples.windows[:1]), "window", ["probability"], out)
    weights.unlink()

    unseen = range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + bodies, 2)
    held_out = collect_examples(ClutteredRooms(model, unseen, rng), frames // 10, rng)
    probabilities = open_session(out.read_bytes()).run(None, {"window": held_out.windows})[0]
    heads, others = probabilities[held_out.is_head], probabilities[~held_out.is_head]
    for level in (0.5, 0.9):
        print(f"Above {level}: {np.mean(heads > level):.1%} of {len(heads)} heads,", end=" ")
        print(f"{np.sum(others > level)} of {len(others)} other candidates (simulated)")
