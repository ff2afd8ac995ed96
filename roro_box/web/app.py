"""All the routes. `credentials.py` says who may use them."""

from aiohttp import web

from roro_box.satellites import Satellites
from roro_box.settings import Settings
from roro_box.store.agent_tokens import AgentTokens
from roro_box.web import home, mcp, pairing, people, photos, sockets, tokens, version_check
from roro_box.web.addresses import Address
from roro_box.web.connections import Connections
from roro_box.web.credentials import require_credential
from roro_box.web.health import Status


def make_app(
    status: Status,
    admin_token: str,
    satellites: Satellites,
    agent_tokens: AgentTokens,
    settings: Settings,
) -> web.Application:
    async def health(request: web.Request) -> web.Response:
        return web.json_response(status.report(), status=200 if status.services else 503)

    connections, lan = Connections(status), Address.configured(settings.server)
    app = web.Application(
        middlewares=[require_credential(admin_token, satellites, agent_tokens, connections)],
        client_max_size=people.MAX_BODY_BYTES,
    )
    app.router.add_get("/health", health)
    app.add_routes(sockets.routes(status, satellites, connections, lan))
    app.add_routes(version_check.routes(satellites, lan, settings.server.host))
    app.add_routes(pairing.routes(satellites, connections))
    app.add_routes(photos.routes(status, connections))
    app.add_routes(tokens.routes(agent_tokens))
    app.add_routes(people.routes(status))
    app.add_routes(home.routes(status))
    app.add_routes(mcp.routes(status))
    app.on_shutdown.append(connections.close_all)
    return app
