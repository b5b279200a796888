"""`python -m tests.check_install WHEEL_OR_GIT_URL` runs the demo from a clean environment outside the checkout."""

import json
import os
import subprocess
import sys
import tempfile
import urllib.request
import venv
from pathlib import Path

from tests.support.waiting import free_port, wait_for

TOKEN = "only-for-this-check"


def get(port, path):
    request = urllib.request.Request(f"http://127.0.0.1:{port}{path}", headers={"Authorization": f"Bearer {TOKEN}"})
    with urllib.request.urlopen(request, timeout=10) as response:
        return response.read()


def names(demo, port):
    assert demo.poll() is None, "the demo has ended"
    try:
        return {seen["person"] for seen in json.loads(get(port, "/v1/identities"))["identities"]} - {None}
    except OSError:
        return set()


def check_first_command(folder):
    """It must find every kernel compiled. Its cost is shown, but never judged."""
    [recording] = folder.glob("lib/*/site-packages/depthid/assets/demo/ada.depthid")
    command, costs_s = [folder / "bin" / "depthid", "identify", recording, "--data", folder / "nobody"], []
    for _ in range(2):
        before_s = sum(os.times()[2:4])
        env = os.environ | {"NUMBA_DEBUG_CACHE": "1"}
        said = subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout
        costs_s.append(sum(os.times()[2:4]) - before_s)
        assert "data loaded" in said, "numba no longer says what it loads"
        assert "data saved" not in said, (
            f"a kernel was not compiled at install: {said.partition('data saved')[2][:200]}"
        )
    print(f"The first `depthid identify` took {costs_s[0]:.1f} s of CPU, and the second {costs_s[1]:.1f} s")


def check(requirement, folder):
    venv.create(folder, with_pip=True)
    python, port = folder / "bin" / "python", free_port()
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", requirement], check=True)
    assert not list(folder.glob("lib/*/site-packages/torch")), "the runtime pulled in torch"
    check_first_command(folder)
    command = [folder / "bin" / "depthid", "demo", "--port", str(port)]
    with subprocess.Popen(command, cwd=folder, env=os.environ | {"DEPTHID_TOKEN": TOKEN}) as demo:
        try:
            named = wait_for(lambda: names(demo, port), "a name from the demo", timeout_s=300)
            assert b"<title>" in get(port, "/"), "the dashboard is missing"
        finally:
            demo.terminate()
    print(f"{requirement}: the demo named {', '.join(sorted(named))}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check(sys.argv[1], Path(scratch))
