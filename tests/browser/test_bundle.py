"""The joined script must do what Chromium does with the same modules one by one."""

import posixpath
import random

import pytest

from roro_box.web.bundle import bundle
from roro_box.web.pages import FOLDER

pytestmark = pytest.mark.asyncio(loop_scope="package")

EXPORTS = [
    "export const value = () => {};",
    "export function value() {{ return {}; }}",
    "export async function value() {{ return {}; }}",
]


def some_modules(chance):
    """Each notes that it ran and what its imports gave it. The last has a default export."""
    modules = {}
    for number in range(chance.randint(1, 8)):
        name = chance.choice(["", "lib/", "pages/talk/"]) + f"m{number}.js"
        lines, parts = [], [repr("export const text = 1;"), "`${import.meta.url}`.slice(-5)"]
        for index, other in enumerate(chance.sample([*modules], chance.randint(0, len(modules)))):
            path, gap = posixpath.relpath(other, posixpath.dirname(name)), chance.choice(" \n")
            lines.append(
                f'import {{{gap}value as v{index},{gap}Thing as T{index} }} from "./{path}";'
            )
            parts.append(f"v{index}(), T{index}.name")
        lines += [f"ran.push({number});", "export class Thing {}"]
        lines.append(chance.choice(EXPORTS).format(f"[{', '.join(parts)}].join()"))
        modules[name] = "\n".join(lines)
    modules[name] += "\nexport default async function () { return value(); }"
    modules["app.js"] = f'window.result = import(`./${{"{name}"}}`).then((m) => m.default());'
    return modules


async def test_random_modules_give_the_same_results_in_the_same_order(a_visitor):
    async with a_visitor() as visitor:
        page, files = visitor.page, {}
        await page.goto(str(visitor.box.http.make_url("/")))

        async def serve(route):
            body = files[route.request.url.partition("/trial/")[2]]
            await route.fulfill(body=body, content_type="text/javascript")

        await page.route("**/trial/**", serve)
        run = "async (url) => { window.ran = []; await import(url); return [await result, ran]; }"
        for seed in range(12):
            modules = some_modules(random.Random(seed))
            modules["all.js"] = bundle(modules, "app.js")
            files |= {f"{seed}/{name}": source for name, source in modules.items()}
            joined = await page.evaluate(run, f"/trial/{seed}/all.js")
            assert joined == await page.evaluate(run, f"/trial/{seed}/app.js"), seed


async def test_every_name_that_a_page_imports_is_exported(a_visitor):
    """Joined, a missing one would only fail once it is used."""
    pages = [f"/static/pages/{file.name}" for file in FOLDER.glob("pages/*.js")]
    async with a_visitor() as visitor:
        await visitor.open("access")
        kinds = "(all) => Promise.all(all.map(async (url) => typeof (await import(url)).default))"
        assert await visitor.page.evaluate(kinds, pages) == ["function"] * len(pages)
