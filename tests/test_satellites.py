import asyncio
from contextlib import closing
from datetime import timedelta

import pytest

from roro_box import clock
from roro_box.errors import RoroError
from roro_box.satellites import MOST_PENDING, PENDING_S, Device, Satellites
from roro_box.store.agent_tokens import AgentTokens
from roro_box.store.database import Store
from tests.clock import on_fake_clock
from tests.fakes import MemoryStore

OWL, CAT = Device("aa:01", "owl's secret", "bread", "2.4.2"), Device("aa:02", "cat's secret")


async def pair(satellites, device, **choices):
    return await satellites.approve(satellites.keep_waiting(device, "here").code, **choices)


async def test_pairings_and_tokens_survive_a_restart(tmp_path):
    with closing(Store(tmp_path / "roro.db")) as store:
        before, tokens = Satellites(store), AgentTokens(store)
        await pair(before, OWL, name="Owl")
        await pair(before, CAT)
        await before.revoke(CAT.id)
        kept, revoked = await tokens.add("laptop"), await tokens.add("phone")
        await tokens.revoke("phone")
    with closing(Store(tmp_path / "roro.db")) as store:
        after, tokens = Satellites(store), AgentTokens(store)
        await asyncio.gather(after.open(), tokens.open())
    assert after.paired == before.paired and after.token_of(CAT) is None
    assert after.admit(OWL, before.token_of(OWL)).name == "Owl"
    assert (tokens.holder_of(kept), tokens.holder_of(revoked)) == ("laptop", None)


async def test_the_room_follows_the_name_until_one_is_chosen():
    satellites = Satellites(MemoryStore())
    assert (await pair(satellites, OWL)).room == OWL.id
    assert (await satellites.change(OWL.id, name=" Living  Room ")).room == "living room"
    await satellites.change(OWL.id, room="厨房")
    await satellites.change(OWL.id, name="Owl")
    assert satellites.rooms() == {"厨房"}


@pytest.mark.parametrize("name", ["OWL", OWL.id, "", "..", "x" * 65])
async def test_a_bad_name_does_not_use_up_the_code(name):
    satellites = Satellites(MemoryStore())
    await pair(satellites, OWL, name="Owl")
    code = satellites.keep_waiting(CAT, "here").code
    with pytest.raises(RoroError, match="name"):
        await satellites.approve(code, name)
    assert (await satellites.approve(code, "Cat")).id == CAT.id


@on_fake_clock
async def test_a_full_queue_keeps_its_codes_and_drops_only_those_that_stop_asking():
    satellites = Satellites(MemoryStore())
    code = satellites.keep_waiting(OWL, "here").code
    for number in range(1, MOST_PENDING):
        satellites.keep_waiting(Device(OWL.id, str(number)), f"host {number}")
    assert len({pending.code for pending in satellites.pending}) == MOST_PENDING
    with pytest.raises(RoroError, match="too many"):
        satellites.keep_waiting(CAT, "there")
    await asyncio.sleep(PENDING_S - 1)
    satellites.keep_waiting(OWL, "here")
    await asyncio.sleep(2)
    assert [pending.code for pending in satellites.pending] == [code]


async def test_sightings_reach_the_disk_once_an_hour(calendar):
    satellites = Satellites(store := MemoryStore())
    await pair(satellites, OWL)
    writes = store.db.conn.total_changes
    for _ in range(90):
        calendar.now += timedelta(minutes=1)
        satellites.note_seen(Device(OWL.id, OWL.client_id, firmware="2.5"), "192.0.2.5")
    assert satellites.paired[0].last_seen == clock.stamp(calendar.now)
    assert store.db.conn.total_changes == writes + 1
    await satellites.open()
    assert (satellites.paired[0].board, satellites.paired[0].firmware) == ("bread", "2.5")
