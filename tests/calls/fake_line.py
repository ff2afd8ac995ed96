"""A phone on the fake clock. The house's `person` is at the other end."""

import asyncio
from contextlib import asynccontextmanager

from roro_box.asker import Asker, Trust
from roro_box.calls.phone import Phone
from roro_box.conversation.outlet import Wire
from roro_box.conversation.turns import converse
from roro_box.phone.contacts import Contact, Contacts
from roro_box.phone.line import LineState, Stage
from roro_box.skills.registry import ToolCall
from tests.clock import now
from tests.conversation.room import Room
from tests.fakes import MemoryStore


class FakeLine:
    def __init__(self):
        self.state = LineState(Stage.IDLE)
        self.dialled, self.played, self.keys = [], [], ""
        self.picks_up = lambda number: True
        self.person = None
        self._changed = asyncio.Event()

    def become(self, stage, number=""):
        self.state = LineState(stage, number)
        self._changed.set()
        self._changed = asyncio.Event()

    async def changed(self, since):
        while self.state == since:
            await self._changed.wait()
        return self.state

    async def dial(self, number):
        self.dialled.append(number)
        self.become(Stage.DIALLING, number)
        if self.picks_up(number):
            asyncio.get_running_loop().call_later(1, self.become, Stage.ACTIVE, number)

    async def answer(self):
        self.become(Stage.ACTIVE, self.state.number)

    async def hang_up(self):
        self.become(Stage.IDLE)

    async def press(self, keys):
        self.keys += keys

    @asynccontextmanager
    async def audio(self):
        yield self

    async def heard(self):
        packets = asyncio.Queue()
        microphone = asyncio.create_task(self.person.microphone(packets.put_nowait))
        try:
            while self.state.stage is Stage.ACTIVE:
                yield await packets.get()
        finally:
            microphone.cancel()

    def play(self, samples):
        self.played.append((now(), samples))

    def flush(self):
        pass


class Home(Room):
    wire = Wire("test", 1440, 0.24, False, is_sound_card=True, is_duplex=lambda: True)

    async def tool(self, name, **arguments):
        services, asker = self.services, Asker(Trust.AGENT, "")
        call = ToolCall(asker, "en", await services.session("mcp"), arguments, by="program")
        return await services.registry.run(services.registry.named(name), call)

    @property
    def spoken(self):
        return " ".join(phrase.text for phrase in self.voice.phrases)

    def replies_with(self, *answers):
        """The other side says each once Roro has stopped speaking."""

        async def answer():
            for words in answers:
                count = len(self.line.played)
                while len(self.line.played) == count or now() < self.line.played[-1][0] + 0.4:  # noqa: ASYNC110
                    await asyncio.sleep(0.05)
                await self.until(self.person.says(words, at_s=now()))

        self.answering = self.phone.board.spawn(answer())


@asynccontextmanager
async def a_home(**settings):
    line, contacts = FakeLine(), Contacts(store := MemoryStore())
    await contacts.open()
    people = ("Mum", "+15555550101"), ("Sam Reed", "5550102"), ("Sam Young", "5550103")
    await contacts.add([Contact(*person) for person in people])
    phone = Phone(line, contacts)
    home = Home(tools=phone.tools, store=store, **settings)
    home.phone, home.line, line.person = phone, line, home.person
    phone.join(home.services, home.model)
    await home.services.open()
    async with converse(home.services, "box", Asker(Trust.ROOM, "home"), home) as home.conversation:
        running = asyncio.create_task(phone.run())
        try:
            yield home
        finally:
            running.cancel()
            await asyncio.wait([running])
