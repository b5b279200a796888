"""`depthid train int8`: the same bundle, with a copy of its CNN in integers."""

import shutil
from typing import Annotated

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from depthid.bundle.encoding import encode
from depthid.bundle.manifest import FRAME_GRAPH, INT8_FRAME_GRAPH, Share, read_checked, write_manifest
from depthid.bundle.model import Bundle
from depthid.domain.errors import InputError
from depthid_train.evaluation.report import Report
from depthid_train.job import Job
from depthid_train.networks.int8 import agreement, quantise
from depthid_train.recipes.schema import Section
from depthid_train.training.default.corpus import stills


class Int8Recipe(Section, frozen=True):
    kind: str
    seed: Annotated[int, Meta(ge=0)]
    bodies: Annotated[int, Meta(ge=2, le=1000)]
    stills: Annotated[int, Meta(ge=2, le=32)]
    least_cosine: Share


def add_int8(job: Job) -> Report:
    recipe, destination, bundle = job.recipe(Int8Recipe), job.destination(), Bundle(job.model)
    manifest = bundle.manifest
    drawn = (stills(body, seed=recipe.seed, outfits=2, count=recipe.stills) for body in range(recipe.bodies))
    images = encode([patch for patches in drawn for patch in patches], manifest.encoding)
    original = read_checked(bundle.folder, manifest, FRAME_GRAPH)
    graph = quantise(bundle.folder / FRAME_GRAPH, images[: len(images) // 2])
    cosines = agreement(original, graph, images[len(images) // 2 :])
    if not cosines.mean() >= recipe.least_cosine:
        raise InputError(
            f"{bundle.folder}: in integers its embeddings have a mean cosine of {cosines.mean():.4f} with its own,"
            f" under {recipe.least_cosine}; use the bundle as it is"
        )
    if destination.resolve() != bundle.folder.resolve():
        shutil.copytree(bundle.folder, destination, dirs_exist_ok=True)
    (destination / INT8_FRAME_GRAPH).write_bytes(graph)
    write_manifest(destination, replace(manifest, recipe=manifest.recipe | {"int8": msgspec.to_builtins(recipe)}))
    row = {"Images": str(len(cosines)), "Mean cosine": f"{cosines.mean():.4f}", "Least": f"{cosines.min():.4f}"}
    data = {"bundle": str(destination), "mean_cosine": float(cosines.mean())}
    return Report("The CNN in integers, against itself", {"data": "simulated", "model": bundle.id}, [row], data)
