"""Switches, fans, locks, thermostats, sensors and scenes."""

import math
import time

from roro_box.home.devices import LONGEST_NAME_CHARS, Change, Outcome, State
from roro_box.home.mqtt.config import Config
from roro_box.home.mqtt.entity import Entity, Plan, Refused, Values, by_word, command
from roro_box.home.mqtt.values import as_number, percent, printable

LONGEST_READING_CHARS = 255
_NO_READING = {"unknown", "unavailable", "nan", "inf", "-inf", "null"}
_MODES_TO_TURN_ON = ("auto", "heat_cool", "heat", "cool")


class Switch(Entity):
    accepts = frozenset({"is_on"})

    def configure(self, config: Config) -> None:
        config.require("command_topic")
        self._power = command(config)
        self._on, self._off = config.text("payload_on", "ON"), config.text("payload_off", "OFF")
        parse = by_word(
            (config.words("state_on", *config.words("payload_on", "ON")), {"is_on": True}),
            (config.words("state_off", *config.words("payload_off", "OFF")), {"is_on": False}),
        )
        template = config.template("state_value_template", "value_template")
        self.reads(config.topics("state_topic"), template, parse, "is_on")

    def plan(self, change: Change) -> Plan:
        return self.turned(bool(change.is_on))

    def turned(self, is_on: bool) -> Plan:
        return Plan([self._power(self._on if is_on else self._off)], {"is_on": is_on})


class Fan(Switch):
    accepts = frozenset({"is_on", "speed"})

    def configure(self, config: Config) -> None:
        super().configure(config)
        self._speed = command(config, "percentage_")
        self._still = int(config.number("speed_range_min", 1, least=0)) - 1
        self._fastest = int(config.number("speed_range_max", 100, least=self._still + 1))
        self.reads(
            config.topics("percentage_state_topic"),
            config.template("percentage_value_template"),
            lambda text: {"speed": percent(text, self._still, self._fastest)},
            "speed",
        )

    def plan(self, change: Change) -> Plan:
        plan = self.turned(change.is_on is not False and change.speed != 0)
        if change.speed and plan.goal["is_on"]:
            step = math.ceil(change.speed * (self._fastest - self._still) / 100) + self._still
            plan.messages.append(self._speed(step))
            plan.goal["speed"] = percent(step, self._still, self._fastest)
        return plan


class Lock(Entity):
    accepts = frozenset({"is_on"})
    trusts_silence = False

    def configure(self, config: Config) -> None:
        config.require("command_topic")
        self._command = command(config)
        self._needs_code = bool(config.text("code_format"))
        self._lock = config.payload("payload_lock", "LOCK")
        self._unlock = config.payload("payload_unlock", "UNLOCK")
        meanings = {"locked": True, "unlocked": False, "open": False}
        meanings_between = dict.fromkeys(("locking", "unlocking", "opening", "jammed"))
        parse = by_word(
            *(
                (
                    config.words(f"state_{word}", word.upper()),
                    {"is_on": is_locked, "is_jammed": word == "jammed"},
                )
                for word, is_locked in (meanings | meanings_between).items()
            )
        )
        self.reads(config.topics("state_topic"), config.template("value_template"), parse, "is_on")

    def plan(self, change: Change) -> Plan:
        if self._needs_code:
            raise Refused
        payload = self._lock if change.is_on else self._unlock
        return Plan([self._command(payload)], {"is_on": change.is_on})

    def judge(self, goal: Values, before: Values, news: Values) -> Outcome | None:
        return Outcome.JAMMED if news.get("is_jammed") else super().judge(goal, before, news)


class Climate(Entity):
    accepts = frozenset({"is_on", "temperature", "mode"})

    def configure(self, config: Config) -> None:
        config.require(
            *(f"{stem}_command_topic" for stem in ("mode", "temperature", "power")),
            "current_temperature_topic",
        )
        self._mode, self._power = command(config, "mode_"), command(config, "power_")
        self._target = command(config, "temperature_")
        self._on, self._off = config.text("payload_on", "ON"), config.text("payload_off", "OFF")
        self._modes = config.texts("modes", "auto", "off", "cool", "heat", "dry", "fan_only")
        choices = [mode for mode in (*_MODES_TO_TURN_ON, *self._modes) if mode in self._modes]
        self._on_mode = next((mode for mode in choices if mode != "off"), None)
        is_fahrenheit = self.label.unit == "°F"
        self._coldest = config.number("min_temp", 44.6 if is_fahrenheit else 7)
        self._warmest = config.number("max_temp", 95 if is_fahrenheit else 35, self._coldest)
        self._step = config.number("temp_step", 0.1, least=0.001)
        self._tolerance = 0.5 if is_fahrenheit else 0.25
        for stem, parse, names in (
            ("mode_state", self._parse_mode, ("mode", "is_on")),
            ("temperature_state", _parse_target, ("temperature",)),
            ("current_temperature", _parse_measured, ("reading",)),
        ):
            template = config.template(f"{stem}_template", "value_template")
            self.reads(config.topics(f"{stem}_topic"), template, parse, *names)

    def plan(self, change: Change) -> Plan:
        plan = Plan()
        mode = "off" if change.is_on is False else change.mode
        if change.is_on is not None and self._power:
            plan.messages.append(self._power(self._on if change.is_on else self._off))
            plan.goal["is_on"] = change.is_on
            mode = change.mode if change.is_on else None
        elif change.is_on and not mode:
            mode = self._on_mode or ""
        if mode is not None:
            if mode not in self._modes:
                raise Refused
            plan.messages.append(self._mode(mode))
            plan.goal["mode"] = mode
        if change.temperature is not None:
            if self._target and not self._coldest <= change.temperature <= self._warmest:
                raise Refused(Outcome.OUT_OF_RANGE)
            target = round(round(change.temperature / self._step) * self._step, 3)
            target = min(max(target, self._coldest), self._warmest)
            plan.messages.append(self._target(int(target) if target % 1 == 0 else target))
            plan.goal["temperature"] = target
        return plan

    def is_near(self, name: str, value: object, goal: object) -> bool:
        if name == "temperature":
            return abs(as_number(value) - as_number(goal)) < self._tolerance
        return value == goal

    def _parse_mode(self, text: str) -> Values:
        if text not in self._modes and text != "off":
            return {}
        if text != "off":
            self._on_mode = text
        return {"mode": printable(text, LONGEST_NAME_CHARS), "is_on": text != "off"}


def _parse_target(text: str) -> Values:
    return {"temperature": as_number(text)}


def _parse_measured(text: str) -> Values:
    return {"reading": f"{as_number(text):g}"}


class Sensor(Entity):
    gives = "reading"

    def configure(self, config: Config) -> None:
        config.require("state_topic")
        self._lifetime_s = config.number("expire_after", 0, least=0) or math.inf
        template = config.template("value_template")
        self.reads(config.topics("state_topic"), template, self.parse, self.gives)

    def parse(self, text: str) -> Values:
        reading = printable(text, LONGEST_READING_CHARS)
        return {"reading": None if reading.lower() in _NO_READING else reading or None}

    @property
    def age_s(self) -> float:
        return 0 if self.heard_at_s is None else time.monotonic() - self.heard_at_s

    @property
    def state(self) -> State:
        return State() if self.age_s > self._lifetime_s else super().state

    @property
    def is_available(self) -> bool:
        return self.age_s <= self._lifetime_s and super().is_available


class BinarySensor(Sensor):
    gives = "is_on"

    def configure(self, config: Config) -> None:
        super().configure(config)
        self._on_for_s = config.number("off_delay", 0, least=0) or math.inf
        self._parse = by_word(
            (config.words("payload_on", "ON"), {"is_on": True}),
            (config.words("payload_off", "OFF"), {"is_on": False}),
        )

    def parse(self, text: str) -> Values:
        return self._parse(text)

    @property
    def state(self) -> State:
        state = super().state
        return State(is_on=False) if state.is_on and self.age_s > self._on_for_s else state


class Scene(Entity):
    accepts = frozenset({"is_on"})

    def configure(self, config: Config) -> None:
        config.require("command_topic")
        self._command, self._payload = command(config), config.text("payload_on", "ON")

    def plan(self, change: Change) -> Plan:
        return Plan([self._command(self._payload if change.is_on else None)])
