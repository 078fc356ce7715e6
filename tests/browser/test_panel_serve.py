"""The two ways of serving tell the same story, and `panel serve app` takes Panel's ordinary flags."""

import pytest
from playwright.sync_api import expect

from tests.browser.essay import Essay
from tests.browser.servers import PANEL_SERVE, SERVE, copy_project, own_loss, serving
from tests.browser.story import assert_drags, assert_tells_the_story


@pytest.fixture
def context(browser):
    with browser.new_context() as context:
        yield context


@pytest.mark.parametrize(("command", "path"), [(SERVE, "/"), (PANEL_SERVE, "/app")], ids=["own", "panel"])
def test_each_server_tells_the_story(browser, command, path):
    with serving(*command, path=path) as server:
        assert_tells_the_story(browser, server.url)
        assert server.complaints == [], server.log


def test_panels_flags_work_together_and_a_setup_script_adds_a_loss(context, tmp_path):
    setup = tmp_path / "setup.py"
    setup.write_text(f"from losses.catalog import add_loss\nadd_loss({own_loss(tmp_path, 7)!r})")
    flags = "--warm --num-procs 2 --num-threads 2 --prefix /topk --reuse-sessions --global-loading-spinner"
    with serving(*PANEL_SERVE, *flags.split(), "--setup", setup, path="/topk/app") as server:
        for section in ("arrows", "one-example"):  # a reused session would show the first again
            essay = Essay(context, f"{server.url}?embed={section}&b=own")
            essay.visit(section)
        assert_drags(essay)
        assert essay.number("b-loss") == pytest.approx(7 * essay.number("a-loss"), abs=0.05)
        assert essay.problems == []
        assert server.complaints == [], server.log


def test_dev_reloads_the_tab_when_a_section_is_edited(context, tmp_path):
    copy_project(tmp_path)
    with serving(*PANEL_SERVE, "--dev", path="/app", cwd=tmp_path) as server:
        essay = Essay(context, f"{server.url}?embed=one-example&seed=7")
        assert_drags(essay)
        link = essay.link
        with (tmp_path / "app/sections/one_example.py").open("a") as source:
            source.write("\n@section.view()\ndef edited():\n    return Update(text={'ending-a': 'Edited'})\n")
        expect(essay.page.locator('[data-text="ending-a"]')).to_have_text("Edited")
        assert essay.link == link
        assert_drags(essay, to=(-2, 4))
        assert essay.problems == []
        # Panel warns that it would rather have the package watchfiles.
        assert [line for line in server.complaints if "warn" not in line.lower()] == [], server.log
