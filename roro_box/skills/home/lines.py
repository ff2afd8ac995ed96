"""How devices, their states and the outcome of a command are put into words."""

from collections.abc import Sequence

from roro_box.home.devices import Change, Kind, Outcome, State
from roro_box.home.house import Thing
from roro_box.language import Language
from roro_box.skills.phrasing import listed

SPOKEN_NAMES = 4

DONE = {"en": "Done. ", "zh": "好了，"}
_IS = {"en": "{name} {be} {state}. ", "zh": "{name}{state}。"}
_OUTCOMES = {
    Outcome.SENT: {
        "en": "I've sent that to {name}, which can't confirm it. ",
        "zh": "指令已经发给{name}，不过它不会确认。",
    },
    Outcome.UNANSWERED: {
        "en": "{name} didn't confirm, so it may not have worked. ",
        "zh": "{name}没有回应，可能没有成功。",
    },
    Outcome.OFFLINE: {"en": "{name} {be} offline. ", "zh": "{name}不在线。"},
    Outcome.JAMMED: {"en": "{name} {be} jammed. ", "zh": "{name}卡住了。"},
    Outcome.UNSUPPORTED: {"en": "{name} can't do that. ", "zh": "{name}做不到。"},
    Outcome.OUT_OF_RANGE: {"en": "{name} can't be set to that. ", "zh": "这超出了{name}的范围。"},
    Outcome.MOVING: {"en": "{name} {be} moving. ", "zh": "{name}正在动。"},
}
_DEVICES = {"en": "{} devices", "zh": "{}个设备"}

STATE_WORDS = {
    "on": "开着", "off": "关着", "open": "开着", "closed": "关着", "opening": "正在打开",
    "closing": "正在关闭", "locked": "锁着", "unlocked": "没有锁", "jammed": "卡住了",
    "away": "不在家", "detecting something": "检测到了", "clear": "没有检测到", "offline": "不在线",
    "home": "在家", "unknown": "状态不明", "set": "调好了", "stopped": "停下了",
}  # fmt: skip
_OPENINGS = "door", "garage_door", "window", "opening"
_DETECTORS = "motion", "occupancy", "presence", "smoke", "gas", "moisture", "vibration"


def in_words(state: str, language: Language) -> str:
    return STATE_WORDS[state] if language == "zh" else state


def on_word(thing: Thing, is_on: bool) -> str:
    words = {Kind.LOCK: ("unlocked", "locked"), Kind.PERSON: ("away", "home")}.get(thing.kind)
    if thing.kind in (Kind.COVER, Kind.VALVE):
        words = "closed", "open"
    elif thing.kind is Kind.BINARY_SENSOR:
        by_class = dict.fromkeys(_OPENINGS, ("closed", "open")) | {"lock": ("locked", "unlocked")}
        by_class |= dict.fromkeys(_DETECTORS, ("clear", "detecting something"))
        words = by_class.get(thing.device_class or "")
    return (words or ("off", "on"))[is_on]


def state_word(thing: Thing) -> str:
    """One of STATE_WORDS."""
    state = thing.state
    if not thing.is_available:
        return "offline"
    if state.is_jammed:
        return "jammed"
    return state.moving or ("unknown" if state.is_on is None else on_word(thing, state.is_on))


def told(things: Sequence[Thing], state: str, language: Language) -> str:
    return _fill(_IS, things, language, state)


def described(thing: Thing, language: Language) -> str:
    state, word = thing.state, state_word(thing)
    if thing.kind is Kind.SENSOR and word != "offline" and state.reading is not None:
        return reading_of(thing, language)
    level = _level(thing, state, language) if word in ("on", "open") else ""
    return told([thing], in_words(word, language) + level, language)


def reading_of(thing: Thing, language: Language) -> str:
    unit = thing.label.unit or ""
    value = f"{thing.state.reading}{' ' * unit[:1].isalpha()}{unit}"
    if thing.kind is Kind.CLIMATE:
        return {"en": "{} measures {}. ", "zh": "{}测到{}。"}[language].format(thing.name, value)
    return told([thing], "是" * (language == "zh") + value, language)


def report(outcomes: Sequence[tuple[Thing, Change, Outcome]], language: Language) -> str:
    """It says "done" only if every device has confirmed."""
    groups: dict[tuple[Outcome, str], list[Thing]] = {}
    for thing, change, outcome in outcomes:
        state = _changed_to(thing, change, language) if outcome is Outcome.CONFIRMED else ""
        if outcome is Outcome.MOVING and thing.state.moving:
            state = in_words(thing.state.moving, language)
        groups.setdefault((outcome, state), []).append(thing)
    is_done = all(outcome is Outcome.CONFIRMED for outcome, _ in groups)
    sentences = (
        told(things, state, language) if state else _fill(_OUTCOMES[outcome], things, language)
        for (outcome, state), things in groups.items()
    )
    return (DONE[language] * is_done + "".join(sentences)).strip()


def names_of(things: Sequence[Thing], language: Language) -> str:
    if len(things) > SPOKEN_NAMES:
        return _DEVICES[language].format(len(things))
    return listed([thing.name for thing in things], language)


def _fill(
    line: dict[str, str], things: Sequence[Thing], language: Language, state: str = ""
) -> str:
    is_plural = len(things) > 1 or things[0].name.endswith(("lights", "blinds", "curtains"))
    name = names_of(things, language)
    return line[language].format(name=name, be="are" if is_plural else "is", state=state)


def _changed_to(thing: Thing, change: Change, language: Language) -> str:
    percent = next((p for p in (change.brightness, change.position, change.speed) if p), None)
    if 0 in (change.brightness, change.position, change.speed):
        change = Change(is_on=False)
    if percent or change.temperature is not None:
        value = f"{percent}%" if percent else f"{change.temperature:g}{thing.label.unit or '°'}"
        return {"en": "set to {}", "zh": "调到了{}"}[language].format(value)
    if change.is_on is None:
        return in_words("stopped" if change.stops else "set", language)
    word = on_word(thing, change.is_on)
    past = {"locked": "已上锁", "unlocked": "已解锁"}.get(
        word, "已打开" if change.is_on else "已关闭"
    )
    return past if language == "zh" else word


def _level(thing: Thing, state: State, language: Language) -> str:
    if state.temperature is not None:
        return {"en": ", set to {:g}{}", "zh": "，设定为{:g}{}"}[language].format(
            state.temperature, thing.label.unit or "°"
        )
    percent = state.brightness or state.speed or (state.position != 100 and state.position)
    return {"en": ", at {}%", "zh": "，{}%"}[language].format(percent) if percent else ""
