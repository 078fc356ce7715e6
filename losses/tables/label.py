"""Guess the label only when one column is plainly it."""

import re

import numpy as np

from losses.tables.columns import FEWEST_IN_A_CLASS, Column, folded
from losses.tables.limits import TableError
from losses.tables.table import Table
from losses.tables.wording import listed

FEW_VALUES = 30  # numbers with more are unlikely to be classes, unless their name or place says so
FEWEST_PIXELS = 8
_LABEL_NAME = re.compile(
    r"species|outcome|((class|target|true)[ _.-]?)?(label|class|target)(e?s|[ _.-]?(id|name))?"
)


class LabelNeeded(TableError):
    def __init__(self, candidates: list[str]) -> None:
        self.candidates = candidates
        hint = f"It could be {listed(candidates, 'or')}." if candidates else "None is plainly it."
        super().__init__(f"Which column is the label? {hint}")


def could_be_classes(sizes: np.ndarray) -> bool:
    """Half the rows share their class with another row or, in a long tail, a tenth are in common classes."""
    shared, common = sizes[sizes > 1].sum(), sizes[sizes >= FEWEST_IN_A_CLASS].sum()
    return bool(np.count_nonzero(sizes) > 1 and max(2 * shared, 10 * common) >= sizes.sum())


def guess_label(table: Table, dropped: set[str]) -> str:
    columns = {name: column for name, column in table.contents.items() if name not in dropped}
    sizes = {name: _class_sizes(column) for name, column in columns.items()}
    classes = {name: len(sizes[name]) for name in columns if could_be_classes(sizes[name])}
    repeating = [name for name in classes if classes[name] <= table.rows / 2]
    ends = [name for name in repeating if name in (table.columns[0], table.columns[-1])]
    text = [name for name in dict.fromkeys([*ends, *classes]) if columns[name].names]
    called_so = [name for name in classes if _LABEL_NAME.fullmatch(folded(name))]
    if "x" not in map(folded, columns):  # “y” is also a common name for a coordinate or a measurement
        called_so += [name for name in text or classes if folded(name) == "y"]
    few = [name for name in repeating if classes[name] <= FEW_VALUES]
    candidates = list(dict.fromkeys([*called_so, *text, *ends, *few]))  # the likeliest first
    # Many numbers on one scale, as pixels are, are all features.
    largest = [np.fmax.reduce(column.values) for column in columns.values() if not column.names]
    are_pixels = len(largest) >= FEWEST_PIXELS and len(set(largest)) == 1

    if len(called_so) == 1 or (len(candidates) == 1 and (text or ends)):
        return candidates[0]
    if are_pixels and not called_so and len(text) == 1 and classes[text[0]] > 2:
        return text[0]
    raise LabelNeeded(candidates)


def _class_sizes(column: Column) -> np.ndarray:
    """Empty for a measurement: many different numbers, with fractions among them."""
    values, sizes = np.unique(column.values[~np.isnan(column.values)], return_counts=True)
    if column.names:
        return sizes[1:] if "" in column.names else sizes
    return sizes if len(values) <= FEW_VALUES / 2 or (values == values.round()).all() else sizes[:0]
