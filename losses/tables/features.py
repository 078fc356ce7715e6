"""Decide which columns are features, and prepare their values."""

import re

import numpy as np

from losses.tables.columns import Column

MOST_CATEGORIES = 50
# What pandas and R leave in place of a name for their row names.
_NO_NAME = re.compile(r"\(column 1\)|Unnamed: 0(\.\d+)?|__index_level_\d+__|\.\.\.1")
_ID_NAME = re.compile(r"(?i:(.*[ _.-])?(id|index|idx|row|no\.?))|level_0|.*[a-z]I[dD]")
_NINES = re.compile(r"-?9{3,}(\.9+|\.0)|-99\.[09]+")


def reason_to_leave_out(name: str, column: Column, values: np.ndarray) -> str | None:
    distinct = np.unique(values)  # all NaN count as one
    if len(distinct) == 1:
        return "no values" if np.isnan(distinct[0]) else "the same value in every row"
    if column.names:
        many = len(distinct) > min(MOST_CATEGORIES, len(values) / 2)
        return "text with too many different values to be categories" if many else None
    distinct = distinct[np.isfinite(distinct)]
    if len(distinct) < 5 or (distinct != distinct.round()).any():
        return None
    counts_up = np.mean(np.diff(values) == 1) > 0.7
    all_different = len(distinct) == np.isfinite(values).sum() > 0.9 * len(values)
    if (
        _NO_NAME.fullmatch(name)
        or (all_different and distinct[-1] / 2 - distinct[0] / 2 < len(values))  # even shuffled or filtered
        or (_ID_NAME.fullmatch(name) and (counts_up or len(distinct) > 0.95 * len(values)))
    ):
        return "an index or identifier, which can give the label away"
    return None


def far_values(values: np.ndarray) -> np.ndarray:
    """Those far from all the rest, such as −9999 for “unknown”, which would flatten a scaled column."""
    finite = np.sort(values[np.isfinite(values)])
    if not len(finite):
        return finite
    distinct, middle = np.unique(finite), finite[len(finite) // 2]
    ends = [end for end in (distinct[0], distinct[-1]) if _NINES.fullmatch(str(end))]
    rest = np.setdiff1d(distinct, ends)
    far = np.array([end for end in ends if len(rest) > 1 and np.abs(rest - end).min() > np.ptp(rest)])
    # Any other few values count if they are over twenty times as far out as the next.
    reach = np.sort(np.abs(finite - middle))
    inner = max(
        int(0.9 * len(reach)), int(np.searchsorted(reach, np.sort(np.abs(distinct - middle))[:10][-1]))
    )
    if len(leaps := np.flatnonzero(reach[inner + 1 :] > 20 * reach[inner:-1])):
        far = np.union1d(far, distinct[np.abs(distinct - middle) > reach[inner + leaps[0]]])
    return far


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
