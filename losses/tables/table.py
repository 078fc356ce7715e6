"""A file's cells, under the names of their columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa

from losses.tables.columns import Column, folded, read_column, tidy
from losses.tables.limits import TableError
from losses.tables.wording import listed, named, quoted


@dataclass(frozen=True, eq=False)
class Table:
    """`select` makes a data set of it, for any choice of label."""

    columns: list[str]
    cells: Sequence[pa.Array] = field(repr=False)  # by column: text as typed, or numbers
    row_numbers: np.ndarray = field(repr=False)  # as a spreadsheet shows them
    notes: list[str]

    @property
    def rows(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def contents(self) -> dict[str, Column]:
        return dict(zip(self.columns, map(read_column, self.cells), strict=True))

    def find(self, name: str) -> str:
        """By name, or by position from 1. Letter case matters only if it tells two columns apart."""
        if tidy(name) in self.columns:
            return tidy(name)
        alike = [column for column in self.columns if folded(column) == folded(name)]
        if not alike and name.isdecimal() and 1 <= int(name) <= len(self.columns):
            return self.columns[int(name) - 1]
        if len(alike) != 1:
            problem = f"No column is named {quoted(name)}. Choose from {listed(alike or self.columns)}."
            raise TableError(" ".join([problem, *self.notes]))
        return alike[0]

    def followed_by(self, test: "Table", optional: set[str]) -> "Table":
        """With the rows of `test` at the end, matched by name. It may lack the `optional` columns."""
        exact = dict(zip(test.columns, test.cells, strict=True))
        in_any_case = {folded(name): cells for name, cells in exact.items()}
        if missing := [n for n in self.columns if folded(n) not in in_any_case and n not in optional]:
            raise TableError(f"The test file lacks {named('column', missing)}.")
        cells = []
        for name, ours in zip(self.columns, self.cells, strict=True):
            more = exact.get(name, in_any_case.get(folded(name), pa.nulls(test.rows)))
            kind = ours.type if ours.type == more.type else pa.large_string()
            cells.append(pa.concat_arrays([ours.cast(kind), more.cast(kind)]))
        notes = self.notes + [f"In the test file: {note}" for note in test.notes]
        ours_folded = set(map(folded, self.columns))
        if extra := [name for name in test.columns if folded(name) not in ours_folded]:
            notes.append(f"Left out {named('column', extra)}: in the test file only.")
        return Table(self.columns, cells, np.append(self.row_numbers, test.row_numbers), notes)


def distinct_names(names: Sequence[str]) -> list[str]:
    """An empty or repeated name gets its position."""
    names = [tidy(name) for name in names]
    return [
        name if name and names.count(name) == 1 else f"{name} (column {position})".strip()
        for position, name in enumerate(names, 1)
    ]
