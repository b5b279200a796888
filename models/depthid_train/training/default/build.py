"""`depthid train default` and `refine`: from a seed, or from an earlier bundle, to a bundle."""

import functools
import os

import msgspec
import numpy as np
import torch
from torch import Tensor

from depthid.bundle.manifest import Manifest
from depthid.bundle.model import Bundle
from depthid.domain.arrays import Bytes
from depthid.domain.errors import InputError
from depthid_train.evaluation.report import Report
from depthid_train.job import Job, fingerprint
from depthid_train.networks.compact import CompactNet
from depthid_train.networks.export import export_bundle
from depthid_train.networks.weights import read_bundle_weights, under
from depthid_train.progress import progress_bar
from depthid_train.training.default.corpus import render_corpus, runs, stills, walks
from depthid_train.training.default.frame_stage import train_frame_net
from depthid_train.training.default.head_stage import gate_from_quality, gate_like, train_head
from depthid_train.training.default.recipe import PretrainingRecipe
from depthid_train.training.default.whitening import fold_into, whitening_of
from depthid_train.training.hardware import Hardware, choose_hardware


def pretrain(job: Job) -> Report:
    if "WORLD_SIZE" in os.environ:
        raise InputError(f"recipe {job.name} trains on one device; run it without torchrun")
    recipe, destination = job.recipe(PretrainingRecipe), job.destination()
    start = _starting_bundle(job, recipe)
    frames, head, seed = recipe.frames, recipe.head, recipe.run.seed
    manifest = _manifest(recipe, start)
    hardware, workers = choose_hardware(recipe.run.device, recipe.run.precision), torch.get_num_threads()

    draw = functools.partial(stills, seed=seed, outfits=frames.outfits, count=frames.stills)
    seen = range(frames.first_body, frames.first_body + frames.bodies)
    path = job.work / f"stills-{fingerprint(draw.keywords, seen)}.npy"
    still_corpus = render_corpus(path, draw, seen, frames.stills, workers)
    cnn_name = fingerprint(seed, frames, start and start.id)
    weights = under("frame", read_bundle_weights(start)) if start else None
    path = job.work / f"cnn-{cnn_name}.safetensors"
    net, quality = train_frame_net(still_corpus, frames, recipe.run, hardware, path, weights)

    unseen = range(seen.stop, seen.stop + head.bodies)
    film = walks if head.walks_only else runs
    draw = functools.partial(film, seed=seed, rate_hz=recipe.rate_hz, steps=head.length, probes=head.probes)
    path = job.work / f"{film.__name__}-{fingerprint(draw.keywords, unseen)}.npy"
    run_corpus = render_corpus(path, draw, unseen, (1 + head.probes) * head.length, workers)
    embeddings = _embed(net, run_corpus, hardware).unflatten(1, (1 + head.probes, head.length))
    fold_into(net, quality, whitening := whitening_of(embeddings[:, 0], head.shrinkage))
    embeddings = embeddings @ whitening
    if head.across_shrinkage:
        run_means = torch.nn.functional.normalize(embeddings, dim=-1).mean(2)
        fold_into(net, quality, whitening := whitening_of(run_means, head.across_shrinkage))
        embeddings = embeddings @ whitening
    if start and head.inherited_gate:
        gate = gate_like(embeddings, head.inherited_gate * _gate_logits(start, run_corpus))
    else:
        gate = gate_from_quality(quality, embeddings[:, 0], head)
    path = job.work / f"head-{fingerprint(cnn_name, head, recipe.rate_hz)}.safetensors"
    gallery_head = train_head(embeddings, gate, head, manifest.window, recipe.run, path)

    export_bundle(net, gallery_head, manifest, np.array(run_corpus[0, : head.length]), destination)
    conditions = {"data": f"simulated, {frames.bodies} bodies for the CNN and {head.bodies} for the LSTM and RTA"}
    advice = f"Its rule is not fitted yet: depthid train rule --model {destination} --out {destination}"
    return Report("Pre-trained on simulated bodies", conditions, [], {"bundle": str(destination)}, [advice])


def _starting_bundle(job: Job, recipe: PretrainingRecipe) -> Bundle | None:
    if not recipe.from_bundle:
        job.refuse_model()
        return None
    start = Bundle(job.model)
    if (start.manifest.backbone, start.manifest.encoding) != ("compact", "metric"):
        raise InputError(f"{start.folder}: recipe {job.name} needs the compact backbone and the metric encoding")
    return start


def _manifest(recipe: PretrainingRecipe, start: Bundle | None) -> Manifest:
    """It says what the weights have seen in every stage, so real people whom `start` knows are not forgotten."""
    described = {**msgspec.to_builtins(recipe), "pre_training": f"{recipe.frames.bodies} simulated bodies"}
    if start:
        described["started_from"] = {"bundle": start.id, "recipe": start.manifest.recipe}
        described["pre_training"] = (
            f"{start.manifest.recipe.get('pre_training', start.id)}, then {recipe.frames.bodies} more"
        )
    return Manifest(
        encoding="metric",
        rule=recipe.rule,
        rate_hz=recipe.rate_hz,
        window=recipe.head.window,
        trained_on=start.manifest.trained_on if start else (),
        recipe=described,
    )


def _gate_logits(bundle: Bundle, corpus: Bytes) -> Tensor:
    """(bodies, frames)"""
    gates = [bundle.attend_run(bundle.embed(np.array(images)))[1] for images in corpus]
    return torch.tensor(np.array(gates)).logit(eps=1e-7)


def _embed(net: CompactNet, corpus: Bytes, hardware: Hardware) -> Tensor:
    """(bodies, frames, D)"""
    blocks = []
    with torch.no_grad(), hardware.autocast(), progress_bar("embedding the runs", len(corpus)) as advance:
        for images in corpus:
            blocks.append(net(torch.tensor(images, device=hardware.device)).float().cpu())
            advance("")
    return torch.stack(blocks)
