"""Stratified folds, each with its preprocessing fitted without its test rows."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from losses.tables.dataset import FOLDS, Dataset

# The bias is the weight of a constant feature so large that the penalty on it is a millionth of the others'.
BIAS_FEATURE = 1000.0
BLOCK_WORK = 4e9  # multiplications between two pauses
SAMPLE_CELLS = 2_000_000  # enough to find the principal axes
ALL_AXES_UP_TO = 512  # features; finding every axis takes the cube of their number
LEADING_AXES = 63
TEST_FILE = -1  # the fold of rows that came from a test file


@dataclass(frozen=True, eq=False)
class Split:
    inputs: np.ndarray  # every row, preprocessed: the bias feature, the rotated features, then zeros
    variances: np.ndarray  # each input's mean square on the rows that are not tested
    labels: np.ndarray
    classes: int
    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


def assign_folds(dataset: Dataset, seed: int) -> np.ndarray:
    """Deal the rows out like cards, class after class, with the copies of a row as one card."""
    dealt = len(dataset.labels) - dataset.test_rows
    _, first, card = np.unique(dataset.originals[:dealt], return_index=True, return_inverse=True)
    order = np.lexsort((np.random.default_rng(seed).random(len(first)), dataset.labels[first]))
    return np.append((np.argsort(order) % FOLDS)[card], np.full(dataset.test_rows, TEST_FILE))


def prepare_split(dataset: Dataset, folds: np.ndarray, fold: int) -> Generator[int, None, Split]:
    """Test on `fold`, validate on the next and train on the rest. Yields 0 between blocks of rows.

    Features are standardised, then rotated onto their principal axes. With nothing left out this changes
    neither the model nor its penalty, but it lets Adam cope with correlated features.
    """
    features = dataset.features
    rows, width = features.shape
    tested, validated = folds == fold, folds == (fold + 1) % FOLDS
    seen = np.flatnonzero(~tested)
    blocks = int(min(len(seen), 1 + rows * width * (min(width, ALL_AXES_UP_TO) + 1000) // BLOCK_WORK))
    mean, scale = yield from _mean_and_scale(features, np.array_split(seen, blocks))

    def standardised(block: np.ndarray) -> np.ndarray:
        values = features[block] - mean
        values *= scale
        values[np.isnan(values)] = 0
        return values

    wanted = len(seen) if dataset.components else max(2 * ALL_AXES_UP_TO, SAMPLE_CELLS // width)
    sample = standardised(np.random.default_rng(0).permutation(seen)[:wanted])
    yield 0
    # What the leading axes leave over follows them, as one more input for each feature.
    with_remainder = not dataset.components and min(sample.shape) > ALL_AXES_UP_TO
    axes = _leading_axes(sample) if with_remainder else _all_axes(sample)
    # The padding depends on the table and not on `components`, so changing those compiles nothing.
    inputs = np.zeros((rows, _bucket(1 + axes.shape[1] + with_remainder * width)), dtype=np.float32)
    axes = axes[:, : dataset.components]
    yield 0

    inputs[:, 0], end = BIAS_FEATURE, 1 + axes.shape[1]
    squares = np.zeros(inputs.shape[1])
    for block in np.array_split(np.arange(rows), blocks):
        values, part = standardised(block), inputs[block[0] : block[-1] + 1]
        part[:, 1:end] = values @ axes
        if with_remainder:
            part[:, end : end + width] = values - part[:, 1:end] @ axes.T
        squares += ~tested[block] @ np.square(part)
        yield 0
    parts = (np.flatnonzero(part) for part in (~tested & ~validated, validated, tested))
    return Split(
        inputs, squares / len(seen), dataset.labels.astype(np.int32), len(dataset.class_names), *parts
    )


def _mean_and_scale(
    features: np.ndarray, blocks: list[np.ndarray]
) -> Generator[int, None, tuple[np.ndarray, np.ndarray]]:
    """Each feature's mean, and 1 over its standard deviation: 0 for one that is constant or never known."""
    moments = np.zeros((3, features.shape[1]))
    for block in blocks:
        values = features[block].astype(float)
        gaps = np.isnan(values)
        values[gaps] = 0
        moments += len(block) - gaps.sum(axis=0), values.sum(axis=0), np.einsum("ij,ij->j", values, values)
        yield 0
    mean, square = moments[1:] / np.maximum(moments[0], 1)
    variance = np.where(square - mean**2 > 1e-12 * square, square - mean**2, np.inf)
    return mean.astype(np.float32), (variance**-0.5).astype(np.float32)


def _all_axes(sample: np.ndarray) -> np.ndarray:
    """One column for each principal axis, the widest first."""
    if len(sample) < sample.shape[1]:
        span = np.linalg.qr(sample.T).Q
        return span @ _all_axes(sample @ span)
    return np.linalg.eigh(sample.T @ sample).eigenvectors[:, ::-1].copy()


def _leading_axes(sample: np.ndarray) -> np.ndarray:
    """Roughly, by subspace iteration. Any orthonormal axes would give the same model, only more slowly."""
    axes = np.random.default_rng(0).standard_normal((sample.shape[1], LEADING_AXES), dtype=np.float32)
    for _ in range(2):
        axes = np.linalg.qr(sample.T @ (sample @ axes)).Q
    return axes @ _all_axes(sample @ axes)


def _bucket(size: int) -> int:
    """Round up by at most a sixteenth, or to a multiple of 8, so that similar tables share compiled code."""
    unit = max(8, 2 ** (size.bit_length() - 5))
    return -(-size // unit) * unit
