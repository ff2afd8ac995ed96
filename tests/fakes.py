"""Scripted engines, and a person who talks to them."""

import asyncio
import re
import tempfile
from dataclasses import dataclass, replace

import numpy as np
from sqlite_utils import Database

from roro_box.audio.samples import HEARING_RATE_HZ, SPEAKING_RATE_HZ, Sound
from roro_box.conversation.services import Services
from roro_box.engines.interfaces import Call, Engines, LanguageNotSpokenError
from roro_box.engines.transcription import join_words
from roro_box.home.devices import CONFIRM_WITHIN_S, Device, Outcome, State
from roro_box.settings import Settings
from roro_box.store.migrations import migrations
from tests.clock import now

PACKET_S = 0.06
WORD_S = 0.3


def tone(seconds, rate_hz, hz=300):
    moments = np.arange(round(seconds * rate_hz)) / rate_hz
    return (0.2 * np.sin(2 * np.pi * hz * moments)).astype(np.float32)


def seconds_to_say(text):
    return WORD_S * max(len(re.findall(r"[\u4e00-\u9fff]|[^\s\u4e00-\u9fff]+", text)), 1)


@dataclass
class Spoken:
    text: str
    start_s: float
    end_s: float


class Person:
    """Their speech is a tone. They are also the recogniser, since only they know the words."""

    def __init__(self):
        self.script = []
        self.failure = None

    def says(self, text, at_s, lasting_s=None):
        """Returns when they finish."""
        self.script.append(Spoken(text, at_s, at_s + (lasting_s or seconds_to_say(text))))
        return self.script[-1].end_s

    def coughs(self, at_s):
        return self.says("", at_s)

    async def microphone(self, deliver, loudness=1):
        while True:
            await asyncio.sleep(PACKET_S)
            is_speaking = any(s.start_s <= now() - PACKET_S / 2 < s.end_s for s in self.script)
            deliver(tone(PACKET_S, HEARING_RATE_HZ, 1500) * is_speaking * loudness)

    def listen(self, hints):
        self.hints = hints
        return _Transcription(self, now())


@dataclass
class _Transcription:
    person: Person
    begun_s: float

    async def partial(self, audio, *, even_if_costly):
        return None

    async def final(self, audio):
        words, silent = "", np.argmax(np.abs(audio) > 0.02)
        since_s = min(now() - (len(audio) - silent) / HEARING_RATE_HZ + 2 * PACKET_S, self.begun_s)
        for spoken in self.person.script:
            if since_s < spoken.end_s and spoken.start_s < now():
                words = join_words(words, spoken.text)
        await asyncio.sleep(0.1)
        if failure := self.person.failure:
            self.person.failure = None
            raise failure
        return words


class Loudness:
    def speech_probability(self, frame):
        return float(frame.std() > 0.02)

    def forget(self):
        pass


class Judge:
    verdict = 0.95

    async def completeness(self, audio):
        return self.verdict


class Model:
    def __init__(self):
        self.replies = {}
        self.prompts = []
        self.warmed = []
        self.writing = 0
        self.thinks_s = 0.03
        self.speaks_chinese = True
        self.sees = False
        self.calls = []
        self.errands = []

    def will_say(self, reply, to=""):
        """`reply` may be an exception to raise."""
        self.replies[to] = reply

    def will_call(self, tool, *, is_doubtful=False, **arguments):
        self.calls.append(Call(tool, arguments, is_doubtful))

    async def choose(self, errand, job):
        self.errands.append(errand)
        await asyncio.sleep(self.thinks_s)
        is_offered = self.calls and self.calls[0].name in [offer.name for offer in errand.offers]
        return self.calls.pop(0) if is_offered else None

    async def warm(self, prompt, job):
        self.warmed.append(prompt)

    def count_tokens(self, text):
        return len(text.encode()) // 4

    async def forget(self):
        self.warmed.clear()

    async def reply(self, prompt, job, usage):
        if prompt.language == "zh" and not self.speaks_chinese:
            raise LanguageNotSpokenError("no Chinese")
        self.prompts.append(prompt)
        cues = [cue for cue in self.replies if cue in prompt.words]
        reply = self.replies[max(cues, key=len)] if cues else "Very well."
        self.writing += 1
        try:
            await asyncio.sleep(self.thinks_s)
            if isinstance(reply, Exception):
                raise reply
            for start in range(0, len(reply), 3):
                await asyncio.sleep(0.005)
                yield reply[start : start + 3]
        finally:
            self.writing -= 1


class Voice:
    def __init__(self):
        self.phrases = []
        self.failure = None

    async def speak(self, phrase, job):
        if self.failure:
            raise self.failure
        self.phrases.append(phrase)
        await asyncio.sleep(0.02)
        yield Sound(tone(seconds_to_say(phrase.text), SPEAKING_RATE_HZ), SPEAKING_RATE_HZ)


@dataclass
class Server:
    role: str
    down_since: float | None = None


class Gadget(Device):
    is_available, state = True, State()

    def __init__(self, label, **state):
        super().__init__(label)
        self.state, self.changes, self.outcome = State(**state), [], Outcome.CONFIRMED

    async def apply(self, change):
        if not self.is_available:
            return Outcome.OFFLINE
        self.changes.append(change)
        await asyncio.sleep(CONFIRM_WITHIN_S if self.outcome is Outcome.UNANSWERED else 0.05)
        if self.outcome is Outcome.CONFIRMED:
            self.state = replace(self.state, is_on=change.is_on is not False)
        return self.outcome


class MemoryStore:
    """The real schema without the thread, which a fake clock would not wait for."""

    def __init__(self):
        self.db = Database(memory=True)
        migrations.apply(self.db)

    def run(self, work):
        result = asyncio.get_running_loop().create_future()
        result.set_result(work(self.db))
        return result

    read = run

    async def empty_log(self):
        pass


class House:
    """The services of a box whose engines are all scripted."""

    def __init__(self, tools=(), store=None, voiceprinter=None, sight=None, **settings):
        self.person, self.model, self.voice, self.judge = Person(), Model(), Voice(), Judge()
        self.server = Server("llm")
        self.store = store or MemoryStore()
        engines = Engines(
            self.person,
            self.model,
            self.voice,
            self.judge,
            [self.server],
            voiceprinter=voiceprinter,
            sight=sight,
        )
        self._folder = tempfile.TemporaryDirectory()
        settings = Settings(**{"data_dir": self._folder.name} | settings)
        self.services = Services(settings, engines, Loudness, self.store, tools)

    @property
    def stored(self):
        return list(
            self.store.db.execute("SELECT said, reply FROM turns WHERE source != 'command'")
        )
