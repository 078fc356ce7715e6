"""Score trained models on each split's test rows, and sum the splits up."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from losses.catalog import CATALOG
from losses.tables.dataset import Dataset
from losses.tables.intervals import Estimate, Sample
from losses.tables.limits import TableError
from losses.tables.models import blocks, scores
from losses.tables.ranking import first_after_reordering, ranks, top_classes
from losses.tables.results import ClassAverage, Comparison, Example, LossResult
from losses.tables.splits import Split
from losses.tables.training import SOFTMAX, Trained
from losses.tables.verdict import Evidence, verdict

NETWORK = "softmax on a small network"  # stands beside the catalogue's keys, none of which has a space
LARGEST_K_SHOWN = 10  # unless the chosen k is larger
EXAMPLES_EACH_WAY = 3
UNEQUAL_SIZES = 5  # times as many rows in the largest class as in the smallest


class Scoreboard:
    def __init__(self, dataset: Dataset, folds: np.ndarray, losses: Sequence[str], k: int, seed: int) -> None:
        self._dataset, self._folds, self._losses, self._k, self._seed = dataset, folds, losses, k, seed
        # A rank of 0 marks a row that has not been tested.
        self._ranks: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(folds), dtype=int))
        self._reordered: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(folds), dtype=bool))
        self._chosen: dict[str, list[float]] = defaultdict(list)
        self._examples: dict[str, list[Example]] = defaultdict(list)

    def record(self, split: Split, trained: Mapping[str, Trained]) -> Iterator[None]:
        """Pauses between blocks of rows."""
        for key, (weights, regularization) in trained.items():
            if not all(np.isfinite(part).all() for part in weights):
                raise TableError(f"Training with {self._name(key)} gave weights that are not finite numbers.")
            self._chosen[key].append(regularization)
            judge = weights if key == NETWORK else trained[SOFTMAX].weights
            for rows in blocks(weights, split.test):
                inputs, labels = split.inputs[rows], split.labels[rows]
                own = scores(weights, inputs)
                self._ranks[key][rows] = ranks(own, labels)
                self._reordered[key][rows] = first_after_reordering(
                    own, scores(judge, inputs), labels, self._k
                )
                yield
        first = self._losses[0]
        for key in set(self._losses) - {first}:
            self._find_examples(split, {first: trained[first], key: trained[key]})

    def _find_examples(self, split: Split, pair: Mapping[str, Trained]) -> None:
        (first, key), k, names = pair, self._k, self._dataset.class_names
        for winner, loser in ((key, first), (first, key)):
            rows = split.test[(self._ranks[winner][split.test] <= k) & (self._ranks[loser][split.test] > k)]
            room = EXAMPLES_EACH_WAY - sum(example.found_by == winner for example in self._examples[key])
            for row in np.random.default_rng(self._seed).permutation(rows)[:room]:
                label = split.labels[row]
                top_k = {
                    loss: [
                        names[code] for code in top_classes(scores(weights, split.inputs[[row]])[0], label, k)
                    ]
                    for loss, (weights, _) in pair.items()
                }
                self._examples[key].append(
                    Example(int(self._dataset.row_numbers[row]), names[label], winner, top_k)
                )

    def comparison(self, model: str) -> Comparison:
        dataset, k, first = self._dataset, self._k, self._losses[0]
        tested = np.flatnonzero(self._ranks[SOFTMAX])
        found = {key: ranks[tested] for key, ranks in self._ranks.items()}
        sample, labels = Sample(self._folds[tested], dataset.originals[tested]), dataset.labels[tested]
        ks = range(1, min(max(k, LARGEST_K_SHOWN), len(dataset.class_names) - 1) + 1)
        learnt_from = dataset.labels[: len(dataset.labels) - dataset.test_rows]
        sizes = np.bincount(learnt_from, minlength=len(dataset.class_names))

        def gains(key: str, baseline: str) -> dict[int, Estimate]:
            rivals = 1 if key == NETWORK else len(set(self._losses) - {baseline})
            return {j: sample.difference(found[key] <= j, found[baseline] <= j, rivals) for j in ks}

        def result(key: str, with_gain: bool) -> LossResult:
            return LossResult(
                loss=SOFTMAX if key == NETWORK else key,
                name=self._name(key),
                accuracy={j: sample.accuracy(found[key] <= j) for j in ks},
                gain=gains(key, first) if with_gain else {},
                gain_over_softmax=gains(key, SOFTMAX),
                reordered_top_1=sample.accuracy(self._reordered[key][tested]),
                class_average=_class_averages(found[key], labels, sizes, ks),
                regularization=self._chosen[key],
                examples=sorted(
                    self._examples[key], key=lambda example: (example.found_by != key, example.row)
                ),
            )

        results = [result(key, position > 0) for position, key in enumerate(self._losses)]
        softmax, network = result(SOFTMAX, False), result(NETWORK, True) if NETWORK in found else None
        lead = {key: sample.difference(found[NETWORK] <= k, found[key] <= k) for key in found if network}
        guessing = float(np.isin(labels, np.argsort(-sizes)[:k]).mean())
        advice = verdict(Evidence(k, model, results, softmax, network, lead, guessing))
        return Comparison(k, results, softmax, network, advice, len(tested), len(self._chosen[SOFTMAX]))

    def _name(self, key: str) -> str:
        return key if key == NETWORK else CATALOG[key].label(self._k)


def _class_averages(
    found: np.ndarray, labels: np.ndarray, sizes: np.ndarray, ks: range
) -> dict[str, ClassAverage]:
    """Over the tested classes. A rare one is nearer in ratio to the smallest than to the largest."""
    present, position, counts = np.unique(labels, return_inverse=True, return_counts=True)
    by_class = {k: np.bincount(position, found <= k) / counts for k in ks}
    sizes = np.maximum(sizes[present], 1)
    groups = {"all": sizes > 0}
    if sizes.max() >= UNEQUAL_SIZES * sizes.min():
        rare = sizes < np.sqrt(sizes.max() * sizes.min())
        groups |= {"common": ~rare, "rare": rare}
    return {
        name: ClassAverage(int(members.sum()), {k: float(by_class[k][members].mean()) for k in ks})
        for name, members in groups.items()
    }
