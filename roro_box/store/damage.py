"""The note that a damaged database leaves for the owner. It stays until they dismiss it."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from roro_box.language import Language

DAMAGE_FILE = "damage.json"
SUBJECT = "database"  # among the box's warnings

Obstacle = Literal["disk_away", "no_room"]  # to restoring the newest backup


class Damage(BaseModel):
    at: datetime
    aside: str  # in the data folder
    backup_at: datetime | None  # None: there was no good one
    obstacle: Obstacle | None = None

    @classmethod
    def noted_in(cls, data: Path) -> Damage | None:
        with suppress(OSError, ValidationError):
            return cls.model_validate_json((data / DAMAGE_FILE).read_bytes())
        return None

    def warning(self) -> dict[Language, str]:
        if self.obstacle == "no_room":
            return {
                "en": "Roro's database was damaged and the disk had no room to unpack a backup, so "
                "it has started afresh. Make room, then restore one on the Backups page.",
                "zh": "若若的数据库损坏了，存储空间又不够解开备份，所以从头开始了。"
                "请腾出空间，再到“备份”页恢复。",
            }
        if not self.backup_at:
            return {
                "en": "Roro's database was damaged and no good backup was within reach, so it has "
                "started afresh. If you have a backup, restore it on the Backups page.",
                "zh": "若若的数据库损坏了，又找不到可用的备份，所以从头开始了。"
                "如果你有备份，请在“备份”页恢复。",
            }
        when = f"{self.backup_at.astimezone():%Y-%m-%d %H:%M}"
        if self.obstacle == "disk_away":
            return {
                "en": "Roro's database was damaged and the backup disk gave it no backup, so it "
                f"went back to its own of {when}. Plug the disk in, and restore a newer one on "
                "the Backups page.",
                "zh": f"若若的数据库损坏了，备份盘上又读不到备份，所以恢复到了本机 {when} 的备份。"
                "请插好备份盘，再到“备份”页恢复较新的一份。",
            }
        return {
            "en": f"Roro's database was damaged, so it went back to the backup of {when}. Alarms, "
            "memories and pairings are as they were then. See the Backups page.",
            "zh": f"若若的数据库损坏了，已恢复到 {when} 的备份。"
            "闹钟、记忆和配对都回到了当时的样子。详见“备份”页。",
        }


def dismiss(data: Path) -> None:
    (data / DAMAGE_FILE).unlink(missing_ok=True)
