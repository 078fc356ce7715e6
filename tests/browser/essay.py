"""The page, as a reader handles it."""

import re
from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import Error, expect

expect.set_options(timeout=30_000)


class Essay:
    def __init__(self, context, url, live=True):
        self.page = page = context.new_page()
        self.problems, self._held = [], []
        host = urlsplit(url).netloc
        page.on("pageerror", lambda error: self.problems.append(error.stack))
        page.on("console", lambda line: line.type in ("warning", "error") and self.problems.append(line.text))
        page.on("request", lambda request: self._check_host(request.url, host))
        if live:
            page.goto(url)
        else:
            self.open_without_bokeh(url)

    def open_without_bokeh(self, url):
        """The page as a slow line has it at first: its own scripts have run, and no figure is live."""
        self.page.route("**/bokeh.min.js*", lambda route: self._held.append(route), times=1)
        with self.page.expect_request("**/bokeh.min.js*"):
            self.page.goto(url, wait_until="commit")
        self.page.locator("html:not([data-waiting]) #notes").wait_for(state="attached")

    def let_bokeh_come(self):
        assert self.page.locator("[data-drawn]").count() == 0
        self._held.pop().continue_()

    def close(self):
        problems = list(self.problems)
        for route in self._held:
            with suppress(Error):  # one of a page that has been left
                route.abort()
        self.page.context.close()
        self.problems = problems

    def _check_host(self, url, host):
        if url.startswith("http") and urlsplit(url).netloc not in (
            host,
            host.replace("127.0.0.1", "localhost"),
        ):
            self.problems.append(f"asked an outside host: {url}")

    def script(self, module, body):
        """Evaluate `body` with the exports of one of the page's modules as `m`."""
        return self.page.evaluate(f"import('essay/{module}.js').then(async (m) => {body})")

    def settle(self):
        """Wait until the server has answered, and that has been painted."""
        self.script(
            "runtime/channel",
            "{ await m.settled(); for (const _ of [1, 2]) await new Promise(requestAnimationFrame) }",
        )

    def visit(self, place):
        """Go to a figure, or to a section's first, unfolding it, and wait until its plots are live."""
        root = self.page.locator(f"#{place}")
        root.evaluate("place => place.closest('section').querySelector('.fold')?.setAttribute('open', '')")
        figure = self.page.locator(f"figure#{place}, #{place} figure").first
        if figure.count():
            figure.evaluate("figure => figure.scrollIntoView()")
            expect(figure.locator("[data-figure]:visible:not([data-drawn])")).to_have_count(0)
        self.settle()
        return root

    def text(self, test_id):
        return self.page.get_by_test_id(test_id).text_content().strip()

    def number(self, test_id):
        return float(re.search(r"-?[\d.]+", self.text(test_id).replace("−", "-"))[0])

    @property
    def link(self):
        """The state that the address holds, once it has caught up. In play, its step runs ahead."""
        self.settle()
        self.page.wait_for_function(
            """query => {
                const step = document.querySelector("[data-state=playing]") ? /(^|&)(cl_)?step=\\d+/g : /^/;
                const lessStep = (link) => link.replace(step, "").replace(/^&/, "");
                return lessStep(location.search.slice(1)) === lessStep(query);
            }""",
            arg=self.script("runtime/channel", "m.query"),
        )
        return dict(parse_qsl(urlsplit(self.page.url).query))

    def pick(self, side, key):
        self.page.get_by_label(f"Loss {side.upper()}", exact=True).select_option(key)
        self.settle()

    def point(self, figure, x, y):
        """Where a point of a plot is in the window."""
        left, top = self.script("figures/figure", f"m.figure('{figure}').pixels([{x}, {y}])")
        box = self.page.locator(f'[data-figure="{figure}"] .overlay').bounding_box()
        return box["x"] + left, box["y"] + top

    def handle(self, figure, index=0):
        return self.page.locator(f'[data-figure="{figure}"] .handle').nth(index)

    def drag(self, handle, to):
        self.page.mouse.move(*centre(handle))
        self.page.mouse.down()
        self.page.mouse.move(*to, steps=8)
        self.page.mouse.up()
        self.settle()

    def swipe(self, start, end):
        """With a finger."""
        devtools = self.page.context.new_cdp_session(self.page)
        for index in range(9):
            x, y = (a + (b - a) * index / 8 for a, b in zip(start, end, strict=True))
            kind = "touchMove" if index else "touchStart"
            devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        self.page.wait_for_timeout(150)  # or it ends in a fling, and the next tap only stops that
        devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        self.settle()

    def picture(self, figure):
        """The pixels of a plot's canvases."""
        self.settle()
        canvases = self.page.locator(f'[data-figure="{figure}"] canvas')
        return canvases.evaluate_all("canvases => canvases.map((canvas) => canvas.toDataURL())")

    def download(self, button):
        with self.page.expect_download() as started:
            button.click()
        return started.value.path().read_bytes()


def centre(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
