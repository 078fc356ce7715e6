"""The page before its figures are live, and while the server is out of reach."""

import pytest
from playwright.sync_api import expect

from tests.browser.essay import centre


def test_presses_made_before_the_page_is_live_are_carried_out(open_essay, server):
    essay = open_essay()
    page, training = essay.page, essay.page.locator("#training")
    essay.visit("one-example")
    plane = page.locator('[data-figure="plane-a"]').bounding_box()
    x, y = essay.point("plane-a", -2, 3)
    essay.visit("arrows")
    circle = page.locator('[data-figure="arrows"]').bounding_box()
    tip = [
        at - corner
        for at, corner in zip(centre(essay.handle("arrows")), (circle["x"], circle["y"]), strict=True)
    ]

    essay.open_without_bokeh(server.url)
    page.locator('[data-figure="plane-a"]').click(position={"x": x - plane["x"], "y": y - plane["y"]})
    arrows = page.locator('[data-figure="arrows"]')
    arrows.drag_to(
        arrows,
        source_position=dict(zip("xy", tip, strict=True)),
        target_position={"x": tip[0], "y": tip[1] + 80},
    )
    training.get_by_label("Speed").select_option("4")
    play = training.get_by_role("button", name="Play", exact=True)
    play.dblclick()
    expect(play).to_have_attribute("aria-busy", "true")
    essay.let_bokeh_come()
    expect(training).to_have_attribute("data-state", "finished")
    link = essay.link
    assert [float(gap) for gap in link["gaps"].split(",")] == pytest.approx([-2, 3], abs=0.1)
    blue_x, blue_y, *others = map(float, link["arrows"].split(","))
    assert blue_x == pytest.approx(1, abs=0.05) and blue_y < -0.2 and others == [-0.5, 0.9, -0.3, -0.95]
    assert link["speed"] == "4"


def test_a_choice_made_before_any_module_has_run_is_kept(open_essay, server):
    essay = open_essay()
    before_the_modules = """<script>
        const picker = document.querySelector('[data-param="b"]');
        picker.value = "top_k_entropy";
        picker.dispatchEvent(new Event("change", { bubbles: true }));
        document.getElementById("theme").click();
    </script></main>"""
    html = essay.page.request.get(server.url).text().replace("</main>", before_the_modules)
    essay.page.route(server.url, lambda route: route.fulfill(body=html, content_type="text/html"))
    essay.page.context.grant_permissions(
        ["local-network-access"]
    )  # a page that a test serves counts as remote
    essay.page.reload()
    essay.visit("one-example")
    assert essay.link == {"b": "top_k_entropy"}
    expect(essay.page.locator("html")).to_have_attribute("data-theme", "dark")


def test_stills_and_their_numbers_never_stand_for_another_state(open_essay, server):
    essay = open_essay("b=top_k_entropy", live=False)
    page = essay.page
    defaults = page.locator("main :is(.still, [data-default]):visible")
    expect(page.get_by_label("Loss B", exact=True)).to_have_value("top_k_entropy")
    expect(defaults).to_have_count(0)
    expect(page.get_by_test_id("hero").locator(".still:visible")).to_have_count(2)  # it names its own case
    essay.let_bokeh_come()
    essay.visit("training")
    expect(page.locator("#training [data-default]")).to_have_count(0)
    expect(page.get_by_test_id("outcome")).to_be_visible()

    essay.open_without_bokeh(f"{server.url}?theme=dark")
    expect(page.locator('[data-figure="circle-b"] .still:visible')).to_have_count(1)
    page.locator("#arrows").get_by_label("1st guess").check()
    expect(defaults).to_have_count(0)


def test_while_the_line_is_down_what_is_out_of_date_says_so(open_essay):
    essay = open_essay()
    page, notes = essay.page, essay.page.locator("#notes")
    lines, is_down = [], False
    page.route_web_socket(
        "**/ws", lambda line: line.close() if is_down else lines.append(line.connect_to_server())
    )
    page.reload()
    essay.visit("one-example")
    training = essay.visit("training")
    expect(training).not_to_have_attribute("data-waiting", "")
    is_down = True
    lines[0].close()
    expect(notes).to_contain_text("Reconnecting")

    training.get_by_label("Speed").select_option("2")  # which needs no server
    expect(page.locator("[data-stale]")).to_have_count(0)
    training.get_by_role("button", name="Trap").click()
    expect(training).to_have_attribute("data-stale", "")
    expect(page.locator("#one-example")).not_to_have_attribute("data-stale", "")
    expect(page.get_by_test_id("b-top-2")).to_have_css("opacity", "0.35")
    expect(notes).to_contain_text("for your earlier settings")
    training.get_by_role("button", name="CSV").click()
    expect(notes).to_contain_text("“CSV” needs the server")

    is_down = False
    expect(notes).to_be_empty()
    expect(page.locator("[data-stale]")).to_have_count(0)
    assert essay.link["warm_start"] == "0"
    # The browser may remark on a greeting sent down a line that this test had just closed.
    essay.problems[:] = [line for line in essay.problems if not line.startswith("WebSocket is already")]
