"""Find the table in rows of text: its header, its data, and what lies around them."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from losses.tables.columns import MOST_SLIPS, is_blank, is_number
from losses.tables.limits import Limits, TableError, TooLarge
from losses.tables.table import Table, distinct_names
from losses.tables.wording import counted, named, quoted

SEPARATORS = "\t;|, "  # beside an earlier one, commas and spaces are decimal marks or punctuation
HEAD_ROWS = 200  # enough to see the layout
WORDS_IN_A_REMARK = 3  # fewer, alone in a row, could be a label whose features are all missing
BLOCK_CELLS = 200_000  # held as Python strings at a time

Row = tuple[int, list[str]]  # its number, as a spreadsheet shows it, and its cells


def from_text(text: str, limits: Limits) -> Table:
    """With the separator that cuts the most rows into the same number of cells."""
    start = text.lstrip()[:100_000]  # shorter than the longest cell that `csv` allows

    def regularity(separator: str) -> float:
        head = list(islice(filter(None, _split(start, separator)), HEAD_ROWS))
        width = _usual_width(head)
        regular = sum(len(cells) == width > 1 for cells in head)
        return regular / 2 if separator == " " else regular  # text has spaces whatever separates its cells

    separator = max(SEPARATORS, key=regularity)
    return from_rows(_split(text, separator), limits, separator)


def _split(text: str, separator: str) -> Iterator[list[str]]:
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(text.replace("\0", "").encode()), "utf-8")
    if separator == " ":
        lines = (" ".join(line.split()) + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 0
    try:
        for cells in reader:
            line = reader.line_num
            yield cells
    except csv.Error:
        raise _open_quote(f"line {line + 1}") from None


def from_rows(rows: Iterable[list[str]], limits: Limits, separator: str = "") -> Table:
    """Without a `separator` they come from a sheet, where a row ends at its last value."""
    filled = _filled_rows(rows, limits)
    head = list(islice(filled, HEAD_ROWS))
    if not head:
        raise TableError("The file is empty.")
    width = _usual_width([cells for _, cells in head]) if separator else max(len(cells) for _, cells in head)
    if width < 2:
        raise TableError(
            "The file has only one column. It needs a label and at least one feature, "
            "separated by commas, semicolons, tabs, vertical bars or spaces."
        )
    if not separator:
        head = [(number, _padded(cells, width)) for number, cells in head]
        filled = ((number, _padded(cells, width)) for number, cells in filled)
    header, names, around, notes = _find_header(head, width)

    blocks, waiting, row_numbers = [], [], []
    broken: dict[int, bool] = {}  # rows with a line break in a cell: does that cell hold whole rows?
    for number, cells in chain(head, filled):
        if separator and "\n" in (text := "".join(cells).strip()):
            broken[number] = text.count(separator) >= 0.9 * (width - 1) * text.count("\n")
        if number == header or number in around:
            continue
        is_remark = not any(cells[1:]) and (len(cells) < width or len(cells[0].split()) >= WORDS_IN_A_REMARK)
        if cells == names or (is_remark and not broken.get(number)):
            around.add(number)
        elif len(cells) < width or "".join(cells[width:]).strip():
            raise _open_quote(f"row {number}") if number in broken else _wrong_width(number, cells, width)
        else:
            waiting += cells[:width]
            row_numbers.append(number)
            if len(waiting) > BLOCK_CELLS:
                blocks.append(pa.array(waiting, pa.large_string()))
                waiting.clear()
        limits.check_shape(max(len(row_numbers), len(around)), width)
    # Free text can look like rows by chance, but not in most of the cells that have line breaks.
    if (swallowing := [row for row in broken if broken[row]]) and 2 * len(swallowing) >= len(broken):
        raise _open_quote(f"row {swallowing[0]}")
    if not row_numbers:
        raise TableError("The file has a header but no rows of data.")
    if around:
        notes.append(f"Left out {named('row', sorted(around))}: titles, units or remarks around the table.")
    if broken:
        notes.append(f"A quoted cell runs over several lines in {named('row', list(broken))}.")
    flat = pa.concat_arrays([*blocks, pa.array(waiting, pa.large_string())])
    columns = [flat.take(np.arange(position, len(flat), width)) for position in range(width)]
    return Table(distinct_names(names), columns, np.array(row_numbers), notes)


def _filled_rows(rows: Iterable[list[str]], limits: Limits) -> Iterator[Row]:
    size = 0
    for number, cells in enumerate(rows, 1):
        # A sheet can leave out any number of empty cells, and repeat a long text by its number.
        size += len(cells) + len(text := "".join(cells))
        limits.check_size(size)
        if text.strip():
            limits.check_shape(0, len(cells))
            yield number, cells
        elif number > 2**20 + 2 * limits.rows:  # an export may end in a whole sheet of them
            raise TooLarge("The file has over a million blank rows. Remove them.")


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(map(len, rows))  # weighed, so that a long preamble does not outvote the table
    return max(widths, key=lambda width: widths[width] * min(width, 4), default=0)


def _find_header(head: list[Row], width: int) -> tuple[int, list[str], set[int], list[str]]:
    """The header's row or 0, the columns' names, the rows of titles and units, and notes."""
    full = [cells for _, cells in head if len(cells) == width]
    typical = full[len(full) // 2 :][:20]
    known = [[cell for cell in column if not is_blank(cell)] for column in zip(*typical, strict=True)]
    numeric = [i for i, cells in enumerate(known) if 2 * sum(map(is_number, cells)) > len(cells)]
    used = min(map(_filled, typical))  # a row with fewer values may be a title

    def could_be_data(cells: list[str]) -> bool:
        present = [cells[i] for i in numeric if len(cells) == width and not is_blank(cells[i])]
        return len(cells) == width and (not present or any(map(is_number, present)))

    def could_be_names(cells: list[str]) -> bool:
        fits = len(cells) >= width - 1 and not any(cells[width:])
        return fits and _filled(cells) > max(1, used / 2) and not (numeric and could_be_data(cells))

    start = next((i for i, (_, row) in enumerate(head) if could_be_data(row) and _filled(row) >= used), 0)
    above = head[:start]
    choices = [row for row in above if could_be_names(row[1])]
    if all(_filled(cells) < used for _, cells in choices) and _is_header(head[start][1], full, numeric):
        choices.append(head[start])
    # Titles, group names and units repeat themselves or leave gaps, so the header is the most varied row.
    header, names = max(choices, key=lambda row: len(set(row[1]) - {""}), default=(0, []))
    around = {n for n, cells in above if n != header and (n < header or not could_be_data(cells))}
    notes = []
    if not header:
        if misfits := [row for row in above if max(2, width / 2) <= len(row[1]) < width]:
            raise _wrong_width(*misfits[-1], width)
        around |= {number for number, cells in above if not any(cells[1:])}
        names = [str(position + 1) for position in range(width)]
        notes.append(f"Found no header, so the columns are named by position, 1 to {width}.")
    elif len(names) < width and any(cells[-1] for cells in full):
        names = ["", *names]
        notes.append("The header is one name short, so the first column has none, as in a table from R.")
    elif any(map(is_number, names)):
        notes.append(f"Read row {header} as the header, although some of its names are numbers.")
    return header, _padded(names, width)[:width], around, notes


def _is_header(first: list[str], rows: list[list[str]], numeric: list[int]) -> bool:
    """Whether a row that could be data is a header, such as `Letter,1,2,3`."""
    if any(not is_blank(first[i]) and not is_number(first[i]) for i in numeric):
        return True
    steps = np.diff([float(first[i]) for i in numeric if first[i].isdecimal()])
    if len(steps) >= max(3, len(numeric) - 2) and steps.min() == steps.max() > 0:
        return True  # the columns are numbered
    for position in set(range(len(first))) - set(numeric):
        seen = Counter(cells[position] for cells in rows)
        others_repeat = list(seen.values()).count(1) - 1 < MOST_SLIPS * len(rows)
        if first[position] and seen[first[position]] == 1 and (others_repeat or not numeric):
            return True  # a name that is new to its column of text
    return False


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _open_quote(place: str) -> TableError:
    return TableError(
        f"A quote in {place} opens a cell that swallows the lines after it. Remove that quote or close it."
    )


def _wrong_width(row: int, cells: list[str], width: int) -> TableError:
    return TableError(
        f"Row {row}, which starts {quoted(cells[0])}, has {counted(len(cells), 'cell')} where other rows "
        f"have {width:,}. Give every row one cell per column, and put quotes around cells that contain "
        "the separator."
    )
