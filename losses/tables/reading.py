"""Hand a file's bytes to the library that reads its format. Nothing touches the disk."""

import gzip
import io
import re
import warnings
import zipfile
from typing import Any

import filetype
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from bs4 import UnicodeDammit

from losses.tables.layout import from_rows, from_text
from losses.tables.limits import NO_LIMITS, Limits, TableError
from losses.tables.table import Table, distinct_names
from losses.tables.wording import listed, named, quoted

FORMATS = "CSV or other separated text, .xlsx, Parquet, or .npz with arrays X and y"
ENCODINGS = ["utf-8", "windows-1252", "latin-1"]  # the first that fits; the last fits all, and is refused
# How some files start that `filetype` does not know, or that would pass for text.
OTHER_FORMATS = {
    rb"(\xef\xbb\xbf)?\s*(\{\s*[\"}]|\[\s*[\[{])": "JSON",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "HTML or XML",
    rb"(?is)(%.*\n)?@relation": "ARFF",
    rb"\S+( +\d+:\S+){2}": "LIBSVM data",
    rb"%PDF": "a PDF",
    rb"\x80[\x02-\x05]": "a pickle",
    rb"\x93NUMPY": "a single NumPy array",
    rb"\x89HDF": "HDF5",
    rb"ARROW1": "Arrow or Feather",
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Office file, such as .xls",
}


def parse_table(data: bytes, limits: Limits = NO_LIMITS) -> Table:
    """The format is told from the content. Limits hold for the unpacked size."""
    limits.check_size(len(data))
    kind = "gzip"
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.bytes_to_unpack)
            limits.check_size(len(data))
        if data.startswith(b"PAR1"):
            kind = "Parquet"
            return _parquet(data, limits)
        if data.startswith(b"PK\x03\x04"):
            kind = ".xlsx, .npz or zip"
            return _zipped(data, limits)
    except (TableError, MemoryError):
        raise
    except Exception:  # each library has errors of its own, whose messages may quote the file
        raise TableError(f"This {kind} file is damaged or cut short. Save it again.") from None
    return _text(data, limits)


def _unsupported(kind: str) -> TableError:
    return TableError(f"The file is {kind}, which cannot be read here. Save the table as {FORMATS}.")


def _text(data: bytes, limits: Limits) -> Table:
    for start, kind in OTHER_FORMATS.items():
        if re.match(start, data[:20_000]):
            raise _unsupported(kind)
    decoded = UnicodeDammit(data or b" ", user_encodings=ENCODINGS)  # a byte-order mark comes before these
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding
    is_binary = len(re.findall("[\x00-\x08\x0e-\x1a]", text[:1000])) > 20  # control characters
    if is_binary or encoding == "latin-1":
        known = filetype.guess_extension(data)
        raise _unsupported(f"a .{known} file" if known else "not text in UTF-8, UTF-16 or Windows-1252")
    table = from_text(text, limits)
    if encoding == "windows-1252":
        table.notes.append("Read the text as Windows-1252. If names look garbled, save it as “CSV UTF-8”.")
    return table


def _zipped(data: bytes, limits: Limits) -> Table:
    archive = zipfile.ZipFile(io.BytesIO(data))
    limits.check_size(sum(entry.file_size for entry in archive.infolist()))  # zipfile never reads past these
    names = archive.namelist()
    if "xl/workbook.xml" in names:
        return _workbook(data, limits)
    if all(name.endswith(".npy") for name in names):
        return _arrays(data, limits)
    extension = filetype.guess_extension(data)
    raise _unsupported("a zip archive" if extension == "zip" else f"a .{extension} file")


def _workbook(data: bytes, limits: Limits) -> Table:
    """The sheet with the most cells near its top, since a cover or a legend often comes first."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter here
        sheets = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets

    def cells_at_top(sheet: Any) -> int:
        sheet.reset_dimensions()  # some programs state them wrongly
        return sum(cell is not None for row in sheet.iter_rows(max_row=50, values_only=True) for cell in row)

    sheet = max(sheets, key=cells_at_top)
    table = from_rows((["" if cell is None else str(cell) for cell in row] for row in sheet.values), limits)
    if others := [other.title for other in sheets if other is not sheet]:
        table.notes.insert(0, f"Read sheet {quoted(sheet.title)}, and not {listed(others)}.")
    return table


def _arrays(data: bytes, limits: Limits) -> Table:
    arrays = np.load(io.BytesIO(data), allow_pickle=False)
    keys = {key.lower(): key for key in sorted(arrays.files, reverse=True)}
    if not {"x", "y"} <= keys.keys():
        raise TableError(f"An .npz file needs arrays named X and y. This one has {listed(arrays.files)}.")
    try:
        x, y = arrays[keys["x"]], arrays[keys["y"]].squeeze()
    except ValueError:
        raise TableError(
            "X or y is damaged or holds Python objects, which are never unpickled. "
            "Save X.astype(float) and y.astype(str)."
        ) from None
    if x.dtype.kind not in "biuf" or y.ndim != 1 or x.shape[:1] != y.shape or not x.size:
        raise TableError(
            f"X must have a row of numbers for each label in y. X is {x.dtype}{x.shape} and y is {y.shape}."
        )
    x = x.reshape(len(y), -1)
    y = np.char.decode(y, "utf-8", "backslashreplace") if y.dtype.kind == "S" else y
    limits.check_shape(len(y), x.shape[1] + 1)
    others = sorted(set(arrays.files) - {keys["x"], keys["y"]})
    notes = [f"Read X and y, and not {listed(others)}."] if others else []
    columns = np.ascontiguousarray(x.T, np.promote_types(x.dtype, np.float32))
    cells = [*map(pa.array, columns), pa.array(y, from_pandas=True)]
    return Table([*(f"x{i}" for i in range(x.shape[1])), "y"], cells, np.arange(len(y)) + 1, notes)


def _parquet(data: bytes, limits: Limits) -> Table:
    import pyarrow.parquet

    about = pyarrow.parquet.read_metadata(pa.BufferReader(data))
    if not about.num_rows:
        raise TableError("The file has no rows.")
    limits.check_shape(about.num_rows, about.num_columns)
    groups = map(about.row_group, range(about.num_row_groups))
    parts = [group.column(i) for group in groups for i in range(about.num_columns)]
    limits.check_size(sum(max(part.total_uncompressed_size, 4 * part.num_values) for part in parts))
    # Text stays a dictionary: one long value, repeated, would unpack to far more than the file states.
    texts = [column.path for column in about.schema if column.physical_type == "BYTE_ARRAY"]
    table = pyarrow.parquet.ParquetFile(pa.BufferReader(data), read_dictionary=texts).read()
    table.validate(full=True)
    names, cells, others = [], [], []
    for name, column in zip(table.column_names, (column.combine_chunks() for column in table), strict=True):
        if _is_plain(column.type):
            names.append(name)
            cells.append(column)
        elif width := _list_length(column):  # such as embeddings
            limits.check_shape(table.num_rows, len(names) + width)
            names += [f"{name}[{i}]" for i in range(width)]
            cells += [pc.list_element(column, i) for i in range(width)]
        else:
            others.append(name)
    notes = others and [f"Left out {named('column', others)}: not text, numbers or lists of one length."]
    return Table(distinct_names(names), cells, np.arange(table.num_rows) + 1, notes)


def _is_plain(kind: pa.DataType) -> bool:
    return not pa.types.is_nested(kind) and "binary" not in str(kind) and "extension" not in str(kind)


def _list_length(column: pa.Array) -> int:
    if not hasattr(column, "value_lengths") or not _is_plain(column.type.value_type):
        return 0
    shortest, longest = pc.min_max(column.value_lengths()).as_py().values()
    return longest if shortest == longest else 0
