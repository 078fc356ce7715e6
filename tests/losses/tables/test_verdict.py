import pytest

from losses.tables import Estimate, LossResult
from losses.tables.verdict import Evidence, verdict

BIGGER = "Use a bigger model: with softmax, a small network clearly beats a linear model at"


def near(value, margin=0.005):
    return Estimate(value, value - margin, value + margin)


def said(softmax, loss, network, reordered=0.7, k=2, key="b", guessing=0.1):
    """Each model is its top-1 and top-2."""

    def result(key, name, figures):
        accuracy = {j: near(value) for j, value in enumerate(figures, 1)}
        gain = {j: near(value - softmax[j - 1]) for j, value in enumerate(figures, 1)}
        return LossResult(key, name, accuracy, gain, gain, near(reordered), {}, [], [])

    first, second = result("a", "softmax", softmax), result(key, "B", loss)
    lead = {r.loss: near(network[k - 1] - r.accuracy[k].mean) for r in (first, second)}
    evidence = Evidence(k, "a linear model", [first, second], first, result("a", "", network), lead, guessing)
    return verdict(evidence)


@pytest.mark.parametrize(
    ("softmax", "loss", "network", "advice"),
    [
        ((0.7, 0.9), (0.3, 0.903), (0.7, 0.9), "Keep softmax"),
        ((0.7, 0.9), (0.3, 0.8), (0.6, 0.8), "Keep softmax"),
        ((0.7, 0.9), (0.3, 0.92), (0.9, 0.99), f"{BIGGER} top-2"),
        ((0.7, 0.9), (0.3, 0.9), (0.8, 0.9), f"{BIGGER} top-1"),
        ((0.7, 0.9), (0.3, 0.9), (0.8, 0.85), "Keep softmax"),
        ((0.7, 0.9), (0.3, 0.95), (0.8, 0.92), "Use B, and reorder its top 2 by softmax."),
        ((0.7, 0.9), (0.3, 0.95), (0.8, 0.948), "Use B, and reorder"),
        ((0.7, 0.9), (0.75, 0.95), (0.7, 0.9), "Use B: it beats softmax"),
    ],
)
def test_the_verdict_opens_with_what_to_do(softmax, loss, network, advice):
    opening = said(softmax, loss, network).split("\n")[0]
    assert opening.startswith(advice) and opening.count(".") == 1


def test_the_verdict_names_the_model_the_gain_and_the_price():
    assert said((0.7, 0.9), (0.3, 0.92), (0.9, 0.99)).split("\n")[1:] == [
        "On a linear model, B beats softmax at top-2 by 2.0 points (95% interval 1.5 to 2.5): 92.0% against "
        "90.0%. Its top-1 is 30.0%, or 70.0% once reordered, against softmax’s 70.0%.",
        "Softmax on a small network gets 99.0% at top-2 and 90.0% at top-1.",
    ]


def test_a_k_that_leaves_nothing_to_compare_is_named():
    text = said((0.9, 1), (0.5, 1), (0.9, 1))
    assert "k = 2 leaves nothing to compare" in text and "Try a lower k, such as 1" in text
    assert "50.0%" not in text
    behind = said((0.9, 1), (0.5, 0.98), (0.9, 1))
    assert "k = 2 leaves nothing to compare" in behind and "softmax beats B at top-2" in behind
    same = said((0.7, 0.9), (0.7, 0.9), (0.7, 0.9), k=1, key="truncated_top_k_entropy")
    assert "k = 1 leaves nothing to compare" in same


def test_a_model_no_better_than_guessing_is_named():
    figures = [(0.5, 0.9)] * 3
    assert "No model clearly beats always naming the 2 commonest classes" in said(*figures, guessing=0.9)
    assert "commonest" not in said(*figures, guessing=0.8)
