"""Chinese time expressions. The text has no spaces, and digits for its spelt numbers."""

import re

from roro_box.agenda.when_due import WEEKEND, WORKING_DAYS
from roro_box.agenda.when_said import (
    AFTERNOON,
    AM,
    DEAD_OF_NIGHT,
    EVENING,
    FORENOON,
    MIDDAY,
    NIGHT,
    Cycle,
    Said,
    every_day_but,
    every_so_many_days,
    later_by,
    rule,
    weekdays_from,
)
from roro_box.clock import DAY_S, HOUR_S, MINUTE_S

_WEEK = "(?:周|星期|礼拜)"
_MARKS = "ⒶⒷⒸⒹⒺⒻⒼ"
_AS_MARKS = str.maketrans("一二三四五六日天1234567", _MARKS + _MARKS[-1] + _MARKS)
_NAMED_WEEKDAYS = re.compile(
    rf"(?<![一两]){_WEEK}(?:[一二三四五六日天]|[1-7](?![点:]))(?![次遍])"
    r"(?:[、,，和到至]?[一二三四五六日](?![点:十个次起定块]|下(?!午)|[分小][钟时])){0,6}"
)
_A_LITTLE = re.compile("(?<![零十二])一点(?:(?=[点儿也都])|(?![钟半整过零一二三四五十0-9]))")
_BEFORE_ONE_O_CLOCK = re.compile(
    rf"(?:^|[午晨上里夜天日号在个到成为于定设分刻,， {_MARKS}]|[今明每]晚|[醒叫喊]我)$"
)

_UNITS_S = {"秒": 1, "分": MINUTE_S, "刻": 15 * MINUTE_S, "小时": HOUR_S, "钟头": HOUR_S}
_UNITS_S |= {"天": DAY_S} | dict.fromkeys(("周", "星期", "礼拜"), 7 * DAY_S)
_TERM = re.compile(
    rf"(\d{{1,12}}(?:[.点]\d(?=个?小时)|\.\d{{1,6}})?|半)个?(半)?个?({'|'.join(_UNITS_S)})钟?(半)?"
)
_LENGTH = rf"(?<![\d.点第])(?P<length>(?:{_TERM.pattern}[零又]?){{1,4}})"
_LATER = "(?:[以之过]?后)"

_PARTS = dict.fromkeys(("早上", "早晨", "清晨", "清早", "1大早", "1早", "上午", "早"), FORENOON)
_PARTS |= {"中午": MIDDAY, "正午": MIDDAY, "下午": AFTERNOON, "午后": AFTERNOON}
_PARTS |= dict.fromkeys(("傍晚", "晚上", "晚间", "晚"), EVENING)
_PARTS |= dict.fromkeys(("夜里", "夜间", "夜晚", "夜"), NIGHT)
_PARTS |= dict.fromkeys(("半夜", "深夜", "午夜"), DEAD_OF_NIGHT)
_DAYS_AHEAD = {"今": 0, "明": 1, "后": 2, "大后": 3}
_AHEAD = {"这": 0, "本": 0, "今": 0, "下": 1, "明": 1, "下下": 2, "后": 2}
_CYCLES: dict[str, Cycle] = {"天": "day", "日": "day", "月": "month", "年": "year"}
_DAYS = f"(?:{_WEEK}?[{_MARKS}]|周末|工作日)"
_DAY_LIST = f"(?P<days>(?=[周星礼工]){_DAYS}(?:[、,，和跟与及到至-]?{_DAYS}){{0,6}})"
_SETS = {"末": WEEKEND, "工": WORKING_DAYS}
_SHIFT = "(?<!1)(?P<shift>下下|[下这本])个?"
_HOUR = r"(?<![\d.第这那])(?<!(?<![天午上])有)(?P<hour>\d\d?)(?:点钟?|时(?=\d|整))"
_BY = r"(?P<by>\d\d?(?:分钟?|刻))"


def marked(text: str) -> str:
    """Hides, letter for letter, the numerals that are no numbers: 周五十点 has no 50 in it."""
    text = _NAMED_WEEKDAYS.sub(lambda found: found[0].translate(_AS_MARKS), text)

    def a_little(found: re.Match[str]) -> str:
        start, end = found.span()
        is_hour = _BEFORE_ONE_O_CLOCK.search(text, max(start - 2, 0), start)
        return found[0] if is_hour and not text.startswith(tuple("点儿也都"), end) else "些许"

    return _A_LITTLE.sub(a_little, text)


def _seconds(found: re.Match[str]) -> float:
    return sum(
        (float(amount.replace("半", ".5").replace("点", ".")) + 0.5 * bool(half or half_after))
        * _UNITS_S[unit]
        for amount, half, unit, half_after in _TERM.findall(found["length"])
    )


def _counts_days(found: re.Match[str]) -> bool:
    return all(_UNITS_S[term[2]] >= DAY_S for term in _TERM.findall(found["length"]))


def _later(found: re.Match[str]) -> Said:
    return later_by(_seconds(found)) if _counts_days(found) else Said(after_s=_seconds(found))


def _interval(found: re.Match[str]) -> Said:
    seconds = _seconds(found)
    if found[0] == "每隔1天":  # which leaves a day out
        return every_so_many_days(2)
    if _counts_days(found) and not seconds % DAY_S:
        return every_so_many_days(int(seconds // DAY_S))
    return Said(after_s=seconds, repeats=True)


def _weekdays(listed: str) -> tuple[int, ...]:
    days: set[int] = set()
    last = 0
    for through, name in re.findall(f"([到至-])?{_WEEK}?([{_MARKS}末工])", listed):
        named = _SETS.get(name) or (_MARKS.index(name),)
        days |= weekdays_from(last, named[0]) if through else set(named)
        last = named[-1]
    return tuple(sorted(days))


def _listed_days(found: re.Match[str]) -> Said:
    if found[0] == "周末":
        return Said(weekdays=WEEKEND, is_weekend=True)
    said = Said(weekdays=_weekdays(found["days"]))
    if found["every"] or len(said["weekdays"]) > 1:
        said["repeats"] = True
    return said


def _all_days_but(found: re.Match[str]) -> Said:
    return every_day_but(_weekdays(found["days"]))


def _named_day(found: re.Match[str]) -> Said:
    said = Said(days_ahead=_DAYS_AHEAD[found[1]])
    if found[1] == "明":
        said["is_tomorrow"] = True
    if found[2]:
        said["part"] = _PARTS[found[2]]
    return said


def _date(found: re.Match[str]) -> Said:
    said = Said(month=int(found[2]), day=int(found[3]))
    if found[1]:
        said["year"] = int(found[1])
    return said


def _minutes(written: str) -> int:
    if written == "半":
        return 30
    return int(written.rstrip("分钟刻") or 0) * (15 if "刻" in written else 1)


def _clock(found: re.Match[str]) -> Said:
    written = found.groupdict(default="")
    said = Said(hour=int(found["hour"]), minute=_minutes(written.get("minute", "")))
    if by := written.get("by"):
        said["before_minutes"] = _minutes(by)
    if found["hour"].startswith("0"):
        said["is_exact"] = True
    return said


# In order: words that one rule has taken are not offered to those below it.
RULES = (
    # The lunar calendar's dates are not the ones that `When` keeps.
    rule(r"[农阴]历的?(?:\d\d?|[正腊冬])月初?\d\d?[号日]?", Said(is_too_intricate=True)),
    # Repeats.
    rule(r"早中?晚(?=\d|各)", Said(is_too_intricate=True)),
    rule(r"每隔?\d\d(?:个月|年)|每隔?[2-9](?:个月|年)|每?隔周", Said(is_too_intricate=True)),
    rule(rf"每[隔过]?{_LENGTH}", _interval),
    rule("每个?(?:小时|钟头)", Said(after_s=HOUR_S, repeats=True)),
    rule("每分钟", Said(after_s=MINUTE_S, repeats=True)),
    rule("每个?月的?(?:最后1天|月?[底末])", Said(cycle="month", day=31)),
    rule(f"除了?{_DAY_LIST}(?:[以之]?外)?", _all_days_but),
    rule(f"{_DAY_LIST}除外", _all_days_but),
    rule("每个?([天日月年])", lambda m: Said(cycle=_CYCLES[m[1]])),
    rule("(?<![今明后昨前每])天天(?!气)", Said(cycle="day")),
    rule("每([早晚夜])[上晨]?", lambda m: Said(cycle="day", part=_PARTS[m[1]])),
    # Waits.
    rule(rf"(?:再?过了?)?{_LENGTH}{_LATER}", _later),
    rule(rf"再?(?<![点超不])[过等]{_LENGTH}", _later),
    rule(rf"(?<!\d)(\d{{1,4}})个月{_LATER}", lambda m: Said(months_ahead=int(m[1]))),
    rule(rf"(?<!\d)(\d\d?)年{_LATER}", lambda m: Said(years_ahead=int(m[1]))),
    rule(f"半年{_LATER}", Said(months_ahead=6)),
    rule(f"半个月{_LATER}", Said(days_ahead=15)),
    # Days and dates.
    rule(r"(?<!\d)(?:(20\d\d)年)?(\d\d?)月份?(\d\d?)(?:[号日]|(?![\d点:]))", _date),
    rule(
        f"{_SHIFT}(?:{_WEEK}的?)?(?P<days>{_WEEK}[{_MARKS}]|周末)",
        lambda m: Said(weeks_ahead=_AHEAD[m["shift"]], weekdays=_weekdays(m["days"])[-2:]),
    ),
    rule(f"(?<![上个])(?P<every>每[个逢]?)?{_DAY_LIST}", _listed_days),
    rule(f"(?<=[1设定]个)(?P<every>每)?{_DAY_LIST}", _listed_days),
    rule(f"每个?{_WEEK}", Said(cycle="week")),
    rule(f"(?<!1)(下下|下)个?{_WEEK}", lambda m: Said(weeks_ahead=_AHEAD[m[1]])),
    rule(f"{_SHIFT}月", lambda m: Said(months_ahead=_AHEAD[m["shift"]])),
    rule("([今明后])年", lambda m: Said(years_ahead=_AHEAD[m[1]]), is_doubtful=True),
    rule("(今|明|大后|(?<![以之然最])后)(?:[天日]|儿个?|(?<!后)([早晚夜])[上晨]?)", _named_day),
    rule(
        r"(?<![\d.第])(\d\d?)[号日](?![线楼房门床位机车]|电池)",
        lambda m: Said(day=int(m[1])),
        is_doubtful=True,
    ),
    rule("凌晨", Said(half=AM)),
    rule(
        rf"(?:{'|'.join(word for word in _PARTS if len(word) > 1)})(?![好茶])|[早晚](?=\d\d?[点:])",
        lambda m: Said(part=_PARTS[m[0]]),
    ),
    # The clock.
    rule(f"差{_BY}到?{_HOUR}", _clock),
    rule(f"{_HOUR}差{_BY}", _clock),
    rule(
        rf"{_HOUR}(?:整(?!理)|过?(?P<minute>半|[13]刻钟?|\d\d?分钟?|\d\d(?![\d个])))?"
        r"(?!\d+(?:$|[,.?，。？万亿倍米元块度斤])|建议|意见|要求|原因)",
        _clock,
    ),
    rule(f"{_LENGTH}(?<!分)", _later, is_doubtful=True),
)
