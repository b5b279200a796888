"""`depthid capture`, but with a film in place of a sensor."""

from pathlib import Path
from typing import Annotated

import typer

from benchmarks.service.film import load_film
from depthid.cli.process import running
from depthid.config import load_settings
from depthid.sources.live.playback import Playback


def main(
    _command: str, sensor: str, film: Path, metrics_port: Annotated[int, typer.Option()], paced: bool = True
) -> None:
    with running(load_settings(flags={"metrics.port": metrics_port, f"sensors.{sensor}": {}})) as process:
        process.start_capture({sensor: Playback(load_film(film), paced=paced)})
        process.start_health()


if __name__ == "__main__":
    typer.run(main)
