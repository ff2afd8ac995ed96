from datetime import datetime

import pytest

from roro_box import clock
from roro_box.asker import Asker, Trust
from roro_box.skills import almanac
from roro_box.skills.grammar import Grammar
from roro_box.skills.registry import RefusalError, Registry, ToolCall

REGISTRY = Registry(almanac.TOOLS)
GRAMMAR = Grammar(REGISTRY)


@pytest.fixture
def ask(monkeypatch):
    async def ask(sentence, on="2027-01-02"):
        now = datetime.fromisoformat(f"{on} 15:05").astimezone()
        monkeypatch.setattr(clock, "now", lambda: now)
        command, language = GRAMMAR.match(sentence), "en" if sentence.isascii() else "zh"
        call = ToolCall(Asker(Trust.CALLER, "hall"), language, None, command.arguments)
        return await REGISTRY.run(REGISTRY.named(command.tool), call)

    return ask


@pytest.mark.parametrize(
    ("sentence", "answer"),
    [
        ("What time is it?", "It's 3:05 PM."),
        ("几点了？", "现在是下午3点05分。"),
        ("What day is it?", "Today is Saturday, January 2, 2027."),
        ("What's tomorrow's date?", "Tomorrow is Sunday, January 3."),
        ("What day was it yesterday?", "Yesterday was Friday, January 1."),
        ("What year is it?", "It's 2027."),
        ("今年是哪一年", "今年是2027年。"),
        ("今天星期几", "今天是2027年1月2日，星期六。"),
        ("明天几号", "明天是1月3日，星期日。"),
        ("今天农历几号", "今天是农历十一月二十五。"),
        ("What's the lunar date?", "Today is day 25 of lunar month 11, in the Year of the Horse."),
        ("今年是什么年", "按农历，现在是马年。羊年从2027年2月6日开始。"),
        ("What's next year's zodiac animal?", "The Year of the Monkey begins on January 26, 2028."),
        ("When is Chinese New Year?", "Chinese New Year is in 35 days, on Saturday, February 6."),
        ("还有几天过年", "春节是2月6日，星期六，还有35天。"),
        ("除夕是哪天", "除夕是2月5日，星期五，还有34天。"),
    ],
)
async def test_the_calendar_is_told(ask, sentence, answer):
    assert await ask(sentence) == answer


@pytest.mark.parametrize(
    ("on", "sentence", "part"),
    [
        ("2027-02-06", "今天农历几号", "正月初一"),
        ("2027-02-06", "什么时候过年", "今天是春节"),
        ("2027-02-06", "What zodiac year is it?", "Goat."),
        ("2027-02-07", "春节是什么时候", "2028年1月26日"),
        ("2027-03-01", "今年春节是几号", "已经过了"),
        ("2028-06-23", "今天是农历多少", "闰五月初一"),
        ("2026-01-01", "元宵节是哪天", "3月3日"),
        ("2026-01-01", "离端午还有多少天", "6月19日"),
        ("2026-01-01", "七夕是几月几号", "8月19日"),
        ("2026-01-01", "How many days until the Mid-Autumn Festival?", "September 25"),
        ("2026-01-01", "重阳节还有多久", "10月18日"),
    ],
)
async def test_lunar_dates_are_the_known_ones(ask, on, sentence, part):
    assert part in await ask(sentence, on)


@pytest.mark.parametrize("sentence", ["what time is it", "what's the date", "今天农历几号"])
async def test_an_unset_clock_is_admitted(ask, sentence):
    with pytest.raises(RefusalError) as refusal:
        await ask(sentence, "1970-01-02")
    assert str(refusal.value) in almanac.CLOCK_IS_UNSET.values()


@pytest.mark.parametrize(
    "sentence",
    ["what time is the match", "what day is my exam", "你几点睡觉", "是哪天", "春节快乐"],
)
def test_other_questions_are_left_to_the_model(sentence):
    assert GRAMMAR.match(sentence) is None
