"""Puts times into words that `speech.reading` reads aloud as a person would."""

from datetime import date, datetime

from roro_box.agenda.when_due import EVERY_DAY, WEEKEND, WORKING_DAYS, When
from roro_box.clock import DAY_S, HOUR_S, MINUTE_S
from roro_box.language import MONTHS, WEEKDAYS, WEEKDAYS_ZH, Language

_UNITS = (
    (DAY_S, "day", "天"), (HOUR_S, "hour", "小时"),
    (MINUTE_S, "minute", "分钟"), (1, "second", "秒"),
)  # fmt: skip
_PARTS_UNTIL_HOUR = {5: "凌晨", 9: "早上", 12: "上午", 13: "中午", 18: "下午", 24: "晚上"}
_NEAR_DAYS = {
    "en": {-1: "yesterday", 0: "today", 1: "tomorrow"},
    "zh": {-2: "前天", -1: "昨天", 0: "今天", 1: "明天", 2: "后天"},
}
_NAMED_SETS: dict[tuple[int, ...], dict[Language, str]] = {
    EVERY_DAY: {"en": "every day", "zh": "每天"},
    WORKING_DAYS: {"en": "every weekday", "zh": "每个工作日"},
    WEEKEND: {"en": "every weekend", "zh": "每个周末"},
}


def say_when(when: When, due: datetime, now: datetime, language: Language) -> str:
    """Fits "Alarm set for {}." and "闹钟定在{}。"."""
    if when.after_s is not None and when.repeats:
        length = say_duration(when.after_s, language)
        if language == "zh":
            return f"每隔{length}"
        return f"every {length if ' and ' in length else length.removeprefix('1 ')}"
    if when.after_s is not None:
        length = say_duration((due - now).total_seconds(), language)
        return f"{length}后" if language == "zh" else f"{length} from now"
    if when.repeats:
        return _joined(_clock(when.hour, when.minute, language), _repeat(when, language), language)
    return say_moment(due, now, language)


def say_moment(moment: datetime, now: datetime, language: Language) -> str:
    day = _day(moment.astimezone().date(), now.astimezone().date(), language)
    return _joined(say_clock(moment, language), day, language)


def say_clock(moment: datetime, language: Language) -> str:
    local = moment.astimezone()
    return _clock(local.hour, local.minute, language)


def say_duration(seconds: float, language: Language) -> str:
    """To the nearest second."""
    left = max(round(seconds), 0)
    terms: list[str] = []
    for unit_s, english, chinese in _UNITS:
        count, left = divmod(left, unit_s)
        if count or (unit_s == 1 and not terms):
            plural = "s" * (count != 1)
            terms.append(f"{count}{chinese}" if language == "zh" else f"{count} {english}{plural}")
    return "".join(terms) if language == "zh" else _listed(terms)


def say_date(day: date, language: Language, *, with_year: bool) -> str:
    if language == "zh":
        return f"{day.year}年" * with_year + f"{day.month}月{day.day}日"
    return f"{MONTHS[day.month - 1]} {day.day}" + f", {day.year}" * with_year


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def _joined(clock: str, day: str, language: Language) -> str:
    return day + clock if language == "zh" else f"{clock} {day}"


def _clock(hour: int, minute: int, language: Language) -> str:
    if language == "en":
        return f"{hour % 12 or 12}{f':{minute:02}' * bool(minute)} {'AM' if hour < 12 else 'PM'}"
    part = next(name for until, name in _PARTS_UNTIL_HOUR.items() if hour < until)
    return f"{part}{hour - 12 * (hour > 12)}点" + f"{minute:02}分" * bool(minute)


def _day(day: date, today: date, language: Language) -> str:
    ahead = (day - today).days
    if near := _NEAR_DAYS[language].get(ahead):
        return near
    if abs(ahead) >= 7:
        written = say_date(day, language, with_year=day.year != today.year)
        return written if language == "zh" else f"on {written}"
    if language == "en":
        return f"{'on' if ahead > 0 else 'last'} {WEEKDAYS[day.weekday()]}"
    week = {-1: "上", 0: "这", 1: "下"}[(today.weekday() + ahead) // 7]
    return f"{week}周{WEEKDAYS_ZH[day.weekday()]}"


def _repeat(when: When, language: Language) -> str:
    is_chinese = language == "zh"
    if when.days_ahead:
        return f"每{when.days_ahead}天的" if is_chinese else f"every {when.days_ahead} days"
    if when.month:
        if is_chinese:
            return f"每年{when.month}月{when.day}日"
        return f"every year on {MONTHS[when.month - 1]} {when.day}"
    if when.day == 31:
        return "每月最后一天" if is_chinese else "on the last day of every month"
    if when.day:
        suffix = {1: "st", 2: "nd", 3: "rd"}.get(when.day % 20, "th")
        return f"每月{when.day}号" if is_chinese else f"on the {when.day}{suffix} of every month"
    if named := _NAMED_SETS.get(when.weekdays or EVERY_DAY):
        return named[language]
    if is_chinese:
        return "每" + "、".join(f"周{WEEKDAYS_ZH[day]}" for day in when.weekdays)
    return f"every {_listed([WEEKDAYS[day] for day in when.weekdays])}"
