"""The downlink: a short queue that plays in real time, with no jitter buffer."""

import asyncio
import math
from collections import deque

import numpy as np
import opuslib_next as opus

from roro_box.audio.samples import Sound, from_pcm16
from software_satellite.board import Board
from software_satellite.packets import opus_ms
from software_satellite.record import Crash, Packet, Record, now

OPUS_RATES_HZ = (8000, 12_000, 16_000, 24_000, 48_000)
DECODED_FRAMES = 2  # beyond the queue; one of them is playing
POWERS_DOWN_S = 15
AUDIBLE = 0.01  # -40 dBFS


class Playback:
    def __init__(self, board: Board, record: Record) -> None:
        self.plays_until_s = -math.inf
        self._board, self._record = board, record
        self._most_waiting = board.queue_packets + DECODED_FRAMES - 1
        self._waiting: deque[Packet] = deque()
        self._timer: asyncio.TimerHandle | None = None
        self._reply = 0
        self._deaf_until_s = -math.inf
        self.configure(24_000, 60)

    def configure(self, rate_hz: int, frame_ms: int) -> None:
        if rate_hz not in OPUS_RATES_HZ:
            raise Crash(f"Opus has no sample rate of {rate_hz} Hz")
        self._rate_hz, self._frame_ms = rate_hz, frame_ms
        self._decoder = opus.Decoder(rate_hz, 1) if self._board.decodes else None

    def begin_reply(self) -> None:
        self.flush()
        self._reply += 1
        self._deaf_until_s = now() + self._board.switch_s
        if self._decoder:
            self._decoder.reset_state()

    def flush(self) -> None:
        """The packet that is playing plays to its end."""
        self._advance()
        if self._waiting:
            self.plays_until_s = self._waiting[0].at_s
            self._record.flushed += self._waiting
            self._waiting.clear()
            self._advance()

    def take(self, data: bytes) -> None:
        self._advance()
        if fault := self._refusal(data):
            self._record.add("dropped", fault)
            return
        try:
            sound = self._decode(data)
        except opus.OpusError:
            self._record.add("dropped", "not Opus")
            return
        at_s = max(now(), self.plays_until_s)
        audible_at_s: float | None = at_s
        if sound:
            loud = np.flatnonzero(np.abs(sound.samples) > AUDIBLE)
            if loud.size and at_s - self.plays_until_s > POWERS_DOWN_S:
                self._record.add("dropped", "output asleep")
                sound, loud = Sound(np.zeros_like(sound.samples), sound.rate_hz), loud[:0]
            audible_at_s = at_s + int(loud[0]) / sound.rate_hz if loud.size else None
        self._waiting.append(Packet(at_s, opus_ms(data) / 1000, self._reply, sound, audible_at_s))
        self.plays_until_s = self._waiting[-1].end_s
        self._advance()

    def _refusal(self, data: bytes) -> str | None:
        if now() < self._deaf_until_s:
            return "behind tts start"
        if len(self._waiting) >= self._most_waiting:
            return "queue full"
        if opus_ms(data) > self._frame_ms:
            return "too long"
        return None if opus_ms(data) else "not Opus"

    def _decode(self, data: bytes) -> Sound | None:
        if not self._decoder:
            return None
        pcm = self._decoder.decode(data, round(self._rate_hz * opus_ms(data) / 1000))
        return Sound(from_pcm16(pcm), self._rate_hz)

    def _advance(self) -> None:
        """Packets keep the times that they were given, so a late timer makes no gap."""
        if self._timer:
            self._timer.cancel()
        while self._waiting and self._waiting[0].at_s <= now() + 1e-6:
            self._record.played.append(packet := self._waiting.popleft())
            self._record.watch(packet)
        if self._waiting:
            self._timer = asyncio.get_running_loop().call_at(self._waiting[0].at_s, self._advance)
