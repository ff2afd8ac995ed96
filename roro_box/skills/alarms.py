"""Alarms and reminders: setting them."""

import re
from functools import partial

from roro_box import clock
from roro_box.agenda.agenda import Agenda
from roro_box.agenda.when import NoSuchTimeError, When, find_when
from roro_box.asker import Trust
from roro_box.skills import replanning
from roro_box.skills.phrasing import Then, ask
from roro_box.skills.planning import (
    ALARM_SET,
    NO_SUCH_TIME,
    length_in,
    of_an_alarm,
    plan_entry,
    reworded,
    substance,
    time_in,
    where_it_rings,
)
from roro_box.skills.registry import (
    WILDCARD,
    Arguments,
    Reading,
    RefusalError,
    Tool,
    ToolCall,
    as_said,
    schema,
    text,
)
from roro_box.skills.wording import bare

UNTIMED_WORDS = 8  # more of them with no time among them are talk, and no request

REMINDER_SET = {"en": "Reminder set for {}: {}.", "zh": "好的，{}提醒你{}。"}
WHEN = {"en": "For when?", "zh": "什么时候？"}
OF_WHAT = {"en": "What should I remind you of?", "zh": "要提醒你什么？"}
KEPT_ANYWAY = {
    "en": " We're off the record, but I have to store that while it's needed.",
    "zh": "现在不留记录，不过这一条得先存着。",
}

_IMPORTANT = re.compile(
    r"\W*\b(?:(?:it['’]?s|it is|this is) (?:very )?(?:important|urgent))\b|^\W*important\b\W*"
    r"|\W*这?很重要|一定要?|务必",
    re.IGNORECASE,
)
_INSISTS = re.compile(
    rf"{_IMPORTANT.pattern}|keep reminding|important reminder|重要", re.IGNORECASE
)
_LEAD_IN = re.compile(
    r"^\W*(?:(?:to|that|about|of|for|called|named)\b|一下)?\W*|\W+$", re.IGNORECASE
)
# "Remind me what a verb is" asks for an answer, and "you remind me of my aunt" for nothing.
_NO_REMINDER = re.compile(
    r"(?:remind me|let me forget),? (?:again,? )?(?:what|who|how|why|where|when|which|never)\b"
    r"|提醒我?[了过的]"
    r"|s remind (?:me|us) of\b|remind me (?:again\W*$|of your\b)"
    r"|(?:吗|么|呢)\W*$(?<!好吗)(?<!可以吗)",
    re.IGNORECASE,
)


def _parts(words: str, *, is_waking: bool) -> tuple[When | None, str]:
    found = find_when(words, clock.now(), is_waking=is_waking)
    return found or (None, words)


def _alarm_time(words: str) -> tuple[When | None, str]:
    """An alarm of five minutes, 五分钟的闹钟, is one in five minutes."""
    when, rest = _parts(of_an_alarm(words), is_waking=True)
    if not when and (length := length_in(words)) and not substance(length[1]):
        return When(after_s=length[0]), ""
    return when, rest


def _as_planned(arguments: Arguments, reading: Reading, *, is_alarm: bool) -> Arguments | None:
    """What comes before the verb must be a time, and for an alarm what follows it must hold one."""
    try:
        if "ahead" in arguments:
            when, rest = _parts(bare(arguments["ahead"]), is_waking=is_alarm)
            if not when or substance(_IMPORTANT.sub("", rest)):
                return None
        words = bare(arguments.get("about", ""))
        if "ahead" not in arguments and len(words.split()) > UNTIMED_WORDS:
            return arguments if _parts(words, is_waking=is_alarm)[0] else None
        if is_alarm and substance(words):
            return arguments if _alarm_time(words)[0] or "ahead" in arguments else None
    except NoSuchTimeError:
        pass  # the tool says so
    return arguments


def _time_answer(said: str) -> Arguments | None:
    try:
        when, rest = _parts(bare(said), is_waking=False)
    except NoSuchTimeError:
        return {"more": said}
    return {"more": bare(said)} if when and not substance(rest) else None


def _words_of(call: ToolCall) -> str:
    asked = call.arguments
    if call.by != "grammar":
        return f"{asked['when']} {asked.get('more', '')}"
    said = [bare(asked["ahead"])] if "ahead" in asked else []
    said += [as_said(call, "about")] if "about" in asked else []
    return " ".join([asked["more"], *said] if "more" in asked else said)


class _Planner:
    def __init__(self, agenda: Agenda) -> None:
        self._agenda = agenda

    async def set_alarm(self, call: ToolCall) -> str:
        try:
            when, rest = _alarm_time(_words_of(call).strip())
        except NoSuchTimeError:
            raise RefusalError(NO_SUCH_TIME[call.language]) from None
        if not when or not (when.has_time or when.after_s):
            return self._ask_when(call, self.set_alarm)
        named = re.search(r"(?:called|named) (.+)", rest)
        name = call.arguments.get("name") or (named[1] if named else "")
        _, phrase = await plan_entry(self._agenda, call, "alarm", when, name)
        return ALARM_SET[call.language].format(phrase) + where_it_rings(self._agenda, call)

    async def set_reminder(self, call: ToolCall) -> str:
        asked = call.arguments
        if not (found := time_in(call, _words_of(call))):
            return self._ask_when(call, self.set_reminder)
        about = asked.get("text") or _LEAD_IN.sub("", _IMPORTANT.sub("", found[1]))
        if not about:
            understand = lambda said: {"text": _LEAD_IN.sub("", said)}  # noqa: E731
            return ask(
                call, OF_WHAT[call.language], understand, self.set_reminder, is_recorded=False
            )
        about = reworded(about) if call.by == "grammar" else about
        is_important = bool(asked.get("important") or _INSISTS.search(call.said))
        _, phrase = await plan_entry(
            self._agenda, call, "reminder", found[0], about, is_important=is_important
        )
        said = REMINDER_SET[call.language].format(phrase, about)
        said += KEPT_ANYWAY[call.language] * call.dialogue.is_off_record
        return said + where_it_rings(self._agenda, call)

    def _ask_when(self, call: ToolCall, then: Then) -> str:
        if "more" in call.arguments:
            raise RefusalError(NO_SUCH_TIME[call.language])
        return ask(call, WHEN[call.language], _time_answer, then, is_recorded=False)


def tools(agenda: Agenda) -> list[Tool]:
    planner = _Planner(agenda)
    when = text('in words, such as "tomorrow at 7:30 am", "every Monday at 9 pm" or "in 2 hours"')
    return [
        Tool(
            "set_alarm",
            "Set an alarm, once or repeating.",
            planner.set_alarm,
            Trust.AGENT,
            {
                "en": [
                    "[{ahead}] (set|create|make|add|put on|i need|i want) [me] "
                    "[an|the|my|a [new]|another] alarm [{about}]",
                    "(set|create) [an|a] {ahead} alarm [(for|at) {about}]",
                    "[{ahead}] (wake|get) (me|us) up [{about}]",
                    "[{ahead}] wake (me|us) {about}",
                    "alarm (for|at) {ahead}",
                ],
                "zh": [
                    "[{ahead}](设|设置|设定|定|订|上)[一][个][{about}](闹钟|闹铃)",
                    "(设|设置|设定|定|订)[一][个](闹钟|闹铃){about}",
                    "[把]闹钟(定|设)[在|到|为|成]{about}",
                    "{ahead}(叫|喊)[醒](我|我们)[起床|起来]",
                ],
            },
            {"ahead": WILDCARD, "about": WILDCARD},
            understand=partial(_as_planned, is_alarm=True),
            parameters=schema("when", when=when, name=text("only if it was given one", 40)),
            title={"en": "set an alarm", "zh": "定闹钟"},
            cues=re.compile(r"alarm|\bwake\b|(?:be|get) up\b|闹钟|叫醒|叫我|起床", re.IGNORECASE),
            is_open_ended=True,
        ),
        Tool(
            "set_reminder",
            "Remind someone of something. An important one repeats until it is acknowledged.",
            planner.set_reminder,
            Trust.AGENT,
            {
                "en": [
                    "[{ahead}] [don't forget to|remember to] "
                    "(remind|keep reminding) (me|us) {about}",
                    "don't let (me|us) forget {about}",
                    "(it's important|important) remind (me|us) {about}",
                    "(set|create|add|make) [me] [a|an] [important] reminder [{about}]",
                ],
                "zh": [
                    "[{ahead}][记得|别忘了|一定要|务必]提醒(我|我们){about}",
                    "{ahead}提醒我",
                    "(记得|别忘了){ahead}提醒(我|我们){about}",
                    "{ahead}(叫|喊)我去{about}",
                    "(设|设置|加|添加)[一][个][重要][的]提醒[{about}]",
                ],
            },
            unless=_NO_REMINDER,
            understand=partial(_as_planned, is_alarm=False),
            parameters=schema(
                "when",
                "text",
                when=when,
                text=text("what to say", 300),
                important={"type": "boolean"},
            ),
            title={"en": "set a reminder", "zh": "设提醒"},
            cues=re.compile(r"remind|forget|提醒|别忘", re.IGNORECASE),
            is_recorded=False,  # its words last as long as it does
            is_open_ended=True,
        ),
        *replanning.tools(agenda),
    ]
