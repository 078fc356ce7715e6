import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.essay import centre
from tests.browser.reference import accuracy


def arrows_of(essay):
    return np.array(essay.link["arrows"].split(","), dtype=float).reshape(3, 2)


def test_each_tip_drags_and_stays_where_it_is_dropped(open_essay):
    essay = open_essay()
    essay.visit("arrows")
    targets = [(0.1, -0.7), (-0.6, 0.2), (0.5, 0.5)]
    for index, target in enumerate(targets):
        essay.drag(essay.handle("arrows", index), essay.point("arrows", *target))
        assert centre(essay.handle("arrows", index)) == pytest.approx(essay.point("arrows", *target), abs=1.5)
    arrows = arrows_of(essay)
    assert arrows / np.linalg.norm(arrows) == pytest.approx(targets / np.linalg.norm(targets), abs=0.01)
    for k in (1, 2):
        assert essay.number(f"arrows-top-{k}") == pytest.approx(accuracy(arrows, k), abs=0.07)


def test_the_circle_keeps_its_scale_until_the_tip_is_let_go(open_essay):
    essay = open_essay("embed=arrows&arrows=6,0,0,2,-2,-2")
    essay.visit("arrows")
    other = centre(essay.handle("arrows", 1))
    essay.page.mouse.move(*centre(essay.handle("arrows", 0)))
    essay.page.mouse.down()
    essay.page.mouse.move(*essay.point("arrows", 0.2, 0), steps=5)
    essay.settle()
    assert centre(essay.handle("arrows", 1)) == other
    essay.page.mouse.up()
    essay.settle()
    assert centre(essay.handle("arrows", 1))[1] < other[1] - 20


def test_tips_that_coincide_can_each_be_grabbed(open_essay):
    for index in range(3):
        essay = open_essay("arrows=0.5,0.5,0.5,0.5,0.5,0.5&embed=arrows")
        essay.visit("arrows")
        assert essay.number("arrows-top-2") == 0
        essay.drag(essay.handle("arrows", index), essay.point("arrows", -0.5, 0))
        assert (arrows_of(essay)[:, 0] < 0).tolist() == [label == index for label in range(3)]


def test_a_pinned_direction_reads_out_the_scores_and_follows_a_drag(open_essay):
    essay = open_essay("embed=arrows&arrows=1,0,0,-1,-0.5,0.5")
    section = essay.visit("arrows")
    essay.page.mouse.click(*essay.point("arrows", 0, 0.9))
    assert essay.link["pin"] == "90"
    pin = essay.page.get_by_test_id("arrows-pin")
    expect(pin).to_contain_text("green 0.50 > blue 0.00 > orange −1.00. Missed: orange occurs here")
    essay.drag(essay.handle("arrows", 1), essay.point("arrows", 0.2, 0.6))
    expect(pin).to_contain_text(f"orange {arrows_of(essay)[1, 1]:.1f}")
    expect(pin).to_contain_text("Every label here is in the top 2")
    section.get_by_role("button", name="Unpin").click()
    expect(pin).to_be_empty()


def test_each_layer_changes_the_picture_and_changes_it_back(open_essay):
    essay = open_essay("embed=arrows")
    section = essay.visit("arrows")
    plain = essay.picture("arrows")
    for layer in ("2nd guess", "1st guess", "Missed by top 2", "Training points"):
        section.get_by_label(layer).click()
        assert essay.picture("arrows") != plain, layer
        section.get_by_label(layer).click()
        assert essay.picture("arrows") == plain, layer


def test_the_presets_each_solve_one_half_of_the_puzzle(open_essay):
    essay = open_essay()
    section = essay.visit("arrows")
    section.get_by_role("button", name="Tuned for top-2").click()
    essay.settle()
    assert (essay.number("arrows-top-2"), essay.number("arrows-top-1")) == (98.0, 29.0)
    assert [essay.text(f"puzzle-{half}")[0] for half in ("s2", "s4")] == ["✗", "✓"]
    section.get_by_role("button", name="Tuned for top-1").click()
    essay.settle()
    assert essay.number("arrows-top-1") == 70.5
    assert [essay.text(f"puzzle-{half}")[0] for half in ("s2", "s4")] == ["✓", "✗"]
    section.get_by_role("button", name="Reset arrows").click()
    assert essay.link == {}
