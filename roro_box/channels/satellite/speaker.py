"""A device's speaking state. It drops audio outside that state and never leaves it unasked."""

import asyncio
from collections.abc import Callable

from roro_box.audio.opus import OpusEncoder
from roro_box.audio.samples import SPEAKING_RATE_HZ, Samples, silence
from roro_box.channels.link import Link
from roro_box.channels.satellite.framing import Framing

FRAME_MS = 60
SWITCH_S = 0.125  # the device flushes audio that follows "tts start" more closely than 120 ms
# Old firmware discards unplayed audio at "tts stop". This covers the opening silent frame too.
TAIL_S = 0.2 + FRAME_MS / 1000
AWAKE_S = 10  # the output may power down after 15 s
TRAIL_AFTER_S = 0.22  # just before the packets that were sent ahead run out
SILENT_FRAME = silence(FRAME_MS / 1000, SPEAKING_RATE_HZ)


class Speaker:
    def __init__(self, link: Link, framing: Framing, session_id: str) -> None:
        self.is_on = False
        self.ready = asyncio.Event()
        self._link = link
        self._framing = framing
        self._session_id = session_id
        self._encoder = OpusEncoder(SPEAKING_RATE_HZ)
        self._is_mid_sound = False
        self._played_at_s = 0.0
        self._trailing: asyncio.TimerHandle | None = None
        self._flushing: asyncio.TimerHandle | None = None
        self._waking: asyncio.TimerHandle | None = None
        self._stopping: asyncio.TimerHandle | None = None

    def start(self) -> None:
        self.keep_queue()
        if self._stopping:
            self._stopping.cancel()
        if not self.is_on:
            self.is_on = True
            self._tell("start")
            self._waking = self._later(SWITCH_S, self._wake)

    def play(self, frame: Samples) -> None:
        now_s = asyncio.get_running_loop().time()
        is_powered_down, self._played_at_s = now_s > self._played_at_s + AWAKE_S, now_s
        if is_powered_down and frame is not SILENT_FRAME:
            self.play(SILENT_FRAME)
        if self._trailing:
            self._trailing.cancel()
        self._is_mid_sound = bool(frame[-len(frame) // 3 :].any())
        self._link.send(self._framing.wrap(self._encoder.encode(frame)))
        if (
            self._is_mid_sound
        ):  # if the reply is held, its sound must end now and not as a blip later
            self._trailing = self._later(TRAIL_AFTER_S, lambda: self.play(SILENT_FRAME))

    def subtitle(self, text: str) -> None:
        self._tell("sentence_start", text=text)

    def close(self) -> None:
        for timer in filter(None, [self._waking, self._stopping, self._trailing, self._flushing]):
            timer.cancel()

    def stop(self) -> None:
        self.close()
        if self._is_mid_sound:  # or the codec would open the next reply with this one's last sound
            self.play(SILENT_FRAME)
        self.is_on = False
        self.ready.clear()
        self._tell("stop")

    def stop_after(self, seconds: float) -> None:
        if self._stopping:
            self._stopping.cancel()
        if self.is_on:
            self._stopping = self._later(seconds, self.stop)

    def flush(self, after_s: float) -> None:
        """Silence a realtime device: only entering the speaking state empties its queue."""

        def enter() -> None:
            self.start()
            self.stop_after(SWITCH_S - 0.005)  # unless a new reply follows

        self.stop()
        self._flushing = self._later(after_s, enter)

    def keep_queue(self) -> None:
        if self._flushing:
            self._flushing.cancel()

    def _wake(self) -> None:
        self.play(SILENT_FRAME)  # the output may have powered down
        self.ready.set()

    def _tell(self, state: str, **more: str) -> None:
        self._link.send({"type": "tts", "state": state, **more, "session_id": self._session_id})

    def _later(self, seconds: float, action: Callable[[], None]) -> asyncio.TimerHandle:
        return asyncio.get_running_loop().call_later(seconds, action)
