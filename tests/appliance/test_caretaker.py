import shutil
from asyncio import sleep
from datetime import timedelta
from types import SimpleNamespace

import pytest

from roro_box.appliance import address_watch, caretaker
from roro_box.appliance.caretaker import look_after
from roro_box.satellites import Device
from roro_box.store import damage, soundness
from tests.appliance.parts import running, some_parts
from tests.clock import on_fake_clock
from tests.store.folders import Folder, scribble

KITCHEN, STUDY = Device("kitchen", "1"), Device("study", "2")


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "data").write("first")


@pytest.fixture(autouse=True)
def world(monkeypatch):
    world = SimpleNamespace(free=10**10, addresses=["192.0.2.5"])
    monkeypatch.setattr(shutil, "disk_usage", lambda path: world)
    monkeypatch.setattr(address_watch, "lan_addresses", lambda: world.addresses)
    monkeypatch.setattr(caretaker, "FIRST_BACKUP_AFTER_S", 60)
    return world


def said(parts):
    return [notice.text for notice in parts.status.services.outbox.notices.values()]


async def pair(parts, *devices):
    for device in devices:
        await parts.satellites.approve(parts.satellites.keep_waiting(device, "").code)


@on_fake_clock
async def test_a_box_backs_itself_up_and_then_writes_nothing(folder, wall, monkeypatch):
    monkeypatch.setattr(caretaker, "BACKUP_EVERY", timedelta(minutes=5))
    folder.settle()
    await pair(parts := await some_parts(folder), KITCHEN)

    def written():
        files = {p: p.stat().st_mtime_ns for p in folder.path.rglob("*") if p.is_file()}
        return files, parts.store.db.conn.total_changes

    async with running(look_after(parts)):
        await sleep(120)
        before = written()
        await sleep(900)
        assert len(folder.backups.listed()) == 1 and written() == before
        folder.write("second").settle()
        await sleep(420)
    assert len(folder.backups.listed()) == 2 and not parts.status.warnings


@on_fake_clock
async def test_it_leaves_the_backup_to_a_timer_that_has_made_one(folder, wall):
    folder.back_up()
    async with running(look_after(await some_parts(folder.write("second")))):
        await sleep(300)
    assert len(folder.backups.listed()) == 1


@on_fake_clock
async def test_a_missing_stick_is_shown_then_said_and_clears(tmp_path, wall, monkeypatch):
    monkeypatch.setattr(caretaker, "RETRY_BACKUP_S", 60)
    monkeypatch.setattr(caretaker, "BACKUP_EVERY", timedelta(days=1, minutes=-3))
    backup = {"folder": tmp_path / "stick", "stale_after_days": 1}
    parts = await some_parts(Folder(tmp_path / "data").write("first"), backup=backup)
    async with running(look_after(parts)):
        await sleep(130)
        assert parts.status.warnings == {"backup": caretaker.BACKUP_FAILED} and not said(parts)
        await sleep(400)
        assert said(parts) == [caretaker.BACKUP_STALE["en"]]
        backup["folder"].mkdir()
        await sleep(130)
    assert not parts.status.warnings and not said(parts) and any(backup["folder"].iterdir())


@on_fake_clock
async def test_a_filling_disk_is_shown_and_failing_writes_are_said(folder, world):
    parts = await some_parts(folder, language="zh")
    async with running(look_after(parts)):
        for world.free in 150_000_000, 250_000_000:
            await sleep(11)
            assert parts.status.warnings == {"disk": caretaker.NEARLY_FULL} and not said(parts)
        parts.store.cannot_write = True
        await sleep(21)
        assert said(parts) == [caretaker.CANNOT_WRITE["zh"]]
        world.free, parts.store.cannot_write = 10**10, False
        await sleep(11)
    assert not parts.status.warnings


@on_fake_clock
async def test_damage_restarts_the_box_and_is_said_once_but_shown_until_dismissed(folder):
    folder.back_up()
    parts = await some_parts(folder)
    async with running(look_after(parts)):
        soundness.suspect(folder.database)
        await sleep(11)
        assert not parts.restarts and not soundness.is_suspect(folder.database)
        scribble(folder.database)
        soundness.suspect(folder.database)
        await sleep(10)
        assert parts.restarts
    folder.start()
    for _ in range(2):
        async with running(look_after(parts := await some_parts(folder, parts.store))):
            await sleep(1)
        assert "went back" in parts.status.warnings["database"]["en"] and len(said(parts)) == 1
    damage.dismiss(folder.path)
    async with running(look_after(parts)):
        await sleep(1)
    assert not parts.status.warnings


@pytest.mark.parametrize("cure", ["the address", "the satellites"])
@on_fake_clock
async def test_a_new_address_is_a_warning_until_one_is_back(folder, world, wall, cure):
    await pair(parts := await some_parts(folder), KITCHEN, STUDY)
    async with running(look_after(parts)):
        await sleep(1)
        for world.addresses in [], ["192.0.2.5", "192.0.2.9"]:
            await sleep(200)
        world.addresses = ["192.0.2.9"]
        await sleep(60)
        assert not parts.status.warnings
    async with running(look_after(parts := await some_parts(folder, parts.store))):
        await sleep(140)
        parts.satellites.note_seen(KITCHEN, "192.0.2.9")
        await sleep(11)
        assert "from 192.0.2.5 to 192.0.2.9" in parts.status.warnings["address"]["en"]
        assert len(said(parts)) == 1
        if cure == "the address":
            world.addresses = ["192.0.2.5"]
        else:
            parts.satellites.note_seen(STUDY, "192.0.2.9")
        await sleep(200)
    assert not parts.status.warnings and not said(parts)


@pytest.mark.parametrize(("used", "is_stranded"), [("192.0.2.5", True), ("192.0.2.9", False)])
@on_fake_clock
async def test_losing_one_of_two_addresses_matters_if_it_was_used(
    folder, world, wall, used, is_stranded
):
    world.addresses = ["192.0.2.5", "192.0.2.9"]
    await pair(parts := await some_parts(folder), KITCHEN)
    parts.satellites.note_seen(KITCHEN, used)
    async with running(look_after(parts)):
        await sleep(1)
    world.addresses = ["192.0.2.9"]
    wall.set(1990, 1, 1)  # as after a power cut, on a board without a battery
    async with running(look_after(parts := await some_parts(folder, parts.store))):
        await sleep(200)
    assert ("address" in parts.status.warnings) == is_stranded


@on_fake_clock
async def test_without_satellites_the_address_may_change(folder, world):
    async with running(look_after(parts := await some_parts(folder))):
        await sleep(1)
        world.addresses = ["192.0.2.9"]
        await sleep(200)
    assert not parts.status.warnings
