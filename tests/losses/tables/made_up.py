"""Small data sets. Those of one shape share their compiled code, which is most of a test's time."""

import numpy as np

from losses.tables import Dataset, compare

SOFTMAX, TRUNCATED = PAIR = ["softmax_cross_entropy", "truncated_top_k_entropy"]


def blobs(rows=300, features=4, classes=6, spread=1.0):
    random = np.random.default_rng(0)
    labels = np.arange(rows) % classes
    points = spread * random.normal(size=(classes, features))[labels] + random.normal(size=(rows, features))
    return dataset_of(points, labels)


def dataset_of(points, labels):
    names = [f"c{code}" for code in range(labels.max() + 1)]
    return Dataset(points.astype(np.float32), labels, names, np.arange(len(labels)) + 2, "kind", [])


def compared(dataset, losses=PAIR, k=2, **options):
    return list(compare(dataset, losses, k, **options))[-1]
