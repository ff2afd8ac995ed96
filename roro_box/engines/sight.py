"""The local vision model, in a child process for each picture.

Encoding a picture is one step of many seconds, which the scheduler could not interrupt. A child at
the lowest priority gives way to hearing, can be stopped at once, and takes its memory with it.
"""

import asyncio
import json
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress

from roro_box.engines.scheduler import Job
from roro_box.errors import RoroError
from roro_box.models.folder import Model, ModelsFolder

MOST_QUESTION_CHARS = 300
MOST_DESCRIPTION_TOKENS = 120
LONGEST_LOOK_S = 180  # with the wait for earlier pictures
MOST_PICTURES_AT_ONCE = 4  # one is looked at, and the others wait
EXPLAINED = 3  # the child's exit status when its output is the cause of a failure
COMMAND = "nice", "-n", "19", sys.executable, "-P", "-m", "roro_box.engines.llama.looking"


def sight_request(question: str) -> str:
    request = "Describe this picture in two sentences."
    question = question.strip()[:MOST_QUESTION_CHARS]
    return f"{request} Then answer: {question}" if question else request


class LocalSight:
    def __init__(self, model: Model, threads: int) -> None:
        self._model = model
        self._threads = threads
        self._one_at_a_time = asyncio.Lock()
        self._pictures = 0
        self._is_checked = False

    async def describe(self, picture: bytes, question: str, job: Job) -> str:
        if self._pictures >= MOST_PICTURES_AT_ONCE:
            raise RoroError("too many pictures are waiting to be looked at; try again shortly")
        self._pictures += 1
        try:
            async with asyncio.timeout(LONGEST_LOOK_S), self._one_at_a_time:
                await self._check_files()
                return await self._look(picture, question)
        except TimeoutError:
            raise RoroError(f"the vision model took over {LONGEST_LOOK_S} s") from None
        except OSError as error:
            raise RoroError(f"the vision model cannot be started: {error.strerror}") from None
        finally:
            self._pictures -= 1

    async def _check_files(self) -> None:
        if not self._is_checked:
            await asyncio.to_thread(ModelsFolder(self._model.folder.parent).open, self._model.name)
            self._is_checked = True

    async def _look(self, picture: bytes, question: str) -> str:
        arguments = self._model.folder, str(self._threads)
        # llama.cpp's log quotes the question.
        child = await asyncio.create_subprocess_exec(
            *COMMAND, *arguments, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        )
        try:
            output, _ = await child.communicate(json.dumps(question).encode() + b"\n" + picture)
        finally:
            with suppress(ProcessLookupError):
                child.kill()
            await child.wait()
        text = output.decode(errors="ignore")
        if not child.returncode:
            return text
        causes = {EXPLAINED: text, -signal.SIGKILL: "it was killed, most likely for lack of memory"}
        raise RoroError(f"the vision model failed: {causes.get(child.returncode, 'it crashed')}")
