"""Compare losses on a data set by cross-validation: the one function behind the page and the command."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass

from threadpoolctl import ThreadpoolController

from losses.catalog import CATALOG
from losses.tables.dataset import FOLDS, Dataset
from losses.tables.limits import TableError
from losses.tables.results import Comparison
from losses.tables.scoring import NETWORK, Scoreboard
from losses.tables.splits import TEST_FILE, assign_folds, prepare_split
from losses.tables.training import SOFTMAX, Trainer
from losses.tables.wording import quoted

NETWORK_UNITS = 64


@dataclass(frozen=True)
class Progress:
    fraction: float
    stage: str


def compare(
    dataset: Dataset,
    losses: Sequence[str],
    k: int,
    seed: int = 0,
    *,
    hidden: int = 0,
    network: bool = True,
    splits: int = FOLDS,
) -> Iterator[Progress | Comparison]:
    """Yield `Progress` after each short piece of work, and last the `Comparison`. To cancel, stop asking.

    `losses` are catalogue keys, and each is compared with the first. A row is tested by a model whose
    preprocessing, λ and weights were all found without it.

    The losses train a linear model, or one with a layer of `hidden` units. Beside a linear one, softmax is
    tried on a small `network`. Fewer `splits` test a fifth of the rows each; a data set with its own test
    rows has one.
    """
    _check_request(dataset, losses, k, splits)
    folds = assign_folds(dataset, seed)
    tested = [TEST_FILE] if dataset.test_rows else list(range(splits))
    board = Scoreboard(dataset, folds, losses, k, seed)
    keys = list(dict.fromkeys([SOFTMAX, *losses]))
    with_network = network and not hidden
    models = len(keys) + with_network

    def run_split(fold: int) -> Generator[float, None, None]:
        """Yields how many models are done."""
        split = yield from prepare_split(dataset, folds, fold)
        trainer, trained = Trainer(split, k, hidden), {}
        for done, key in enumerate(keys):
            trained[key] = yield from trainer.train(key, done)
        if with_network:
            trained[NETWORK] = yield from Trainer(split, k, NETWORK_UNITS).train(SOFTMAX, len(keys))
        for _ in board.record(split, trained):
            yield models

    for number, fold in enumerate(tested):
        stage = f"Split {number + 1} of {len(tested)}" if len(tested) > 1 else "Training"
        for done in _on_one_blas_thread(run_split(fold)):
            yield Progress((number + done / models) / len(tested), stage)
    yield board.comparison(f"a network of {hidden} hidden units" if hidden else "a linear model")


def _check_request(dataset: Dataset, losses: Sequence[str], k: int, splits: int) -> None:
    unknown = [key for key in losses if key not in CATALOG]
    if unknown or not losses:
        problem = f"There is no loss called {quoted(unknown[0])}." if unknown else "No loss was named."
        raise TableError(f"{problem} Choose from: {', '.join(CATALOG)}.")
    classes = len(dataset.class_names)
    if not 1 <= k < classes:
        raise TableError(
            f"k must be from 1 to {classes - 1:,}, not {k}: {quoted(dataset.label)} has {classes:,} classes."
        )
    if not 1 <= splits <= FOLDS:
        raise TableError(f"There can be 1 to {FOLDS} splits, not {splits}.")


def _on_one_blas_thread(work: Iterator[float]) -> Iterator[float]:
    """On a busy machine BLAS threads spin waiting for one another, and a short step takes seconds."""
    libraries = ThreadpoolController()
    while True:
        with libraries.limit(limits=1, user_api="blas"):
            done = next(work, None)
        if done is None:
            return
        yield done
