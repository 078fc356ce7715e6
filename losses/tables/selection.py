"""Choose features and labels from a table, and say what was left out or filled in."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from losses.tables.columns import NO_NUMBER, Column, read_categories, read_longer
from losses.tables.dataset import FOLDS, Dataset
from losses.tables.features import far_values, first_copies, reason_to_leave_out, rescaled
from losses.tables.label import could_be_classes, guess_label
from losses.tables.limits import NO_LIMITS, Limits, TableError
from losses.tables.table import Table
from losses.tables.wording import counted, listed, named, quoted


def select(
    table: Table,
    label: str | None = None,
    limits: Limits = NO_LIMITS,
    *,
    drop: Iterable[str] = (),
    keep: Iterable[str] = (),
    test: Table | None = None,
) -> Dataset:
    """Columns in `drop` are left out, and those in `keep` are features as they stand.

    Without a `label`, raises `LabelNeeded` unless one column is plainly it. `test` holds a fixed test set.
    """
    drop, keep = set(map(table.find, drop)), set(map(table.find, keep))
    label = guess_label(table, drop | keep) if label is None else table.find(label)
    if twice := sorted(drop & keep | (drop | keep) & {label}):
        raise TableError(f"{quoted(twice[0])} can be only one of these: the label, dropped, or kept.")
    # The training file alone decides which columns are features.
    reasons = {
        name: "as asked" if name in drop else reason_to_leave_out(name, column, table.contents[label].values)
        for name, column in table.contents.items()
        if name != label and name not in keep
    }
    left_out = {name: reason for name, reason in reasons.items() if reason}
    whole = table.followed_by(test, set(left_out)) if test else table
    notes = list(whole.notes)
    kept, labels, class_names = _labels(whole, label, table.rows, notes)
    for reason in dict.fromkeys(left_out.values()):
        names = [name for name in left_out if left_out[name] == reason]
        notes.append(f"Left out {named('column', names)}: {reason}.")
    columns = {
        name: read_longer(table.contents[name], cells)
        for name, cells in zip(whole.columns, whole.cells, strict=True)
        if name != label and name not in left_out
    }
    if not columns:
        raise TableError(" ".join([f"No column but the label {quoted(label)} can be a feature.", *notes]))
    width = sum(len(column.names) if column.names else 1 for column in columns.values())
    limits.check_work(len(kept), width, len(class_names))

    values = _values(columns, kept, keep, labels, notes)
    parts = [
        line == np.unique(line)[:, None] if column.names else line[None]
        for line, column in zip(values, columns.values(), strict=True)
    ]
    features = np.ascontiguousarray(np.concatenate(parts, dtype=np.float32).T)
    test_rows = int(np.count_nonzero(kept >= table.rows))
    copy_of = _copies(values, test_rows, notes)
    return Dataset(
        features, labels, class_names, whole.row_numbers[kept], label, notes, None, copy_of, test_rows
    )


def _labels(
    table: Table, label: str, training_rows: int, notes: list[str]
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The rows that have a label, their classes, and the classes' names."""
    column = read_categories(table.cells[table.columns.index(label)])
    names = np.array(column.names, dtype=object)
    labelled = (names != "")[column.values]
    labels, names = column.values[labelled] - ("" in names), names[names != ""]  # "" sorts first
    counts = np.bincount(labels[: labelled[:training_rows].sum()], minlength=len(names))
    if not could_be_classes(counts):
        raise TableError(
            f"Column {quoted(label)} cannot be the label: it has "
            f"{counted(np.count_nonzero(counts), 'different value')} in {counted(counts.sum(), 'row')}. "
            "A label needs two or more classes, with several rows in each of the common ones."
        )
    if table.rows > training_rows and not counts[labels[counts.sum() :]].any():
        raise TableError(f"No row of the test file has one of the classes {listed(names[counts > 0])}.")
    notes += [f"In the label, {note}." for note in column.notes]
    for part, where in ((slice(training_rows), ""), (slice(training_rows, None), " of the test file")):
        if len(unlabelled := table.row_numbers[part][~labelled[part]]):
            notes.append(f"Left out {named('row', unlabelled)}{where}: no label.")
    if marks := [name for name in names if name in NO_NUMBER]:
        notes.append(f"Took {listed(marks)} as a class. To leave such rows out, empty their label.")
    if len(rare := names[(counts > 0) & (counts < FOLDS)]):
        notes.append(f"Kept {counted(len(rare), 'class')} with fewer than {FOLDS} rows: {listed(rare)}.")
    if len(unseen := names[counts == 0]):
        notes.append(f"Only the test file has {named('class', unseen)}: those rows count, as misses.")
    return np.flatnonzero(labelled), labels, list(names)


def _values(
    columns: dict[str, Column], kept: np.ndarray, keep: set[str], labels: np.ndarray, notes: list[str]
) -> np.ndarray:
    """One line for each column: its numbers, or the codes of its categories."""
    lines = np.empty((len(columns), len(kept)), np.float32)
    said: dict[str, list[str]] = defaultdict(list)  # columns by what was done to them
    gaps, far_cells, words = {}, {}, []  # to report
    example_of_class = np.unique(labels, return_index=True)[1][labels]  # for each row
    for line, (name, column) in zip(lines, columns.items(), strict=True):
        values, remarks = column.values[kept], list(column.notes)
        known = np.isfinite(values)
        if column.names:
            remarks.append("read text as categories, with one feature for each value")
        elif 0 < known.sum() < len(values) and np.ptp(values[known]) == 0:
            values = known * 1.0
            remarks.append("read the one number as yes and a cell without it as no")
        elif not known.all():
            gaps[name] = int(np.count_nonzero(~known))
            words += column.words[:1]
        if not column.names and name not in keep and len(far := far_values(values)):
            far_cells[name] = values[np.isin(values, far)]
            values = np.where(np.isin(values, far), np.nan, values)
        if (values == values[example_of_class]).all() and np.ptp(values):
            remarks.append("the class alone decides the value, which may give the label away")
        elif name not in keep and np.mean(values[1:] > values[:-1]) > 0.99:
            remarks.append("the values rise like serial numbers, which may give the label away")
        line[:] = values if column.names else rescaled(values)
        for remark in remarks:
            said[remark].append(name)
    notes += [f"In {named('column', names)}, {remark}." for remark, names in said.items()]
    if far_cells:
        cells = np.concatenate(list(far_cells.values()))
        notes.append(
            f"Took {listed([f'{value:g}' for value in np.unique(cells)])} in {counted(len(cells), 'cell')} "
            f"of {named('column', list(far_cells))} as missing: far from all other values."
        )
    if gaps:
        example = f", such as {quoted(words[0].strip())}," if words else ""
        notes.append(
            f"Filled {counted(sum(gaps.values()), 'cell')} without a finite number{example} in "
            f"{named('column', list(gaps))} with the mean of the training rows."
        )
    return lines


def _copies(values: np.ndarray, test_rows: int, notes: list[str]) -> np.ndarray | None:
    first, expected = first_copies(values)
    rows = np.arange(len(first))
    is_copy, training_rows = first != rows, len(rows) - test_rows
    if np.count_nonzero(expected | ~is_copy[:training_rows]) < 2 * FOLDS:
        raise TableError(f"A comparison needs at least {2 * FOLDS} different rows with a label.")
    if copies := np.count_nonzero(is_copy[:training_rows]):
        treatment = "Copies stay on one side of each split."
        if expected:
            treatment = "Features this coarse repeat by chance, so they count as rows of their own."
        notes.append(f"Found {counted(copies, 'row')} with the features of an earlier one. {treatment}")
    if not expected and (leaked := np.count_nonzero(first[training_rows:] < training_rows)):
        found = counted(leaked, "test row")
        notes.append(f"Found {found} with the features of a training row. That flatters every model.")
    return None if expected else first
