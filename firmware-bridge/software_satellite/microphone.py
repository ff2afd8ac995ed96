"""The uplink: a device's microphone, and a room that feeds it in real time."""

import asyncio
import math
from collections import deque
from collections.abc import Callable

import numpy as np
import opuslib_next as opus

from roro_box.audio.samples import Framer, Samples, to_pcm16
from software_satellite.record import now

RATE_HZ, FRAME_MS = 16_000, 60
FRAME_S, FRAME_SAMPLES = FRAME_MS / 1000, RATE_HZ * FRAME_MS // 1000
WARM_UP_S = 0.12  # after "listen start"
BURST_PACKETS, QUEUE_PACKETS = 33, 40
DTX_BYTES = 2


class Microphone:
    def __init__(self) -> None:
        self.queue: deque[bytes] = deque(maxlen=QUEUE_PACKETS)
        self._recent: deque[Samples] = deque(maxlen=BURST_PACKETS)
        self._framer = Framer(FRAME_SAMPLES)
        self._open_from_s = math.inf
        self._closes_after_next = False
        self._encoder = opus.Encoder(RATE_HZ, 1, opus.APPLICATION_VOIP)
        self._encoder.dtx, self._encoder.complexity = 1, 0
        self._silence: bytes | None = None

    @property
    def is_on(self) -> bool:
        return self._open_from_s < math.inf and not self._closes_after_next

    def open(self) -> None:
        self._open_from_s, self._closes_after_next = now() + WARM_UP_S, False

    def close(self, *, trailing_packet: bool = False) -> None:
        self._closes_after_next = trailing_packet
        if not trailing_packet:
            self._open_from_s = math.inf

    def hear(self, samples: Samples) -> None:
        for frame in self._framer.push(samples):
            self._recent.append(frame)
            lost_s = self._open_from_s - (now() - FRAME_S)
            if lost_s < FRAME_S - 1 / RATE_HZ:
                frame[: max(round(lost_s * RATE_HZ), 0)] = 0
                self.queue.append(self._encode(frame))
                if self._closes_after_next:
                    self.close()

    def burst(self) -> list[bytes]:
        """The two seconds that end now."""
        return [self._encode(frame) for frame in self._recent]

    def _encode(self, frame: Samples) -> bytes:
        """Once the codec has fallen silent, digital silence costs nothing."""
        is_silent = not frame.any()
        if is_silent and self._silence:
            return self._silence
        packet = bytes(self._encoder.encode(to_pcm16(frame), FRAME_SAMPLES))
        self._silence = packet if is_silent and len(packet) <= DTX_BYTES else None
        return packet


class Room:
    """Silence, or `background` over and over, except while something is said. All at 16 kHz."""

    def __init__(self, background: Samples | None = None) -> None:
        frames = [] if background is None else Framer(FRAME_SAMPLES).push(background)
        self._background = deque(frames or [np.zeros(FRAME_SAMPLES, np.float32)])
        self._speech: deque[Samples] = deque()
        self._frame_began_s = now()

    def say(self, samples: Samples) -> float:
        """Returns at once, with the time of the first sample."""
        begins_s = self._frame_began_s + len(self._speech) * FRAME_S
        framer = Framer(FRAME_SAMPLES)
        self._speech.extend(framer.push(samples) + framer.flush())
        return begins_s

    async def stream(self, hear: Callable[[Samples], None]) -> None:
        """Hands over each frame when a microphone would have finished recording it."""
        self._frame_began_s = now()
        while True:
            await asyncio.sleep(self._frame_began_s + FRAME_S - now())
            self._frame_began_s += FRAME_S
            self._background.rotate(-1)
            hear(self._speech.popleft() if self._speech else self._background[0])
