"""Reading Home Assistant's discovery messages."""

import json
import re
from collections.abc import Iterator
from typing import Any

from roro_box.home.devices import LONGEST_NAME_CHARS, Kind, Label
from roro_box.home.mqtt.abbreviations import spelt_out
from roro_box.home.mqtt.complaints import Malformed
from roro_box.home.mqtt.config import Announcement, Config
from roro_box.home.mqtt.values import as_object, printable

ORIGIN = "roro-box"
KINDS = {kind.value: kind for kind in Kind if kind is not Kind.PERSON}
LONGEST_ID_CHARS = 400
_INHERITED = {
    *("availability", "availability_topic", "availability_template", "availability_mode"),
    *("payload_available", "payload_not_available", "state_topic", "command_topic", "qos"),
    *("device", "origin"),
}
_ZIGBEE_COMMAND = re.compile(r"(.+)/set(?:/([^/]+))?")

Found = Announcement | Malformed


def topic_filters(prefix: str) -> list[str]:
    """By platform: a broker drops what overflows its queue, and most configs are of no use here."""
    levels = "+/config", "+/+/config"
    return [f"{prefix}/{platform}/{rest}" for platform in (*KINDS, "device") for rest in levels]


def announcements(path: str, message: dict[str, Any]) -> Iterator[Found]:
    """`path` is the topic between the prefix and "/config". Raises if all of it is malformed."""
    root = spelt_out(message)
    platform = path.partition("/")[0]
    parts = _components(root, path) if platform == "device" else [(path, {}, root)]
    for place, inherited, component in parts:
        try:
            own = spelt_out(as_object(component, "a component"))
            config = Config(inherited | own)
            if platform == "device":
                config.require("platform")
            kind = KINDS.get(config.text("platform") if platform == "device" else platform)
            if kind and own.keys() != {"platform"} and _is_for_voice(config):
                label = label_of(_id(config, kind, place), kind, config, place.rpartition("/")[2])
                yield Announcement(label, config.values, _questions(config, kind))
        except Malformed as error:
            yield error


def is_migration(message: dict[str, Any]) -> bool:
    return Config(spelt_out(message)).flag("migrate_discovery")


def label_of(id: str, kind: Kind, config: Config, last_resort: str) -> Label:
    device = config.section("device")
    device_class = printable(config.text("device_class"), LONGEST_NAME_CHARS)
    first, second = _spoken(device.text("name")), _spoken(config.text("name"))
    if "name" not in config.values and kind in (Kind.SENSOR, Kind.BINARY_SENSOR):
        # Zigbee2MQTT leaves it to the class to tell a device's sensors apart.
        second = _spoken(device_class)
        second *= second.casefold() not in first.casefold()
    name = second if second.casefold().startswith(first.casefold()) else f"{first} {second}"
    unit = printable(config.text("unit_of_measurement"), LONGEST_NAME_CHARS)
    if kind is Kind.CLIMATE:
        unit = "°F" if config.text("temperature_unit").upper().endswith("F") else "°C"
    return Label(
        id=printable(id, LONGEST_ID_CHARS),
        name=_spoken(name) or _spoken(last_resort) or kind.value,
        kind=kind,
        device_class=device_class or None,
        area=_spoken(device.text("suggested_area")) or None,
        unit=unit or None,
    )


def _spoken(text: str) -> str:
    return printable(text.replace("_", " "), LONGEST_NAME_CHARS)


def _components(root: dict[str, Any], path: str) -> Iterator[tuple[str, dict[str, Any], object]]:
    bundle = Config(root)
    bundle.require("components", "child_devices")
    shared = {key: value for key, value in root.items() if key in _INHERITED}
    for name, component in bundle.section("components").values.items():
        yield f"{path}/{name}", shared, component
    for number, each in enumerate(bundle.items("child_devices")):
        child = Config(spelt_out(as_object(each, "a child device")))
        area = {"suggested_area": bundle.section("device").values.get("suggested_area")}
        described = child.section("device").values or child.values
        device = area | {key: value for key, value in described.items() if key != "components"}
        for name, component in child.section("components").values.items():
            yield f"{path}/{number}/{name}", shared | {"device": device}, component


def _is_for_voice(config: Config) -> bool:
    # "Turn everything on" must not mute a box, or open the Zigbee network to new devices.
    return not (
        config.text("entity_category")
        or not config.flag("enabled_by_default", True)
        or config.section("origin").text("name") == ORIGIN
        or _device_id(config).startswith("zigbee2mqtt_bridge")
    )


def _device_id(config: Config) -> str:
    return next(iter(config.section("device").texts("identifiers")), "")


def _id(config: Config, kind: Kind, place: str) -> str:
    if not (unique_id := config.text("unique_id")):
        return f"mqtt/{place}"
    # ESPHome's unique ids repeat from one device to the next.
    return "/".join(filter(None, ["mqtt", kind, _device_id(config), unique_id]))


def _questions(config: Config, kind: Kind) -> tuple[tuple[str, str], ...]:
    if kind is Kind.SCENE or not _device_id(config).startswith("zigbee2mqtt_"):
        return ()
    asked: dict[str, dict[str, str]] = {}
    for key in "command_topic", "mode_command_topic", "temperature_command_topic":
        for topic in config.topics(key):
            if command := _ZIGBEE_COMMAND.fullmatch(topic):
                asked.setdefault(f"{command[1]}/get", {})[command[2] or "state"] = ""
    return tuple((topic, json.dumps(keys)) for topic, keys in asked.items())
