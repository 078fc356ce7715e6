"""`make pictures`: the README's animation and the link preview, taken from the running page."""

from io import BytesIO

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browser import chromium
from tests.browser.essay import Essay
from tests.browser.servers import ROOT, SERVE, serving
from tests.browser.stills import wait_until_live

PREVIEW_SIZE = {"width": 1200, "height": 630}
PREVIEW_STYLE = """
    header { zoom: 1.3; padding-top: 1.5rem; text-align: center; }
    header > :not(h1, .subtitle, .hero), .hero figcaption, .compare, main { display: none !important; }
"""
FRAMES = [*range(0, 21, 3), 26, 35, 100, *range(103, 130, 3), 135, 145, 500]
FRAME_MILLISECONDS = 160


def picture(page, **options):
    return Image.open(BytesIO(page.screenshot(**options))).convert("RGB")


def shoot(essay, frame):
    figure = essay.page.locator("#training-run")
    figure.locator('[data-player="scrubber"]').fill(str(frame))
    essay.settle()
    top, last = figure.locator(".transport").bounding_box(), figure.locator(".strip").last.bounding_box()
    height = last["y"] + last["height"] - top["y"]
    clip = {"x": top["x"] - 16, "y": top["y"] - 6, "width": top["width"] + 32, "height": height + 16}
    return picture(essay.page, clip=clip, style=":focus-visible { outline: none }")


def main():
    with sync_playwright() as playwright, serving(*SERVE) as server:
        browser = chromium.launch(playwright)
        essay = Essay(browser.new_context(viewport={"width": 1280, "height": 800}), server.url)
        wait_until_live(essay)
        essay.visit("training")
        first, *rest = (shoot(essay, frame) for frame in FRAMES)
        page = browser.new_page(viewport=PREVIEW_SIZE)
        page.goto(server.url)
        preview = picture(page, style=PREVIEW_STYLE)
    pauses = [800, *[FRAME_MILLISECONDS] * (len(rest) - 1), 3000]
    first.save(ROOT / "docs/training.webp", save_all=True, append_images=rest, duration=pauses, quality=50)
    preview.quantize().save(ROOT / "assets/preview.png", optimize=True)


if __name__ == "__main__":
    main()
