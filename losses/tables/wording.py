"""Small pieces of the sentences that readers see."""

from collections.abc import Sequence

import numpy as np

LONGEST_NAME = 40
LONGEST_LIST = 8


def printable(text: str) -> str:
    """Spell out control characters, which would otherwise act on a terminal or reorder a line."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def quoted(name: str) -> str:
    return f"“{printable(name[:LONGEST_NAME])}{'…' if len(name) > LONGEST_NAME else ''}”"


def counted(number: int | np.integer, noun: str) -> str:
    plural = "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"


def listed(items: Sequence[object] | np.ndarray, joint: str = "and") -> str:
    """The first few items, text in quotes, and a count of the rest."""
    shown = [quoted(item) if isinstance(item, str) else str(item) for item in items[:LONGEST_LIST]]
    if len(items) > LONGEST_LIST:
        shown.append(f"{len(items) - LONGEST_LIST:,} more")
    return shown[0] if len(shown) == 1 else f"{', '.join(shown[:-1])} {joint} {shown[-1]}"


def named(noun: str, items: Sequence[object] | np.ndarray) -> str:
    """For example: rows 3, 7 and 9."""
    return f"{counted(len(items), noun).partition(' ')[2]} {listed(items)}"
