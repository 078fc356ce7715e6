"""Links, embedding and exports."""

import csv
import io
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.reference import accuracy
from tests.browser.servers import COLD_SERVE, ROOT, serving

READOUTS = ("a-top-1", "a-top-2", "b-top-1", "b-top-2", "a-pin", "a-loss", "arrows-top-2")


def test_a_copied_link_restores_picture_and_numbers_on_another_server(open_essay, server):
    essay = open_essay(permissions=["clipboard-read", "clipboard-write"])
    entries = essay.page.evaluate("history.length")
    essay.pick("a", "smooth_top_k_hinge_beta")
    essay.visit("one-example")
    essay.drag(essay.handle("plane-a"), essay.point("plane-a", -1, 3))
    essay.visit("arrows").get_by_label("1st guess").check()
    essay.drag(essay.handle("arrows", 2), essay.point("arrows", 0.9, -0.3))
    essay.page.mouse.click(*essay.point("arrows", -0.9, -0.1))
    section = essay.visit("training")
    essay.drag(essay.handle("circle-a", 1), essay.point("circle-a", -0.3, 0.6))
    section.get_by_role("button", name="Resample").click()
    essay.settle()
    section.get_by_label("Training step").fill("130")
    expect(section).to_have_attribute("data-state", "paused")
    essay.page.get_by_role("button", name="Copy link").click()
    expect(essay.page.locator("#notes")).to_contain_text("Link copied")
    link = essay.page.evaluate("navigator.clipboard.readText()")
    assert link.endswith("#training")
    assert set(essay.link) == {"a", "gaps", "arrows", "first", "pin", "start", "seed", "step"}
    assert essay.page.evaluate("history.length") == entries

    with serving(*COLD_SERVE) as other:
        restored = open_essay(url=link.replace(server.url, other.url))
        expect(restored.visit("training")).to_have_attribute("data-state", "paused")
        restored.visit("arrows")
        assert [restored.text(name) for name in READOUTS] == [essay.text(name) for name in READOUTS]
        for figure in ("plane-a", "arrows", "circle-b", "strip-a", "accuracy"):
            assert restored.picture(figure) == essay.picture(figure), figure
        restored.page.close()


def test_a_bad_value_gets_a_note_as_text_and_the_rest_of_the_link_applies(open_essay):
    essay = open_essay("a=<img src=x>&seed=-4&b=top_k_entropy&utm_source=mail")
    notes = essay.page.locator("#notes")
    expect(notes).to_contain_text("a cannot be “<img src=x>”")
    expect(notes).to_contain_text("seed cannot be “-4”")
    expect(essay.page.get_by_label("Loss B", exact=True)).to_have_value("top_k_entropy")
    assert essay.link == {"b": "top_k_entropy"}


def test_a_bad_setting_is_refused_and_the_control_goes_back(open_essay):
    essay = open_essay("seed=5")
    section = essay.visit("training")
    section.get_by_text("Settings", exact=True).click()
    section.get_by_label("Seed").fill("1.5")
    section.get_by_label("Seed").press("Enter")
    expect(essay.page.locator("#notes")).to_contain_text("seed cannot be “1.5”")
    expect(section.get_by_label("Seed")).to_have_value("5")
    section.get_by_label("Seed").fill("6")
    section.get_by_label("Seed").press("Enter")
    expect(essay.page.locator("#notes")).to_be_empty()


def test_an_embedded_figure_is_live_alone_with_the_pickers(open_essay):
    essay = open_essay("embed=one-example-planes&b=top_k_hinge_alpha&k=1")
    essay.visit("one-example-planes")
    expect(essay.page.locator("section[data-open]")).to_have_id("one-example")
    expect(essay.page.locator(".subtitle, .body > p").locator("visible=true")).to_have_count(0)
    expect(essay.page.get_by_label("Loss B", exact=True).locator(":checked")).to_have_text("top-1 SVM α")


@pytest.mark.parametrize("query", ["k=1&amp;seed%3D7", "k=1&#38;seed=7"])
def test_a_mangled_link_is_read_and_mended(open_essay, query):
    essay = open_essay(query)
    essay.page.wait_for_url(re.compile(r"/\?k=1&seed=7$"))
    expect(essay.page.get_by_label("Seed", exact=True).first).to_have_value("7")


def test_a_reload_in_mid_play_keeps_the_step_which_the_server_was_not_sent(open_essay):
    essay = open_essay("embed=training&speed=0.5")
    training = essay.visit("training")
    training.get_by_role("button", name="Play", exact=True).click()
    essay.page.wait_for_function("new URLSearchParams(location.search).get('step') >= 10")
    expect(training).to_have_attribute("data-state", "playing")
    assert "step" not in essay.script("runtime/channel", "m.latestQuery()")
    essay.page.reload()
    expect(training).to_have_attribute("data-state", "paused")
    expect(training.locator('[data-text="step"]')).to_have_text(re.compile(r"step \d\d+ of"))


def test_a_saved_figure_stands_alone(open_essay):
    essay = open_essay("step=800&pin=250&sample_size=100")
    expect(essay.visit("training")).to_have_attribute("data-state", "finished")
    essay.visit("capacity")
    expected = {
        "one-example": [
            "One example under two losses",
            "Softmax",
            "contours",
            "(2, 1)",
            essay.text("b-loss"),
        ],
        "data": ["The ring of labels", "Labels: blue orange green", "Sample size: 100"],
        "arrows": ["Three arrows", "Red:", essay.text("arrows-top-2"), "At 250°"],
        "training": [
            "Training three arrows",
            "Red:",
            "step 800 of 800",
            "Seed: 358",
            "At 250°",
            essay.text("b-top-2"),
        ],
        "accuracy": ["Accuracy by step", "B: Truncated top-2 entropy", "step 800 of 800", "Warm start: on"],
        "capacity": ["More room", "Capacity: 0", "Truncated top-2 entropy"],
    }
    for name, phrases in expected.items():
        svg = ElementTree.fromstring(essay.download(essay.page.locator(f'[data-name="{name}"]').first))
        assert len(svg.findall(".//{*}path")) > 10
        words = "".join(text.text or "" for text in svg.findall("{*}text")).replace(" ", "")
        assert [phrase for phrase in phrases if phrase.replace(" ", "") not in words] == [], name
    image = Image.open(io.BytesIO(essay.download(essay.page.locator('[data-name="capacity"]').last)))
    assert image.width == 2 * int(svg.get("width"))
    assert (0xC8, 0x10, 0x2E) in {color for _, color in image.convert("RGB").getcolors(1 << 24)}


@pytest.mark.parametrize("query", ["step=800", "a=top_k_subset_hinge&b=multiclass_hinge&seed=7&step=12"])
def test_the_exported_run_gives_the_accuracies_on_screen(open_essay, query):
    essay = open_essay(query)
    section = essay.visit("training")
    expect(section).not_to_have_attribute("data-state", "ready")
    script = essay.download(section.get_by_role("button", name="Python script"))
    printed = subprocess.run([sys.executable], input=script, cwd=ROOT, capture_output=True, check=True).stdout
    rows = list(
        csv.DictReader(essay.download(section.get_by_role("button", name="CSV")).decode().splitlines())
    )
    for side, line in zip("ab", printed.decode().splitlines(), strict=True):
        assert line.endswith(f"top-1 {essay.text(f'{side}-top-1')}, top-2 {essay.text(f'{side}-top-2')}")
        row = [row for row in rows if row["side"] == side.upper()][: int(essay.link["step"]) + 1][-1]
        arrows = np.array(list(row.values())[-6:], dtype=float).reshape(3, 2)
        assert 100 * float(row["top_2"]) == pytest.approx(essay.number(f"{side}-top-2"), abs=0.051)
        assert accuracy(arrows, 2) == pytest.approx(100 * float(row["top_2"]), abs=0.02)


def test_bibtex_is_copied(open_essay):
    essay = open_essay(permissions=["clipboard-read", "clipboard-write"])
    essay.settle()
    essay.page.get_by_role("button", name="Copy BibTeX").click()
    expect(essay.page.locator("#notes")).to_contain_text("BibTeX copied")
    copied = essay.page.evaluate("navigator.clipboard.readText()")
    assert "{lapin2015topk," in copied and "{lapin2016loss," in copied
