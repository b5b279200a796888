"""The sections of a recipe. Unknown keys are errors."""

from typing import Annotated, Literal, TypeAlias

import msgspec
from msgspec import Meta

from depthid.bundle.manifest import Encoding

Count: TypeAlias = Annotated[int, Meta(ge=1, le=10_000_000)]
Several: TypeAlias = Annotated[int, Meta(ge=2, le=10_000_000)]
Whole: TypeAlias = Annotated[int, Meta(ge=0, le=2**31)]
Positive: TypeAlias = Annotated[float, Meta(gt=0, le=1e6)]
NonNegative: TypeAlias = Annotated[float, Meta(ge=0, le=1e6)]
Share: TypeAlias = Annotated[float, Meta(ge=0, lt=1)]
Device: TypeAlias = Literal["auto", "cpu", "cuda"]
Precision: TypeAlias = Literal["auto", "fp32", "bf16", "fp16"]
Layout: TypeAlias = Literal["generic", "utd-mhad", "biwi", "dpi-t", "iit-pavis", "tum-gaid", "simulated-walks"]


class Section(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Run(Section, frozen=True):
    seed: Whole = 0
    device: Device = "auto"
    precision: Precision = "auto"
    checkpoint_s: NonNegative = 30.0  # the most work that a kill can lose


class Simulation(Section, frozen=True):
    """The size of a simulated set."""

    people: Annotated[int, Meta(ge=2, le=10_000)] = 12
    walks: Annotated[int, Meta(ge=1, le=1000)] = 12  # of each person for training; validation and test add more
    frames: Annotated[int, Meta(ge=4, le=1000)] = 12  # of each walk
    seed: Whole = 0


class Data(Section, frozen=True):
    layout: Layout = "generic"
    encoding: Encoding = "paper"
    rate_hz: Positive = 7.5  # frames kept of each second; the bundle then embeds at this rate
    keep: Literal["flawless", "all"] = "flawless"  # `all` also keeps cut, occluded, merged and distant views
    validation_share: Annotated[float, Meta(gt=0, lt=1)] = 0.2  # of training, where the layout has no validation set
    train_ids: str = "train_ids.txt"  # TUM-GAID's official split; relative to the data set's folder
    test_ids: str = "test_ids.txt"
    simulation: Simulation = Simulation()


class Network(Section, frozen=True):
    backbone: str = "paper"  # paper, resnet18, compact or module:factory
    weights: str = ""  # a safetensors file, or hf:owner/name; empty trains from scratch


class Transfer(Section, frozen=True):
    """Split-rate transfer. Rates are multiples of `frames.rate`. Without weights, every stage takes `top_rate`."""

    bottom: Whole = 3  # stages
    bottom_rate: NonNegative = 0.0  # 0 freezes them, batch-norm statistics included
    top: Literal["transfer", "retrain"] = "transfer"  # `retrain` starts them at random, as Yosinski et al. do
    top_rate: Positive = 10.0


class EpochSchedule(Section, frozen=True):
    optimiser: Literal["sgd", "adamw"] = "sgd"
    rate: Positive = 3e-4
    momentum: Share = 0.5
    weight_decay: NonNegative = 2e-4
    batch: Annotated[int, Meta(ge=2, le=100_000)] = 50  # over all devices together
    epochs: Whole = 60
    steps_per_epoch: Whole = 0  # 0 is one pass over the data
    decay: Literal["plateau", "linear"] = "plateau"
    final_rate: NonNegative = 3e-7  # `linear` ends here; `plateau` stops when it would fall below
    decay_epochs: Whole = 0  # of `linear`; 0 is all of them
    patience: Count = 3  # epochs without a better validation loss that make a plateau


class FrameStage(EpochSchedule, frozen=True):
    dropout: Share = 0.5
    per_clip: Whole = 0  # use only this many frames of each clip, evenly spaced; 0 is all
    shift_px: Annotated[int, Meta(ge=0, le=32)] = 0  # augmentation; the paper has none
    mirror: bool = False


class SequenceStage(EpochSchedule, frozen=True):
    rate: Positive = 0.01
    momentum: Share = 0.9
    epochs: Whole = 250
    decay: Literal["plateau", "linear"] = "linear"
    final_rate: NonNegative = 1e-4
    decay_epochs: Whole = 200
    dropout: Share = 0.4
    window: Annotated[int, Meta(ge=1, le=64)] = 3  # the LSTM's history
    length: Annotated[int, Meta(ge=2, le=1000)] = 8  # frames of a training sequence
    reward: Literal["running", "printed"] = "running"
    judge: Literal["correct", "posterior"] = "correct"  # a reward of 0 or 1, or the true person's posterior
    episodes: Annotated[int, Meta(ge=1, le=4096)] = 16
    attention_rate: Positive = 1.0  # multiple of `rate`, for both kinds of attention
    end_to_end: bool = False  # the CNN goes on learning in this stage


class Recipe(Section, frozen=True):
    kind: str
    run: Run = Run()
    data: Data = Data()


class FrameRecipe(Recipe, frozen=True):
    network: Network = Network()
    transfer: Transfer = Transfer()
    frames: FrameStage = FrameStage()


class ClosedSetRecipe(FrameRecipe, frozen=True):
    sequences: SequenceStage = SequenceStage()
