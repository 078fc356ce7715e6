"""Decide which columns are features, and prepare their values."""

import re

import numpy as np

from losses.tables.columns import Column

MOST_CATEGORIES = 50
FAR = 20  # times as far from the median as the next value
# What pandas and R leave in place of a name for one or two levels of row names.
_NO_NAME = re.compile(r"\(column [12]\)|Unnamed: [01](\.\d+)?|__index_level_\d+__|\.\.\.1")
_ID_NAME = re.compile(r"(?i:(.*[ _.-])?(id|index|idx|row|no\.?))|level_\d|.*[a-z]I[dD]")
_NINES = re.compile(r"-?9{3,}(\.9+|\.0)|-99\.[09]+")


def reason_to_leave_out(name: str, column: Column, labels: np.ndarray) -> str | None:
    distinct = np.unique(column.values)  # all NaN count as one
    if len(distinct) == 1:
        return "no values" if np.isnan(distinct[0]) else "the same value in every row"
    if column.names:
        many = len(distinct) > min(MOST_CATEGORIES, len(labels) / 2)
        return "text with too many different values to be categories" if many else None
    known = np.isfinite(column.values)
    if known.mean() > 0.9 and _is_index(name, column.values[known], labels[known]):
        return "an index or identifier, which can give the label away"
    return None


def _is_index(name: str, values: np.ndarray, labels: np.ndarray) -> bool:
    if (values != values.round()).any():
        return False
    distinct = np.unique(values)
    variety = len(distinct) / len(values)
    counts_rows = variety == 1 and distinct[-1] < distinct[0] + 2 * len(values)  # even shuffled or filtered
    if not _ID_NAME.fullmatch(name):
        return bool(counts_rows or _NO_NAME.fullmatch(name))
    rises = np.mean(values[1:] > values[:-1]) > 0.8  # and starts again where tables were joined
    one_class_each = len(np.unique(np.column_stack([values, labels]), axis=0)) == len(distinct)
    return bool(variety > 0.95 or rises or (variety > 0.25 and one_class_each))  # the last: after resampling


def far_values(values: np.ndarray) -> np.ndarray:
    """Those far from all the rest, such as −9999 for “unknown”, which would flatten a scaled column."""
    finite = np.sort(values[np.isfinite(values)])
    if not len(finite):
        return finite
    distinct, median = np.unique(finite), finite[len(finite) // 2]
    # Nines need only lie further from the rest than the rest is wide.
    nines = [end for end in distinct[[0, -1]] if _NINES.fullmatch(str(end))]
    rest = np.setdiff1d(distinct, nines)
    codes = [end for end in nines if len(rest) > 1 and np.abs(rest - end).min() > np.ptp(rest)]
    # Other values must lie past a leap, outside nine tenths of the rows and the ten nearest values.
    distance = np.abs(distinct - median)
    ordinary = max(np.sort(np.abs(finite - median))[int(0.9 * len(finite))], np.sort(distance)[:10][-1])
    outer = np.sort(distance[distance >= ordinary])
    edge = outer[:-1][outer[1:] > FAR * outer[:-1]].min(initial=np.inf)
    return np.union1d(codes, distinct[distance > edge])


def rescaled(values: np.ndarray) -> np.ndarray:
    """Single precision would flatten timestamps and overflow at 1e39. Standardising undoes this shift and
    scale exactly, so nothing about the test rows reaches the model."""
    values = np.where(np.isfinite(values), values, np.nan)
    values /= np.fmax.reduce(np.abs(values), initial=1e-300)
    values -= np.nansum(values) / max(1, np.count_nonzero(values == values))
    return (values / np.fmax.reduce(np.abs(values), initial=1e-300)).astype(np.float32)


def first_copies(columns: np.ndarray) -> tuple[np.ndarray, bool]:
    """For each row the first one with the same features, and whether such repeats are to be expected.

    They are if shuffling each column on its own, which leaves only chance, gives a tenth as many.
    """

    def repeats(columns: np.ndarray) -> tuple[np.ndarray, int]:
        rows = np.ascontiguousarray(np.nan_to_num(columns.T, nan=np.inf) + np.float32(0))  # no −0
        whole = rows.view(f"V{rows[0].nbytes}")[:, 0]
        _, first, kind, counts = np.unique(whole, return_index=True, return_inverse=True, return_counts=True)
        return first[kind], int(np.count_nonzero(counts > 1))

    first, found = repeats(columns)
    return first, found > 0 and 10 * repeats(np.random.default_rng(0).permuted(columns, axis=1))[1] >= found
