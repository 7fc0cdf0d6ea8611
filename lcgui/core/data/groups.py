"""Groups of samples that every split keeps on one side."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lcgui.core.base.words import counted

_MOST_NUMBER, _PERIODS = 50_000_000, 20


@dataclass(frozen=True, eq=False)
class Groups:
    numbers: np.ndarray
    """(samples,) each sample's group. Samples that were added later, at the end, have none."""
    shared: str = ""
    """What a group's samples share, such as “patient_id” or photograph."""
    time: str = ""
    """The column by whose time the numbers ascend. Then the past trains and the future scores."""
    copies: int = 0
    """The number of samples that are copies of an earlier one, and are in its group."""

    @property
    def title(self) -> str:
        """What the data is split by, in a few words."""
        return " and ".join(filter(None, (self.shared, self.time))) or "copies"

    @property
    def sentence(self) -> str:
        together = f"samples with the same {self.shared} stay on the same side of every split"
        rules = [together] * bool(self.shared)
        if self.time:
            rules.append(
                f"earlier {'ones' if rules else 'samples'} train and later ones are scored"
            )
        if self.copies:
            ending = (
                "stays on the same side as its original"
                if self.copies == 1
                else "stay on the same side as their originals"
            )
            rules.append(f"{counted(self.copies, 'repeated sample')} {ending}")
        return f"Split by {self.title}: {', and '.join(rules)}."

    def fits(self, samples: int) -> bool:
        """Whether the numbers, which may come from a damaged file, suit so many samples."""
        numbers = self.numbers
        whole = numbers.ndim == 1 and numbers.dtype.kind == "i" and len(numbers) <= samples
        return whole and bool(((numbers >= 0) & (numbers <= _MOST_NUMBER)).all())

    def design_effect(self, rows: np.ndarray, outcomes: np.ndarray) -> float:
        """Return how many of these samples tell as much as one independent sample would.

        It is the variance of the outcomes' shares by whole groups, over that by single samples. The
        outcomes are codes, such as classes. In the order of time, a group is a period.
        """
        grouped = rows < len(self.numbers)
        numbers, outcomes = self.numbers[rows[grouped]], outcomes[grouped].astype(np.intp)
        if len(numbers) and self.time:
            numbers = (numbers - numbers.min()) / (np.ptp(numbers) + 1) * _PERIODS // 1
        group = np.unique(numbers, return_inverse=True)[1]
        sizes, shares = np.bincount(group), np.bincount(outcomes) / max(len(outcomes), 1)
        if len(sizes) < 2 or shares.max() == 1:
            return 1.0
        # The sum over groups and outcomes of (count - size * share) squared, without their table.
        counts = np.unique(group * len(shares) + outcomes, return_counts=True)[1]
        by_groups = counts @ counts - 2 * sizes[group] @ shares[outcomes]
        by_groups += sizes @ sizes * (shares @ shares)
        by_samples = len(outcomes) * (1 - shares @ shares)
        return max(float(by_groups / by_samples * len(sizes) / (len(sizes) - 1)), 1.0)

    def of_rows(self, rows: np.ndarray) -> Self:
        """Return the groups of some of the samples. The rows must be sorted."""
        return replace(self, numbers=self.numbers[rows[rows < len(self.numbers)]])
