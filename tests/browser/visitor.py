"""The owner at a real browser, in front of a box whose engines are scripted."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass

from playwright.async_api import Page, expect

from benchmarks.browser import DESKTOP
from tests.web.box import Box, a_box

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'
PASSWORD = "a good password"
PATIENCE_MS = 30_000
GO_WITHOUT_LOADING = """(place) => {
  delete document.querySelector("main")?.dataset.page;
  history.pushState(null, "", `#/${place}`);
  dispatchEvent(new Event("hashchange"));
}"""

expect.set_options(timeout=PATIENCE_MS)


@dataclass
class Visitor:
    box: Box
    page: Page

    async def sign_in(self):
        name, url = f"roro-{self.box.http.port}", str(self.box.http.make_url("/"))
        cookie = await self.box.parts.owner.sign_in()
        await self.page.context.add_cookies([{"name": name, "value": cookie, "url": url}])

    async def open(self, place):
        """Such as "facts?q=tea". Returns the page's main part."""
        if self.page.url == "about:blank":
            await self.page.goto(f"{self.box.http.make_url('/')}#/{place}")
        else:
            await self.page.evaluate(GO_WITHOUT_LOADING, place)
        await expect(main := self.page.locator("main[data-page]")).to_be_visible()
        return main

    async def press(self, name):
        await press(self.page, name)


async def press(page, name):
    """In the dialog, if one is open."""
    dialog = page.get_by_role("dialog")
    within = dialog if await dialog.count() else page
    await within.get_by_role("button", name=name, exact=True).first.click()


@asynccontextmanager
async def watched(page):
    """Fails on an error in a script, and on anything that the content policy had to stop."""
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
    yield page
    assert not faults


@asynccontextmanager
async def visit(browser, *, locale="en-GB", size=DESKTOP, **options):
    earlier = asyncio.all_tasks()
    looks = {
        "viewport": size,
        "locale": locale,
        "reduced_motion": "reduce",
        "ignore_https_errors": True,
    }
    try:
        async with (
            a_box(**options) as box,
            await browser.new_context(**looks) as context,
            watched(await context.new_page()) as page,
        ):
            await (visitor := Visitor(box, page)).sign_in()
            yield visitor
    finally:
        for task in asyncio.all_tasks() - earlier:  # the loop outlives this box
            task.cancel()
