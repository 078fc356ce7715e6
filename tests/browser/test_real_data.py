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
BOTTOM = "figure => figure.getBoundingClientRect().bottom"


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
    essay.visit("your-table")
    return root


def results(essay):
    return essay.download(essay.page.get_by_role("button", name="Save the results as CSV")).decode()


def choose(essay, path):
    control = essay.page.get_by_label("Your table", exact=True)
    expect(control).to_be_enabled()
    control.set_input_files(path)
    expect(essay.page.locator("#real-data")).to_have_attribute("data-state", "asking")
    expect(essay.page.get_by_test_id("real-status")).to_contain_text(f"“{LABEL}” or “side”")
    essay.page.get_by_label("Label column").select_option(LABEL)


def test_a_link_restores_the_digits_and_their_examples(open_essay):
    essay = open_essay("embed=real-data&real_k=3&real_components=4&real_code=a", size=(360, 640))
    root = finished(essay, "digits")
    *_, comparison = tables.compare(tables.digits(4), ["softmax_cross_entropy", "truncated_top_k_entropy"], 3)
    assert essay.text("real-verdict") == comparison.verdict
    for side, result in zip("ab", comparison.results, strict=True):
        for name, k in (("k", 3), ("1", 1)):
            assert essay.text(f"real-{side}-top-{name}") == f"{result.accuracy[k].mean:.1%}"

    assert essay.text("real-network-top-k") == f"{comparison.network.accuracy[3].mean:.1%}"
    assert essay.text("real-b-reordered-top-1") == f"{comparison.results[1].reordered_top_1.mean:.1%}"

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
    command = [sys.executable, "-m", "app.commands", "compare", file, "--label", LABEL]
    command += ["--k", "2", "--format", "csv"]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout.decode()
    assert results(essay) == printed
    assert not next(csv.DictReader(io.StringIO(printed)))["label"].startswith("=")

    expect(root).to_contain_text("<u>mine.csv")
    expect(root).to_contain_text(f"1,500 rows, 5 features and 5 classes, with “{LABEL}” as the label")
    expect(root).to_contain_text("Left out column “<script>remark</script>”")
    shown = root.locator(".example bdi").all_text_contents()
    assert set(shown) <= set(CLASSES)
    assert any("<" in name for name in shown)
    assert root.locator(".real :is(img, script, i, u, bdi *)").count() == 0
    assert essay.link == {"embed": "real-data", "real_k": "2"}
    assert "mine" not in server.log
    assert essay.page.evaluate("document.documentElement.scrollWidth") <= 360
    assert Axe().run(essay.page, "#real-data").response["violations"] == []


def test_label_cancel_drop_and_refusal(open_essay, file, tmp_path):
    essay = open_essay("embed=real-data&real_k=2", size=(1200, 760))
    page = essay.page
    assert page.locator("#real-data figure").first.evaluate(BOTTOM) <= 760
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
    expect(root.locator("pre")).to_contain_text("truncated_top_k_entropy(scores, labels, k=1)")
    before = results(essay)

    page.get_by_label("Column to drop or keep").select_option("q")
    root.get_by_role("button", name="Drop", exact=True).click()
    expect(page.get_by_test_id("real-account")).to_contain_text("Left out column “q”: as asked")
    root.get_by_role("button", name="Undo: drop “q”").click()
    finished(essay, "upload")

    large = tmp_path / "large.csv"
    with large.open("wb") as out:
        out.truncate(50 * 2**20 + 1)
    page.get_by_label("Your table", exact=True).set_input_files(large)
    expect(page.get_by_test_id("real-refusal")).to_contain_text("large.csv is over 50 MB")
    assert results(essay) == before

    root.get_by_role("button", name="Back to the digits").click()
    finished(essay, "digits")
    assert results(essay).splitlines()[1].startswith("digit,")


def test_a_cut_line_keeps_the_result_and_the_file_follows_when_it_is_needed(open_essay, file):
    essay = open_essay("embed=your-table&real_k=2", size=(1200, 760))
    page = essay.page
    finished(essay, "digits")
    assert page.locator("#your-table").evaluate(BOTTOM) <= 760
    choose(essay, file)
    root = finished(essay, "upload")
    verdict, sent = essay.text("real-verdict"), []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(len(frame))))
    root.evaluate("""root => {
        window.changes = 0;
        const attributeFilter = ["data-state", "data-source"];
        new MutationObserver(() => window.changes++).observe(root, { attributeFilter });
        const { send } = WebSocket.prototype;
        WebSocket.prototype.send = function () {
            WebSocket.prototype.send = send;
            this.close();
        };
        const back = new Promise((resolve) => window.addEventListener("reconnected", resolve));
        import("essay/runtime/channel.js").then((channel) => channel.set({ real_code: "a" }));
        return back.then(() => {});
    }""")
    essay.settle()
    assert (essay.text("real-verdict"), page.evaluate("window.changes")) == (verdict, 0)
    assert 0 < sum(sent) < 10_000

    page.get_by_label("Guesses, k").select_option("3")
    finished(essay, "upload")
    expect(page.get_by_test_id("real-verdict")).to_contain_text("top-3")
    expect(page.get_by_test_id("real-account")).to_contain_text(f"“{LABEL}” as the label")
    assert sum(sent) > file.stat().st_size
