"""`python -m benchmarks.alerts kills` and `python -m benchmarks.alerts latency`

Both need the dev extra, and the first needs redis-server.
"""

import tempfile
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.alerts.kills import run_kills
from benchmarks.alerts.latency import measure_latencies_s

app = typer.Typer(add_completion=False)


@app.command()
def kills(times: Annotated[int, typer.Option(min=1)] = 100, seed: int = 0) -> None:
    """Kill the API and take the receiver down at random moments. Exits with 1 if an alert is lost or doubled."""
    with tempfile.TemporaryDirectory() as folder:
        outcome = run_kills(Path(folder), times, seed)
    for name, number in vars(outcome).items():
        print(f"{name.replace('_', ' '):<28}{number:>6}")
    raise typer.Exit(0 if outcome.is_sound else 1)


@app.command()
def latency(seconds: Annotated[int, typer.Option(min=10)] = 90) -> None:
    """Run the demo's simulated room through the whole service, to a webhook."""
    with tempfile.TemporaryDirectory() as folder:
        latencies_s = measure_latencies_s(Path(folder), seconds)
    print("rule        alerts  median ms  95% ms  most ms")
    for when, taken_s in sorted(latencies_s.items()):
        median, high, most = 1000 * np.percentile(taken_s, [50, 95, 100])
        print(f"{when:<10}{len(taken_s):>8}{median:>11.0f}{high:>8.0f}{most:>9.0f}")


if __name__ == "__main__":
    app()
