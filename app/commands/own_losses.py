"""`--add-loss`, which both commands take."""

import argparse
import sys
from collections.abc import Iterable


def add_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--add-loss",
        metavar="FILE.py:FUNCTION",
        action="append",
        default=[],
        help="add a JAX function of (scores, labels, *, k) to the losses; also module:function; repeatable",
    )


def add(places: Iterable[str]) -> None:
    """Ends the command if one of them cannot be used."""
    for place in places:
        from losses.catalog import LossError, add_loss

        try:
            add_loss(place)
        except LossError as error:
            sys.exit(f"topk-explainer: --add-loss {place}: {error}")
