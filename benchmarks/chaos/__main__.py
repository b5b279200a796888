"""`python -m benchmarks.chaos [--kills N] [--ledger FILE]`: exits 1 if a kill loses, doubles or invents anything.

With a ledger, each sitting adds to the last and takes a new seed. The people are simple figures and the model is the
tests' stand-in, so this tries the service and not recognition. Needs the dev extra and redis-server.
"""

import json
import random
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.chaos.blows import VICTIMS, Blows
from benchmarks.chaos.reckoning import reckon
from benchmarks.chaos.rig import ChaosRig


def sit(folder: Path, kills: int, seed: int) -> dict:
    rng, killed = random.Random(seed), Counter[str]()
    with ExitStack() as stack:
        rig = ChaosRig(folder, stack)
        blows, turns = Blows(rig, rng), list[str]()
        while killed.total() < kills:
            turns = turns or rng.sample(VICTIMS, len(VICTIMS))
            if blows.strike(turns[-1]):
                killed[turns.pop()] += 1
        blows.strike("api")  # the next start, for whatever the last kills have left
        checked, faults = reckon(rig, blows)
    return {"seed": seed, "kills": killed, "checked": checked, "faults": faults, "recoveries_s": blows.recoveries_s}


def chaos(
    kills: Annotated[int, typer.Option(min=1)] = 1000,
    seed: int = 0,
    ledger: Annotated[Path | None, typer.Option(help="A file with a JSON line for each sitting.")] = None,
) -> None:
    sittings = list(map(json.loads, ledger.read_text().splitlines())) if ledger and ledger.exists() else []
    with tempfile.TemporaryDirectory() as folder:
        sittings.append(sit(Path(folder), kills, seed + len(sittings)))
    if ledger:
        ledger.write_text("".join(f"{json.dumps(each)}\n" for each in sittings))
    for key in ("kills", "checked"):
        totals = sum((Counter(each[key]) for each in sittings), Counter())
        print(f"{key}: {totals.total()} ({', '.join(f'{name} {count}' for name, count in sorted(totals.items()))})")
    median_s, late_s = np.percentile([time_s for each in sittings for time_s in each["recoveries_s"]], [50, 95])
    print(f"names back, once the process answers: median {median_s:.1f} s, 95th percentile {late_s:.1f} s")
    faults = [f"seed {each['seed']}: {fault}" for each in sittings for fault in each["faults"]]
    print("\n".join(faults) or "no faults")
    raise typer.Exit(int(bool(faults)))


if __name__ == "__main__":
    typer.run(chaos)
