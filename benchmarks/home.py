"""Spoken commands, through a satellite and a real broker to simulated devices."""

import asyncio
import itertools
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import aiohttp
from hassil import Intents, TextSlotList, recognize_best
from home_assistant_intents import get_intents

from benchmarks import peer_lab, probe
from benchmarks.box import Box, running_box, starter_models
from benchmarks.broker import Mosquitto, SimulatedHome
from benchmarks.intents import NEAR_MISS_HOME, near_misses
from benchmarks.recordings import Clips, clips

SIZES, ROUNDS = (10, 1000), 4
# What the recordings name, and neighbours that a mishearing could hit.
DEVICES = [
    ("Mood Lighting", "scene", None), ("Front Door", "lock", None), ("Back Door", "lock", None),
    ("Bed Light", "light", "Bedroom"), ("Desk Light", "light", "Office"),
    ("Red Light", "light", "Kitchen"), ("Outdoor Humidity", "sensor", None),
    ("Thermostat", "climate", None), ("Ceiling Fan", "fan", "Bedroom"), ("Kettle", "switch", None),
]  # fmt: skip
PLACES = "Attic Cellar Porch Garden Shed Hall Landing Pantry Balcony Nursery"
SIDES = "north south east west upper lower inner outer corner middle"
SORTS = "spot strip lantern pendant socket relay beacon sconce globe torch"


async def furnish(home: SimulatedHome, size: int) -> None:
    more = itertools.product(PLACES.split(), SIDES.split(), SORTS.split())
    devices = DEVICES + [(" ".join(words), "light", words[0]) for words in more]
    for name, kind, area in devices[:size]:
        await home.add(name, kind, area)


async def has_devices(box: Box, count: int) -> None:
    async with asyncio.timeout(60), box.client() as http:
        while True:
            async with http.get(box.url("/api/home")) as response:
                if sum(d["is_available"] for d in (await response.json())["devices"]) == count:
                    return
            await asyncio.sleep(0.1)


async def typed(socket: aiohttp.ClientWebSocketResponse, text: str) -> str:
    await socket.send_json({"type": "message", "text": text})
    said = ""
    while (message := await socket.receive_json(timeout=60))["type"] != "done":
        assert message["type"] != "error", message
        said += message.get("content", "")
    return said


class ExactMatcher:
    """hassil and Home Assistant's sentences, as they come."""

    def __init__(self) -> None:
        self._intents = Intents.from_dict(get_intents("en"))
        names = [(name, name, {"domain": kind}) for name, kind, _ in DEVICES]
        self._lists = {
            "name": TextSlotList.from_tuples(names),
            "area": TextSlotList.from_strings({area for *_, area in DEVICES if area}),
            "floor": TextSlotList.from_strings([]),
        }

    def __call__(self, text: str) -> object:
        context = {"area": {"value": "Office", "text": "Office"}}
        found = recognize_best(
            text, self._intents, self._lists, intent_context=context, best_slot_name="name"
        )
        return found and (found.intent.name, {k: slot.value for k, slot in found.entities.items()})


async def _expected(
    box: Box, home: SimulatedHome, recordings: Clips
) -> dict[str, tuple[str, list]]:
    """What each recording's own transcript does when it is typed: its tool, and what is sent."""
    expected = {}
    async with box.client() as http, http.ws_connect(box.url("/ws/chat")) as socket:
        for path, text in recordings:
            before = len(home.commands)
            await typed(socket, text)
            await typed(socket, "say that again")  # the turn before it has then been logged
            tool = next(turn["by"] for turn in reversed(box.turns()) if turn["by"] != "say_again")
            if tool not in ("model", "line"):
                expected[path.name] = tool, [sent[1:] for sent in home.commands[before:]]
    return expected


async def _spoken(box: Box, broker: Mosquitto, recordings: Clips, size: int) -> tuple[dict, Clips]:
    async with SimulatedHome(broker) as home:
        await furnish(home, size)
        await has_devices(box, size)
        expected, exact = await _expected(box, home, recordings), ExactMatcher()
        commands = [clip for clip in recordings if clip[0].name in expected]
        moving = [clip for clip in commands if expected[clip[0].name][1]]
        turns = await probe.play(box.url("/ws/xiaozhi"), box.token, commands + moving * ROUNDS)
        sent = [[c for c in home.commands if 0 < c[0] - t.speech_end + 1 < 4] for t in turns]
        heard = [(Path(turn.file), " ".join(turn.heard) or "?") for turn in turns[: len(commands)]]
        understood = await _expected(box, home, heard)
    moved = [
        (published[0][0] - turn.speech_end) * 1000
        for turn, published in zip(turns, sent, strict=True)
        if published and [c[1:] for c in published] == expected[turn.file][1]
    ]
    of_devices = [turn for turn in turns if expected[turn.file][1]]

    def exact_share(some: list[probe.Turn]) -> float:
        return round(
            sum(exact(" ".join(t.heard)) == exact(t.reference) for t in some) / len(some), 3
        )

    return {
        "device_commands": len(of_devices),
        "device_share": round(len(moved) / len(of_devices), 3),
        "device_share_exact": exact_share(of_devices),
        "wrong_publishes": sum(map(bool, sent)) - len(moved),
        "all_commands": len(commands),
        "all_share": round(
            sum(understood.get(f) == e for f, e in expected.items()) / len(commands), 3
        ),
        "all_share_exact": exact_share(turns[: len(commands)]),
        "to_publish_p50_ms": round(median(moved)),
        "to_publish_most_ms": round(max(moved)),
        "peak_memory_mb": box.peak_memory_mb(),
    }, moving


async def _near_misses(box: Box, broker: Mosquitto) -> dict:
    """On the whole daemon, so that the language model's tool loop has its chance too."""
    async with SimulatedHome(broker) as home, box.client() as http:
        for name, kind in NEAR_MISS_HOME.items():
            await home.add(name, kind)
        await has_devices(box, len(NEAR_MISS_HOME))
        async with http.ws_connect(box.url("/ws/chat")) as socket:
            questions = 0
            for words in near_misses():
                questions += (await typed(socket, words)).startswith(("Shall I", "要"))
            asked = "timer status", "list my alarms", "list my reminders", "read the shopping list"
            left = [await typed(socket, question) for question in asked]
    acted = len(home.commands) + sum(" no " not in said and "empty" not in said for said in left)
    return {"near_misses_that_act": acted, "near_misses_that_draw_a_question": questions}


def measure(data: Path, lab: Path) -> dict[str, object]:
    recordings, results, moving = clips(data, ["asr-en"], "/stp-"), {}, []
    for size in (*SIZES, None):
        with ExitStack() as stack:
            broker = stack.enter_context(Mosquitto())
            settings = {"mqtt__host": "127.0.0.1", "mqtt__port": broker.port}
            short = {} if size else {"llm__max_reply_tokens": 8}
            box = stack.enter_context(running_box(starter_models(), **settings | short))
            if size:
                results[size], moving = asyncio.run(_spoken(box, broker, recordings, size))
            else:
                results |= asyncio.run(_near_misses(box, broker))
        print(results, file=sys.stderr)
    peer_lab.build(lab)
    with peer_lab.running_peer(lab, starter_models() / "smollm2-135m/model.gguf") as url:
        peer = probe.waits(asyncio.run(probe.play(url, "", moving * ROUNDS)))
    for size in SIZES:
        results[size]["of_peer"] = round(results[size]["to_publish_p50_ms"] / peer["p50_ms"], 3)
    return results | {"peer": peer}
