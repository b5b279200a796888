"""The docs keep up with the recipes and the code."""

import re
from pathlib import Path

import msgspec

from depthid_train.paper.sweep import SweepRecipe
from depthid_train.paper.unseen_clothes import UnseenClothesRecipe
from depthid_train.training.finetune import FinetuneRecipe

ROOT = Path(__file__).parents[2]


def keys_of(section):
    for field in msgspec.structs.fields(section):
        yield field.name
        if isinstance(field.default, msgspec.Struct):
            yield from keys_of(field.default)


def test_every_recipe_key_is_explained():
    keys = {key for recipe in (SweepRecipe, UnseenClothesRecipe, FinetuneRecipe) for key in keys_of(recipe)}
    assert keys <= set(re.findall(r"`(\w+)`", (ROOT / "docs/research/training.md").read_text("utf-8")))


def test_the_map_of_the_paper_leads_to_real_code():
    page = (ROOT / "docs/research/paper.md").read_text("utf-8")
    places = re.findall(r"`([\w/]+\.py)`: ((?:`\w+`(?:, )?)+)", page)
    assert len(places) > 15
    for path, names in places:
        source = ((ROOT if path.startswith("service/") else ROOT / "models/depthid_train") / path).read_text("utf-8")
        assert set(re.findall(r"\w+", names)) <= set(re.findall(r"^(?:def|class) (\w+)", source, re.MULTILINE)), path
