"""`make stills`: rewrites assets/stills from the running page."""

import json

from markupsafe import Markup
from playwright.sync_api import sync_playwright

from app.sections.essay import computed_text
from tests.browser import chromium, stills
from tests.browser.essay import Essay
from tests.browser.servers import ROOT, SERVE, serving

FOLDER = ROOT / "assets/stills"


def plain(html):
    return Markup(html).striptags()


def main():
    with sync_playwright() as playwright, serving(*SERVE) as server:
        context = chromium.launch(playwright).new_context()
        pictures = stills.hero(Essay(context, f"{server.url}?{stills.HERO_LINK}"))
        essay = Essay(context, server.url)
        stills.wait_until_live(essay)
        readouts = stills.readouts(essay.page)
        pictures |= stills.plots(essay)
    # The server writes some slots itself as it starts, and a slider writes its own value.
    computed = computed_text()
    readouts["text"] = {
        name: words
        for name, words in readouts["text"].items()
        if plain(words) != plain(computed.get(name, "")) and not name.startswith("value-")
    }
    for old in FOLDER.glob("*.svg"):
        old.unlink()
    for name, svg in pictures.items():
        (FOLDER / f"{name}.svg").write_text(svg, "utf-8")
    (FOLDER / "readouts.json").write_text(json.dumps(readouts, indent=1, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
