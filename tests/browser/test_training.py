import numpy as np
import pytest
from playwright.sync_api import expect

from losses.catalog import CATALOG
from losses.experiments import STARTS, Settings, train_on_circle
from tests.browser.essay import centre
from tests.browser.reference import accuracy

SOFTMAX, TRUNCATED = "softmax_cross_entropy", "truncated_top_k_entropy"
FIGURES = ("circle-a", "circle-b", "strip-a", "strip-b", "accuracy")


def button(section, name):
    return section.get_by_role("button", name=name, exact=True)


def play_to_the_end(essay, section):
    button(section, "Play").click()
    expect(section).to_have_attribute("data-state", "finished")
    essay.settle()


def play_a_little(section):
    button(section, "Play").click()
    expect(section.locator('[data-text="step"]')).not_to_contain_text("step 0 ")
    expect(section).to_have_attribute("data-state", "playing")


def assert_shows(essay, side, key, start=STARTS["spread"], step=-1, **settings):
    arrows = train_on_circle(CATALOG[key], 2, start, Settings(**settings))[step]
    shown = [essay.number(f"{side}-top-{k}") for k in (1, 2)]
    assert shown == pytest.approx([accuracy(arrows, k) for k in (1, 2)], abs=0.07)


def test_the_default_run_tells_the_story_and_replays_identically(open_essay):
    essay = open_essay()
    section = essay.visit("training")
    expect(section).to_have_attribute("data-state", "ready")
    before = {name: essay.picture(name) for name in FIGURES}
    button(section, "Play").click()
    expect(essay.page.get_by_test_id("b-phase")).to_contain_text("following softmax")
    expect(section).to_have_attribute("data-state", "finished")
    assert 83 <= essay.number("a-top-2") <= 87
    assert essay.number("b-top-2") >= 95
    assert_shows(essay, "a", SOFTMAX)
    assert_shows(essay, "b", TRUNCATED)
    after = {name: essay.picture(name) for name in FIGURES}
    assert all(after[name] != before[name] for name in FIGURES)
    for words in (essay.text("outcome"), essay.page.locator("#takeaways").text_content()):
        assert essay.text("a-top-2") in words and essay.text("b-top-2") in words

    misses = [[essay.number(f"{side}-missed-s{segment}") for segment in range(1, 6)] for side in "ab"]
    assert misses == [[2.7, 0, 10, 3.2, 0], [0, 0.7, 2.2, 1, 0]]

    section.get_by_label("Speed").select_option("4")
    button(section, "Play").click()
    expect(section).to_have_attribute("data-state", "playing")
    expect(section).to_have_attribute("data-state", "finished")
    assert {name: essay.picture(name) for name in FIGURES} == after


def test_step_scrub_pause_and_reset(open_essay):
    essay = open_essay()
    section = essay.visit("training")
    for _ in range(3):
        button(section, "Step").click()
    expect(section.locator('[data-text="step"]')).to_have_text("step 3 of 800")
    assert_shows(essay, "a", SOFTMAX, step=3)
    section.get_by_label("Training step").fill("120")
    assert_shows(essay, "b", TRUNCATED, step=int(essay.link["step"]))
    play_a_little(section)
    button(section, "Pause").click()
    expect(section).to_have_attribute("data-state", "paused")
    assert_shows(essay, "b", TRUNCATED, step=int(essay.link["step"]))
    button(section, "Reset").click()
    expect(section).to_have_attribute("data-state", "ready")
    assert essay.link == {}


def test_the_trap_catches_the_truncated_loss_until_the_warm_start_is_back(open_essay):
    essay = open_essay("embed=training&speed=4")
    section = essay.visit("training")
    button(section, "Trap").click()
    play_to_the_end(essay, section)
    expect(section.get_by_label("Warm start")).not_to_be_checked()
    expect(essay.page.get_by_test_id("start-note")).to_contain_text(f"{essay.text('b-top-2')} without")
    assert essay.number("b-top-2") < 88
    assert 83 <= essay.number("a-top-2") <= 87
    button(section, "Turn the warm start on").click()
    expect(section.get_by_label("Warm start")).to_be_checked()
    play_to_the_end(essay, section)
    assert essay.number("b-top-2") >= 95
    expect(essay.page.get_by_test_id("outcome").get_by_role("button")).to_have_count(0)


def test_every_loss_trains_to_its_own_result(open_essay):
    essay = open_essay("embed=training&steps=100")
    section = essay.visit("training")
    for key in CATALOG:
        essay.pick("a", key)
        section.get_by_label("Training step").press("End")
        expect(section).to_have_attribute("data-state", "finished")
        assert_shows(essay, "a", key, steps=100)


def test_a_change_in_mid_run_starts_afresh(open_essay):
    essay = open_essay("embed=training&speed=0.5")
    section = essay.visit("training")
    play_a_little(section)
    essay.pick("b", "top_k_entropy")
    expect(section).to_have_attribute("data-state", "ready")
    play_a_little(section)
    button(section, "Resample").click()
    expect(section).to_have_attribute("data-state", "ready")
    seed = int(essay.link["seed"])
    assert "step" not in essay.link
    section.get_by_label("Speed").select_option("4")
    play_to_the_end(essay, section)
    assert_shows(essay, "a", SOFTMAX, seed=seed)
    assert_shows(essay, "b", "top_k_entropy", seed=seed)


def test_grabbing_a_tip_in_mid_run_makes_the_arrows_on_screen_the_start_of_both(open_essay):
    essay = open_essay("embed=training&step=600&speed=0.25")
    section = essay.visit("training")
    expect(section).to_have_attribute("data-state", "paused")
    play_a_little(section)
    essay.drag(essay.handle("circle-b", 0), essay.point("circle-b", 0.5, -0.1))
    expect(section).to_have_attribute("data-state", "ready")
    start = np.array(essay.link["start"].split(","), dtype=float).reshape(3, 2)
    trained = train_on_circle(CATALOG[TRUNCATED], 2, STARTS["spread"], Settings())[-1]
    assert start[1:] == pytest.approx(trained[1:], abs=0.1)
    assert start[0, 1] / start[0, 0] == pytest.approx(-0.2, abs=0.1)
    assert essay.text("a-top-2") == essay.text("b-top-2")
    section.get_by_label("Speed").select_option("4")
    play_to_the_end(essay, section)
    assert_shows(essay, "b", TRUNCATED, start=start)


def test_a_click_on_a_tip_keeps_the_run(open_essay):
    essay = open_essay("step=800")
    section = essay.visit("training")
    expect(section).to_have_attribute("data-state", "finished")
    essay.settle()
    essay.page.mouse.click(*centre(essay.handle("circle-b", 0)))
    assert essay.link == {"step": "800"}
    expect(section).to_have_attribute("data-state", "finished")


def test_a_run_that_has_not_settled_says_so_and_offers_steps_that_do(open_essay):
    essay = open_essay("embed=training&start=-5,1,1.5,-5,3.5,3.5&step_size=0.01&step=800")
    section = essay.visit("training")
    expect(essay.page.get_by_test_id("a-phase")).to_have_text("stopped before it settled")
    button(section, "Use those steps").click()
    expect(essay.page.get_by_test_id("outcome")).to_contain_text("B gains 12.1 points")


def test_hover_and_pin_reach_both_circles_and_strips_and_follow_the_run(open_essay):
    essay = open_essay("embed=training&speed=4")
    section = essay.visit("training")
    before = {name: essay.picture(name) for name in FIGURES[:4]}
    essay.page.mouse.move(*essay.point("strip-b", 257, 60))
    assert all(essay.picture(name) != picture for name, picture in before.items())
    assert essay.text("a-pin").startswith("At 257°")
    essay.page.mouse.click(*essay.point("circle-a", 0.8 * np.cos(4.5), 0.8 * np.sin(4.5)))
    assert int(essay.link["pin"]) == pytest.approx(258, abs=1)
    play_to_the_end(essay, section)
    assert "Missed: orange" in essay.text("a-pin")
    assert "Missed" not in essay.text("b-pin")


def test_layers_apply_to_both_circles(open_essay):
    essay = open_essay("embed=training&step=20")
    section = essay.visit("training")
    expect(section).to_have_attribute("data-state", "paused")
    for layer in ("2nd guess", "1st guess", "Accuracy lost", "Missed by top 2", "Training points"):
        before = [essay.picture(name) for name in FIGURES[:2]]
        section.get_by_label(layer).click()
        assert all(essay.picture(name) != picture for name, picture in zip(FIGURES, before, strict=False))


def test_extreme_settings_keep_the_arrows_on_the_plot(open_essay):
    essay = open_essay("embed=training&regularization=1e-5&step_size=1&steps=2000&sample_size=20&step=4000")
    section = essay.visit("training")
    expect(section).to_have_attribute("data-state", "finished")
    origin, rim = essay.point("circle-b", 0, 0), essay.point("circle-b", 1, 0)
    lengths = [np.hypot(*np.subtract(centre(essay.handle("circle-b", index)), origin)) for index in range(3)]
    assert 0.5 < max(lengths) / (rim[0] - origin[0]) < 1


def test_two_tabs_share_nothing(open_essay):
    one, other = open_essay("speed=4"), open_essay()
    section, untouched = one.visit("training"), other.visit("training")
    one.pick("a", "top_k_entropy")
    button(section, "Resample").click()
    play_to_the_end(one, section)
    button(untouched, "Step").click()
    expect(untouched).to_have_attribute("data-state", "paused")
    assert other.link == {"step": "1"}
    assert_shows(other, "a", SOFTMAX, step=1)
