"""Enrolling, listing and removing the people whose voices Roro knows."""

import asyncio
import base64
import binascii

import soundfile
from aiohttp import web
from pydantic import BaseModel, Field

from roro_box.audio.samples import HEARING_RATE_HZ, Samples, read_sound
from roro_box.errors import RoroError
from roro_box.memory.people import SENTENCES, People
from roro_box.web.health import Status
from roro_box.web.refusals import body

MAX_BODY_BYTES = 16 << 20
LONGEST_RECORDING_S = 30


class Enrolment(BaseModel):
    name: str
    recordings: list[str] = Field(min_length=SENTENCES, max_length=SENTENCES)


def routes(status: Status) -> web.RouteTableDef:
    table = web.RouteTableDef()

    @table.get("/api/people")
    @table.get("/api/admin/people")
    async def everyone(request: web.Request) -> web.Response:
        people = status.ready().people
        can_enrol = people.voiceprinter is not None
        return web.json_response({"people": _listed(people), "can_enrol": can_enrol})

    @table.post("/api/people")
    @table.post("/api/admin/people")
    async def enrol(request: web.Request) -> web.Response:
        people = status.ready().people
        asked = await body(request, Enrolment, MAX_BODY_BYTES)
        sentences = [await asyncio.to_thread(_decode, text) for text in asked.recordings]
        name = await people.enrol(asked.name.strip(), sentences, may_replace=True)
        return web.json_response({"name": name}, status=201)

    @table.delete("/api/people/{name}")
    @table.delete("/api/admin/people/{name}")
    async def remove(request: web.Request) -> web.Response:
        services = status.ready()
        if not (name := services.people.named(request.match_info["name"])):
            raise web.HTTPNotFound(text="nobody of that name has enrolled\n")
        await asyncio.shield(services.remove_person(name))
        return web.Response(status=204)

    return table


def _listed(people: People) -> list[dict[str, object]]:
    return [{"name": name, "is_recognised": people.can_recognise(name)} for name in people.names]


def _decode(recording: str) -> Samples:
    try:
        sound = read_sound(base64.b64decode(recording), LONGEST_RECORDING_S)
    except binascii.Error, ValueError, soundfile.SoundFileError:
        raise RoroError("each recording must be a WAV, FLAC, Ogg or MP3 file in base64") from None
    return sound.at(HEARING_RATE_HZ)
