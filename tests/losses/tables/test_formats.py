import bz2
import gzip
import io
import pickle
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from losses.tables import PAGE_LIMITS, TableError, parse_table, select
from tests.losses.tables.penguins import CLEAN, HEADER, LABELS, NUMBERS, assert_holds, rows

FRAME = pd.DataFrame(rows(float), columns=HEADER)


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        for row in table:
            sheet.append(row)
    return written(book.save)


def arrays(**named):
    return written(lambda file: np.savez_compressed(file, **named))


def zipped(name, content):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(name, content)

    return written(write)


SAME_TABLE = {
    "Unicode Text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "starts like a bitmap": CLEAN.replace("length", "BMI").encode(),
    "UTF-8 full of signs": CLEAN.replace("-", "−").replace("length", "ê−ê").encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "workbook": workbook(data=[HEADER, *rows(float)]),
    "workbook of text": workbook(data=[HEADER, *rows()]),
    "Parquet": FRAME.to_parquet(),
    "Parquet in groups": FRAME.astype({"species": "category"}).to_parquet(row_group_size=7),
    "Parquet of lists": pd.DataFrame({"embedding": list(NUMBERS), "label": LABELS}).to_parquet(),
    "npz": arrays(X=NUMBERS, y=LABELS),
    "npz of images": arrays(X=NUMBERS.reshape(60, 3, 1).astype(">f8"), y=np.array(LABELS)[:, None]),
}
REPORTED = {
    "Windows-1252": (CLEAN.encode("cp1252"), "Read the text as Windows-1252"),
    "index of two levels": (
        FRAME.set_axis(pd.MultiIndex.from_product([range(20), range(3)])).to_csv().encode(),
        "“(column 1)” and “(column 2)”: an index",
    ),
    "other sheets": (
        workbook(About=[["A survey"]], Birds=[HEADER, *rows(float)]),
        "“Birds”, and not “About”",
    ),
    "title, and a margin": (
        workbook(data=[["Birds"], [], *([None, *row] for row in [HEADER, *rows()])]),
        "row 1: titles",
    ),
    "index in Parquet": (FRAME.set_axis(np.arange(60) * 7 % 101).to_parquet(), "an index"),
    "images in Parquet": (
        FRAME.assign(image=b"\xff", tags=[{"a": 1}] * 60).to_parquet(),
        "“image” and “tags”",
    ),
    "no values in Parquet": (FRAME.assign(note=None).to_parquet(), "“note”: no values"),
    "dates in Parquet": (
        FRAME.assign(day=pd.date_range("2020-01-01", periods=60)).to_parquet(),
        "“day”: text",
    ),
    "other arrays": (arrays(X=NUMBERS, y=LABELS, names=[1]), "not “names”"),
}
REFUSED = {
    "JSON lines": (FRAME.to_json(orient="records", lines=True).encode(), "is JSON"),
    "JSON in gzip": (gzip.compress(FRAME.to_json(orient="records").encode()), "is JSON"),
    "HTML": (FRAME.to_html().encode(), "is HTML"),
    "pickle": (pickle.dumps(FRAME), "is a pickle"),
    "npy": (written(lambda file: np.save(file, NUMBERS)), "single NumPy array"),
    "xls": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), r"\.xls,"),
    "bzip2": (bz2.compress(CLEAN.encode()), r"is a \.bz2 file"),
    "zip": (zipped("birds.csv", CLEAN), "is a zip archive"),
    "noise": (np.random.default_rng(0).bytes(5000), "not text"),
    "objects": (arrays(X=NUMBERS, y=np.array(LABELS, object)), "never unpickled"),
    "other names": (arrays(data=NUMBERS, target=LABELS), "“data” and “target”"),
    "too few labels": (arrays(X=NUMBERS, y=LABELS[1:]), "for each label"),
    **{
        f"half a {name}": (SAME_TABLE[name][:300], "cut short")
        for name in ("gzip", "workbook", "Parquet", "npz")
    },
}


@pytest.mark.parametrize("data", SAME_TABLE.values(), ids=SAME_TABLE)
def test_every_format_gives_the_same_table(data):
    dataset = select(parse_table(data))
    assert_holds(dataset)
    assert dataset.notes == []


@pytest.mark.parametrize(("data", "note"), REPORTED.values(), ids=REPORTED)
def test_what_a_file_holds_besides_is_reported(data, note):
    dataset = select(parse_table(data))
    assert_holds(dataset)
    assert note in " ".join(dataset.notes)


@pytest.mark.parametrize(("data", "message"), REFUSED.values(), ids=REFUSED)
def test_anything_else_is_refused_as_what_it_is(data, message):
    with pytest.raises(TableError, match=message):
        parse_table(data)


@pytest.mark.parametrize("name", ["pêche", "Größe €", "96 ℃, № 2", "Пуги", "坝寒", "👩‍💻"])
def test_a_name_survives_each_encoding_that_can_hold_it(name):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        if name.encode(encoding, "replace").decode(encoding) == name:
            assert parse_table(CLEAN.replace("depth", f'"{name}"').encode(encoding)).columns[2] == name


def test_labels_saved_as_bytes_are_read_even_if_they_are_no_utf_8():
    for encoding, name in (("utf-8", "Adélie"), ("cp1252", r"Ad\xe9lie")):
        data = arrays(X=NUMBERS, y=np.char.encode(LABELS, encoding))
        assert select(parse_table(data)).class_names[0] == name


def test_the_test_file_may_have_another_format():
    dataset = select(parse_table(SAME_TABLE["Parquet"]), test=parse_table(SAME_TABLE["workbook"]))
    assert_holds(dataset, np.vstack([NUMBERS] * 2), LABELS * 2)


@pytest.mark.parametrize(
    "make",
    [
        lambda: gzip.compress(b"1,a\n" * 10**5),
        lambda: workbook(data=[["x" * 20_000, 1]] * 20),
        lambda: arrays(X=np.zeros((1000, 100)), y=np.zeros(1000)),
        lambda: pd.DataFrame(np.zeros((10_000, 10))).add_prefix("x").to_parquet(),
    ],
    ids=["gzip", "workbook", "npz", "Parquet"],
)
def test_the_limit_holds_for_the_unpacked_size(make):
    data, limits = make(), replace(PAGE_LIMITS, megabytes=0.25)
    assert len(data) < limits.bytes_to_unpack
    with pytest.raises(TableError, match="MB of data"):
        parse_table(data, limits)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(list(SAME_TABLE)), st.floats(0, 1), st.binary(min_size=1, max_size=8))
def test_a_damaged_file_of_any_format_is_read_or_refused(name, place, patch):
    data = SAME_TABLE[name]
    at = int(place * len(data))
    try:
        dataset = select(parse_table(data[:at] + patch + data[at + len(patch) :], PAGE_LIMITS))
    except TableError:
        return
    assert len(dataset.features) == len(dataset.labels)
