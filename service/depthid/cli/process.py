"""One running process, made of any of the three parts. Each part imports only what it needs, to save memory."""

import ctypes
import gc
import platform
import signal
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import TYPE_CHECKING

import structlog
from prometheus_client import disable_created_metrics

from depthid.bundle.model import Bundle
from depthid.cli.logs import configure_logs
from depthid.cli.wiring import listen, open_bus, open_hub
from depthid.config import Settings
from depthid.metrics import Metrics
from depthid.workers.metered_bus import MeteredBus
from depthid.workers.supervisor import Supervisor

if TYPE_CHECKING:
    from depthid.sources.live.source import LiveSource

log = structlog.get_logger()


class Process:
    def __init__(self, settings: Settings, stack: ExitStack) -> None:
        self._settings, self._stack = settings, stack
        self._metrics = Metrics()
        self.bundle = Bundle(settings.model, provider=settings.provider, threads=settings.threads)
        self._bus = stack.enter_context(closing(MeteredBus(open_bus(settings), self._metrics)))
        self.supervisor = Supervisor()

    def open_sensors(self) -> dict[str, "LiveSource"]:
        """Apart from `start_capture`, so that a bad recording is refused before anything else has started."""
        from depthid.cli.sensors import open_sensor
        from depthid.sources.live.playback import Playback

        sensors = self._settings.sensors
        sources = {name: self._stack.enter_context(closing(open_sensor(sensor))) for name, sensor in sensors.items()}
        recordings = [source for source in sources.values() if isinstance(source, Playback)]
        for recording in recordings[1:]:
            recording.keep_time_with(recordings[0])
        return sources

    def start_capture(self, sources: Mapping[str, "LiveSource"]) -> None:
        from depthid.cli.sensors import observer_options
        from depthid.vision.warm_up import warm_up
        from depthid.workers.capture import CaptureWorker
        from depthid.workers.control import ControlFollower

        self._show_model("capture", self.bundle.provider)
        control = ControlFollower(self._bus)
        self.supervisor.start("control", control)
        for name, source in sources.items():
            options = observer_options(self._settings.sensors[name])
            warm_up(self.bundle, options)
            worker = CaptureWorker(
                name, source, options, bundle=self.bundle, bus=self._bus, control=control, metrics=self._metrics
            )
            self.supervisor.start(f"capture {name}", worker)

    def start_identity(self) -> None:
        from depthid.bundle.runtime import CPU
        from depthid.recognition.visitors import Visitors
        from depthid.workers.identity import IdentityWorker

        wanted = self._settings.identity
        visitors = Visitors(self.bundle.manifest, wanted.visitor_lifetime_s) if wanted.visitors else None
        self._show_model("identity", CPU)
        worker = IdentityWorker(self.bundle, self._bus, self._metrics, wanted.sensors, visitors)
        self.supervisor.start("identity", worker)

    def start_api(self, *, simulated: bool = False) -> str:
        """Returns its address."""
        from depthid.api.app import create_app
        from depthid.cli.http_server import serving_api

        api = self._settings.api
        listener = self._stack.enter_context(listen(api.host, api.port, "--host and --port"))
        self._show_model("api", self.bundle.provider)
        app = create_app(open_hub(self._settings, self._bus, self.bundle, self._metrics), simulated=simulated)
        address = self._stack.enter_context(serving_api(app, listener, api, self.supervisor.failed))
        log.info("listening", url=address, data=str(self._settings.data))
        return address

    def start_health(self) -> None:
        from depthid.workers.health import serving_health

        wanted = self._settings.metrics
        if wanted.port is not None:
            listener = listen(wanted.host, wanted.port, "--metrics-port")
            self._stack.enter_context(serving_health(listener, self._metrics.registry, self.supervisor.stuck))

    def _show_model(self, part: str, provider: str) -> None:
        log.info(f"starting {part}", bundle=self.bundle.id, provider=provider)
        self._metrics.model.labels(part).info({"bundle": self.bundle.id, "provider": provider})


def _settle_memory() -> None:
    gc.freeze()  # a full collection that walks every imported module would hold up several frames
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)  # or it keeps what loading the model and the kernels has freed


@contextmanager
def running(settings: Settings) -> Iterator[Process]:
    """Start parts in the block. They then run until SIGTERM or Ctrl-C, or until one fails, which exits 1."""
    configure_logs(settings.log)
    disable_created_metrics()  # type: ignore[no-untyped-call]
    for number in (signal.SIGTERM, signal.SIGINT):  # a script's background job starts with SIGINT ignored
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        process = Process(settings, stack)
        try:
            yield process
            _settle_memory()
            process.supervisor.wait_for_failure()
            raise SystemExit(1)
        finally:
            process.supervisor.stop()
    log.info("stopped")
