"""Which token opens which route."""

from dataclasses import dataclass

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from roro_box.asker import Trust
from roro_box.satellites import Device, Satellite, Satellites
from roro_box.store.agent_tokens import AgentTokens
from roro_box.store.token import fits_hash, hash_of
from roro_box.web.addresses import PHOTO_PATH, SOCKET_PATH, VERSION_CHECK_PATH
from roro_box.web.connections import Connections

PUBLIC_PATHS = frozenset({"/health", VERSION_CHECK_PATH, f"{VERSION_CHECK_PATH}/activate"})
MCP_PATH = "/mcp"


@dataclass(frozen=True)
class Credential:
    """Each handler of a route that is not public finds one in `request[CREDENTIAL]`."""

    name: str
    trust: Trust
    satellite: Satellite | None = None


CREDENTIAL = web.RequestKey("credential", Credential)
ADMIN = Credential("admin", Trust.OWNER)


def require_credential(
    admin_token: str, satellites: Satellites, tokens: AgentTokens, connections: Connections
) -> Middleware:
    admin_hash = hash_of(admin_token)

    def credential_of(request: web.Request) -> Credential | None:
        if not (token := bearer(request)):
            return None
        if fits_hash(token, admin_hash):
            return ADMIN
        path = _path(request)
        if path == SOCKET_PATH and (satellite := satellites.admit(device_of(request), token)):
            return Credential(f"satellite/{satellite.id}", Trust.ROOM, satellite)
        if path == MCP_PATH and (name := tokens.holder_of(token)):
            return Credential(f"agent/{name}", Trust.AGENT)
        is_upload = (request.method, path) == ("POST", PHOTO_PATH)
        if is_upload and (camera := connections.with_photo_token(token)):
            return Credential(f"photo/{camera.device_id}", Trust.ROOM)
        return None

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        if _path(request) not in PUBLIC_PATHS:
            if not (credential := credential_of(request)):
                raise unauthorised()
            request[CREDENTIAL] = credential
        return await handler(request)

    return check


def unauthorised() -> web.HTTPUnauthorized:
    return web.HTTPUnauthorized(
        text="send a token that opens this route, as Authorization: Bearer <token>\n",
        headers={"WWW-Authenticate": "Bearer"},
    )


def bearer(request: web.Request) -> str:
    scheme, _, token = header(request, "Authorization").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def device_of(request: web.Request) -> Device:
    return Device(header(request, "Device-Id").lower(), header(request, "Client-Id"))


def header(request: web.Request, name: str, default: str = "") -> str:
    """Satellites that run in a browser cannot set headers, and use the query instead."""
    in_query = request.query.get(name.lower()) if _path(request) == SOCKET_PATH else None
    return request.headers.get(name) or in_query or default


def _path(request: web.Request) -> str:
    return request.path.removesuffix("/")
