"""Keeps the list of devices in step with what is announced on the broker."""

import asyncio
from collections.abc import Iterable, Iterator

from roro_box.home.devices import MOST_DEVICES, Devices, Kind
from roro_box.home.mqtt import covers, discovery, lights, plain, platforms, tasmota
from roro_box.home.mqtt.broker import Broker, Pacer
from roro_box.home.mqtt.complaints import Malformed, complain
from roro_box.home.mqtt.config import Announcement, Config
from roro_box.home.mqtt.entity import Entity
from roro_box.home.mqtt.values import json_object
from roro_box.settings import Settings

LONGEST_CONFIG_BYTES = 128_000
LONGEST_TASMOTA_BYTES = 8_000  # these are kept, since each half is read with the other
QUESTION_GAP_S = 0.05  # a Zigbee network carries a few dozen messages a second
_PLATFORMS: dict[Kind, type[Entity]] = {
    Kind.SWITCH: platforms.Switch,
    Kind.FAN: platforms.Fan,
    Kind.LOCK: platforms.Lock,
    Kind.CLIMATE: platforms.Climate,
    Kind.SENSOR: platforms.Sensor,
    Kind.BINARY_SENSOR: platforms.BinarySensor,
    Kind.SCENE: platforms.Scene,
    Kind.COVER: covers.Cover,
    Kind.VALVE: covers.Valve,
}
_LIGHTS: dict[str, type[Entity]] = {
    "default": lights.BasicLight,
    "basic": lights.BasicLight,
    "json": lights.JsonLight,
    "template": lights.TemplateLight,
}


class Catalogue:
    def __init__(self, settings: Settings, devices: Devices, broker: Broker) -> None:
        self._prefix = settings.mqtt.discovery_prefix
        self._devices, self._broker = devices, broker
        self._entities: dict[str, Entity] = {}
        self._fingerprints: dict[str, int] = {}
        self._source_of: dict[str, str] = {}  # the last topic to announce an id owns it
        self._ids_from: dict[str, set[str]] = {}
        self._skipped: dict[str, int] = {}
        self._tasmota: dict[str, bytes] = {}
        self._to_ask: dict[str, None] = {}
        self._has_questions = asyncio.Event()
        self.topic_filters = discovery.topic_filters(self._prefix) + tasmota.TOPIC_FILTERS
        for name, device in settings.devices.items():
            if device.kind:
                self._admit(f"devices.{name}", plain.announcement(name, Kind(device.kind), device))

    def __len__(self) -> int:
        return len(self._entities)

    @property
    def skipped_count(self) -> int:
        return sum(self._skipped.values())

    async def hear(self, topic: str, payload: bytes) -> None:
        """Ignores a topic that is not for discovery."""
        stem, _, ending = topic.rpartition("/")
        try:
            if stem.rpartition("/")[0] == tasmota.PREFIX and ending in ("config", "sensors"):
                self._keep_tasmota(topic, payload)
                await self._replace(stem, self._read_tasmota(stem))
            elif stem.startswith(f"{self._prefix}/") and ending == "config":
                path = stem.removeprefix(f"{self._prefix}/")
                message = _parsed(payload, LONGEST_CONFIG_BYTES) if payload else None
                if message is None:
                    await self._replace(topic, [])
                elif not discovery.is_migration(message):  # the new topic will take its ids over
                    await self._replace(topic, discovery.announcements(path, message))
        except Malformed as error:
            await self._replace(topic, [error])

    def ask_everyone(self) -> None:
        for entity in self._entities.values():
            self._ask(entity)

    async def keep_asking(self) -> None:
        """Zigbee2MQTT and Tasmota retain no state unless they are told to."""
        while True:
            await self._has_questions.wait()
            await self._broker.is_settled.wait()
            self._has_questions.clear()
            ids, self._to_ask = self._to_ask, {}
            asked = set()
            for id in ids:
                entity = self._entities.get(id)
                if not entity or entity.is_up_to_date or not entity.is_available:
                    continue
                for question in entity.questions:
                    if question not in asked:
                        asked.add(question)
                        self._broker.send(*question)
                        await asyncio.sleep(QUESTION_GAP_S)

    def _ask(self, entity: Entity) -> None:
        if entity.questions:
            entity.is_up_to_date = False
            self._to_ask[entity.label.id] = None
            self._has_questions.set()

    def _keep_tasmota(self, topic: str, payload: bytes) -> None:
        self._tasmota.pop(topic, None)
        if payload and len(self._tasmota) < MOST_DEVICES:
            self._tasmota[topic] = payload[: LONGEST_TASMOTA_BYTES + 1]

    def _read_tasmota(self, stem: str) -> Iterator[discovery.Found]:
        if not (config := self._tasmota.get(f"{stem}/config")):
            return
        sensors = {}
        try:
            sensors = _parsed(self._tasmota.get(f"{stem}/sensors", b"{}"), LONGEST_TASMOTA_BYTES)
        except Malformed as error:
            yield error
        mac = stem.rpartition("/")[2]
        yield from tasmota.announcements(mac, _parsed(config, LONGEST_TASMOTA_BYTES), sensors)

    async def _replace(self, source: str, found: Iterable[discovery.Found]) -> None:
        self._skipped.pop(source, None)
        kept, pacer = set(), Pacer()
        try:
            for each in found:
                if isinstance(each, Malformed):
                    self._skip(source, each)
                elif self._admit(source, each):
                    kept.add(each.label.id)
                await pacer.breathe()
        except Exception as error:
            self._skip(source, error)
        for id in self._ids_from.get(source, set()) - kept:
            self._disown(id)
            self._entities.pop(id).disconnect()
            del self._fingerprints[id]
            self._to_ask.pop(id, None)
            self._devices.remove(id)

    def _admit(self, source: str, announcement: Announcement) -> bool:
        id = announcement.label.id
        try:
            fingerprint = hash(repr(announcement))
            if fingerprint != self._fingerprints.get(id):
                self._put(_platform_of(announcement)(announcement, self._broker, self._ask))
        except Exception as error:  # whatever a config holds, it costs only its own entity
            self._skip(source, error)
            return False
        self._fingerprints[id] = fingerprint
        self._disown(id)
        self._source_of[id] = source
        self._ids_from.setdefault(source, set()).add(id)
        return True

    def _put(self, entity: Entity) -> None:
        if not self._devices.put(entity):
            raise Malformed(f"there are already {MOST_DEVICES} devices")
        entity.connect()  # before the old one leaves, so that what its topics said is kept
        if old := self._entities.get(entity.label.id):
            old.disconnect()
        self._entities[entity.label.id] = entity
        self._ask(entity)

    def _disown(self, id: str) -> None:
        if source := self._source_of.pop(id, None):
            self._ids_from[source].remove(id)
            if not self._ids_from[source]:
                del self._ids_from[source]

    def _skip(self, source: str, error: Exception) -> None:
        complain(source, error)
        if source in self._skipped or len(self._skipped) < MOST_DEVICES:
            self._skipped[source] = self._skipped.get(source, 0) + 1


def _parsed(payload: bytes, longest_bytes: int) -> dict[str, object]:
    if len(payload) > longest_bytes:
        raise Malformed(f"it is over {longest_bytes} bytes")
    return json_object(payload)


def _platform_of(announcement: Announcement) -> type[Entity]:
    if announcement.label.kind is not Kind.LIGHT:
        return _PLATFORMS[announcement.label.kind]
    if schema := _LIGHTS.get(Config(announcement.config).text("schema", "default").lower()):
        return schema
    raise Malformed("its schema is not default, json or template")
