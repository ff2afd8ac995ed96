"""The device's states, and what a person can do to it.

As in the firmware, a reader takes audio and shows text as they arrive, while one main loop does
the rest in order: buttons, changes of state, tools and the uplink. A slow job holds them all up.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from enum import StrEnum
from functools import partial
from typing import Any, Self

from roro_box.audio.samples import Samples
from software_satellite.board import Board, Flash
from software_satellite.boot import Boot
from software_satellite.connection import DEAD_AFTER_S, Connection
from software_satellite.hardware import Hardware
from software_satellite.mcp_server import McpServer
from software_satellite.microphone import Microphone
from software_satellite.network import Network, Socket
from software_satellite.playback import Playback
from software_satellite.record import Crash, Record, now
from software_satellite.screen import Screen

Job = Callable[[], Awaitable[None]]
POLL_S = 0.01


class State(StrEnum):
    OFF = "off"
    STARTING = "starting"
    IDLE = "idle"
    CONNECTING = "connecting"
    LISTENING = "listening"
    SPEAKING = "speaking"


class Device:
    """Powered while it is entered. A `Crash` stops it, and is raised by waits and on leaving."""

    def __init__(self, network: Network, flash: Flash, board: Board | None = None) -> None:
        self.board = board = board or Board()
        self.flash = flash
        self.state = State.OFF
        self.mode: str = board.mode
        self.record = Record()
        self.screen = Screen(self.record)
        self.playback = Playback(board, self.record)
        self.boot = Boot(network, board, flash, self.record)
        self.mcp = McpServer(board, self.record)
        reboot, leave = partial(self._queue, self._reboot), partial(self._queue, self._switch_off)
        self.hardware = Hardware(board, network, self.mcp, reboot, leave)
        self.mcp.tools = self.hardware.tools()
        self._network = network
        self._microphone = Microphone()
        self._connection: Connection | None = None
        self._abandoned: list[Socket] = []
        self._jobs: asyncio.Queue[Job] = asyncio.Queue()
        self._tasks: set[asyncio.Task[None]] = set()
        self._reader: asyncio.Task[None] | None = None
        self._state_timer: asyncio.Task[None] | None = None  # cancelled by a change of state
        self._failure: BaseException | None = None

    async def __aenter__(self) -> Self:
        self._spawn(self._main_loop())
        self._start()
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.cut_power()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for socket in self._abandoned:
            await socket.drop()
        if self._failure and not error:
            raise self._failure

    # What a person does. Each returns when the main loop has dealt with it.

    def hear(self, samples: Samples) -> None:
        """The sound at the microphone up to this moment, at 16 kHz."""
        self._microphone.hear(samples)
        if self._microphone.queue:
            self._queue(self._send_audio)

    def send_encoded(self, packet: bytes) -> None:
        """As `hear`, for a crowd of devices that cannot each afford an encoder."""
        if self._microphone.is_on:
            self._microphone.queue.append(packet)
            self._queue(self._send_audio)

    async def wake(self) -> None:
        """The wake word has just ended."""
        await self._do(partial(self._wake, self._microphone.burst()))

    async def press_button(self) -> None:
        """Starts a conversation, aborts a reply, or hangs up while listening."""
        await self._do(self._toggle)

    async def hold_talk_key(self) -> None:
        await self._do(self._hold)

    async def release_talk_key(self) -> None:
        await self._do(self._release)

    async def type(self, text: str) -> None:
        await self._do(partial(self._type, text))

    async def hang_up(self) -> None:
        """Drops TCP in any state."""
        await self._do(self._hang_up)

    def cut_power(self) -> None:
        """The server is told nothing: the socket stays open, unread, until the device is left."""
        if self._connection:
            self._abandoned.append(self._connection.socket)
        self._connection = None
        self._microphone.close()
        self._microphone.queue.clear()
        self.playback.flush()
        self._enter(State.OFF)
        for task in self._tasks:
            task.cancel()

    # Waiting.

    @property
    def is_connected(self) -> bool:
        return self._connection is not None

    async def until(self, is_so: Callable[[], object], within_s: float = 30) -> None:
        deadline_s = now() + within_s
        while not self._failure:
            if is_so():
                return
            if now() >= deadline_s:
                errors = "".join(f"; {text}" for text in self.record.texts("error")[-1:])
                raise TimeoutError(f"waited {within_s:g} s; the device is {self.state}{errors}")
            await asyncio.sleep(POLL_S)
        raise self._failure

    async def ready(self, within_s: float = 30) -> None:
        await self.until(lambda: self.state is not State.STARTING, within_s)

    async def pairing_code(self, within_s: float = 30) -> str:
        await self.until(lambda: self.boot.code, within_s)
        return self.boot.code or ""

    async def answered(self, within_s: float = 30) -> None:
        """Until a new sound has been played, speaking is over, and the queue has run out."""
        played, before = self.record.played, len(self.record.played)
        await self.until(
            lambda: (
                self.state is not State.SPEAKING
                and now() >= self.playback.plays_until_s
                and any(packet.audible_at_s is not None for packet in played[before:])
            ),
            within_s,
        )

    # The main loop's jobs.

    async def _wake(self, burst: list[bytes]) -> None:
        wakes_while_speaking = self.mode != "realtime" and not self.board.has_small_chip
        if self.state is State.IDLE and (connection := await self._open()):
            if not self.board.has_small_chip:
                for packet in burst:
                    await connection.send_audio(packet)
                await self._tell("listen", state="detect", text=self.board.wake_word)
            await self._listen(self.board.mode)
        elif self.state is State.SPEAKING and wakes_while_speaking:
            await self._tell("abort", reason="wake_word_detected")
            await self._listen(self.board.mode)

    async def _toggle(self) -> None:
        match self.state:
            case State.STARTING:
                self.boot.hurry.set()
            case State.IDLE:
                if await self._open():
                    await self._listen(self.board.mode)
            case State.SPEAKING:
                await self._tell("abort")
            case State.LISTENING:
                await self._hang_up()

    async def _hold(self) -> None:
        if self.state is State.SPEAKING:
            await self._tell("abort")
            await self._listen("manual")
        elif self.state is State.IDLE and await self._open():
            await self._listen("manual")

    async def _release(self) -> None:
        if self.state is State.LISTENING:
            await self._tell("listen", state="stop")
            self._microphone.close(trailing_packet=True)
            self._enter(State.IDLE)

    async def _type(self, text: str) -> None:
        if self.state is State.SPEAKING:
            await self._tell("abort")
        was_idle = self.state is State.IDLE
        if not was_idle or await self._open():
            await self._tell("listen", state="detect", text=text)
            if was_idle:
                await self._listen(self.board.mode)

    async def _open(self) -> Connection | None:
        if self._connection and not self._connection.is_dead:
            return self._connection
        await self._hang_up()
        self._enter(State.CONNECTING)
        try:
            if self.boot.transport == "mqtt":
                raise OSError("the version check left the device on MQTT")
            connection = await Connection.open(self._network, self.board, self.flash, self.record)
        except OSError as error:
            self.record.add("error", f"cannot open a conversation: {error}")
            self._enter(State.IDLE)
            return None
        self._connection = connection
        self.playback.configure(connection.rate_hz, connection.frame_ms)
        self._reader = self._spawn(self._read(connection))
        return connection

    async def _listen(self, mode: str) -> None:
        is_streaming = self._microphone.is_on and mode == self.mode
        self.mode = mode
        self._enter(State.LISTENING)
        if is_streaming:
            return
        if self.board.discards_at_stop:
            self.playback.flush()
        elif mode == "auto" and self.playback.plays_until_s > now():
            self._state_timer = self._spawn(self._listen_after_playback())
            return
        await self._start_listening()

    async def _listen_after_playback(self) -> None:
        await asyncio.sleep(self.playback.plays_until_s - now())
        self._queue(self._start_listening)

    async def _start_listening(self) -> None:
        if self.state is State.LISTENING:
            await self._tell("listen", state="start", mode=self.mode)
            self._microphone.open()

    async def _start_speaking(self) -> None:
        if self._connection and self.state in (State.IDLE, State.LISTENING):
            self._enter(State.SPEAKING)
            self.playback.begin_reply()
            if self.mode != "realtime":
                self._microphone.close()
            self._state_timer = self._spawn(self._watch_for_wedge(self._connection))

    async def _stop_speaking(self) -> None:
        if self.state is State.SPEAKING and self.mode == "manual":
            self._enter(State.IDLE)
        elif self.state is State.SPEAKING:
            await self._listen(self.mode)

    async def _watch_for_wedge(self, connection: Connection) -> None:
        while not connection.is_dead:  # noqa: ASYNC110
            await asyncio.sleep(1)
        raise Crash(f"stuck in speaking: no tts stop, nor anything else, for {DEAD_AFTER_S} s")

    async def _send_audio(self) -> None:
        while self._connection and self._microphone.queue:
            await self._connection.send_audio(self._microphone.queue.popleft())

    async def _answer(self, connection: Connection, request: object) -> None:
        reply, late_s = await self.mcp.answer(request)
        if reply and not late_s:
            await connection.send_mcp(reply)
        elif reply and late_s < math.inf:
            self._spawn(self._answer_late(connection, reply, late_s))

    async def _answer_late(self, connection: Connection, reply: str, late_s: float) -> None:
        await asyncio.sleep(late_s)
        await connection.send_mcp(reply)

    async def _hang_up(self, only: Connection | None = None) -> None:
        if not (connection := self._connection) or only not in (None, connection):
            return
        if self._reader:
            self._reader.cancel()
        await connection.socket.drop()
        self._connection = None
        self._microphone.close()
        self._microphone.queue.clear()
        self.playback.flush()
        self._enter(State.IDLE)

    async def _switch_off(self) -> None:
        await self._hang_up()
        self._enter(State.OFF)

    async def _reboot(self) -> None:
        await self._switch_off()
        self.record.add("reboot", "")
        self.mcp.vision_url = self.mcp.vision_token = ""
        self.boot = Boot(self._network, self.board, self.flash, self.record)
        self._start()

    def _start(self) -> None:
        self._enter(State.STARTING if self.flash.ota_url else State.IDLE)
        if self.flash.ota_url:
            self._spawn(self._check_version())

    async def _check_version(self) -> None:
        await self.boot.run()
        self._enter(State.IDLE)

    async def _tell(self, kind: str, **fields: str) -> None:
        if self._connection:
            await self._connection.tell(kind, **fields)

    def _enter(self, state: State) -> None:
        if self._state_timer:
            self._state_timer.cancel()
        if state in (State.IDLE, State.LISTENING):
            self.screen.face = "neutral"
        if state is not self.state:
            self.state = state
            self.record.add("state", state.value)

    # The reader, and the tasks.

    async def _read(self, connection: Connection) -> None:
        with suppress(OSError):
            async for message in connection.messages:
                match message:
                    case bytes() if self.state is State.SPEAKING:
                        self.playback.take(message)
                    case bytes():
                        self.record.add("dropped", "not speaking")
                    case {"type": "tts", "state": "start"}:
                        self._queue(self._start_speaking)
                    case {"type": "tts", "state": "stop"}:
                        self._queue(self._stop_speaking)
                    case {"type": "system", "command": "reboot"}:
                        self._queue(self._reboot)
                    case {"type": "mcp", "payload": request} if self.board.has_mcp:
                        self._queue(partial(self._answer, connection, request))
                    case _:
                        self.screen.show(message)
        self._queue(partial(self._hang_up, connection))

    async def _main_loop(self) -> None:
        while True:
            job = await self._jobs.get()
            await job()

    def _queue(self, job: Job) -> None:
        self._jobs.put_nowait(job)

    async def _do(self, job: Job) -> None:
        done = asyncio.Event()

        async def run() -> None:
            await job()
            done.set()

        self._queue(run)
        waiting = self._spawn(_wait_for(done))  # a task of ours, so that a crash ends it
        if self.state is State.OFF:
            waiting.cancel()
        await asyncio.wait([waiting])
        if self._failure:
            raise self._failure

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)
        return task

    def _reap(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()) and not self._failure:
            self._failure = error
            self.record.crash = error if isinstance(error, Crash) else None
            self.cut_power()


async def _wait_for(event: asyncio.Event) -> None:
    await event.wait()
