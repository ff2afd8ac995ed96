"""Doors, gates and locks, and the PIN that opens them."""

from contextlib import suppress
from itertools import product

import pytest

from roro_box.asker import Asker, Trust
from roro_box.skills.registry import RefusalError, ToolCall
from tests.clock import now, on_fake_clock
from tests.conversation.room import a_room
from tests.skills.test_home import OFF, ON, moved

MAY_OPEN = {"home": {"pin": "4711"}, "devices": {"Front door": {"may_open": True}}}


def everything_stored(room):
    return "\n".join(room.store.db.conn.iterdump()) + str(room.events) + str(room.model.prompts)


@pytest.mark.parametrize(
    ("name", "kind", "said"),
    [
        ("Front door", "lock", "unlock the front door"),
        ("Front door", "lock", "open the front door"),
        ("大门", "lock", "打开大门"),
        ("Garage door", "cover", "open the garage door"),
        ("Garage door", "cover", "set the garage door position to 10%"),
        ("Side gate", "switch", "turn on the side gate"),
        ("Open garage", "scene", "activate open garage"),
        ("Garage door", "light", "turn on the garage door"),
        ("Gate", "valve", "open the gate"),
        ("卷帘门", "cover", "打开卷帘门"),
        ("GarageDoor", "switch", "turn on garage door"),
        ("Unlock and lights", "scene", "activate unlock and lights"),
    ],
)
@on_fake_clock
async def test_no_door_opens_until_the_owner_allows_it(name, kind, said):
    async with a_room(Trust.OWNER, home={"pin": "4711"}) as room:
        door = room.has(name, kind)
        reply = await room.says(said)
        assert "not allowed" in reply or "没有权限" in reply
        await room.says("4711")
        assert not door.changes


@pytest.mark.parametrize("pin", ["4711.", "four seven one one", "forty seven eleven", "四七幺幺"])
@on_fake_clock
async def test_the_spoken_pin_opens_a_door_and_is_never_kept_or_shown(pin):
    async with a_room(**MAY_OPEN) as room:
        door = room.has("Front door", "lock")
        assert "PIN?" in await room.says("unlock the front door")
        room.person.says(pin, at_s=now() + 1)
        await room.until_quiet()
        assert door.changes == [OFF]
        assert pin not in everything_stored(room)


@on_fake_clock
async def test_a_pin_that_comes_early_or_late_is_not_kept_either():
    async with a_room(**MAY_OPEN) as room:
        door = room.has("Front door", "lock")
        await room.says("unlock the front door, the PIN is 4711", "unlock the front door")
        await room.until(now() + 90)
        await room.says("4711")
        assert not door.changes
        assert "4711" not in everything_stored(room)


@on_fake_clock
async def test_wrong_pins_are_limited_even_across_a_restart(wall):
    async with a_room(**MAY_OPEN) as room:
        room.has("Front door", "lock")
        for guess in "1234", "0000", "9999":
            assert await room.says("unlock the front door", guess) == "That's not the PIN."
    async with a_room(store=room.store, **MAY_OPEN) as room:
        door = room.has("Front door", "lock")
        assert "Too many" in await room.says("unlock the front door", "4711")
        await room.until(now() + 300)
        await room.says("unlock the front door", "4711")
        assert door.changes == [OFF]


@on_fake_clock
async def test_a_door_is_never_opened_later_or_in_a_crowd_and_closes_only_after_a_yes(wall):
    async with a_room(home={"pin": "4711"}, devices={"Garage door": {"may_open": True}}) as room:
        door, blind = (
            room.has("Garage door", "cover", "Kitchen"),
            room.has("Blind", "cover", "Kitchen"),
        )
        assert "in person" in await room.says("open the garage door in 5 minutes")
        await room.says("open all the curtains")
        assert (door.changes, blind.changes) == ([], [ON])
        await room.says("close the garage door", "no", "close the garage door", "yes")
        assert door.changes == [OFF]


@on_fake_clock
async def test_a_closed_door_is_not_pulsed_again():
    async with a_room() as room:
        door = room.has("Garage door", "cover", is_on=False)
        assert await room.says("close the garage door") == "Garage door is closed."
        await room.says("yes")
        assert not door.changes


@on_fake_clock
async def test_what_becomes_a_door_while_it_waits_is_not_moved(wall):
    async with a_room() as room:
        room.has("Left blind", "cover", "Kitchen")
        await room.says("open the left blind in 1 minute")
        doors = [room.has("Left blind", "cover", "Kitchen", "garage")]
        await room.until(now() + 90)
        assert "gone or changed" in room.replies[-1]
        room.has("Left awning", "cover")
        room.has("Right awning", "cover")
        assert "Which" in await room.says("open the awning")
        doors.append(room.has("Left awning", "cover", None, "gate"))
        await room.says("the left one")
        assert not any(door.changes for door in doors)


@pytest.mark.parametrize(
    "said",
    [
        ["the code is 4711"],
        ["密码是四七幺幺"],
        ["let me in, four seven double one"],
        ["unlock the shed", "4711"],
        ["unlock the door", "the front one, 4711"],
    ],
)
@on_fake_clock
async def test_a_pin_that_nobody_asked_for_is_not_kept(said):
    async with a_room(**MAY_OPEN) as room:
        doors = room.has("Front door", "lock"), room.has("Back door", "lock")
        await room.says(*said)
        assert not any(door.changes for door in doors)
        assert said[-1] not in everything_stored(room)


@pytest.mark.parametrize(
    "said", ["set the desk lamp to 100%", "what happened in 1969", "这个部门2024年开始的"]
)
@on_fake_clock
async def test_an_ordinary_number_is_no_pin(said):
    async with a_room(**MAY_OPEN) as room:
        room.has("Front door", "lock")
        room.has("Desk lamp", "light")
        await room.says("unlock the front door", said)
        assert said in everything_stored(room)


@pytest.mark.parametrize("by", ["model", "program"])
@on_fake_clock
async def test_no_tool_call_opens_a_door_without_the_pin(by):
    kinds = {"Front door": "lock", "Garage door": "cover", "Gate": "switch", "Gate relay": "light"}
    allowed = {name: {"may_open": True} for name in kinds}
    async with a_room(home={"pin": "4711"}, devices=allowed) as room:
        doors = {name: room.has(name, kind, "Kitchen") for name, kind in kinds.items()}
        registry, dialogue = room.services.registry, await room.services.session("other")
        targets = [{}, {"area": "everywhere"}, {"area": "kitchen"}, *({"name": n} for n in kinds)]
        calls = [("set_position", {"position": 50}), ("set_light", {"brightness": 50})]
        calls += product(["turn_on", "turn_off"], [{}, {"domain": "cover"}, {"domain": "switch"}])
        for (tool, arguments), target in product(calls, targets):
            call = ToolCall(
                Asker(Trust.OWNER, "kitchen"), "en", dialogue, arguments | target, by=by
            )
            with suppress(RefusalError):
                await registry.run(registry.named(tool), call)
        assert not moved(doors)
