import pytest

from tests.agenda.test_agenda import quiet_room
from tests.clock import on_fake_clock

pytestmark = pytest.mark.usefixtures("wall")

BOTH_SEVENS = "wake me at 7|set an alarm for 7 pm"


@pytest.mark.parametrize(
    ("said", "reply"),
    [
        (f"{BOTH_SEVENS}|cancel my 7 o'clock alarm", "Which one"),
        (f"{BOTH_SEVENS}|cancel my alarm|the 7 one", "Which one"),
        (f"{BOTH_SEVENS}|cancel my alarm|the second one", "Cancelled: 7 AM"),
        ("wake me at 7|cancel my 19:00 alarm", "none like that"),
        ("wake me at 7 on Monday|cancel Tuesday's 7 am alarm", "none like that"),
        ("明天七点叫我|取消明天晚上的闹钟", "没找到"),
        ("wake me at 7|wake me at 7|cancel my alarm", "Cancelled"),
        ("remind me at 5 to call mum|cancel the reminder to call dad at 5", "none like that"),
        ("wake me at 7 every day|turn off the alarm|no|list my alarms", "7 AM every day"),
        ("wake me at 7 every day|turn off the alarm|yes", "Cancelled"),
        ("wake me at 7 every weekday|move my alarm to 6:30", "6:30 AM every weekday"),
        ("set an alarm for 7 pm|change my alarm to 8", "8 PM today"),
        ("明天七点叫我|把闹钟调到八点|取消闹钟", "取消了：明天早上8点"),
        ("remind me at 6 to say thank you to Gran", ": say thank you to Gran"),
        ("记得明天中午提醒我去银行", "提醒你去银行"),
        ("帮我定个五分钟的闹钟", "5分钟后"),
        ("Sundays remind me of my grandmother", "Very well."),
        ("off the record|remind me at 5 to buy a ring", "I have to store that"),
    ],
)
@on_fake_clock
async def test_only_what_was_meant_is_changed(said, reply):
    async with quiet_room() as room:
        assert reply in await room.says(*said.split("|"))


@on_fake_clock
async def test_a_skipped_morning_stays_skipped_when_the_clock_is_put_right(wall):
    async with quiet_room() as room:
        skipped = await room.says("wake me at 7 every day", "cancel tomorrow's alarm")
        assert skipped == "I'll skip 7 AM tomorrow. The next is 7 AM on Monday."
        wall.set(2027, 1, 2, 10, 5)
        await room.until(20)
        assert [entry.due.day for entry in room.services.agenda.entries] == [4]
