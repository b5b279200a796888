import os
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

LOOPS = """
import sys
from pathlib import Path
from depthid.domain import kernel as kernels

kernels.PREBUILT, kernels.PROGRESS_EVERY_S = Path(sys.argv[1]), 0

@kernels.kernel
def double(x):
    return {factor} * x

if __name__ == "__main__":
    print(double(21))
"""


def run_loops(folder, prebuilt, factor=2):
    folder.mkdir(exist_ok=True)
    (folder / "loops.py").write_text(LOOPS.format(factor=factor))
    env = os.environ | dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"), str(folder / "cache"))
    ran = subprocess.run([sys.executable, folder / "loops.py", prebuilt], env=env, capture_output=True, text=True)
    return ran.stdout.strip(), ran.stderr.strip()


def test_what_was_compiled_elsewhere_is_used_unless_the_source_differs(tmp_path):
    prebuilt, compiling = tmp_path / "prebuilt", "Compiling for this CPU, which happens once: 1 of 1 kernels"
    assert run_loops(tmp_path / "builder", prebuilt) == ("42", compiling)
    shutil.copytree(next((tmp_path / "builder" / "cache").iterdir()), prebuilt)
    (prebuilt / "build-id").write_text("first")
    assert run_loops(tmp_path / "installed", prebuilt) == ("42", "")
    assert run_loops(tmp_path / "edited", prebuilt, factor=3) == ("63", compiling)
    assert run_loops(tmp_path / "edited", prebuilt, factor=3) == ("63", ""), "the prebuilt files overwrote its own"


def test_a_user_who_can_write_no_cache_is_told_so_and_served_all_the_same(tmp_path):
    for name in ("cache", "__pycache__"):  # files in the folders' places stop even root
        (tmp_path / name).touch()
    answer, told = run_loops(tmp_path, tmp_path / "prebuilt")
    assert (answer, "set NUMBA_CACHE_DIR" in told) == ("42", True)
