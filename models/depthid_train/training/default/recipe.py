"""The sections of a pretraining recipe."""

from depthid.bundle.manifest import DecisionRule
from depthid_train.recipes.schema import Count, NonNegative, Positive, Run, Section, Several, Share, Whole


class CnnStage(Section, frozen=True):
    bodies: Count
    outfits: Count  # of each body
    stills: Several  # of each body; the last is spoiled
    steps: Count
    first_body: Whole = 0  # the seed; a recipe that carries on from another takes bodies that it has not seen
    frozen_stages: Whole = 0  # from the bottom
    batch: Several = 256
    rate: Positive = 4e-3
    weight_decay: NonNegative = 0.1
    scale: Positive = 24.0  # of the cosines in the softmax
    margin: Share = 0.2


class HeadStage(Section, frozen=True):
    bodies: Several  # that the CNN never saw
    probes: Count  # runs of each body in other outfits, besides the one that is enrolled
    length: Several  # frames of a run
    steps: Count
    enrolled: Several = 96  # in an episode; a third as many strangers join them
    rate: Positive = 1e-3  # of the RTA unit
    lstm_rate: Positive = 1e-4  # higher fits the simulator more closely, and real people less
    gate_sharpness: NonNegative = 60.0  # of the gate at the start, as a multiple of the CNN's read-out of quality
    gate_midpoint: Share = 0.5  # the share of clean frames for which it starts less than half open
    inherited_gate: NonNegative = 0.0  # the gate starts instead from the starting bundle's, its logit times this
    walks_only: bool = False  # the runs are unbroken walks, half of the probes in coats
    window: Count = 3  # embeddings that the LSTM sees
    shrinkage: Positive = 0.3  # of the whitening that comes first
    across_shrinkage: Positive | None = None  # of a second one, across outfits, poses and mountings


class PretrainingRecipe(Section, frozen=True, kw_only=True):
    kind: str
    from_bundle: bool = False  # carry on from the CNN of --model, or of the built-in bundle
    run: Run = Run()
    rate_hz: Positive = 7.5
    frames: CnnStage
    head: HeadStage
    rule: DecisionRule
