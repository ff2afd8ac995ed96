"""One call's sound, between BlueALSA's two pipes and Roro's own rates."""

import asyncio
import fcntl
import logging
import os
import sys
import termios
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from time import monotonic

import numpy as np

from roro_box.audio.resampler import Resampler
from roro_box.audio.samples import (
    HEARING_RATE_HZ,
    SPEAKING_RATE_HZ,
    Samples,
    from_pcm16,
    silence,
    to_pcm16,
)
from roro_box.phone.line import LineError

log = logging.getLogger(__name__)

TICK_S = 0.01  # the link's packets come every 3 ms, which is too often to wake for
FRAME_S = 0.02
SPEECH_AHEAD_S = 0.06  # rides out a busy moment, and is all that a barge-in cannot take back
SILENCE_AHEAD_S = 0.04  # less, since the next speech waits behind it
QUIET_AFTER_S = 0.1  # a closed audio link gives no sign but this
HOLD_SPEECH_S = 2.0  # for an audio link that is late; after that, speech is dropped in real time
REOPEN_EVERY_S, WARN_AFTER_TRIES = 0.1, 30
MOST_UNHEARD_TICKS = 1000
LONGEST_QUEUE_S = 600
PIPE_BYTES = 65536


class PipedAudio:
    def __init__(
        self, open_pcm: Callable[[str], Awaitable[list[int]]], rate_hz: Callable[[], int]
    ) -> None:
        self.is_in_doubt = False  # the call may have been swapped for another, so nothing passes
        self.is_over = False
        self._open_pcm, self._link_rate_hz = open_pcm, rate_hz
        self._pcms: dict[str, list[int]] = {}
        self._rate_hz = 0
        self._unheard: deque[Samples] = deque(maxlen=MOST_UNHEARD_TICKS)
        self._arrival = asyncio.Event()
        self._queue: deque[Samples] = deque()
        self._queued = 0
        self._is_quiet = False
        self._heard_until = self._sent_until = self._flowed_at = monotonic()

    async def heard(self) -> AsyncIterator[Samples]:
        while self._unheard or not self.is_over:
            if self._unheard:
                yield self._unheard.popleft()
            else:
                self._arrival.clear()
                await self._arrival.wait()

    def play(self, samples: Samples) -> None:
        if self._queued + len(samples) > LONGEST_QUEUE_S * SPEAKING_RATE_HZ:
            raise LineError(f"at most {LONGEST_QUEUE_S} s of sound can be queued for a call")
        if len(samples) and not self.is_over:
            self._queue.append(samples)
            self._queued += len(samples)
            self._send()

    def flush(self) -> None:
        self._queue.clear()
        self._queued = 0

    def end(self) -> None:
        self.is_over = True
        self.flush()
        self._close()
        self._arrival.set()

    async def keep_flowing(self) -> None:
        while not self.is_over:
            self._receive()
            self._send()
            await asyncio.sleep(TICK_S)

    async def keep_open(self) -> None:
        """The pipes cannot be had before the phone has chosen a codec."""
        failures = 0
        while not self.is_over:
            try:
                for mode in ("source", "sink"):
                    if mode not in self._pcms and self._link_rate_hz():
                        self._pcms[mode] = await self._open_pcm(mode)
                        os.set_blocking(self._pcms[mode][0], False)
            except LineError as error:
                if (failures := failures + 1) == WARN_AFTER_TRIES:
                    log.warning("the call has no sound; is bluealsa-aplay running? %s", error)
            await asyncio.sleep(REOPEN_EVERY_S)
        self._close()

    def _close(self) -> None:
        while self._pcms:
            for fd in self._pcms.popitem()[1]:
                os.close(fd)

    def _pipe(self, mode: str) -> int | None:
        if (rate_hz := self._link_rate_hz()) and rate_hz != self._rate_hz:
            self._rate_hz = rate_hz
            self._inward = Resampler(rate_hz, HEARING_RATE_HZ)
            self._outward = Resampler(SPEAKING_RATE_HZ, rate_hz)
        return self._pcms[mode][0] if mode in self._pcms and self._rate_hz else None

    def _receive(self) -> None:
        data, now = b"", monotonic()
        if (pipe := self._pipe("source")) is not None:
            with suppress(BlockingIOError):
                if not (data := os.read(pipe, PIPE_BYTES)):
                    self._close()
        if data:
            self._is_quiet = False
            samples = self._inward(from_pcm16(bytes(len(data)) if self.is_in_doubt else data))
        elif self._is_quiet or now - self._heard_until > QUIET_AFTER_S:
            self._is_quiet = True
            samples = silence(now - self._heard_until, HEARING_RATE_HZ)
        else:
            return
        self._heard_until = now
        if len(samples):
            self._unheard.append(samples)
            self._arrival.set()

    def _send(self) -> None:
        now, pipe = monotonic(), self._pipe("sink")
        self._sent_until = max(self._sent_until, now)
        while True:
            # The silence that follows speech also pushes its last millisecond out of the filter.
            has_speech = bool(self._queue) and not self.is_in_doubt
            room_s = (SPEECH_AHEAD_S if has_speech else SILENCE_AHEAD_S) - FRAME_S
            if self._sent_until - now > room_s:
                return
            # While the audio link is down nothing reads the pipe, and it must not fill.
            flows = pipe is not None and _waiting_bytes(pipe) / 2 / self._rate_hz <= room_s
            if not flows and now - self._flowed_at < HOLD_SPEECH_S:
                return
            frame = self._next_frame() if has_speech else silence(FRAME_S, SPEAKING_RATE_HZ)
            self._sent_until += len(frame) / SPEAKING_RATE_HZ
            if flows and pipe is not None:
                self._flowed_at = now
                try:
                    os.write(pipe, to_pcm16(self._outward(frame)))
                except OSError:
                    self._close()
                    return

    def _next_frame(self) -> Samples:
        """A short one is not padded, as the rest of the speech may be just behind it."""
        pieces, wanted = [], round(FRAME_S * SPEAKING_RATE_HZ)
        while wanted and self._queue:
            piece = self._queue.popleft()
            if len(piece) > wanted:
                self._queue.appendleft(piece[wanted:])
            pieces.append(piece[:wanted])
            wanted -= len(pieces[-1])
            self._queued -= len(pieces[-1])
        return np.concatenate(pieces, dtype=np.float32)


def _waiting_bytes(pipe: int) -> int:
    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)
