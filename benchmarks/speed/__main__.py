"""`python -m benchmarks.speed [--quick] [--recording FOLDER --intrinsics fx,fy,cx,cy]`

Needs the train extra and `pip install --no-deps torchreid`. Every figure is CPU time on one thread.
"""

import contextlib
import importlib.util
import io
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import torch
import typer

from benchmarks.speed.pipelines import Assembled, Depthid, DepthidOnEveryone, Paper, Pipeline, blob_finder
from depthid import cli
from depthid.bundle.model import Bundle
from depthid.cli.demo import enrol_demo_people
from depthid.domain.frame import Frame
from depthid.domain.identity import Gallery
from depthid.domain.observation import Patch
from depthid.people.gallery import load_named_gallery
from depthid_train.evaluation.report import Report
from depthid_train.simulator.bodies import BodyModel
from depthid_train.simulator.scenarios import Scenarios
from depthid_train.simulator.scenes import Truth

FPS = 30
CROWDS = (1, 6, 12)
WARM_UP_S = 12  # until the last of twelve has walked in
ROUND_FRAMES = 30  # the contestants take turns, so that a busy moment of the machine falls on all of them
A, A_ALL, B, C = "(a) depthid", "(a) on everyone", "(b) the paper", "(c) MOG2 + OSNet"


def benchmark(
    quick: Annotated[bool, typer.Option("--quick", help="Six people only, and fewer frames.")] = False,
    recording: Annotated[Path | None, typer.Option(exists=True, file_okay=False, help="PNGs of a real room.")] = None,
    intrinsics: Annotated[str | None, typer.Option(help="Of that recording.")] = None,
) -> None:
    """Time depthid beside the paper's network and an off-the-shelf pipeline."""
    if not importlib.util.find_spec("torchreid"):
        raise SystemExit("The rival's network is missing: pip install --no-deps torchreid")
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    bundle, rooms = Bundle(None, provider="cpu", threads=1), Scenarios(BodyModel())
    with tempfile.TemporaryDirectory() as data:
        enrol_demo_people(Path(data), bundle)
        gallery, _ = load_named_gallery(Path(data), bundle)
        races = {
            count: _race(rooms, count, 3 if quick else 15, bundle, gallery) for count in ((6,) if quick else CROWDS)
        }
        _report_ratios(races).show()
        _report_stages(races).show()
        if recording:
            options = ["--data", data, *(["--intrinsics", intrinsics] if intrinsics else [])]
            _report_real_room(recording, options, repeats=2 if quick else 7).show()


def _race(rooms: Scenarios, count: int, seconds: int, bundle: Bundle, gallery: Gallery) -> dict[str, Pipeline]:
    film = [(frame, _cut_out(frame, truth)) for frame, truth in rooms.walkers(count, WARM_UP_S + seconds).film(FPS)]
    pipelines = {A: Depthid(bundle, gallery), A_ALL: DepthidOnEveryone(bundle, gallery), B: Paper(), C: Assembled()}
    first = WARM_UP_S * FPS
    for pipeline in pipelines.values():
        for index, (frame, people) in enumerate(film[:first]):
            pipeline.feed(frame, people if index >= first - 2 else ())
        pipeline.reset()
    for start in range(first, len(film), ROUND_FRAMES):
        for name, pipeline in pipelines.items():
            # The paper's cost depends on the number of people alone, so a sample of the frames is enough.
            for frame, people in film[start : start + ROUND_FRAMES : 15 if name == B else 1]:
                pipeline.feed(frame, people)
    return pipelines


def _cut_out(frame: Frame, truth: Truth) -> list[Patch]:
    """Everyone of whom a tenth or more is in view."""
    patches = []
    for person in (person for person in truth.people if person.visible_share >= 0.1):
        left, top, right, bottom = person.box_xyxy_px
        box = np.s_[top:bottom, left:right]
        depth_mm = frame.depth_mm[box] * (truth.labels[box] == person.person)
        patches.append(Patch(frame.captured_at_s, depth_mm, (left, top), frame.intrinsics, truth.floor))
    return patches


def _report_ratios(races: dict[int, dict[str, Pipeline]]) -> Report:
    rows = []
    for count, pipelines in races.items():
        ms = {name: pipeline.ms_a_frame for name, pipeline in pipelines.items()}
        ratios = {"(b) / (a)": ms[B] / ms[A], "(c) / (a)": ms[C] / ms[A]}
        ratios |= {"(b) / (a) on everyone": ms[B] / ms[A_ALL], "(c) / (a) on everyone": ms[C] / ms[A_ALL]}
        figures = {"(a), frames a second": f"{1000 / ms[A]:.0f}"} | {name: f"{x:.1f}" for name, x in ratios.items()}
        rows.append({"People": str(count)} | figures)
    conditions = {"frames": "simulated, 512×424 at 30 a second, from a wall", "time": "CPU, one thread"}
    return Report("How many times faster depthid is", conditions, rows, {})


def _report_stages(races: dict[int, dict[str, Pipeline]]) -> Report:
    rows = [
        {"People": str(count), "Pipeline": name, "Embedded a frame": f"{pipeline.embedded / pipeline.frames:.1f}"}
        | {"In all": f"{pipeline.ms_a_frame:.2f}"}
        | {stage: f"{1000 * seconds / pipeline.frames:.2f}" for stage, seconds in pipeline.seconds.items()}
        for count, pipelines in races.items()
        for name, pipeline in pipelines.items()
    ]
    return Report("Milliseconds a frame", {}, rows, {})


def _report_real_room(recording: Path, options: list[str], repeats: int) -> Report:
    files = sorted(recording.glob("*.png"))

    def identify() -> None:
        _depthid("identify", str(recording), "--json", "--threads", "1", "--fps", str(FPS), *options)

    def decode() -> None:
        for file in files:
            cv2.imread(str(file), cv2.IMREAD_UNCHANGED)

    def find_blobs() -> None:
        find = blob_finder()
        for file in files:
            find(cv2.imread(str(file), cv2.IMREAD_UNCHANGED))

    jobs = {"depthid identify": identify, "PNG, MOG2 and components": find_blobs, "PNG alone": decode}
    rounds = [[_cpu_s(job) for job in jobs.values()] for _ in range(repeats + 1)]
    ms = 1000 * np.median(rounds[1:], axis=0) / len(files)
    rows = [{"Pipeline": name, "ms a frame": f"{x:.2f}"} for name, x in zip(jobs, ms, strict=True)]
    conditions = {"frames": f"{len(files)}, played as {FPS} a second", "left out": "starting Python and its imports"}
    return Report("A real room", conditions, rows, {}, [f"depthid takes {ms[0] / ms[1]:.2f} of the second."])


def _cpu_s(job: Callable[[], None]) -> float:
    started_s = time.process_time()
    job()
    return time.process_time() - started_s


def _depthid(*arguments: str) -> None:
    output = io.StringIO()
    try:
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            cli.main(list(arguments))
    except SystemExit as ending:
        if ending.code:
            raise SystemExit(output.getvalue()) from None


if __name__ == "__main__":
    typer.run(benchmark)
