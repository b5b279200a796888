"""What `make kinect` says about an unfit libfreenect2. The build itself needs the real library."""

import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "deploy" / "install-pylibfreenect2.sh"
THREADS = "#define LIBFREENECT2_THREADING_STDLIB\n"


@pytest.mark.parametrize(
    ("config", "library", "words"),
    [
        (None, None, "set LIBFREENECT2_PREFIX"),
        (THREADS, "libfreenect2.a", "no shared libfreenect2"),
        ("/* #undef LIBFREENECT2_THREADING_STDLIB */\n", "libfreenect2.so", "C++11 threads"),
        (THREADS, "libfreenect2.so", "neither OpenCL nor CUDA"),
    ],
)
def test_an_unfit_installation_is_explained(tmp_path, config, library, words):
    prefix = tmp_path / "my prefix"
    if config:
        (prefix / "include/libfreenect2").mkdir(parents=True)
        (prefix / "include/libfreenect2/config.h").write_text(config)
        (prefix / "lib").mkdir()
        (prefix / "lib" / library).touch()
    # `false` as the interpreter stops the script before it downloads anything.
    result = subprocess.run(["sh", SCRIPT, "false", prefix], capture_output=True, text=True)
    assert result.returncode
    assert words in result.stderr
