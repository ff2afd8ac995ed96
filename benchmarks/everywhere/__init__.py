"""Each feature through each interface, on a new box and on an old one in a large house."""

import argparse
import asyncio
import sys
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.box import starter_models
from benchmarks.everywhere.managing import FRESH_LOADS, PAGE_BAR_MS, api, cli, pages
from benchmarks.everywhere.sheet import Sheet, as_table, compared
from benchmarks.everywhere.talking import browser, mcp, phone, rehearse, satellite, speaker
from benchmarks.house import Plan, a_house
from benchmarks.ten_years import aged_folder

PARTS = {part.__name__: part for part in (browser, mcp, satellite, speaker, phone, api, pages, cli)}
# The speaker and the phone are always there, so that no command looks for this machine's own.
NEW = Plan(
    devices=10,
    spare_satellites=1,
    has_speaker=True,
    has_phone=True,
    settings={"llm__max_reply_tokens": 12, "llm__temperature": 0, "phone__calls_per_hour": 100},
)


async def _time(models: Path, plan: Plan, options: argparse.Namespace) -> Sheet:
    sheet = Sheet()
    async with a_house(models, plan) as house:
        sheet.times_ms["daemon", "start"].append(house.box.ready_s * 1000)
        for name in options.parts:
            began = time.monotonic()
            await PARTS[name](house, sheet, options.rounds)
            print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)
    return sheet


def measure(options: argparse.Namespace) -> dict[str, object]:
    store, devices = aged_folder(options.data, options.years), max(options.devices, NEW.devices)
    old = replace(NEW, store=store, devices=devices, quiet_satellites=options.satellites)
    rehearse()
    rows = compared(*(asyncio.run(_time(starter_models(), plan, options)) for plan in (NEW, old)))
    print(as_table(rows))
    slow = [
        f"{row['interface']}: {row['feature']}"
        for row in rows
        if row["interface"] in FRESH_LOADS
        and max(row["new_ms"] or 0, row["old_ms"] or 0) > PAGE_BAR_MS
    ]
    return {
        "pages_over_the_bar": slow,
        "with_troubles": [f"{row['interface']}: {row['feature']}" for row in rows if row["note"]],
        "new_and_old_ms": {
            f"{r['interface']}: {r['feature']}": [r["new_ms"], r["old_ms"]] for r in rows
        },
    }
