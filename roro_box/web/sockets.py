"""/ws/chat and /ws/xiaozhi."""

import re
import secrets

from aiohttp import web

from roro_box.asker import Asker, Trust
from roro_box.channels import chat
from roro_box.channels.link import new_socket
from roro_box.channels.satellite import channel as satellite
from roro_box.channels.satellite.framing import Framing
from roro_box.satellites import Satellites
from roro_box.store.token import hash_of
from roro_box.web.addresses import SOCKET_PATH, Address
from roro_box.web.connections import Camera, Connections
from roro_box.web.credentials import ADMIN, CREDENTIAL, bearer, device_of, header
from roro_box.web.health import Status


def routes(
    status: Status, satellites: Satellites, connections: Connections, lan: Address | None
) -> web.RouteTableDef:
    table = web.RouteTableDef()

    @table.get("/ws/chat")
    async def chat_socket(request: web.Request) -> web.StreamResponse:
        socket, credential = new_socket(chat.MAX_MESSAGE_BYTES), request[CREDENTIAL]
        async with connections.accept(request, socket, sign_in=credential.sign_in) as connection:
            asker = Asker(credential.trust, "chat")
            await chat.ChatChannel(connection.link, status.ready(), credential.name, asker).run()
        return socket

    @table.get(SOCKET_PATH)
    @table.get(f"{SOCKET_PATH}/")
    async def satellite_socket(request: web.Request) -> web.StreamResponse:
        device, is_own = device_of(request), request[CREDENTIAL].satellite is not None
        device_id = device.id or "unnamed"
        if not re.fullmatch(r"[ -~]{1,64}", device_id):
            raise web.HTTPBadRequest(text="Device-Id must be at most 64 ASCII characters\n")
        framing = Framing.named(header(request, "Protocol-Version", "1"))
        address = lan or Address.reached_by(request)
        socket = new_socket(satellite.MAX_MESSAGE_BYTES)
        async with connections.accept(
            request, socket, device_id, is_own=is_own, sign_in=request[CREDENTIAL].sign_in
        ) as connection:
            if is_own:
                if not satellites.admit(device, bearer(request)):  # revoked during the handshake
                    return socket
                satellites.note_seen(device, address.host)
            photo_token = secrets.token_hex(16)
            channel = satellite.SatelliteChannel(
                connection.link,
                status.ready(),
                framing,
                photo_url=address.photo_url,
                photo_token=photo_token,
            )
            connection.camera = Camera(device_id, hash_of(photo_token), channel.receive_photo)
            paired = satellites.with_id(device_id)
            key = f"satellite/{'paired' if is_own else ADMIN.name}/{device_id}"
            # Whichever token the device holds, anyone in its room can talk to it.
            await channel.run(key, Asker(Trust.ROOM, paired.room if paired else device_id))
        return socket

    return table
