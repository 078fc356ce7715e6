"""Reading tables and comparing losses on them, against one softmax fit by scikit-learn."""

import gzip
import io
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from losses.tables import PAGE_LIMITS, TableError, compare, digits, parse_table, select
from tests.benchmarks.report import Row

PAIR = ["softmax_cross_entropy", "truncated_top_k_entropy"]
LETTERS = files("losses.tables") / "letter_recognition.csv.gz"


def synthetic(rows, features, classes):
    """Two overlapping clusters a class, so that no linear model is perfect."""
    random = np.random.default_rng(0)
    cluster = random.permutation(rows) % (2 * classes)
    centres = random.normal(size=(2 * classes, features)) * 4 / np.sqrt(features)
    frame = pd.DataFrame((centres[cluster] + random.normal(size=(rows, features))).round(2)).add_prefix("x")
    return frame.assign(label=cluster % classes).to_csv(index=False).encode()


def seconds(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def timed_comparison(dataset, k):
    """The result, and the length of each step in seconds."""
    times = [time.perf_counter()]
    for step in compare(dataset, PAIR, k):
        times.append(time.perf_counter())
        result = step
    return result, np.array([end - start for start, end in pairwise(times)])


def one_softmax_fit(dataset):
    """On as many rows as a final fit of the comparison has, at λ = 0.0001. The quickest of three."""
    rows = np.random.default_rng(0).random(len(dataset.labels)) < 0.8
    features = StandardScaler().fit_transform(dataset.features[rows])
    model = LogisticRegression(C=1 / (1e-4 * len(features)), max_iter=1000)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        return min(seconds(lambda: model.fit(features, dataset.labels[rows])) for _ in range(3))


def measure_table(name, data):
    dataset = select(parse_table(data))
    read = seconds(lambda: select(parse_table(data)))
    baseline = seconds(lambda: pd.read_csv(io.BytesIO(data)))
    yield Row(f"{name}: read and check, against read_csv", read, "s", baseline)
    result, steps = timed_comparison(dataset, 5)
    yield Row(f"{name}: every fit, against one", steps.sum(), "s", one_softmax_fit(dataset))
    yield Row(f"{name}: 99th percentile step", 1000 * np.percentile(steps, 99), "ms")
    return result


def measure_growth(name, data):
    """Ten times the rows, each with noise of its own, so that none is a copy."""
    one = select(parse_table(data))
    noise = np.random.default_rng(0).standard_normal((10, *one.features.shape), dtype=np.float32)
    features = np.concatenate(one.features + one.features.std(axis=0) / 2 * noise)
    labels = np.tile(one.labels, 10)
    ten = replace(one, features=features, labels=labels, row_numbers=np.arange(len(labels)), copy_of=None)
    before, after = (timed_comparison(dataset, 5)[1].sum() for dataset in (one, ten))
    yield Row(f"{name}: time for ten times the rows", after / before, "×", at_most=10)


def measure_command(data):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        path.write_bytes(data)
        command = [sys.executable, "-m", "app.commands", "compare", str(path), "--k", "5"]
        return seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def refuse(data):
    try:
        parse_table(data, PAGE_LIMITS)
    except TableError:
        return
    raise AssertionError("The table is within the limits.")


def memory_after_shapes(class_counts):
    for classes in class_counts:
        dataset = select(parse_table(synthetic(6 * classes, 4, classes)))
        next(step for step in compare(dataset, PAIR[:1], 1) if step.fraction)  # compile, then cancel
    return psutil.Process().memory_info().rss / 2**20


def measure() -> Iterator[Row]:
    yield Row(
        "Digits, k = 3: first result, compiling included",
        timed_comparison(digits(8), 3)[1].sum(),
        "s",
        at_most=3,
    )
    yield Row("Digits, k = 3: another capacity", timed_comparison(digits(40), 3)[1].sum(), "s", at_most=3)

    # Before the large tables, whose freed memory would hide the growth.
    filled = memory_after_shapes(range(3, 33))
    yield Row(
        "Growth from the 30th to the 160th table shape", memory_after_shapes(range(33, 163)) - filled, "MB"
    )

    letters = gzip.decompress(LETTERS.read_bytes())
    yield Row("Letter: the command, start to end", measure_command(letters), "s", at_most=30)
    result = yield from measure_table("Letter", letters)
    yield Row("Letter: softmax top-5", 100 * result.softmax.accuracy[5].mean, "%", at_least=94, at_most=95)
    yield Row("Letter: truncated entropy's gain", 100 * result.results[1].gain[5].mean, "pts", at_least=1)
    yield Row("Letter: the network's top-5", 100 * result.network.accuracy[5].mean, "%", at_least=99)
    yield from measure_growth("Letter", letters)
    wide = synthetic(3_000, 1_000, 10)
    yield from measure_table("3,000 × 1,000, 10 classes", wide)
    yield from measure_growth("3,000 × 1,000", wide)
    yield from measure_table("10,000 × 384, 77 classes", synthetic(10_000, 384, 77))
    yield from measure_table("6,000 × 32, 300 classes", synthetic(6_000, 32, 300))
    yield Row("Refuse a table of a million rows", seconds(lambda: refuse(b"x,y\n" + b"1,2\n" * 10**6)), "s")
