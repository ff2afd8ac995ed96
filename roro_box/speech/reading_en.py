"""Spells out the numbers of an English clause."""

import re

from num2words import num2words

from roro_box.language import MONTHS
from roro_box.speech.units import CENTS, CURRENCIES, UNITS, Unit
from roro_box.speech.written import (
    CLOCK,
    CURRENCY,
    DASH,
    DOTTED,
    FRACTION,
    ISO_DATE,
    MAX_CARDINAL_DIGITS,
    MERIDIEM,
    MINUS,
    NUMBER,
    PHONE,
    START,
    UNIT,
    Rule,
    any_of,
    is_code,
    rule,
)

_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_MONTH_NAMED = {name: month for month in MONTHS for name in (month, month[:3])} | {
    "Sept": "September"
}
_MONTH = rf"\b({'|'.join(MONTHS)}|(?:{'|'.join(_MONTH_NAMED)})\b\.?(?= [0-9]))"
_DAY = r"(3[01]|[12][0-9]|0?[1-9])(?:st|nd|rd|th)?(?![\w:%°]|[.,][0-9])"
_YEAR = r"(?:1[1-9]|20)[0-9]{2}"
_SCALES = {"k": "thousand", "K": "thousand", "m": "million", "M": "million", "B": "billion"}
_SHORT_FORMS = {"e.g.": "for example", "i.e.": "that is", "vs.": "versus", "approx.": "about"}


def _spelt(number: int, form: str = "cardinal") -> str:
    # A comma would make the voice pause inside the number.
    return str(num2words(number, to=form)).replace(",", "")


def _digits(written: str) -> str:
    return " ".join(_DIGITS[int(char)] for char in written if char.isdigit())


def _amount(written: str) -> str:
    whole, _, decimals = written.replace(",", "").partition(".")
    words = _digits(whole) if len(whole) > MAX_CARDINAL_DIGITS else _spelt(int(whole))
    return f"{words} point {_digits(decimals)}" if decimals else words


def _number(written: str) -> str:
    return _digits(written) if is_code(written) else _amount(written)


def _counted(written: str, unit: Unit) -> str:
    return f"{_amount(written)} {unit.one if written == '1' else unit.many}"


def _year(written: str) -> str:
    return _spelt(int(written), "year")


def _ordinal(written: str) -> str:
    return _spelt(int(written.replace(",", "")), "ordinal")


def _date(month: str, day: str, year: str | None = None) -> str:
    name = MONTHS[int(month) - 1] if month.isdigit() else _MONTH_NAMED[month.rstrip(".")]
    return f"{name} {_ordinal(day)}" + (f", {_year(year)}" if year else "")


def _slashed_date(found: re.Match[str]) -> str:
    month, day, year = found.groups()
    if int(month) > 12:
        month, day = day, month
    return _date(month, day, year) if int(month) <= 12 else found[0]


def _on_the_hour(hour: int) -> str:
    if hour in (0, 24):
        return "midnight"
    return f"{_spelt(hour)} o'clock" if hour <= 12 else f"{_spelt(hour - 12)} PM"


def _clock(found: re.Match[str]) -> str:
    hour, minute, second, half = found.groups()
    words = [_amount(hour)]
    if minute != "00":
        words.append(("oh " if minute < "10" else "") + _amount(minute))
    elif not half:
        words = [_on_the_hour(int(hour))]
    if second and second != "00":
        words.append(f"and {_counted(second.lstrip('0'), UNITS['s'])}")
    return " ".join(words) + (f" {half.upper()}M" if half else "")


def _money(found: re.Match[str]) -> str:
    sign, amount, scale = found[1], found[2], (found[3] or "").strip()
    unit = CURRENCIES[sign]
    if scale:
        return f"{_amount(amount)} {_SCALES.get(scale, scale)} {unit.many}"
    whole, _, cents = amount.partition(".")
    if len(cents) != 2 or sign not in CENTS:
        return _counted(whole if cents == "00" else amount, unit)
    parts = [_counted(whole, unit)] if whole != "0" or cents == "00" else []
    if cents != "00":
        parts.append(_counted(cents.lstrip("0"), CENTS[sign]))
    return " and ".join(parts)


def _price_tag(found: re.Match[str]) -> str:
    """Reads "a $5 bill" in the singular."""
    return f"{found[1]}{_amount(found[3])} {CURRENCIES[found[2]].one} "


def _fraction(found: re.Match[str]) -> str:
    whole, top, bottom, unit = found[1], int(found[2]), int(found[3]), UNITS.get(found[4])
    if top >= bottom or bottom > 16 or bottom == 10:  # 24/7, 50/50, 120/80, a score
        joint = " " if (top, bottom) in ((24, 7), (50, 50)) else " over "
        joint = " out of " if top <= bottom and bottom in (5, 10, 100) else joint
        words = f"{whole or ''} {_spelt(top)}{joint}{_spelt(bottom)}".lstrip()
        return f"{words} {unit.many}" if unit else words
    part = {2: "half", 4: "quarter"}.get(bottom) or _spelt(bottom, "ordinal")
    words = f"{_spelt(top)} {part}{'s' * (top != 1)}"
    if whole:
        words = f"{_amount(whole)} and {re.sub('^one ', 'a ', words)}"
    return f"{words} {unit.many if whole else unit.one}" if unit else words


def _measure(found: re.Match[str]) -> str:
    article, amount, unit = found[1], found[2], UNITS[found[3]]
    if article:  # "a 5 km walk"
        return f"{article}{_amount(amount)} {unit.one}"
    return _counted(amount, unit)


def _decade(found: re.Match[str]) -> str:
    return re.sub("y$", "ie", _year(found[1])) + "s"


def _tens(found: re.Match[str]) -> str:
    """Reads "in her 30s" and "the '80s", which are not seconds."""
    return f"{found[1] or ''}{_amount(found[2]).removesuffix('y')}ies"


def _lone_number(found: re.Match[str]) -> str:
    """Keeps the words apart from any letters that the digits touched: "MP3", "4K"."""
    before = found.string[found.start() - 1 : found.start()]
    after = found.string[found.end() : found.end() + 1]
    return " " * before.isalpha() + _number(found[0]) + " " * after.isalpha()


def _phone(found: re.Match[str]) -> str:
    return "plus " * found[0].startswith("+") + ", ".join(
        map(_digits, re.findall(r"\d+", found[0]))
    )


def _dotted(found: re.Match[str]) -> str:
    """An IP address goes digit by digit, a version part by part."""
    parts = found[0].split(".")
    space = " " * found.string[found.start() - 1 : found.start()].isalpha()
    return space + " dot ".join(map(_digits if len(parts) == 4 else _number, parts))


_ORDINAL = r"(?<![0-9.])([0-9]{1,3}(?:,[0-9]{3}){1,4}|[0-9]{1,15})(?:st|nd|rd|th)\b"
_DAY_OR_MONTH = "(3[01]|[12][0-9]|0?[1-9])"
_SUFFIX = r"(?: ?(?i:[ap]\.?m\.?)|st|nd|rd|th)"
_PERIOD = r"(?:day|week|month|year|hour|night|person|kg|lb)\b"
# What tells "1500 people" from the year 1500.
_NOT_AN_AMOUNT = rf"(?![0-9]|[.,][0-9]| ?{UNIT}| (?:[a-z]{{2,}}[^siua\W]s|people|feet)\b)"

# In order: each rule takes its digits out of the way of the more general ones below it.
RULES: tuple[Rule, ...] = (
    rule(rf"\b(?ai:{any_of(_SHORT_FORMS)})", lambda m: _SHORT_FORMS[m[0].lower()]),
    rule(r"(?:#|\bNo\. ?)(?=[0-9])", "number "),
    # Dates and codes.
    rule(ISO_DATE, lambda m: _date(m[2], m[3], m[1])),
    rule(rf"{START}{_DAY_OR_MONTH}/{_DAY_OR_MONTH}/({_YEAR})\b", _slashed_date),
    rule(rf"\b(on) (1[0-2]|[1-9])/{_DAY}(?!/| of)", lambda m: f"{m[1]} {_date(m[2], m[3])}"),
    rule(PHONE, _phone),
    rule(r"\b((?i:call|dial)) ([0-9]{3})\b(?![.,][0-9])", lambda m: f"{m[1]} {_digits(m[2])}"),
    rule(r"\b((?i:code|pin|zip)(?: is|:)?) ([0-9]{3,})\b", lambda m: f"{m[1]} {_digits(m[2])}"),
    rule(r"\bv(?=[0-9]+\.[0-9])", "version "),
    rule(DOTTED, _dotted),
    rule(r"(?<![\w.])\.(?=[0-9])", "0."),
    rule(rf"{_MONTH} {_DAY}{DASH}{_DAY}", lambda m: f"{_date(m[1], m[2])} to {_ordinal(m[3])}"),
    rule(rf"{_MONTH} {_DAY}(?:,? ({_YEAR})\b)?", lambda m: _date(m[1], m[2], m[3])),
    rule(
        rf"(?:\b[Tt]he )?{START}\b{_DAY} (?:of )?{_MONTH}\b",
        lambda m: f"the {_ordinal(m[1])} of {_MONTH_NAMED[m[2].rstrip('.')]}",
    ),
    # Ranges and signs.
    rule(
        rf"{START}({_YEAR}){DASH}({_YEAR}){_NOT_AN_AMOUNT}",
        lambda m: f"{_year(m[1])} to {_year(m[2])}",
    ),
    rule(rf"({CURRENCY})({NUMBER}){DASH}{CURRENCY}?({NUMBER})", r"\2 to \1\3"),
    rule(rf"([0-9%°℃℉]|°[CF]|[0-9]{_SUFFIX}){DASH}(?=-?[0-9])", r"\1 to "),
    rule(rf"[~～](?={CURRENCY}?[0-9])", "about "),
    rule(rf"{MINUS}(?={CURRENCY}?[0-9])", "minus "),
    # Times and amounts.
    rule(r"(?<=[0-9])\.(?=[0-5][0-9] ?[ap]\.?m\b)", ":"),
    rule(r"\b([3-7])['’] ?([0-9]|1[01])[\"”]", r"\1 foot \2"),
    rule(rf"\b([Aa]n? )({CURRENCY})([0-9]+) (?![a-z]+illion|thousand)", _price_tag),
    rule(rf"{CLOCK}(?:{MERIDIEM})?", _clock),
    rule(rf"{START}(1[0-2]|[1-9]){MERIDIEM}", lambda m: f"{_amount(m[1])} {m[2].upper()}M"),
    rule(r"(?<=[0-9]):(?=[0-9])", " to "),
    rule(rf"([0-9] ?[A-Za-z]{{0,8}})/(?={_PERIOD})", r"\1 per "),
    rule(rf"({CURRENCY}) ?({NUMBER})( (?:thousand|[mb]illion|trillion)\b|[kKmMB]\b)?", _money),
    rule(rf"(?:{START}([0-9]{{1,3}}) )?{FRACTION}(?: ?({UNIT}))?", _fraction),
    rule(_ORDINAL, lambda m: _ordinal(m[1])),
    rule(r"(?<![0-9.])((?:1[1-9]|20)[0-9]0)['’]?s\b", _decade),
    rule(r"(?:['’]|\b((?:the|my|y?our|his|her|their|low|high|mid)[ -]))([2-9]0)s\b", _tens),
    rule(r"(?<=[0-9])k\b", " thousand"),
    rule(r"(?<=[0-9])x\b", " times"),
    rule(rf"({NUMBER})-({UNIT})", lambda m: f"{_amount(m[1])} {UNITS[m[2]].one}"),
    rule(rf"(\b[Aa]n? )?(?<![A-Za-z])({NUMBER}) ?({UNIT})", _measure),
    rule(rf"{START}\b{_YEAR}\b{_NOT_AN_AMOUNT}", lambda m: _year(m[0])),
    rule(r"\^ ?(?=[0-9])", " to the power of "),
    rule(r"(?<=\w)²", " squared"),
    rule(r"(?<=\w)³", " cubed"),
    rule(NUMBER, _lone_number),
)
