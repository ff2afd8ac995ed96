"""Questions about devices, sensors and who is at home."""

import json
import re
from dataclasses import replace

from roro_box.asker import Trust
from roro_box.home.devices import Kind
from roro_box.home.house import House, Thing
from roro_box.home.names import EACH_SLIP, PART, SAME_SOUND
from roro_box.home.words import ROOM_WORDS, meaning_of
from roro_box.skills.home import lines
from roro_box.skills.home.targets import PARAMETERS, HomeCues, with_targets
from roro_box.skills.registry import (
    HERE,
    Arguments,
    Reading,
    Tool,
    ToolCall,
    choices,
    schema,
    worded,
)
from roro_box.skills.wording import bare

SPOKEN_READINGS = 3
YES, NO = {"en": "Yes. ", "zh": "是的，"}, {"en": "No. ", "zh": "不，"}
NONE = {"en": "None. ", "zh": "没有。"}
COUNT = {"en": "{}. ", "zh": "{}个。"}
ONLY_HOME = {"en": "I only know who is at home. ", "zh": "我只知道谁在不在家。"}

_AT_HOME = re.compile(r"(?:at )?(?:home|house|in)|家[里中]?")
_PLACE = re.compile(
    r"away|out|work|school|church|gym|store|shop|park|公司|单位|学校|上班|外面|商店|超市|公园"
)
_IS_ON = {"on": True, "open": True, "off": False, "closed": False}
_UNSURE = "unknown", "offline", "jammed"


def _as_a_question(arguments: Arguments, reading: Reading) -> Arguments | None:
    kinds = arguments.get("kinds", [arguments.get("domain")])
    if "person" in kinds and "state" in arguments:  # "who is {anything}"
        place = bare(arguments["state"])
        is_place = _AT_HOME.fullmatch(place) or _PLACE.fullmatch(place)
        return (
            {**arguments, "state": place} if is_place or meaning_of(place) in ROOM_WORDS else None
        )
    # "What is a kettle" is no question about ours.
    is_loose = reading.name_cost >= PART and arguments.get("form") == "one"
    if is_loose and not re.search(r"\b(?:the|my|our)\b|的|多少", reading.wording):
        return None
    return (
        arguments if reading.name_cost <= SAME_SOUND + EACH_SLIP or "person" not in kinds else None
    )


def summary(thing: Thing) -> dict[str, object]:
    state = thing.state.reading if thing.kind is Kind.SENSOR and thing.is_available else None
    return {
        "id": thing.label.id,
        "name": thing.name,
        "kind": thing.kind.value,
        "room": thing.room,
        "state": f"{state} {thing.label.unit or ''}".strip() if state else lines.state_word(thing),
        "is_available": thing.is_available,
    }


async def _tell(call: ToolCall, things: list[Thing]) -> str:
    language, wanted, form = call.language, call.arguments.get("state"), call.arguments.get("form")
    opening = ""
    if wanted and things[0].kind is Kind.PERSON:
        is_home = _AT_HOME.fullmatch(wanted)
        wanted, opening = ("home", "") if is_home else (None, ONLY_HOME[language])
    if not wanted:
        told = (lines.described(thing, language) for thing in things[: lines.SPOKEN_NAMES])
        return (opening + "".join(told)).strip()
    by_state: dict[str, list[Thing]] = {}
    for thing in things:
        by_state.setdefault(lines.state_word(thing), []).append(thing)
    unsure = [state for state in by_state if state in _UNSURE]
    fitting = [state for state in by_state if _fits(by_state[state][0], state, wanted)]
    others = [state for state in by_state if state not in unsure + fitting]
    # What a silent device might be doing makes "none" and "all" unknown.
    if form in ("which", "how_many"):
        count = sum(len(by_state[state]) for state in fitting)
        opening = COUNT[language].format(count) * (form == "how_many") if count else NONE[language]
        opening, shown = opening * bool(count or not unsure), fitting
    elif form == "any":
        opening = YES[language] if fitting else NO[language] * (not unsure)
        shown = fitting or others
    else:
        opening = NO[language] if others else YES[language] * (not unsure)
        shown = others or fitting
    told = (lines.told(by_state[s], lines.in_words(s, language), language) for s in shown + unsure)
    return (opening + "".join(told)).strip()


def _fits(thing: Thing, state: str, wanted: str) -> bool:
    if thing.kind is Kind.BINARY_SENSOR and state not in _UNSURE and wanted in _IS_ON:
        return thing.state.is_on == _IS_ON[wanted]
    return state == wanted or (wanted == "open" and state in ("opening", "closing"))


async def _tell_readings(call: ToolCall, things: list[Thing]) -> str:
    known = [t for t in things if t.is_available and t.state.reading is not None]
    readings = [lines.reading_of(thing, call.language) for thing in known[:SPOKEN_READINGS]]
    unknown = "unknown" if things[0].is_available else "offline"
    said = "".join(readings) or lines.told(
        things, lines.in_words(unknown, call.language), call.language
    )
    return said.strip()


def tools(house: House) -> list[Tool]:
    async def state(call: ToolCall) -> str:
        kinds = [kind for kind in Kind if kind is not Kind.SCENE]
        if call.arguments.get("device_class") in ("window", "door") and call.by == "grammar":
            kinds = [Kind.COVER, Kind.BINARY_SENSOR]  # most have only a contact sensor
            call = replace(
                call, arguments={k: v for k, v in call.arguments.items() if k != "domain"}
            )
        return await with_targets(house, call, kinds, _tell)

    async def measure(call: ToolCall) -> str:
        arguments = {"device_class": "temperature", **call.arguments}
        kinds = ["sensor", *["climate"] * (arguments["device_class"] == "temperature")]
        return await with_targets(house, replace(call, arguments=arguments), kinds, _tell_readings)

    async def everything(call: ToolCall) -> str:
        return json.dumps([summary(thing) for thing in house.plan.things], ensure_ascii=False)

    return [
        Tool(
            "device_state",
            "Tell the state or the reading of a device.",
            state,
            Trust.AGENT,
            {
                "en": [
                    worded(
                        "is <the> light {on_off_states:state} [in [<the>] {area}]",
                        domain="light",
                        area=HERE,
                    ),
                    worded("<what_is> [<the>] {name} set (to|at)", kinds=["climate"]),
                    worded(
                        "is [<the>] {name} still {on_off_states:state}", kinds=["light", "switch"]
                    ),
                    worded(
                        "did i leave [<the>] {name} {on_off_states:state}",
                        kinds=["light", "switch"],
                    ),
                    worded("is <the> door {lock_states:state}", domain="lock"),
                    worded("is [<the>] {name} {on_off_states:state}", kinds=["climate"]),
                    worded("<what_is> the temperature {outside:name}", kinds=["sensor"]),
                ],
                "zh": [
                    worded(
                        "{name}[还]{on_off_states:state}(吗|没[有])",
                        kinds=["light", "switch", "fan", "climate"],
                    ),
                    worded(
                        "{name}[还]{cover_states:state}(吗|没[有])",
                        kinds=["cover", "binary_sensor"],
                    ),
                    worded("[有]哪些灯[还]{on_off_states:state}", domain="light", form="which"),
                    worded("{name}{lock_states:state}(吗|没[有])", kinds=["lock"]),
                    worded(
                        "[{area}[的]]灯[还]{on_off_states:state}(吗|没[有])",
                        domain="light",
                        area=HERE,
                    ),
                    worded("门{lock_states:state}(吗|没[有])", domain="lock"),
                ],
            },
            {
                "outside": {
                    "values": [
                        {
                            "in": "(outside|outdoors)",
                            "out": "outdoor temperature",
                            "context": {"domain": "sensor"},
                        }
                    ]
                }
            },
            intents=["HassGetState"],
            understand=_as_a_question,
            parameters=schema("name", **PARAMETERS),
            cues=HomeCues(
                house, r"\b(?:is|are|did|status|state|still|check|whether)\b|吗|没有|状态"
            ),
            changes_things=False,
        ),
        Tool(
            "room_climate",
            "Tell the temperature or the humidity of a room.",
            measure,
            Trust.AGENT,
            {
                "en": [
                    worded(
                        "<what_is> the [{area}] {humid:device_class} [<here>|in [<the>] {area}]",
                        area=HERE,
                    )
                ],
                "zh": [worded("[现在][{area}][的]{humid:device_class}[是]多少", area=HERE)],
            },
            {"humid": choices({"(humidity|湿度)": "humidity"})},
            intents=["HassClimateGetTemperature"],
            parameters=schema(
                area=PARAMETERS["area"], device_class={"enum": ["temperature", "humidity"]}
            ),
            changes_things=False,
        ),
        Tool(
            "list_devices",
            "List every device with its name, kind, room and state, as JSON.",
            everything,
            Trust.AGENT,
            parameters=schema(),
            changes_things=False,
        ),
    ]
