"""`depthid evaluate`."""

from typing import Annotated

import typer

from depthid.cli.options import ConfigOption, JsonOption, ModelOption, ThreadsOption, with_recording_options
from depthid.cli.train import ChangesOption, DatasetOption, LayoutOption, ReportOption, WorkOption, all_changes, show
from depthid.sources.options import RecordingOptions


@with_recording_options
def evaluate(
    options: RecordingOptions,
    recipe: Annotated[
        str, typer.Argument(metavar="[RECIPE]", help="What to measure: a built-in recipe or a TOML file.")
    ] = "gallery",
    dataset: DatasetOption = None,
    layout: LayoutOption = None,
    model: ModelOption = None,
    changes: ChangesOption = None,
    report: ReportOption = None,
    work: WorkOption = None,
    threads: ThreadsOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure a bundle, or run one of the paper's experiments.

    By default the training recordings are enrolled and the test recordings identified, as the service would.
    """
    from depthid.config import load_settings
    from depthid_train import running
    from depthid_train.job import Job
    from depthid_train.recipes.loading import load_recipe

    settings = load_settings(config, {"model": model, "threads": threads})
    table = load_recipe(recipe, all_changes(layout, changes))
    with running.work_folder(work) as folder:
        job = Job(recipe, table, folder, dataset, settings.model, None, report, options, settings.threads)
        show(running.run(job, running.EVALUATIONS), as_json)
