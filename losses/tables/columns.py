"""Turn the cells of one column into numbers or into categories."""

import re
import unicodedata
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from losses.tables.wording import listed, quoted

NO_NUMBER = {"", *"? - – — . NA na N/A n/a #N/A NaN nan NULL null None none".split()}  # noqa: SIM905
_NO_NUMBER = pa.array(NO_NUMBER, pa.large_string())
FEWEST_IN_A_CLASS = 5  # a rarer spelling may be a slip
MOST_SLIPS = 0.05  # the share of a column’s cells that may be unlike the rest
_UNIT = "[$€£¥%]"
_ACCOUNTING_MINUS = r"^\((.+)\)$|^(.+)-$"
# D stands for the decimal mark, and G for the mark between thousands.
_NUMBER = (
    r"(?i)^[+-]?(?:(?:(?:[1-9]\d{0,2}(?:[G '’]\d{3})+|\d+)(?:[D]\d*)?|[D]\d+)(?:e[+-]?\d+)?|inf|infinity)$"
)
_SURELY_DECIMAL = r"^-?0?[D]\d|[D](\d\d?|\d{4,}|\d+[eE].*)$"  # so not a mark between thousands


@dataclass(frozen=True, eq=False)
class Column:
    values: np.ndarray  # numbers, with NaN for none, or positions in `names`
    names: list[str] | None = None  # of the categories, where "" is an empty cell
    notes: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)  # what stood among the numbers, besides marks such as NA


def tidy(cell: str) -> str:
    """One spelling for text that looks the same: composed accents and single spaces."""
    return " ".join(unicodedata.normalize("NFC", cell).split())


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


def is_blank(cell: str) -> bool:
    return cell.strip() in NO_NUMBER


def is_number(cell: str) -> bool:
    """Roughly: enough to tell a row of data from a row of names."""
    return bool(re.fullmatch(r"[-−+($€£¥ ]*[.,]?\d[\d.,'’\s]*(e[-+]?\d+)?[-)%$€£¥\s]*", cell.strip(), re.I))


def read_column(cells: pa.Array, as_numbers: bool = False) -> Column:
    """Numbers, unless words are the rule."""
    if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
        return Column(cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
    with suppress(pa.ArrowInvalid):
        if pa.types.is_large_string(cells.type) and (plain := _plain_numbers(cells)):
            return Column(plain.to_numpy(zero_copy_only=False))
    codes, typed = _distinct(cells)
    counts = np.bincount(codes, minlength=len(typed))
    text = pc.utf8_trim_whitespace(pc.utf8_normalize(typed, "NFKC"))
    numbers, notes = _numbers(text, counts)
    is_word = np.isnan(numbers) & ~np.array(pc.is_in(text, _NO_NUMBER))
    known, words = counts[~np.isnan(numbers)], counts[is_word]
    are_slips = words.sum() <= min(max(1, MOST_SLIPS * len(codes)), known.sum() / 3)
    # Many numbers and few different words, such as “<LOD”, however often; but not “1”, “2”, “3 or more”.
    is_measured = len(known) > max(10, 2 * len(words))
    if as_numbers or are_slips or is_measured:
        return Column(numbers[codes], None, notes, typed.filter(is_word).to_pylist())
    return read_categories(cells)


def read_longer(start: Column, cells: pa.Array) -> Column:
    """`cells` go on into a test file, which may have another decimal mark but not another kind of column."""
    if len(cells) == len(start.values):
        return start
    whole = read_categories(cells) if start.names else read_column(cells, as_numbers=True)
    if not whole.words:
        return whole
    end = read_column(cells[len(start.values) :], as_numbers=True)
    return Column(np.append(start.values, end.values), None, start.notes + end.notes, start.words + end.words)


def _plain_numbers(cells: pa.Array) -> pa.Array | None:
    """A short cut for most columns of most files, where the first cells show the decimal mark."""
    for mark in ".,":
        sure = pc.any(pc.match_substring_regex(cells[:50], _SURELY_DECIMAL.replace("D", mark))).as_py()
        if sure and (mark == "." or not pc.any(pc.match_substring(cells, ".")).as_py()):
            pointed = cells if mark == "." else pc.replace_substring(cells, mark, ".")
            return pc.if_else(pc.is_in(cells, _NO_NUMBER), None, pointed).cast(pa.float64())
    return None


def _distinct(cells: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Each cell's position in a list of the different texts."""
    encoded = cells.dictionary_encode()
    texts = encoded.dictionary.cast(pa.large_string()).fill_null("")
    typed = pa.concat_arrays([texts, pa.array([""], pa.large_string())])
    return np.array(encoded.indices.cast(pa.int64()).fill_null(len(typed) - 1)), typed


def _numbers(text: pa.Array, counts: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Under the decimal mark that fits more cells, with NaN for what is no number."""
    text = pc.replace_substring(text, "−", "-")
    # Only the commonest unit is read: 5% beside 0.05, or $5 beside €5, is not one scale.
    units = pc.replace_substring_regex(text, "[^" + _UNIT[1:], "").dictionary_encode()
    rows = counts * np.array(pc.match_substring_regex(text, r"\d"))
    usual = np.array(units.indices) == np.bincount(units.indices, rows).argmax()
    for pattern, replacement in ((rf"\s*{_UNIT}\s*", ""), (_ACCOUNTING_MINUS, r"-\1\2")):
        text = pc.replace_substring_regex(text, pattern, replacement)

    def read(decimal: str, group: str) -> np.ndarray:
        fits = pc.match_substring_regex(text, _NUMBER.replace("D", decimal).replace("G", group))
        plain = pc.replace_substring(pc.replace_substring_regex(text, f"[{group} '’]", ""), decimal, ".")
        return pc.if_else(pc.and_(fits, usual), plain, None).cast(pa.float64()).to_numpy(zero_copy_only=False)

    point, comma = read(".", ","), read(",", ".")
    if lead := counts @ np.isnan(comma) - counts @ np.isnan(point):
        return (point if lead > 0 else comma), []
    differ, same = np.abs(point - comma) > 0, np.abs(point[point == comma])
    if not differ.any() or not same.any():
        return point, []  # if every cell differs, it is by a factor of 1,000, which scaling removes
    # “1.745” beside “738” is a thousand, and beside “2” a fraction.
    first = int(differ.argmax())
    numbers = (max if same.max() >= 100 else min)(point, comma, key=lambda values: abs(values[first]))
    choice = f"read {quoted(text[first].as_py())} as {numbers[first]:g}, and others likewise"
    return numbers, [f"{choice}: its mark could set off decimals or thousands"]


def read_categories(cells: pa.Array) -> Column:
    """The text as typed, but a spelling too rare to be a class joins a common twin in another case."""
    codes, typed = _distinct(cells)
    spellings = [tidy(text) for text in typed.to_pylist()]
    sizes: Counter[str] = Counter()
    for spelling, count in zip(spellings, np.bincount(codes).tolist(), strict=False):
        sizes[spelling] += count
    commonest = {folded(spelling): spelling for spelling, _ in reversed(sizes.most_common())}
    slips = {
        spelling: twin
        for spelling, size in sizes.items()
        if 0 < size < FEWEST_IN_A_CLASS <= sizes[twin := commonest[folded(spelling)]] / size
    }
    names = sorted(spelling for spelling in +sizes if spelling not in slips)
    notes = [f"read {listed(list(slips))} as {listed(list(slips.values()))}"] if slips else []
    alike = defaultdict(list)
    for name in names:
        alike[re.sub(r"\.0*$", "", folded(name))].append(name)
    if apart := next((group for group in alike.values() if len(group) > 1), None):
        notes.append(f"kept spellings such as {listed(apart)} apart")
    index = {name: code for code, name in enumerate(names)}
    return Column(np.array([index.get(slips.get(s, s), -1) for s in spellings])[codes], names, notes)
