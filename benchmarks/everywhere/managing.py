"""What an owner does without talking: the admin API, the web pages and the command line."""

import asyncio
import json
import re
import secrets
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import soundfile
from playwright.async_api import Page

from benchmarks import probe
from benchmarks.browser import DESKTOP, chromium
from benchmarks.clients import chatting, request, sign_in
from benchmarks.everywhere.sheet import Sheet
from benchmarks.everywhere.talking import SPOKEN, fewer
from benchmarks.house import House, speech
from roro_box.settings import Settings
from roro_box.store.database import Store

PAGE_BAR_MS, PAGE_WAIT_MS = 200, 10_000
FRESH_LOADS = "page", "page, uncached"
SETTLE_S = 0.3  # or closing the last page, and the driver's own script, would be timed too
SESSION = "0"  # it has a fortieth of an old box's turns
KEY = f"key=chat/admin/{SESSION}"
QUERIES = {
    "/api/admin/chat": [f"session_id={SESSION}"],
    "/api/admin/conversations/turns": [KEY],
    "/api/admin/conversations/losses": [KEY],
    "/api/admin/conversations/export": [KEY],
    "/api/admin/facts": ["", "q=banjo", "q=zeppelin"],
    "/api/admin/search/{table}": ["q=pottery", "q=zeppelin"],
}
# The page's own clock starts at the navigation, and none of the driver's delays are in it.
WATCH_FOR_THE_PAGE = """new MutationObserver(() => {
  if (document.querySelector("main[data-page]")) window.openedMs ??= performance.now();
}).observe(document, { childList: true, subtree: true });"""
OPEN_FROM_THE_MENU = """(name) => new Promise((resolve, reject) => {
  const began = performance.now();
  new MutationObserver(() => {
    if (document.querySelector(`main[data-page=${name}]`)) resolve(performance.now() - began);
  }).observe(document, { childList: true, subtree: true });
  setTimeout(() => reject(new Error("it did not open")), 10000);
  location.hash = `#/${name}`;
})"""
LIST_TOOLS = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}) + "\n"
COMMANDS = [
    "--help", "home", "devices", "link", "models list", "satellites list", "phone",
    "tokens add timed", "tokens list", "tokens revoke timed",
    "contacts add Timed +15555550123", "contacts list", "contacts remove Timed",
]  # fmt: skip


def _get_routes() -> list[str]:
    """From the product's own router, so that a new route is timed too."""
    from roro_box.web.app import make_app
    from roro_box.web.health import Status
    from roro_box.web.parts import Parts

    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder, "db"))) as store:
        settings, config_file = Settings(data_dir=folder, models_dir=folder), Path(folder, "none")
        app = make_app(Parts(settings, store, Status(), "unused", config_file, lambda: None))
    paths = {route.resource.canonical for route in app.router.routes() if route.method == "GET"}
    return sorted(path for path in paths if path.startswith(("/api/", "/health", "/auth/")))


async def api(house: House, sheet: Sheet, rounds: int) -> None:
    box, call = house.box, partial(request, house.box)

    def timed(feature: str, *asked: object) -> asyncio.Future:
        return sheet.time("api", feature, call(*asked))

    def newest(table: str) -> int:
        return box.rows(f"SELECT max(id) FROM {table}")[0][0]

    async with chatting(box, SESSION) as chat:
        await chat.type("Remember that the banjo needs new strings.")
        await chat.type("I like pottery.")
    backup = await timed("make a backup", "POST", "/api/admin/backups") or {}
    await timed("export every conversation", "GET", "/api/admin/conversations/export")
    examples = {
        "/facts/{id}": f"/facts/{newest('facts')}",
        "/turns/{id}": f"/turns/{newest('turns')}",
        "/backups/{name}": f"/backups/{backup.get('name')}",
        "/search/{table}": "/search/turns",
    }
    for route in _get_routes():
        path = re.sub(r"/\w+/\{\w+\}", lambda found: examples.get(found[0], found[0]), route)
        for asked in QUERIES.get(route, [""]) * rounds:
            query = f"?{asked}" * bool(asked)
            await timed(f"GET {route}{query}", "GET", path + query)
    for _ in fewer(rounds):
        told = {"text": f"The gate code is {secrets.randbelow(10**6)}."}
        await timed("add a fact", "POST", "/api/admin/facts", told)
        await timed("confirm a fact", "POST", f"/api/admin/facts/{newest('facts')}/confirm")
        changed = {"text": "The shed is painted blue."}
        await timed("edit a fact", "PUT", f"/api/admin/facts/{newest('facts')}", changed)
        await timed("delete a fact", "DELETE", f"/api/admin/facts/{newest('facts')}")
        await timed("delete a turn", "DELETE", f"/api/admin/turns/{newest('turns')}")


async def _load_anew(page: Page, home: str, name: str) -> float:
    await page.goto("about:blank")
    await asyncio.sleep(SETTLE_S)
    await page.goto(f"{home}#/{name}", wait_until="commit")
    await asyncio.sleep(SETTLE_S)
    shown = "main[data-page], main > .note"
    await page.wait_for_selector(shown, state="attached", timeout=PAGE_WAIT_MS)
    if await page.get_attribute("main", "data-page") != name:
        raise RuntimeError(f"it shows: {await page.inner_text('main')}")
    return await page.evaluate("window.openedMs")


async def pages(house: House, sheet: Sheet, rounds: int) -> None:
    home, cookies = house.box.url("/"), await sign_in(house.box)
    async with chromium() as browser:
        context = await browser.new_context(viewport=DESKTOP)
        await context.add_cookies(
            [{"name": n, "value": v, "url": home} for n, v in cookies.items()]
        )
        await context.add_init_script(WATCH_FOR_THE_PAGE)
        page = await context.new_page()
        await page.goto(home)
        await page.wait_for_selector("main[data-page]")
        names = await page.eval_on_selector_all(".pages a", "all => all.map(a => a.hash.slice(2))")
        devtools = await context.new_cdp_session(page)
        for interface in FRESH_LOADS:
            for name in [*names, "setup"] * rounds:
                if (interface, name) not in sheet.troubles:
                    with sheet.trying(interface, name) as times:
                        times.append(await _load_anew(page, home, name))
            # Next as on a phone, whose browser caches nothing behind a certificate warning.
            await devtools.send("Network.enable")
            await devtools.send("Network.setCacheDisabled", {"cacheDisabled": True})
        await devtools.detach()
        for name in [*names, "setup"] * rounds:
            with sheet.trying("page, from the menu", name) as times:
                times.append(await page.evaluate(OPEN_FROM_THE_MENU, name))


async def cli(house: House, sheet: Sheet, rounds: int) -> None:
    async def run(*arguments: object, typed: str = "") -> None:
        done = await asyncio.to_thread(house.box.command, *arguments, typed=typed)
        if done.returncode and not (arguments[0] == "doctor" and done.stdout):  # it found a fault
            raise RuntimeError(done.stderr.strip().splitlines()[-1])

    with tempfile.TemporaryDirectory() as scratch:
        words, question = SPOKEN["time"][0], Path(scratch, "question.wav")
        soundfile.write(question, speech(words).samples, probe.RATE)
        for _ in fewer(rounds):
            for command in COMMANDS:
                await sheet.time("cli", command, run(*command.split()))
            await sheet.time("cli", "chat", run("chat", typed=f"{words}\n"))
            await sheet.time("cli", "ask", run("ask", question, "-o", f"{scratch}/reply.wav"))
            await sheet.time("cli", "mcp", run("mcp", typed=LIST_TOOLS))
            await sheet.time("cli", "doctor", run("doctor"))
            await sheet.time("cli", "backup", run("backup"))
