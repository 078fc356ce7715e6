"""Features and labels, ready to train on."""

from dataclasses import dataclass, field

import numpy as np

from losses.tables.wording import counted, quoted

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Dataset:
    features: np.ndarray = field(repr=False)  # (rows, features); NaN is filled in from the training rows
    labels: np.ndarray = field(repr=False)  # (rows,), into `class_names`
    class_names: list[str]
    row_numbers: np.ndarray = field(repr=False)  # as a spreadsheet shows them
    label: str
    notes: list[str]  # everything left out, filled in or reinterpreted, and why
    components: int | None = None  # train on this many principal components instead of the features
    copy_of: np.ndarray | None = field(default=None, repr=False)  # for each row, the first one like it
    test_rows: int = 0  # so many rows at the end are a fixed test set

    @property
    def originals(self) -> np.ndarray:
        """Rows with the same number here are copies, and stay on one side of a split."""
        return np.arange(len(self.labels)) if self.copy_of is None else self.copy_of

    @property
    def summary(self) -> str:
        rows, features = self.features.shape
        tested = f" ({self.test_rows:,} from the test file)" if self.test_rows else ""
        return (
            f"{counted(rows, 'row')}{tested}, {counted(features, 'feature')} and "
            f"{counted(len(self.class_names), 'class')}, with {quoted(self.label)} as the label."
        )
