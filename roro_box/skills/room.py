"""Commands about how Roro sounds and listens in the room that they are given in."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from roro_box.asker import Trust
from roro_box.rooms import HIGHEST_VOLUME, LOWEST_VOLUME, OWN_VOLUME, Room, Rooms
from roro_box.skills.registry import Tool, ToolCall, choices, number_from
from roro_box.skills.satellite import own_volume

LOUDER_BY, QUIETER_AT_NIGHT_BY = 1, 3

VOLUME_IS = {"en": "Volume {}.", "zh": "音量{}。"}
NIGHT_VOLUME_IS = {"en": "At night I'll speak at volume {}.", "zh": "夜里我会用音量{}说话。"}
NO_NIGHT_VOLUME = {"en": "I'll be as loud at night as by day.", "zh": "夜里的音量和白天一样了。"}
VOLUME_LIMITS = {"en": "The volume goes from 1 to 10.", "zh": "音量的范围是1到10。"}
MUTED = {
    "en": "Muted. I'll ignore everything until you ask me to unmute.",
    "zh": "已静音。在你让我取消静音之前，我什么都不理会。",
}
UNMUTED = {"en": "I'm listening again.", "zh": "我又在听了。"}
PACE_IS = {"en": "Is this pace better?", "zh": "这个语速好些吗？"}
PATIENCE_IS = {
    1: {"en": "Take your time. I'll wait longer.", "zh": "慢慢说，我会多等一会儿。"},
    0: {"en": "I'll wait as long as usual.", "zh": "我会像平时一样等你说完。"},
    -1: {"en": "I'll answer sooner.", "zh": "我会快一点回答。"},
}
AT_THE_LIMIT = {"en": "That's as far as it goes.", "zh": "已经到头了。"}

_BIT = "[a bit|a little|a little bit|much]"
_TO_LEVEL = "[to|at] [level] ({level}|{percent} (percent|per cent)|{named:level})"
_BIT_ZH = "[一点|点|一些|些][儿]"
_TO_LEVEL_ZH = "[调|设|设置|改|开][到|成|为]({level}[格|级]|百分之{percent}|{named:level})"
_LISTS: Mapping[str, Mapping[str, object]] = {
    "level": {"range": {"from": 0, "to": 100}},
    "percent": {"range": {"from": 0, "to": 100}},
    "named": choices(
        {
            "(max|maximum|full|the maximum|最大|最高)": HIGHEST_VOLUME,
            "(half|medium|一半)": HIGHEST_VOLUME // 2,
            "(min|minimum|the minimum|最小|最低)": LOWEST_VOLUME,
        }
    ),
    "up": choices({"(up|大|高)": LOUDER_BY, "(down|小|低)": -LOUDER_BY}),
    "louder": choices(
        {
            "(louder|more loudly|大声|大点声)": LOUDER_BY,
            "(quieter|softer|more (quietly|softly)|小声|小点声|轻声)": -LOUDER_BY,
        }
    ),
    "raise": choices(
        {
            "(increase|raise|提高|增大|加大|调高|调大)": LOUDER_BY,
            "(decrease|lower|reduce|降低|减小|调低|调小)": -LOUDER_BY,
        }
    ),
    "loud": choices({"loud": -LOUDER_BY}),
    "hear": choices({"hear": LOUDER_BY}),
    "slowly": choices({"slowly": -1}),
    "too": choices({"(loud|大)": -LOUDER_BY, "(quiet|soft|小)": LOUDER_BY}),
    "faster": choices(
        {
            "(faster|quicker|more quickly|speed up)": 1,
            "(slower|more slowly|slow down)": -1,
        }
    ),
    "faster_zh": choices({"快": 1, "慢": -1}),
    "too_fast": choices({"(fast|quickly|快)": -1, "(slow|slowly|慢)": 1}),
    "patient": choices(
        {
            "(be more patient|wait longer [for me]|give me more time)": 1,
            "(don't|do not|stop) (interrupt|interrupting) [me]": 1,
            "(多等[我][一][会儿|会|下]|耐心[一][点|些]|(别|不要)打断我)": 1,
            "(be less patient|(answer|reply) sooner|don't wait so long)": -1,
            "(不用等[我][那么|这么|太]久|回答快[一]点)": -1,
        }
    ),
}


def _level_in(call: ToolCall) -> int | None:
    """People give a volume out of ten or out of a hundred."""
    level, percent = number_from(call, "level"), number_from(call, "percent")
    if percent is None and (level is None or level < 2 * HIGHEST_VOLUME):
        return level
    return max(round((percent or level or 0) / 10), LOWEST_VOLUME)


def _within_limits(level: int) -> int:
    return min(max(level, LOWEST_VOLUME), HIGHEST_VOLUME)


def _told(wanted: int, call: ToolCall) -> str:
    limits = f" {VOLUME_LIMITS[call.language]}" * ((level := _within_limits(wanted)) != wanted)
    return VOLUME_IS[call.language].format(level) + limits


def tools(rooms: Rooms) -> list[Tool]:
    async def room_of(call: ToolCall) -> Room:
        return await rooms.named(call.asker.room)

    async def volume(call: ToolCall) -> str:
        room, level = await room_of(call), _level_in(call)
        if (own := await own_volume(call, level, number_from(call, "step") or 0)) is not None:
            await room.keep(replace(room.wishes, is_muted=False, volume=OWN_VOLUME))
            return _told(own, call)
        if not call.arguments:
            return VOLUME_IS[call.language].format(room.volume)
        wanted = room.volume + (number_from(call, "step") or 0) if level is None else level
        level, wishes = _within_limits(wanted), replace(room.wishes, is_muted=False)
        if room.is_on_night_volume:
            await room.keep(replace(wishes, night_volume=level))
        else:
            await room.keep(replace(wishes, volume=level))
        return _told(wanted, call)

    async def night_volume(call: ToolCall) -> str:
        room, level = await room_of(call), _level_in(call)
        quieter = (room.wishes.night_volume or room.wishes.volume - QUIETER_AT_NIGHT_BY + 1) - 1
        level = _within_limits(quieter if level is None else level)
        await room.keep(replace(room.wishes, night_volume=level))
        return NIGHT_VOLUME_IS[call.language].format(level)

    async def no_night_volume(call: ToolCall) -> str:
        room = await room_of(call)
        await room.keep(replace(room.wishes, night_volume=None))
        return NO_NIGHT_VOLUME[call.language]

    async def mute(call: ToolCall) -> str:
        room = await room_of(call)
        await room.keep(replace(room.wishes, is_muted=True))
        return MUTED[call.language]

    async def unmute(call: ToolCall) -> str:
        room = await room_of(call)
        await room.keep(replace(room.wishes, is_muted=False))
        return UNMUTED[call.language]

    async def stepped(call: ToolCall, setting: str) -> int | None:
        """Moves the pace or the patience, and returns the step; None if it was at its limit."""
        room, step = await room_of(call), number_from(call, "step") or 0
        before, wishes, key = getattr(room, setting), room.wishes, f"{setting}_steps"
        moved: dict[str, Any] = {key: step and getattr(wishes, key) + step}
        await room.keep(replace(wishes, **moved))
        if step and getattr(room, setting) == before:
            await room.keep(wishes)
            return None
        return step

    async def pace(call: ToolCall) -> str:
        return (AT_THE_LIMIT if await stepped(call, "pace") is None else PACE_IS)[call.language]

    async def patience(call: ToolCall) -> str:
        step = await stepped(call, "patience")
        return (AT_THE_LIMIT if step is None else PATIENCE_IS[step])[call.language]

    return [
        Tool(
            "volume",
            "Set, change or tell the volume of Roro's voice in this room.",
            volume,
            Trust.ROOM,
            {
                "en": [
                    f"[set|turn|change] [the|your] volume {_TO_LEVEL}",
                    f"[turn] [the|your] (volume|sound) {{up:step}} {_BIT}",
                    f"(turn it {{up:step}}|turn {{up:step}} [the|your] (volume|sound)) {_BIT}",
                    f"[speak|talk|be] {_BIT} {{louder:step}}",
                    f"{{raise:step}} [the|your] (volume|voice) {_BIT}",
                    "speak {up:step}",
                    "(you're|you are) too {too:step}",
                    "([that's|it's] too|not so) {loud:step}",
                    "(i can't|i cannot) {hear:step} you",
                    "what('s| is) (the|your) volume",
                ],
                "zh": [
                    f"[把](音量|声音){_TO_LEVEL_ZH}",
                    f"[把](音量|声音)[再][调|开|放|关]{{up:step}}{_BIT_ZH}",
                    f"[说话|你][再]{{louder:step}}{_BIT_ZH}",
                    f"{{raise:step}}{_BIT_ZH}(音量|声音)",
                    "[你][的]((音量|声音)太{too:step}|太{too:step}声)[了]",
                    "[现在][的]音量[是]多(少|大)",
                ],
            },
            _LISTS,
            works_while_muted=True,
        ),
        Tool(
            "night_volume",
            "Speak more quietly at night.",
            night_volume,
            Trust.ROOM,
            {
                "en": [
                    f"[set] [the|your] night [time] volume {_TO_LEVEL}",
                    "(be|speak|talk) (quieter|softer|quiet|[more] (quietly|softly)) at night",
                    "(turn on night (mode|volume)|[turn] night (mode|volume) on)",
                ],
                "zh": [
                    f"[把](夜间|夜里|晚上)[的]音量{_TO_LEVEL_ZH}",
                    f"(夜间|夜里|晚上)[说话]小声{_BIT_ZH}",
                    "(打开|开启)夜间(模式|音量)",
                ],
            },
        ),
        Tool(
            "no_night_volume",
            "Speak as loudly at night as by day.",
            no_night_volume,
            Trust.ROOM,
            {
                "en": ["(turn off night (mode|volume)|[turn] night (mode|volume) off)"],
                "zh": ["(关闭|关掉|取消)夜间(模式|音量)"],
            },
        ),
        Tool(
            "mute",
            "Ignore this room until asked to unmute.",
            mute,
            Trust.ROOM,
            {
                "en": [
                    "mute [yourself|[the|your] (microphone|mic|speaker|sound)]",
                    "stop listening",
                ],
                "zh": ["[开启|打开]静音", "(关闭|关掉)麦克风", "(别|不要)[再]听了"],
            },
            afterwards="leave",
        ),
        Tool(
            "unmute",
            "Listen to this room again.",
            unmute,
            Trust.ROOM,
            {
                # Recognisers seldom know the word.
                "en": [
                    "(unmute|(un|on|and|an) mute) [yourself|[the|your] (microphone|mic|speaker)]",
                    "(start listening|listen) again",
                    "start listening",
                ],
                "zh": ["(取消|解除|关闭|关掉)静音", "(打开|开启)麦克风", "恢复声音"],
            },
            works_while_muted=True,
        ),
        Tool(
            "pace",
            "Speak faster, slower or at the usual pace in this room.",
            pace,
            Trust.ROOM,
            {
                "en": [
                    f"[speak|talk] {_BIT} {{faster:step}} {_BIT}",
                    "[you're|you are|you] (talking|speaking|talk|speak) too {too_fast:step}",
                    "(you're too|you are too|not so) {too_fast:step}",
                    "(speak|talk) {slowly:step}",
                    "[speak|talk|go back] [at|to] [your] (normal|usual) (speed|pace)",
                ],
                "zh": [
                    "[你](说|讲|语速)[话|得|的][再]{faster_zh:step}(一点|点|一些|些)[儿]",
                    "[再]{faster_zh:step}(一点|一些|点说|一点说)[儿]",
                    "[你](说|讲|语速)[话|得|的]太{too_fast:step}[了]",
                    "[恢复|用]正常[的]语速",
                ],
            },
        ),
        Tool(
            "patience",
            "Wait longer, less long or as usual when someone in this room pauses.",
            patience,
            Trust.ROOM,
            {
                "en": ["{patient:step}", "wait as (usual|before)"],
                "zh": ["{patient:step}", "像(平时|以前)一样等[我]"],
            },
        ),
    ]
