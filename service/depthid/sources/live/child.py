"""The driver's process, from both sides."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from multiprocessing.connection import Connection

from depthid.domain.errors import InputError
from depthid.domain.frame import Frame
from depthid.sources.live.drivers import DriverInfo
from depthid.sources.live.drivers.interface import Report, SensorError
from depthid.sources.options import SENSOR_KINDS, SensorOptions
from depthid.sources.orientation import Orientation

_STOP_S = 2.0


class DriverProcess:
    def __init__(self, driver: DriverInfo, options: SensorOptions, attempt: int) -> None:
        # Not a fork: the parent has threads, and CUDA does not survive one.
        context = multiprocessing.get_context("spawn")
        self._receiver, sender = context.Pipe(duplex=False)
        self._process = context.Process(
            target=_run, args=(sender, driver, options, attempt), name="driver", daemon=True
        )
        with sender:
            self._process.start()

    def reports(self) -> Iterator[Report | SensorError]:
        """Blocks for each report, and ends when the process does. An error is the driver's last word."""
        with self._receiver, contextlib.suppress(EOFError, OSError):
            while True:
                yield self._receiver.recv()

    def stop(self) -> int | None:
        """Let the driver close the sensor, kill it if it will not, and return its exit code."""
        for end in (self._process.terminate, self._process.kill):
            end()
            self._process.join(_STOP_S)
        return self._process.exitcode


def _run(sender: Connection, driver: DriverInfo, options: SensorOptions, attempt: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # A script's frames are read as a recording's are, which turns them.
    orientation = Orientation(options.frames.rotate_deg if options.source in SENSOR_KINDS else 0)
    with contextlib.suppress(BrokenPipeError):
        try:
            with contextlib.closing(driver.load().stream(options, attempt)) as run:
                for report in run:
                    sender.send(orientation.upright(report) if isinstance(report, Frame) else report)
        except (SensorError, InputError) as error:
            sender.send(SensorError(str(error)))
        except Exception as error:
            sender.send(SensorError(f"the driver failed: {type(error).__name__}: {error}"))


def _exit_with_parent() -> None:
    """An orphan would keep the sensor from the parent's successor."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
