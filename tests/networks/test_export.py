import numpy as np
import pytest
import torch

from depthid.bundle.manifest import DecisionRule, Manifest
from depthid.domain.errors import InputError
from depthid_train.networks.export import export_bundle, windows_of
from depthid_train.networks.gallery_head import GalleryHead


class LeakyNet(torch.nn.Module):
    """Each frame's embedding depends on the others in its batch, so streaming gives another answer."""

    def forward(self, images):
        levels = images.float().flatten(1)[:, :8]
        return levels - levels.mean(0) + 1


def test_a_young_track_repeats_its_first_embedding():
    assert windows_of(torch.arange(4)[:, None], 3)[..., 0].tolist() == [[0, 0, 0], [0, 0, 1], [0, 1, 2], [1, 2, 3]]


def test_nothing_is_exported_unless_streaming_equals_pytorch(tmp_path):
    images = np.random.default_rng(0).integers(256, size=(5, 2, 128, 64), dtype=np.uint8)
    manifest = Manifest(encoding="metric", rule=DecisionRule(0.8))
    with pytest.raises(InputError, match="differs from PyTorch"):
        export_bundle(LeakyNet(), GalleryHead(8), manifest, images, tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()
