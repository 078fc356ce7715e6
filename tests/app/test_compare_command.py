import csv
import gzip
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from app.commands.__main__ import main

ROOT = Path(__file__).parents[2]


@pytest.fixture
def table(tmp_path):
    """Six classes that a line separates perfectly, and one row without a label."""
    random = np.random.default_rng(0)
    lines = ["Espèce,a,b,c,d,e,f"]
    for code in np.arange(90) % 6:
        lines.append(",".join([f"c{code}", *map(str, np.eye(6)[code] + random.normal(0, 0.01, 6))]))
    path = tmp_path / "birds.csv"
    path.write_text("\n".join([*lines, ",1,2,3,4,5,6"]), encoding="utf-8")
    return str(path)


def test_json_has_each_default_loss_with_accuracy_by_k(table, capsys):
    assert main(["compare", table, "--label", "ESPÈCE", "--k", "2", "--format", "json"]) == 0
    out, err = capsys.readouterr()
    report = json.loads(out)
    assert [result["loss"] for result in report["results"]] == [
        "softmax_cross_entropy",
        "truncated_top_k_entropy",
    ]
    assert report["results"][0]["accuracy"] == dict.fromkeys("12345", 1.0)
    assert (report["rows"], report["notes"], err) == (90, ["Left out row 92: no label."], "")


def test_csv_keeps_the_account_of_reading_on_stderr(table, capsys):
    assert main(["compare", table, "--k", "2", "--losses", "multiclass_hinge", "--format", "csv"]) == 0
    out, err = capsys.readouterr()
    rows = [(row["loss"], row["k"], float(row["accuracy"])) for row in csv.DictReader(io.StringIO(out))]
    assert rows == [("multiclass_hinge", k, 1) for k in "12345"]
    assert "90 rows, 6 features and 6 classes" in err and "row 92: no label" in err


def test_progress_shows_on_a_terminal(table, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["compare", table, "--k", "2"]) == 0
    assert "%|" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--label", "kind"], "No column is named “kind”"),
        (["--k", "6"], "from 1 to 5"),
        (["--losses", "x"], "“x”"),
    ],
)
def test_a_bad_option_ends_with_a_message(table, capsys, options, message):
    assert main(["compare", table, "--format", "json", *options]) == 1
    out, err = capsys.readouterr()
    assert out == "" and message in err


def test_a_missing_file_ends_with_a_message(tmp_path, capsys):
    assert main(["compare", str(tmp_path / "none.csv")]) == 1
    assert "No such file" in capsys.readouterr().err


def test_the_module_runs_in_an_ascii_locale_without_the_web_libraries(table):
    process = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "app.commands", "compare", table],
        cwd=ROOT,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert "“Espèce” as the label. That is a guess" in process.stdout
    assert "row 92: no label" in process.stdout and "k = 5 leaves nothing to compare" in process.stdout
    imported = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "jax" in imported and not imported & {"panel", "bokeh"}


def test_json_has_the_network_the_reordering_and_the_mean_over_classes(table, capsys):
    assert main(["compare", table, "--k", "2", "--drop", "a,b", "--drop", "c", "--format", "json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["features"] == 3 and "“a”, “b” and “c”: as asked" in report["notes"][1]
    softmax, truncated = report["results"]
    assert report["network"].keys() == softmax.keys()
    assert softmax["reordered_top_1"] == softmax["accuracy"]["1"] == pytest.approx(4 / 6, abs=0.1)
    assert truncated["class_average"]["all"]["accuracy"] == pytest.approx(truncated["accuracy"])


def test_a_test_file_alone_is_scored(table, tmp_path, capsys):
    test = tmp_path / "test.csv.gz"
    header, *lines = Path(table).read_text(encoding="utf-8").splitlines()[:13]
    test.write_bytes(gzip.compress("\n".join([header, *lines]).replace("c0", "c1").encode()))
    assert main(["compare", table, "--test", str(test), "--k", "2", "--format", "json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["tested_rows"] == 12 and report["results"][0]["accuracy"]["1"] == 10 / 12


def test_the_report_fits_one_screen_and_ends_with_the_verdict(table, capsys):
    assert main(["compare", table, "--label", "Espèce", "--k", "2"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    assert "\n".join(lines).rpartition("\n\n")[2].startswith("Keep softmax")


def test_an_unclear_label_stops_with_the_candidates(tmp_path, capsys):
    path = tmp_path / "wine.csv"
    path.write_text("region,x,quality\n" + "".join(f"r{i % 3},{i / 7},{i % 4}\n" for i in range(40)))
    assert main(["compare", str(path)]) == 1
    assert "“region” or “quality”. Name it with --label." in capsys.readouterr().err
