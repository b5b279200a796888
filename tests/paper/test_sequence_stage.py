import numpy as np
import pytest
import torch

from depthid_train.datasets.clips import Clip, Dataset, rows_of
from depthid_train.evaluation.metrics import separation
from depthid_train.networks.sequence import Heads, Steps
from depthid_train.paper.closed_set import classify
from depthid_train.paper.sequence_stage import AVERAGE, RTA, SOFT, SequenceObjective, pooled
from depthid_train.recipes.schema import Run, SequenceStage
from depthid_train.training.epochs import fit
from depthid_train.training.hardware import choose_hardware

PEOPLE, FRAMES, CLIPS = 4, 8, 400


def test_each_pooling_weighs_the_same_posteriors():
    posteriors, weights = torch.tensor([[0.9, 0.1], [0.2, 0.8]]), torch.tensor([0.6, 0.2])
    result = pooled(Steps(posteriors.log(), gate=weights.logit(), soft=torch.tensor([-50.0, 0.0])))
    assert result[AVERAGE].tolist() == pytest.approx([0.55, 0.45])
    assert result[RTA].tolist() == pytest.approx([0.75 * 0.9 + 0.25 * 0.2, 0.75 * 0.1 + 0.25 * 0.8])
    assert result[SOFT].tolist() == pytest.approx([0.2, 0.8])


def learn(folder, **reward):
    """Spoiled frames carry a mark, and no trace of the person."""
    rng = np.random.default_rng(0)
    clips = [Clip(str(n), str(n % PEOPLE), np.arange(FRAMES) + n * FRAMES) for n in range(CLIPS)]
    spoiled = rng.random(CLIPS * FRAMES) < 0.6
    shown = np.where(spoiled, rng.integers(PEOPLE, size=len(spoiled)), np.arange(len(spoiled)) // FRAMES % PEOPLE)
    embeddings = np.column_stack([np.eye(PEOPLE)[shown], spoiled]) + rng.normal(0, 0.1, (len(shown), PEOPLE + 1))
    dataset = Dataset("toy", None, None, spoiled, clips[:280], clips[280:300], clips[300:], {})

    def embed(rows):
        return torch.from_numpy(embeddings[rows]).float()

    torch.manual_seed(0)
    heads = Heads(PEOPLE + 1, PEOPLE)
    stage = SequenceStage(
        optimiser="adamw", rate=0.01, attention_rate=10, window=1, batch=16, epochs=1, steps_per_epoch=80, **reward
    )
    objective, hardware = SequenceObjective(embed, heads, dataset, stage), choose_hardware("cpu", "fp32")
    fit(objective, stage, Run(), hardware, folder / "toy.safetensors", "Toy")
    outcome = classify(heads, embed, dataset.test, dataset.people, stage.window)
    return outcome.attention, ~spoiled[rows_of(dataset.test)]


@pytest.mark.parametrize(("judge", "gap"), [("correct", 0.3), ("posterior", 0.8)])
@pytest.mark.slow
def test_rta_learns_to_weigh_spoiled_frames_less(tmp_path, judge, gap):
    weights, is_clean = learn(tmp_path, judge=judge)
    assert separation(weights, is_clean) > 0.99
    assert weights[is_clean].mean() - weights[~is_clean].mean() > gap


@pytest.mark.slow
def test_the_printed_reward_teaches_it_nothing(tmp_path):
    weights, is_clean = learn(tmp_path, reward="printed")
    assert abs(weights[is_clean].mean() - weights[~is_clean].mean()) < 0.2
