"""The driver's process, from both sides."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from importlib.util import find_spec
from multiprocessing.connection import Connection

from depthid.domain.errors import InputError
from depthid.sources.live import freenect, sdk
from depthid.sources.live.messages import Failed, Report
from depthid.sources.options import Driver, KinectOptions

_PACKAGES: dict[Driver, str] = {"sdk": "kinect_next", "libfreenect2": "pylibfreenect2"}
_STOP_S = 2.0


def choose_driver(options: KinectOptions) -> Driver:
    installed = [name for name, package in _PACKAGES.items() if options.driver in ("auto", name) and find_spec(package)]
    # The SDK knows one sensor, and cannot choose it.
    usable = [name for name in installed if name != "sdk" or not options.serial]
    if usable:
        return usable[0]
    if installed:
        raise InputError("the Windows SDK cannot choose a Kinect by its serial; leave the serial out")
    if options.driver == "sdk" or (options.driver == "auto" and sys.platform == "win32"):
        raise InputError(
            'no Kinect driver; install the Kinect for Windows SDK 2.0, then `pip install "kinect-next>=3"`'
        )
    raise InputError("no Kinect driver: pylibfreenect2 is not installed; install libfreenect2, then run `make kinect`")


class DriverProcess:
    def __init__(self, options: KinectOptions, attempt: int) -> None:
        # Not a fork: the parent has threads, and CUDA does not survive one.
        context = multiprocessing.get_context("spawn")
        self._receiver, sender = context.Pipe(duplex=False)
        self._process = context.Process(target=_run, args=(sender, options, attempt), name="kinect", daemon=True)
        with sender:
            self._process.start()

    def reports(self) -> Iterator[Report]:
        """Blocks for each report, and ends when the process does."""
        with self._receiver, contextlib.suppress(EOFError, OSError):
            while True:
                yield self._receiver.recv()

    def stop(self) -> int | None:
        """Let the driver close the sensor, kill it if it will not, and return its exit code."""
        for end in (self._process.terminate, self._process.kill):
            end()
            self._process.join(_STOP_S)
        return self._process.exitcode


def _run(sender: Connection, options: KinectOptions, attempt: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with contextlib.suppress(BrokenPipeError):
        try:
            with contextlib.closing(
                sdk.stream() if options.driver == "sdk" else freenect.stream(options, attempt)
            ) as run:
                for report in run:
                    sender.send(report)
        except Exception as error:
            sender.send(Failed(f"the driver failed: {error}"))


def _exit_with_parent() -> None:
    """An orphan would keep the sensor from the parent's successor."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
