"""Find out whether a top-k loss would help on your own table."""

import argparse
import io
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from app.commands import own_losses

if TYPE_CHECKING:
    from losses.tables import Comparison, Dataset, Table

DEFAULT_LOSSES = ["softmax_cross_entropy", "truncated_top_k_entropy"]
DEFAULT_K = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        type=Path,
        help="one example a row: CSV or other text, .xlsx, Parquet, .npz or gzip",
    )
    parser.add_argument(
        "--label",
        metavar="COLUMN",
        help="the column that holds the class (default: the one that plainly does)",
    )
    for name, words in {"drop": "leave these columns out", "keep": "use these columns as they stand"}.items():
        parser.add_argument(f"--{name}", metavar="COLUMN", nargs="+", action="extend", default=[], help=words)
    parser.add_argument(
        "--test", metavar="FILE", type=Path, help="score on this file instead of on splits of FILE"
    )
    parser.add_argument(
        "--k",
        type=int,
        help=f"how many guesses count as a hit (default: {DEFAULT_K}, or fewer if there are few classes)",
    )
    parser.add_argument(
        "--losses",
        metavar="KEY",
        nargs="+",
        help=f"each is compared with the first (default: {' '.join(DEFAULT_LOSSES)}, and any added)",
    )
    own_losses.add_argument(parser)
    parser.add_argument("--format", choices=["table", "csv", "json"], default="table", help="default: table")
    parser.add_argument(
        "--full", action="store_true", help="add every k, the chosen λ and example rows to the table"
    )


def run(args: argparse.Namespace) -> int:
    own_losses.add(args.add_loss)
    try:
        status = _compare_file(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has left. Python flushes once more on exit, which must not fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status


def _compare_file(args: argparse.Namespace) -> int:
    # Imported in each function, so that --help and the other commands do not wait for JAX.
    from losses import tables

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale: the report has λ and the file's names
    try:
        dataset = _dataset(args)
        if args.format != "json":
            print(
                _account(dataset, args), file=sys.stderr if args.format == "csv" else sys.stdout, flush=True
            )
        comparison = _compare(dataset, args)
    except tables.LabelNeeded as error:
        return _fail(f"{error} Name it with --label.")
    except tables.TableError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("The table does not fit in memory. Try fewer rows or columns.")

    if args.format == "table":
        print(tables.to_text(comparison, args.full), end="")
    else:
        print((tables.to_csv if args.format == "csv" else tables.to_json)(dataset, comparison), end="")
    return 0


def _dataset(args: argparse.Namespace) -> "Dataset":
    from losses.tables import TableError, select

    table = _read(args.file)
    try:
        test = args.test and _read(args.test)
    except TableError as error:
        raise TableError(f"In the test file: {error}") from None

    def columns(given: list[str]) -> list[str]:
        """People also write a list as a,b,c."""
        return [name for text in given for name in ([text] if text in table.columns else text.split(","))]

    return select(table, args.label, drop=columns(args.drop), keep=columns(args.keep), test=test)


def _read(path: Path) -> "Table":
    from losses.tables import TableError, parse_table

    try:
        return parse_table(path.read_bytes())
    except OSError as error:
        raise TableError(f"Cannot read {str(path)!r}: {error.strerror}.") from None


def _account(dataset: "Dataset", args: argparse.Namespace) -> str:
    guessed = " That is a guess: --label chooses another." if args.label is None else ""
    lines = [f"Read {dataset.summary}{guessed}", *(f"  {note}" for note in dataset.notes)]
    return "".join(f"{line}\n" for line in lines)


def _compare(dataset: "Dataset", args: argparse.Namespace) -> "Comparison":
    from tqdm import tqdm

    from losses import tables
    from losses.catalog import CATALOG

    keys = args.losses or [*DEFAULT_LOSSES, *(key for key, loss in CATALOG.items() if loss.is_own)]
    k = min(DEFAULT_K, len(dataset.class_names) - 1) if args.k is None else args.k
    with tqdm(total=1, disable=None, leave=False, bar_format="{l_bar}{bar}| {remaining} left") as bar:
        for step in tables.compare(dataset, list(dict.fromkeys(keys)), k):
            if isinstance(step, tables.Progress):
                bar.set_description(step.stage, refresh=False)
                bar.update(step.fraction - bar.n)
            else:
                comparison = step
    return comparison


def _fail(message: str) -> int:
    print(f"topk-explainer compare: {message}", file=sys.stderr)
    return 1
