"""The devices as the household knows them: their names, rooms and floors, and which are doors."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from roro_box.home.devices import Change, Devices, Kind, Label, Outcome, State
from roro_box.home.doorways import DOOR_CLASSES, names_a_door
from roro_box.home.names import Names, Phrase
from roro_box.home.words import ROOM_WORDS, words_of
from roro_box.settings import DeviceSettings, Settings

_UNSET = DeviceSettings()
_COVER_CLASSES = "curtain", "blind", "shade", "shutter", "awning", "window"


@dataclass(frozen=True, eq=False)
class Thing:
    """A device, with what the owner has said of it."""

    label: Label
    wishes: DeviceSettings
    devices: Devices

    @property
    def name(self) -> str:
        return self.label.name

    @property
    def kind(self) -> Kind:
        return self.label.kind

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.wishes.aliases

    @cached_property
    def words(self) -> set[str]:
        return {word for name in self.names for word in Phrase.of(name).meaning}

    @cached_property
    def room(self) -> str | None:
        """Discovery seldom gives one, but a "Kitchen light" says where it is."""
        named = (self.name[w.start : w.end] for w in words_of(self.name) if w.meaning in ROOM_WORDS)
        return self.wishes.room or self.label.area or next(named, None)

    @cached_property
    def device_class(self) -> str | None:
        if self.kind is not Kind.COVER:
            return self.label.device_class
        classes = DOOR_CLASSES if self.is_door else _COVER_CLASSES
        return self.label.device_class or next((c for c in classes if c in self.words), None)

    @cached_property
    def is_door(self) -> bool:
        """Whether moving it can let someone in. A relay or a scene can be a door's opener."""
        if self.kind is Kind.LOCK:
            return True
        if self.wishes.is_door is not None:
            return self.wishes.is_door
        # A roller door often calls itself a shutter.
        if self.kind is Kind.COVER and self.label.device_class not in (None, "shutter"):
            return self.label.device_class in DOOR_CLASSES
        return any(names_a_door(name, self.kind) for name in self.names)

    @property
    def is_thermostat(self) -> bool:
        return self.kind is Kind.CLIMATE and "thermostat" in self.words

    @property
    def state(self) -> State:
        return device.state if (device := self.devices.get(self.label.id)) else State()

    @property
    def is_available(self) -> bool:
        return bool((device := self.devices.get(self.label.id)) and device.is_available)

    async def apply(self, change: Change) -> Outcome:
        device = self.devices.get(self.label.id)
        # It may have become something else, such as a door, since it was chosen.
        is_same = device and device.label == self.label
        return await device.apply(change) if device and is_same else Outcome.OFFLINE


class Plan:
    """The house at one moment."""

    def __init__(self, settings: Settings, devices: Devices, other_rooms: Iterable[str]) -> None:
        wishes = {_key(name): wish for name, wish in settings.devices.items()}
        labels = [device.label for device in devices]
        things = [
            Thing(
                label, wishes.get(_key(label.id)) or wishes.get(_key(label.name), _UNSET), devices
            )
            for label in labels
        ]
        known = {_key(text) for label in labels for text in (label.id, label.name)}
        self.unmatched = [name for name in settings.devices if _key(name) not in known]
        self.things = [thing for thing in things if not thing.wishes.hidden]
        names = [(name, thing) for thing in self.things for name in thing.names]
        if not any("heater" in thing.words for thing in self.things):
            names += [("heating", t) for t in self.things if t.is_thermostat]
        self.names = Names(names, in_part=True)
        aliases = {a: room for room, wish in settings.rooms.items() for a in wish.aliases}
        self._aliased = {Phrase.of(a).meaning: Phrase.of(r).meaning for a, r in aliases.items()}
        rooms = [
            *(thing.room for thing in self.things if thing.room),
            *settings.rooms,
            *other_rooms,
        ]
        spelt = {room.lower(): room for room in reversed(rooms)}
        self.rooms = Names([*((room, room) for room in spelt.values()), *aliases.items()])
        self._floor_of = {
            self._room_key(room): wish.floor for room, wish in settings.rooms.items() if wish.floor
        }
        floors = {wish.floor for wish in settings.rooms.values() if wish.floor}
        self.floors = Names((floor, floor) for floor in sorted(floors))

    def is_one_room(self, first: str | None, second: str | None) -> bool:
        return bool(first and second and self._room_key(first) == self._room_key(second))

    def is_on_floor(self, thing: Thing, floor: str) -> bool:
        own = self._floor_of.get(self._room_key(thing.room or ""))
        return bool(own and Phrase.of(own).meaning == Phrase.of(floor).meaning)

    def _room_key(self, room: str) -> tuple[str, ...]:
        return self._aliased.get(meaning := Phrase.of(room).meaning, meaning)


class House:
    def __init__(self, settings: Settings, devices: Devices) -> None:
        self.devices = devices
        self.satellite_rooms: Callable[[], set[str]] = set
        self._settings = settings
        self._plan: tuple[object, Plan] | None = None

    @property
    def plan(self) -> Plan:
        rooms = self.satellite_rooms() | {self._settings.speaker.room} - {"home"}
        if not self._plan or self._plan[0] != (self.devices.version, rooms):
            plan = Plan(self._settings, self.devices, sorted(rooms))
            self._plan = (self.devices.version, rooms), plan
        return self._plan[1]


def _key(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name).strip().casefold()
