"""The one place that wires the parts together."""

import asyncio
import gc
import logging
import os
import signal
import sys
from contextlib import AsyncExitStack, closing, suppress

import aiohttp
from aiohttp import web

from roro_box.asker import Asker, Trust
from roro_box.calls.phone import Phone
from roro_box.channels.speaker.card import Card
from roro_box.channels.speaker.channel import SpeakerChannel
from roro_box.conversation.services import Services
from roro_box.engines.interfaces import Engines, Hints
from roro_box.engines.loading import load_local, model_for_calls, with_servers
from roro_box.engines.scheduler import Job, Priority, Scheduler
from roro_box.engines.selftest import speak_sample
from roro_box.engines.silero import GatedSilero
from roro_box.errors import RoroError
from roro_box.links import start_links
from roro_box.memory.upkeep import Upkeep
from roro_box.models.catalog import Box, Role
from roro_box.models.folder import ModelsFolder, Selection
from roro_box.phone.contacts import Contacts
from roro_box.phone.hands_free import HandsFree
from roro_box.satellites import Satellites
from roro_box.settings import Settings
from roro_box.store.agent_tokens import AgentTokens
from roro_box.store.database import Store
from roro_box.store.token import admin_token
from roro_box.web.app import make_app
from roro_box.web.health import Status
from roro_box.web.phone import routes as phone_routes

log = logging.getLogger(__name__)

FIRST_RETRY_S, LONGEST_RETRY_S = 30, 3600


async def serve_until_signalled(settings: Settings) -> None:
    """SIGTERM stops it as cleanly as Ctrl-C does."""
    serving = asyncio.create_task(serve(settings))
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, serving.cancel)
    with suppress(asyncio.CancelledError):
        await serving


async def serve(settings: Settings) -> None:
    """Runs until it is cancelled."""
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = Status()
    async with AsyncExitStack() as parts:
        store = parts.enter_context(closing(Store(settings.data_dir / "roro.db")))
        http = await parts.enter_async_context(aiohttp.ClientSession())
        satellites, tokens = Satellites(store), AgentTokens(store)
        await asyncio.gather(satellites.open(), tokens.open())
        line, contacts = HandsFree(settings.phone, store), Contacts(store)
        await contacts.open()
        app = make_app(status, admin_token(settings, create=True), satellites, tokens, settings)
        app.add_routes(phone_routes(contacts, line))
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=3)
        await runner.setup()
        parts.push_async_callback(runner.cleanup)
        await _listen(runner, settings)

        await _find_models(settings, status)
        status.stage = "loading models"
        engines = with_servers(await _load(settings, status.selection), settings, http)
        phone = Phone(line, contacts)
        services = Services(settings, engines, GatedSilero, store, phone.tools)
        phone.join(services, model_for_calls(engines.language_model, settings, http))
        services.know_satellites(satellites.rooms)
        await services.open()
        await _warm_up(services)
        async with asyncio.TaskGroup() as tasks:
            await start_links(services, phone, status, tasks)
            status.links.append(lambda: {"phone": line.health()})
            tasks.create_task(phone.run())
            tasks.create_task(line.run())
            status.services, status.stage = services, "ready"
            gc.freeze()  # a full collection over what is loaded would stall a turn
            log.info("ready: talk to Roro with `roro-box chat`")
            tasks.create_task(services.agenda.run(services.controls.carry_out))
            tasks.create_task(Upkeep(services.memory, engines, services.idleness).run())
            if settings.speaker.enabled:
                status.speaker = SpeakerChannel(services, Card(settings.speaker))
                tasks.create_task(status.speaker.run())


async def _listen(runner: web.AppRunner, settings: Settings) -> None:
    host, port = settings.server.host, settings.server.port
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        raise RoroError(f"cannot listen on {host} port {port}: {error.strerror}") from None
    log.info("listening on %s port %d", host, port)


async def _find_models(settings: Settings, status: Status) -> None:
    """Goes to the network only if a turn could not be answered with what is here."""
    folder, retry_s = ModelsFolder(settings.models_dir), FIRST_RETRY_S

    async def lacking() -> list[Role]:
        status.selection = await asyncio.to_thread(folder.select, Box.here())
        return status.selection.lacking

    while roles := await lacking():
        for role in roles:
            log.info("%s", status.selection.describe(role))
        status.stage = "downloading models"
        await _pull_missing(settings)
        if not (roles := await lacking()):
            break
        status.stage = f"no model for {', '.join(roles)}; trying again in {retry_s} s"
        log.error("%s", status.stage)
        await asyncio.sleep(retry_s)
        retry_s = min(retry_s * 2, LONGEST_RETRY_S)
    _report(status.selection)


async def _pull_missing(settings: Settings) -> None:
    """In a process of its own, which takes the memory of conversion away with it."""
    command = "-P", "-m", "roro_box", "models", "pull", "--missing"
    environment = os.environ | {"RORO_MODELS_DIR": str(settings.models_dir)}
    child = await asyncio.create_subprocess_exec(
        sys.executable, *command, "--config", os.devnull, env=environment
    )
    try:
        await child.wait()
    finally:
        with suppress(ProcessLookupError):
            child.terminate()
        await child.wait()


def _report(selection: Selection) -> None:
    for role in Role:
        level = logging.WARNING if role in selection.notes else logging.INFO
        log.log(level, "%s", selection.describe(role))
    if selection.notes:
        log.warning("to try the missing models again, run `roro-box models pull` and restart")


async def _load(settings: Settings, selection: Selection) -> Engines:
    """Each engine runs once, so that the first turn is as quick as later ones."""
    scheduler = Scheduler()
    engines = await scheduler.load(lambda: load_local(selection.models, scheduler, settings))
    if Role.VOICE_ZH in selection.models:
        await speak_sample(engines.voice, "zh")
    speech = await speak_sample(engines.voice, "en")
    await engines.recogniser.listen(Hints()).final(speech)
    if engines.spotter:
        await engines.spotter.listen().has_phrase(speech, is_paused=True)
    if engines.turn_judge:
        await engines.turn_judge.completeness(speech)
    if engines.voiceprinter:
        await engines.voiceprinter.voiceprint(speech)
    return engines


async def _warm_up(services: Services) -> None:
    """Conversations borrow the character's tokens from this one."""
    asker = Asker(Trust.OWNER, "", character=services.personas.chosen_by(None))
    opening = await services.prompter.opening("", asker, "en")
    await services.engines.language_model.warm(opening, Job(Priority.BACKGROUND))
    services.grammar.warm()
