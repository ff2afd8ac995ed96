"""Lights, in the three schemas of Home Assistant's discovery."""

import json
from contextlib import suppress
from functools import partial
from typing import Any

from roro_box.home.devices import Change, Outcome
from roro_box.home.mqtt import colours
from roro_box.home.mqtt.config import Config
from roro_box.home.mqtt.entity import (
    Command,
    Entity,
    Parser,
    Plan,
    Refused,
    Values,
    by_word,
    command,
)
from roro_box.home.mqtt.platforms import Switch
from roro_box.home.mqtt.values import as_number, json_object, percent

MIRED_KELVINS = 1_000_000
SAME_WHITE_WITHIN_MIREDS = 4
_CHANNELS = {"rgb": ("red", "green", "blue"), "hs": ("hue", "sat"), "xy": ("x", "y")}

Messages = list[tuple[str, str]]


class _Light(Entity):
    """A schema says which settings it has, and how to write them."""

    accepts = frozenset({"is_on", "brightness", "kelvin", "colour"})

    def write_off(self) -> Messages:
        raise NotImplementedError

    def write_on(self, settings: Values) -> Messages:
        """Any of brightness and color_temp, in the lamp's units, and colour."""
        raise NotImplementedError

    def configure_scales(self, config: Config) -> None:
        self._brightest = config.number("brightness_scale", 255, least=1)
        self._uses_kelvin = config.flag("color_temp_kelvin")
        coolest = config.number("min_mireds", 153, least=1)
        warmest = config.number("max_mireds", 500, least=1)
        self._least_kelvin = config.number("min_kelvin", MIRED_KELVINS / warmest, least=1)
        self._most_kelvin = config.number("max_kelvin", MIRED_KELVINS / coolest, least=1)

    def plan(self, change: Change) -> Plan:
        if change.is_on is False or change.brightness == 0:
            return Plan(self.write_off(), {"is_on": False})
        settings: Values = {}
        goal: Values = {"is_on": True}
        if change.brightness:
            settings["brightness"] = max(round(change.brightness * self._brightest / 100), 1)
            goal |= self.parse_brightness(settings["brightness"])
        if change.colour:
            if not any(change.colour):
                raise Refused(Outcome.OUT_OF_RANGE)
            settings["colour"] = change.colour
            goal["colour"] = colours.read("rgb", change.colour)
        elif change.kelvin is not None:
            kelvin = min(max(change.kelvin, self._least_kelvin), self._most_kelvin)
            settings["color_temp"] = round(kelvin if self._uses_kelvin else MIRED_KELVINS / kelvin)
            goal["mireds"] = MIRED_KELVINS / kelvin
        return Plan(self.write_on(settings), goal)

    def is_near(self, name: str, value: Any, goal: Any) -> bool:
        if name == "mireds":
            return bool(abs(value - goal) <= SAME_WHITE_WITHIN_MIREDS)
        if name == "colour":
            return colours.look_alike(value, goal)
        return super().is_near(name, value, goal)

    def parse_brightness(self, value: object) -> Values:
        return {"brightness": percent(value, 0, self._brightest) or int(as_number(value) > 0)}

    def parse_white(self, value: object) -> Values:
        if (number := as_number(value)) < 1:
            return {"mireds": None}
        return {"mireds": MIRED_KELVINS / number if self._uses_kelvin else number}


class BasicLight(_Light, Switch):
    def configure(self, config: Config) -> None:
        Switch.configure(self, config)
        self.configure_scales(config)
        self._on_goes = config.text("on_command_type", "last")
        self._setters = {name: command(config, f"{name}_") for name in ("brightness", "color_temp")}
        painters = {model: command(config, f"{model}_") for model in _CHANNELS}
        self._model = next((model for model in painters if painters[model]), "rgb")
        self._paint = painters[self._model]
        reports: list[tuple[str, Parser, str]] = [
            ("brightness", self.parse_brightness, "brightness"),
            ("color_temp", self.parse_white, "mireds"),
        ]
        reports += [(model, partial(_parse_colour, model), "colour") for model in _CHANNELS]
        for stem, parse, name in reports:
            template = config.template(f"{stem}_value_template")
            self.reads(config.topics(f"{stem}_state_topic"), template, parse, name)

    def write_off(self) -> Messages:
        return self.turned(False).messages

    def write_on(self, settings: Values) -> Messages:
        turn_on = self.turned(True).messages
        if self._on_goes == "brightness" and self._setters["brightness"]:
            last = round((self.values.get("brightness") or 100) * self._brightest / 100)
            turn_on, settings = [], {"brightness": max(last, 1)} | settings
        messages = [self._setters[key](settings[key]) for key in self._setters if key in settings]
        if "colour" in settings:
            parts = colours.written(self._model, settings["colour"])
            channels = dict(zip(_CHANNELS[self._model], parts, strict=True))
            messages.append(self._paint(",".join(map(str, parts)), **channels))
        return turn_on + messages if self._on_goes == "first" else messages + turn_on


class JsonLight(_Light):
    def configure(self, config: Config) -> None:
        config.require("command_topic")
        self.configure_scales(config)
        self._command = Command(command(config).topic, None)
        modes = set(config.texts("supported_color_modes"))
        modes |= {old for old in ("brightness", "color_temp", *_CHANNELS) if config.flag(old)}
        modes |= {"rgb"} if modes & {"rgbw", "rgbww"} else set()
        self._model = next((model for model in ("hs", "xy", "rgb") if model in modes), "")
        has = {
            "brightness": bool(modes - {"onoff"}),
            "color_temp": "color_temp" in modes,
            "colour": bool(self._model),
        }
        self._settings = {name for name in has if has[name]}
        names = "is_on", "brightness", "mireds", "colour"
        self.reads(config.topics("state_topic"), None, self._parse, *names)

    def write_off(self) -> Messages:
        return [self._command(json.dumps({"state": "OFF"}))]

    def write_on(self, settings: Values) -> Messages:
        if not settings.keys() <= self._settings:
            raise Refused
        body: Values = {"state": "ON"} | settings
        if colour := body.pop("colour", None):
            parts = colours.written(self._model, colour)
            body["color"] = dict(zip(self._model, parts, strict=True))
        return [self._command(json.dumps(body))]

    def _parse(self, text: str) -> Values:
        report, news = json_object(text), dict[str, Any]()
        if "state" in report:
            news["is_on"] = {"ON": True, "OFF": False}.get(str(report["state"]).upper())
        for key, parse in ("brightness", self.parse_brightness), ("color_temp", self.parse_white):
            with suppress(ValueError):
                news |= parse(report.get(key))
        mode, colour = report.get("color_mode"), report.get("color")
        if isinstance(colour, dict):
            for model in sorted(_CHANNELS, key=lambda model: model == mode):  # its own mode wins
                with suppress(ValueError):
                    news["colour"] = colours.read(model, [colour.get(key) for key in model])
        if mode:  # lamps go on reporting the setting that they are not showing
            news["colour" if mode == "color_temp" else "mireds"] = None
        return news


class TemplateLight(_Light):
    def configure(self, config: Config) -> None:
        for key in "command_topic", "command_on_template", "command_off_template":
            config.require(key)
        self.configure_scales(config)
        self._brightest = 255
        topic, topics = command(config).topic, config.topics("state_topic")
        self._turn_on = Command(topic, config.template("command_on_template"))
        self._turn_off = Command(topic, config.template("command_off_template"))
        for stem, parse, name in (
            ("state", by_word((["on"], {"is_on": True}), (["off"], {"is_on": False})), "is_on"),
            ("brightness", self.parse_brightness, "brightness"),
            ("color_temp", self.parse_white, "mireds"),
        ):
            if (template := config.template(f"{stem}_template")) or stem == "state":
                self.reads(topics, template, parse, name)
        sources = [config.text(f"{channel}_template") for channel in _CHANNELS["rgb"]]
        if all(sources):
            template = Config({"colour": ",".join(sources)}).template("colour")
            self.reads(topics, template, partial(_parse_colour, "rgb"), "colour")

    def write_off(self) -> Messages:
        return [self._turn_off("off", state=False)]

    def write_on(self, settings: Values) -> Messages:
        used = self._turn_on.template.variables if self._turn_on.template else set()
        variables = dict(settings)
        if colour := variables.pop("colour", None):
            for model in "rgb", "hs":
                variables.update(zip(_CHANNELS[model], colours.written(model, colour), strict=True))
        if not settings.keys() <= used | ({"colour"} if used & {"red", "hue"} else set()):
            raise Refused
        return [self._turn_on("on", state=True, **variables)]


def _parse_colour(model: str, text: str) -> Values:
    return {"colour": colours.read(model, text.split(","))}
