import subprocess
import sys

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.servers import COLD_SERVE, ROOT, serving

SOURCE = """
import jax
import jax.numpy as jnp

def squaredError(scores, labels, *, k):
    return k * jnp.square(scores - jax.nn.one_hot(labels, scores.shape[1])).sum(axis=1) / 8
"""


def test_a_readers_own_loss_is_in_every_figure_and_in_the_code(open_essay, tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE)
    with serving(*COLD_SERVE, "--add-loss", f"{tmp_path / 'mine.py'}:squaredError") as server:
        essay = open_essay("speed=4&luck_size=20&steps=100", url=server.url)
        page = essay.page
        essay.visit("one-example")
        essay.pick("b", "squaredError")
        assert essay.link["b"] == "squaredError"
        assert essay.number("b-loss") == pytest.approx(2 * np.square([-1, 2, 1]).sum() / 8)

        training = essay.visit("training")
        training.get_by_label("Training step").press("End")
        expect(training).to_have_attribute("data-state", "finished")
        expect(page.get_by_test_id("takeaway")).to_contain_text("squaredError (B)")
        script = essay.download(training.get_by_role("button", name="Python script")).decode()
        run = [sys.executable, "-c", script]
        printed = subprocess.run(run, cwd=ROOT, capture_output=True, text=True, check=True).stdout
        assert f"B (squaredError): top-1 {essay.text('b-top-1')}, top-2 {essay.text('b-top-2')}" in printed

        essay.visit("capacity")
        expect(page.get_by_test_id("reordering")).to_contain_text("squaredError (B)")
        essay.visit("losses")
        expect(page.locator(".catalogue tr:has(.badge.b)")).to_contain_text("not stated")
        essay.visit("luck")
        expect(page.get_by_test_id("luck-samples-answer")).to_contain_text("squaredError (B)")
        essay.visit("real-data")
        expect(page.locator("#real-code")).to_contain_text("from mine import squaredError")
        page.context.close()
        assert server.complaints == [], server.log


@pytest.mark.parametrize("command", [("serve", "--port", "0"), ("compare", "table.csv")])
def test_a_loss_that_cannot_be_used_stops_either_command(command):
    run = [*COLD_SERVE[:-1], *command, "--add-loss", "jax.numpy:mean"]
    result = subprocess.run(run, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert result.returncode == 1
    assert "cannot trace mean(scores, labels, k=1)" in result.stderr and "Traceback" not in result.stderr
