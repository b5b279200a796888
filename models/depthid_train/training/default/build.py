"""`depthid train default`: from nothing but a seed to a bundle."""

import functools
import os

import msgspec
import numpy as np
import torch
from torch import Tensor

from depthid.bundle.manifest import Manifest
from depthid.domain.arrays import Bytes
from depthid.domain.errors import InputError
from depthid_train.evaluation.report import Report
from depthid_train.job import Job, fingerprint
from depthid_train.networks.compact import CompactNet
from depthid_train.networks.export import export_bundle
from depthid_train.progress import progress_bar
from depthid_train.training.default.corpus import render_corpus, runs, stills
from depthid_train.training.default.frame_stage import train_frame_net
from depthid_train.training.default.head_stage import train_head
from depthid_train.training.default.recipe import PretrainingRecipe
from depthid_train.training.default.whitening import fold_into, whitening_of
from depthid_train.training.hardware import Hardware, choose_hardware


def pretrain(job: Job) -> Report:
    if "WORLD_SIZE" in os.environ:
        raise InputError(f"recipe {job.name} trains on one device; run it without torchrun")
    job.refuse_model()
    recipe, destination = job.recipe(PretrainingRecipe), job.destination()
    frames, head, seed = recipe.frames, recipe.head, recipe.run.seed
    manifest = Manifest(encoding="metric", rule=recipe.rule, rate_hz=recipe.rate_hz, recipe=_described(recipe))
    hardware, workers = choose_hardware(recipe.run.device, recipe.run.precision), torch.get_num_threads()

    draw = functools.partial(stills, seed=seed, outfits=frames.outfits, count=frames.stills)
    path = job.work / f"stills-{fingerprint(draw.keywords, frames.bodies)}.npy"
    still_corpus = render_corpus(path, draw, range(frames.bodies), frames.stills, workers)
    path = job.work / f"cnn-{fingerprint(seed, frames)}.safetensors"
    net, quality = train_frame_net(still_corpus, frames, recipe.run, hardware, path)

    unseen = range(frames.bodies, frames.bodies + head.bodies)
    draw = functools.partial(runs, seed=seed, rate_hz=recipe.rate_hz, steps=head.length, probes=head.probes)
    path = job.work / f"runs-{fingerprint(draw.keywords, unseen)}.npy"
    run_corpus = render_corpus(path, draw, unseen, (1 + head.probes) * head.length, workers)
    embeddings = _embed(net, run_corpus, hardware).unflatten(1, (1 + head.probes, head.length))
    whitening = whitening_of(embeddings[:, 0], head.shrinkage)
    fold_into(net, quality, whitening)
    path = job.work / f"head-{fingerprint(seed, frames, head, recipe.rate_hz)}.safetensors"
    gallery_head = train_head(embeddings @ whitening, quality, head, manifest.window, recipe.run, path)

    export_bundle(net, gallery_head, manifest, np.array(run_corpus[0, : head.length]), destination)
    conditions = {"data": f"simulated, {frames.bodies} bodies for the CNN and {head.bodies} for the LSTM and RTA"}
    advice = f"The threshold is the recipe's. Check it: depthid evaluate --dataset DIR --model {destination}"
    return Report("Pre-trained on simulated bodies", conditions, [], {"bundle": str(destination)}, [advice])


def _described(recipe: PretrainingRecipe) -> dict[str, object]:
    return {**msgspec.to_builtins(recipe), "pre_training": f"{recipe.frames.bodies} simulated bodies"}


def _embed(net: CompactNet, corpus: Bytes, hardware: Hardware) -> Tensor:
    """(bodies, frames, D)"""
    blocks = []
    with torch.no_grad(), hardware.autocast(), progress_bar("embedding the runs", len(corpus)) as advance:
        for images in corpus:
            blocks.append(net(torch.tensor(images, device=hardware.device)).float().cpu())
            advance("")
    return torch.stack(blocks)
