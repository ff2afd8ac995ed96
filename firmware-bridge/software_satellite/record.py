"""What a person near the device heard and saw. Times are on the running loop's clock."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any, Literal

import numpy as np

from roro_box.audio.samples import Samples, Sound

Kind = Literal[
    "state", "stt", "subtitle", "face", "alert", "code", "error", "note", "dropped", "reboot"
]
SHORTEST_GAP_S = 0.001  # anything less is rounding


class Crash(Exception):
    """A real device would have crashed or wedged here."""


def now() -> float:
    return asyncio.get_running_loop().time()


@dataclass(frozen=True)
class Event:
    at_s: float
    kind: Kind
    text: str


@dataclass(frozen=True)
class Packet:
    at_s: float  # when it began to play, or would have
    seconds: float
    reply: int  # how often the device had entered speaking
    sound: Sound | None
    audible_at_s: float | None  # its first audible sample

    @property
    def end_s(self) -> float:
        return self.at_s + self.seconds


@dataclass(frozen=True)
class Gap:
    at_s: float
    seconds: float


@dataclass(frozen=True)
class Call:
    at_s: float
    name: str
    arguments: dict[str, Any]
    is_user_only: bool


@dataclass
class Record:
    events: list[Event] = field(default_factory=list)
    played: list[Packet] = field(default_factory=list)
    flushed: list[Packet] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    crash: Crash | None = None
    watch: Callable[[Event | Packet], None] = lambda happening: None

    def add(self, kind: Kind, text: str) -> None:
        self.events.append(Event(now(), kind, text))
        self.watch(self.events[-1])

    def of(self, kind: Kind) -> list[Event]:
        return [event for event in self.events if event.kind == kind]

    def texts(self, kind: Kind) -> list[str]:
        return [event.text for event in self.of(kind)]

    @property
    def sounds(self) -> list[float]:
        """When each packet that could be heard became audible."""
        return [packet.audible_at_s for packet in self.played if packet.audible_at_s is not None]

    @property
    def gaps(self) -> list[Gap]:
        """Where the queue ran dry between the first sound of a reply and its last."""
        gaps = []
        for _, group in groupby(self.played, lambda packet: packet.reply):
            packets = list(group)
            if loud := [i for i, packet in enumerate(packets) if packet.audible_at_s is not None]:
                for before, after in pairwise(packets[loud[0] : loud[-1] + 1]):
                    if after.at_s - before.end_s > SHORTEST_GAP_S:
                        gaps.append(Gap(before.end_s, after.at_s - before.end_s))
        return gaps

    def samples(self, rate_hz: int = 24_000, longest_pause_s: float = 1.0) -> Samples:
        """All that was played, with its pauses."""
        pieces = [np.zeros(0, np.float32)]
        for before, packet in pairwise(self.played[:1] + self.played):
            pause_s = min(max(packet.at_s - before.end_s, 0), longest_pause_s)
            pieces.append(np.zeros(round(pause_s * rate_hz), np.float32))
            if sound := packet.sound:
                pieces.append(sound.samples if sound.rate_hz == rate_hz else sound.at(rate_hz))
        return np.concatenate(pieces)
