"""Joins a room to a call. Meanwhile the room can ask Roro for one thing only: to hang up."""

import asyncio
from collections.abc import Callable

from roro_box.audio.resampler import Resampler
from roro_box.audio.samples import HEARING_RATE_HZ, SPEAKING_RATE_HZ, Samples
from roro_box.conversation.outlet import Handset
from roro_box.conversation.services import Services
from roro_box.engines.interfaces import Hints
from roro_box.errors import explain
from roro_box.hearing.listener import Listener
from roro_box.hearing.wake import after_phrase
from roro_box.phone.line import CallAudio

LONGEST_COMMAND_S, AFTER_PAUSE_MS = 3.0, 500
HANG_UP = "hang_up"


class Speakerphone:
    def __init__(self, services: Services, handset: Handset, audio: CallAudio) -> None:
        self._services = services
        self._handset = handset
        self._audio = audio
        self._listener = Listener(services.new_activity(), services.settings.turn.max_speech_s)
        self._upwards = Resampler(HEARING_RATE_HZ, SPEAKING_RATE_HZ)
        self._utterances: asyncio.Queue[Samples] = asyncio.Queue(1)
        self._is_over = asyncio.Event()

    async def run(self) -> None:
        """Until either side ends it."""
        async with asyncio.TaskGroup() as tasks:
            with self._handset.patched(self._hear, self._is_over.set) as play:
                work = tasks.create_task(self._play(play)), tasks.create_task(self._obey())
                await self._is_over.wait()
                for task in work:
                    task.cancel()

    async def _play(self, play: Callable[[Samples], None]) -> None:
        upwards = Resampler(HEARING_RATE_HZ, SPEAKING_RATE_HZ)
        async for samples in self._audio.heard():
            play(upwards(samples))
        self._is_over.set()

    def _hear(self, samples: Samples) -> None:
        self._audio.play(self._upwards(samples))
        listener = self._listener
        for _ in listener.push(samples):
            pass
        if len(listener.audio) and listener.silence_ms > AFTER_PAUSE_MS:
            if listener.speech_s <= LONGEST_COMMAND_S and not self._utterances.full():
                self._utterances.put_nowait(listener.audio)
            listener.end_utterance()

    async def _obey(self) -> None:
        """What people say to each other stays on the box, and is dropped at once."""
        services, phrases = self._services, self._services.settings.wake.phrases
        recogniser = services.engines.local_recogniser or services.engines.recogniser
        while True:
            utterance = await self._utterances.get()
            try:
                words = await recogniser.listen(Hints(phrases=phrases, is_wary=True)).final(
                    utterance
                )
            except Exception as error:
                explain(error)
                continue
            command = services.grammar.match_part(after_phrase(words, phrases, was_heard=False))
            if command and command.tool == HANG_UP:
                self._is_over.set()
