import random

from app.runtime.attributes import Attributes
from app.sections import SECTIONS
from app.state import FIELDS, State
from app.state.uploads import Upload


def another_value(field, chance):
    if hasattr(field, "objects"):
        return chance.choice(list(field.objects))
    if isinstance(field.default, bool):
        return chance.random() < 0.5
    if isinstance(field.default, tuple):
        return chance.choice([field.default, field.default[::-1]])
    return chance.choice([field.default, field.bounds[1]])


def test_what_every_view_is_given_is_what_the_state_itself_says():
    names = sorted({name for section in SECTIONS.values() for view in section.views for name in view.names})
    state, chance = State(), random.Random(0)
    attributes = Attributes(state)
    for _ in range(400):
        if chance.random() < 0.1:
            state.hold(chance.choice([None, Upload(1)]))
            state.real_resumed = True
        else:
            name, field = chance.choice(list(FIELDS.items()))
            setattr(state, name, another_value(field, chance))
        for name in chance.sample(names, len(names) // 2):
            assert attributes[name] == getattr(state, name), name


def test_a_move_derives_only_what_it_changes():
    state = State()
    attributes = Attributes(state)
    run, settings = attributes["run"], attributes["settings"]
    state.gaps = (0, 0)
    assert attributes["run"] is run
    state.start = state.start[::-1]
    assert attributes["run"] != run
    assert attributes["settings"] is settings
