import time
from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from roro_box.agenda.when import (
    NoSuchTimeError,
    When,
    find_when,
    say_duration,
    say_moment,
    say_when,
)
from roro_box.speech.reading import read_aloud

seeded = settings(derandomize=True, deadline=None, max_examples=200)
STORED = TypeAdapter(When)


@pytest.fixture(autouse=True, scope="module")
def in_new_york():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


def at(text):
    return datetime.fromisoformat(f"2027-{text}").astimezone()


NOW = "01-06 10:00"  # a Wednesday


def heard(text, now=NOW, language="en", **options):
    when, _ = find_when(text, at(now), **options)
    assert STORED.validate_json(STORED.dump_json(when)) == when
    return say_when(when, when.next_after(at(now)), at(now), language)


MEANINGS = {
    "7 PM today": ["at 7", "Seven.", "7 o'clock", "tonight", "this evening", "七点", "今晚"],
    "7:30 PM today": [
        "7:30", "7.30", "730", "seven thirty", "at 730", "half past seven", "at half seven",
        "set an alarm for 7.30", "七点半", "7 点 30 分", "晚上7：30", "十九点三十", "7:30pm",
    ],
    "7:05 PM today": ["seven oh five", "five past seven", "七点零五", "七点过五分"],
    "7:45 PM today": ["quarter to eight", "a quarter to 8 pm", "七点三刻", "八点差一刻"],
    "7:55 PM today": ["差五分八点", "at five to eight", "five to eight"],
    "7:15 PM today": ["7点一刻", "quarter past seven in the evening"],
    "7 AM tomorrow": [
        "7 a.m.", "7am", "7 A.M", "07:00", "seven in the morning", "tomorrow at 7", "7 tomorrow",
        "tomorrow morning at seven", "alarm for 7 tomorrow", "明早七点", "明天早上7点", "早上七点",
    ],
    "12 PM today": ["noon", "at 12", "12 noon", "中午", "中午十二点"],
    "12:45 PM today": ["quarter to one"],
    "1 PM today": ["一点叫我", "中午一点", "下午一点", "一点钟", "at one"],
    "12 AM tomorrow": ["midnight", "tonight at 12", "今晚十二点", "半夜十二点", "零点", "24:00"],
    "1 AM tomorrow": ["tonight at 1", "tonight at 1 am", "凌晨一点", "半夜一点", "今晚凌晨一点"],
    "8 PM today": ["today at 8"],
    "11 AM today": ["today"],
    "9 AM tomorrow": ["tomorrow", "tomorrow morning", "in the morning", "明天", "明天早一点"],
    "3 PM tomorrow": ["tomorrow at 3", "tomorrow afternoon", "明天三点", "明天下午"],
    "9 AM on Friday": ["the day after tomorrow", "on Friday", "next Friday", "后天", "礼拜五"],
    "10 AM on Friday": ["周五十点", "星期五10点", "这周五上午十点", "Friday, January 8th at 10"],
    "1 AM on Saturday": ["Friday night at 1", "周五晚上一点"],
    "9 AM on Saturday": ["in 3 days", "三天后", "this weekend", "周末", "大后天"],
    "5 PM on Saturday": ["in three days at five", "周六五点"],
    "9 AM on January 13": ["next Wednesday", "next week", "in a week", "一周后", "下周"],
    "9 AM on January 15": [
        "on the 15th", "January fifteenth", "15 January", "the 15th of January", "下周五", "15号",
        "Friday next week", "1月15号", "一月十五日", "2027-01-15", "下个星期五",
    ],
    "9 AM on January 22": ["on the twenty second", "January twenty-second"],
    "9 AM on February 5": ["下个月5号", "on the 5th of next month", "on the fifth"],
    "9 AM on January 5, 2028": ["January 5th", "Jan 5, 2028", "明年1月5号"],
    "9 AM on March 1, 2029": ["二零二九年三月一日"],
    "9 AM on February 29, 2028": ["February 29"],
    "20 minutes from now": [
        "in 20 minutes", "twenty minutes from now", "alarm for 20 minutes", "过二十分钟",
        "20分钟后",
    ],
    "30 minutes from now": ["in half an hour", "半小时后", "半个钟头以后"],
    "45 minutes from now": ["in three quarters of an hour", "三刻钟后"],
    "1 hour and 30 minutes from now": [
        "in an hour and a half", "in one and a half hours", "in 1 hour and 30 minutes",
        "in 1 hour 30", "in 1.5 hours", "一个半小时以后", "一小时三十分钟后", "一点五小时后",
    ],
    "1 day from now": ["in 24 hours"],
    "7 AM every day": ["every day at 7", "daily at 7", "every morning at 7", "每天早上七点"],
    "9 PM every day": ["every night at nine", "每晚九点"],
    "7 AM every weekday": [
        "on weekdays at 7", "at 7 Monday to Friday", "every weekday morning at 7", "工作日七点",
        "every day except weekends at 7", "周一到周五七点", "周一至五每天早上7点",
    ],
    "9 AM every weekend": ["weekends", "on Saturdays and Sundays", "周末九点", "每个周末"],
    "9 AM every Monday and Thursday": ["every Monday and Thursday", "每周一和周四"],
    "6 PM every Monday, Wednesday and Friday": ["每周一三五六点", "每周一、三、五下午6点"],
    "11 AM every Tuesday": ["每周二十一点", "Tuesdays at 11", "every week on Tuesday at 11"],
    "9 AM on the 1st of every month": [
        "every month on the 1st", "on the first of every month", "每月1号", "每个月的一号",
    ],
    "9 AM on the last day of every month": ["the last day of each month", "每月最后一天"],
    "9 AM every year on March 3": ["every year on March 3rd", "每年三月三号"],
    "8 AM every 2 days": ["every other day at 8", "每两天早上八点"],
    "every 2 hours": ["every two hours", "每隔两小时"],
    "every hour": ["hourly", "每小时"],
    "every 30 minutes": ["every half hour", "每半小时"],
}  # fmt: skip


@pytest.mark.parametrize(("text", "meaning"), [(t, m) for m in MEANINGS for t in MEANINGS[m]])
def test_a_time_is_understood(text, meaning):
    assert heard(text) == meaning


@pytest.mark.parametrize(
    ("text", "meaning", "rest"),
    [
        ("Remind me tomorrow to call Mum at 5.", "5 PM tomorrow", "Remind me to call Mum."),
        ("At seven thirty, buy two eggs", "7:30 PM today", "buy two eggs"),
        ("Set an alarm for 7 a.m. tomorrow", "7 AM tomorrow", "Set an alarm"),
        ("in ten minutes that tea is at 5", "10 minutes from now", "that tea is at 5"),
        ("at 3 to pack for tomorrow", "3 PM today", "to pack for tomorrow"),
        ("tomorrow to book a table for 7", "9 AM tomorrow", "to book a table for 7"),
        ("call 911 tomorrow", "9 AM tomorrow", "call 911"),
        ("at 4 about Friday's exam", "4 PM today", "about Friday's exam"),
        ("at 2 to take the evening pills", "2 PM today", "to take the evening pills"),
        ("明天提醒我下午三点买两个鸡蛋", "3 PM tomorrow", "提醒我买两个鸡蛋"),
        ("提醒我在八点的时候喝一点水", "8 PM today", "提醒我喝一点水"),
        ("晚上八点提醒我明天带伞", "8 PM today", "提醒我明天带伞"),
        ("定一个周五七点的闹钟", "7 AM on Friday", "定一个闹钟"),
        ("明天八点一起吃饭", "8 AM tomorrow", "一起吃饭"),
        ("周日一起吃饭", "9 AM on Sunday", "一起吃饭"),
        ("明天坐5号线", "9 AM tomorrow", "坐5号线"),
    ],
)
def test_the_rest_is_kept_as_it_was_written(text, meaning, rest):
    assert (heard(text), find_when(text, at(NOW))[1]) == (meaning, rest)


@pytest.mark.parametrize(
    "text",
    [
        "", "buy 2 eggs", "good morning", "look at 2 houses", "bake at 350 degrees", "I am 7",
        "on the 3rd floor", "it costs 7.30", "count from 5 to 10", "walk for 20 minutes", "99",
        "meet at 5 Main Street", "快一点", "有一点累", "一点都不好", "给我一点时间", "早上好",
        "十分好", "第三点", "五六分钟后", "买5号电池", "一周一次", "三点五",
    ],
)  # fmt: skip
def test_other_numbers_are_not_times(text):
    assert find_when(text, at(NOW)) is None


@pytest.mark.parametrize(
    "text",
    [
        "at 25:00", "7:75", "15 am", "February 30", "on the 32nd", "February 29, 2027", "25点",
        "2月30号", "13月1号", "in 0 minutes", "in 999999 days", "every 5 seconds", "every 0 days",
        "every other Monday", "the first Monday of every month", "农历八月十五",
        "every day at 8 and 9", "每天8点和晚上8点", "每天早晚八点",
    ],
)  # fmt: skip
def test_what_cannot_be_kept_is_refused(text):
    with pytest.raises(NoSuchTimeError):
        find_when(text, at(NOW))


@pytest.mark.parametrize(
    ("text", "now", "meaning"),
    [
        ("at 7", "01-06 15:00", "7 AM tomorrow"),
        ("at 3", "01-06 13:00", "3 PM today"),
        ("at 5", "01-06 10:00", "5 AM tomorrow"),
        ("every day at 6", NOW, "6 AM every day"),
        ("change it to 8", NOW, "8 AM tomorrow"),
        ("tomorrow at 7", "01-06 01:30", "7 AM today"),
        ("明天早上七点", "01-06 03:59", "7 AM today"),
        ("tomorrow at 7", "01-06 05:00", "7 AM tomorrow"),
        ("tomorrow at 7 pm", "01-06 01:30", "7 PM tomorrow"),
        ("tonight at 2", "01-06 00:30", "2 AM today"),
    ],
)
def test_waking_is_when_a_person_would_mean(text, now, meaning):
    assert heard(text, now, is_waking=True) == meaning


def test_a_time_that_has_gone_is_never_due():
    when, _ = find_when("today at 8 am", at(NOW))
    assert when.next_after(at(NOW)) is None


def test_a_chosen_hour_is_told_from_a_said_one():
    assert not find_when("tomorrow evening", at(NOW))[0].has_time
    assert find_when("tomorrow at 9", at(NOW))[0].has_time


def rings(when, start, count):
    moment = at(start)
    return [f"{(moment := when.next_after(moment)):%m-%d %H:%M%z}" for _ in range(count)]


@pytest.mark.parametrize(
    ("when", "start", "expected"),
    [
        (When(hour=7, repeats=True), "03-13 00:00", ["03-13 07:00-0500", "03-14 07:00-0400"]),
        (When(hour=2, minute=30), "03-14 00:00", ["03-14 03:30-0400", "03-15 02:30-0400"]),
        (When(hour=1, minute=30), "11-07 00:00", ["11-07 01:30-0400", "11-08 01:30-0500"]),
        (When(after_s=3600), "11-07 00:30", ["11-07 01:30-0400", "11-07 01:30-0500"]),
        (When(day=31, repeats=True), "02-01 00:00", ["02-28 00:00-0500", "03-31 00:00-0400"]),
        (When(day=31), "02-01 00:00", ["03-31 00:00-0400", "05-31 00:00-0400"]),
    ],
)
def test_daylight_saving_and_short_months(when, start, expected):
    assert rings(when, start, 2) == expected


@pytest.mark.parametrize(
    ("text", "language", "aloud"),
    [
        ("tomorrow at 7:05", "en", "seven oh five AM tomorrow"),
        ("March 2 at noon", "en", "twelve PM on March second"),
        ("every month on the 22nd", "en", "nine AM on the twenty-second of every month"),
        ("明天七点半", "zh", "明天早上七点三十分"),
        ("工作日七点", "zh", "每个工作日早上七点"),
        ("2月2号两点零二分", "zh", "二月二日下午两点零二分"),
        ("下周一八点", "zh", "下周一早上八点"),
        ("每隔2小时", "zh", "每隔两小时"),
    ],
)
def test_times_are_read_aloud_naturally(text, language, aloud):
    assert read_aloud(heard(text, language=language), language) == aloud


def test_past_moments_and_lengths_are_said():
    assert say_moment(at("01-05 07:00"), at(NOW), "en") == "7 AM yesterday"
    assert say_moment(at("01-02 07:00"), at(NOW), "zh") == "上周六早上7点"
    assert say_duration(3900, "en") == "1 hour and 5 minutes"
    assert say_duration(3900, "zh") == "1小时5分钟"
    assert say_duration(0.2, "en") == "0 seconds"


@seeded
@given(st.integers(1, 600_000), st.sampled_from(["en", "zh"]), st.booleans())
def test_what_roro_says_it_understands(minutes, language, is_spelt):
    now = at(NOW)
    due = When(after_s=minutes * 60).next_after(now)
    words = say_moment(due, now, language)
    when, rest = find_when(read_aloud(words, language) if is_spelt else words, now)
    assert (when.next_after(now).replace(tzinfo=None), rest) == (due.replace(tzinfo=None), "")


WORDS = sorted({word + " " for texts in MEANINGS.values() for t in texts for word in t.split()})


@seeded
@given(st.lists(st.sampled_from([*WORDS, *"每周一点半0 :İ\0"]), max_size=8), st.integers(0, 23))
def test_any_jumble_is_refused_or_due_later(words, hour):
    text, now = "".join(words), at(NOW) + timedelta(hours=hour)
    try:
        when, rest = find_when(text, now) or (When(), "")
    except NoSuchTimeError:
        return
    due = when.next_after(now)
    assert due > now if due else not when.repeats
    assert set(rest) <= {*text, " "}
