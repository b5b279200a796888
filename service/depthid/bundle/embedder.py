"""Patches to embeddings: the one path that serving, enrolment and re-embedding share."""

from collections.abc import Sequence

import numpy as np

from depthid.bundle.encoding import encode
from depthid.bundle.model import Bundle
from depthid.domain.arrays import Floats
from depthid.domain.observation import Patch

MAX_BATCH = 32  # above the people in any one frame; bounds memory when a whole sample is embedded


def embed_patches(bundle: Bundle, patches: Sequence[Patch]) -> Floats:
    """(N, D) embeddings of one or more patches."""
    batches = (patches[start : start + MAX_BATCH] for start in range(0, len(patches), MAX_BATCH))
    return np.concatenate([bundle.embed(encode(batch, bundle.manifest.encoding)) for batch in batches])
