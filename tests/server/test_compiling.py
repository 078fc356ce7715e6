"""How a serving process sets JAX up. Each case needs a fresh process."""

import os
import subprocess
import sys

import numpy as np
import pytest

from tests.browser.servers import ROOT, own_loss


def output(code, **variables):
    env = {name: value for name, value in os.environ.items() if not name.startswith("JAX_")} | variables
    result = subprocess.run([sys.executable, "-c", code], env=env, cwd=ROOT, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.strip()


@pytest.mark.parametrize(
    ("variables", "before", "after"), [({}, "None", "cpu"), ({"JAX_PLATFORMS": "cuda"}, "cuda", "cuda")]
)
def test_the_page_takes_the_cpu_unless_told_otherwise_and_the_losses_choose_nothing(variables, before, after):
    code = """
import jax, losses
print(jax.config.jax_platforms)
from app.runtime.compiling import configure
configure()
print(jax.config.jax_platforms)
"""
    assert output(code, **variables).split() == [before, after]


def test_the_cache_keeps_two_losses_of_one_name_apart_and_mends_emptied_entries(tmp_path):
    cache = tmp_path / "cache"

    def loss_at_a_tie(factor):
        code = f"""
from app.runtime.compiling import configure
configure()
import jax, numpy as np
from losses.catalog import add_loss
print(jax.jit(add_loss({own_loss(tmp_path, factor)!r}).bind(2))(np.zeros((1, 3)), np.array([0]))[0])
"""
        return float(output(code, JAX_COMPILATION_CACHE_DIR=str(cache), PYTHONDONTWRITEBYTECODE="1"))

    assert loss_at_a_tie(2) == pytest.approx(2 * np.log(3))
    assert loss_at_a_tie(5) == pytest.approx(5 * np.log(3))
    for entry in cache.iterdir():
        entry.write_bytes(b"")
    assert loss_at_a_tie(5) == pytest.approx(5 * np.log(3))  # with no warning
    assert min(entry.stat().st_size for entry in cache.iterdir()) > 0
