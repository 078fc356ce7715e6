import csv
import io
import subprocess
import sys

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from sklearn.datasets import load_digits

from losses import tables
from tests.browser.servers import ROOT

CLASSES = ["<img src=x onerror=alert(1)>", "=1+1", "<b>bold</b>", "Zoë & co", "{{ 7 * 7 }}"]
LABEL = "=<i>label</i>"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    """Long enough to travel in two pieces, with names that look like markup and formulas."""
    random = np.random.default_rng(0)
    labels = np.arange(1500) % len(CLASSES)
    points = random.normal(size=(len(labels), 3)) + random.normal(size=(len(CLASSES), 3))[labels]
    path = tmp_path_factory.mktemp("tables") / "<u>mine.csv"
    with path.open("w", newline="", encoding="utf-8") as out:
        writer = csv.writer(out)
        writer.writerow(["<script>remark</script>", "p", "q", "r", "side", LABEL])
        for row, (point, label) in enumerate(zip(points, labels, strict=True)):
            side = "left" if random.random() < 0.5 else "right"
            writer.writerow([f"remark {row} " + "x" * 120, *point, side, CLASSES[label]])
    assert path.stat().st_size > 256_000
    return path


def finished(essay, source):
    root = essay.page.locator("#real-data")
    expect(root).to_have_attribute("data-source", source)
    essay.settle()
    expect(root).to_have_attribute("data-state", "finished", timeout=120_000)
    return essay.visit("real-data")


def results(essay):
    return essay.download(essay.page.get_by_role("button", name="Save the results as CSV")).decode()


def choose(essay, path):
    control = essay.page.get_by_label("Your table")
    expect(control).to_be_enabled()
    control.set_input_files(path)


def test_a_link_restores_the_digits_and_their_examples(open_essay):
    essay = open_essay("embed=real-data&real_k=3&real_components=4&real_code=a", size=(360, 640))
    root = finished(essay, "digits")
    *_, comparison = tables.compare(tables.digits(4), ["softmax_cross_entropy", "truncated_top_k_entropy"], 3)
    assert essay.text("real-verdict") == comparison.verdict
    for side, result in zip("ab", comparison.results, strict=True):
        for name, k in (("k", 3), ("1", 1)):
            assert essay.text(f"real-{side}-top-{name}") == f"{result.accuracy[k].mean:.1%}"

    example, digits = root.locator(".example").first, load_digits()
    row = int(example.get_attribute("data-row")) - 1
    drawn = np.zeros((8, 8))
    for rect in example.locator("rect").all():
        drawn[int(rect.get_attribute("y")), int(rect.get_attribute("x"))] = rect.get_attribute("opacity")
    np.testing.assert_allclose(drawn, digits.images[row] / 16, atol=0.006)
    expect(example.locator("mark")).to_have_text(str(digits.target[row]))

    expect(root.locator("pre")).to_contain_text("softmax_cross_entropy(scores, labels).mean()")
    assert essay.page.evaluate("document.documentElement.scrollWidth") <= 360
    assert Axe().run(essay.page, "#real-data").response["violations"] == []


def test_an_upload_gives_the_numbers_of_the_command_and_stays_text(open_essay, server, file):
    essay = open_essay("embed=real-data&real_k=2", size=(360, 640))
    choose(essay, file)
    root = finished(essay, "upload")
    command = [sys.executable, "-m", "app.commands", "compare", file, "--k", "2", "--format", "csv"]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout.decode()
    assert results(essay) == printed
    assert not next(csv.DictReader(io.StringIO(printed)))["label"].startswith("=")

    expect(root).to_contain_text("<u>mine.csv")
    expect(root).to_contain_text(f"1,500 rows, 5 features and 5 classes, with “{LABEL}” as the label")
    expect(root).to_contain_text("Left out column “<script>remark</script>”")
    shown = root.locator(".example bdi").all_text_contents()
    assert set(shown) <= set(CLASSES)
    assert any("<" in name for name in shown)
    assert root.locator("img, script, i, u, bdi *").count() == 0
    assert essay.link == {"embed": "real-data", "real_k": "2"}
    assert "mine" not in server.log
    assert essay.page.evaluate("document.documentElement.scrollWidth") <= 360
    assert Axe().run(essay.page, "#real-data").response["violations"] == []


def test_label_cancel_refusal_and_sending_again(open_essay, file, tmp_path):
    essay = open_essay("embed=real-data&real_k=2")
    page = essay.page
    choose(essay, file)
    root = finished(essay, "upload")
    column = page.get_by_label("Label column")
    column.select_option("p")
    expect(page.get_by_test_id("real-status")).to_contain_text("“p” cannot be the label")

    # In one task, so that the comparison cannot end before the click.
    column.evaluate("""async (column) => {
        column.value = "side";
        column.dispatchEvent(new Event("change"));
        await (await import("essay/runtime/channel.js")).settled();
        document.querySelector("[data-job]").click();
    }""")
    expect(root).to_have_attribute("data-state", "cancelled")
    root.get_by_role("button", name="Run again").click()
    finished(essay, "upload")
    expect(page.get_by_test_id("real-k-note")).to_contain_text("this uses k = 1")
    before = results(essay)

    large = tmp_path / "large.csv"
    with large.open("wb") as out:
        out.truncate(50 * 2**20 + 1)
    choose(essay, large)
    expect(root.get_by_role("alert")).to_contain_text("large.csv is over 50 MB")
    assert results(essay) == before

    # The server forgets the file, as a restarted one would have.
    essay.script("runtime/channel", "m.call('real-data', 'use_digits')")
    expect(root).to_have_attribute("data-source", "digits")
    page.evaluate("window.dispatchEvent(new Event('reconnected'))")
    finished(essay, "upload")
    assert results(essay) == before

    root.get_by_role("button", name="Back to the digits").click()
    finished(essay, "digits")
    assert results(essay).splitlines()[1].startswith("digit,")
