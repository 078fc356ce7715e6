"""The losses against stored figures: libsdca's for the convex ones, and the definitions' for the rest."""

import json
from functools import partial
from pathlib import Path

import jax
import numpy as np
import pytest

import losses
from tests.losses.definitions import quick_jit, with_gradient

BLOCKS = json.loads((Path(__file__).parents[1] / "reference" / "losses.json").read_text())
CASES = [
    pytest.param(block, case, id=f"{case['loss']}-{len(block['scores'][0])}-{case['options']}")
    for block in BLOCKS
    for case in block["cases"]
]


@pytest.mark.parametrize(("block", "case"), CASES)
def test_values_and_gradients(block, case):
    loss = partial(getattr(losses, case["loss"]), **case["options"])
    scores, labels = np.array(block["scores"]), np.array(block["labels"])
    with jax.enable_x64():
        values = quick_jit(loss)(scores, labels)
    assert values.dtype == np.float64
    np.testing.assert_allclose(values, case["values"], rtol=0, atol=1e-6)

    values, gradients = quick_jit(with_gradient(loss))(scores.astype(np.float32), labels)
    np.testing.assert_allclose(values, case["values"], rtol=0, atol=1e-4)
    for gradient, stored in zip(gradients, case["gradients"], strict=True):
        if stored is not None:  # none is stored at a kink
            np.testing.assert_allclose(gradient, stored, rtol=0, atol=2e-3)
