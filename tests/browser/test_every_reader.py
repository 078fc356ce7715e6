"""Phones, keyboards, screen readers, themes, print, and no scripts."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.essay import centre
from tests.browser.stills import STORY

PHONE = {"size": (360, 640), "has_touch": True, "is_mobile": True}


def read_to_the_end(essay):
    essay.page.locator("details").evaluate_all("all => all.forEach((details) => (details.open = true))")
    for slot in essay.page.locator("[data-figure]:visible").all():
        slot.evaluate("slot => slot.scrollIntoView()")
        expect(slot).to_have_attribute("data-drawn", "", timeout=90_000)
    expect(essay.page.locator("section[aria-busy]")).to_have_count(0)


def assert_axe_is_clean(page):
    results = Axe().run(page, options={"resultTypes": ["violations"]})
    assert results.violations_count == 0, results.generate_report()


def test_axe_finds_nothing_and_nothing_scrolls_sideways(open_essay):
    essay = open_essay("pin=250&step=800&seed=oops")
    page = essay.page
    read_to_the_end(essay)
    page.get_by_role("button", name="Contents").click()
    for width, theme in ((1280, "light"), (768, None), (390, "dark"), (360, None)):
        page.set_viewport_size({"width": width, "height": 720})
        essay.settle()
        assert page.evaluate("document.documentElement.scrollWidth") == width
        sections = page.locator("main > section")  # which would clip what sticks out
        assert sections.evaluate_all("all => Math.max(...all.map((one) => one.scrollWidth))") == width
        if theme:
            page.emulate_media(color_scheme=theme)
            expect(page.locator("html")).to_have_attribute("data-theme", theme)
            assert_axe_is_clean(page)
            page.keyboard.press("Escape")


@pytest.mark.parametrize("query", ["", "embed=luck-traps&theme=dark"])
def test_axe_finds_nothing_before_the_page_is_live(open_essay, query):
    assert_axe_is_clean(open_essay(query, live=False).page)


def test_every_sign_in_a_formula_is_set_in_the_pages_own_font(open_essay):
    essay = open_essay()
    page = essay.page
    for section in ("losses", "circle-problem"):
        essay.visit(section)
    page.locator("details").evaluate_all("all => all.forEach((details) => (details.open = true))")
    page.evaluate("document.fonts.ready")
    devtools = page.context.new_cdp_session(page)
    for domain in ("DOM", "CSS"):
        devtools.send(f"{domain}.enable")
    root = devtools.send("DOM.getDocument")["root"]["nodeId"]
    signs = devtools.send("DOM.querySelectorAll", {"nodeId": root, "selector": "mi, mo, mn, mtext"})[
        "nodeIds"
    ]
    fonts = {sign: devtools.send("CSS.getPlatformFontsForNode", {"nodeId": sign})["fonts"] for sign in signs}
    borrowed = [sign for sign in signs if not all(font["isCustomFont"] for font in fonts[sign])]
    assert [devtools.send("DOM.getOuterHTML", {"nodeId": sign})["outerHTML"] for sign in borrowed] == []
    assert sum(map(bool, fonts.values())) > 200


def test_the_main_path_by_touch_alone(open_essay):
    essay = open_essay("speed=4", **PHONE)
    page = essay.page
    essay.visit("one-example")
    scrolled = page.evaluate("scrollY")
    essay.swipe(centre(essay.handle("plane-a")), essay.point("plane-a", -2, -2))
    assert essay.text("a-rank") == "1st"
    assert page.evaluate("scrollY") == scrolled
    page.touchscreen.tap(*essay.point("plane-a", 4, 4))
    expect(page.get_by_test_id("a-rank")).to_have_text("3rd")

    essay.visit("arrows")
    before = essay.text("arrows-top-2")
    essay.swipe(centre(essay.handle("arrows", 1)), essay.point("arrows", -0.7, -0.2))
    assert essay.text("arrows-top-2") != before
    page.touchscreen.tap(*essay.point("arrows", 0, 0.9))
    expect(page.get_by_test_id("arrows-pin")).to_contain_text("At 90°")

    section = essay.visit("training")
    essay.swipe(centre(essay.handle("circle-b", 2)), essay.point("circle-b", 0.7, -0.2))
    assert "start" in essay.link
    section.get_by_role("button", name="Play").tap()
    expect(section).to_have_attribute("data-state", "finished")
    assert essay.number("b-top-2") >= 95

    link, scrolled = essay.link, page.evaluate("scrollY")
    x, y = essay.point("circle-a", -1.3, -1.3)
    essay.swipe((x, y), (x, y - 150))
    assert page.evaluate("scrollY") > scrolled + 50
    assert essay.link == link


def test_the_main_path_by_keyboard_alone(open_essay):
    essay = open_essay("speed=4")
    page, keyboard = essay.page, essay.page.keyboard
    expect(page.locator("#training")).not_to_have_attribute("data-waiting", "")

    def tab_to(element):
        for _ in range(60):
            keyboard.press("Tab")
            assert page.evaluate("document.activeElement.closest('.canvas')") is None, "a stop with no name"
            if element.evaluate("element => element === document.activeElement"):
                assert element.evaluate("element => getComputedStyle(element).outlineStyle") == "solid"
                return
        pytest.fail(f"Tab never reached {element}")

    tab_to(page.get_by_label("Loss A", exact=True))
    keyboard.press("ArrowDown")
    keyboard.press("ArrowUp")
    tab_to(page.get_by_role("slider", name="Start, in plane A"))
    keyboard.press("Shift+ArrowLeft")
    keyboard.press("ArrowUp")
    assert essay.link["gaps"] == "1.5,1.1"
    expect(essay.handle("plane-a")).to_have_attribute("aria-valuetext", "x 1.50, y 1.10")

    described = page.locator('[data-figure="arrows"] [role="img"]')
    tab_to(page.get_by_role("slider", name="Orange arrow tip", exact=True))
    before = described.get_attribute("aria-label")
    for _ in range(3):
        keyboard.press("Shift+ArrowDown")
    essay.settle()
    assert before != described.get_attribute("aria-label")
    assert essay.text("arrows-top-2") in described.get_attribute("aria-label")
    tab_to(page.locator("#arrows").get_by_label("Pinned direction"))
    keyboard.press("ArrowRight")
    expect(page.get_by_test_id("arrows-pin")).to_contain_text("At 1°")

    section = page.locator("#training")
    tab_to(section.locator("figure").first)
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
        keyboard.press(key)
    expect(section.locator('[data-text="step"]')).to_have_text("step 1 of 800")
    for state in ("playing", "paused", "finished"):
        keyboard.press("Space")
        expect(section).to_have_attribute("data-state", state)
    expect(section.get_by_role("status")).to_contain_text(f"B has {essay.text('b-top-2')} top-2")
    assert essay.number("b-top-2") >= 95


def test_handles_stay_on_their_tips_when_the_phone_turns(open_essay):
    essay = open_essay("arrows=0.75,0,0,0.75,-0.75,-0.75", **PHONE)
    for width, height in ((360, 640), (740, 360)):
        essay.page.set_viewport_size({"width": width, "height": height})
        essay.visit("arrows")
        box = essay.page.locator('[data-figure="arrows"] canvas').first.bounding_box()
        half = box["width"] / 2
        expected = (box["x"] + half * (1 + 0.5 / 1.42), box["y"] + half)
        assert centre(essay.handle("arrows")) == pytest.approx(expected, abs=1.5)


def test_figures_follow_the_system_theme_and_the_switch(open_essay):
    essay = open_essay()
    essay.visit("one-example")
    light = essay.picture("plane-a")
    essay.page.emulate_media(color_scheme="dark")
    expect(essay.page.locator("body")).to_have_css("background-color", "rgb(22, 24, 28)")
    essay.page.wait_for_timeout(100)  # Bokeh's own scheduler paints what stands still
    assert essay.picture("plane-a") != light
    essay.page.get_by_role("button", name="Dark theme").click()
    essay.page.reload()
    essay.visit("one-example")
    assert essay.picture("plane-a") == light


def test_reduced_motion_starts_no_animation(open_essay):
    essay = open_essay(reduced_motion="reduce")
    essay.visit("one-example").get_by_role("button", name="One far ahead").click()
    still = essay.picture("plane-a")
    essay.page.wait_for_timeout(500)
    assert essay.picture("plane-a") == still


def test_using_the_bar_does_not_move_the_page(open_essay):
    essay = open_essay()
    essay.visit("training")
    scrolled = essay.page.evaluate("scrollY")
    essay.page.mouse.click(*centre(essay.page.get_by_label("Loss B", exact=True)))
    for key in ("Escape", "Tab", "Shift+Tab", "Shift+Tab"):
        essay.page.keyboard.press(key)
    expect(essay.page.get_by_label("Loss A", exact=True)).to_be_focused()
    assert essay.page.evaluate("scrollY") == scrolled


def test_print_has_each_plot_with_its_still_and_its_moving_shapes(open_essay):
    essay = open_essay(color_scheme="dark")
    essay.visit("training")
    essay.page.evaluate("dispatchEvent(new Event('beforeprint'))")
    essay.page.emulate_media(media="print")
    for figure, words in {"plane-a": ["let go"], "accuracy": ["warm start", "B top-2"]}.items():
        copy = essay.page.locator(f'[data-figure="{figure}"] .printed')
        expect(copy).to_be_visible()
        assert all(word in copy.text_content() for word in words)
    # A section that was not opened is its heading and its sentence.
    expect(essay.page.locator("#circle-loss :is(h2, .teaser, p, figure):visible")).to_have_count(2)


def test_print_before_the_page_is_live_has_the_stills(open_essay):
    page = open_essay(live=False).page
    page.emulate_media(media="print")
    expect(page.locator("main .still:visible")).to_have_count(page.locator(f"{STORY} .plot").count())


def test_without_scripts_the_essay_has_its_pictures_numbers_and_formulas(open_essay):
    page = open_essay(java_script_enabled=False, color_scheme="dark").page
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 24, 28)")
    expect(page.locator("main .still:visible")).to_have_count(page.locator(f"{STORY} .plot").count())
    for readout in ("outcome", "a-push-blue", "b-missed-s3", "capacity-finding", "reordered-top-1"):
        expect(page.get_by_test_id(readout)).to_be_visible()
    page.locator("#losses summary").first.click()
    expect(page.locator("#losses math:visible").first).to_be_visible()
    expect(page.locator("button:visible, input:visible, .plot:not(:has(.still)):visible")).to_have_count(0)
