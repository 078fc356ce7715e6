"""What a comparison found."""

from dataclasses import dataclass

from losses.tables.intervals import Estimate


@dataclass(frozen=True)
class Example:
    """A test row that one of two losses has in its top k and the other misses."""

    row: int  # as a spreadsheet numbers it
    true_class: str
    found_by: str  # catalogue key
    top_k: dict[str, list[str]]  # by catalogue key, best first


@dataclass(frozen=True)
class ClassAverage:
    """Accuracy by k, with each of some classes counting equally."""

    classes: int
    accuracy: dict[int, float]


@dataclass(frozen=True)
class LossResult:
    """Accuracies are fractions, by k. Gains and examples are against the first loss, which has none."""

    loss: str  # catalogue key
    name: str
    accuracy: dict[int, Estimate]
    gain: dict[int, Estimate]
    gain_over_softmax: dict[int, Estimate]
    reordered_top_1: Estimate  # with its k best classes put in softmax's order
    class_average: dict[str, ClassAverage]  # "all", then "common" and "rare" if sizes differ much
    regularization: list[float]  # the λ chosen in each split
    examples: list[Example]


@dataclass(frozen=True)
class Comparison:
    k: int
    results: list[LossResult]  # in the order asked for
    softmax: LossResult  # trained whether asked for or not
    network: LossResult | None  # softmax on a small network
    verdict: str  # one paragraph a line; the first says what to do
    tested_rows: int
    splits: int

    @property
    def models(self) -> list[LossResult]:
        """All that was trained, as a report lists it."""
        asked_for = any(result.loss == self.softmax.loss for result in self.results)
        return [
            *self.results,
            *([] if asked_for else [self.softmax]),
            *([self.network] if self.network else []),
        ]
