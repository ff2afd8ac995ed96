"""The time, the date and the lunar calendar, from the clock and never from the model."""

import re
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

from roro_box import clock
from roro_box.agenda.when import say_clock, say_date
from roro_box.asker import Trust
from roro_box.clock import FIRST_PLAUSIBLE_YEAR
from roro_box.language import WEEKDAYS, WEEKDAYS_ZH, Language
from roro_box.skills.registry import RefusalError, Tool, ToolCall, choices, number_from, schema

if TYPE_CHECKING:
    from lunardate import LunarDate

LAST_LUNAR_YEAR = 2098  # the library's table ends a year later

CLOCK_IS_UNSET = {
    "en": "My clock hasn't been set yet, so I can't tell.",
    "zh": "我的时钟还没有校准，所以说不准。",
}
BEYOND_THE_TABLE = {
    "en": "My lunar calendar doesn't go that far.",
    "zh": "我的农历没有排到那么远。",
}
TIME_IS = {"en": "It's {}.", "zh": "现在是{}。"}
YEAR_IS = {"en": "It's {}.", "zh": "今年是{}年。"}
DAY_IS = {
    -2: {"en": "The day before yesterday was {}.", "zh": "前天是{}。"},
    -1: {"en": "Yesterday was {}.", "zh": "昨天是{}。"},
    0: {"en": "Today is {}.", "zh": "今天是{}。"},
    1: {"en": "Tomorrow is {}.", "zh": "明天是{}。"},
    2: {"en": "The day after tomorrow is {}.", "zh": "后天是{}。"},
}
ZODIAC_IS = {"en": "By the lunar calendar, it's the Year of the {}.", "zh": "按农历，现在是{}年。"}
NEXT_ZODIAC_IS = {"en": "The Year of the {} begins on {}.", "zh": "{}年从{}开始。"}

_ANIMALS = {
    "en": (
        "Rat", "Ox", "Tiger", "Rabbit", "Dragon", "Snake",
        "Horse", "Goat", "Monkey", "Rooster", "Dog", "Pig",
    ),
    "zh": tuple("鼠牛虎兔龙蛇马羊猴鸡狗猪"),
}  # fmt: skip
_A_YEAR_OF_THE_RAT = 2020
_LUNAR_MONTHS = "正", *"二三四五六七八九十", "十一", "腊"
_ONE_TO_NINE = "一二三四五六七八九"
_LUNAR_DAYS = [
    day
    for tens, tenth in (("初", "初十"), ("十", "二十"), ("二十", "三十"))
    for day in (*(tens + ones for ones in _ONE_TO_NINE), tenth)
]


class Festival(NamedTuple):
    month: int
    day: int  # 0 is the eve of the 1st, whether the month before has 29 days or 30
    english: str
    chinese: str
    template: str


_FESTIVALS = {
    "new_year": Festival(
        1, 1, "Chinese New Year", "春节",
        "((chinese|lunar) new year|spring festival|春节|过年|大年初一|农历新年)",
    ),
    "new_years_eve": Festival(
        1, 0, "Chinese New Year's Eve", "除夕",
        "((chinese|lunar) new (year's|years) eve|除夕[夜]|[大]年三十)",
    ),
    "lantern": Festival(1, 15, "The Lantern Festival", "元宵节", "(lantern festival|元宵[节])"),
    "dragon_boat": Festival(
        5, 5, "The Dragon Boat Festival", "端午节", "(dragon boat festival|端午[节])"
    ),
    "qixi": Festival(
        7, 7, "The Qixi Festival", "七夕", "(qixi [festival]|chinese valentine's day|七夕[节])"
    ),
    "mid_autumn": Festival(
        8, 15, "The Mid-Autumn Festival", "中秋节", "((mid autumn|moon|mooncake) festival|中秋[节])"
    ),
    "double_ninth": Festival(
        9, 9, "The Double Ninth Festival", "重阳节", "(double (ninth|9th) festival|重阳[节])"
    ),
}  # fmt: skip


def _now(call: ToolCall) -> datetime:
    if (now := clock.now()).year < FIRST_PLAUSIBLE_YEAR:
        raise RefusalError(CLOCK_IS_UNSET[call.language])
    return now


def _in_full(day: date, language: Language, *, with_year: bool) -> str:
    written = say_date(day, language, with_year=with_year)
    if language == "zh":
        return f"{written}，星期{WEEKDAYS_ZH[day.weekday()]}"
    return f"{WEEKDAYS[day.weekday()]}, {written}"


async def _time(call: ToolCall) -> str:
    return TIME_IS[call.language].format(say_clock(_now(call), call.language))


async def _date(call: ToolCall) -> str:
    today, ahead = _now(call).date(), number_from(call, "days_ahead") or 0
    if "year" in call.arguments:
        return YEAR_IS[call.language].format(today.year)
    day = _in_full(today + timedelta(ahead), call.language, with_year=not ahead)
    return DAY_IS[ahead][call.language].format(day)


def _lunar(day: date) -> LunarDate:
    from lunardate import LunarDate

    return LunarDate.from_solar_date(day.year, day.month, day.day)


def _day_of(festival: Festival, lunar_year: int) -> date:
    from lunardate import LunarDate

    first: date = LunarDate(lunar_year, festival.month, 1).to_solar_date()
    return first + timedelta(festival.day - 1)


def _animal(lunar_year: int, language: Language) -> str:
    return _ANIMALS[language][(lunar_year - _A_YEAR_OF_THE_RAT) % 12]


def _say_lunar(day: date, language: Language) -> str:
    lunar = _lunar(day)
    if language == "zh":
        month = "闰" * lunar.is_leap_month + _LUNAR_MONTHS[lunar.month - 1]
        return f"农历{month}月{_LUNAR_DAYS[lunar.day - 1]}"
    month = f"{'leap' if lunar.is_leap_month else 'lunar'} month {lunar.month}"
    return f"day {lunar.day} of {month}, in the Year of the {_animal(lunar.year, language)}"


def _say_festival(
    festival: Festival, today: date, years_ahead: int | None, language: Language
) -> str:
    if years_ahead is None:
        days = (_day_of(festival, year) for year in (today.year, today.year + 1))
        day = next(day for day in days if day >= today)
    else:
        day = _day_of(festival, today.year + years_ahead)
    ahead, written = (day - today).days, _in_full(day, language, with_year=day.year != today.year)
    if language == "zh":
        if ahead in DAY_IS:
            return DAY_IS[ahead]["zh"].format(festival.chinese)
        return f"{festival.chinese}是{written}，{f'还有{ahead}天' if ahead > 0 else '已经过了'}。"
    if ahead in (0, 1):
        return f"{festival.english} is {'tomorrow' if ahead else 'today'}."
    if ahead < 0:
        return f"{festival.english} was on {written}."
    return f"{festival.english} is in {ahead} days, on {written}."


async def _lunar_date(call: ToolCall) -> str:
    today, language = _now(call).date(), call.language
    if today.year > LAST_LUNAR_YEAR:
        raise RefusalError(BEYOND_THE_TABLE[language])
    years_ahead = number_from(call, "years_ahead")
    if name := call.arguments.get("festival"):
        return _say_festival(_FESTIVALS[name], today, years_ahead, language)
    if "zodiac" not in call.arguments:
        ahead = number_from(call, "days_ahead") or 0
        return DAY_IS[ahead][language].format(_say_lunar(today + timedelta(ahead), language))

    def next_zodiac(year: int) -> str:
        start = say_date(_day_of(_FESTIVALS["new_year"], year), language, with_year=True)
        return NEXT_ZODIAC_IS[language].format(_animal(year, language), start)

    if years_ahead:
        return next_zodiac(today.year + years_ahead)
    lunar_year = _lunar(today).year
    answer = ZODIAC_IS[language].format(_animal(lunar_year, language))
    if lunar_year < today.year:  # in January, "this year" may mean either
        answer += " " * (language == "en") + next_zodiac(today.year)
    return answer


_DAY, _YEAR = "{almanac_day:days_ahead}", "{almanac_year:years_ahead}"
_FESTIVAL, _ZODIAC = "{almanac_festival:festival}", "{almanac_zodiac:zodiac}"
_WHAT_IS, _TELL_ME = "(what's|what is|what was)", "(tell me|do you know)"
_WHICH_DAY_ZH = "([几月]几(号|日)|多少号|哪[一]天|什么日期|(星期|周|礼拜)几)"

TIME = Tool(
    "time",
    "Tell the time here.",
    _time,
    Trust.CALLER,
    {
        "en": [
            f"(what time is it|{_TELL_ME} what time it is) [right now|now]",
            f"(what's|what is|{_TELL_ME}|do you have|have you got) the [current] time [right now]",
        ],
        "zh": [
            "[你知道|告诉我][现在][是]几点[钟][了][吗|呢]",
            "[告诉我]现在([是]什么|的)时间[了]",
            "报[一下]时[间]",
        ],
    },
    intents=("HassGetCurrentTime",),
    parameters=schema(),
    cues=re.compile(r"\b(?:what time|the time|how late)\b|几点", re.IGNORECASE),
    changes_things=False,
)

DATE = Tool(
    "date",
    "Tell today's date and day of the week.",
    _date,
    Trust.CALLER,
    {
        "en": [
            f"(what|which) (day [of the (week|month)]|date|month) (is it [{_DAY}]|(is|was) {_DAY})",
            f"(what|which) (day [of the week]|date) (was it|will it be) {_DAY}",
            f"({_WHAT_IS}|{_TELL_ME}) (the (date|day) [{_DAY}]|{_DAY} date)",
            f"{_TELL_ME} what (day|date) it is [{_DAY}]",
            "(what|which) {almanac_which_year:year} (is (it|this)|are we in)",
        ],
        "zh": [
            f"[你知道|告诉我][{_DAY}|现在][是]{_WHICH_DAY_ZH}[[是](星期|周|礼拜)几][了|来着][吗|呢]",
            f"{_DAY}[的]日期[是](什么|多少)",
            "现在[是]几月[份][了]",
            "(今年|现在)[是]{almanac_which_year:year}[了]",
        ],
    },
    {
        "almanac_day": choices(
            {
                "(the day before yesterday|前天)": -2,
                "(yesterday|yesterday's|昨天)": -1,
                "(today|today's|todays|今天|今儿)": 0,
                "(tomorrow|tomorrow's|tomorrows|明天)": 1,
                "(the day after tomorrow|后天)": 2,
            }
        ),
        "almanac_which_year": choices({"(year|哪[一]年|几几年)": True}),
    },
    intents=("HassGetCurrentDate",),
    understand=lambda asked, _: {name: value for name, value in asked.items() if value},
    # With no day named, these ask about something that was just spoken of.
    unless=re.compile(r"^\W*是?(?:哪一?天|几号|什么日期)"),
    parameters=schema(),
    cues=re.compile(r"\b(?:what day|date|what year)\b|几号|星期几|周几|日期", re.IGNORECASE),
    changes_things=False,
)

LUNAR_DATE = Tool(
    "lunar_date",
    "Tell the Chinese lunar date, the zodiac year, or when a lunar festival is.",
    _lunar_date,
    Trust.CALLER,
    {
        "en": [
            f"({_WHAT_IS}|{_TELL_ME}) (the|{_DAY}) [chinese] lunar date [{_DAY}]",
            f"({_WHAT_IS} the date|what day is it) [{_DAY}] (in|on) the (lunar|chinese) calendar",
            f"(what|which) [chinese] {_ZODIAC} (is it [{_YEAR}]|is {_YEAR})",
            f"{_WHAT_IS} (the|{_YEAR}) [chinese] {_ZODIAC} [[for] {_YEAR}]",
            f"(when's|when (is|was)|what (day|date) is) [the] [next] {_FESTIVAL} [{_YEAR}]",
            f"how (many [more] days|long) [is it|are there|left] (until|till|to|before) "
            f"[the] {_FESTIVAL}",
        ],
        "zh": [
            f"[{_DAY}][是|的](农历|阴历)[是|日期是](几号|多少[号]|几月几(号|日)|[几月]初几|哪天)",
            f"(农历|阴历){_DAY}[是](几号|多少[号]|初几)",
            f"{_DAY}[是]初几",
            f"{_YEAR}[是|的]{_ZODIAC}",
            f"[{_YEAR}][的]{_FESTIVAL}[是|在](什么时候|{_WHICH_DAY_ZH})",
            f"[{_YEAR}](什么时候|哪天|几号)[是|过]{_FESTIVAL}",
            f"[离|距离|到]{_FESTIVAL}还(有|剩|要)(几天|多少天|多久)",
            f"还(有|剩|要)(几天|多少天|多久)[就|才][到|是|过]{_FESTIVAL}[了]",
        ],
    },
    {
        "almanac_festival": choices({day.template: name for name, day in _FESTIVALS.items()}),
        "almanac_year": choices({"(this (year|year's)|今年)": 0, "(next (year|year's)|明年)": 1}),
        "almanac_zodiac": choices(
            {"(zodiac (year|animal)|什么(年|生肖[年]|属相)|属什么|生肖是什么)": True}
        ),
    },
    changes_things=False,
)

TOOLS = (TIME, DATE, LUNAR_DATE)
