"""Which token or cookie opens which route."""

import asyncio
from dataclasses import dataclass

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from roro_box.allowance import Allowance
from roro_box.asker import Trust
from roro_box.satellites import Device, Satellite
from roro_box.store.token import fits_hash, hash_of
from roro_box.web import browsers
from roro_box.web.addresses import PHOTO_PATH, SOCKET_PATH, VERSION_CHECK_PATH
from roro_box.web.parts import Parts

STRANGERS_PER_S, STRANGERS_AT_ONCE, LONGEST_WAIT_S = 100, 300, 3
PUBLIC_PATHS = frozenset({VERSION_CHECK_PATH, f"{VERSION_CHECK_PATH}/activate"})
PAGE_PATHS = frozenset({"", "admin", "static", "auth"})  # by their first part
HEALTH_PATH, MCP_PATH = "/health", "/mcp"
# A backup holds the settings' secrets, and restoring one replaces them.
NEED_FRESH_SIGN_IN = frozenset(
    f"/api/admin/backups/{end}" for end in ("{name}", "upload", "restore")
)


@dataclass(frozen=True)
class Credential:
    """Each handler of a route that is not public finds one in `request[CREDENTIAL]`."""

    name: str
    trust: Trust
    satellite: Satellite | None = None
    sign_in: str = ""  # a browser's cookie


CREDENTIAL = web.RequestKey("credential", Credential)
ADMIN = Credential("admin", Trust.OWNER)


def require_credential(parts: Parts) -> Middleware:
    admin_hash, server = hash_of(parts.admin_token), parts.settings.server

    def of_token(request: web.Request, token: str) -> Credential | None:
        if fits_hash(token, admin_hash):
            return ADMIN
        path = _path(request)
        if path == SOCKET_PATH and (satellite := parts.satellites.admit(device_of(request), token)):
            return Credential(f"satellite/{satellite.id}", Trust.ROOM, satellite)
        if path == MCP_PATH and (name := parts.tokens.holder_of(token)):
            return Credential(f"agent/{name}", Trust.AGENT)
        is_upload = (request.method, path) == ("POST", PHOTO_PATH)
        if is_upload and (camera := parts.connections.with_photo_token(token)):
            return Credential(f"photo/{camera.device_id}", Trust.ROOM)
        return None

    def of_cookie(request: web.Request) -> Credential | None:
        if not parts.owner.is_signed_in(cookie := browsers.cookie_of(request)):
            return None
        browsers.check_source(request, server)
        resource = request.match_info.route.resource
        is_guarded = resource and resource.canonical in NEED_FRESH_SIGN_IN
        if is_guarded and not parts.owner.is_fresh(cookie):
            raise web.HTTPPreconditionRequired(text="this needs the password; sign in again\n")
        return Credential("owner", Trust.OWNER, sign_in=cookie)

    def of_request(request: web.Request) -> Credential | None:
        return of_token(request, token) if (token := bearer(request)) else of_cookie(request)

    def is_owners(request: web.Request) -> bool:
        has_token = fits_hash(bearer(request), admin_hash)
        return has_token or parts.owner.is_signed_in(browsers.cookie_of(request))

    strangers = Allowance(STRANGERS_PER_S, STRANGERS_AT_ONCE)

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        is_page = request.path.removeprefix("/").partition("/")[0] in PAGE_PATHS
        is_open = is_page or _path(request) in (HEALTH_PATH, *PUBLIC_PATHS)
        if not is_open and (credential := of_request(request)):
            request[CREDENTIAL] = credential
            parts.connections.admit(request)
            return await handler(request)
        if not (is_open and is_owners(request)):
            await _take_turn(strangers)
        if not is_open:
            raise unauthorised()
        if is_page:
            browsers.check_visit(request, server)
        elif _path(request) == HEALTH_PATH:
            may_know = browsers.is_from_the_box(request) or fits_hash(bearer(request), admin_hash)
            if not (may_know or request.match_info.http_exception):
                return parts.status.answer_to_stranger()
        return await handler(request)

    return check


async def _take_turn(strangers: Allowance) -> None:
    """A flood of requests without a credential would take a core from the engines."""
    if (wait_s := strangers.overdrawn_s) < LONGEST_WAIT_S:
        strangers.spend()
    if wait_s:
        await asyncio.sleep(wait_s)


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
