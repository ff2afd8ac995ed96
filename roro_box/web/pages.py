"""The web page's files, from memory. Their address holds their version, so browsers keep them."""

import gzip
import mimetypes
import re
import zlib
from functools import cache
from pathlib import Path

from aiohttp import hdrs, web

from roro_box.web.bundle import bundle

FOLDER = Path(__file__).parent / "static"
KEPT = {"Cache-Control": "max-age=31536000, immutable"}
_VERSION = re.compile(r"^[0-9a-f]{8}/")
_packed = cache(gzip.compress)  # once, where aiohttp would do it for every request


def routes() -> web.RouteTableDef:
    table = web.RouteTableDef()
    files = {str(p.relative_to(FOLDER)): p.read_bytes() for p in sorted(FOLDER.rglob("*.*"))}
    modules = {name: text.decode() for name, text in files.items() if name.endswith(".js")}
    files["all.js"] = bundle(modules, "app.js").encode()
    files["all.css"] = b"".join(text for name, text in files.items() if name.endswith(".css"))
    version = f"{zlib.crc32(b''.join(files.values())):08x}/"
    page = files.pop("index.html").replace(b"/static/", f"/static/{version}".encode())

    @table.get("/")
    async def index(request: web.Request) -> web.Response:
        return web.Response(body=page, content_type="text/html", charset="utf-8")

    @table.get("/static/{name:.+}")
    async def file(request: web.Request) -> web.Response:
        asked = request.match_info["name"]
        if (name := _VERSION.sub("", asked)) not in files:
            raise web.HTTPNotFound()
        body = files[name]
        headers = {"Vary": "Accept-Encoding"} | (KEPT if asked == version + name else {})
        if "gzip" in request.headers.get(hdrs.ACCEPT_ENCODING, ""):
            body, headers["Content-Encoding"] = _packed(body), "gzip"
        kind = mimetypes.guess_type(name)[0]
        return web.Response(body=body, content_type=kind, charset="utf-8", headers=headers)

    @table.get("/admin")
    async def admin(request: web.Request) -> web.Response:
        raise web.HTTPFound("/#/now")

    return table
