"""Choose features and labels from a parsed table, and say what was left out or filled in."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from losses.tables.columns import Categories, Numbers, read_categories
from losses.tables.limits import NO_LIMITS, Limits, TableError
from losses.tables.reading import Table
from losses.tables.wording import counted, listed, named, quoted

FOLDS = 5  # every class needs a row in each
MOST_CATEGORIES = 50
_ID_NAME = re.compile(r"(?i:(.*[ _.-])?id|index|row|unnamed: 0)|.*[a-z]I[dD]")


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
        return (
            f"{counted(rows, 'row')}, {counted(features, 'feature')} and "
            f"{counted(len(self.class_names), 'class')}, with {quoted(self.label)} as the label."
        )


def select(table: Table, label: str | None = None, limits: Limits = NO_LIMITS) -> Dataset:
    """The data set with `label`, or else the guessed column, as its label."""
    position = table.position(table.guessed_label if label is None else label)
    label = table.columns[position]
    classes = read_categories(table.text(position))
    notes = [*table.layout.notes, *(f"In the label, {note}." for note in classes.notes)]
    kept = _usable_rows(classes, label, table.layout.row_numbers, notes)
    labels, used_codes = pd.factorize(classes.codes[kept])
    row_numbers = table.layout.row_numbers[kept]

    chosen: dict[str, Numbers | Categories] = {}
    left_out = defaultdict(list)
    for name, column in zip(table.columns, table.contents, strict=True):
        if name != label:
            if reason := _reason_to_leave_out(name, column, kept):
                left_out[reason].append(name)
            else:
                chosen[name] = column
    notes += [f"Left out {named('column', names)}: {reason}." for reason, names in left_out.items()]
    if not chosen:
        raise TableError(" ".join([f"No column but the label {quoted(label)} can be a feature.", *notes]))

    widths = [1 if isinstance(c, Numbers) else len(_categories_in(c, kept)) for c in chosen.values()]
    limits.check_work(len(kept), sum(widths), len(used_codes))
    features = np.empty((len(kept), sum(widths)), dtype=np.float32, order="F")
    for column, end, width in zip(chosen.values(), np.cumsum(widths), widths, strict=True):
        features[:, end - width : end] = _encode(column, kept)
    notes += _feature_notes(chosen, kept, labels, table.layout.row_numbers)
    return Dataset(features, labels, [classes.names[code] for code in used_codes], row_numbers, label, notes)


def _usable_rows(classes: Categories, label: str, row_numbers: np.ndarray, notes: list[str]) -> np.ndarray:
    labelled = classes.codes >= 0
    counts = np.bincount(classes.codes[labelled], minlength=len(classes.names))
    common = np.flatnonzero(counts >= FOLDS)
    usable = np.isin(classes.codes, common)
    if len(common) < 2 or 2 * usable.sum() < labelled.sum():
        raise TableError(
            f"Column {quoted(label)} cannot be the label: it has {counted(len(counts), 'different value')} "
            f"in {counted(len(labelled), 'row')}, and {len(common):,} of them in {FOLDS} rows or more. "
            "A label needs two or more such classes, covering most rows. Choose another column, or add rows."
        )
    if not labelled.all():
        notes.append(f"Left out {named('row', row_numbers[~labelled])}: no label.")
    if rare := [classes.names[code] for code in np.flatnonzero(counts < FOLDS)]:
        notes.append(
            f"Left out {named('class', rare)} ({named('row', row_numbers[labelled & ~usable])}): "
            f"a class needs {FOLDS} rows to be split."
        )
    return np.flatnonzero(usable)


def _categories_in(column: Categories, kept: np.ndarray) -> np.ndarray:
    return pd.unique(column.codes[kept])


def _reason_to_leave_out(name: str, column: Numbers | Categories, kept: np.ndarray) -> str | None:
    if isinstance(column, Categories):
        values = column.codes[kept]
        present = values[values >= 0]
    else:
        values = present = column.values[kept][np.isfinite(column.values[kept])]
    if not len(present):
        return "no values"
    if values.min() == values.max():
        return "the same value in every row that has one"
    if _ID_NAME.fullmatch(name):
        return "named like an identifier (rename a column to use it)"
    if isinstance(column, Categories):
        if len(pd.unique(present)) > min(MOST_CATEGORIES, len(kept) / 2):
            return "text with too many different values to be categories, and not plain numbers"
    elif column.ambiguity:
        raise TableError(
            f"In column {quoted(name)}, the mark in {quoted(column.ambiguity)} could set off decimals or "
            "thousands. Save the file with commas between cells, decimal points and no thousands separators."
        )
    elif len(values) == len(kept) and _counts_rows(values):
        return "a row counter, which can give the label away"
    return None


def _counts_rows(values: np.ndarray) -> bool:
    """Whole numbers, all different, with few gaps: a counter, even after shuffling or filtering."""
    dense = values.max() / 2 - values.min() / 2 < len(values)
    return bool(dense and (values == np.round(values)).all() and len(pd.unique(values)) == len(values))


def _encode(column: Numbers | Categories, kept: np.ndarray) -> np.ndarray:
    if isinstance(column, Categories):
        return column.codes[kept, None] == _categories_in(column, kept)
    values = np.where(np.isfinite(column.values[kept]), column.values[kept], np.nan)
    # Single precision would flatten timestamps and overflow at 1e39. Standardising undoes this shift and
    # scale exactly, so nothing about the test rows reaches the model.
    values /= np.nanmax(np.abs(values))
    values -= np.nanmean(values)
    return (values / np.nanmax(np.abs(values)))[:, None]


def _feature_notes(
    chosen: dict[str, Numbers | Categories], kept: np.ndarray, labels: np.ndarray, row_numbers: np.ndarray
) -> list[str]:
    notes, encoded, giveaways = [], [], []
    gaps: dict[str, dict[str, int]] = defaultdict(dict)
    stray_example = ""
    first_of_class = np.unique(labels, return_index=True)[1]
    for name, column in chosen.items():
        values = (column.codes if isinstance(column, Categories) else column.values)[kept]
        if (values == values[first_of_class][labels]).all():
            giveaways.append(name)
        if isinstance(column, Categories):
            encoded.append(name)
            notes += [f"In column {quoted(name)}, {note}." for note in column.notes]
            continue
        stray = np.intersect1d(list(column.stray_text), kept).astype(int) if column.stray_text else kept[:0]
        if len(stray) and not stray_example:
            stray_example = f", such as {quoted(column.stray_text[stray[0]])} in row {row_numbers[stray[0]]}"
        for cause, count in [
            ("missing", np.isnan(values).sum() - len(stray)),
            ("infinite", np.isinf(values).sum()),
            ("unreadable", len(stray)),
        ]:
            if count:
                gaps[cause][name] = int(count)
    if encoded:
        notes.append(f"Read {named('column', encoded)} as categories, with one feature for each value.")
    for cause, counts in gaps.items():
        notes.append(
            f"Filled {counted(sum(counts.values()), f'{cause} number')} in {named('column', list(counts))} "
            f"with the mean of the training rows{stray_example if cause == 'unreadable' else ''}."
        )
    if giveaways:
        notes.append(f"The class alone decides {listed(giveaways)}, which may give the label away. Kept.")
    return notes
