"""What timers, alarms, reminders and commands for later have in common."""

import re
from dataclasses import replace

from roro_box import clock
from roro_box.agenda.agenda import Agenda, AgendaFullError
from roro_box.agenda.entries import Entry, EntryKind
from roro_box.agenda.when import NoSuchTimeError, When, find_when, say_when
from roro_box.home.devices import Change
from roro_box.skills.registry import RefusalError, ToolCall
from roro_box.skills.remembering import said_back
from roro_box.skills.wording import IS_CHINESE

LONGEST_LABEL_CHARS = 300

ALARM_SET = {"en": "Alarm set for {}.", "zh": "闹钟定在{}。"}
NO_SUCH_TIME = {"en": "I can't make sense of that time.", "zh": "这个时间我没弄明白。"}
IS_PAST = {"en": "That time has passed.", "zh": "这个时间已经过了。"}
FULL = {
    "en": "There are too many set already. Cancel some first.",
    "zh": "已经设得太多了，请先取消一些。",
}
ON_THE_BOX = {
    "en": " I can't wake this device, so it will ring on the box.",
    "zh": "我叫不醒这台设备，所以到时候会在盒子上响。",
}
NO_SPEAKER = {
    "en": " The box has no working speaker, so you'll only hear it while we're connected.",
    "zh": "盒子没有能用的扬声器，只有连着的时候你才能听到。",
}


_EMPTY_WORDS = re.compile(
    r"\b(?:the|my|for|at|to|an?|one|o'clock|up|new)\b|那个|[的在个]|起床|\W",
    re.IGNORECASE,
)


def substance(words: str) -> str:
    """Without the words that only hold a time in place."""
    return _EMPTY_WORDS.sub(" ", words).strip()


def of_an_alarm(words: str) -> str:
    """After "alarm", a bare 7 is a time."""
    return f"alarm {words}" if words.isascii() else words


def reworded(about: str) -> str:
    """For Roro to say. A "you" in it is someone else, as in "say thank you to Gran"."""
    return about if re.search(r"(?i)\byour?\b", about) else said_back(about)


def time_in(call: ToolCall, words: str, *, is_waking: bool = False) -> tuple[When, str] | None:
    try:
        return find_when(words, clock.now(), is_waking=is_waking)
    except NoSuchTimeError:
        raise RefusalError(NO_SUCH_TIME[call.language]) from None


def any_time_in(words: str) -> tuple[When, str] | None:
    try:
        return find_when(words, clock.now())
    except NoSuchTimeError:
        return None


def length_in(words: str) -> tuple[float, str] | None:
    """The seconds that these words begin with, as in "an hour and a half", and the rest."""
    found = any_time_in(f"过{words}" if IS_CHINESE.search(words) else f"in {words}")
    if not found or found[0].repeats or found[1].startswith(("in ", "过")):
        return None
    seconds = found[0].after_s or (found[0].days_ahead or 0) * 86400 * (not found[0].has_time)
    return (seconds, found[1]) if seconds else None


async def plan_entry(
    agenda: Agenda,
    call: ToolCall,
    kind: EntryKind,
    when: When,
    label: str = "",
    changes: tuple[tuple[str, Change], ...] = (),
    *,
    is_important: bool = False,
) -> tuple[Entry, str]:
    """Stores it, and returns it with its time in words."""
    now, asker = clock.now(), call.asker
    if not (due := when.next_after(now)):
        raise RefusalError(IS_PAST[call.language])
    entry = Entry(kind, when, now, due, call.language, asker.room, call.dialogue.key, asker.person)
    entry = replace(
        entry, label=label[:LONGEST_LABEL_CHARS], changes=changes, is_important=is_important
    )
    try:
        return await agenda.put(entry), say_when(when, due, now, call.language)
    except AgendaFullError:
        raise RefusalError(FULL[call.language]) from None


def where_it_rings(agenda: Agenda, call: ToolCall) -> str:
    """A sleeping satellite cannot be called."""
    if not call.dialogue.key.startswith("satellite/"):
        return ""
    return (ON_THE_BOX if agenda.outbox.has_box else NO_SPEAKER)[call.language]
