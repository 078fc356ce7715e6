"""What a reader's file and choice of columns mean to `losses.tables`, for the section #real-data."""

from dataclasses import replace
from typing import TYPE_CHECKING

from app.state.uploads import SMALL_BYTES, Upload

# The functions import `losses.tables` themselves, since it brings Arrow and SciPy with it.
if TYPE_CHECKING:
    from losses.tables import Dataset, Limits, Table

LABEL, DROP, KEEP = "ldk"  # a column's role; any other letter leaves it to the reader of tables
SMALL_WORK = 3e8  # about two seconds, in the units of `Limits.work`
SMALL_UNPACKED_MEGABYTES = 2


def dataset_of(table: "Table", roles: str, limits: "Limits") -> "Dataset":
    """`roles` has a letter for each column, in order."""
    from losses.tables import select

    def having(role: str) -> list[str]:
        return [name for name, letter in zip(table.columns, roles, strict=False) if letter == role]

    return select(table, next(iter(having(LABEL)), None), limits, drop=having(DROP), keep=having(KEEP))


def is_large(upload: Upload, roles: str) -> bool:
    """Whether comparing may take more than a moment. Only a small file is opened to find out."""
    from losses.tables import PAGE_LIMITS, TooLarge, parse_table

    if upload.size > SMALL_BYTES:
        return True
    limits = replace(PAGE_LIMITS, megabytes=SMALL_UNPACKED_MEGABYTES, work=SMALL_WORK)
    try:
        dataset_of(parse_table(upload.data or b"", limits), roles, limits)
    except TooLarge:
        return True
    except Exception:
        pass  # the job will meet the same error, as quickly, and report it
    return False
