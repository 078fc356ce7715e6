"""A control and its effect are on screen together, at every size."""

import pytest

LAPTOP, TABLET, PHONE, SMALL_PHONE, PHONE_ON_ITS_SIDE = (
    (1280, 720),
    (1024, 768),
    (390, 720),
    (360, 640),
    (844, 340),
)
CIRCLES = '#training :is(.contender .plot, [data-testid$="top-2"])'
PLAY = '#training [data-player="play"]'
TOGETHER = [
    f"{CIRCLES}, {PLAY}, #training .misses",
    f'{CIRCLES}, #training [aria-label="Layers"]',
    '#one-example :is(.plot, .pushes, [aria-label="Starts"])',
    "#capacity :is(.slider, .square, .scores)",
    "#ten-scores .plot",
    "#calibration-mix .plot",
    "#luck-your-ring :is(.rings .plot, .segments)",
]
UPRIGHT = [
    f'{CIRCLES}, #training [aria-label="Starts"]',
    "#arrows :is(.plot, .scores, .puzzle, .controls)",
    "#capacity :is(.slider, .chart)",
]
WIDE = [f'{CIRCLES}, {PLAY}, [data-figure="accuracy"]']
SCREENS = {
    LAPTOP: [*TOGETHER, *UPRIGHT, *WIDE, f"{PLAY}, #training .strip"],
    TABLET: [*TOGETHER, *UPRIGHT, *WIDE],
    PHONE: [*TOGETHER, *UPRIGHT],
    SMALL_PHONE: TOGETHER[:2],
    PHONE_ON_ITS_SIDE: [*TOGETHER, "#arrows .plot", "#data .plot"],
}


def resize(page, size):
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))


def room_left(page, parts):
    """Pixels to spare under the bar, with all these parts in view."""
    return page.locator(parts).evaluate_all(
        """(all) => {
            const boxes = all.map((one) => one.getBoundingClientRect());
            const top = Math.min(...boxes.map((box) => box.top));
            const span = Math.max(...boxes.map((box) => box.bottom)) - top;
            return all.length ? innerHeight - document.getElementById("compare").offsetHeight - span : -1;
        }"""
    )


@pytest.fixture
def page(open_essay):
    """Figures have their sizes before they are live."""
    return open_essay(live=False).page


def test_controls_share_the_screen_with_what_they_drive(page):
    rooms = {}
    page.locator(".fold").evaluate_all("all => all.forEach((fold) => (fold.open = true))")
    for size, groups in SCREENS.items():
        resize(page, size)
        rooms |= {(size, parts): room_left(page, parts) for parts in groups}
    page.locator("#training").get_by_text("Settings", exact=True).click()
    for size in (LAPTOP, TABLET, PHONE, PHONE_ON_ITS_SIDE):
        resize(page, size)
        rooms[size, "settings"] = room_left(page, f"{CIRCLES}, #training .settings")
    assert {key: room for key, room in rooms.items() if room < 0} == {}


def test_the_opening_picture_is_on_the_first_screen_ahead_of_any_control(page):
    for size in (LAPTOP, PHONE, SMALL_PHONE):
        resize(page, size)
        hero = page.get_by_test_id("hero").bounding_box()
        bottom = hero["y"] + hero["height"]
        assert bottom <= size[1]
        assert page.locator("button:visible, select:visible").first.bounding_box()["y"] > bottom


def test_the_pickers_have_room_for_every_name(page):
    for size in SCREENS:
        resize(page, size)
        spare = page.get_by_label("Loss B", exact=True).evaluate(
            """(picker) => {
                const copy = picker.parentElement.appendChild(picker.cloneNode(true));
                copy.style.cssText = "position: absolute; width: auto; max-width: none";
                const needed = copy.offsetWidth;
                copy.remove();
                return picker.offsetWidth - needed;
            }"""
        )
        assert spare >= 0, size
