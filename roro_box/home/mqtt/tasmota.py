"""Tasmota's own discovery, translated into Home Assistant's."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from roro_box.home.devices import Kind
from roro_box.home.mqtt.complaints import Malformed
from roro_box.home.mqtt.config import Announcement, Config
from roro_box.home.mqtt.discovery import Found, label_of
from roro_box.home.mqtt.values import as_topic

PREFIX = "tasmota/discovery"
TOPIC_FILTERS = [f"{PREFIX}/+/config", f"{PREFIX}/+/sensors"]
_RELAY, _LIGHT, _SHUTTER = "1", "2", "3"
_WITH_WHITES, _WITH_COLOUR = (2, 5), (3, 4, 5)
_MEASURES = {  # Tasmota's name: class and unit
    "Temperature": ("temperature", "°C"),
    "Humidity": ("humidity", "%"),
    "Pressure": ("pressure", "hPa"),
    "Illuminance": ("illuminance", "lx"),
    "CarbonDioxide": ("carbon_dioxide", "ppm"),
    "PM2.5": ("pm25", "µg/m³"),
    "PM10": ("pm10", "µg/m³"),
    "Moisture": ("moisture", "%"),
    "Distance": ("distance", "cm"),
    "Power": ("power", "W"),
    "Voltage": ("voltage", "V"),
    "Current": ("current", "A"),
    "Today": ("energy", "kWh"),
    "Total": ("energy", "kWh"),
}
# The answer to "STATUS 10" wraps what tele/SENSOR and stat/RESULT give bare.
_SENSED = "value_json.get('StatusSNS', value_json)"


def announcements(mac: str, config: dict[str, Any], sensors: dict[str, Any]) -> Iterator[Found]:
    device = _Device(mac, Config(config))
    yield from device.outputs()
    try:
        yield from device.sensors(Config(sensors).section("sn"))
    except Malformed as error:
        yield error


def _pick(expression: str) -> str:
    return "{{ " + expression + " }}"


class _Device:
    def __init__(self, mac: str, config: Config) -> None:
        config.require("t")
        self._mac, self._config, self._options = mac, config, config.section("so")
        prefixes, self._words = config.texts("tp"), config.texts("state", "OFF", "ON")
        if len(prefixes) < 3 or len(self._words) < 2:
            raise Malformed("tp needs three prefixes, and state two words")
        pattern = config.text("ft", "%prefix%/%topic%/")
        if pattern.count("%") > 16:
            raise Malformed("ft has too many placeholders")
        for mark, value in ("topic", config.text("t")), ("hostname", config.text("hn")):
            pattern = as_topic(pattern.replace(f"%{mark}%", value), "ft")
        pattern = pattern.replace("%id%", config.text("mac", mac)[-6:]).removesuffix("/")
        self._command, self._stat, self._tele = (
            as_topic(pattern.replace("%prefix%", prefix), "ft") for prefix in prefixes[:3]
        )

    def outputs(self) -> Iterator[Announcement]:
        relays = self._config.texts("rl")
        for number, relay in enumerate(relays, 1):
            if relay in (_RELAY, _LIGHT):
                is_light = relay == _LIGHT or self._options.flag("30")
                config = self._relay(number)
                if relay == _LIGHT and _LIGHT not in relays[: number - 1]:
                    config |= self._lamp()
                kind = Kind.LIGHT if is_light else Kind.SWITCH
                yield self._output(kind, f"power{number}", number, config, ("STATE", ""))
        motors = [number for number, relay in enumerate(relays, 1) if relay == _SHUTTER]
        for shutter, number in enumerate(motors[::2], 1):  # each takes two relays
            config = self._shutter(shutter)
            yield self._output(Kind.COVER, f"shutter{shutter}", number, config, ("STATUS", "10"))

    def sensors(self, readings: Config) -> Iterator[Announcement]:
        found = [
            (chip, measure)
            for chip, values in readings.values.items()
            if isinstance(values, dict)
            for measure in values
            if measure in _MEASURES and not isinstance(values[measure], list | dict)
        ]
        uses = Counter(measure for _, measure in found)
        for chip, measure in found:
            device_class, unit = _MEASURES[measure]
            if measure == "Temperature":
                unit = "°" + readings.text("TempUnit", "C")
            elif measure == "Pressure":
                unit = readings.text("PressureUnit", unit)
            name = f"energy {measure.lower()}" if device_class == "energy" else device_class
            config = {
                "name": f"{chip} {name}" if uses[measure] > 1 else name,
                "device": {"name": self._config.text("dn")},
                "device_class": device_class,
                "unit_of_measurement": unit,
                "state_topic": (f"{self._tele}/SENSOR", f"{self._stat}/STATUS10"),
                "value_template": _pick(f"{_SENSED}[{json.dumps(chip)}]['{measure}']"),
            }
            yield self._announce(Kind.SENSOR, f"{chip}/{measure}", config, ("STATUS", "10"))

    def _reports(self, *commands: str) -> tuple[str, ...]:
        """With SetOption4, an answer comes on a topic named after its command or first key."""
        answers = ("RESULT", *commands) if self._options.flag("4") else ("RESULT",)
        return *(f"{self._stat}/{answer}" for answer in answers), f"{self._tele}/STATE"

    def _relay(self, number: int) -> dict[str, Any]:
        key = f"value_json.POWER{number}"
        template = _pick(f"{key} | default(value_json.POWER)" if number == 1 else key)
        return {
            "command_topic": f"{self._command}/Power{number}",
            "payload_off": self._words[0],
            "payload_on": self._words[1],
            "state_topic": self._reports("STATE", "POWER", f"POWER{number}", "DIMMER"),
            "value_template": template,
        }

    def _lamp(self) -> dict[str, Any]:
        channels = self._config.number("lt_st", 0)
        reports = self._reports("STATE", "DIMMER", "CT", "COLOR")
        config: dict[str, Any] = {}
        if channels:
            config |= {
                "brightness_command_topic": f"{self._command}/Dimmer",
                "brightness_scale": 100,
                "brightness_state_topic": reports,
                "brightness_value_template": _pick("value_json.Dimmer"),
            }
        if channels in _WITH_WHITES:
            is_narrow = self._options.flag("82")
            config |= {
                "color_temp_command_topic": f"{self._command}/CT",
                "color_temp_state_topic": reports,
                "color_temp_value_template": _pick("value_json.CT"),
                "min_mireds": 200 if is_narrow else 153,
                "max_mireds": 380 if is_narrow else 500,
            }
        if channels in _WITH_COLOUR:
            config |= {
                "rgb_command_topic": f"{self._command}/Color2",  # this one keeps the brightness
                "hs_state_topic": reports,
                "hs_value_template": _pick("value_json.HSBColor.split(',')[:2] | join(',')"),
            }
        return config

    def _shutter(self, number: int) -> dict[str, Any]:
        command = f"{self._command}/ShutterPosition{number}"
        reports = (
            *self._reports(f"SHUTTER{number}", "SHUTTER"),
            f"{self._tele}/SENSOR",
            f"{self._stat}/STATUS10",
        )
        options = self._config.texts("sho")[number - 1 : number]
        is_inverted = any(option.endswith(tuple("13579")) for option in options)  # the lowest bit
        return {
            "device_class": "shutter",
            "command_topic": command,
            "set_position_topic": command,
            "state_topic": reports,
            "value_template": _pick(f"{_SENSED}.Shutter{number}.Direction"),
            "state_opening": "1",
            "state_closing": "-1",
            "state_stopped": "0",
            "position_topic": reports,
            "position_template": _pick(f"{_SENSED}.Shutter{number}.Position"),
            "position_open": 0 if is_inverted else 100,
            "position_closed": 100 if is_inverted else 0,
        }

    def _output(
        self, kind: Kind, key: str, relay: int, config: dict[str, Any], question: tuple[str, str]
    ) -> Announcement:
        given = next(iter(self._config.items("fn")[relay - 1 : relay]), None)
        device = self._config.text("dn")
        name = given or (f"{device} {relay}" if relay > 1 else device)
        return self._announce(kind, key, config | {"name": name}, question)

    def _announce(
        self, kind: Kind, key: str, config: dict[str, Any], question: tuple[str, str]
    ) -> Announcement:
        config = config | {
            "availability_topic": f"{self._tele}/LWT",
            "payload_available": self._config.text("onln", "Online"),
            "payload_not_available": self._config.text("ofln", "Offline"),
        }
        label = label_of(f"tasmota/{self._mac}/{key}", kind, Config(config), self._config.text("t"))
        return Announcement(label, config, ((f"{self._command}/{question[0]}", question[1]),))
