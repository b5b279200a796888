import pytest

from tests.sources.kinect_double import KinectDouble


@pytest.fixture
def freenect(tmp_path, monkeypatch):
    return KinectDouble(tmp_path / "kinect", monkeypatch, "linux")


@pytest.fixture
def sdk(tmp_path, monkeypatch):
    return KinectDouble(tmp_path / "kinect", monkeypatch, "windows")
