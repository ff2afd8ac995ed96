"""What the rest of Roro needs from a phone."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from roro_box.audio.samples import Samples
from roro_box.errors import RoroError


class Stage(StrEnum):
    ABSENT = "absent"  # no phone is connected
    IDLE = "idle"
    INCOMING = "incoming"
    DIALLING = "dialling"  # a call that the box has placed, until it is picked up
    ACTIVE = "active"  # a call that the box has placed or answered
    BUSY = "busy"  # any other call, which is not the box's to hear


@dataclass(frozen=True)
class LineState:
    stage: Stage = Stage.ABSENT
    number: str = ""  # of the other side; empty if it is withheld or not known yet


class LineError(RoroError):
    """The phone is absent, has refused, or has not answered in time."""


class CallAudio(Protocol):
    def heard(self) -> AsyncIterator[Samples]:
        """The other side, at HEARING_RATE_HZ, in real time. It ends when the call does."""

    def play(self, samples: Samples) -> None:
        """Queues sound at SPEAKING_RATE_HZ. Silence goes out while the queue is empty."""

    def flush(self) -> None:
        """Drops what is queued."""


class Line(Protocol):
    @property
    def state(self) -> LineState: ...

    async def changed(self, since: LineState) -> LineState:
        """Returns as soon as the state is another. Any number of tasks may wait."""

    async def dial(self, number: str) -> None:
        """Returns in DIALLING, or later. It refuses emergency numbers and is never repeated."""

    async def answer(self) -> None: ...

    async def hang_up(self) -> None:
        """Also rejects or cancels. It does nothing to a call that is not the box's."""

    async def press(self, keys: str) -> None:
        """Keypad tones: digits, * and #."""

    def audio(self) -> AbstractAsyncContextManager[CallAudio]:
        """Only while ACTIVE. It is opened anew for each call, so that none leaks into the next."""
