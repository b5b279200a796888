import itertools

import pytest
import torch

from depthid_train.training.reinforce import Reinforce, is_correct

LABELS = torch.tensor([0])
# Right, confidently wrong, mildly wrong, right; no subset of them ties.
POSTERIORS = torch.tensor([[[0.7, 0.3], [0.05, 0.95], [0.25, 0.75], [0.86, 0.14]]])
LOGITS = torch.tensor([[0.3, -0.2, 0.8, -0.6]])
ALL_GATES = [torch.tensor(gates) for gates in itertools.product([0.0, 1.0], repeat=4)]


def probability(gates, logits):
    return torch.where(gates > 0, logits.sigmoid(), 1 - logits.sigmoid()).prod()


def mean_reward(gates, chance):
    """Written apart from the code under test: a plain loop over the steps."""
    total, earned = torch.zeros(2), 0
    for gate, posterior in zip(gates, POSTERIORS[0], strict=True):
        total = total + gate * posterior
        earned += bool(total[0] > total[1]) if total.any() else chance
    return earned / len(gates)


def exact_gradient(chance=0.0):
    logits = LOGITS.clone().requires_grad_()
    objective = sum(probability(gates, logits) * mean_reward(gates, chance) for gates in ALL_GATES)
    return torch.autograd.grad(objective, logits)[0]


def estimate(loss, gates=None):
    logits = LOGITS.clone().requires_grad_()
    return -torch.autograd.grad(loss(logits, POSTERIORS, is_correct(LABELS), gates).policy, logits)[0]


def expected_estimate(loss):
    return sum(probability(gates, LOGITS) * estimate(loss, gates[None, None]) for gates in ALL_GATES)


@pytest.mark.parametrize("baseline", [(0.0, 0.0, 0.0), (1.0, 0.0, 0.0), (0.3, -2.0, 0.7)])
@pytest.mark.parametrize("chance", [0.0, 0.5])
def test_the_estimate_is_unbiased_whatever_the_baseline(baseline, chance):
    loss = Reinforce(chance=chance)
    loss.baseline.data = torch.tensor(baseline)
    assert exact_gradient(chance).abs().min() > 0.005
    torch.testing.assert_close(expected_estimate(loss), exact_gradient(chance))


def test_sampled_gates_converge_on_the_exact_gradient():
    torch.manual_seed(0)
    torch.testing.assert_close(estimate(Reinforce(episodes=100_000)), exact_gradient(), atol=2e-3, rtol=0)


def test_the_printed_reward_has_no_expected_gradient():
    loss = Reinforce("printed")
    assert estimate(loss, ALL_GATES[5][None, None]).abs().max() > 0.1
    torch.testing.assert_close(expected_estimate(loss), torch.zeros(1, 4))


def test_the_baseline_learns_the_expected_return():
    loss = Reinforce("printed")
    optimiser = torch.optim.SGD(loss.parameters(), lr=0.3)
    errors = []
    for _ in range(100):
        optimiser.zero_grad()
        errors.append(loss(LOGITS, POSTERIORS, is_correct(LABELS)).baseline)
        errors[-1].backward()
        optimiser.step()
    assert errors[-1] < errors[0] / 10
