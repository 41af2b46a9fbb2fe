"""The report's figures, each as an SVG data URI."""

import io
import warnings
from collections.abc import Callable, Iterable, Mapping
from itertools import cycle
from statistics import NormalDist
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator
from numpy.typing import ArrayLike

from biover.evaluation.comparisons import Comparisons, in_order
from biover.evaluation.evaluating import Breakdown, Evaluation
from biover.evaluation.metrics import error_rates
from biover.evaluation.summary import Estimate, Summary
from biover.rendering.pages import data_uri
from biover.types.faces import Floats

#: Okabe and Ito's palette, which holds up under colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
MATED, NON_MATED = COLOURS[:2]
_LINES = ("solid", "dashed", "dotted", "dashdot")

_STYLE: dict[Any, object] = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a9099",
    "grid.color": "#e6e8eb",
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",  # text stays text, which is quicker to write and can be searched
    "svg.hashsalt": "biover",
    "text.parse_math": False,  # names come from users
}
_PERCENT = FuncFormatter(lambda share, _: f"{100 * share:g}")
_DET_TICKS = (1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95)


def picture(draw: Callable[..., None], *data: object, simulated: bool, fit: bool = False) -> str:
    """`fit` suits the margins to labels of any length, at the cost of drawing twice."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text, in any script
        figure = Figure((4.6, 3), layout="constrained" if fit else None)
        margins = {"left": 0.135, "right": 0.975, "bottom": 0.16, "top": 0.92}
        axes = figure.subplots(gridspec_kw=None if fit else margins)
        draw(axes, *data)
        if simulated:  # so that the label travels with a copied picture
            axes.set_title("simulated probes", loc="right", fontsize=8, color="#666", y=1, pad=3)
        file = io.BytesIO()
        figure.savefig(file, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return data_uri("image/svg+xml", file.getvalue())


def line_key(systems: Iterable[str]) -> str:
    """Which system has which kind of line in `det`."""
    return "; ".join(f"{line.capitalize()}: {name}" for name, line in zip(systems, cycle(_LINES))) + "."


def det(axes: Axes, summaries: Mapping[str, Summary], *others: Mapping[str, Summary]) -> None:
    """A curve for each summary, and a dot at its working point. Other systems' have other kinds of line."""
    most = {
        side: max(1, *(summary.counts[side] for summary in summaries.values()))
        for side in ("non_mated", "mated")
    }
    left, bottom = np.clip(1 / most["non_mated"], 1e-6, 1e-3), np.clip(0.5 / most["mated"], 1e-4, 0.01)
    lowest, highest = (left, bottom), (0.8, 0.99)
    for system, line in zip((summaries, *others), cycle(_LINES)):
        for summary, colour in zip(system.values(), cycle(COLOURS)):
            rates = np.column_stack(summary.det)[: np.count_nonzero(summary.det[0] > left) + 1]
            axes.plot(*_probit(rates.clip(lowest, 0.999)).T, color=colour, linestyle=line, zorder=3)
            x, y = _probit(np.clip([summary.figures[name].value for name in ("far", "frr")], lowest, highest))
            face, edge = (colour, "white") if system is summaries else ("white", colour)
            axes.scatter(x, y, s=28, color=face, edgecolors=edge, zorder=4, clip_on=False)
    _legend(axes, list(summaries), loc="upper right")
    for axis in axes.xaxis, axes.yaxis:
        axis.set_ticks(_probit(_DET_TICKS), [f"{100 * rate:g}" for rate in _DET_TICKS])
    across, up = _probit([lowest, highest]).T
    axes.set(xlim=across, ylim=up, xlabel="FAR (%)", ylabel="FRR (%)")


def histograms(axes: Axes, table: Comparisons) -> None:
    mated, scored = table.mated, ~np.isnan(table.score)
    sides = {"Non-mated": table.score.T[(scored & ~mated).T], "Mated": table.score[scored & mated]}
    if spans := [
        np.quantile(side[:: len(side) // 100_000 + 1], [0.001, 0.999]) for side in sides.values() if len(side)
    ]:
        low, high = np.min(spans), np.max(spans)
        margin = 0.02 * (high - low) + 1e-6 * (1 + abs(high))
        edges = np.linspace(low - margin, high + margin, 51)
        for (name, side), colour in zip(sides.items(), (NON_MATED, MATED), strict=True):
            counts = np.histogram(side.clip(edges[0], edges[-1], out=side), 50, (edges[0], edges[-1]))[0]
            axes.stairs(
                100 * counts / max(len(side), 1), edges, fill=True, alpha=0.6, color=colour, label=name
            )
        axes.legend()
    axes.set(xlabel="Score", ylabel="Share of comparisons (%)")


def tippett(axes: Axes, tables: Mapping[str, Comparisons]) -> None:
    """For each system, the mated ratios at or below each value, and the non-mated ones at or above it."""
    curves = {}
    for name, table in tables.items():
        mated, weighed = table.mated, ~np.isnan(table.log10_lr)
        sides = in_order(table.log10_lr, weighed & ~mated), in_order(table.log10_lr, weighed & mated)
        ends = [end for side in sides for end in (*side[:1], *side[-1:])] or [0]
        at = np.linspace(min(ends) - 0.3, max(ends) + 0.3, 300)
        curves[name] = at, *error_rates(*sides, at)
    for (at, _, below), colour in zip(curves.values(), cycle(COLOURS)):
        axes.plot(at, 100 * below, color=colour)
    for (at, above, _), colour in zip(curves.values(), cycle(COLOURS)):
        axes.plot(at, 100 * above, color=colour, linestyle="dashed")
    _legend(axes, list(tables), loc="center right")
    axes.axvline(0, color="#8a9099", linewidth=0.8)
    axes.set(xlabel="log10 likelihood ratio", ylabel="Share of comparisons (%)", ylim=(-1, 101))


def reliability(axes: Axes, tables: Mapping[str, Comparisons]) -> None:
    """The share of strangers who were given a stated FMR or less, against that rate."""
    lowest = 0.01
    for table, colour in zip(tables.values(), cycle(COLOURS)):
        stated = in_order(table.fmr, table.decided & ~table.mated)
        rates = np.geomspace(stated[0], 1, 60) if len(stated) else stated
        seen = stated.searchsorted(rates, side="right") / max(len(stated), 1)
        axes.plot(rates, seen, color=colour)
        lowest = min(lowest, rates.min(initial=1), seen.min(initial=1))
    _legend(axes, list(tables), loc="upper left")
    axes.plot([lowest / 2, 1], [lowest / 2, 1], color="#8a9099", linewidth=0.8, linestyle="--")
    axes.set(xscale="log", yscale="log", xlim=(lowest / 2, 1), ylim=(lowest / 2, 1))
    for axis in axes.xaxis, axes.yaxis:
        axis.set(major_formatter=_PERCENT, minor_locator=NullLocator())
    axes.set(xlabel="Stated FMR (%)", ylabel="Strangers at or below it (%)")


def eer_by_yaw(axes: Axes, evaluations: Mapping[str, Evaluation]) -> None:
    for evaluation, colour, offset in zip(
        evaluations.values(), cycle(COLOURS), _offsets(len(evaluations), 3)
    ):
        eers = evaluation.eer_by_yaw()
        value, low, high = _columns(eers.values())
        places = np.array(list(eers)) + offset
        axes.plot(places, 100 * value, color=colour, marker="o", markersize=4, clip_on=False)
        axes.vlines(places, 100 * low, 100 * high, color=colour, alpha=0.35, linewidth=3)
        axes.set(
            xlabel=f"{evaluation.yaws.column.capitalize()} (degrees)",
            xticks=list(eers)[:: len(eers) // 10 + 1],
        )
    _legend(axes, list(evaluations), loc="upper center")
    axes.set(ylabel="EER (%)", ylim=(0, None))


def strangers_by_group(axes: Axes, breakdowns: Mapping[str, Breakdown], target: float) -> None:
    """The FMR in each group, with its interval, against the target."""
    for breakdown, colour, offset in zip(breakdowns.values(), cycle(COLOURS), _offsets(len(breakdowns), 0.6)):
        value, low, high = _columns(group.figures["fmr"] for group in breakdown.groups.values())
        places = np.arange(len(value)) + offset
        axes.plot(value, places, "o", color=colour, markersize=5, clip_on=False)
        axes.hlines(places, low, high, color=colour, alpha=0.35, linewidth=3)
        axes.set_yticks(range(len(value)), map(_shortened, breakdown.groups))
        axes.set_ylim(len(value) - 0.5, -0.5)
    if len(breakdowns) > 1:
        _legend(axes, list(breakdowns), loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)
    axes.axvline(target, color="#1c2128", linewidth=0.8, linestyle="--")
    axes.set_xscale("symlog", linthresh=target / 10, linscale=0.3)
    axes.xaxis.set(major_formatter=_PERCENT, minor_locator=NullLocator())
    axes.set(xlabel="FMR (%)", xlim=(0, min(max(axes.get_xlim()[1] * 1.5, 12 * target), 1)))


@np.errstate(invalid="ignore")  # a rate over no comparisons is NaN
def _probit(rates: ArrayLike) -> Floats:
    return np.asarray(np.vectorize(NormalDist().inv_cdf, [float])(rates))


def _columns(estimates: Iterable[Estimate]) -> Floats:
    """The values, the lows and the highs."""
    return np.reshape([(estimate.value, estimate.low, estimate.high) for estimate in estimates], (-1, 3)).T


def _offsets(count: int, width: float) -> Floats:
    """Shifts that set several systems' bars side by side."""
    return width * ((np.arange(count) + 0.5) / count - 0.5)


def _shortened(name: str) -> str:
    name = "".join(filter(str.isprintable, name))  # XML can't hold a control character
    return name if len(name) <= 20 else f"{name[:19]}…"


def _legend(axes: Axes, names: list[str], **placing: Any) -> None:
    axes.legend(list(axes.lines)[: len(names)], list(map(_shortened, names)), fontsize=8, **placing)
