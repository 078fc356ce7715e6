import re
from itertools import pairwise

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from losses.catalog import CATALOG
from losses.experiments import FRESH_SEEDS, PROBLEMS, STARTS, Settings, train_on_circle
from tests.browser.reference import accuracy

PAIR = CATALOG["softmax_cross_entropy"], CATALOG["truncated_top_k_entropy"]


def finish(essay, *questions):
    for question in questions:
        progress = essay.page.get_by_test_id(f"luck-{question}-progress")
        expect(progress).to_contain_text("Trained", timeout=120_000)
    essay.settle()


def percentages(text):
    return [float(number) for number in re.findall(r"([\d.]+)%", text)]


def single_runs(problem, seed):
    return [train_on_circle(loss, 2, STARTS["spread"], Settings(seed=seed), problem)[-1] for loss in PAIR]


def picker(essay, figure):
    return essay.page.locator(f'[data-figure="{figure}"] .overlay')


def centre_on(essay, figure):
    picker(essay, figure).evaluate("plot => plot.scrollIntoView({block: 'center'})")


def assert_training_ends_at(essay, shown):
    expect(essay.page.locator("#training")).to_have_attribute("data-state", "finished")
    assert [essay.number(f"{side}-top-2") for side in "ab"] == pytest.approx(shown, abs=0.1001)


def test_the_win_rate_is_that_of_single_runs(open_essay):
    essay = open_essay("embed=luck")
    finish(essay, "samples")
    paper = PROBLEMS["paper"]
    a, b = 100 * paper.accuracy([single_runs(paper, seed) for seed in FRESH_SEEDS]).T
    assert essay.text("b-win-rate") == f"{100 * np.mean(b - a >= 0.1):.1f}%"
    assert 80 < essay.number("b-win-rate") < 92
    assert percentages(essay.text("luck-samples-answer"))[3:5] == pytest.approx(np.median([a, b], 1), abs=0.1)

    essay.page.get_by_label("Best of several starts").last.check()
    expect(essay.page.get_by_test_id("luck-remedy")).to_contain_text("With several starts", timeout=120_000)
    after, before, *_ = percentages(essay.text("luck-remedy"))
    assert essay.number("b-win-rate") == after > before == pytest.approx(100 * np.mean(b - a >= 0.1))


@pytest.mark.parametrize("query", ["luck_size=100", "luck_best=1"])
def test_a_clicked_run_plays_to_the_same_end_and_leaves_its_figure_alone(open_essay, query):
    essay = open_essay(f"speed=4&warm_start=0&{query}")
    essay.visit("luck")
    finish(essay, "samples")
    runs = essay.script("figures/figure", "m.figure('luck-samples').layout.runs")
    # B's worst among the runs that keep a random start, if any do.
    run = min(runs, key=lambda run: run["openings"][0]["warm_start"])
    picture = essay.picture("luck-samples")
    centre_on(essay, "luck-samples")
    essay.page.mouse.click(*essay.point("luck-samples", *run["at"]))
    training = essay.page.locator("#training figure").first
    expect(training).to_be_focused()
    expect(training).to_be_in_viewport()
    assert_training_ends_at(essay, percentages(essay.text("luck-samples-picked")))
    assert (essay.link.get("warm_start") == "0") == ("best" in query)
    assert essay.picture("luck-samples") == picture
    essay.page.go_back()
    expect(picker(essay, "luck-samples")).to_be_in_viewport()


def test_a_dot_with_two_starts_is_held_and_opens_each(open_essay):
    essay = open_essay("a=top_k_subset_hinge&luck_best=1&luck_size=50&steps=100&speed=4")
    luck = essay.visit("luck")
    finish(essay, "samples")
    runs = essay.script("figures/figure", "m.figure('luck-samples').layout.runs")
    run = next(run for run in runs if len(run["openings"]) == 2)
    for side, shown in zip("AB", run["at"], strict=True):
        centre_on(essay, "luck-samples")
        essay.page.mouse.click(*essay.point("luck-samples", *run["at"]))
        essay.page.mouse.move(*essay.point("luck-samples", *runs[-1]["at"]), steps=10)
        luck.get_by_role("button", name=f"Open {side}’s start").click()
        assert essay.link["seed"] == str(run["seed"])
        expect(essay.page.locator("#training")).to_have_attribute("data-state", "finished")
        expect(essay.page.get_by_test_id(f"{side.lower()}-top-2")).to_have_text(f"{shown:.1f}%")


def test_the_keyboard_opens_a_trap_from_an_embedded_map(open_essay):
    essay = open_essay("embed=luck&speed=4")
    finish(essay, "traps")
    assert "Its map is flat" in essay.text("luck-traps-answer")
    picker(essay, "luck-map-b").focus()
    for key in ("Shift+ArrowRight", "ArrowUp", "ArrowUp"):
        essay.page.keyboard.press(key)
    shown = percentages(essay.text("luck-traps-picked"))
    assert shown[1] < 85
    essay.page.keyboard.press("Enter")
    essay.page.wait_for_url(re.compile("embed=training"))
    essay.visit("training").get_by_role("button", name="Play").click()
    assert essay.link["start"] == "-1,0.2,0.3,-1,-2.625,-3.375"
    assert_training_ends_at(essay, shown)


def test_a_tapped_cell_waits_for_play_when_motion_is_reduced(open_essay):
    essay = open_essay(size=(360, 640), has_touch=True, is_mobile=True, reduced_motion="reduce")
    essay.visit("luck")
    finish(essay, "traps")
    centre_on(essay, "luck-map-b")
    essay.page.touchscreen.tap(*essay.point("luck-map-b", 2.125, 2.125))
    expect(essay.page.locator("#training figure").first).to_be_focused()
    start = np.array(essay.link["start"].split(","), float).reshape(3, 2)
    assert start[2] == pytest.approx([2.125, 2.125], abs=0.26)
    assert essay.page.locator("#training").get_attribute("data-state") == "ready"
    assert essay.number("b-top-2") == pytest.approx(accuracy(start, 2), abs=0.1)


def test_every_loss_is_named_and_the_readers_arrows_follow_a_drag(open_essay):
    essay = open_essay("k=1&speed=4", size=(360, 640))  # at k = 1 most losses coincide
    essay.visit("luck")
    finish(essay, "cost")
    names = essay.page.get_by_test_id("luck-losses").get_by_role("button")
    assert sorted(names.all_text_contents()) == sorted(loss.label(1) for loss in CATALOG.values())
    boxes = [name.bounding_box() for name in names.all()]
    assert all(upper["y"] + upper["height"] <= lower["y"] for upper, lower in pairwise(boxes))
    assert max(box["x"] + box["width"] for box in boxes) <= 360

    row = essay.page.get_by_test_id("luck-losses").get_by_role("row", name="smooth multiclass SVM")
    shown = percentages(row.text_content())
    row.get_by_role("button").click()
    assert essay.link["b"] == "smooth_multiclass_hinge"
    expect(essay.page.locator("#training")).to_have_attribute("data-state", "finished")
    assert [essay.number(f"b-top-{k}") for k in (2, 1)] == shown

    before = essay.text("luck-own-arrows")
    essay.visit("arrows")
    centre_on(essay, "arrows")
    essay.drag(essay.handle("arrows", 1), essay.point("arrows", -0.7, -0.2))
    arrows = np.array(essay.link["arrows"].split(","), float).reshape(3, 2)
    assert essay.text("luck-own-arrows") != before
    expected = [accuracy(arrows, 2), accuracy(arrows, 1)]
    assert percentages(essay.text("luck-own-arrows")) == pytest.approx(expected, abs=0.1)


def test_the_readers_ring_is_edited_and_kept_in_the_link(open_essay):
    essay = open_essay("embed=luck&luck_cuts=120,0,0,0,0,0,0,0,0,0")
    page = essay.page
    expect(page.locator("#notes")).to_contain_text("luck_cuts cannot be")
    expect(page.get_by_test_id("luck-ceiling-1")).to_have_text("84.0%")
    page.get_by_role("button", name="Softmax’s favourite").click()
    essay.settle()
    finish(essay, "data")
    assert essay.number("luck-data-win-rate") < 10
    problem = PROBLEMS["softmax_wins"]
    for side, arrows in zip("ab", single_runs(problem, Settings.seed), strict=True):
        expected = [100 * problem.accuracy(arrows, k) for k in (2, 1)]
        assert percentages(essay.text(f"luck-data-{side}")) == pytest.approx(expected, abs=0.1)

    picker(essay, "luck-data").press("End")
    picker(essay, "luck-data").press("Enter")
    for side, shown in zip("ab", percentages(essay.text("luck-data-picked")), strict=True):
        expect(page.get_by_test_id(f"luck-data-{side}")).to_contain_text(f"top-2 {shown}%")

    # The first divider crosses the second, at 30.
    page.get_by_label("Divider 1 of S2").fill("60")
    page.get_by_label("Length of S5").press("ArrowRight")
    assert essay.link["luck_lengths"] == "1,1,1,3,1.5"
    again = open_essay(page.url.partition("?")[2], size=(390, 800), color_scheme="dark")
    finish(again, "samples", "traps", "cost", "data")
    divider = again.page.get_by_label("Divider 2 of S2")
    expect(divider).to_have_attribute("aria-valuetext", "30% blue, 30% orange, 40% green")
    assert [again.text(f"luck-ceiling-{k}") for k in (1, 2)] == ["76.0%", "92.0%"]
    assert again.text("luck-data-answer") == essay.text("luck-data-answer")
    picker(again, "luck-samples").focus()
    results = Axe().run(again.page)
    assert results.violations_count == 0, results.generate_report()
