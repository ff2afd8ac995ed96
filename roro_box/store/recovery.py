"""Opening the data folder: locking it, finishing a restore, and replacing a damaged database."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from roro_box import clock
from roro_box.errors import RoroError
from roro_box.settings import Settings
from roro_box.store import archive, restoring, soundness
from roro_box.store.archive import CHARACTERS, BadBackupError
from roro_box.store.backups import Backup, Backups
from roro_box.store.damage import DAMAGE_FILE, Damage, Obstacle
from roro_box.store.database import Store
from roro_box.store.files import locked, write_whole
from roro_box.store.soundness import DATABASE, DamagedError, is_blank

log = logging.getLogger(__name__)


@contextmanager
def open_store(settings: Settings) -> Iterator[Store]:
    with locked(settings.data_dir, may_wait=False) as is_ours:
        if not is_ours:
            raise RoroError(
                f"another Roro Box is using {settings.data_dir}; stop it, "
                "or give this one its own --data-dir"
            )
        restoring.finish(settings)
        with closing(_sound_store(settings)) as store:
            soundness.acquit(store.path)
            yield store


def _sound_store(settings: Settings) -> Store:
    path, backups = settings.data_dir / DATABASE, Backups(settings)
    if is_blank(path) and (backups.were_made() or not is_blank(soundness.log_of(path))):
        log.error("the database %s is empty, or has gone", path)
    else:
        try:
            return Store(path)
        except DamagedError:
            log.error("the database %s is damaged", path)
    with backups.one_at_a_time():
        _stage_a_replacement(settings.data_dir, backups)
        restoring.put_in_place(settings.data_dir)
    return Store(path)


def _stage_a_replacement(data: Path, backups: Backups) -> None:
    """The settings and characters stay, since nothing is wrong with them."""

    def note(
        folder: Path, plan: restoring.Plan, backup_at: datetime | None, obstacle: Obstacle | None
    ) -> None:
        aside = f"{restoring.ASIDE}/{plan.aside}"
        damage = Damage(at=clock.now(), aside=aside, backup_at=backup_at, obstacle=obstacle)
        write_whole(folder / DAMAGE_FILE, damage.model_dump_json(), 0o600)
        log.error("%s", damage.warning()["en"])

    obstacle: Obstacle | None = None
    for backup in backups.to_fall_back_on():
        if backup.path.parent != backups.folder and not obstacle:
            obstacle = "disk_away"
            backups.spare_those_so_far()
        try:
            with restoring.staging(data) as (folder, plan):
                note(folder, plan, _unpack(backup, folder), obstacle)
            return
        except BadBackupError as error:
            log.error("%s: %s", backup.path, error)
        except RoroError as error:  # a box that starts empty can at least say so
            log.error("%s", error)
            obstacle = "no_room"
            break
    backups.spare_those_so_far()
    with restoring.staging(data) as (folder, plan):
        Store(folder / DATABASE).close()
        note(folder, plan, None, obstacle)


def _unpack(backup: Backup, folder: Path) -> datetime:
    try:
        file = backup.path.open("rb")
    except OSError as error:
        raise BadBackupError(str(error.strerror)) from None
    with file:
        made_at = archive.unpack(file, folder).made_at
    if (folder / CHARACTERS).exists():
        shutil.rmtree(folder / CHARACTERS)
    return made_at
