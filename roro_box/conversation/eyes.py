"""Pictures: for a model that takes them itself, or described by one that can."""

import asyncio
import json
from collections.abc import Sequence

from roro_box.conversation import lines
from roro_box.engines.interfaces import Engines, Prompt, Usage
from roro_box.engines.scheduler import Job, Priority
from roro_box.errors import RoroError
from roro_box.pictures import as_jpeg
from roro_box.speech.clauses import ClauseSplitter
from roro_box.speech.languages import language_of

MOST_PICTURES, LONGEST_DESCRIPTION_CHARS = 4, 800
_DESCRIBER = "Say briefly and exactly what the picture shows, and answer any question about it."


class Eyes:
    def __init__(self, engines: Engines) -> None:
        self._engines = engines

    @property
    def can_see(self) -> bool:
        return self._engines.language_model.sees or self._engines.sight is not None

    async def look(
        self, files: Sequence[bytes], question: str, job: Job
    ) -> tuple[list[bytes], list[str]]:
        """The pictures to give the model, or else the notes that tell it what they show."""
        pictures, sight = [await asyncio.to_thread(as_jpeg, f) for f in files], self._engines.sight
        if self._engines.language_model.sees or not sight:
            return pictures, []
        seen = [await sight.describe(picture, question, job) for picture in pictures]
        quoted = (json.dumps(text[:LONGEST_DESCRIPTION_CHARS], ensure_ascii=False) for text in seen)
        return [], [lines.PICTURE_SHOWS.format(text) for text in quoted]

    async def describe(self, file: bytes, question: str) -> str:
        """Outside any conversation."""
        model, sight, job = self._engines.language_model, self._engines.sight, Job(Priority.AHEAD)
        picture = await asyncio.to_thread(as_jpeg, file)
        question = question.strip() or lines.WHAT_IS_THIS["en"]
        if model.sees:
            prompt = Prompt("", _DESCRIBER, (), question, language_of(question, "en"), [picture])
            splitter = ClauseSplitter()  # it drops tags and thinking
            clauses = [c async for p in model.reply(prompt, job, Usage()) for c in splitter.feed(p)]
            return "".join(clause.text for clause in [*clauses, *splitter.finish()]).strip()
        if not sight:
            raise RoroError("Roro cannot see: there is no vision model, and no server with one")
        return await sight.describe(picture, question, job)
