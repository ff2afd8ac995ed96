"""One list of devices, whichever way they are reached."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Literal

CONFIRM_WITHIN_S = 3.0
MOST_DEVICES = 5000
LONGEST_NAME_CHARS = 80


class Kind(StrEnum):
    """The values are Home Assistant's domains, which the command sentences use."""

    LIGHT = "light"
    SWITCH = "switch"
    COVER = "cover"
    VALVE = "valve"
    CLIMATE = "climate"
    FAN = "fan"
    LOCK = "lock"
    SENSOR = "sensor"
    BINARY_SENSOR = "binary_sensor"
    SCENE = "scene"
    PERSON = "person"


@dataclass(frozen=True)
class Change:
    """What is left out stays as it is. Setting a light or a fan also turns it on."""

    is_on: bool | None = None  # as in State
    brightness: int | None = None  # percent
    kelvin: int | None = None
    colour: tuple[int, int, int] | None = None
    position: int | None = None  # percent open
    speed: int | None = None  # percent
    temperature: float | None = None  # in the device's unit
    mode: str | None = None  # of a thermostat, such as "cool"
    stops: bool = False  # a cover that is moving


@dataclass(frozen=True)
class State:
    """None is unknown."""

    is_on: bool | None = None  # a cover or valve is open, a lock is locked, a person is at home
    moving: Literal["opening", "closing"] | None = None
    is_jammed: bool = False
    brightness: int | None = None
    position: int | None = None
    speed: int | None = None
    temperature: float | None = None  # a thermostat's target
    mode: str | None = None
    reading: str | None = None  # a sensor's value, or the temperature that a thermostat measures


class Outcome(Enum):
    CONFIRMED = auto()  # it reports the state that was asked for
    MOVING = auto()  # it reports that it is on its way there
    SENT = auto()  # it has no way to confirm
    UNANSWERED = auto()
    OFFLINE = auto()  # nothing was sent
    JAMMED = auto()
    UNSUPPORTED = auto()  # nothing was sent
    OUT_OF_RANGE = auto()  # nothing was sent


@dataclass(frozen=True)
class Label:
    """What a device says that it is. All of it is text from the network."""

    id: str
    name: str
    kind: Kind
    device_class: str | None = None
    area: str | None = None
    unit: str | None = None


class Device:
    def __init__(self, label: Label) -> None:
        self.label = label

    @property
    def state(self) -> State:
        raise NotImplementedError

    @property
    def is_available(self) -> bool:
        raise NotImplementedError

    async def apply(self, change: Change) -> Outcome:
        """Sends before it first waits, returns within CONFIRM_WITHIN_S, and never raises."""
        return Outcome.UNSUPPORTED


class Devices:
    def __init__(self) -> None:
        self.version = 0  # changes whenever a label does
        self._devices: dict[str, Device] = {}

    def __iter__(self) -> Iterator[Device]:
        return iter(self._devices.values())

    def __len__(self) -> int:
        return len(self._devices)

    def get(self, id: str) -> Device | None:
        return self._devices.get(id)

    def put(self, device: Device) -> bool:
        """Adds it, or replaces the one with its id. False if the list is full."""
        known = self._devices.get(device.label.id)
        if not known and len(self._devices) >= MOST_DEVICES:
            return False
        self.version += not known or known.label != device.label
        self._devices[device.label.id] = device
        return True

    def remove(self, id: str) -> None:
        self.version += self._devices.pop(id, None) is not None
