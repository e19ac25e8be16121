"""One measurement beside its peer's, and the table that they are printed in."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

HEADER = (
    "| What | Docket | Peer | Peer's figure | Ratio | Target | |\n|---|---|---|---|---|---|---|"
)


@dataclass(frozen=True)
class Figure:
    what: str
    unit: str
    ours: float
    peer: str
    theirs: float
    #: The target for ours divided by theirs. Less is better in every figure.
    ratio_max: float | None

    def row(self) -> str:
        ratio = f"{self.ours / self.theirs:.3g}" if self.theirs else "-"
        ours, theirs = (f"{rounded(it)} {self.unit}".strip() for it in (self.ours, self.theirs))
        cells = [self.what, ours, self.peer, theirs, ratio, "", ""]
        if self.ratio_max is not None:
            is_met = self.ours <= self.theirs * self.ratio_max
            cells[-2:] = f"≤ {self.ratio_max:.3g}", "met" if is_met else "**missed**"
        return f"| {' | '.join(cells)} |"


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def percentile(values: Sequence[float], share: float) -> float:
    """By nearest rank, so it is always a value that was measured."""
    return sorted(values)[math.ceil(len(values) * share) - 1]


class WrongResult(Exception):
    """A program did not do the work that it was timed for."""


def require(is_true: object, what: str) -> None:
    if not is_true:
        raise WrongResult(f"Expected {what}.")
