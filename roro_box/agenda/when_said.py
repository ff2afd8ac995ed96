"""What the words of a time expression say, and the `When` that a person means by them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple, TypedDict

from roro_box.agenda.when_due import (
    EVERY_DAY,
    FURTHEST_DAYS,
    LEAP_YEAR,
    WEEKEND,
    NoSuchTimeError,
    When,
    months_later,
)
from roro_box.clock import DAY_S

NIGHT_ENDS_HOUR = 4  # until then, people who are still up call the coming morning "tomorrow"
NAP_HOURS = 3  # "wake me at five" is the afternoon only if that is so near
# Where only the day is known, an hour is taken to lie in the twelve that begin here.
WAKING_FROM_HOUR, ERRANDS_FROM_HOUR = 3, 7

TAKEN = "\0"  # what a rule sees in place of each letter that an earlier rule has read


class Part(NamedTuple):
    """A part of the day."""

    from_hour: int  # an hour that is said with it lies in the twelve that begin here
    usual_hour: int


MORNING, FORENOON, MIDDAY, AFTERNOON = Part(0, 9), Part(1, 9), Part(10, 12), Part(12, 15)
EVENING, NIGHT, DEAD_OF_NIGHT = Part(16, 19), Part(17, 20), Part(21, 24)
AM, PM = Part(0, 5), Part(12, 15)

Cycle = Literal["day", "week", "month", "year"]


class Said(TypedDict, total=False):
    after_s: float
    hour: int  # 24 is the midnight that ends the day
    minute: int
    before_minutes: int  # "quarter to"
    is_exact: bool  # the hour is on the 24-hour clock, though it is below 13
    half: Part
    part: Part
    days_ahead: int
    is_tomorrow: bool
    weekdays: tuple[int, ...]
    is_weekend: bool  # 周末, which may be this one or every one
    skips_today: bool  # "next Friday"
    weeks_ahead: int  # by the calendar, as are months and years
    months_ahead: int
    years_ahead: int
    year: int
    month: int
    day: int
    repeats: bool
    cycle: Cycle
    is_too_intricate: bool  # "every other Monday"


@dataclass(frozen=True)
class Rule:
    pattern: re.Pattern[str]
    read: Callable[[re.Match[str]], Said]
    is_doubtful: bool  # it is a time only in the right company, as "7" and "morning" are


def rule(
    pattern: str, read: Callable[[re.Match[str]], Said] | Said, *, is_doubtful: bool = False
) -> Rule:
    return Rule(
        re.compile(pattern, re.ASCII), read if callable(read) else lambda _: read, is_doubtful
    )


def weekdays_from(first: int, last: int) -> set[int]:
    return {(first + step) % 7 for step in range((last - first) % 7 + 1)}


def later_by(seconds: float) -> Said:
    """Whole days leave the hour open: "in three days at five"."""
    days, rest = divmod(seconds, DAY_S)
    return Said(after_s=seconds) if rest else Said(days_ahead=int(days))


def every_day_but(weekdays: tuple[int, ...]) -> Said:
    days = tuple(day for day in EVERY_DAY if day not in weekdays)
    return Said(weekdays=days, repeats=True) if days else Said(is_too_intricate=True)


def every_so_many_days(days: int) -> Said:
    if days in (1, 7):
        return Said(cycle="day" if days == 1 else "week")
    return Said(days_ahead=days, repeats=True)


def meant_by(said: Said, now: datetime, is_waking: bool) -> When:
    """`now` is in the system's zone."""
    if "after_s" in said:
        return When(after_s=said["after_s"], repeats=said.get("repeats", False))
    days = _days(said, now.date())
    if days == When() and "hour" in said and _is_ambiguous(said):
        minutes = _next_such_time(said, now, is_waking)
    else:
        minutes = _minutes_into_the_day(said, days, now, is_waking)
    days_over, minutes = divmod(minutes, 24 * 60)
    when = replace(days, hour=minutes // 60, minute=minutes % 60, has_time="hour" in said)
    is_coming_morning = now.hour < NIGHT_ENDS_HOUR and _minutes_of(now) < minutes < 12 * 60
    is_tonight = days_over == 1 and when.days_ahead == 0
    if is_coming_morning and (is_tonight or (said.get("is_tomorrow") and not days_over)):
        return replace(when, days_ahead=0)
    return _moved(when, days_over, now) if days_over else when


def _days(said: Said, today: date) -> When:
    cycle, weekdays = said.get("cycle"), said.get("weekdays", ())
    if said.get("is_too_intricate") or (
        weekdays and (cycle in ("month", "year") or ("repeats" in said and "days_ahead" in said))
    ):
        raise NoSuchTimeError("that repeat cannot be kept; try days of the week, or a date")
    if cycle == "year":
        month, day = said.get("month", today.month), said.get("day", today.day)
        return When(month=month, day=day, repeats=True)
    if cycle == "month":
        return When(day=said.get("day", today.day), repeats=True)
    if said.get("is_weekend"):
        is_weekly = bool(cycle) or "hour" in said
        return When(weekdays=WEEKEND, repeats=is_weekly)
    if cycle or (weekdays and said.get("repeats")):
        usual = EVERY_DAY if cycle == "day" else (today.weekday(),)
        return When(weekdays=weekdays or usual, repeats=True)
    if "months_ahead" in said or "years_ahead" in said:
        months = said.get("months_ahead", 0) + 12 * said.get("years_ahead", 0)
        if months * 30 > FURTHEST_DAYS:
            raise NoSuchTimeError("the day must be within the next ten years")
        then = months_later(today, months, today.day)
        month, day = said.get("month", then.month), said.get("day", then.day)
        return When(year=then.year, month=month, day=day)
    if "day" in said:
        return When(year=said.get("year"), month=said.get("month"), day=said["day"])
    if "days_ahead" in said:
        return When(days_ahead=said["days_ahead"], repeats=said.get("repeats", False))
    if "weeks_ahead" in said:
        ahead = weekdays[0] - today.weekday() if weekdays else 0
        return _on(When(), today + timedelta(7 * said["weeks_ahead"] + ahead))
    if said.get("skips_today") and weekdays == (today.weekday(),):
        return _on(When(), today + timedelta(7))
    return When(weekdays=weekdays)


def _on(when: When, day: date) -> When:
    return replace(when, year=day.year, month=day.month, day=day.day)


def _minutes_of(moment: datetime) -> int:
    return moment.hour * 60 + moment.minute


def _is_ambiguous(said: Said) -> bool:
    return 1 <= said["hour"] <= 12 and not said.keys() & {"is_exact", "half", "part"}


def _minutes_at(hour: int, said: Said) -> int:
    minute, before = said.get("minute", 0), said.get("before_minutes", 0)
    latest_hour = 12 if said.get("half") == AM else 24
    if said["hour"] > latest_hour or max(minute, before) > 59:
        raise NoSuchTimeError("the clock has no such time")
    return hour * 60 + minute - before


def _within(hour: int, from_hour: int) -> int:
    return from_hour + (hour - from_hour) % 12


def _next_such_time(said: Said, now: datetime, is_waking: bool) -> int:
    hour, first = said["hour"] % 12, _minutes_of(now) + 1
    morning = _minutes_at(hour, said)
    wait = (morning - first) % (12 * 60)
    is_nap = hour < 4 or (hour < 6 and wait < NAP_HOURS * 60)
    return morning if is_waking and not is_nap else first + wait


def _minutes_into_the_day(said: Said, days: When, now: datetime, is_waking: bool) -> int:
    """Past 24 hours for the small hours of the night that follows the day."""
    is_today, part = days.days_ahead == 0, said.get("part")
    if "hour" not in said:
        usual = (part or said.get("half") or MORNING).usual_hour
        return 60 * (max(usual, now.hour + 1) if is_today else usual)
    hour = said["hour"]
    if _is_ambiguous(said):
        hour = _within(hour, WAKING_FROM_HOUR if is_waking else ERRANDS_FROM_HOUR)
        if is_today and hour < 12 and _minutes_at(hour, said) <= _minutes_of(now):
            hour += 12
    elif hour <= 12 and (telling := said.get("half") or part):
        hour = _within(hour, telling.from_hour)
    if part and part >= EVENING and hour < 6:  # "tonight at 1 a.m."
        hour += 24
    return _minutes_at(hour, said)


def _moved(when: When, days: int, now: datetime) -> When:
    """Friday night at one is on Saturday."""
    if when.days_ahead is not None:
        return when if when.repeats else replace(when, days_ahead=max(when.days_ahead + days, 0))
    if when.day is None:
        return replace(when, weekdays=tuple(sorted((day + days) % 7 for day in when.weekdays)))
    if when.repeats:
        day = date(LEAP_YEAR, when.month or 1, when.day) + timedelta(days)
        return replace(when, month=when.month and day.month, day=day.day)
    due = replace(when, hour=23, minute=59).next_after(now)
    return _on(when, due.date() + timedelta(days)) if due else when
