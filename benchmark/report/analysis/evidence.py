"""The rule that turns a claim's effects, seed by seed, into a verdict."""

from dataclasses import dataclass

import numpy as np

from benchmark.config.cells import MAX_SEEDS
from benchmark.report.analysis.statistics import LEVEL, interval

HOLDS, EXCEEDED, CONTRADICTED, NO_DIFFERENCE, INCONCLUSIVE, NOT_TESTABLE, NOT_RUN = VERDICTS = (
    "holds",
    "exceeded",
    "contradicted",
    "no difference",
    "inconclusive",
    "not testable",
    "not run",
)


@dataclass(frozen=True)
class Evidence:
    """A claim's effects (seeds, comparisons), and the range in which it says that each lies.

    One comparison is enough to contradict it, so those intervals get Bonferroni's correction.
    The other verdicts need every comparison, and such an intersection-union test needs none.
    """

    effects: np.ndarray
    least: float
    most: float
    in_margins: np.ndarray | None = None
    """The effects in units of the margin, if the claim is that one cell beats another."""

    @property
    def is_usable(self) -> bool:
        return len(self.effects) > 1 and bool(np.isfinite(self.effects).all())

    def verdict(self, planned: int | None = None) -> str:
        """The verdict of these seeds, or that to be expected of a planned number."""
        if not self.is_usable:
            return INCONCLUSIVE
        if self.contradicting(planned).any():
            return CONTRADICTED
        if (holding := self.holding(planned)).all():
            return HOLDS
        return NO_DIFFERENCE if (holding | self.negligible(planned)).all() else INCONCLUSIVE

    def holding(self, planned: int | None = None) -> np.ndarray:
        _, low, high = interval(self.effects, planned=planned)
        return (self.least < low) & (high < self.most)

    def contradicting(self, planned: int | None = None) -> np.ndarray:
        _, low, high = interval(self.effects, self.effects.shape[1], planned)
        return (high < self.least) | (self.most < low)

    def negligible(self, planned: int | None = None) -> np.ndarray:
        if self.in_margins is None:
            return np.zeros(self.effects.shape[1], bool)
        _, low, high = interval(self.in_margins, planned=planned)
        return (low > -1) & (high < 1)

    def deciding(self) -> tuple[int, float, tuple[float, float, float]]:
        """The comparison that decides the verdict, and its interval's level, mean and ends.

        Of several, it is that whose rival comes closest or wins. The interval is the corrected one
        where the question is whether that rival wins.
        """
        if not self.is_usable:
            return 0, 1 - LEVEL, interval(self.effects[:, 0])
        means, verdict = self.effects.mean(axis=0), self.verdict()
        shortfall = np.maximum(self.least - means, means - self.most)
        if verdict == CONTRADICTED:
            shortfall[~self.contradicting()] = -np.inf
        elif verdict != HOLDS:
            shortfall[self.holding() | (self.negligible() & (verdict == INCONCLUSIVE))] = -np.inf
        index = int(shortfall.argmax())
        count = len(means) if shortfall[index] > 0 and verdict != NO_DIFFERENCE else 1
        return index, 1 - LEVEL / count, interval(self.effects[:, index], count)

    def seeds_needed(self) -> int | None:
        """The fewest seeds that would probably give a verdict, if a table can have that many."""
        counts = range(len(self.effects) + 1, MAX_SEEDS + 1) if self.is_usable else []
        return next((count for count in counts if self.verdict(count) != INCONCLUSIVE), None)
