"""Between turns, brings the model's cache up to where the next words will go."""

import asyncio

from roro_box.asker import Asker
from roro_box.conversation.services import Services
from roro_box.conversation.session import Session
from roro_box.engines.scheduler import Job, Priority
from roro_box.errors import explain
from roro_box.rooms import Room


class Warmer:
    def __init__(
        self, services: Services, session: Session, room: Room, tasks: asyncio.TaskGroup
    ) -> None:
        self._services = services
        self._session = session
        self._room = room
        self._tasks = tasks
        self._warming: asyncio.Task[None] | None = None

    def start(self, asker: Asker) -> None:
        self.stop()
        self._warming = self._tasks.create_task(self._warm(asker))

    def stop(self) -> None:
        if self._warming:
            self._warming.cancel()

    async def _warm(self, asker: Asker) -> None:
        services, language = self._services, self._room.language or self._session.language
        try:
            if script := self._session.script:
                return await script.warm(Job(Priority.BACKGROUND))
            prompt = await services.prompter.opening(self._session.key, asker, language)
            await services.engines.language_model.warm(prompt, Job(Priority.BACKGROUND))
        except Exception as error:
            explain(error)
