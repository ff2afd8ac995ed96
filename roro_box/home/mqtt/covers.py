"""Covers and valves, which take a while to get where they are going."""

from roro_box.home.devices import Change, Outcome
from roro_box.home.mqtt.complaints import Malformed
from roro_box.home.mqtt.config import Config
from roro_box.home.mqtt.entity import Command, Entity, Plan, Values, by_word, command
from roro_box.home.mqtt.values import json_object, percent

POSITION_TOLERANCE = 2  # percent; motors stop a little short


class Cover(Entity):
    accepts = frozenset({"is_on", "position", "stops"})
    trusts_silence = False

    def configure(self, config: Config) -> None:
        config.require("command_topic", "set_position_topic", "state_topic", "position_topic")
        self._configure_words(config, stop="STOP")
        self._move = Command(
            next(iter(config.topics("set_position_topic")), None),
            config.template("set_position_template"),
        )
        template = config.template("value_template")
        self.reads(config.topics("state_topic"), template, self._parse_word, "is_on", "moving")
        # Read second, so that where one message has both, the position has the last word.
        template = config.template("position_template")
        topics = config.topics("position_topic")
        self.reads(topics, template, self._parse_position, "position", "is_on", "moving")

    def plan(self, change: Change) -> Plan:
        if change.stops:
            return Plan([self._command(self._stop)], {"moving": None})
        position = 100 * bool(change.is_on) if change.position is None else change.position
        plan = Plan(goal={"position": position})
        word = {100: self._open, 0: self._close}.get(position)
        if position in (0, 100):
            plan.goal["is_on"] = position == 100
        if word is not None and self._command:
            plan.messages.append(self._command(word))
        else:
            ends = {"position_open": self._open_at, "position_closed": self._closed_at}
            value = round(self._closed_at + position * (self._open_at - self._closed_at) / 100)
            plan.messages.append(self._move(value, position=position, **ends))
        return plan

    def is_proved_by(self, reported: Values, goal: Values) -> bool:
        return bool(reported)  # either the position or the word will do

    def judge(self, goal: Values, before: Values, news: Values) -> Outcome | None:
        if "moving" in goal:
            return None if self.values.get("moving") else Outcome.CONFIRMED
        target = goal.get("position", 100 if goal.get("is_on") else 0)
        start, position = before.get("position"), self.values.get("position")
        if "position" in goal and position is not None:
            has_arrived = "position" in news and abs(position - target) <= POSITION_TOLERANCE
        else:
            has_arrived = "is_on" in goal and news.get("is_on") == goal["is_on"]
        if has_arrived:
            return Outcome.CONFIRMED
        origin = {100: 0, 0: 100}.get(target, start)
        ways = ("opening", "closing")
        if news.get("moving") in (ways if origin is None else (ways[target < origin],)):
            return Outcome.MOVING
        if start is None or position is None:
            return None
        return Outcome.MOVING if abs(position - target) < abs(start - target) else None

    def _configure_words(self, config: Config, stop: str | None) -> None:
        self._command = command(config)
        self._open = config.payload("payload_open", "OPEN")
        self._close = config.payload("payload_close", "CLOSE")
        self._stop = config.payload("payload_stop", stop)
        self._closed_at = int(config.number("position_closed", 0))
        self._open_at = int(config.number("position_open", 100))
        if self._open_at == self._closed_at:
            raise Malformed("position_open and position_closed are the same")
        meanings: dict[str, Values] = {
            "open": {"is_on": True, "moving": None},
            "closed": {"is_on": False, "moving": None},
            "opening": {"moving": "opening"},
            "closing": {"moving": "closing"},
            "stopped": {"moving": None},
        }
        self._meaning_of = by_word(
            *((config.words(f"state_{word}", word), values) for word, values in meanings.items())
        )

    def _parse_word(self, text: str) -> Values:
        news, position = dict(self._meaning_of(text)), self.values.get("position")
        if news == {"moving": None} and self.values.get("moving") and position is None:
            news["is_on"] = True  # it stopped part of the way
        if news.get("is_on") is False and position is not None:
            news["position"] = 0
        elif news.get("is_on") and position == 0:
            news["position"] = None
        return news

    def _parse_position(self, text: str) -> Values:
        value = json_object(text).get("position") if text.startswith("{") else text
        position = percent(value, self._closed_at, self._open_at)
        return {"position": position, "is_on": position > 0}


class Valve(Cover):
    """One topic carries both its words and its position."""

    def configure(self, config: Config) -> None:
        config.require("command_topic", "state_topic")
        self._configure_words(config, stop=None)
        self._move = Command(None, None)
        names = ["is_on", "moving"]
        if config.flag("reports_position"):
            self._move, self._open, self._close = self._command, None, None
            names.append("position")
        template = config.template("value_template")
        self.reads(config.topics("state_topic"), template, self._parse, *names)

    def _parse(self, text: str) -> Values:
        if not text.startswith("{"):
            return self._parse_word(text) or self._parse_position(text) | {"moving": None}
        report = json_object(text)
        news = {"moving": None} | self._parse_word(str(report.get("state")))
        return news | (self._parse_position(text) if "position" in report else {})
