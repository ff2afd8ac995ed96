"""/api/home: the devices that Roro knows."""

from aiohttp import web

from roro_box.skills.home.states import summary
from roro_box.web.health import Status


def routes(status: Status) -> web.RouteTableDef:
    table = web.RouteTableDef()

    @table.get("/api/home")
    async def devices(request: web.Request) -> web.Response:
        things = status.ready().house.plan.things
        return web.json_response({"devices": [summary(thing) for thing in things]})

    return table
