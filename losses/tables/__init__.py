"""Compare losses on a table: `parse_table`, then `select`, then `compare`."""

from losses.tables.comparison import Progress, compare
from losses.tables.dataset import Dataset
from losses.tables.digit_images import DIGIT_PIXELS, digit_image, digits
from losses.tables.export import to_csv, to_json
from losses.tables.intervals import Estimate
from losses.tables.label import LabelNeeded
from losses.tables.limits import PAGE_LIMITS, Limits, TableError, TooLarge
from losses.tables.reading import parse_table
from losses.tables.report import to_text
from losses.tables.results import ClassAverage, Comparison, Example, LossResult
from losses.tables.selection import select
from losses.tables.table import Table

__all__ = [
    "DIGIT_PIXELS",
    "PAGE_LIMITS",
    "ClassAverage",
    "Comparison",
    "Dataset",
    "Estimate",
    "Example",
    "LabelNeeded",
    "Limits",
    "LossResult",
    "Progress",
    "Table",
    "TableError",
    "TooLarge",
    "compare",
    "digit_image",
    "digits",
    "parse_table",
    "select",
    "to_csv",
    "to_json",
    "to_text",
]
