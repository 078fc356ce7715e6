import csv
import unicodedata
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from losses.tables import PAGE_LIMITS, LabelNeeded, Limits, TableError, parse_table, select
from tests.losses.tables.penguins import (
    CLASSES,
    CLEAN,
    HEADER,
    LABELS,
    NUMBERS,
    assert_holds,
    read,
    rows,
    saved,
    with_column,
)


def edited(column, changes):
    table = rows()
    for index, cell in changes.items():
        table[index][column] = cell
    return saved([HEADER, *table])


def european(number):
    return f"{number:,.2f}".translate(str.maketrans(".,", ",."))


SAME_TABLE = {
    "clean": CLEAN,
    "tabs": saved([HEADER, *rows()], delimiter="\t"),
    "bars": saved([HEADER, *rows()], delimiter="|"),
    "all quoted": saved([HEADER, *rows()], quoting=csv.QUOTE_ALL),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "blank rows": CLEAN.replace("Gentoo\n", "Gentoo\n\n  \n,,,\n"),
    "spaces": CLEAN.replace(",", " , "),
    "decomposed accent": CLEAN.replace("é", unicodedata.normalize("NFD", "é"), 7),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": saved([HEADER, *rows(european)]),
    "thousands points": saved([HEADER, *rows(european)], delimiter=";"),
    "thousands commas": saved([HEADER, *rows("{:,}".format)]),
    "thousands spaces": saved([HEADER, *rows(lambda n: european(n).replace(".", "\xa0"))], delimiter=";"),
    "aligned with spaces": CLEAN.replace(",", "   ")
    .replace("\n", "\n  ")
    .replace("Rock hopper", '"Rock hopper"'),
    "typographic minus": CLEAN.replace("-", "−"),
    "accountant's minus": saved([HEADER, *rows(lambda n: f"({-n})" if n < 0 else n)]),
    "percent": saved([HEADER, *rows("{}%".format)]),
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_other_ways_to_save_a_table_change_nothing(text):
    dataset = read(text)
    assert_holds(dataset)
    assert (dataset.label, dataset.notes) == ("species", [])


REPORTED = {
    "title": ("Penguins\n\n" + CLEAN, "row 1: titles"),
    "title with commas": ("Penguins, by size, by age, by sex, by year, 2020\n" + CLEAN, "row 1: titles"),
    "comments": ("# made by a program\n" + saved([HEADER, *rows()], delimiter=" "), "row 1: titles"),
    "padded titles": ("Penguins,,,\nExported,today,,\n" + CLEAN, "rows 1 and 2: titles"),
    "units": (saved([HEADER, ["cm", "g", "cm", ""], *rows()]), "row 2: titles, units"),
    "footnote": (CLEAN + "Source: a survey\n", "row 62: titles"),
    "totals": (CLEAN + "1,2,3,\n", "row 62: no label"),
    "repeated header": (CLEAN + saved([HEADER]), "row 62: titles"),
    "no header": (saved(rows()), "no header"),
    "title and no header": ("Penguins,,,\n" + saved(rows()), "no header"),
    "numbers as names": (saved([[7, 3, 12, "species"], *rows()]), "row 1 as the header"),
    "trailing separator": (CLEAN.replace("\n", ",\n"), "“(column 5)”: no values"),
    "padded footnote": (CLEAN + "Source: a survey,,,\n", "row 62: titles"),
    "index from pandas": (with_column("", np.arange(60) % 20), "“(column 1)”: an index"),
    "sampled index": (with_column("Unnamed: 0", np.arange(60) * 37 % 1009), "“Unnamed: 0”: an index"),
    "index after joining": (with_column("index", np.arange(60) % 20), "“index”: an index"),
    "index after resampling": (with_column("index", np.arange(60) * 13 % 30), "“index”: an index"),
    "counter above a total": (with_column("n", range(60)) + ",1,2,3,\n", "“n”: an index"),
    "row names from R": (with_column("", range(60))[1:], "one name short"),
    "two-row header": (saved([["size", "", "", "kind"], HEADER, *rows()]), "row 1: titles"),
    "cell of two lines": (CLEAN.replace("Rock hopper", '"Rock\nhopper"', 1), "several lines in row 4"),
    "slip of case": (CLEAN.replace("Gentoo", "gentoo", 1), "read “gentoo” as “Gentoo”"),
    "named id": (with_column("birdId", np.arange(60) * 37 % 1009), "“birdId”: an index"),
    "counter": (with_column("no", np.random.default_rng(0).permutation(60) + 100), "“no”: an index"),
    "free text": (with_column("remark", [f"seen\nday {i}" for i in range(60)]), "“remark”: text"),
    "constant": (with_column("year", [2020] * 60), "“year”: the same value"),
    "mixed units": (with_column("cost", [f"{'$€'[i % 2]}{i}" for i in range(60)]), "“cost”: text"),
}


@pytest.mark.parametrize(("text", "note"), REPORTED.values(), ids=REPORTED)
def test_whatever_is_left_out_is_reported(text, note):
    dataset = read(text)
    assert_holds(dataset)
    assert note in " ".join(dataset.notes)


@pytest.mark.parametrize(
    ("cell", "note"),
    [
        ("", "1 cell without"),
        ("n/a", "1 cell without"),
        ("-inf", "1 cell without"),
        ("about 3", "such as “about 3”"),
        ("#DIV/0!", "such as “#DIV/0!”"),
        (" $- ", "such as “$-”"),
    ],
)
def test_a_cell_without_a_number_is_a_reported_gap(cell, note):
    dataset = read(edited(1, {0: cell}))
    expected = NUMBERS.copy()
    expected[0, 1] = np.nan
    assert_holds(dataset, expected)
    assert len(dataset.notes) == 1
    assert note in dataset.notes[0] and "“weight”" in dataset.notes[0]


def test_a_first_row_without_numbers_is_still_data():
    assert len(read(saved([HEADER, ["", "NA", "?", "Gentoo"], *rows()])).labels) == 61


def test_row_numbers_are_those_of_a_spreadsheet():
    text = "Title\n\n" + with_column("remark", ["two\nlines", *["one"] * 59]).replace(
        "Gentoo\n", "Gentoo\n\n", 1
    )
    assert read(text).row_numbers[:4].tolist() == [4, 5, 7, 8]


def test_categories_become_one_feature_each():
    dataset = read(with_column("island", ["north", "south", "", "north"] * 15))
    assert dataset.features[:4, :3].tolist() == [[0, 1, 0], [0, 0, 1], [1, 0, 0], [0, 1, 0]]
    assert "“island”, read text as categories" in dataset.notes[0]


def test_a_table_of_text_alone_keeps_its_header():
    dataset = read(
        saved([["cap", "kind"], *(["ab"[i % 2], label] for i, label in enumerate(LABELS))]), "kind"
    )
    assert (dataset.label, dataset.features.shape) == ("kind", (60, 2))


def test_a_copy_of_the_label_is_pointed_out():
    assert "“code”, the class alone decides" in read(with_column("code", [0, 1, 2] * 20)).notes[0]


def test_numbers_that_rise_from_row_to_row_are_kept_and_pointed_out():
    dataset = read(with_column("ring", np.arange(60) ** 2))
    assert dataset.features.shape == (60, 4) and "“ring”, the values rise" in dataset.notes[0]


@pytest.mark.parametrize("names", [["A", "a", "b"], ["250", "250.0", "250.00"], ["01", "1", "NA"]])
def test_labels_that_only_look_alike_stay_apart(names):
    assert read(edited(3, dict(enumerate(names * 20))), "species").class_names == names


def test_every_labelled_row_counts_and_odd_classes_are_pointed_out():
    extra = ["King", "NA", "NA", *["GENTOO"] * 5]
    dataset = read(CLEAN + "".join(f"{i},2,3,{label}\n" for i, label in enumerate(extra)))
    assert [dataset.class_names[code] for code in dataset.labels] == LABELS + extra
    notes = " ".join(dataset.notes)
    assert "Took “NA” as a class" in notes and "“GENTOO” and “Gentoo” apart" in notes
    assert "2 classes with fewer than 5 rows: “King” and “NA”" in notes


def test_a_long_tail_may_hold_most_of_the_rows():
    dataset = read(edited(3, {i: f"rare {i}" for i in range(42)}))
    assert (len(dataset.labels), len(dataset.class_names)) == (60, 45)


def test_a_measurement_stays_one_however_often_it_is_below_detection():
    dataset = read(edited(1, dict.fromkeys(range(35), "<LOD")))
    assert np.isnan(dataset.features).sum(axis=0).tolist() == [0, 35, 0]
    assert "35 cells" in dataset.notes[0] and "“<LOD”" in dataset.notes[0]


def test_a_few_numbers_and_a_word_are_categories():
    assert read(with_column("doors", [2, 3, 4, "5 or more"] * 15), "species").features.shape == (60, 7)


def test_one_number_or_nothing_is_yes_or_no():
    column = read(with_column("ringed", ["1", ""] * 30), "species").features[:, 0]
    assert column[0] > column[1] and len(set(column)) == 2


@pytest.mark.parametrize("cells", [NUMBERS[:, 0], np.arange(60) * 7 % 12], ids=["measured", "repeating"])
@pytest.mark.parametrize("name", ["index", "row", "store_id"])
def test_no_feature_is_dropped_for_its_name_alone(name, cells):
    assert_holds(read(with_column(name, cells), "species"), np.column_stack([cells, NUMBERS]))


@pytest.mark.parametrize(("column", "code"), [(0, -9999), (1, 99999), (2, 1e30), (2, -4321)])
def test_a_code_for_no_value_is_a_reported_gap_unless_the_column_is_kept(column, code):
    table = parse_table(edited(column, {3: code, 9: code}).encode())
    expected = NUMBERS.copy()
    expected[[3, 9], column] = np.nan
    assert_holds(select(table), expected)
    assert f"“{code:g}” in 2 cells" in select(table).notes[0]
    expected[[3, 9], column] = code
    assert_holds(select(table, keep=[HEADER[column]]), expected)


@pytest.mark.parametrize("cells", [np.exp(2 * NUMBERS[:, 0] / 3), [0] * 58 + [1, 70], np.arange(60) * 17 - 4])
def test_a_long_tail_or_a_rare_count_is_no_code(cells):
    assert not np.isnan(read(with_column("x", cells), "species").features).any()


@pytest.mark.parametrize(("scale", "shift"), [(1e200, 0), (1e-200, 0), (100, 1.7e12)])
def test_extreme_numbers_keep_their_information(scale, shift):
    assert_holds(read(saved([HEADER, *rows(lambda n: n * scale + shift)])))


def test_numbered_names_are_a_header_even_above_numbered_classes():
    numbers = np.random.default_rng(0).integers(9, size=(60, 5))
    table = parse_table(saved([range(5), *numbers]).encode())
    assert (table.columns, table.rows) == (list("01234"), 60)


@pytest.mark.parametrize(
    ("name", "cells", "label"),
    [
        ("Target", [1, 2] * 30, "Target"),
        ("y", NUMBERS[:, 0], "kind"),
        ("y", np.arange(60) * 7 % 20, ["kind", "y"]),
        ("label", [*"ab" * 10, *(f"rare {i}" for i in range(40))], "label"),
        ("site", ["north", "south"] * 30, ["site", "kind"]),
        ("quality", [3, 4, 5, 6] * 15, ["kind", "quality"]),
        ("travel class", [1, 2] * 30, ["kind", "travel class"]),
    ],
)
def test_the_label_is_guessed_only_when_it_is_plain(name, cells, label):
    try:
        outcome = read(with_column(name, cells).replace("species", "kind")).label
    except LabelNeeded as error:
        outcome = error.candidates
    assert outcome == label


def test_the_one_text_column_among_pixels_is_the_label():
    pixels = np.random.default_rng(0).integers(4, size=(60, 9))
    assert read(saved([["mark", *"abcdefghi"], *np.column_stack([LABELS, pixels])])).label == "mark"


def test_drop_and_keep_overrule_the_reader():
    table = parse_table(with_column("no", range(60)).encode())
    dataset = select(table, drop=["Weight"], keep=["1"])
    assert_holds(dataset, np.column_stack([range(60), NUMBERS[:, ::2]]))
    assert dataset.notes == ["Left out column “weight”: as asked."]
    with pytest.raises(TableError, match="“no” can be only one"):
        select(table, drop=["no"], keep=["no"])


def test_copies_are_found_behind_an_index():
    dataset = read(saved([["", *HEADER], *([i, *row] for i, row in enumerate(rows() * 2))]))
    assert dataset.originals.tolist() == [*range(60)] * 2
    assert "60 rows with the features of an earlier one" in dataset.notes[-1]


def test_coarse_features_repeat_without_being_copies():
    votes = np.random.default_rng(0).integers(2, size=(60, 4))
    dataset = read(saved([[*"abcd", "label"], *np.column_stack([votes, LABELS])]))
    assert dataset.originals.tolist() == [*range(60)]


def test_a_test_file_is_matched_by_name_and_follows_the_training_rows():
    table = parse_table(with_column("id", range(60)).encode())
    test = [map(str.upper, HEADER), rows()[0], [1, 2, 3, "King"], [4, 5, 6, ""], [7, 8, 9, "Gentoo"]]
    dataset = select(table, test=parse_table(saved(list(row)[::-1] for row in test).encode()))
    assert_holds(
        dataset, np.vstack([NUMBERS, NUMBERS[0], [1, 2, 3], [7, 8, 9]]), [*LABELS, "Adélie", "King", "Gentoo"]
    )
    notes = " ".join(dataset.notes)
    assert dataset.test_rows == 3 and "row 4 of the test file: no label" in notes
    assert "Only the test file has class “King”" in notes and "1 test row with the features of" in notes
    with pytest.raises(TableError, match="test file lacks column “length”"):
        select(table, test=parse_table(saved(row[1:] for row in [HEADER, *rows()]).encode()))


def test_a_test_file_may_have_its_own_decimal_mark_but_not_its_own_kinds_of_column():
    table = parse_table(CLEAN.encode())
    test = parse_table(saved([HEADER, *rows(european)], delimiter=";").encode())
    assert_holds(select(table, test=test), np.vstack([NUMBERS] * 2), LABELS * 2)
    wordy = select(table, test=parse_table(edited(0, {i: f"word {i}" for i in range(60)}).encode()))
    assert np.isnan(wordy.features).sum(axis=0).tolist() == [60, 0, 0]


def test_one_parse_serves_any_label_in_any_letter_case():
    table = parse_table(with_column("Île", ["north", "south"] * 30).encode())
    assert select(table, " îLE ").class_names == ["north", "south"]
    assert select(table, "SPECIES").class_names == CLASSES


def test_repeated_names_are_told_apart():
    assert parse_table(CLEAN.replace("weight", "length").encode()).columns[:2] == [
        "length (column 1)",
        "length (column 2)",
    ]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("mark", ".,")
def test_a_mark_that_may_set_off_thousands_is_read_so_and_reported(mark, separator):
    weights = 900 + 7 * np.arange(60)
    cells = ["NA", *(f"{weight:,}".replace(",", mark) for weight in weights[1:])]
    dataset = read(saved([["weight", "species"], *zip(cells, LABELS, strict=True)], delimiter=separator))
    assert_holds(dataset, np.append(np.nan, weights[1:])[:, None])
    assert f"“1{mark}005” as 1005" in dataset.notes[0]


REFUSED = {
    "empty": (b" \n", "empty"),
    "header only": (saved([HEADER]).encode(), "no rows of data"),
    "one column": (b"a\n1\n3\n", "only one column"),
    "short row": ((CLEAN + "1,2,Gentoo\n").encode(), "Row 62.* 3 cells where other rows have 4"),
    "long row": ((CLEAN + "1,2,3,5,Gentoo\n").encode(), "Row 62.* 5 cells"),
    "unquoted decimal commas": (CLEAN.replace(".", ",").encode(), "Row 1.* 4 cells where other rows have 7"),
    "unclosed quote": (edited(3, {40: "@"}).replace("@", '"').encode(), "quote in row 42"),
    "stray quotes": (edited(3, {10: "@a", 40: "b@"}).replace("@", '"').encode(), "quote in row 12"),
    "stray quotes, one row apart": (
        edited(0, {10: "@1", 11: "2@"}).replace("@", '"').encode(),
        "quote in row 12",
    ),
    "few rows": (saved([HEADER, *rows()[:6]]).encode(), "at least 10 different rows"),
    "one class": (edited(3, dict.fromkeys(range(60), "x")).encode(), "Which column is the label"),
    "no features": (saved([["id", "y"], *enumerate(LABELS)]).encode(), "No column but the label"),
}


@pytest.mark.parametrize(("data", "message"), REFUSED.values(), ids=REFUSED)
def test_a_file_that_cannot_be_used_gets_its_cause(data, message):
    with pytest.raises(TableError, match=message):
        select(parse_table(data))


@pytest.mark.parametrize(
    ("label", "message"), [("kind", "Choose from “length”"), ("depth", "cannot be the label")]
)
def test_a_bad_label_is_refused(label, message):
    with pytest.raises(TableError, match=message):
        read(CLEAN, label)


@pytest.mark.parametrize(
    "tighter", [{"megabytes": 1e-4}, {"rows": 59}, {"columns": 3}, {"classes": 2}, {"work": 1e3}]
)
def test_limits_are_inclusive_and_point_to_the_command(tighter):
    exact = replace(PAGE_LIMITS, rows=60, columns=4, classes=3)
    assert_holds(select(parse_table(CLEAN.encode(), exact), limits=exact))
    limits = replace(exact, **tighter)
    with pytest.raises(TableError, match="topk-explainer compare"):
        select(parse_table(CLEAN.encode(), limits), limits=limits)


def test_categories_count_towards_the_limit_on_columns():
    table = parse_table(with_column("site", list("abcdef") * 10).encode())
    with pytest.raises(TableError, match="more than 8 features"):
        select(table, "species", Limits(columns=8))


def test_text_far_down_a_long_file_does_not_spoil_its_column():
    dataset = read(CLEAN + saved(rows()) * 900 + "oops,1,1,Gentoo\n")
    expected = np.vstack([np.tile(NUMBERS, (901, 1)), [np.nan, 1, 1]])
    assert_holds(
        replace(dataset, features=dataset.features.astype(float)), expected, [*LABELS * 901, "Gentoo"]
    )


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.integers(0, len(CLEAN)), st.integers(0, 3000), st.text(',;\t"\n\r\0 .-1aé', max_size=12))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(start, length, patch):
    try:
        dataset = read(CLEAN[:start] + patch + CLEAN[start + length :])
    except TableError:
        return
    assert len(dataset.features) == len(dataset.labels) == len(dataset.row_numbers)
    assert not np.isinf(dataset.features).any()
