"""Several processes under `torchrun`. They share the work folder; alone, each of these does nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
import torch.distributed as dist
from torch import nn

LONGEST_WAIT = timedelta(hours=24)  # the others wait while the first process reads a whole data set


@contextmanager
def process_group() -> Iterator[None]:
    both = torch.cuda.is_available() and dist.is_nccl_available()
    dist.init_process_group("cpu:gloo,cuda:nccl" if both else "gloo", timeout=LONGEST_WAIT)
    yield
    wait_for_all()
    dist.destroy_process_group()


def rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


def world_size() -> int:
    return dist.get_world_size() if dist.is_initialized() else 1


def wait_for_all() -> None:
    if dist.is_initialized():
        dist.all_reduce(torch.zeros(1))


@contextmanager
def first_process_first() -> Iterator[None]:
    """The first process fills a cache, and then the others find it."""
    if rank() != 0:
        wait_for_all()
    yield
    if rank() == 0:
        wait_for_all()


def from_first(value: float) -> float:
    shared = torch.tensor(value, dtype=torch.float64)
    if dist.is_initialized():
        dist.broadcast(shared, 0)
    return float(shared)


def copy_from_first(module: nn.Module) -> None:
    if dist.is_initialized():
        for value in module.state_dict().values():
            dense = value.contiguous()
            dist.broadcast(dense, 0)
            value.copy_(dense)
