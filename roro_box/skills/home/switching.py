"""Turning things on and off, opening, closing and locking."""

import re
from dataclasses import replace
from functools import partial

from roro_box.asker import Trust
from roro_box.home.devices import Change, Kind, Outcome
from roro_box.home.names import EXACT, PART
from roro_box.home.words import ROOM_WORDS, THING_WORDS, meaning_of
from roro_box.language import ENDS_IN_A_QUESTION
from roro_box.skills.home.controls import Controls
from roro_box.skills.home.lines import report
from roro_box.skills.home.targets import NO_DEVICES, NO_SUCH, PARAMETERS, HomeCues
from roro_box.skills.phrasing import confirm
from roro_box.skills.registry import (
    HERE,
    WILDCARD,
    Arguments,
    NotHereError,
    Reading,
    Tool,
    ToolCall,
    schema,
    worded,
)
from roro_box.skills.satellite import own_lamp

SHALL_TURN_ON = {"en": "Shall I turn on {}?", "zh": "要打开{}吗？"}

POWERED = "light", "switch", "fan", "climate"
MOVING = "cover", "valve"
EVERYTHING = "light", "switch", "fan"  # not the heating: pipes freeze

_VERB = re.compile(
    r"\b(?:turn|switch|change|bring|activate|deactivate|open|close|shut|raise|lift|lower|lock|unlock"
    r"|run|start|light up|illuminate|set|make|put|kill|dim|stop|increase|decrease|adjust)\b"
    r"|[开关锁把将调设行启换]"
)
_POLITE = re.compile(r"\b(?:can|could|would|will) you\b|please|能|可以|好吗|好不好|请|帮", re.I)
_IS_DONE = re.compile(r"^[^把将给帮请]*[开关]了$")  # 灯关了: the light is off
_IS_SO = re.compile(r"'s (?:on|off|up|down)$")
_NAME_AND_STATE = re.compile(r"^(?!the |my |our )\w+ (?:on|off)$")


def as_an_order(arguments: Arguments, reading: Reading) -> Arguments | None:
    """Without a verb it takes little to match, so it must be no question, and heard well."""
    is_polite = _POLITE.search(reading.text)
    if ENDS_IN_A_QUESTION.search(reading.text) and not (
        is_polite and _VERB.search(reading.wording)
    ):
        return None
    if _IS_DONE.search(reading.wording) and not is_polite and not reading.text.endswith("吧"):
        return None
    if _VERB.search(reading.wording):
        return arguments
    is_vague = reading.name_cost >= PART and not _NAME_AND_STATE.match(reading.wording)
    return None if is_vague or _IS_SO.search(reading.wording) else arguments


def _as_a_device(arguments: Arguments, reading: Reading) -> Arguments | None:
    """ "The porch light" sounds like one, and "the charm" does not."""
    words = [word for word in meaning_of(arguments["thing"]) if not word.isdigit()]
    is_thing = words and (words[-1] in THING_WORDS or (words[-1],) in ROOM_WORDS)
    return arguments if is_thing else None


def _as_turning_on(arguments: Arguments, reading: Reading) -> Arguments | None:
    # "Lights on the office" is what is left of "turn off the lights in the office".
    if _VERB.search(reading.wording) or re.search(
        r"\b(?:on|up)\b(?! (?:the|my|our)\b)", reading.wording
    ):
        return as_an_order(arguments, reading)
    # A name alone starts a scene. Anything else may only have been mentioned, so Roro asks.
    is_scene = bool({"scene", "script"}.intersection(arguments.get("kinds", ())))
    if (
        "name" not in arguments
        or reading.name_cost != EXACT
        or re.match(r"(?:the|my|our) ", reading.wording)
    ):
        return None
    return as_an_order({**arguments, "form": "scene" if is_scene else "bare"}, reading)


def tools(controls: Controls) -> list[Tool]:
    async def switch(call: ToolCall, *, is_on: bool) -> str:
        if call.arguments.get("form") == "bare":
            sure = replace(call, arguments={**call.arguments, "form": ""})
            question = SHALL_TURN_ON[call.language].format(call.arguments["name"])
            return confirm(sure, question, partial(switch, is_on=True))
        if lamp := await own_lamp(call, controls.house, is_on=is_on):
            return lamp
        kinds = (*POWERED, *MOVING, *["scene"] * is_on) if "name" in call.arguments else ["light"]
        return await controls.change(call, kinds, lambda thing: Change(is_on=is_on))

    async def lock(call: ToolCall) -> str:
        return await controls.change(call, [Kind.LOCK], lambda thing: Change(is_on=True))

    async def stop(call: ToolCall) -> str:
        return await controls.change(call, MOVING, lambda thing: Change(stops=True))

    async def unknown(call: ToolCall) -> str:
        if named := controls.house.plan.names.best(call.arguments["thing"]):
            raise NotHereError(report([(named[0], Change(), Outcome.UNSUPPORTED)], call.language))
        line = NO_SUCH if len(controls.house.devices) else NO_DEVICES
        raise NotHereError(line[call.language].format(call.arguments["thing"]))

    target = schema(**PARAMETERS, domain={"enum": ["light", "switch", "fan", "cover"]})
    cues = partial(HomeCues, controls.house)
    turn_on = Tool(
        "turn_on",
        "Turn on or open a device, or a room's lights; start a scene.",
        partial(switch, is_on=True),
        Trust.AGENT,
        {
            "en": [
                worded("(turn|switch|put) (it|that|them) [back] on [again]", it=1, kinds=POWERED),
                worded("open (it|that|them) [again]", it=1, kinds=MOVING),
                worded("lock (it|that|them) [again]", it=1, kinds=["lock"]),
                worded("put (on;[<the>] {name})", "start [<the>] {name}", kinds=POWERED),
                worded("<turn> [<the>] {name} back on", kinds=POWERED),
                worded("[put|roll|pull] [<the>] {name} up", kinds=["cover"]),
                worded("(start|run|<turn> on|set) [<the>] {name} [scene]", kinds=["scene"]),
                worded("put (on;[<the>] <light>)", "<turn> [<the>] <light> back on", **_LIGHT_HERE),
                worded("lock [<all>|<the>] door[s]", "lock up", domain="lock"),
                worded("<open> <all> {cover_classes:device_class}", domain="cover"),
            ],
            "zh": [
                worded(
                    "[再][把](它|它们)[再](打开|开开|开了)", "再打开", "打开它", it=1, kinds=POWERED
                ),
                worded(
                    "[把|将][{area}[的]]{name}[给](打开|开开|开起来|开启)", kinds=POWERED + MOVING
                ),
                worded("[把|将][<the_here>]灯[给](打开|开开|开起来|开启)", **_LIGHT_HERE),
                worded("拉开[{area}[的]]{name}", "[把][{area}[的]]{name}拉开", kinds=["cover"]),
                worded("开(个|下)灯", **_LIGHT_HERE),
                worded(
                    "<turn_on><all>灯",
                    "[把](<all>|全屋[的])灯[都](打开|开开)",
                    "[把]灯都打开",
                    domain="light",
                ),
                worded("[把|将]{area}[的]灯[都][给](打开|开开|开起来)", domain="light"),
                worded("拉开{cover_classes:device_class}", domain="cover", area=HERE),
                worded("锁[好|上]门", "[把]门[都]锁(上|好)", domain="lock"),
            ],
        },
        intents=["HassTurnOn"],
        understand=_as_turning_on,
        parameters=target,
        title={"en": "turn on", "zh": "打开"},
        cues=cues(r"\b(?:on|open|start|going|activate|dark|cold|hot|see)\b|[开亮黑暗冷热]|启动"),
    )
    turn_off = replace(
        turn_on,
        name="turn_off",
        description="Turn off or close a device, or a room's lights.",
        run=partial(switch, is_on=False),
        sentences={
            "en": [
                worded("(turn|switch|shut) (it|that|them) [back] off [again]", it=1, kinds=POWERED),
                worded("(close|shut) (it|that|them) [again]", it=1, kinds=MOVING),
                worded("unlock (it|that)", it=1, kinds=["lock"]),
                worded("(shut|power) (off;[<the>] {name})", "stop <the> {name}", kinds=POWERED),
                worded("(kill|shut off|put out|turn out) [<the>] <light>", **_LIGHT_HERE),
                worded("[put|roll|pull] [<the>] {name} down", kinds=["cover"]),
                worded("open [<the>] {name}", kinds=["lock"]),
                worded("unlock [<the>] door", domain="lock"),
                worded("<close> <all> {cover_classes:device_class}", domain="cover"),
                worded(
                    "[<turn>|shut] (off;everything) [<everywhere>|in [<the>] {area}]",
                    "<turn> (off;everything) <in> [<the>] {floor}",
                    "<turn> (off;everything) {floor}",
                    kinds=EVERYTHING,
                ),
                worded("[<turn>] (off;everything) <here>", kinds=EVERYTHING, area=HERE),
            ],
            "zh": [
                worded(
                    "[再][把](它|它们)[再]<shut>", "关(掉|了)[它]", it=1, kinds=POWERED + MOVING
                ),
                worded("[把|将][{area}[的]]{name}[给]<shut>", "关上{name}", kinds=POWERED + MOVING),
                worded("[把|将][<the_here>]灯[给]<shut>", "关(上|下)灯", "熄灯", **_LIGHT_HERE),
                worded("拉上[{area}[的]]{name}", "[把][{area}[的]]{name}拉上", kinds=["cover"]),
                worded(
                    "<turn_off><all>灯",
                    "[把](<all>|全屋[的])灯[都]<shut>",
                    "[把]灯都<shut>",
                    domain="light",
                ),
                worded("[把|将]{area}[的]灯[都][给]<shut>", domain="light"),
                worded(
                    "(拉上|关上){cover_classes:device_class}",
                    "把{cover_classes:device_class}拉上",
                    domain="cover",
                    area=HERE,
                ),
                worded("开门", "开锁", "把门打开", domain="lock"),
                worded(
                    "[把][{area}[的]](全部|所有)[的][设备|东西|电器][都]<shut>",
                    "<turn_off>[{area}[的]](全部|所有)[的](设备|东西|电器)",
                    kinds=EVERYTHING,
                ),
            ],
        },
        rules={"shut": "(关掉|关上|关闭|关了)", "the_here": "(这里|这边|房间|屋里)[的]"},
        intents=["HassTurnOff"],
        understand=as_an_order,
        title={"en": "turn off", "zh": "关掉"},
        cues=cues(r"\b(?:off|out|close|shut|stop|kill|bright|cold|hot)\b|[关灭停熄亮冷热]"),
    )
    return [
        turn_on,
        turn_off,
        Tool(
            "lock",
            "Lock a door.",
            lock,
            Trust.AGENT,
            parameters=schema("name", name=PARAMETERS["name"]),
            title={"en": "lock", "zh": "锁上"},
            cues=cues(r"\block\b|\bsecure\b|锁[上好]"),
        ),
        Tool(
            "stop_moving",
            "Stop a curtain or a door that is moving.",
            stop,
            Trust.AGENT,
            {
                "en": [
                    worded("stop [<the>] {name}", kinds=["cover"]),
                    worded("stop [<the>] {cover_classes:device_class}", domain="cover", area=HERE),
                ],
                "zh": [
                    worded("停(下|止){name}", "{name}停[下|止]", kinds=["cover"]),
                    worded("{cover_classes:device_class}停[下|止]", domain="cover", area=HERE),
                ],
            },
        ),
        Tool(
            "unknown_device",
            "Say that there is no such device, rather than let the model pretend.",
            unknown,
            Trust.ROOM,
            {
                "en": [
                    "(turn|switch) (on|off) <the> {thing}",
                    "(turn|switch) <the> {thing} (on|off)",
                ],
                "zh": ["(打开|关掉|关闭){thing}", "把{thing}(打开|关掉|关闭)"],
            },
            {"thing": WILDCARD},
            unless=re.compile(
                r"(?:\W+\w+){6}|(?:打开|关掉|关闭).{7}|[了吗的之后时]|[,，].*[^\W]{6}"
            ),
            understand=_as_a_device,
            changes_things=False,
        ),
    ]


_LIGHT_HERE = {"domain": "light", "area": HERE}
