from pathlib import Path

import numpy as np
import param
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.state import FIELDS, State, link
from app.state.fields import LossKey, Numbers, as_tuples

# Links that readers may have stored. They must open whole in every later release: only add to these.
STORED = {
    "a=top_k_entropy&b=smooth_top_k_hinge_alpha&k=1&seed=7": {
        "a": "top_k_entropy",
        "b": "smooth_top_k_hinge_alpha",
        "k": 1,
        "seed": 7,
    },
    "gaps=3,-4&arrows=-0.073,-0.999,-0.958,-0.293,1.031,1.292&second=0&first=1&missed=1&points=1&pin=257": {
        "gaps": (3, -4),
        "arrows": ((-0.073, -0.999), (-0.958, -0.293), (1.031, 1.292)),
        "second": False,
        "first": True,
        "missed": True,
        "points": True,
        "pin": 257,
    },
    "embed=training&start=-2.8,0.1,0,2.2,-1,-0.1&warm_start=0&sample_size=500&regularization=1e-05"
    "&step_size=0.3&steps=1000&speed=0.5&step=1000": {
        "embed": "training",
        "start": ((-2.8, 0.1), (0, 2.2), (-1, -0.1)),
        "warm_start": False,
        "sample_size": 500,
        "regularization": 1e-5,
        "step_size": 0.3,
        "steps": 1000,
        "speed": 0.5,
        "step": 1000,
    },
    "luck_size=50&luck_best=1&luck_moved=blue&luck_seed=9&luck_lengths=1,2,1,6,1.5"
    "&luck_cuts=100,100,0,100,20,60,70,100,0,30": {
        "luck_size": 50,
        "luck_best": True,
        "luck_moved": "blue",
        "luck_seed": 9,
        "luck_lengths": (1, 2, 1, 6, 1.5),
        "luck_cuts": ((100, 100), (0, 100), (20, 60), (70, 100), (0, 30)),
    },
    "lost=0&capacity=2&luck_ring_seed=1007&theme=dark"
    "&mix=60,22,18&scores=1,2,3,4,0,-1,-2,-3,-4,0.5&scores_k=5": {
        "lost": False,
        "capacity": 2,
        "luck_ring_seed": 1007,
        "theme": "dark",
        "mix": (60, 22, 18),
        "scores": (1, 2, 3, 4, 0, -1, -2, -3, -4, 0.5),
        "scores_k": 5,
    },
    "real_k=3&real_components=12&real_code=a": {"real_k": 3, "real_components": 12, "real_code": "a"},
    "cl_form=paper&cl_margin=0.25&cl_gamma=256&cl_distances=0.5,1.75&cl_train_gamma=8&cl_step=40"
    "&cl_angles=0,30,60,90,120,150,180,210,240,270,300,330.5": {
        "cl_form": "paper",
        "cl_margin": 0.25,
        "cl_gamma": 256,
        "cl_distances": (0.5, 1.75),
        "cl_train_gamma": 8,
        "cl_step": 40,
        "cl_angles": (*range(0, 301, 30), 330.5),
    },
}


def values_for(field):
    if isinstance(field, param.Selector | LossKey):
        return st.sampled_from(field.objects)
    if isinstance(field, param.Boolean):
        return st.booleans()
    if isinstance(field, Numbers):
        size, shape = np.size(field.default), np.shape(field.default)
        numbers = st.lists(st.floats(*field.bounds), min_size=size, max_size=size)
        return numbers.map(lambda flat: as_tuples(np.reshape(flat, shape)))
    return (st.integers if isinstance(field, param.Integer) else st.floats)(*field.bounds)


@settings(derandomize=True, deadline=None)
@given(st.fixed_dictionaries({}, optional={name: values_for(field) for name, field in FIELDS.items()}))
def test_any_state_survives_the_address(values):
    state = State(**values)
    state.step = min(state.step, state.run.last_step)
    restored, notes = link.read(link.write(link.values_of(state)))
    assert (link.values_of(restored), notes) == (link.values_of(state), [])


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(sorted(FIELDS)), st.text(max_size=30) | st.text("0123456789.,-+e", max_size=30))
def test_any_text_is_a_valid_value_or_gets_a_complaint(name, text):
    values, complaints = link.parse({name: text})
    assert len(values) + len(complaints) == 1
    State(**values)


@pytest.mark.parametrize("query", STORED)
def test_stored_links_open_whole(query):
    state, notes = link.read(query)
    assert notes == []
    assert link.values_of(state) == link.values_of(State()) | STORED[query]


def test_every_name_is_in_a_stored_link():
    assert {name for values in STORED.values() for name in values} == set(FIELDS)


def test_the_defaults_that_stored_links_leave_out_stay_as_they_were():
    state = State()
    assert link.write(link.values_of(state)) == ""
    assert (state.a, state.b, state.k) == ("softmax_cross_entropy", "truncated_top_k_entropy", 2)
    assert tuple(vars(state.settings).values()) == (200, 358, 0.001, 0.1, 400, True)
    assert (state.gaps, state.start) == ((2, 1), ((-1, 0.2), (0.3, -1), (0.7, 0.7)))
    assert state.arrows == ((1, 0.2), (-0.5, 0.9), (-0.3, -0.95))


@pytest.mark.parametrize(
    "bad",
    ["a=nope", "k=3", "seed=1.5", "seed=", "regularization=nan", "step_size=inf", "gaps=1", "gaps=7,0",
     "start=1,2,3,4,5,nan", "first=maybe", "pin=360", "step=801", "embed=x", "steps=" + "9" * 5000],
    ids=lambda bad: bad[:24],
)  # fmt: skip
def test_a_bad_value_falls_back_with_a_note_that_names_it(bad):
    state, (note,) = link.read(f"{bad}&sample_size=50")
    assert f" {bad.split('=')[0]} cannot be" in note and len(note) < 400
    assert link.write(link.values_of(state)) == "sample_size=50"


def test_the_manual_lists_every_name():
    manual = (Path(__file__).parents[2] / "docs" / "links.md").read_text(encoding="utf-8")
    assert link.manual() in manual, "Replace the table with the output of: python -m app.state.link"
