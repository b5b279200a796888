import numpy as np
import pytest

from depthid.bundle import runtime
from depthid.bundle.embedder import embed_patches
from depthid.bundle.model import Bundle
from depthid.domain.errors import InputError
from tests.support.figures import ADA, patches_of, stand

without_gpu = pytest.mark.skipif(runtime.has_nvidia_driver(), reason="needs a machine without an NVIDIA driver")


@without_gpu
def test_without_a_gpu_the_cpu_is_used_in_silence(capfd):
    assert Bundle(provider="auto").provider == runtime.CPU
    assert capfd.readouterr() == ("", "")


@without_gpu
def test_asking_for_cuda_and_not_getting_it_is_an_error():
    with pytest.raises(InputError, match="'cuda' was asked for, but no NVIDIA driver"):
        _ = Bundle(provider="cuda").provider


@without_gpu
def test_a_driver_that_cannot_be_used_is_a_warning_and_leaves_stdout_alone(monkeypatch, capfd, caplog):
    monkeypatch.setattr(runtime, "has_nvidia_driver", lambda: True)
    assert Bundle(provider="auto").provider == runtime.CPU
    assert "the CNN runs on the CPU" in caplog.text
    assert capfd.readouterr().out == ""


def test_a_card_that_opens_but_cannot_run_is_not_trusted(monkeypatch):
    class OldCard(runtime.onnxruntime.InferenceSession):
        def __init__(self, graph, options, providers):
            super().__init__(graph, options, providers=[runtime.CPU])
            self.is_on_card = len(providers) > 1

        def get_providers(self):
            return [runtime.CUDA if self.is_on_card else runtime.CPU]

        def run(self, *arguments):
            super().run(*arguments)
            raise RuntimeError("no kernel image is available for execution on the device")

    monkeypatch.setattr(runtime, "has_nvidia_driver", lambda: True)
    monkeypatch.setattr(runtime.onnxruntime, "get_available_providers", lambda: [runtime.CUDA])
    monkeypatch.setattr(runtime.onnxruntime, "preload_dlls", lambda: None)
    monkeypatch.setattr(runtime.onnxruntime, "InferenceSession", OldCard)
    assert Bundle(provider="auto").provider == runtime.CPU
    with pytest.raises(InputError, match=r"no kernel image.*Turing"):
        _ = Bundle(provider="cuda").provider


@pytest.mark.skipif(not runtime.has_nvidia_driver(), reason="needs an NVIDIA GPU and depthid[cuda]")
def test_cuda_embeds_as_the_cpu_does():
    patches = patches_of(stand(ADA))
    on_cpu, on_gpu = (embed_patches(Bundle(provider=provider), patches) for provider in ("cpu", "cuda"))
    cosines = (on_cpu * on_gpu).sum(axis=1) / np.linalg.norm(on_cpu, axis=1) / np.linalg.norm(on_gpu, axis=1)
    assert cosines.min() > 0.995
