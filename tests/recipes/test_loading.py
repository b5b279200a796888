import pytest

from depthid.domain.errors import InputError
from depthid_train.job import Job
from depthid_train.recipes.loading import built_in_names, load_recipe
from depthid_train.recipes.schema import ClosedSetRecipe
from depthid_train.running import EVALUATIONS, TRAINERS
from depthid_train.training.default.recipe import PretrainingRecipe


def checked(name, *changes):
    return Job(str(name), load_recipe(str(name), changes), work=None).recipe(ClosedSetRecipe)


def test_the_paper_recipe_has_the_paper_s_settings():
    recipe = checked("paper")
    frames, sequences = recipe.frames, recipe.sequences
    assert (frames.rate, frames.momentum, frames.weight_decay, frames.batch) == (3e-4, 0.5, 2e-4, 50)
    assert (sequences.rate, sequences.final_rate, sequences.decay_epochs, sequences.epochs) == (0.01, 1e-4, 200, 250)
    assert (sequences.momentum, sequences.batch, sequences.window, sequences.dropout) == (0.9, 50, 3, 0.4)
    assert (recipe.transfer.bottom, recipe.transfer.bottom_rate, frames.decay) == (3, 0, "plateau")


@pytest.mark.parametrize("name", built_in_names())
def test_every_built_in_recipe_has_a_kind_that_runs(name):
    assert load_recipe(name)["kind"] in TRAINERS | EVALUATIONS


def test_a_file_builds_on_its_base_and_the_command_line_wins(tmp_path):
    (tmp_path / "lab.toml").write_text('base = "paper"\n[frames]\nepochs = 5\nbatch = 8\n')
    (tmp_path / "mine.toml").write_bytes(b'\xef\xbb\xbfbase = "lab.toml"\r\n[frames]\r\nbatch = 4\r\n')
    recipe = checked(tmp_path / "mine.toml", "frames.rate=1e-2", "network.backbone=my.nets:small")
    assert (recipe.frames.epochs, recipe.frames.batch, recipe.frames.rate, recipe.frames.momentum) == (5, 4, 0.01, 0.5)
    assert recipe.network.backbone == "my.nets:small"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('base = "paper"\n[frames]\nepoch = 5', "unknown field `epoch`"),
        ('base = "paper"\n[frames]\nbatch = 1', "frames.batch"),
        ('base = "paper"\n[frames]\nrate = nan', "frames.rate"),
        ('base = "recipe.toml"', "circle"),
        ('base = "papre"', "built-in recipe"),
        ("[frames", "not a TOML file"),
        ("#" * 200_000, "too large"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_recipe_is_explained(tmp_path, text, cause):
    (tmp_path / "recipe.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        checked(tmp_path / "recipe.toml")


@pytest.mark.parametrize("key", ["rule.treshold", "rule.weights.bass"])
def test_a_mistyped_key_of_the_manifests_own_sections_is_refused(key):
    with pytest.raises(InputError, match=f"no key `{key}`"):
        Job("default", load_recipe("default", [f"{key}=0.9"]), work=None).recipe(PretrainingRecipe)
