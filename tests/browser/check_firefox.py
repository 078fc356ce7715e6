"""The main story in Firefox. `make test-firefox` runs this; `make test` does not."""

import numpy as np
import pytest

from tests.browser import firefox


@pytest.fixture
def tab():
    with firefox.tab() as opened:
        yield opened
        assert opened.problems == []


@pytest.mark.parametrize("size", [(1280, 720), (390, 720)])
def test_the_main_story(server, tab, size):
    def number(test_id):
        return tab.evaluate(f"parseFloat($('[data-testid={test_id}]').textContent)")

    def setting(name):
        tab.wait_for(f"new URLSearchParams(location.search).has('{name}')")
        tab.evaluate(
            "new Promise((resolve) => setTimeout(resolve, 400))"
        )  # the address follows a little later
        return [
            float(part)
            for part in tab.evaluate(f"new URLSearchParams(location.search).get('{name}')").split(",")
        ]

    tab.open(f"{server.url}?speed=4", *size)
    assert 0 < tab.evaluate("$('.hero .still').getBoundingClientRect().bottom") < size[1]
    tab.wait_for("!$('section[data-waiting]:has(~ #further)')")
    assert tab.evaluate("document.documentElement.scrollWidth") <= size[0]

    tab.press('[data-figure="plane-a"] .handle', drag=(20, 40))
    gaps = setting("gaps")
    assert gaps[0] > 2 and gaps[1] < 1
    assert number("a-loss") == pytest.approx(np.log1p(np.exp(gaps).sum()), abs=0.01)

    before = number("arrows-top-2")
    tab.press('[data-figure="arrows"] .handle', drag=(-40, 60))
    setting("arrows")
    assert number("arrows-top-2") != before

    tab.press('#training [data-player="play"]')
    tab.wait_for("$('#training[data-state=finished]')")
    assert number("a-top-2") < 88 < 95 <= number("b-top-2")
    assert number("a-missed-s3") == 10
    reds = """[...$('[data-figure=circle-a] .canvas').firstElementChild.shadowRoot.children]
        .flatMap((part) => [...(part.shadowRoot?.querySelectorAll('canvas') ?? [])])
        .map((canvas) => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height))
        .flatMap((image) => [...new Uint32Array(image.data.buffer)])
        .filter((pixel) => pixel === 0xff2e10c8).length"""
    assert tab.evaluate(reds) > 200  # the misses, in the theme's red

    tab.wait_for("!$('#capacity[aria-busy]')")
    tab.press('[data-param="capacity"]')
    assert setting("capacity") == [3]
    assert number("capacity-a-top-2") > 95

    tab.press("#contents-button")
    tab.press('#contents-menu [href="#circle-problem"]')
    tab.wait_for("$('#circle-problem .fold').open && [...document.fonts][0].status === 'loaded'")
