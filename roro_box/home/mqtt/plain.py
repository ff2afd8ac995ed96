"""The owner's plain devices, translated into Home Assistant's discovery."""

from typing import Any

from roro_box.home.devices import LONGEST_NAME_CHARS, Kind, Label
from roro_box.home.mqtt.config import Announcement
from roro_box.home.mqtt.values import printable
from roro_box.settings import DeviceSettings

_WORDS = {  # for on and for off: the command's key, the state's key and its usual word
    Kind.COVER: (("open", "open", "open"), ("close", "closed", "closed")),
    Kind.LOCK: (("lock", "locked", "LOCKED"), ("unlock", "unlocked", "UNLOCKED")),
}


def announcement(name: str, kind: Kind, settings: DeviceSettings) -> Announcement:
    config: dict[str, Any] = {
        "command_topic": settings.command_topic,
        "state_topic": settings.state_topic,
        "value_template": settings.value_template,
    }
    for side, payload in enumerate((settings.on, settings.off)):
        if payload is not None and kind in _WORDS:
            command, state, usual = _WORDS[kind][side]
            config |= {f"payload_{command}": payload, f"state_{state}": (payload, usual)}
        elif payload is not None:
            config["payload_off" if side else "payload_on"] = payload
    label = Label(f"plain/{name}", printable(name, LONGEST_NAME_CHARS), kind, unit=settings.unit)
    return Announcement(label, config)
