"""Calibration, the ten scores and Letter Recognition, as a reader handles them."""

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from scipy.special import entr, logsumexp, softmax

from app.figures.mix_triangle import CORNERS
from tests.browser.essay import centre

PHONE = {"size": (390, 720), "has_touch": True, "color_scheme": "dark"}


def numbers(essay, name):
    return np.array(essay.link[name].split(","), dtype=float)


def at_mix(essay, side, mix):
    return essay.point(f"mixes-{side}", *(np.divide(mix, 100) @ CORNERS).tolist())


def saved(essay, figure):
    return essay.download(figure.get_by_role("button", name="as SVG")).decode()


def test_the_mix_follows_a_drag_keys_and_presets(open_essay):
    essay = open_essay("embed=calibration-mix&mix=50,40,10", size=(1200, 760))
    figure = essay.visit("calibration-mix")
    expect(figure).to_be_in_viewport(ratio=1)
    assert [essay.number(f"{side}-expected-loss") for side in "ab"] == [0.943, 0.25]
    assert "off the plane" in essay.text("b-best-note")

    before = essay.picture("expected-a")
    essay.drag(essay.handle("mixes-b"), at_mix(essay, "b", (20, 15, 65)))
    mix = numbers(essay, "mix")
    assert mix == pytest.approx([20, 15, 65], abs=1) and mix.sum() == 100
    assert essay.number("a-expected-loss") == pytest.approx(entr(mix / 100).sum(), abs=6e-4)
    assert essay.text("a-best-ranking") == "green > blue > orange"
    assert centre(essay.handle("mixes-a")) == pytest.approx(at_mix(essay, "a", mix), abs=1)
    assert essay.picture("expected-a") != before

    essay.handle("mixes-a").press("ArrowRight")
    assert list(numbers(essay, "mix") - mix) == [-2, 2, 0]
    essay.drag(essay.handle("mixes-a"), essay.point("mixes-a", -0.3, -0.2))
    assert essay.link["mix"] == "100,0,0"

    figure.get_by_role("button", name="Where the β hinge fails").click()
    expect(essay.page.get_by_test_id("b-unsettled")).to_contain_text("33% of mixes")
    assert [essay.text(f"{side}-best-top-2") for side in "ab"] == ["right", "tied"]
    picture = saved(essay, figure)
    assert [words for words in ("0.600", "tied", "22%", "Triangles:") if words not in picture] == []


def test_a_finger_moves_the_mix_with_its_effect_in_view(open_essay):
    essay = open_essay("embed=calibration", **PHONE)
    essay.visit("calibration")
    essay.swipe(centre(essay.handle("mixes-a")), at_mix(essay, "a", (60, 30, 10)))
    assert numbers(essay, "mix") == pytest.approx([60, 30, 10], abs=2)
    for name in ("mix", "a-expected-loss", "a-best-top-2"):
        expect(essay.page.get_by_test_id(name)).to_be_in_viewport(ratio=1)
    essay.page.touchscreen.tap(*at_mix(essay, "a", (10, 80, 10)))
    assert numbers(essay, "mix") == pytest.approx([10, 80, 10], abs=2)
    assert essay.page.evaluate("document.documentElement.scrollWidth") == 390
    assert Axe().run(essay.page).response["violations"] == []


def test_the_ten_scores_follow_a_finger_keys_and_k(open_essay):
    essay = open_essay("embed=losses", **PHONE)
    section = essay.visit("losses")
    figure = section.locator("#ten-scores")
    figure.get_by_role("group", name="Cases").evaluate("cases => cases.scrollIntoView()")
    expect(figure.locator('[data-figure="ten-pushes-b"]')).to_be_in_viewport(ratio=1)

    essay.swipe(centre(essay.handle("ten-scores", 7)), essay.point("ten-scores", 7.8, 3.5))
    essay.handle("ten-scores").press("Shift+ArrowUp")
    scores = numbers(essay, "scores")
    assert scores[[0, 7, 8]] == pytest.approx([1, 3.5, -2], abs=0.11)
    assert essay.number("a-ten-loss") == pytest.approx(logsumexp(scores) - scores[0], abs=0.006)
    spoken = figure.locator('[data-figure="ten-pushes-a"] .canvas').get_attribute("aria-label")
    assert f"Rival 7: down {softmax(scores)[7]:.2f}." in spoken
    assert "5th" in essay.text("ten-place") and "a top-3 miss" in essay.text("ten-place")

    figure.get_by_label("k, for ten scores").fill("9")
    essay.settle()
    assert essay.number("b-ten-loss") == pytest.approx(np.logaddexp(0, scores.min() - scores[0]), abs=0.006)
    figure.get_by_role("button", name="α and β").click()
    essay.settle()
    assert [essay.number(f"{side}-ten-loss") for side in "ab"] == [0, 0.67]
    expect(section.locator(".catalogue tr:has(.badge.b)")).to_contain_text("Top-k SVM β")
    assert ">0.33<" in saved(essay, figure)
    assert essay.page.evaluate("document.documentElement.scrollWidth") == 390
    assert Axe().run(essay.page).response["violations"] == []


def test_the_calibrated_hinge_is_shown_standing_still_on_an_error(open_essay):
    essay = open_essay("gaps=-1,-1&k=1")
    essay.visit("losses").get_by_role("link", name="See it stand still").click()
    expect(essay.page.locator("#one-example h2")).to_be_in_viewport()
    assert essay.link == {"b": "calibrated_top_k_hinge"}
    expect(essay.page.get_by_test_id("b-loss")).to_have_text("1.00")
    assert [essay.text(f"b-{name}") for name in ("rank", "push-blue", "push-green")] == [
        "3rd",
        "0.00",
        "0.00",
    ]


def test_letter_recognition_fills_in_and_follows_the_pair(open_essay):
    essay = open_essay("embed=letter-recognition", size=(1200, 760))
    figure = essay.visit("letter-recognition")
    progress = essay.page.get_by_test_id("letter-progress")
    expect(progress).to_contain_text("Tested on", timeout=90_000)
    expect(figure).to_be_in_viewport(ratio=1)
    assert essay.number("letter-b-top-5-16") > essay.number("letter-a-top-5-16") + 1.5
    assert "Slate" in saved(essay, figure)

    essay.pick("b", "softmax_cross_entropy")
    expect(essay.page.get_by_test_id("letter-findings")).to_contain_text("16 components: neither")
    assert essay.number("letter-b-top-5-16") == essay.number("letter-a-top-5-16")
    assert Axe().run(essay.page).response["violations"] == []
