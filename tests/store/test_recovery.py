import os
import resource
import shutil
import sqlite3
from contextlib import ExitStack, closing, contextmanager
from types import SimpleNamespace

import pytest

from roro_box.errors import RoroError
from roro_box.store import soundness
from roro_box.store.damage import Damage
from roro_box.store.recovery import open_store
from roro_box.store.state import get_state, put_state
from tests.store.folders import Folder, members, scribble, value_in


@pytest.fixture
def box(tmp_path):
    return Folder(tmp_path / "data")


def garble_the_schema(path):
    path.write_bytes(path.read_bytes().replace(b"CREATE TABLE rooms", b"CREATE \xff\xfeBLE rooms"))


HARMS = {
    "a page": scribble,
    "the header": lambda path: path.write_bytes(b"?" * 100 + path.read_bytes()[100:]),
    "the schema": garble_the_schema,
    "cut short": lambda path: os.truncate(path, 20_000),
    "emptied": lambda path: os.truncate(path, 0),
}


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_database_is_set_aside_for_the_newest_good_backup(box, harm):
    box.back_up("oldest")
    box.back_up("good")
    os.truncate(box.back_up("lost"), 500)
    HARMS[harm](box.database)
    damaged = box.database.read_bytes()
    assert box.start().start().value == "good"
    assert [path.read_bytes() for path in box.set_aside()] == [damaged]
    assert "went back to the backup" in Damage.noted_in(box.path).warning()["en"]


def test_a_vanished_database_is_damage_only_if_there_were_backups(box):
    box.write("first").database.unlink()
    assert not Damage.noted_in(box.start().path)
    box.back_up("second")
    box.database.unlink()
    assert box.start().value == "second" and Damage.noted_in(box.path)


async def test_the_log_is_set_aside_with_it(box, tmp_path):
    with open_store(box.start().settings) as store:
        await store.run(lambda db: put_state(db, "late", 1))
        crashed = Folder(shutil.copytree(box.path, tmp_path / "crashed"))
    scribble(crashed.database, "rooms")
    log = soundness.log_of(crashed.database).read_bytes()
    assert log and crashed.start().set_aside("roro.db-wal")[0].read_bytes() == log
    assert "started afresh" in Damage.noted_in(crashed.path).warning()["en"]


def test_a_fresh_start_while_the_stick_is_away_never_prunes_what_is_on_it(tmp_path):
    (stick := tmp_path / "stick").mkdir()
    box = Folder(tmp_path / "data", backup={"folder": stick, "keep": 1})
    precious = box.back_up("ten years")
    scribble(box.database)
    away = stick.rename(tmp_path / "away")
    assert box.start().value is None
    away.rename(stick)
    box.back_up("one day")
    newest = box.back_up("two days")
    assert {*stick.iterdir()} == {precious, newest}


def test_an_old_backup_at_home_does_not_push_out_the_newer_ones_on_the_stick(tmp_path):
    (stick := tmp_path / "stick").mkdir()
    Folder(tmp_path / "data").back_up("first week")
    box = Folder(tmp_path / "data", backup={"folder": stick, "keep": 1})
    precious = box.back_up("ten years")
    scribble(box.database)
    away = stick.rename(tmp_path / "away")
    assert box.start().value == "first week"
    assert "Plug the disk in" in Damage.noted_in(box.path).warning()["en"]
    away.rename(stick)
    box.back_up("one day")
    assert value_in_backup(precious, tmp_path) == "ten years"


def value_in_backup(path, scratch):
    (database := scratch / "unpacked.db").write_bytes(members(path)["roro.db"])
    return value_in(database)


def test_without_room_for_the_backup_it_starts_afresh_and_spares_it(tmp_path, monkeypatch):
    box = Folder(tmp_path / "data", backup={"keep": 1})
    precious = box.back_up("ten years")
    scribble(box.database)
    with monkeypatch.context() as full:
        full.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=5_000_000))
        assert box.start().value is None
    assert "Make room" in Damage.noted_in(box.path).warning()["en"]
    box.back_up("one day")
    assert value_in_backup(precious, tmp_path) == "ten years"


async def test_damage_that_only_a_query_meets_is_mended_at_the_next_start(box):
    box.back_up("good")
    with open_store(box.settings) as store:
        with closing(sqlite3.connect(box.database)) as db, db:
            db.execute("INSERT INTO memory_terms VALUES ('some words', 'more words')")
            db.commit()
            db.execute("DELETE FROM memory_terms_data WHERE id > 10")
        await store.run(lambda db: put_state(db, "late", 1))
        with pytest.raises(sqlite3.DatabaseError):
            await store.read(lambda db: db.execute("SELECT * FROM memory_terms('some')").fetchall())
    assert box.start().value == "good" and box.set_aside("roro.db-wal")[0].stat().st_size
    assert not soundness.is_suspect(box.database)


def test_a_locked_database_is_not_damaged(box, monkeypatch):
    box.back_up("first")
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k, timeout=0))
    with closing(connect(box.database)) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        for action in box.start, box.back_up:
            with pytest.raises(RoroError, match="locked"):
                action()
    assert not box.set_aside()


@contextmanager
def no_room():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


async def test_the_box_starts_on_a_full_disk_and_writes_again_once_there_is_room(box):
    box.write('"first"')
    with ExitStack() as stack:
        with no_room():
            store = stack.enter_context(open_store(box.settings))
            with pytest.raises(sqlite3.OperationalError):
                await store.run(lambda db: put_state(db, "value", "second"))
            assert await store.run(lambda db: get_state(db, "value")) == "first"
        assert store.cannot_write
        await store.run(lambda db: put_state(db, "value", "third"))
        assert await store.read(lambda db: get_state(db, "value")) == "third"
        assert not store.cannot_write and box.back_up() and not box.set_aside()


def test_two_boxes_cannot_share_a_folder(box):
    with open_store(box.settings), pytest.raises(RoroError, match="another Roro Box"):
        box.start()
    box.start()
