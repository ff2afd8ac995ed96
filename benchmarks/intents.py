"""Home Assistant's test sentences, through the daemon's own grammar, in one merged home."""

import json
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles

from benchmarks.mishearing import roughened
from roro_box.agenda.lists import SHOPPING
from roro_box.conversation.services import Services
from roro_box.engines.interfaces import Engines
from roro_box.home.devices import Device, Kind, Label
from roro_box.settings import Settings
from roro_box.skills.registry import HERE, Command
from roro_box.store.database import Store

NEAR_MISSES = Path(__file__).with_name("near_misses.txt")
SEED = 5
# On a broker, each of these would be a switch or a scene.
AS_KIND = {"script": "scene", "button": "scene", "input_button": "scene"}
AS_KIND |= {"input_boolean": "switch", "media_player": "switch"}
NOT_SLOTS = "kinds", "form", "command"
SECONDS = {"hours": 3600, "minutes": 60, "seconds": 1}
ABOUT_RORO = "stop", "volume", "mute", "unmute", "help"  # "pause" and "louder" are also its own


def near_misses() -> list[str]:
    return [line for line in NEAR_MISSES.read_text().splitlines() if not line.startswith("#")]


def _rows(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text().splitlines()]


async def merged_home(
    fixtures: list[dict], rows: list[dict], store: Store, folder: str
) -> Services:
    rooms = {area["name"]: {} for fixture in fixtures for area in fixture["areas"]}
    floors = sorted({floor["name"] for fixture in fixtures for floor in fixture["floors"]})
    rooms |= {f"landing {index}": {"floor": floor} for index, floor in enumerate(floors)}
    settings = Settings.model_validate({"data_dir": folder, "rooms": rooms})
    services = Services(settings, Engines(None, None, None), None, store)
    for entity in (entity for fixture in fixtures for entity in fixture["entities"]):
        name, kind = entity["name"], AS_KIND.get(entity["domain"], entity["domain"])
        if kind == "todo":
            await services.lists.keep(name, [])
        elif kind in list(Kind):
            device_class = (entity.get("attributes") or {}).get("device_class")
            label = Label(f"{kind}/{name}", name, Kind(kind), device_class, entity.get("area"))
            services.house.devices.put(Device(label))
    # The fixtures have no shopping list, and "苹果买好了" is a command only if apples are on it.
    bought = {r["slots"]["item"] for r in rows if r["intent"] == "HassShoppingListCompleteItem"}
    await services.lists.keep(SHOPPING, sorted(bought))
    return services


def _comparable(slots: dict, has_domain: bool) -> dict:
    kept = {
        name: value.casefold() if isinstance(value, str) else value
        for name, value in slots.items()
        if name not in NOT_SLOTS and (name, value) != ("area", HERE)
    }
    kept["length_s"] = sum(kept.pop(unit, 0) * size for unit, size in SECONDS.items())
    return {name: value for name, value in kept.items() if name != "domain" or has_domain}


class Judge:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.supported = {intent for tool in services.registry for intent in tool.intents}
        self.times_ms: list[float] = []

    def match(self, sentence: str) -> Command | None:
        started = time.perf_counter()
        command = self.services.grammar.match(sentence)
        self.times_ms.append((time.perf_counter() - started) * 1000)
        return command

    def acts(self, command: Command | None) -> bool:
        return bool(command and self.services.registry.named(command.tool).changes_things)

    def verdict(self, row: dict, sentence: str) -> str:
        """ "right", "missed", "wrong" if it would change something else, or "own"."""
        command, has_domain = self.match(sentence), "domain" in row["slots"]
        intents = self.services.registry.named(command.tool).intents if command else ()
        if row["intent"] in intents and _comparable(
            {"domain": command.arguments.get("kinds", [None])[0], **command.arguments}, has_domain
        ) == _comparable(row["slots"], has_domain):
            return "right"
        is_supported = row["intent"] in self.supported
        if command and not is_supported and command.tool in ABOUT_RORO:
            return "own"
        verdict = "wrong" if self.acts(command) else "missed"
        if is_supported or verdict == "wrong":
            print(verdict, sentence, row["intent"], row["slots"], command, file=sys.stderr)
        return verdict


def _messy(rows: list[dict], seed: int) -> Iterator[str]:
    chance = random.Random(seed)
    for row in rows:
        # A timer's name is whatever was heard, so it has no right spelling.
        slots = ("area", "floor") if "Timer" in row["intent"] else ("name", "area", "floor")
        names = [row["slots"][slot] for slot in slots if slot in row["slots"]]
        yield roughened(row["sentence"], row["language"], names, chance)


async def measure(data: Path, seed: int = SEED) -> dict[str, object]:
    rows = _rows(data / "home-intents/manifest.jsonl")
    fixtures = _rows(data / "home-intents/fixtures.jsonl")
    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder, "db"))) as store:
        judge = Judge(await merged_home(fixtures, rows, store, folder))
        judge.services.grammar.warm()
        clean = [judge.verdict(row, row["sentence"]) for row in rows]
        messy = [judge.verdict(*pair) for pair in zip(rows, _messy(rows, seed), strict=True)]
        for name, kind in NEAR_MISS_HOME.items():
            judge.services.house.devices.put(Device(Label(f"{kind}/{name}", name, Kind(kind))))
        acted = [words for words in near_misses() if judge.acts(judge.match(words))]
    print(*(f"near miss: {words}" for words in acted), sep="\n", file=sys.stderr)

    def accuracy(verdicts: list[str], *languages: str) -> float:
        counted = [
            verdict == "right"
            for row, verdict in zip(rows, verdicts, strict=True)
            if row["intent"] in judge.supported and row["language"] in languages
        ]
        return round(sum(counted) / max(len(counted), 1), 4)

    shares = {i: sum(row["intent"] == i for row in rows) / len(rows) for i in judge.supported}
    return {
        "en_accuracy": accuracy(clean, "en"),
        "zh_accuracy": accuracy(clean, "zh"),
        "messy_accuracy": accuracy(messy, "en", "zh"),
        "wrong_action_rate": round((clean + messy).count("wrong") / len(clean + messy), 4),
        "near_misses": len(near_misses()),
        "near_misses_that_act": len(acted),
        "rows": len(rows),
        "supported_share": round(sum(shares.values()), 3),
        "supported": {intent: round(share, 3) for intent, share in sorted(shares.items())},
        "unsupported_rows_taken_as_about_roro": clean.count("own"),
        "match_p50_ms": round(median(judge.times_ms), 1),
        "match_p95_ms": round(quantiles(judge.times_ms, n=20)[-1], 1),
    }


# What the near misses speak of.
NEAR_MISS_HOME = {
    "Desk lamp": "light", "Curtains": "cover", "Heater": "switch", "Kettle": "switch",
    "Movie night": "scene", "台灯": "light", "窗帘": "cover", "Bedroom lamp": "light",
    "Kitchen light": "light", "Ceiling fan": "fan", "Office thermostat": "climate", "吊扇": "fan",
    "Front door": "lock", "Garage door": "cover", "空调": "climate", "前门": "lock",
}  # fmt: skip
