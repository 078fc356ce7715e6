"""How large a table may be, and the one error that a reader is shown."""

import math
from dataclasses import dataclass


class TableError(ValueError):
    """A table or a request that cannot be used. The message is plain text, written for the reader."""


class TooLarge(TableError):
    """It is past one of the `Limits`."""


@dataclass(frozen=True)
class Limits:
    megabytes: float = math.inf
    rows: float = math.inf
    columns: float = math.inf
    classes: float = math.inf
    work: float = math.inf  # in the units of `check_work`

    @property
    def bytes_to_unpack(self) -> int:
        """Enough to find out whether a file is too large, or −1 for all."""
        return int(self.megabytes * 2**20) + 1 if self.megabytes < math.inf else -1

    def check_size(self, size: int) -> None:
        _check(size / 2**20, self.megabytes, "MB of data")

    def check_shape(self, rows: int, columns: int) -> None:
        _check(rows, self.rows, "rows")
        _check(columns, self.columns, "columns")

    def check_work(self, rows: int, features: int, classes: int) -> None:
        """Refuse a job before its features are laid out in memory."""
        _check(classes, self.classes, "classes")
        _check(features, self.columns, "features once each category has its own column")
        # A loss costs about as much per score as 200 features do, and copying a row as much as 10 classes.
        # Small tables train for a fixed number of steps, as if they had 20,000 rows.
        if max(rows, 20_000) * (features + 200) * (classes + 10) > self.work:
            raise TooLarge(
                f"Training on {rows:,} rows with {features:,} features and {classes:,} classes is more work "
                f"than this page takes on. {_USE_THE_COMMAND}"
            )


NO_LIMITS = Limits()
PAGE_LIMITS = Limits(megabytes=50, rows=200_000, columns=2_048, classes=1_000, work=6e9)

_USE_THE_COMMAND = "The command line has no such limit: topk-explainer compare FILE"


def _check(amount: float, limit: float, unit: str) -> None:
    if amount > limit:
        raise TooLarge(f"The table has more than {limit:,.0f} {unit}, the limit here. {_USE_THE_COMMAND}")
