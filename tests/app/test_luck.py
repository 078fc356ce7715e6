import asyncio
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.figures import start_map, tradeoff
from app.page import PAGE
from app.runtime.reader import Reader
from app.sections.luck import cost, samples, section, traps
from app.state import State, link
from app.state.fields import as_tuples
from app.state.luck import segment_values
from losses.catalog import CATALOG
from losses.experiments import MAP_AXIS, PROBLEMS, STARTS

quick = settings(derandomize=True, deadline=None)


def final_accuracies(state, opening):
    opened = State(
        a=state.a, b=state.b, steps=state.steps, **opening | {"start": as_tuples(opening["start"])}
    )
    return [100 * PROBLEMS["paper"].accuracy(opened.run.train(loss)[-1]) for loss in opened.pair]


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_preset_survives_the_link(name):
    state, notes = link.read(link.write(segment_values(PROBLEMS[name])))
    assert (state.luck_problem, notes) == (PROBLEMS[name], [])


@quick
@given(st.lists(st.floats(0, 100), min_size=10, max_size=10))
def test_any_cuts_make_a_mix(numbers):
    cuts = as_tuples(np.reshape(numbers, (5, 2)))
    for (one, other), mix in zip(cuts, State(luck_cuts=cuts).luck_problem.mixes, strict=True):
        assert 100 * mix == pytest.approx([min(one, other), abs(one - other), 100 - max(one, other)])


def test_losses_that_end_close_together_share_a_label():
    points = np.array([[96, 28], [84, 52], [95.8, 27], [70, 52]])
    assert [shape["text"] for shape in tradeoff.numbers(tradeoff.axes(), points)] == ["1, 3", "2", "4"]


def test_each_loss_on_the_chart_opens_its_own_result():
    *_, last = cost.sweep(State(luck_seed=5, steps=100).luck_seeded_run)
    runs = last.figures["luck-cost"].layout["runs"]
    assert len(runs) == len(CATALOG)
    for run in runs:
        opened = State(**run["openings"][0])
        [loss] = {loss for loss in opened.pair if run["words"].startswith(f"{loss.label(2)}:")}
        ends = [100 * opened.problem.accuracy(opened.run.train(loss)[-1], k) for k in (2, 1)]
        assert ends == pytest.approx(run["at"], abs=1e-9)


def test_a_poor_cell_is_drawn_where_it_starts_and_redder():
    top_2 = np.full((32, 32), 0.96)
    top_2[3, 20] = 0.8
    good, poor = start_map.cells(top_2.ravel())
    assert [poor["x"].mean(), poor["y"].mean()] == [MAP_AXIS[20], MAP_AXIS[3]]
    assert poor["alpha"] > good["alpha"]


def test_no_figure_follows_what_opening_a_run_sets():
    opened = State(seed=1007, sample_size=50, start=STARTS["trap"], warm_start=False, step=9)
    assert [view.arguments(opened) for view in section.views] == [v.arguments(State()) for v in section.views]
    dragged = State(arrows=STARTS["trap"])
    following = [
        view.function for view in section.views if view.arguments(dragged) != view.arguments(State())
    ]
    assert following == [cost.own_arrows]


@pytest.mark.parametrize(
    ("a", "b", "most_openings"),
    [
        ("softmax_cross_entropy", "truncated_top_k_entropy", 1),
        ("truncated_top_k_entropy", "softmax_cross_entropy", 1),
        ("top_k_subset_hinge", "truncated_top_k_entropy", 2),
    ],
)
def test_the_best_of_several_starts_can_be_opened(a, b, most_openings):
    # So few steps that even softmax's end depends on its start.
    state = State(a=a, b=b, steps=50, luck_size=20)
    *streamed, last = samples.sweep(state.luck_sized_run, luck_best=True)
    assert streamed
    assert not any("luck-samples-rate" in update.text for update in streamed)
    runs = last.figures["luck-samples"].layout["runs"]
    assert max(len(run["openings"]) for run in runs) == most_openings
    for run in runs[::10]:
        ends = [final_accuracies(state, run["openings"][which])[side] for side, which in enumerate((0, -1))]
        assert ends == pytest.approx(run["at"], abs=0.001)


def test_an_uneven_map_of_a_convex_loss_is_not_called_a_trap():
    run = State(b="softmax_cross_entropy", steps=50, step_size=0.01).luck_seeded_run
    *_, last = traps.sweep(replace(run, settings=replace(run.settings, sample_size=20)), "blue")
    assert "(A and B) ends between" in last.text["luck-traps-answer"]
    assert "these are not traps" in last.text["luck-traps-answer"]


def test_the_first_question_comes_first_and_a_newer_request_replaces_it():
    texts = []

    def send(text):
        texts.extend(message.get("text", {}) for message in json.loads(text))

    async def until(slot, words):
        while not any(words in text.get(slot, "") for text in texts):
            await asyncio.sleep(0.001)

    async def read():
        reader = Reader(PAGE, send)
        await reader.answer(json.dumps({"link": "steps=100&luck_size=20", "open": ["luck"]}))
        await until("luck-samples-rate", "%")
        assert not any("Training" in text.get("luck-traps-progress", "") for text in texts)
        await reader.answer(json.dumps({"set": {"luck_size": "200"}}))
        texts.clear()
        await until("luck-samples-progress", "Training")
        await reader.answer(json.dumps({"set": {"luck_size": "30"}}))
        texts.clear()
        await until("luck-samples-rate", "%")
        reader.leave()

    asyncio.run(asyncio.wait_for(read(), 120))
    alone = samples.sweep(State(steps=100, luck_size=30).luck_sized_run, luck_best=False)
    assert [text for text in texts if "luck-samples-progress" in text] == [update.text for update in alone]
