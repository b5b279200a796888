"""`depthid train`, and what it shares with `depthid evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from depthid.cli.options import JsonOption, with_recording_options
from depthid.sources.options import RecordingOptions

if TYPE_CHECKING:
    from depthid_train.evaluation.report import Report

DatasetOption = Annotated[
    Path | None, typer.Option("--dataset", metavar="DIR", help="By default {train,test}/<person>/<recording>.")
]
LayoutOption = Annotated[
    str | None,
    typer.Option(
        "--layout",
        metavar="NAME",
        help="generic, biwi, dpi-t, iit-pavis, tum-gaid, utd-mhad or simulated-walks.",
    ),
]
ChangesOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change the recipe, as in frames.epochs=5.")
]
ReportOption = Annotated[Path | None, typer.Option("--report", metavar="DIR", help="Write the JSON and plots here.")]
WorkOption = Annotated[
    Path | None, typer.Option("--work", metavar="DIR", help="Keep caches and checkpoints here, to use them again.")
]


def all_changes(layout: str | None, changes: list[str] | None) -> list[str]:
    return [*([f"data.layout={layout}"] if layout else []), *(changes or [])]


def show(report: "Report | None", as_json: bool) -> None:
    if report and as_json:
        typer.echo(report.to_json().decode())
    elif report:
        report.show()


@with_recording_options
def train(
    recipe: Annotated[
        str, typer.Argument(metavar="RECIPE", help="A built-in one, such as finetune or paper, or a TOML file.")
    ],
    out: Annotated[Path, typer.Option("--out", metavar="BUNDLE", help="The folder to write.")],
    options: RecordingOptions,
    dataset: DatasetOption = None,
    layout: LayoutOption = None,
    model: Annotated[
        Path | None, typer.Option("--model", metavar="BUNDLE", help="What to fine-tune, instead of the built-in one.")
    ] = None,
    changes: ChangesOption = None,
    report: ReportOption = None,
    work: WorkOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train a model bundle from a recipe. After a kill, the same command carries on."""
    from depthid_train import running
    from depthid_train.job import Job
    from depthid_train.recipes.loading import load_recipe

    table = load_recipe(recipe, all_changes(layout, changes))
    running.check_destination(out)
    with running.work_folder(work, out) as folder:
        show(running.run(Job(recipe, table, folder, dataset, model, out, report, options), running.TRAINERS), as_json)
    if running.is_first_process():
        typer.echo(f"Wrote {out}", err=True)
