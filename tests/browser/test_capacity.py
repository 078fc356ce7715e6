import pytest
from playwright.sync_api import expect

from losses.catalog import CATALOG
from losses.experiments import PAPER_PROBLEM, STARTS, Model, Settings, train_on_circle

PAIR = CATALOG["softmax_cross_entropy"], CATALOG["truncated_top_k_entropy"]
FIGURES = ("circle-a", "circle-b", "strip-a", "strip-b", "top-1", "top-2")


def readouts(essay):
    return [essay.number(f"capacity-{side}-top-{k}") for side in "ab" for k in (1, 2)]


def expected(capacity, **settings):
    ends = [
        train_on_circle(loss, 2, STARTS["spread"], Settings(**settings), model=Model(capacity))[-1]
        for loss in PAIR
    ]
    return pytest.approx(
        [100 * PAPER_PROBLEM.accuracy(weights, k) for weights in ends for k in (1, 2)], abs=0.051
    )


def test_the_slider_shows_each_rung_of_the_readers_own_run(open_essay):
    essay = open_essay()
    section = essay.visit("capacity")
    expect(essay.page.get_by_test_id("capacity-finding")).to_contain_text("within a point with two waves")
    expect(essay.page.get_by_test_id("reordered-top-1")).to_have_text("55.4%")
    assert readouts(essay) == [51.9, 84.1, 28.3, 96.2]
    for capacity in (2, 6):
        before = [essay.picture(f"capacity-{name}") for name in FIGURES]
        section.get_by_label("Capacity", exact=True).fill(str(capacity))
        assert essay.link == {"capacity": str(capacity)}
        assert readouts(essay) == expected(capacity)
        assert all(
            essay.picture(f"capacity-{name}") != old for name, old in zip(FIGURES, before, strict=True)
        )

    essay.visit("training").get_by_role("button", name="Resample").click()
    seed = int(essay.link["seed"])
    expect(section).not_to_have_attribute("aria-busy", "true")
    essay.settle()
    assert readouts(essay) == expected(6, seed=seed)


def test_the_takeaways_are_about_the_readers_pair_and_offer_the_default(open_essay):
    essay = open_essay("a=multiclass_hinge&b=top_k_hinge_beta&seed=7")
    section, words = essay.visit("takeaways"), essay.page.get_by_test_id("takeaway")
    expect(words).to_contain_text("top-2 SVM β (B)")
    expect(words).not_to_contain_text("softmax")
    section.get_by_role("button", name="Show the default pair").click()
    expect(words).to_contain_text("S3, where A loses 10.0 points")
    assert essay.link == {}
