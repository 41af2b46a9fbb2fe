"""How much of the scorer's own score the normalised one keeps."""

from collections.abc import Sequence

import numpy as np

from biover import Floats, ScoreBlock

SHARES = (1.0, 0.5, 0.0)  # of the score; the rest is the cosine in the cohort's space
TRIAL_FMR = 0.002
DISCOUNT = 1.15  # means of several people understate how crowded the most crowded parts are, such as infants'


def fit_mix(blocks: Sequence[ScoreBlock], terms: Sequence[tuple[Floats, Floats]]) -> Floats:
    """The weights of the score, the cosine and the discount, and an offset.

    It takes the share that accepts the most holders or, with no holders to try, the score alone. The result
    is put on the scorer's own scale, so that a calibration of plain scores still means much the same.
    """
    stacks = [
        np.stack([block.scores, cosine, -discount])
        for block, (cosine, discount) in zip(blocks, terms, strict=True)
    ]
    strangers = np.hstack([stack[:, block.non_mated] for stack, block in zip(stacks, blocks, strict=True)])
    holders = np.hstack([stack[:, block.mated] for stack, block in zip(stacks, blocks, strict=True)])
    scale = strangers[0].std() / strangers[1].std()
    mixes = [np.array([share, (1 - share) * scale, DISCOUNT * scale]) for share in SHARES]

    def accepted(mix: Floats) -> int:
        return int(np.sum(mix @ holders > np.quantile(mix @ strangers, 1 - TRIAL_FMR)))

    best = max(mixes, key=accepted)
    return np.append(best, np.median(strangers[0]) - np.median(best @ strangers))
