import time
from contextlib import asynccontextmanager

import pytest

from roro_box import events
from roro_box.asker import Asker, Trust
from roro_box.conversation.outlet import Wire
from roro_box.conversation.turns import converse
from tests.clock import now, on_fake_clock
from tests.conversation.room import Room, a_room

pytestmark = pytest.mark.usefixtures("wall")


@asynccontextmanager
async def quiet_room(**options):
    """Without a microphone, so that hours pass quickly."""
    async with a_room(**options) as room:
        room.microphone.cancel()
        yield room


def another_room(room, name, **wire):
    other = Room.__new__(Room)
    other.events, other.wire = [], Wire("test", 1440, 0.24, **{"has_screen": False} | wire)
    return other, converse(room.services, name, Asker(Trust.ROOM, name), other)


@pytest.mark.parametrize(
    ("said", "reply"),
    [
        ("set a timer for 5 minutes", "Timer set for 5 minutes."),
        ("Set a timer for an hour and a half.", "Timer set for 1 hour and 30 minutes."),
        ("timer for 120 seconds", "Timer set for 2 minutes."),
        ("set a ten-minute pasta timer", "Pasta timer set for 10 minutes."),
        ("set an egg timer for six minutes, please", "Egg timer set for 6 minutes."),
        ("定时半小时", "计时器设好了，30分钟。"),
        ("帮我设一个两分钟的倒计时", "计时器设好了，2分钟。"),
        ("wake me up at 7", "Alarm set for 7 AM tomorrow."),
        ("Set an alarm for 6:30 on weekdays.", "Alarm set for 6:30 AM every weekday."),
        ("set a 7 a.m. alarm", "Alarm set for 7 AM tomorrow."),
        ("明天早上七点半叫我起床", "闹钟定在明天早上7点30分。"),
        ("定个每天六点的闹钟", "闹钟定在每天早上6点。"),
        ("Remind me to call my Mum at 5.", "Reminder set for 5 PM today: call your Mum."),
        (
            "in 20 minutes remind me to buy two eggs",
            "Reminder set for 20 minutes from now: buy two eggs.",
        ),
        ("下午三点提醒我吃药", "好的，今天下午3点提醒你吃药。"),
        ("set an alarm for 25:00", "I can't make sense of that time."),
        ("remind me what a verb is", "Very well."),
        ("what's 12 times 12?", "144"),
        ("今天星期几", "星期六"),
    ],
)
@on_fake_clock
async def test_what_was_set_is_said_back(said, reply):
    async with quiet_room() as room:
        assert reply in await room.says(said)


@on_fake_clock
async def test_what_is_missing_is_asked_for():
    async with quiet_room() as room:
        assert await room.says("set a timer", "ten minutes") == "Timer set for 10 minutes."
        assert await room.says("set an alarm", "seven thirty") == "Alarm set for 7:30 AM tomorrow."
        assert "5 PM today: feed the cat" in await room.says("remind me to feed the cat", "at five")
        assert "6 PM today: cook" in await room.says("remind me at 6", "to cook")


@on_fake_clock
async def test_timers_are_told_apart_changed_and_paused():
    async with quiet_room() as room:
        await room.says("set a pizza timer for 10 minutes", "set a timer for 5 minutes")
        assert await room.says("cancel the timer") == "Which one: 5 minute timer or pizza timer?"
        assert await room.says("the five minute one") == "I've cancelled the 5 minute timer."
        assert "14 minutes" in await room.says("add 5 minutes to the piza timer")
        paused = await room.says("pause the timer")
        await room.until(1200)
        assert await room.says("timer status") == paused
        await room.says("resume the timer")
        await room.until(2120)
        assert room.replies[-1] == "Your pizza timer is done."


@pytest.mark.parametrize(
    "said", ["stop", "OK, thanks.", "turn it off", "cancel the timer", "知道了"]
)
@on_fake_clock
async def test_it_rings_until_it_is_stopped(said):
    async with quiet_room() as room:
        await room.says("set a timer for 1 minute")
        await room.until(59)
        assert len(room.replies) == 1
        await room.until(100)
        assert room.replies.count("Your 1 minute timer is done.") >= 4
        await room.says(said)
        count = len(room.replies)
        await room.until(200)
        assert len(room.replies) == count
        assert not room.store.db.table("outbox").count + room.store.db.table("agenda").count


@on_fake_clock
async def test_a_snoozed_alarm_rings_again_and_still_repeats():
    async with quiet_room() as room:
        await room.says("set an alarm for 10:01 am every day")
        await room.until(70)
        assert await room.says("snooze for 2 minutes") == "Snoozed for 2 minutes."
        await room.until(185)
        assert room.replies[-1].startswith("Snoozed")
        await room.until(200)
        assert room.replies[-1] == "This is your alarm."
        await room.says("turn off the alarm")
        assert await room.says("what alarms do I have") == "10:01 AM every day."


@on_fake_clock
async def test_a_ring_that_nobody_stops_is_told_as_missed():
    async with quiet_room() as room:
        await room.says("set a timer for 1 minute")
        await room.until(800)
        assert room.replies[-1] == "You missed your 1 minute timer, at 10:01 AM today."
        assert not room.services.outbox.notices


@on_fake_clock
async def test_a_ring_cuts_into_a_long_reply():
    async with quiet_room() as room:
        room.model.will_say("On and on it went. " * 60)
        await room.says("set a timer for 10 seconds")
        room.conversation.type("tell me a story")
        await room.until(25)
        assert room.replies[-1] == "Your 10 second timer is done."


@on_fake_clock
async def test_an_important_reminder_repeats_until_it_is_acknowledged():
    async with quiet_room() as room:
        await room.says(
            "remind me in 1 minute to feed the cat",
            "remind me in 2 minutes to leave, it's important",
        )
        await room.until(400)
        assert room.replies.count("Reminder: feed the cat.") == 1
        assert sum("Reminder: leave." in reply for reply in room.replies) == 3
        await room.says("got it")
        assert not room.services.outbox.notices


@on_fake_clock
async def test_alarms_and_reminders_are_cancelled_by_time_or_subject():
    async with quiet_room() as room:
        await room.says(
            "wake me at 7", "set an alarm for 8 pm", "remind me at 5 to water my plants"
        )
        assert "Which one" in await room.says("cancel my alarm")
        assert await room.says("the 8 o'clock one") == "Cancelled: 8 PM today."
        assert await room.says("取消七点的闹钟") == "取消了：明天早上7点。"
        assert "Cancelled" in await room.says("cancel the reminder about the plants")
        assert not room.services.agenda.entries


@on_fake_clock
async def test_a_power_cut_loses_nothing_and_what_it_hid_is_told_as_missed(wall):
    async with quiet_room() as room:
        await room.says(
            "set an alarm for 11 am", "set a tea timer for 3 hours", "add milk to the list"
        )
    wall.set(2027, 1, 2, 12, 55)
    async with quiet_room(store=room.store) as room:
        await room.until(now() + 20)
        assert room.replies == ["You missed your alarm, at 11 AM today."]
        assert await room.says("what's on the shopping list") == "The shopping list has milk."
        await room.until(now() + 300)
        assert room.replies[-1] == "Your tea timer is done."


@on_fake_clock
async def test_a_notice_that_was_cut_off_is_not_delivered():
    async with quiet_room() as room:
        await room.says("remind me in 1 minute to take the bread out of the oven")
        await room.until(61.5)
        assert room.all(events.Announcing)
    async with quiet_room(store=room.store) as room:
        await room.until(80)
        assert room.replies == ["Reminder: take the bread out of the oven."]
        assert not room.store.db.table("outbox").count


@pytest.mark.parametrize("wrong", [(1970, 1, 2), (2026, 12, 30), (2036, 2, 7)])
@on_fake_clock
async def test_booting_with_the_wrong_time_loses_no_alarm(wall, wrong):
    async with quiet_room() as room:
        await room.says("set an alarm for 11 am", "set an alarm for 11:05 am every day")
    wall.set(*wrong, 3)
    async with quiet_room(store=room.store) as room:
        await room.until(now() + 30)
        wall.set(2027, 1, 2, 10, 59)
        await room.until(now() + 55)
        before = len(room.replies)
        for wait_s in 15, 300:
            await room.until(now() + wait_s)
            assert room.replies[before:][-1] == "This is your alarm."
            await room.says("stop")


@on_fake_clock
async def test_what_is_set_before_the_clock_is_put_right_keeps_its_meaning(wall):
    wall.set(2026, 12, 30, 3)
    async with quiet_room() as room:
        await room.says("set a timer for 5 minutes", "set an alarm for 11 am")
        wall.set(2027, 1, 2, 10)
        await room.until(295)
        assert len(room.replies) == 2
        await room.until(310)
        assert room.replies[-1] == "Your 5 minute timer is done."
        assert await room.says("stop", "list my alarms") == "11 AM today."


@on_fake_clock
async def test_a_daily_alarm_keeps_its_hour_across_daylight_saving(wall, monkeypatch):
    with monkeypatch.context() as zone:
        zone.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        wall.set(2027, 3, 27, 6, 59)
        async with quiet_room() as room:
            await room.says("wake me at 7 every day")
            await room.until(70)
            assert room.services.agenda.left_s(*room.services.agenda.entries) == 23 * 3600 - 10
    time.tzset()


@on_fake_clock
async def test_a_message_goes_to_its_room_and_waits_for_a_sleeping_one():
    async with quiet_room() as room:
        room.services.know_satellites(lambda: {"bedroom", "office"})
        office, opening = another_room(room, "office")
        async with opening:
            assert await room.says("tell the office that dinner is ready") == "I'll say it now."
            assert "联系不上bedroom" in await room.says("告诉卧室吃饭了")
            await room.until(900)
        assert office.replies == ["Message from kitchen: dinner is ready"]
        bedroom, opening = another_room(room, "bedroom")
        async with opening:
            await room.until(920)
        assert bedroom.replies == ["今天上午10点，来自kitchen的消息：吃饭了"]


@on_fake_clock
async def test_an_alarm_also_rings_on_the_box_and_stops_everywhere():
    async with quiet_room() as room:
        box, opening = another_room(room, "home", is_sound_card=True)
        async with opening as on_the_box:
            await room.says("set a timer for 10 seconds")
            await room.until(20)
            assert box.replies[-1] == room.replies[-1] == "Your 10 second timer is done."
            on_the_box.type("stop")
            await room.until(21)
            assert not room.services.outbox.notices


@on_fake_clock
async def test_lists_are_filled_read_and_emptied():
    async with quiet_room() as room:
        added = await room.says("Add milk, eggs and Earl Grey to my shopping list.")
        assert added == "I've added milk, eggs and Earl Grey to the shopping list."
        await room.says("把苹果加到购物清单", "苹果买好了", "take the eggs off the list")
        assert await room.says("票买好了") == "Very well."
        await room.says("make a list called packing", "add socks and shoes to the packing list")
        assert "milk and Earl Grey" in await room.says("clear the shopping list")
        await room.says("yes")
        assert room.services.lists.items == {
            "shopping": [],
            "to-do": [],
            "packing": ["socks and shoes"],
        }


@on_fake_clock
async def test_forget_that_drops_the_reminder_and_nothing_before_it():
    async with quiet_room() as room:
        await room.says("I like tea", "remind me at 5 to call the clinic", "forget that")
        assert room.stored == [("I like tea", "Very well.")]
        assert "clinic" not in "\n".join(room.store.db.conn.iterdump())


@on_fake_clock
async def test_a_misheard_key_word_is_forgiven():
    async with quiet_room() as room:
        assert "has" in await room.says("set a timer for 5 minutes", "Tiber status")
        assert await room.says("stop the times") == "Very well."
