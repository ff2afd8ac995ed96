import asyncio
import re
from datetime import timedelta

import aiohttp
import pytest

from benchmarks.box import free_port
from roro_box.store.owner import Owner
from roro_box.web import attempts, browsers, invitation, listening
from roro_box.web.app import make_app
from tests.web.box import ADMIN, a_box, is_hung_up

PASSWORD = "crème brûlée"


def own(box):
    return {"Origin": str(box.http.make_url(""))}


async def post(box, path, **json):
    return await box.http.post(path, json=json, headers=own(box))


async def claim(box):
    printed = (await (await box.admin("POST", "/api/admin/link")).json())["invitation"]
    assert "█" in printed
    code = re.search(r"#/claim/(\S+)", printed)[1]
    return code, await post(box, "/auth/claim", code=code, password=PASSWORD)


async def test_only_the_link_claims_the_box_and_only_once(box):
    for path, json in ("claim", {"code": ""}), ("claim", {"code": "guess"}), ("sign-in", {}):
        assert (await post(box, f"/auth/{path}", password=PASSWORD, **json)).status == 403
    assert (await post(box, "/auth/sign-in", password="")).status == 403
    code, response = await claim(box)
    assert "HttpOnly" in (cookie := response.headers["Set-Cookie"]) and "SameSite=Strict" in cookie
    assert await box.status_of("GET", "/api/admin/status", {}) == 200
    assert (await post(box, "/auth/claim", code=code, password="another one")).status == 403
    assert (await post(box, "/api/admin/link")).status == 403
    kept = (file := box.parts.settings.data_dir / "owner.json").read_text()
    assert file.stat().st_mode & 0o777 == 0o600
    assert not [s for s in (PASSWORD, code, re.search("=([^;]+)", cookie)[1]) if s in kept]
    assert await Owner(file.parent).is_password("cre\u0300me bru\u0302le\u0301e")


async def test_without_signing_in_every_route_but_the_page_is_shut(box):
    routes = {(r.method, r.resource.canonical) for r in box.http.app.router.routes()}
    guarded = [r for r in routes if r[1].startswith(("/api", "/ws", "/mcp"))]
    assert {path for _, path in routes - set(guarded) if not path.startswith("/xiaozhi")} == {
        *("/", "/admin", "/health", "/static/{name}"),
        *("/auth/state", "/auth/claim", "/auth/sign-in", "/auth/sign-out"),
    }
    for method, path in guarded:
        assert await box.status_of(method, re.sub("{.*?}", "1", path), own(box)) == 401, path
    page = await box.http.get("/")
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert await box.status_of("GET", "/static/..%2Fapp.py", {}) == 404
    script = re.search(r'src="(.*?)"', await page.text())[1]
    assert "immutable" in (await box.http.get(script)).headers["Cache-Control"]
    assert (await box.http.get("/static/00000000/app.js")).headers["Cache-Control"] == "no-store"


async def test_a_cookie_is_no_use_to_another_site(box):
    await claim(box)
    for headers in {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}, {}:
        assert await box.status_of("POST", "/api/admin/restart", headers) == 403
        assert await box.status_of("POST", "/auth/sign-out", headers) == 403
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await box.http.ws_connect("/ws/chat", headers=headers)
    assert await box.status_of("GET", "/api/people", {"Sec-Fetch-Site": "same-site"}) == 403
    assert not box.restarts
    for path in "/", "/auth/state", "/api/people":
        assert await box.status_of("GET", path, {"Host": "rebound.example"}) == 421
    assert await box.status_of("GET", "/", {"Host": f"{browsers.own_name()}.local:8091"}) == 200
    assert await box.status_of("GET", "/api/people", ADMIN | {"Host": "any.example"}) == 200


async def test_signing_out_or_a_new_password_ends_the_cookie_and_its_socket(box):
    await claim(box)
    for path, json in (
        ("/api/admin/password", {"password": PASSWORD, "new_password": "a better one"}),
        ("/auth/sign-out", {}),
    ):
        [cookie] = [f"{c.key}={c.value}" for c in box.http.session.cookie_jar]
        socket = await box.http.ws_connect("/ws/chat", headers=own(box))
        as_satellite = await box.connect(own(box))
        assert (await post(box, path, **json)).status == 204
        assert await is_hung_up(socket) and await is_hung_up(as_satellite)
        assert not box.parts.owner.is_signed_in(cookie.partition("=")[2])
    assert (await post(box, "/auth/sign-in", password="a better one")).status == 204


async def test_a_browser_left_open_can_neither_fetch_a_backup_nor_send_one(box, monkeypatch):
    await claim(box)
    routes = (
        ("GET", "/api/admin/backups/any.zip"),
        *(("POST", f"/api/admin/backups/{end}") for end in ("upload", "restore")),
    )
    assert [await box.status_of(*route, own(box)) for route in routes] == [404, 400, 400]
    monkeypatch.setattr("roro_box.store.owner.FRESH_FOR", timedelta())
    assert [await box.status_of(*route, own(box)) for route in routes] == [428] * 3
    assert [await box.status_of(*route, ADMIN) for route in routes] == [404, 400, 400]


async def test_wrong_tries_are_limited_even_all_at_once(box, monkeypatch):
    await claim(box)
    tries = [post(box, "/auth/sign-in", password=f"guess {n}") for n in range(9)]
    assert sorted(r.status for r in await asyncio.gather(*tries)) == [403] * 5 + [429] * 4
    assert (await post(box, "/auth/sign-in", password=PASSWORD)).status == 429
    monkeypatch.setattr(attempts, "WINDOW_S", 0)
    assert (await post(box, "/auth/sign-in", password=PASSWORD)).status == 204


async def test_on_a_network_browsers_go_to_https_and_satellites_do_not(monkeypatch):
    for module in browsers, listening, invitation:
        monkeypatch.setattr(module, "is_loopback", lambda host: False)
    port, secure_port = free_port(), free_port()
    plain, secure = f"http://127.0.0.1:{port}", f"https://127.0.0.1:{secure_port}"
    async with a_box(server={"port": port, "https_port": secure_port}) as box:
        async with listening.listening(make_app(box.parts), box.parts):
            printed = await invitation.invitation(box.parts)
            seen = bytes.fromhex(re.search("fingerprint is (\\w+)", printed)[1])
            pinned = aiohttp.TCPConnector(ssl=aiohttp.Fingerprint(seen))
            async with aiohttp.ClientSession(connector=pinned) as http:
                assert str((await http.get(plain)).url) == f"{secure}/"
                assert (await http.get(f"{plain}/health", allow_redirects=False)).status == 200
                assert (
                    await http.get(f"{plain}/xiaozhi/ota/", allow_redirects=False)
                ).status == 200
                asked = {"code": printed.split("#/claim/")[1].split()[0], "password": PASSWORD}
                for origin, status in (plain, 403), (secure, 204):
                    answer = await http.post(
                        f"{origin}/auth/claim", json=asked, headers={"Origin": origin}
                    )
                    assert answer.status == status
        assert re.fullmatch("__Host-.*Secure", answer.headers["Set-Cookie"])
        assert (box.parts.settings.data_dir / "https.pem").stat().st_mode & 0o777 == 0o600
