"""A comparison as CSV or JSON."""

import csv
import io
import json
from dataclasses import asdict

from losses.tables.dataset import Dataset
from losses.tables.results import Comparison, LossResult
from losses.tables.wording import printable

_CSV_HEADER = (
    "label loss trained_for_k k accuracy low high gain gain_low gain_high lambdas reordered_top_1 "
    "class_average common_average rare_average network_accuracy network_low network_high"
)


def to_csv(dataset: Dataset, comparison: Comparison) -> str:
    """One row for each loss and k. Gains are over the first loss."""
    label = printable(dataset.label)
    # A spreadsheet runs a cell that starts with one of = + - @, and an apostrophe makes it text. One set
    # to split at semicolons would start a new cell after each, so they become commas.
    label = ("" if label[0].isalnum() else "'") + label.replace(";", ",")
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_CSV_HEADER.split())
    nothing = [None] * 3
    for result in comparison.results:
        for k, accuracy in result.accuracy.items():
            averages = [*(average.accuracy[k] for average in result.class_average.values()), *nothing][:3]
            network = comparison.network.accuracy[k] if comparison.network else nothing
            before = _cells(*accuracy, *result.gain.get(k, nothing))
            after = _cells(result.reordered_top_1.mean, *averages, *network)
            writer.writerow([label, result.loss, comparison.k, k, *before, lambdas(result), *after])
    return text.getvalue()


def to_json(dataset: Dataset, comparison: Comparison) -> str:
    report = {
        "label": dataset.label,
        "rows": len(dataset.labels),
        "tested_rows": comparison.tested_rows,
        "features": dataset.features.shape[1],
        "classes": len(dataset.class_names),
        "notes": dataset.notes,
        "k": comparison.k,
        "verdict": comparison.verdict,
        "results": [_fields(result) for result in comparison.results],
        "network": comparison.network and _fields(comparison.network),
    }
    return json.dumps(report, indent=2) + "\n"


def lambdas(result: LossResult) -> str:
    return " ".join(f"{value:g}" for value in result.regularization)


def _cells(*fractions: float | None) -> list[str]:
    return ["" if fraction is None else f"{fraction:.6f}" for fraction in fractions]


def _fields(result: LossResult) -> dict[str, object]:
    reordered = result.reordered_top_1
    return {
        "loss": result.loss,
        "accuracy": {k: estimate.mean for k, estimate in result.accuracy.items()},
        "interval": {k: [estimate.low, estimate.high] for k, estimate in result.accuracy.items()},
        "gain": {k: estimate._asdict() for k, estimate in result.gain.items()},
        "reordered_top_1": reordered.mean,
        "reordered_interval": [reordered.low, reordered.high],
        "class_average": {name: asdict(average) for name, average in result.class_average.items()},
        "lambdas": result.regularization,
        "examples": [asdict(example) for example in result.examples],
    }
