"""Figures as people read them."""

import math

from biover.evaluation.summary import RATES, Estimate, Summary
from biover.evaluation.trials import SEED_COLUMN, Trials

#: Each figure's label, and what it means.
FIGURES = {
    "far": ("FAR", "Strangers accepted, per attempt"),
    "fmr": ("FMR", "Strangers accepted, of the attempts that were decided; the target is for this"),
    "frr": ("FRR", "Holders not accepted, per attempt; failures and inconclusives count"),
    "fte": ("FTE", "References that gave no template"),
    "fta": ("FTA", "Probes in which no face was acquired"),
    "eer": ("EER", "Where FAR and FRR are equal; failures count"),
    "eer_scored": ("EER of scores", "The same with failures left out, as most tools give it"),
    **{
        f"frr_at_far_{far:g}": (
            f"FRR at FAR {100 * far:g}%",
            f"Holders missed when 1 stranger in {1 / far:,.0f} passes",
        )
        for far in RATES
    },
    "cllr": ("Cllr", "The cost of the likelihood ratios in bits: 0 is perfect, 1 is useless"),
    "min_cllr": ("Minimum Cllr", "The same, had they been calibrated perfectly for this list"),
}
UNSUPPORTED = "too few comparisons to place that threshold"
_DAMAGE = {
    "cctv": "shrinking, blur, changed light and colour, noise and JPEG",
    "motion": "motion blur",
    "interlace": "interlacing",
    "night": "night-time grey",
    "h264": "H.264",
}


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


def change(name: str, number: float) -> str:
    """A difference with its sign: in bits for Cllr, and otherwise in percentage points."""
    sign = "+" if number > 0 else "-" if number < 0 else ""
    return sign + value(name, abs(number)).removesuffix("%")


def change_interval(name: str, estimate: Estimate) -> str:
    return (
        "" if math.isnan(estimate.low) else f"{change(name, estimate.low)} to {change(name, estimate.high)}"
    )


def points(name: str, estimate: Estimate) -> str:
    within = change_interval(name, estimate)
    return change(name, estimate.value) + (f" ({within})" if within else "")


def simulation(trials: Trials) -> str:
    """What was done to a list's simulated probes."""
    kinds = [
        ", then ".join(_DAMAGE.get(step, repr(step)) for step in mark.split("+")) for mark in trials.damage
    ]
    text = f"The probes' damage is {'; or '.join(kinds)}."
    if seeds := trials.values(SEED_COLUMN):  # so `simulate` made the list, and set the sizes
        text += f" Faces are {', '.join(trials.values('size'))} px high, from seed {', '.join(seeds)}."
    return text
