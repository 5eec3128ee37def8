"""The rule that turns a claim's effects, seed by seed, into a verdict."""

from dataclasses import dataclass

import numpy as np

from benchmark.config.cells import MAX_SEEDS
from benchmark.report.analysis.statistics import interval

HOLDS, CONTRADICTED, NO_DIFFERENCE, INCONCLUSIVE, NOT_TESTABLE, NOT_RUN = VERDICTS = (
    "holds",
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

    def closest(self) -> tuple[int, tuple[float, float, float]]:
        """The comparison whose rival comes closest or wins, and its mean and interval.

        The interval is the corrected one where the question is whether that rival wins.
        """
        if not self.is_usable:
            return 0, interval(self.effects[:, 0])
        means, verdict = self.effects.mean(axis=0), self.verdict()
        shortfall = np.maximum(self.least - means, means - self.most)
        if verdict == CONTRADICTED:
            shortfall[~self.contradicting()] = -np.inf
        index = int(shortfall.argmax())
        is_corrected = shortfall[index] > 0 and verdict != NO_DIFFERENCE
        return index, interval(self.effects[:, index], len(means) if is_corrected else 1)

    def seeds_needed(self) -> int | None:
        """The fewest seeds that would probably give a verdict, if a table can have that many."""
        counts = range(len(self.effects) + 1, MAX_SEEDS + 1) if self.is_usable else []
        return next((count for count in counts if self.verdict(count) != INCONCLUSIVE), None)
