"""Reading tables and comparing losses on them, against one softmax fit by scikit-learn.

Set TOPK_BENCH_TABLE to the path of the UCI Letter Recognition table; otherwise one of its shape is made up.
"""

import io
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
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
    """On as many rows as a final fit of the comparison has, at λ = 0.0001."""
    rows = np.random.default_rng(0).random(len(dataset.labels)) < 0.8
    features = StandardScaler().fit_transform(dataset.features[rows])
    model = LogisticRegression(C=1 / (1e-4 * len(features)), max_iter=1000)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        return seconds(lambda: model.fit(features, dataset.labels[rows]))


def measure_table(name, data):
    dataset = select(parse_table(data))
    read = seconds(lambda: select(parse_table(data)))
    yield Row(
        f"{name}: read and check, against read_csv", read, "s", seconds(lambda: pd.read_csv(io.BytesIO(data)))
    )
    result, steps = timed_comparison(dataset, 5)
    yield Row(f"{name}: all 70 fits, against one", steps.sum(), "s", one_softmax_fit(dataset))
    yield Row(f"{name}: 99th percentile step", 1000 * np.percentile(steps, 99), "ms")
    return result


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

    path = os.environ.get("TOPK_BENCH_TABLE")
    name, data = (
        (Path(path).name, Path(path).read_bytes())
        if path
        else ("20,000 × 16, 26 classes", synthetic(20_000, 16, 26))
    )
    yield Row(f"{name}: the command, start to end", measure_command(data), "s", at_most=30)
    softmax, truncated = (yield from measure_table(name, data)).results
    if path:
        yield Row(f"{name}: softmax top-5", 100 * softmax.accuracy[5].mean, "%", at_least=94, at_most=95)
        yield Row(f"{name}: truncated entropy's gain", 100 * truncated.gain[5].mean, "pts", at_least=1)
    yield from measure_table("Ten times the rows", b"\n".join([data, *[data.partition(b"\n")[2]] * 9]))
    yield from measure_table("3,000 × 1,000, 10 classes", synthetic(3_000, 1_000, 10))
    yield from measure_table("6,000 × 32, 300 classes", synthetic(6_000, 32, 300))
    yield Row("Refuse a table of a million rows", seconds(lambda: refuse(b"x,y\n" + b"1,2\n" * 10**6)), "s")

    filled = memory_after_shapes(range(3, 33))
    yield Row(
        "Growth from the 30th to the 160th table shape", memory_after_shapes(range(33, 163)) - filled, "MB"
    )
