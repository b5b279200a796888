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
    env = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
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
