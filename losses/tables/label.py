"""Guess the label only when one column is plainly it."""

import re

import numpy as np

from losses.tables.columns import Column, folded
from losses.tables.limits import TableError
from losses.tables.table import Table
from losses.tables.wording import listed

FEW_VALUES = 30  # whole numbers with more are unlikely to be classes, unless they are named so
_LABEL_NAME = re.compile(
    r"y|species|outcome|((class|target|true)[ _.-]?)?(label|class|target)(e?s|[ _.-]?(id|name))?"
)


class LabelNeeded(TableError):
    def __init__(self, candidates: list[str]) -> None:
        self.candidates = candidates
        hint = (
            f"It could be {listed(candidates, 'or')}."
            if candidates
            else "No column has values that repeat as classes do."
        )
        super().__init__(f"Which column is the label? {hint}")


def guess_label(table: Table, dropped: set[str]) -> str:
    columns = {name: column for name, column in table.contents.items() if name not in dropped}
    sizes = {name: _count_classes(column) for name, column in columns.items()}
    possible = [name for name in columns if 2 <= sizes[name] <= table.rows / 2]
    text = [name for name in possible if columns[name].names]
    is_coordinate = {"y"} if "x" in map(folded, columns) else set()
    called_so = [
        name for name in possible if _LABEL_NAME.fullmatch(folded(name)) and folded(name) not in is_coordinate
    ]
    ends = table.columns[0], table.columns[-1]
    candidates = [name for name in possible if name in text or name in ends or sizes[name] <= FEW_VALUES]
    # Many numbers on one scale, as pixels are, are all features.
    tops = [np.fmax.reduce(column.values) for column in columns.values() if not column.names]
    if len(text) == 1 and sizes[text[0]] > 2 and len(tops) >= 8 and len(set(tops)) == 1:
        candidates = text
    plain = called_so or candidates
    if len(plain) == 1 and (called_so or text or plain[0] in ends):
        return plain[0]
    # The likeliest come first, since a long list is cut short.
    raise LabelNeeded(
        sorted(
            {*called_so, *candidates},
            key=lambda name: (
                name not in called_so,
                name not in text,
                name not in ends,
                table.columns.index(name),
            ),
        )
    )


def _count_classes(column: Column) -> int:
    """0 for a measurement."""
    if column.names:
        return len(column.names) - ("" in column.names)
    values = np.unique(column.values[~np.isnan(column.values)])
    return len(values) if len(values) <= FEW_VALUES / 2 or (values == values.round()).all() else 0
