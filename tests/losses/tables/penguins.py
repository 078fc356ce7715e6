"""One small table, to be saved in many ways."""

import csv
import io

import numpy as np

from losses.tables import parse_table, select

HEADER = ["length", "weight", "depth", "species"]
CLASSES = ["Adélie", "Gentoo", "Rock hopper"]
NUMBERS = (np.random.default_rng(0).normal(size=(60, 3)) * [3, 900, 1] + [0, 1200, 9]).round(2)
LABELS = [CLASSES[i % 3] for i in range(60)]


def rows(spell=str):
    return [[*map(spell, numbers), label] for numbers, label in zip(NUMBERS.tolist(), LABELS, strict=True)]


def saved(table, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(table)
    return text.getvalue()


CLEAN = saved([HEADER, *rows()])


def with_column(name, cells):
    return saved([[name, *HEADER], *([cell, *row] for cell, row in zip(cells, rows(), strict=True))])


def read(text, label=None):
    return select(parse_table(text.encode()), label)


def assert_holds(dataset, numbers=NUMBERS, labels=LABELS):
    def standardised(features):
        return (features - np.nanmean(features, axis=0)) / np.nanstd(features, axis=0)

    np.testing.assert_allclose(standardised(dataset.features), standardised(numbers), atol=1e-4)
    assert [dataset.class_names[code] for code in dataset.labels] == labels
