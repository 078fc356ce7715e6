import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from losses.experiments.embeddings import OPENING_ANGLES, Options, train_embeddings
from tests.browser.essay import centre
from tests.losses.experiments.test_embeddings import plain_recall, plain_slopes

ALONE = "embed=circle-loss"


def numbers(essay, name):
    return np.array(essay.link[name].split(","), dtype=float)


def visit_embeddings(essay):
    section = essay.visit("circle-loss")
    section.locator("[data-embeddings]").evaluate("figure => figure.scrollIntoView()")
    expect(section.locator('[data-figure="embeddings"]')).to_have_attribute("data-drawn", "")
    essay.settle()
    return section


def on_circle(essay, degrees):
    return essay.point("embeddings", np.cos(np.radians(degrees)), np.sin(np.radians(degrees)))


def assert_slopes(essay, distances, options):
    value, push = plain_slopes(*distances, options)
    shown = [essay.number(f"cl-{name}") for name in ("loss", "push-positive", "push-negative")]
    assert shown == pytest.approx([value, *np.abs(push)], abs=0.006)


def assert_recall(essay, angles):
    for k in (1, 2):
        assert essay.number(f"cl-recall-{k}") == pytest.approx(100 * plain_recall(angles, k), abs=0.06)


def test_the_first_load_has_only_the_text(open_essay):
    essay, received = open_essay(), []
    essay.page.on("websocket", lambda socket: socket.on("framereceived", lambda text: received.append(text)))
    essay.page.reload()
    expect(essay.page.locator("#references")).to_have_attribute("data-open", "")
    essay.settle()
    expect(essay.page.locator("#circle-loss")).to_contain_text("Recall@k")
    assert essay.page.locator("#circle-loss canvas").count() == 0
    assert "TRAIL_DEPTH" not in essay.page.content()
    assert "one-example" in str(received) and "circle-loss" not in str(received)
    essay.visit("circle-loss")
    assert "TRAIL_DEPTH" in str(received)


def test_the_plane_follows_a_drag_the_sliders_and_the_form(open_essay):
    essay = open_essay(ALONE)
    section = essay.visit("circle-loss")
    essay.drag(essay.handle("distances"), essay.point("distances", 0.7, 1.25))
    distances = numbers(essay, "cl_distances")
    assert distances == pytest.approx([0.7, 1.25], abs=0.02)
    assert_slopes(essay, distances, Options(80, 0.4, "similarity"))
    assert essay.text("cl-way-negative") == "left alone"

    for key, gamma in (("End", "256"), *[("ArrowLeft", each) for each in ("200", "160", "130", "100", None)]):
        section.get_by_label("Scale γ").press(key)
        assert essay.link.get("cl_gamma") == gamma  # the last is the default again

    before = essay.picture("distances")
    section.get_by_label("Scale γ").fill("0.3")
    section.get_by_label("Margin μ").fill("0.5")
    assert essay.picture("distances") != before
    assert_slopes(essay, distances, Options(2, 0.5, "similarity"))
    assert essay.text("cl-way-negative") == "pulled closer"

    dashed = "m.figure('distances').standing.filter(({ dash }) => dash).map(({ x, y }) => [[...x], [...y]])"
    assert essay.script("figures/figure", dashed) == []
    section.get_by_label("Form", exact=True).select_option("paper")
    essay.settle()
    assert_slopes(essay, distances, Options(2, 0.5, "paper"))
    assert essay.text("cl-way-negative") == "pushed away"
    ((x, y),) = np.array(essay.script("figures/figure", dashed))
    assert np.hypot(x, 1 - y)[:-1] == pytest.approx(np.sqrt(2) * 0.5, abs=1e-5)

    at_rest = essay.text("cl-loss")
    section.get_by_role("button", name="Run descent").click()
    expect(essay.page.get_by_test_id("cl-loss")).not_to_have_text(at_rest)


def test_the_opening_start_gathers_and_jams_at_gamma_80(open_essay):
    essay = open_essay(ALONE)
    section = visit_embeddings(essay)
    assert_recall(essay, OPENING_ANGLES)
    section.get_by_role("button", name="Play").click()
    expect(section).to_have_attribute("data-state", "finished")
    assert essay.number("cl-recall-1") == essay.number("cl-recall-2") == 100
    assert essay.link["cl_step"] == "200"
    assert "This run separates" in essay.text("cl-outcome")

    section.get_by_role("button", name="γ = 80").click()
    expect(section).to_have_attribute("data-state", "ready")
    assert "does not separate" in essay.text("cl-outcome")
    section.get_by_role("button", name="Shuffle").click()
    shuffled = numbers(essay, "cl_angles")
    assert centre(essay.handle("embeddings")) == pytest.approx(on_circle(essay, shuffled[0]), abs=1)


def test_a_link_restores_the_step_and_a_drag_there_makes_a_new_start(open_essay):
    essay = open_essay(f"{ALONE}&cl_form=paper&cl_train_gamma=4&cl_step=6")
    section = visit_embeddings(essay)
    expected = train_embeddings(OPENING_ANGLES, Options(4.0, 0.4, "paper"))[6]
    expect(section).to_have_attribute("data-state", "paused")
    assert_recall(essay, expected)
    assert centre(essay.handle("embeddings")) == pytest.approx(on_circle(essay, expected[0]), abs=1)

    essay.drag(essay.handle("embeddings"), on_circle(essay, 310))
    angles = numbers(essay, "cl_angles")
    assert angles[0] == pytest.approx(310, abs=1)
    assert angles[1:] == pytest.approx(expected[1:], abs=0.06)
    assert "cl_step" not in essay.link
    assert_recall(essay, angles)


def test_a_key_in_mid_run_stops_it_and_the_section_suits_a_phone(open_essay):
    essay = open_essay(ALONE, size=(360, 640))
    section = visit_embeddings(essay)
    section.get_by_role("button", name="Play").click()
    expect(essay.page.get_by_test_id("cl-recall-1")).not_to_have_text("0.0%")
    essay.handle("embeddings").press("ArrowUp")
    expect(section).to_have_attribute("data-state", "ready")
    assert (numbers(essay, "cl_angles") != OPENING_ANGLES).sum() > 1
    assert essay.page.evaluate("document.documentElement.scrollWidth") == 360
    assert Axe().run(essay.page).response["violations"] == []
