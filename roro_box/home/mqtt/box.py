"""The box as a device in Home Assistant."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Protocol

import aiomqtt

from roro_box.errors import explain
from roro_box.home.mqtt.broker import Broker, Report
from roro_box.home.mqtt.complaints import complain
from roro_box.home.mqtt.discovery import ORIGIN

POLL_S = 0.2
LONGEST_SAYING_CHARS = 1000
MOST_WAITING_COMMANDS = 8

Commands = asyncio.Queue[Callable[[], Awaitable[None]]]


class BoxControls(Protocol):
    @property
    def activity(self) -> str: ...

    @property
    def is_muted(self) -> bool: ...

    @property
    def needs_help(self) -> bool: ...

    async def set_muted(self, is_muted: bool) -> None: ...

    async def say(self, text: str) -> None: ...


class PublishedBox:
    def __init__(self, box: BoxControls, box_id: str, prefix: str, broker: Broker) -> None:
        self._box, self._broker = box, broker
        self._id, self._base = f"roro_{box_id}", f"roro/{box_id}"
        self._config_topic = f"{prefix}/device/{self._id}/config"
        self.will = aiomqtt.Will(f"{self._base}/status", "offline", retain=True)
        self._published: dict[str, str] = {}
        self._is_announced = False
        # Apart, so that muting does not wait for a long announcement.
        self._sayings: Commands = asyncio.Queue(MOST_WAITING_COMMANDS)
        self._mutings: Commands = asyncio.Queue(MOST_WAITING_COMMANDS)
        broker.listen([f"{prefix}/status"], self._hear_home_assistant)
        broker.listen([f"{self._base}/mute/set"], self._hear_mute)
        broker.listen([f"{self._base}/say"], self._hear_say)

    async def obey(self) -> None:
        """Outlives connections, so that a lost broker does not cut Roro short."""
        await asyncio.gather(_carry_out(self._sayings), _carry_out(self._mutings))

    async def publish(self) -> None:
        """For as long as one connection lasts."""
        self._is_announced = False
        try:
            while not self._broker.hears([f"{self._base}/mute/set", f"{self._base}/say"]):
                await self._broker.is_settled.wait()
            while True:
                self._publish_changes()
                await asyncio.sleep(POLL_S)
        finally:  # a clean goodbye does not send the will
            self._broker.send(self.will.topic, "offline", retain=True)

    def _publish_changes(self) -> None:
        if not self._is_announced:
            self._is_announced, self._published = True, {}
            self._broker.send(self._config_topic, json.dumps(self._config()), retain=True)
        mute = "ON" if self._box.is_muted else "OFF"
        states = {"activity": self._box.activity, "mute": mute, "status": "online"}
        states["help"] = "ON" if self._box.needs_help else "OFF"
        for key, state in states.items():
            if state != self._published.get(key):
                self._broker.send(f"{self._base}/{key}", state, retain=True)
        self._published = states

    def _config(self) -> dict[str, object]:
        base = self._base
        components = {
            "activity": {"platform": "sensor", "state_topic": f"{base}/activity"},
            "mute": {
                "platform": "switch",
                "state_topic": f"{base}/mute",
                "command_topic": f"{base}/mute/set",
            },
            "help": {
                "platform": "binary_sensor",
                "device_class": "safety",
                "state_topic": f"{base}/help",
            },
            "say": {"platform": "notify", "command_topic": f"{base}/say"},
        }
        return {
            "device": {"identifiers": [self._id], "name": "Roro Box"},
            "origin": {"name": ORIGIN},
            "availability_topic": self.will.topic,
            "components": {
                key: component | {"unique_id": f"{self._id}_{key}", "name": key.title()}
                for key, component in components.items()
            },
        }

    def _hear_home_assistant(self, report: Report) -> None:
        if report.is_live and report.text == "online":
            self._is_announced = False

    def _hear_mute(self, report: Report) -> None:
        if (word := report.text.strip().upper()) in ("ON", "OFF"):
            _queue(self._mutings, report, partial(self._box.set_muted, word == "ON"))
        elif word:
            complain(report.topic, "send ON or OFF")

    def _hear_say(self, report: Report) -> None:
        if len(text := report.text.strip()) > LONGEST_SAYING_CHARS:
            complain(report.topic, f"it is over {LONGEST_SAYING_CHARS} characters")
        elif text:
            _queue(self._sayings, report, partial(self._box.say, text))


def _queue(commands: Commands, report: Report, command: Callable[[], Awaitable[None]]) -> None:
    if not report.is_live:
        complain(report.topic, "a retained command is never obeyed")
    elif commands.full():
        complain(report.topic, f"{MOST_WAITING_COMMANDS} commands are already waiting")
    else:
        commands.put_nowait(command)


async def _carry_out(commands: Commands) -> None:
    while True:
        command = await commands.get()
        try:
            await command()
        except Exception as error:
            explain(error)
