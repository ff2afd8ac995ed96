import asyncio
import sqlite3
from dataclasses import replace

import pytest

from roro_box import events
from roro_box.asker import Asker, Trust
from roro_box.errors import RoroError
from roro_box.outbox import Kind
from roro_box.skills.notices import message
from roro_box.skills.registry import ToolCall
from tests.agenda.test_agenda import another_room, quiet_room
from tests.clock import on_fake_clock
from tests.fakes import MemoryStore

pytestmark = pytest.mark.usefixtures("wall")


class SmallDisk(MemoryStore):
    is_full = False

    def run(self, work):
        changes, result = self.db.conn.total_changes, asyncio.get_running_loop().create_future()
        try:
            with self.db.atomic():
                value = work(self.db)
                if self.is_full and self.db.conn.total_changes > changes:
                    raise sqlite3.OperationalError("database or disk is full")
            result.set_result(value)
        except sqlite3.OperationalError as error:
            result.set_exception(error)
        return result


@on_fake_clock
async def test_with_a_full_disk_a_timer_rings_stops_and_does_not_come_back():
    async with quiet_room(store=(disk := SmallDisk())) as room:
        await room.says("set a timer for 10 seconds", "wake me at 7")
        disk.is_full = True
        await room.until(20)
        assert room.replies[-1] == "Your 10 second timer is done."
        await room.says("stop")
        assert not room.all(events.Problem)
        await room.says("cancel my alarm")
        assert room.all(events.Problem) and room.services.agenda.entries
        disk.is_full = False
        await room.until(100)
    async with quiet_room(store=disk) as room:
        await room.until(130)
        assert not room.replies and len(room.services.agenda.entries) == 1


@on_fake_clock
async def test_a_damaged_entry_holds_up_no_other():
    store = MemoryStore()
    store.db.execute("INSERT INTO agenda VALUES (90, '{')")
    async with quiet_room(store=store) as room:
        await room.says("set a timer for 10 seconds")
        [timer] = room.services.agenda.entries
        room.services.agenda._hold(replace(timer, id=50, language="xx", due=timer.set_at))
        await room.until(20)
        assert room.replies[-1] == "Your 10 second timer is done."


@on_fake_clock
async def test_while_the_voice_fails_a_reminder_is_kept_and_tried_ever_less_often():
    async with quiet_room() as room:
        await room.says("remind me in 10 seconds to feed the cat")
        room.voice.failure = RoroError("the voice broke")
        await room.until(200)
        assert 3 < len(room.all(events.Announcing)) < 10
        room.voice.failure = None
        await room.until(400)
        assert "feed the cat" in room.replies[-1] and not room.services.outbox.notices


@on_fake_clock
async def test_an_important_reminder_cannot_be_dismissed_where_it_was_not_heard():
    async with quiet_room() as room:
        bedroom, opening = another_room(room, "bedroom")
        async with opening:
            room.services.outbox.post(message(Kind.IMPORTANT, "Take the pills.", "en", "bedroom"))
            await room.until(10)
            assert await room.says("stop the alarm") == "Nothing is ringing."
        assert bedroom.replies and room.services.outbox.notices


@on_fake_clock
async def test_someones_missed_reminder_is_not_told_in_another_room():
    async with quiet_room() as room:
        missed = message(Kind.MISSED, "Buy a ring.", "en", "bedroom")
        room.services.outbox.post(replace(missed, person="Ann", snoozes_as="reminder"))
        bedroom, opening = another_room(room, "bedroom")
        await room.until(10)
        async with opening:
            await room.until(20)
        assert not room.replies and "Buy a ring" in bedroom.replies[0]


@pytest.mark.parametrize("by", ["program", "model"])
@on_fake_clock
async def test_what_a_program_sets_is_heard_and_it_sees_no_other_reminder(by):
    async with quiet_room() as room:
        services = room.services

        async def call(tool, **arguments):
            dialogue = await services.session("mcp/agent")
            made = ToolCall(Asker(Trust.AGENT, ""), "en", dialogue, arguments, by=by)
            return await services.registry.run(services.registry.named(tool), made)

        await room.says("remind me at 5 to buy a ring")
        await call("set_reminder", when="in 10 seconds", text="stir")
        assert "ring" not in await call("list_alarms", sort="reminder")
        assert await call("set_alarm", when="7") == "Alarm set for 7 AM tomorrow."
        assert "Cancelled" in await call("cancel_alarm", sort="alarm", which="7 am")
        await room.until(20)
        assert room.replies[-1] == "Reminder: stir."
        box, opening = another_room(room, "home", is_sound_card=True)
        async with opening:
            await call("start_timer", seconds=5)
            await room.until(30)
        assert box.replies[0] == "Your 5 second timer is done."
