import numpy as np
import pytest
from playwright.sync_api import expect

from losses.catalog import CATALOG
from tests.browser.essay import centre


def gaps_of(essay):
    return np.array(essay.link["gaps"].split(","), dtype=float)


def test_dragging_in_one_plane_moves_both_and_the_numbers_follow(open_essay):
    essay = open_essay()
    essay.visit("one-example")
    assert essay.number("a-loss") == pytest.approx(np.log(1 + np.e**2 + np.e), abs=0.006)

    essay.drag(essay.handle("plane-b"), essay.point("plane-b", 3, -1))
    gaps = gaps_of(essay)
    assert gaps == pytest.approx([3, -1], abs=0.05)
    assert centre(essay.handle("plane-a")) == pytest.approx(essay.point("plane-a", *gaps), abs=1)
    weights = np.exp(gaps)
    assert essay.number("a-push-blue") == pytest.approx(weights[0] / (1 + weights.sum()), abs=0.006)
    assert essay.number("b-loss") == pytest.approx(np.log1p(weights[1]), abs=0.006)
    assert essay.number("b-push-blue") == 0
    assert essay.text("a-rank") == "2nd"


def test_a_click_places_the_start_and_descent_returns_to_it(open_essay):
    essay = open_essay("embed=one-example")
    section = essay.visit("one-example")
    essay.page.mouse.click(*essay.point("plane-a", 4, 3))
    assert gaps_of(essay) == pytest.approx([4, 3], abs=0.05)
    at_rest = essay.text("a-loss")
    section.get_by_role("button", name="Run descent").click()
    expect(essay.page.get_by_test_id("a-rank")).to_have_text("1st")
    expect(essay.page.get_by_test_id("a-loss")).to_have_text(at_rest)


def test_every_loss_redraws_its_plane_with_its_own_value(open_essay):
    essay = open_essay("embed=one-example&gaps=0.5,-1.5")
    essay.visit("one-example")
    pictures = set()
    for key, loss in CATALOG.items():
        essay.pick("b", key)
        assert essay.number("b-loss") == pytest.approx(float(loss.bind(2)([0, 0.5, -1.5], 0)), abs=0.006)
        expect(essay.page.locator('[data-text="name-b"]').first).to_have_text(loss.label(2), ignore_case=True)
        pictures.add(str(essay.picture("plane-b")))
    assert len(pictures) == len(CATALOG)


def test_at_k_1_the_truncated_loss_is_softmax(open_essay):
    essay = open_essay("embed=one-example")
    essay.visit("one-example")
    assert essay.picture("plane-a") != essay.picture("plane-b")
    essay.page.get_by_label("k", exact=True).select_option("1")
    expect(essay.page.get_by_test_id("b-loss")).to_have_text(essay.text("a-loss"))
    assert essay.number("b-push-blue") == essay.number("a-push-blue") > 0
