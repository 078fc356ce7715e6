"""Find out whether a top-k loss would help on your own table."""

import argparse
import io
import os
import sys
from pathlib import Path

from app.commands import own_losses

DEFAULT_LOSSES = ["softmax_cross_entropy", "truncated_top_k_entropy"]
DEFAULT_K = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", type=Path, help="a CSV or TSV file in UTF-8, one example a row"
    )
    parser.add_argument(
        "--label", metavar="COLUMN", help="the column that holds the class (default: a guess)"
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
        default=DEFAULT_LOSSES,
        help=f"each is compared with the first (default: {' '.join(DEFAULT_LOSSES)})",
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
    try:
        data = args.file.read_bytes()
    except OSError as error:
        return _fail(f"Cannot read {str(args.file)!r}: {error.strerror}.")

    # Imported here so that --help and the other commands do not wait for JAX and pandas.
    from tqdm import tqdm

    from losses import tables

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale: the report has λ and the file's names
    try:
        dataset = tables.select(tables.parse_table(data), args.label)
        if args.format != "json":
            guessed = " That is a guess: --label chooses another." if args.label is None else ""
            account = [f"Read {dataset.summary}{guessed}", *(f"  {note}" for note in dataset.notes), ""]
            print(*account, sep="\n", file=sys.stderr if args.format == "csv" else sys.stdout, flush=True)
        k = min(DEFAULT_K, len(dataset.class_names) - 1) if args.k is None else args.k
        with tqdm(total=1, disable=None, leave=False, bar_format="{l_bar}{bar}| {remaining} left") as bar:
            for step in tables.compare(dataset, list(dict.fromkeys(args.losses)), k):
                if isinstance(step, tables.Progress):
                    bar.set_description(step.stage, refresh=False)
                    bar.update(step.fraction - bar.n)
                else:
                    comparison = step
    except tables.TableError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("The table does not fit in memory. Try fewer rows or columns.")

    if args.format == "table":
        print(tables.to_text(comparison, args.full), end="")
    else:
        print((tables.to_csv if args.format == "csv" else tables.to_json)(dataset, comparison), end="")
    return 0


def _fail(message: str) -> int:
    print(f"topk-explainer compare: {message}", file=sys.stderr)
    return 1
