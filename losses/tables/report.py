"""A comparison as text for a terminal."""

import textwrap
from collections.abc import Iterable, Sequence

from losses.tables.export import lambdas
from losses.tables.intervals import Estimate
from losses.tables.results import Comparison
from losses.tables.wording import listed, quoted

SCREEN_WIDTH = 80


def to_text(comparison: Comparison, full: bool = False) -> str:
    """One screen, unless `full`. The verdict comes last, where it stays in view."""
    verdict = [
        textwrap.fill(line, SCREEN_WIDTH, break_on_hyphens=False) for line in comparison.verdict.split("\n")
    ]
    parts = [
        *(_details(comparison) if full else []),
        _accuracies(comparison),
        _class_averages(comparison),
        verdict,
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def _accuracies(comparison: Comparison) -> list[str]:
    ks = dict.fromkeys((comparison.k, 1))
    rows = [["Accuracy, % (95% interval)", *(f"top-{k}" for k in ks), "reordered"]]
    for result in comparison.models:
        reordered = f"{100 * result.reordered_top_1.mean:.1f}"
        rows.append([result.name, *(_percent(result.accuracy[k]) for k in ks), reordered])
    return _aligned(rows)


def _class_averages(comparison: Comparison) -> list[str]:
    groups = comparison.softmax.class_average
    names = [
        f"all {group.classes:,}" if name == "all" else f"{group.classes:,} {name}"
        for name, group in groups.items()
    ]
    rows = [[f"Top-{comparison.k}, mean over classes", *names]]
    for result in comparison.models:
        rows.append(
            [result.name, *(f"{100 * g.accuracy[comparison.k]:.1f}" for g in result.class_average.values())]
        )
    return _aligned(rows)


def _details(comparison: Comparison) -> list[list[str]]:
    models = comparison.models
    by_k = [["k", *(result.name for result in models)]]
    by_k += [[str(k), *(_percent(result.accuracy[k]) for result in models)] for k in models[0].accuracy]
    names = {result.loss: result.name for result in comparison.results}
    examples = []
    for example in (example for result in models for example in result.examples):
        examples.append(f"  Row {example.row} is {quoted(example.true_class)}")
        for key, top_k in example.top_k.items():
            examples.append(
                f"    {'hit ' if key == example.found_by else 'miss'} {names[key]}: {listed(top_k)}"
            )
    return [
        [
            f"Top-k accuracy in percent on {comparison.tested_rows:,} test rows, with 95% intervals",
            *_aligned(by_k),
        ],
        [f"λ chosen for {result.name}: {lambdas(result)}" for result in models],
        examples
        and [f"Some rows that one loss has in its top {comparison.k} and the other misses", *examples],
    ]


def _aligned(rows: Iterable[Sequence[str]]) -> list[str]:
    """Names to the left, figures to the right."""
    names, *figures = zip(*rows, strict=True)
    columns = [[name.ljust(max(map(len, names))) for name in names]]
    columns += [[cell.rjust(max(map(len, column))) for cell in column] for column in figures]
    return ["  ".join(row) for row in zip(*columns, strict=True)]


def _percent(estimate: Estimate) -> str:
    return "{:.1f} ({:.1f}–{:.1f})".format(*(100 * value for value in estimate))
