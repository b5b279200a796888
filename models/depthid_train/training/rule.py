"""`depthid train rule`: a bundle with the same networks, and a decision rule that is fitted to them."""

import shutil
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from depthid.bundle.manifest import Positive, Share, write_manifest
from depthid.bundle.model import Bundle
from depthid_train.deciding.episodes import draw_episodes, embed_sites
from depthid_train.deciding.fitting import fit_weights
from depthid_train.deciding.sites import FIRST_FITTING_SEED, FITTING_SITES
from depthid_train.evaluation.report import Report
from depthid_train.job import Job
from depthid_train.recipes.schema import Section


class RuleRecipe(Section, frozen=True):
    kind: str
    seed: Annotated[int, Meta(ge=0, le=100)]
    people: Annotated[int, Meta(ge=3, le=500)]
    episodes: Annotated[int, Meta(ge=10, le=100_000)]
    pooling: Share
    min_evidence_s: Positive
    patience_s: Annotated[float, Meta(ge=0)]
    fade_s: Positive


def fit_rule(job: Job) -> Report:
    recipe, destination, bundle = job.recipe(RuleRecipe), job.destination(), Bundle(job.model, threads=job.threads)
    given = {key: getattr(recipe, key) for key in ("pooling", "min_evidence_s", "patience_s", "fade_s")}
    manifest = replace(bundle.manifest, rule=replace(bundle.manifest.rule, binding=False, **given))
    sites = embed_sites(FITTING_SITES, FIRST_FITTING_SEED + 10_000 * recipe.seed, recipe.people, bundle, job.work)
    # The weights also choose which samples are trusted, so a first, rough fit comes before the real one.
    for count in (recipe.episodes // 5, recipe.episodes):
        weights, loss = fit_weights(draw_episodes(sites, count, np.random.default_rng(recipe.seed)), manifest)
        manifest = replace(manifest, rule=replace(manifest.rule, weights=weights))
    if destination.resolve() != bundle.folder.resolve():
        shutil.copytree(bundle.folder, destination, dirs_exist_ok=True)
    write_manifest(destination, replace(manifest, recipe=manifest.recipe | {"rule_fit": msgspec.to_builtins(recipe)}))
    terms = msgspec.structs.asdict(weights)
    rows = [
        {"Circumstance": name, "Pivot": f"{pivot:.3f}", "Log slope": f"{slope:.2f}", "Logit doubt": f"{doubt:.2f}"}
        for name, (pivot, slope, doubt) in terms.items()
    ]
    conditions = {"data": f"simulated, {len(sites)} sites of {recipe.people} people", "model": bundle.id}
    data = {"bundle": str(destination), "weights": terms, "loss": loss}
    return Report("The decision rule", conditions, rows, data, [f"The loss is {loss:.3f} nats a visit."])
