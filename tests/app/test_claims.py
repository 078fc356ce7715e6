"""The main story's sentences and advice, against real runs."""

import html
import itertools
import json
import re

import numpy as np
import pytest

from app.sections import SECTIONS, capacity, one_example, takeaways, training
from app.state import FIELDS, State
from app.state.fields import as_tuples
from losses import top_k_accuracy
from losses.catalog import CATALOG
from losses.experiments import (
    CLASS_NAMES,
    MODELS,
    PAPER_PROBLEM,
    STARTS,
    Settings,
    join,
    paired_runs,
    train_on_circle,
)
from losses.experiments.capacity import accuracies, climb, reordered_top_1

SLIDERS = ("regularization", "step_size", "steps", "sample_size")
TRUNCATED = "truncated_top_k_entropy"
POSITIONS = np.linspace(PAPER_PROBLEM.edges[:-1], PAPER_PROBLEM.edges[1:], 4001)[1::2].T
POINTS = np.stack([along(POSITIONS * 2 * np.pi / 7) for along in (np.cos, np.sin)], axis=-1)  # by segment


def plain(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", str(markup))).split())


def said(view, state):
    names = next(
        each.names for section in SECTIONS.values() for each in section.views if each.function is view
    )
    result = view(*(getattr(state, name) for name in names))
    updates = [result] if hasattr(result, "text") else list(result)
    return {name: words for update in updates for name, words in update.text.items()}


def followed(values, button):
    """The values after a press of one of the page's buttons."""
    changes = json.loads(html.unescape(button))
    return values | {name: as_tuples(value) if name == "start" else value for name, value in changes.items()}


def ends(state):
    return [train_on_circle(loss, state.k, state.start, state.settings)[-1] for loss in state.pair]


def percents(weights):
    return [round(100 * float(PAPER_PROBLEM.accuracy(weights, k)), 1) for k in (2, 1)]


def sampled_misses(weights):
    """Points lost in each segment to each label, from a fine grid."""
    scores = (POINTS[..., None, :] * weights).sum(axis=-1)
    hits = [top_k_accuracy(scores, np.full(scores.shape[:-1], label), k=2).mean(axis=1) for label in range(3)]
    return 20 * (1 - np.transpose(hits)) * PAPER_PROBLEM.mixes


def assert_true(values):
    state = State(**values)
    text = said(training.verdict, state) | said(takeaways.own_result, state)
    outcome, takeaway, note = (plain(text[name]) for name in ("outcome", "takeaway", "start-note"))
    weights = dict(zip("AB", ends(state), strict=True))
    top = {side: percents(weights[side]) for side in "AB"}
    for words in (outcome, takeaway):
        assert [float(found) for found in re.findall(r"([\d.]+)%", words)[:4]] == top["A"] + top["B"]

    if gain := re.search(
        r"So (.) gains ([\d.]+) points of top-2, (?:and pays ([\d.]+)|and ([\d.]+)|at no cost)", outcome
    ):
        winner, loser = gain[1], "AB".replace(gain[1], "")
        assert float(gain[2]) == pytest.approx(top[winner][0] - top[loser][0])
        assert float(gain[3] or 0) - float(gain[4] or 0) == pytest.approx(top[loser][1] - top[winner][1])
        assert_cause(takeaway, weights[loser], weights[winner])
        # No gain is credited where a convex loss is far from its optimum.
        for side, loss in zip("AB", state.pair, strict=True):
            if loss.is_convex(state.k) and loss.smooth:
                patient = Settings(state.sample_size, state.seed, state.regularization, steps=2000)
                best = train_on_circle(loss, state.k, STARTS["zero"], patient)[-1]
                assert top[side] == pytest.approx(percents(best), abs=2)
    else:
        assert "largest part" not in takeaway

    for quoted, button in re.findall(
        r"it reaches <b>([\d.]+)%</b>.\s*<button[^>]*data-set='([^']+)'", text["outcome"]
    ):
        after = [percents(end)[0] for end in ends(State(**followed(values, button)))]
        assert any(
            now == float(quoted) and now > top[side][0] + 3.8 for side, now in zip("AB", after, strict=True)
        )
    for button in re.findall(r"both settle.\s*<button[^>]*data-set='([^']+)'", text["outcome"]):
        assert "not settled" in outcome
        assert "not settled" not in said(training.verdict, State(**followed(values, button)))["outcome"]

    for side in "AB":
        is_said = bool(re.search(rf"Two arrows of (A and )?{side} ", outcome))
        assert is_said == (len(np.unique(weights[side], axis=0)) < 3)

    rugged = [loss for loss in dict.fromkeys(state.pair) if not loss.is_convex(state.k)]
    claims = re.findall(r"ends at ([\d.]+)% top-2 with (?:or without|the warm start, and at ([\d.]+)%)", note)
    assert len(claims) == len(rugged) and ("Both losses are convex" in note) == (not rugged)
    for loss, (warm, cold) in zip(rugged, claims, strict=True):
        for on, quoted in ((True, warm), (False, cold or warm)):
            other = State(**values | {"warm_start": on})
            assert percents(train_on_circle(loss, state.k, state.start, other.settings)[-1])[0] == float(
                quoted
            )
    return outcome


def assert_cause(takeaway, behind, ahead):
    found = re.search(
        r"is in S(\d), where . loses ([\d.]+) points and . loses ([\d.]+)\. .*? there is (\w+)\.", takeaway
    )
    segment, label = int(found[1]) - 1, CLASS_NAMES.index(found[4])
    lost, other = sampled_misses(behind), sampled_misses(ahead)
    gains = (lost - other).sum(axis=1)
    assert gains[segment] >= gains.max() - 0.05 and lost[segment, label] >= lost[segment].max() - 0.05
    assert [float(found[2]), float(found[3])] == pytest.approx(
        [lost[segment].sum(), other[segment].sum()], abs=0.08
    )
    far_side = re.search(r"far side of the ring, in (.*?), and an arrow", takeaway)
    for number in re.findall(r"S(\d)", far_side[1]) if far_side else ():
        assert ((POINTS[int(number) - 1] @ behind.T).argmax(axis=-1) == label).any()
    assert far_side or len(np.unique(behind, axis=0)) < 3


def test_many_samples():
    outcomes = [assert_true({"seed": seed}) for seed in [*range(40), 999_999]]
    assert 5 < sum("Turn the warm start off" in outcome for outcome in outcomes) < 20
    assert "without the warm start, it reaches 94.9%" in outcomes[-1]


@pytest.mark.parametrize("key", CATALOG)
def test_every_loss_from_every_start(key):
    for seed, (name, start) in enumerate(STARTS.items()):
        assert_true({"a": key, "seed": seed, "start": start, "warm_start": name != "trap"})
        assert_true(
            {"b": key, "seed": 358, "start": start, "warm_start": name != "trap", "regularization": 1}
        )
    assert_true({"a": key, "k": 1})


@pytest.mark.parametrize("pair", [{}, {"a": "multiclass_hinge", "b": "top_k_subset_hinge"}], ids=str)
def test_the_ends_of_every_slider(pair):
    corners = itertools.product(*(FIELDS[name].bounds for name in SLIDERS))
    for start, corner in zip(
        itertools.cycle([STARTS["overconfident"], STARTS["trap"], STARTS["zero"]]), corners
    ):
        assert_true(pair | {"start": start} | dict(zip(SLIDERS, corner, strict=True)))


def test_a_run_cut_short_is_not_called_a_gain():
    outcome = assert_true({"start": STARTS["overconfident"], "step_size": 0.01})
    assert "not settled" in outcome and "gains" not in outcome and "both settle" in outcome


def test_the_default_cause_is_green_in_s3():
    words = plain(said(takeaways.own_result, State())["takeaway"])
    assert (
        "in S3, where A loses 10.0 points and B loses 2.2. The label that A misses there is green." in words
    )


def test_what_the_fixed_text_says_of_the_default_case():
    finding = plain(said(capacity.spread, State())["capacity-finding"])
    top_2, top_1 = (
        re.findall(r"(. leads by [\d.]+|within a point)", part) for part in finding.split("On top-1")
    )
    lead = [float(words.split()[-1]) for words in (top_1[0], top_1[2])]
    assert top_2[0].startswith("B") and top_2[2] == "within a point"  # a second wave removes the gain
    assert top_1[0][0] == top_1[2][0] == "A" and min(lead) > 15
    assert top_1[1] == "within a point" or float(top_1[1].split()[-1]) < lead[0] / 8  # a bias, the price

    run = State().run
    arrows, bias = [rung for batch in climb(run, [run.settings.seed], MODELS[:2]) for rung in batch]
    softmax, truncated = accuracies(run, arrows)
    assert reordered_top_1(run, arrows, 1) > softmax[0] and truncated[1] > softmax[1]
    assert np.subtract(*accuracies(run, bias)[:, 0]) > 0.1  # the default sample is an exception
    warmed = join(b for _, b in paired_runs(*run.pair, run.k, run.start, run.settings))
    assert np.mean(warmed.top_2 < 0.9) == pytest.approx(0.3, abs=0.03)  # in "The circle problem"
    trapped = State(start=STARTS["trap"], warm_start=False)
    assert percents(ends(trapped)[1])[0] < 85


@pytest.mark.parametrize("key", CATALOG)
def test_one_example_speaks_of_the_picked_losses_alone(key):
    state = State(a=key, b=key)
    words = plain(said(one_example.planes, state)["planes-finding"])
    assert ("softmax" in words) == (key == "softmax_cross_entropy") and not re.search(r"\bk\b", words)
    gaps = np.random.default_rng(0).uniform([0, -6], [6, 0], (4000, 2))
    scores, labels = np.pad(gaps, [(0, 0), (1, 0)]), np.zeros(len(gaps), int)
    # Raising the true class lowers the loss by the two pushes together.
    high, low = (CATALOG[key].bind(2)(scores + np.array([shift, 0, 0]), labels) for shift in (-0.01, 0.01))
    assert int(re.search(r"(\d+)%", words)[1]) == pytest.approx(
        100 * np.mean((high - low) / 0.02 >= 0.05), abs=3
    )
    assert ("unmended" in words) == (key == "calibrated_top_k_hinge")


def test_the_chart_explains_a_warm_start_only_if_the_run_has_one():
    captions = [plain(said(training.chart, State(warm_start=on))["warm-caption"]) for on in (True, False)]
    assert "warm start" in captions[0] and not captions[1]
