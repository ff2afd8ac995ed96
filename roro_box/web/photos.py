"""/api/vision/explain: a satellite's photo for its conversation, or the owner's to be described."""

import asyncio
import secrets

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError

from roro_box.errors import RoroError
from roro_box.pictures import MOST_PICTURE_BYTES
from roro_box.web.addresses import PHOTO_PATH
from roro_box.web.connections import Connections
from roro_box.web.credentials import ADMIN, CREDENTIAL, bearer, unauthorised
from roro_box.web.health import Status

MAX_TEXT_BYTES = 16 << 10
MOST_PARTS = 8
MOST_AT_ONCE = 4  # for each credential, since each is held in memory
UPLOAD_S = 30  # a device has given up by then
USAGE = 'POST multipart/form-data with a picture as "file" and, if you like, a "question"'


class _Refusal(RoroError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def routes(status: Status, connections: Connections) -> web.RouteTableDef:
    table = web.RouteTableDef()
    senders: list[str] = []  # of the pictures that are under way

    @table.get(PHOTO_PATH)
    async def usage(request: web.Request) -> web.Response:
        return web.Response(text=f"{USAGE}.\n")

    @table.post(PHOTO_PATH)
    async def explain(request: web.Request) -> web.Response:
        senders.append(sender := request[CREDENTIAL].name)
        try:
            if senders.count(sender) > MOST_AT_ONCE:
                raise _Refusal(429, f"the limit is {MOST_AT_ONCE} pictures at a time")
            return web.json_response({"success": True} | await answer(request))
        except RoroError as error:
            code = error.status if isinstance(error, _Refusal) else 400
            return web.json_response({"success": False, "message": str(error)}, status=code)
        finally:
            senders.remove(sender)

    async def answer(request: web.Request) -> dict[str, object]:
        services = status.ready()
        file, question = await _upload(request)
        if request[CREDENTIAL] == ADMIN:
            return {"text": await services.eyes.describe(file, question)}
        if not (camera := connections.with_photo_token(bearer(request))):  # it hung up meanwhile
            raise unauthorised()
        camera.receive(file)  # the device can do nothing else until it has our answer
        return {"photo_id": secrets.token_hex(4)}

    return table


async def _upload(request: web.Request) -> tuple[bytes, str]:
    if request.content_type != "multipart/form-data":
        raise RoroError(USAGE)
    try:
        async with asyncio.timeout(UPLOAD_S):
            parts = await _parts(request)
    except TimeoutError:
        raise _Refusal(408, f"the upload took over {UPLOAD_S} s") from None
    except (
        ValueError,
        AssertionError,  # how aiohttp's reader meets some broken boundaries
        RuntimeError,
        ConnectionError,
        HttpProcessingError,
        web.RequestPayloadError,
    ):
        raise RoroError(f"the upload is broken or cut short; {USAGE}") from None
    if not parts.get("file"):
        raise RoroError(f"there is no picture; {USAGE}")
    return parts["file"], parts.get("question", b"").decode(errors="replace")


async def _parts(request: web.Request) -> dict[str, bytes]:
    """In memory: `request.post()` would write the picture to the disk."""
    parts: dict[str, bytes] = {}
    async for part in await request.multipart():
        if not isinstance(part, BodyPartReader) or not part.name or part.name in parts:
            raise RoroError(f"each part needs a name of its own; {USAGE}")
        if len(parts) == MOST_PARTS:
            raise _Refusal(413, f"the limit is {MOST_PARTS} parts")
        most, content = MOST_PICTURE_BYTES if part.name == "file" else MAX_TEXT_BYTES, bytearray()
        while not part.at_eof():
            content += await part.read_chunk(64 << 10)
            if len(content) > most:
                limits = f"{MOST_PICTURE_BYTES >> 20} MiB, and for text {MAX_TEXT_BYTES >> 10} KiB"
                raise _Refusal(413, f"the limit for a picture is {limits}")
        parts[part.name] = bytes(content)
    return parts
