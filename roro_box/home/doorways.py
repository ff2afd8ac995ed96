"""Tells by a device's name whether it can let someone in. In doubt, it can."""

import re

from roro_box.home.devices import Kind
from roro_box.home.words import meaning_of

DOOR_CLASSES = "garage", "gate", "door"

# These are matched against a name's meaning, so "door" stands for 门 too.
_OPENER = re.compile(
    r"unlock|opener|buzzer|\bstrike\b|latch|intercom|barrier|解 lock|[道车] 闸"
    r"|(?:\bopen|开) (?:\w+ )?(?:door|gate|lock)"
)
_DOOR = r"(?:(?<!\bin)(?<!\bout)door(?! ?bell)|gate\b|(?<![bc])lock)"
# "Door light" and "garage heater" let nobody in, but "light well gate" does.
_HARMLESS = (
    r"\b(?:\w*light|lamp|bulb|led|fan|heater|blind|curtain|shade|awning|window|valve|bell|chime"
    r"|fridge|freezer|charger|pump|dehumidifier|radio|camera)\b"
)
_DOORWAY = re.compile(rf"{_DOOR}(?!.*{_HARMLESS})|^(?!.*{_HARMLESS}).*garage")
# A relay can be set up as a light, but a light called "Front door" is only a light.
_RELAY = re.compile(rf"(?:garage ?door|gate\b|{_DOOR}.* relay)(?!.*{_HARMLESS})")
_JOINT = re.compile(r"\b(?:and|with)\b|[&+,和，、]|并", re.IGNORECASE)


def names_a_door(name: str, kind: Kind) -> bool:
    if kind in (Kind.SENSOR, Kind.BINARY_SENSOR, Kind.PERSON):
        return False
    doorway = _DOORWAY if kind in (Kind.COVER, Kind.SWITCH, Kind.SCENE) else _RELAY
    parts = (" ".join(meaning_of(part)) for part in _JOINT.split(name))
    return any(_OPENER.search(part) or doorway.search(part) for part in parts)
