"""Figures as people read them."""

import math

from biover.evaluation.summary import RATES, Estimate, Summary

#: Each figure's label, and what it means.
FIGURES = {
    "far": ("FAR", "Strangers accepted, per attempt"),
    "frr": ("FRR", "Holders not accepted, per attempt; failures and inconclusives count"),
    "fte": ("FTE", "References that gave no template"),
    "fta": ("FTA", "Probes in which no face was acquired"),
    "eer": ("EER", "Where false matches and false non-matches are equally common"),
    **{
        name: (f"FNMR at FMR {100 * fmr:g}%", f"Holders missed when 1 stranger in {1 / fmr:,.0f} passes")
        for name, fmr in RATES.items()
    },
    "cllr": ("Cllr", "The cost of the likelihood ratios in bits: 0 is perfect, 1 is useless"),
    "min_cllr": ("Minimum Cllr", "The same, had they been calibrated perfectly for this list"),
}
UNSUPPORTED = "too few comparisons to place that threshold"


def percent(rate: float) -> str:
    """Three digits from 10% up, and two below."""
    if math.isnan(rate):
        return "n/a"
    decimals = max(1, 1 - math.floor(math.log10(100 * rate))) if rate > 0 else 0
    return f"{100 * rate:.{0 if rate == 1 else decimals}f}%"


def figure_lines(summary: Summary) -> list[str]:
    """The figures as a table of plain text."""
    rows = [("", "", "95% interval", "")]
    for name, (label, _) in FIGURES.items():
        figure, caveat = summary.figures[name], "" if summary.supports(name) else UNSUPPORTED
        rows.append((label, value(name, figure.value), interval(name, figure), caveat))
    return ["  {:18}{:>8}  {:18}{}".format(*row).rstrip() for row in rows]


def value(name: str, number: float) -> str:
    return f"{number:.3f}" if name.endswith("cllr") and not math.isnan(number) else percent(number)


def interval(name: str, estimate: Estimate) -> str:
    if math.isnan(estimate.low):
        return ""
    return f"{value(name, estimate.low).removesuffix('%')} to {value(name, estimate.high)}"
