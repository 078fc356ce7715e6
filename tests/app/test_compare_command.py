import csv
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
