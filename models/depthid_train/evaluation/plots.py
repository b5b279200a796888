"""The figures. They are drawn without pyplot, so they need no display."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from depthid_train.datasets.clips import Dataset
from depthid_train.evaluation.metrics import Estimate, Values

ATTENTION_CLIPS, ATTENTION_FRAMES = 3, 12


def _figure(title: str, size_inches: tuple[float, float] = (6.4, 4.2)) -> Figure:
    figure = Figure(figsize=size_inches, dpi=110, layout="constrained")
    figure.suptitle(textwrap.fill(title, int(size_inches[0] * 11)), fontsize="medium", parse_math=False)
    return figure


def _band(axes: Axes, points: Mapping[float, Estimate], label: str) -> None:
    (line,) = axes.plot(list(points), [point.value for point in points.values()], marker="o", label=label)
    lows, highs = [point.low for point in points.values()], [point.high for point in points.values()]
    axes.fill_between(list(points), lows, highs, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.grid(alpha=0.3)


def draw_cmc(curves: Mapping[str, Sequence[float]], title: str, path: Path) -> None:
    figure = _figure(title)
    axes = figure.subplots()
    for name, curve in curves.items():
        axes.plot(range(1, len(curve) + 1), curve, marker=".", label=name)
    axes.set(xlabel="Rank", ylabel="Identified (%)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(path)


def draw_open_set(rates: Mapping[float, Estimate], title: str, path: Path) -> None:
    """`rates` is DIR by false-alarm rate, both in percent."""
    figure = _figure(title)
    axes = figure.subplots()
    _band(axes, rates, "DIR")
    axes.set(xscale="log", xlabel="Strangers named (%)", ylabel="Enrolled people named rightly (%)", ylim=(0, 102))
    axes.set_xticks(list(rates), [f"{rate:g}" for rate in rates])
    figure.savefig(path)


def draw_sweep(
    panels: Mapping[str, Mapping[str, Mapping[float, Estimate]]], scratch: Estimate, title: str, path: Path
) -> None:
    """The paper's figure 5. `panels` is top-1 by the bottom's treatment, then by method, then by number of stages."""
    figure = _figure(title, (9.6, 4.2))
    for axes, (treatment, methods) in zip(figure.subplots(1, len(panels), sharey=True), panels.items(), strict=True):
        for method, points in methods.items():
            _band(axes, points, method)
        axes.axhline(scratch.value, color="grey", linestyle="--", label="from scratch")
        axes.set(xlabel=f"Bottom stages that are {treatment}", ylabel="Single-shot top-1 (%)")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.label_outer()
    figure.axes[0].legend()
    figure.savefig(path)


def draw_attention(dataset: Dataset, attention: Values, path: Path) -> None:
    """The paper's figure 6: test clips, evenly spaced and not picked, with each frame's Bernoulli parameter."""
    clips = [clip for clip in dataset.test if clip.rows.size]
    starts = np.cumsum([0, *(len(clip.rows) for clip in clips)])
    shown = np.unique(np.linspace(0, len(clips) - 1, ATTENTION_CLIPS).astype(int))
    legend = "; red marks a spoiled frame" if dataset.spoiled.any() else ""
    figure = _figure(f"RTA weights. {dataset.conditions['data']}{legend}", (9.6, 0.5 + 2.1 * len(shown)))
    for row_of_axes, index in zip(figure.subplots(len(shown), ATTENTION_FRAMES, squeeze=False), shown, strict=True):
        for step, axes in enumerate(row_of_axes):
            axes.set_axis_off()
            if step < len(clips[index].rows):
                row = clips[index].rows[step]
                axes.imshow(dataset.images[row, -1], cmap="gray", vmin=0, vmax=255)
                axes.set_title(
                    f"{attention[starts[index] + step]:.2f}", color="red" if dataset.spoiled[row] else "black"
                )
    figure.savefig(path)
