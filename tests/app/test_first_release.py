"""Links and a script that the first release wrote give the numbers that they gave then."""

import json
from pathlib import Path

import numpy as np
import pytest

from app.state import link

SAVED = json.loads((Path(__file__).parents[1] / "reference" / "first_release.json").read_text())
# Two arrows of A end in one place. Rounding used to decide their order, and now they tie: see CHANGELOG.md.
DECIDED_BY_ROUNDING = "a=multiclass_hinge&seed=12&step=800"


@pytest.mark.parametrize("query", SAVED["links"])
def test_a_link(query):
    state, notes = link.read(query)
    histories = map(state.run.train, state.pair)
    shown = [history[min(state.step, len(history) - 1)] for history in histories]
    found = [100 * state.problem.accuracy(weights, k) for weights in shown for k in (1, 2)]
    assert notes == []
    changed = 2 if query == DECIDED_BY_ROUNDING else 0
    assert (len(np.unique(shown[0], axis=0)) < 3) == bool(changed)
    assert found[changed:] == pytest.approx(SAVED["links"][query][changed:], abs=0.07)


def test_an_exported_script(capsys):
    exec(SAVED["script"], {})
    assert capsys.readouterr().out == SAVED["printed"]
