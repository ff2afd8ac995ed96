"""English time expressions. The text is in lower case, with digits for its spelt numbers."""

import re
from typing import cast

from roro_box.agenda.when_due import WEEKEND, WORKING_DAYS
from roro_box.agenda.when_said import (
    AFTERNOON,
    AM,
    EVENING,
    MORNING,
    NIGHT,
    PM,
    TAKEN,
    Cycle,
    Said,
    every_day_but,
    every_so_many_days,
    later_by,
    rule,
    weekdays_from,
)
from roro_box.clock import DAY_S, HOUR_S, MINUTE_S
from roro_box.language import MONTHS, WEEKDAYS

_UNITS_S = {"s": 1, "m": MINUTE_S, "h": HOUR_S, "d": DAY_S, "w": 7 * DAY_S, "f": 14 * DAY_S}
_AMOUNTS = {"half": 0.5, "3 quarters": 0.75, "quarter": 0.25, "couple": 2, "few": 3}
_UNIT = r"(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|week|fortnight)s?\b"
_AMOUNT = (
    r"\d{1,12}(?:\.\d{1,6})?|(?:a )?half(?: an?)?|(?:3 quarters|(?:a )?quarter)(?: of)?(?: an)?"
    r"|a couple(?: of)?|a few|an?"
)
_TERM = re.compile(
    rf"({_AMOUNT})( and (?:a |1 )?half)?[ -]?(?:more )?({_UNIT})( and a half(?! {_UNIT}))?"
)
_LENGTH = rf"(?P<length>{_TERM.pattern}(?:,? (?:and )?{_TERM.pattern}){{0,3}})"

_PARTS = {"morning": MORNING, "afternoon": AFTERNOON, "evening": EVENING, "night": NIGHT}
_PART = f"(?P<part>{'|'.join(_PARTS)})"
_WEEKDAYS = [name.lower() for name in WEEKDAYS]
_SETS = {"weekday": WORKING_DAYS, "workday": WORKING_DAYS, "weekend": WEEKEND}
_WEEKDAY = f"(?:{'|'.join(_WEEKDAYS)})"
_DAYS = rf"(?:{_WEEKDAY}|week ?day|work(?:ing)? ?day|weekend)s?\b"
_THROUGH = r" (?:to|through|thru|till|until) | ?[-–] ?"
_DAY_LIST = rf"(?P<days>{_DAYS}(?:(?:{_THROUGH}|,? (?:and )?(?:on |every )?){_DAYS}){{0,6}})"
_LISTED = re.compile(rf"({_THROUGH})?({_DAYS})")

_MONTHS = [name[:3].lower() for name in MONTHS]
_MONTH = rf"(?P<month>{'|'.join(MONTHS).lower()}|{'|'.join(_MONTHS)}|sept)\b"
_ORDINALS = (
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
    "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth",
    "eighteenth", "nineteenth", "twentieth",
)  # fmt: skip
_DAYS_NAMED = {word: day for day, word in enumerate(_ORDINALS, 1)} | {"thirtieth": 30}
_ORDINAL = rf"\d\d?(?:st|nd|rd|th)|(?:[23]0[ -])?(?:{'|'.join(_DAYS_NAMED)})"
_YEAR = r"(?:,? (?P<year>20 ?\d\d)\b)?"

_HALF = r"(?: ?(?P<half>[ap])(?:\. ?m\b\.?| ?m\b))"
_O_CLOCK = r"(?: ?o['’ ]? ?clock\b)"
_START = r"(?<![\d$£€#])(?<!\d[.,:/-])\b"
_ABOUT = r"(?:(?:about|around|exactly) )?"
_AT = rf"(?:\b(?:at|by|around) {_ABOUT})"
_TIME = (
    r"(?P<hour>\d\d?)"
    r"(?:(?:[:. -]|(?=\d\d(?!\d)))(?P<minute>\d\d)(?::00)?|[ -](?:oh|o|0)[ -](?P<oh>\d))?(?!\d)"
)
_NOT_AN_AMOUNT = (
    rf"\b(?![.,:/]\d| ?[%°]|[ -](?:{_UNIT}|(?:per ?cent|degrees?|dollars?|pounds?|euros?|miles?"
    r"|years?|months?|times|people|point|of the|\w{1,20} (?:street|road|avenue|lane))\b))"
)
_HOUR = r"(?P<hour>\d\d?(?!\d)|noon|midday|midnight)"
_NAMED_HOURS = {"noon": 12, "midday": 12, "midnight": 24}
_MINUTES = r"(?P<by>half|(?:a )?quarter|\d\d? min(?:ute)?s?|5|10|20|25)"
_ENDING = rf"{_O_CLOCK}?(?:{_HALF}|{_NOT_AN_AMOUNT})"
_TO = "(?P<to>to|till|before)"


def _seconds(found: re.Match[str]) -> float:
    total = 0.0
    for amount, half, unit, half_after in _TERM.findall(found["length"]):
        named = next((value for word, value in _AMOUNTS.items() if word in amount), None)
        count = named or (float(amount) if amount[0].isdigit() else 1)
        total += (count + 0.5 * bool(half or half_after)) * _UNITS_S[unit[0]]
    return total


def _counts_days(found: re.Match[str]) -> bool:
    return all(term[2][0] in "dwf" for term in _TERM.findall(found["length"]))


def _later(found: re.Match[str]) -> Said:
    return later_by(_seconds(found)) if _counts_days(found) else Said(after_s=_seconds(found))


def _months_later(found: re.Match[str]) -> Said:
    count = int(found[1]) if found[1].isdigit() else 1
    return Said(months_ahead=count * (12 if found[2] == "year" else 1))


def _interval(found: re.Match[str]) -> Said:
    seconds = _seconds(found)
    if _counts_days(found) and not seconds % DAY_S:
        return every_so_many_days(int(seconds // DAY_S))
    return Said(after_s=seconds, repeats=True)


def _weekdays(listed: str) -> tuple[int, ...]:
    days: set[int] = set()
    last = 0
    for through, name in _LISTED.findall(listed):
        name = re.sub("ing| |s$", "", name)
        named = _SETS.get(name) or (_WEEKDAYS.index(name),)
        days |= weekdays_from(last, named[0]) if through else set(named)
        last = named[-1]
    return tuple(sorted(days))


def _listed_days(found: re.Match[str]) -> Said:
    said = Said(weekdays=_weekdays(found["days"]))
    if found["every"] or found[0].endswith("s") or len(said["weekdays"]) > 1:
        said["repeats"] = True
    return said


def _all_days_but(found: re.Match[str]) -> Said:
    return every_day_but(_weekdays(found["days"]))


def _date(found: re.Match[str]) -> Said:
    written = found.groupdict()
    numbers = re.findall(r"\d+|[a-z]{3,}", written["day"])
    said = Said(day=sum(_DAYS_NAMED.get(number) or int(number) for number in numbers))
    if month := written.get("month"):
        said["month"] = _MONTHS.index(month[:3]) + 1
    if year := written.get("year"):
        said["year"] = int(year.replace(" ", ""))
    return said


def _clock(found: re.Match[str]) -> Said:
    written = found.groupdict()
    hour, minute = written["hour"], written.get("minute") or written.get("oh") or 0
    said = Said(hour=_NAMED_HOURS.get(hour) or int(hour), minute=int(minute))
    if hour in _NAMED_HOURS or hour.startswith("0"):
        said["is_exact"] = True
    if half := written.get("half"):
        said["half"] = AM if half == "a" else PM
    if by := written.get("by"):
        minutes = int(by.split()[0]) if by[0].isdigit() else 30 if by == "half" else 15
        said["before_minutes" if written.get("to") else "minute"] = minutes
    return said


# In order: words that one rule has taken are not offered to those below it.
RULES = (
    # Repeats.
    rule(
        rf"\bevery (?:other |second |\d\d? )(?:{_DAYS}|months?\b|years?\b)"
        rf"|\b(?:every (?:first|third|last) {_WEEKDAY}|{_WEEKDAY} of (?:the|every|each) month)\b",
        Said(is_too_intricate=True),
    ),
    rule(rf"\bevery {_LENGTH}", _interval),
    rule(r"\b(?:every|each) half[ -]hour\b", Said(after_s=HOUR_S / 2, repeats=True)),
    rule(r"\b(?:(?:every|each|once an) hour|hourly)\b", Said(after_s=HOUR_S, repeats=True)),
    rule(r"\b(?:every|each) minute\b", Said(after_s=MINUTE_S, repeats=True)),
    rule(r"\bevery other (day|week)\b", lambda m: every_so_many_days(2 if m[1] == "day" else 14)),
    rule(
        rf"\b(?:except|but not|apart from) (?:for )?(?:on |at )?(?:the )?{_DAY_LIST}", _all_days_but
    ),
    rule(r"\b(?:on )?(?:the )?last day of (?:every|each) month\b", Said(day=31, cycle="month")),
    rule(
        r"\b(?:every ?|each |once a )(?:single )?(day|week(?! ?day)|month|year)\b",
        lambda m: Said(cycle=cast(Cycle, m[1])),
    ),
    rule(
        r"(?<!the )(?<!my )(?<!our )\b(dai|week|month|year)ly\b",
        lambda m: Said(cycle=cast(Cycle, m[1].replace("dai", "day"))),
    ),
    rule(rf"\b(?:every|each) {_PART}\b", lambda m: Said(cycle="day", part=_PARTS[m["part"]])),
    # Waits.
    rule(
        r"\bin (\d\d?) hours? ([1-5]\d)(?=$|[.,?!]| to\b)",
        lambda m: Said(after_s=int(m[1]) * HOUR_S + int(m[2]) * MINUTE_S),
    ),
    rule(rf"\b(?:in )?{_LENGTH} (?:from (?:now|today)|later)\b", _later),
    rule(rf"\b(?:in|after) {_ABOUT}(?:another )?{_LENGTH}(?:['’]? time\b)?", _later),
    rule(r"\bin (\d{1,4}|a) (month|year)s?\b(?:['’]? time\b)?", _months_later),
    rule(r"\b(\d{1,4}|a) (month|year)s? from (?:now|today)\b", _months_later),
    # Dates.
    rule(
        r"\b(?:on )?(\d{4})-(\d\d)-(\d\d)\b",
        lambda m: Said(year=int(m[1]), month=int(m[2]), day=int(m[3])),
    ),
    rule(
        rf"\b(?:on )?(?:the )?(?P<day>{_ORDINAL}) (?:of )?{_MONTH}{_YEAR}",
        _date,
    ),
    rule(
        rf"\b(?:on )?{_MONTH}\.? (?:the )?(?P<day>{_ORDINAL}|\d\d?)\b"
        rf"(?![:.]\d| ?[ap]\.?m\b|{_O_CLOCK}| {_UNIT}){_YEAR}",
        _date,
    ),
    rule(rf"\b(?:on )?(?:the )?{_START}(?<!at )(?P<day>\d\d?) (?:of )?{_MONTH}{_YEAR}", _date),
    rule(
        rf"(?:\bon |(?<=for )|(?<=day )|(?<={TAKEN} )|^|\b(?=the [\w -]{{3,12}} of [{TAKEN}n]))"
        rf"the (?P<day>{_ORDINAL})(?: day)?(?: of the month)?"
        rf"(?=$|[.,?!]| (?:of )?(?:{TAKEN}|next\b|this\b)"
        r"| (?:at|to|that|about|in|and|i|remind|please|\d+)\b)",
        _date,
    ),
    # Days.
    rule(r"\b(?:on )?(?:the )?day after tomorrow\b", Said(days_ahead=2)),
    rule(r"\btomorrow\b", Said(days_ahead=1, is_tomorrow=True)),
    rule(r"\b(?:later )?today\b", Said(days_ahead=0)),
    rule(r"\b(?:later )?tonight\b", Said(days_ahead=0, part=EVENING)),
    rule(rf"\b(?:later )?this {_PART}\b", lambda m: Said(days_ahead=0, part=_PARTS[m["part"]])),
    rule(r"\b(?:this|(?:at|on|over) the) weekend\b", Said(weekdays=WEEKEND)),
    rule(r"\bnext weekend\b", Said(weekdays=WEEKEND[:1], weeks_ahead=1)),
    rule(r"(?<!the )\bnext week\b", Said(weeks_ahead=1)),
    rule(r"(?<!the )\bnext month\b", Said(months_ahead=1)),
    rule(r"(?<!the )\bnext year\b", Said(years_ahead=1)),
    rule(r"\bthis month\b", Said(months_ahead=0), is_doubtful=True),
    rule(
        rf"\b(?:on )?next ({_WEEKDAY})\b",
        lambda m: Said(weekdays=_weekdays(m[1]), skips_today=True),
    ),
    rule(
        r"(?<!last )(?<!the )\b(?:(?:on|at|from) (?:the )?)?"
        rf"(?:(?P<every>every|each) |this (?:coming )?)?{_DAY_LIST}",
        _listed_days,
    ),
    rule(rf"\b(?:in the|at) {_PART}\b", lambda m: Said(part=_PARTS[m["part"]])),
    rule(rf"\bin the {_PART}s\b", lambda m: Said(cycle="day", part=_PARTS[m["part"]])),
    # The clock.
    rule(rf"{_AT}?{_START}{_MINUTES} (?:past|after) {_HOUR}{_ENDING}", _clock),
    rule(rf"(?:{_AT}|\b(?=(?:a )?quarter|\d\d? min)){_MINUTES} {_TO} {_HOUR}{_ENDING}", _clock),
    rule(rf"(?:(?<=for )|^){_MINUTES} {_TO} {_HOUR}{_ENDING}", _clock, is_doubtful=True),
    rule(rf"{_AT}(?P<by>half) {_HOUR}{_ENDING}", _clock),
    rule(rf"{_AT}?\b(?:12 {_O_CLOCK}? ?)?(?P<hour>noon|midday|midnight)\b(?! snack)", _clock),
    rule(rf"{_AT}?{_START}{_TIME}(?:{_O_CLOCK}?{_HALF}|{_O_CLOCK})", _clock),
    rule(rf"{_AT}?{_START}(?=\d\d?:\d\d){_TIME}{_NOT_AN_AMOUNT}", _clock),
    rule(
        rf"(?<!look )(?<!looking )(?<!looked )\bat {_ABOUT}"
        rf"(?=(?:[01]?\d|2[0-4])(?:\d\d)?\b){_TIME}{_NOT_AN_AMOUNT}",
        _clock,
    ),
    # What is more often something else.
    rule(rf"\b{_LENGTH}", _later, is_doubtful=True),
    rule(rf"{_AT}?{_START}{_TIME}{_NOT_AN_AMOUNT}", _clock, is_doubtful=True),
    rule(rf"\b{_PART}\b", lambda m: Said(part=_PARTS[m["part"]]), is_doubtful=True),
    rule(rf"\b{_PART}s\b", lambda m: Said(cycle="week", part=_PARTS[m["part"]]), is_doubtful=True),
)
