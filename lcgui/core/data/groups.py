"""Groups of samples that every split keeps on one side."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lcgui.core.base.words import counted

_MOST_NUMBER = 50_000_000
SINGLE_SAMPLES = "Split by single samples: any two may be on different sides."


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
        which = f"with the same {self.shared}" if self.time else "that share it"
        rules = [f"samples {which} stay on one side"] * bool(self.shared)
        if self.time:
            rules.append(
                f"earlier {'ones' if rules else 'samples'} train and later ones are scored"
            )
        if self.copies:
            ending = "stays with its original" if self.copies == 1 else "stay with their originals"
            rules.append(f"{counted(self.copies, 'repeated sample')} {ending}")
        return f"Split by {self.title}: {', and '.join(rules)}."

    def fits(self, samples: int) -> bool:
        """Whether the numbers, which may come from a damaged file, suit so many samples."""
        numbers = self.numbers
        whole = numbers.ndim == 1 and numbers.dtype.kind == "i" and len(numbers) <= samples
        return whole and bool(((numbers >= 0) & (numbers <= _MOST_NUMBER)).all())

    def of_rows(self, rows: np.ndarray) -> Self:
        """Return the groups of some of the samples. The rows must be sorted."""
        return replace(self, numbers=self.numbers[rows[rows < len(self.numbers)]])
