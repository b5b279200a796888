import subprocess
import sys

import pytest

from depthid.cli import COMMANDS
from tests.sources.samples import depthid, room, save_frames


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "depthid.cli", *map(str, arguments)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name):
    result = depthid(name, "--help")
    assert result.status == 0
    assert result.out.startswith(f"Usage: depthid {name}")
    assert "--" in result.out.replace("--help", "") or "Commands:" in result.out  # itself, not its line in the list


def test_the_list_of_commands_is_not_cut_short():
    listed = " ".join(depthid("--help").out.split())
    for name in COMMANDS:
        summary = " ".join(depthid(name, "--help").out.split("\n\n")[1].split())
        assert f"{name} {summary.split('. ')[0].rstrip('.')}." in listed


def test_a_command_runs_after_a_double_dash(tmp_path):
    assert depthid("--", "inspect", tmp_path / "missing.png").status == 2


def test_help_imports_nothing_heavy():
    modules = imported_by("--help")
    assert "typer" in modules
    assert not modules & {"numpy", "pydantic", "fastapi", "rich", "torch"}


def test_pictures_are_read_without_scipy_or_h5py(tmp_path):
    modules = imported_by("inspect", save_frames(tmp_path, room()))
    assert "cv2" in modules
    assert not modules & {"scipy", "h5py"}


def test_version():
    assert depthid("--version").out.split()[0] == "depthid"
