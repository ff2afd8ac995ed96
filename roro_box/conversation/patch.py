"""Plays someone else's voice, such as a phone call's, through a conversation's channel."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from roro_box.audio.samples import SPEAKING_RATE_HZ, Framer, Samples
from roro_box.conversation.outlet import Outlet
from roro_box.events import ReplyAudio
from roro_box.hearing.own_voice import OwnVoice
from roro_box.rooms import Room

CUSHION_S = 0.14  # against the sender's jitter, and while a satellite switches to speaking
MOST_AHEAD_S = 0.5  # two clocks drift apart, and the delay must not grow


@dataclass
class Patch:
    outlet: Outlet
    room: Room
    own_voice: OwnVoice
    hear: Callable[[Samples], None]
    on_end: Callable[[], None]
    _framer: Framer = field(init=False)
    _plays_until_s: float = 0.0

    def __post_init__(self) -> None:
        self._framer = Framer(self.outlet.wire.frame_samples or SPEAKING_RATE_HZ // 50)

    def play(self, samples: Samples) -> None:
        now_s = asyncio.get_running_loop().time()
        if self._plays_until_s > now_s + MOST_AHEAD_S:
            return
        if self._plays_until_s < now_s:
            self._plays_until_s = now_s
            samples = np.pad(samples, (round(CUSHION_S * SPEAKING_RATE_HZ), 0))
        for frame in self._framer.push(samples * self.room.gain):
            self.outlet.emit(ReplyAudio(frame))
            # So that no other room takes the caller's voice for someone in the house.
            self.own_voice.plays(self.room.name, frame, "", self._plays_until_s, now_s)
            self._plays_until_s += len(frame) / SPEAKING_RATE_HZ
