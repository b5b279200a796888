"""`python -m benchmarks.service.against CHECKOUT`: the whole service beside another version of it, on the same frames.

Needs the train and dev extras, and redis-server. The rooms are simulated. Run it on idle cores.
"""

import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.service.load import ALL_IN_S, HEADING, Load, measure, print_row, render_films
from benchmarks.service.site import CHECKOUT, Site

SENSORS = 4


def compare(
    checkout: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="As from `git worktree add`.")],
    seconds: Annotated[float, typer.Option(min=1, help="For each row.")] = 20,
    films: Annotated[Path | None, typer.Option(help="Keeps the rendered frames, to use them again.")] = None,
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        busy, empty = render_films(films or Path(scratch))
        theirs, ours = (_costs(each.resolve(), busy, empty, seconds) for each in (checkout, CHECKOUT))
    for name, load in ours.items():
        print(f"{name}: {load.ms_a_frame / theirs[name].ms_a_frame:.2f} of the other version's CPU")


def _costs(checkout: Path, busy: Path, empty: Path, seconds: float) -> dict[str, Load]:
    print(f"{checkout}\n{HEADING}")
    loads = {}
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        site = Site(Path(folder), stack, checkout)

        def take(name: str, captures: list) -> None:
            loads[name] = measure(site, captures, 1, seconds)
            print_row(site, len(captures), loads[name])

        with site.film("room0", empty) as capture:
            time.sleep(5)  # to learn the room
            take("An empty room", [capture])
        captures = [stack.enter_context(site.film(f"room{number}", busy)) for number in range(SENSORS)]
        time.sleep(ALL_IN_S)
        take("Four busy sensors", captures)
        for number in range(SENSORS):
            site.draw_zones(f"room{number}")
        take("The same with 32 zones", captures)
    return loads


if __name__ == "__main__":
    typer.run(compare)
