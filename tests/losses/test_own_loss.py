import re
import sys
from dataclasses import replace
from pathlib import Path

import jax.numpy as jnp
import numpy as np
import pytest

import losses
from losses.catalog import CATALOG, Loss, LossError, add_loss
from losses.experiments import PAPER_PROBLEM, STARTS, Run, Settings, descend, train_on_circle
from losses.experiments.review import ending

# It indexes by row, so it takes only (n, classes).
SOURCE = """
import jax.numpy as jnp

def mine(scores, labels, *, k):
    gaps = scores - scores[jnp.arange(len(labels)), labels][:, None]
    return k * jnp.log(jnp.exp(gaps).sum(axis=1))
"""


@pytest.fixture(autouse=True)
def restored(monkeypatch):
    before = dict(CATALOG)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    CATALOG.clear()
    CATALOG.update(before)


def test_k_does_not_depend_on_the_name_and_nothing_is_assumed():
    loss = Loss("plain", "a name without it", losses.top_k_entropy)
    assert loss.options(2) == {"k": 2}
    assert (loss.convex, loss.smooth, loss.is_convex(1), loss.is_convex(2)) == (None, None, False, False)
    assert replace(CATALOG["softmax_cross_entropy"], name="top-{k}").options(2) == {}


@pytest.mark.parametrize("name", ["own_losses.py", "losses.py", "my losses.py"])
def test_a_file_is_added_and_its_import_lines_find_it_again(tmp_path, name):
    (tmp_path / name).write_text(SOURCE)
    path_before = list(sys.path)
    loss = add_loss(f"{tmp_path / name}:mine")
    assert CATALOG["mine"] is loss and loss.label(2) == "mine" and not loss.is_convex(1)
    assert descend(loss, 2, (2, 1)).values[0] == pytest.approx(2 * np.log(1 + np.e**2 + np.e))

    sys.path[:] = path_before
    names = {"scores": jnp.zeros((4, 3)), "labels": jnp.zeros(4, int)}
    exec(loss.imports, names)
    assert eval(loss.call(2), names) == pytest.approx([2 * np.log(3)] * 4)
    sys.modules.pop("own_losses", None)


def test_a_function_trains_as_the_same_built_in_loss_does():
    def again(scores, labels, *, k):
        return losses.truncated_top_k_entropy(scores, labels, k=k)

    ends = [
        train_on_circle(loss, 2, STARTS["spread"], Settings())[-1]
        for loss in (add_loss(again), CATALOG["truncated_top_k_entropy"])
    ]
    assert PAPER_PROBLEM.accuracy(ends[0]) == pytest.approx(PAPER_PROBLEM.accuracy(ends[1]))
    assert add_loss(again, name="bowl", convex=True).is_convex(2)
    assert add_loss("losses:top_k_entropy", name="entropy").imports.endswith(
        "import top_k_entropy as entropy"
    )


def test_a_run_stops_where_a_loss_gives_nan():
    def fragile(scores, labels, *, k):
        return jnp.sqrt(5 - scores[:, 0])

    loss = add_loss(fragile)
    end = ending(Run((loss, loss), 2, STARTS["spread"], Settings(warm_start=False)), loss)
    assert end.broke and np.isfinite(end.weights).all()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import nowhere", "Cannot import .*No module named 'nowhere'"),
        ("def mine(:", "SyntaxError"),
        ("other = 1", "no function named mine"),
        ("def mine(scores, labels): return scores[:, 0]", "unexpected keyword argument 'k'"),
        ("def mine(scores, labels, *, k): return scores[:, 0] if scores[0, 0] > 0 else 0", "cannot trace"),
        ("def mine(scores, labels, *, k): return scores.mean()", r"shape \(\) .* take no mean"),
        ("def mine(scores, labels, *, k): return labels", "int32"),
        ("def mine(scores, labels, *, k): return scores[:, 0] ** 0.5", "NaN"),
    ],
)
def test_a_function_that_cannot_be_used_is_refused_with_the_cause(tmp_path, source, cause):
    (tmp_path / "bad.py").write_text(source)
    with pytest.raises(LossError, match=cause):
        add_loss(f"{tmp_path / 'bad.py'}:mine")
    assert "mine" not in CATALOG


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        ("missing.py:mine", "No such file"),
        ("mine", "FILE.py:FUNCTION"),
        (lambda scores, labels, *, k: scores[:, 0], "cannot name a loss"),
        (losses.top_k_entropy, "already"),
    ],
)
def test_a_bad_place_or_name_is_refused(function, cause):
    with pytest.raises(LossError, match=cause):
        add_loss(function)


def test_the_manuals_example():
    manual, names = (Path(__file__).parents[2] / "docs" / "own-loss.md").read_text("utf-8"), {}
    for block in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(block, names)
    assert CATALOG["margin_to_kth"].bind(2)([0.0, 3.0, -1.0], 0) == pytest.approx(np.log1p(np.exp(-1)))
