"""A model's self-test: the voice speaks, the recogniser hears it, the model answers.

It runs as a child process, because sherpa-onnx and llama.cpp end the process on a bad file.
"""

import asyncio
import re
import sys

import numpy as np
from pydantic import TypeAdapter

from roro_box.audio.samples import HEARING_RATE_HZ, Samples, Sound, silence
from roro_box.engines.embedder import SentenceEmbedder
from roro_box.engines.interfaces import Hints, Phrase, Prompt, Usage, Voice
from roro_box.engines.llama.model import LlamaModel
from roro_box.engines.loading import load_recogniser, load_voice
from roro_box.engines.scheduler import Job, Priority, Scheduler
from roro_box.engines.smart_turn import SmartTurn
from roro_box.engines.spotter import load_spotter
from roro_box.engines.voiceprint import SHORTEST_SAMPLES, SherpaVoiceprinter
from roro_box.errors import RoroError
from roro_box.language import Language
from roro_box.models.catalog import Role
from roro_box.models.folder import Model
from roro_box.settings import LanguageModelSettings

THREADS = 2
SENTENCES: dict[Language, list[str]] = {
    "en": ["good ", "morning, ", "the ", "weather ", "is ", "lovely ", "today"],
    "zh": ["早上", "好，", "今天", "的", "天气", "很好"],
}
WAKE_PHRASES: dict[Language, str] = {"en": "hello computer", "zh": "你好朋友"}
WAKE_TRIES = 3  # a voice never says it the same way twice, and a good model misses now and then
# A sentence, one that means the same in other words, and one that does not.
MEANINGS = [
    ("My dog is ill.", "Our puppy feels sick.", "The train leaves at noon."),
    ("我的狗生病了。", "我家小狗不舒服。", "火车中午出发。"),
]
LEAST_LEAD = 0.2  # of the like sentence's cosine over the unlike one's
OTHER_SENTENCE = "please remind me to water the plants this evening"
DEEPER = 0.65  # speech that is played at this speed is another person's


async def speak_sample(voice: Voice, language: Language, text: str | None = None) -> Samples:
    phrase = Phrase(text or "".join(SENTENCES[language]), language)
    pieces = [piece async for piece in voice.speak(phrase, Job(Priority.BACKGROUND))]
    sound = Sound(np.concatenate([piece.samples for piece in pieces]), pieces[0].rate_hz)
    return sound.at(HEARING_RATE_HZ)


async def _check_spotter(model: Model, voice: Voice, scheduler: Scheduler) -> None:
    """One language is enough: some models have only one, and espeak-ng's Mandarin is poor."""
    spotter = load_spotter(model, WAKE_PHRASES.values(), scheduler)
    if spotter is None:
        raise RoroError("its tokens are neither English phones nor pinyin initials and finals")

    async def wakes(language: Language, text: str | None = None) -> bool:
        speech = await speak_sample(voice, language, text)
        audio = np.concatenate([silence(0.3, HEARING_RATE_HZ), speech])  # as a microphone gives it
        return await spotter.listen().has_phrase(audio, is_paused=True)

    spelt = [(language, text) for language, text in WAKE_PHRASES.items() if text in spotter.phrases]
    for language, text in spelt * WAKE_TRIES:
        if await wakes(language, text):
            if await wakes(language):
                raise RoroError("it woke at a test sentence that has no wake phrase")
            return
    raise RoroError("it did not catch a test phrase")


async def _check_embedder(model: Model, scheduler: Scheduler) -> None:
    embedder = SentenceEmbedder(model, scheduler, THREADS)
    for sentences in MEANINGS:
        first, like, unlike = await embedder.embed(sentences, Job(Priority.BACKGROUND))
        if first @ like - first @ unlike > LEAST_LEAD:
            return
    raise RoroError("it does not tell like sentences from unlike ones clearly enough")


async def _check_voiceprinter(model: Model, voice: Voice, scheduler: Scheduler) -> None:
    engine = SherpaVoiceprinter(model, scheduler, THREADS)
    sentence = await speak_sample(voice, "en")
    other = await speak_sample(voice, "en", OTHER_SENTENCE)
    deeper = Sound(other, round(HEARING_RATE_HZ * DEEPER)).at(HEARING_RATE_HZ)
    known, same, stranger = [await engine.voiceprint(audio) for audio in (sentence, other, deeper)]
    if not known @ stranger < min(float(known @ same), engine.sure_above):
        raise RoroError("it does not tell two test voices apart")
    await engine.voiceprint(sentence[:SHORTEST_SAMPLES])  # a network may need more frames


def _check_sight(model: Model) -> None:
    from PIL import Image, ImageDraw  # the daemon imports this file too

    from roro_box.engines.llama.looking import Eyes

    picture = Image.new("RGB", (256, 256), "white")
    ImageDraw.Draw(picture).ellipse((32, 32, 224, 224), "red")
    description = Eyes(model.folder, THREADS).describe(picture, "What colour is the circle?")
    if not re.search(r"\bred\b|红", description.lower()):
        raise RoroError("it did not see the colour of a test picture")


async def check(candidate: Model, voices: list[Model]) -> None:
    scheduler = Scheduler()
    voice = load_voice({model.role: model for model in (*voices, candidate)}, scheduler, THREADS)
    match candidate.role:
        case Role.VOICE_EN | Role.VOICE_ZH:
            audio = await speak_sample(voice, "en" if candidate.role is Role.VOICE_EN else "zh")
            if not (0.7 < len(audio) / HEARING_RATE_HZ < 10 and 0.005 < audio.std() < 0.5):
                raise RoroError("what it made of a test sentence does not sound like speech")
        case Role.ASR | Role.ASR_STREAM:
            recogniser = load_recogniser({candidate.role: candidate}, scheduler, THREADS)
            for language, words in SENTENCES.items():
                heard = await recogniser.listen(Hints()).final(await speak_sample(voice, language))
                if sum(word.strip(" ,，") in heard.lower() for word in words) >= 3:
                    return
            raise RoroError("it did not recognise a test sentence")
        case Role.TURN:
            judge = SmartTurn(candidate, scheduler, THREADS)
            if not 0 <= await judge.completeness(await speak_sample(voice, "en")) <= 1:
                raise RoroError("its verdict on a test sentence is not a probability")
        case Role.WAKE:
            await _check_spotter(candidate, voice, scheduler)
        case Role.VOICEPRINT:
            await _check_voiceprinter(candidate, voice, scheduler)
        case Role.EMBEDDER:
            await _check_embedder(candidate, scheduler)
        case Role.VISION:
            _check_sight(candidate)
        case Role.LLM:
            brief = {"max_reply_tokens": 16, "temperature": 0}
            settings = LanguageModelSettings.model_validate(brief)
            model = LlamaModel(candidate, scheduler, THREADS, settings)
            prompt = Prompt("self-test", "You are a helpful assistant.", [], "Say hello.", "en")
            pieces = [p async for p in model.reply(prompt, Job(Priority.BACKGROUND), Usage())]
            if not any(map(str.isalpha, "".join(pieces))):
                raise RoroError("it gave no answer to a test question")


if __name__ == "__main__":
    candidate, *voices = TypeAdapter(list[Model]).validate_json(sys.stdin.buffer.read())
    try:
        asyncio.run(check(candidate, voices))
    except Exception as error:
        sys.exit(" ".join(str(error).split()))  # the parent reports the last line
