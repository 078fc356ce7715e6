"""The Letter Recognition table: 20,000 printed capitals, each described by 16 measurements.

The data is David Slate's, from the UCI Machine Learning Repository. letter_recognition.csv.gz holds it whole.
"""

from functools import cache
from importlib.resources import files

from losses.tables import Dataset, parse_table, select


@cache
def letter_recognition() -> Dataset:
    """Read just as the command would read it from a file."""
    packed = files("losses.tables").joinpath("letter_recognition.csv.gz").read_bytes()
    return select(parse_table(packed), "Letter")
