"""`depthid demo`."""

import secrets
import tempfile
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import typer

from depthid.cli.options import ModelOption
from depthid.cli.progress import show_progress
from depthid.cli.serve import HostOption, PortOption

if TYPE_CHECKING:
    from depthid.bundle.model import Bundle


def demo(host: HostOption = None, port: PortOption = None, model: ModelOption = None) -> None:
    """Run the whole service on a simulated home. It needs no sensor, and keeps nothing."""
    from depthid.cli.demo_home import ASSETS, furnish, read_index
    from depthid.cli.process import running
    from depthid.config import Settings, load_settings

    site = load_settings(flags={"api.host": host, "api.port": port, "model": model})
    # Simulated people must never reach a real site's database, Redis or MQTT broker.
    harmless = site.model_dump(include={"api", "model", "provider", "threads", "log"})
    token = site.token.get_secret_value() if site.token else secrets.token_urlsafe(24)
    index = read_index()
    sensors = {name: {"source": str(ASSETS / each.recording), "loop": True} for name, each in index.sensors.items()}
    with tempfile.TemporaryDirectory(prefix="depthid-demo-", ignore_cleanup_errors=True) as data:
        settings = Settings.model_validate(harmless | {"data": data, "token": token, "sensors": sensors})
        with running(settings) as process:
            sources = process.open_sensors()
            typer.echo(f"Enrolling {', '.join(index.people)}. The very first start takes longer.")
            enrol_demo_people(settings.data, process.bundle)
            furnish(settings.data, datetime.now().astimezone())
            address = process.start_api(simulated=True)
            process.start_identity()
            process.start_capture(sources)
            typer.echo("The home and its people are simulated, and its past week is made up.")
            typer.echo("Everything else is the real service. Ctrl-C stops it.")
            typer.echo(f"Dashboard: {address}/#token={quote(token, safe='')}")


def demo_scene() -> Path:
    from depthid.cli.demo_home import ASSETS, read_index

    return ASSETS / read_index().scene


def enrol_demo_people(data: Path, bundle: "Bundle") -> None:
    from depthid.cli.demo_home import ASSETS, read_index
    from depthid.people.enrolment.recordings import enrol_recordings
    from depthid.sources.recordings.recording import open_recording

    for name, files in read_index().people.items():
        enrol_recordings(data, bundle, name, [open_recording(ASSETS / file) for file in files], (), show_progress)
