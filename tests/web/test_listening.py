"""The ports, the certificate, and what a stranger on the network gets."""

import asyncio
import ssl
from contextlib import asynccontextmanager
from datetime import timedelta

import aiohttp
from cryptography import x509

from benchmarks.box import free_port
from roro_box.settings import ServerSettings, Settings
from roro_box.store.owner import Owner
from roro_box.web import browsers, certificate, credentials, gate, listening, refusals
from roro_box.web.app import make_app
from tests.clock import on_fake_clock
from tests.web.box import ADMIN, a_box

YEAR = timedelta(365)


@asynccontextmanager
async def listening_box():
    server = {"port": free_port(), "https_port": free_port(), "max_conversations": 1}
    async with a_box(server=server) as box, listening.listening(make_app(box.parts), box.parts):
        yield box, server["port"]


async def answer_to(port, request):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        writer.write(request.encode())
        return await reader.readline()
    except ConnectionError:
        return b""
    finally:
        writer.close()


async def test_health_gives_a_stranger_states_but_no_notes_and_no_phone(box):
    box.status.links.append(lambda: {"phone": {"state": "connected"}})
    box.status.warnings["address"] = {"en": "from 10.0.0.1 to 10.0.0.2"}
    afar = {"Host": "roro.example"}
    for headers, is_told in ({}, True), (afar | ADMIN, True), (afar, False):
        parts = (await (await box.http.get("/health", headers=headers)).json())["parts"]
        assert parts["address"]["state"] == "warning"
        assert ("note" in parts["address"]) == ("phone" in parts) == is_told
    assert await box.status_of("POST", "/health", afar) == 405


async def test_browsers_are_sent_to_https_under_the_name_that_they_used(monkeypatch):
    monkeypatch.setattr(browsers, "is_loopback", lambda host: False)
    async with a_box(server={"host": "Box.Example"}) as box:
        for host in "[fd00::2]", "192.168.1.20", "box.example":
            headers = {"Host": f"{host}:8090"}
            answer = await box.http.get("/", headers=headers, allow_redirects=False)
            assert answer.headers["Location"] == f"https://{host}:8091/"
        for host in "other.example", "[", "a:b":
            assert await box.status_of("GET", "/", {"Host": host}) == 421
    assert listening.hosts_of(ServerSettings(host="::")) == ["::", "0.0.0.0"]


async def test_broken_requests_are_refused_and_leave_nothing_in_the_log(caplog, monkeypatch):
    monkeypatch.setattr(refusals, "BODY_WAIT_S", -0.15)
    async with listening_box() as (box, port):
        host = "HTTP/1.1\r\nHost: 127.0.0.1\r\nOrigin: http://127.0.0.1\r\n"
        caplog.clear()
        for request, status in [
            (f"GET / {host}Authorization Bearer secret\r\n\r\n", b"400"),
            (f"GET /?{'a' * 9000} {host}\r\n", b"400"),
            (f"GET //api/people {host}\r\n", b"404"),
            (f"GET /static/../api/people {host}\r\n", b"404"),
            (f"POST /auth/sign-in {host}Content-Length: 9\r\n\r\n{{", b"408"),
            (f"POST /auth/sign-in {host}Content-Length: 9000\r\n\r\n{' ' * 9000}", b"413"),
        ]:
            assert status in await answer_to(port, request), request[:30]
        assert not caplog.text
        box.status.links.append(lambda: int(box.parts.admin_token))
        assert b"500" in await answer_to(port, f"GET /health {host}\r\n")
    assert "ValueError" in caplog.text and box.parts.admin_token not in caplog.text


async def test_the_oldest_stranger_makes_room_and_whoever_is_signed_in_stays(monkeypatch):
    monkeypatch.setattr(gate, "MOST_STRANGERS", 1)
    async with listening_box() as (_, port), aiohttp.ClientSession(headers=ADMIN) as http:
        socket = await http.ws_connect(f"http://127.0.0.1:{port}/ws/chat")
        silent, writer = await asyncio.open_connection("127.0.0.1", port)
        assert (await http.get(f"http://127.0.0.1:{port}/health")).status == 200
        assert not await asyncio.wait_for(silent.read(), 10)
        writer.close()
        await socket.send_json({"type": "ping"})
        assert await socket.receive_json() == {"type": "pong"}
        await socket.close()


async def test_strangers_wait_their_turn_and_the_owner_does_not(monkeypatch):
    monkeypatch.setattr(credentials, "STRANGERS_PER_S", 0.01)
    monkeypatch.setattr(credentials, "STRANGERS_AT_ONCE", 0)
    async with a_box() as box:
        assert await box.status_of("GET", "/api/tokens", {}) == 401
        waiting = asyncio.create_task(box.status_of("GET", "/api/tokens", {}))
        for path in ["/api/tokens", "/health", "/"] * 2:
            assert await box.status_of("GET", path, ADMIN) == 200
        assert not waiting.done()
        waiting.cancel()


async def test_a_handshake_that_never_ends_makes_room_too(monkeypatch, caplog):
    monkeypatch.setattr(gate, "MOST_STRANGERS", 1)
    monkeypatch.setattr(gate, "HANDSHAKE_S", 60)
    monkeypatch.setattr(listening, "is_loopback", lambda host: False)
    async with listening_box() as (box, _), aiohttp.ClientSession() as http:
        port = box.parts.settings.server.https_port
        assert not await answer_to(port, "GET / HTTP/1.1\r\n\r\n")
        crowd = await asyncio.gather(*(asyncio.open_connection("127.0.0.1", port) for _ in "abc"))
        assert (await http.get(f"https://127.0.0.1:{port}/health", ssl=False)).status == 200
        for silent, writer in crowd:
            assert not await asyncio.wait_for(silent.read(), 10)
            writer.close()
    assert "ERROR" not in caplog.text


def test_a_certificate_is_made_anew_once_the_calendar_is_right(tmp_path, calendar):
    settings, today = Settings(data_dir=tmp_path, server={"host": "fd00::2"}), calendar.now
    path = certificate.certificate_file(settings)

    def served(now):
        calendar.now = now
        certificate.load(ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), settings)
        return x509.load_pem_x509_certificate(path.read_bytes())

    for wrong in today - 57 * YEAR, today + 9 * YEAR:
        served(wrong)
        assert (right := served(today)).not_valid_before_utc < today < right.not_valid_after_utc
    assert served(today - 57 * YEAR) == served(today + YEAR) == right
    assert "fd00::2" in str(right.extensions[0].value)
    path.write_text(path.read_text()[:200])
    assert served(today) != right


@on_fake_clock
async def test_a_link_lasts_a_week_whatever_the_calendar_does(tmp_path, calendar):
    owner, today = Owner(tmp_path), calendar.now
    for wrong in today - 7 * YEAR, today + 7 * YEAR:
        calendar.now = wrong
        link = await owner.new_link()
        calendar.now = today
        assert owner.is_link(link) and not Owner(tmp_path).is_link(link)
    link = await owner.new_link()
    assert Owner(tmp_path).is_link(link)
    calendar.now += timedelta(8)
    assert not Owner(tmp_path).is_link(link)
    cookie = await owner.sign_in()
    assert owner.is_fresh(cookie)
    await asyncio.sleep(601)
    assert owner.is_signed_in(cookie) and not owner.is_fresh(cookie)


async def test_a_damaged_password_file_shuts_the_page_and_not_the_box(tmp_path):
    (tmp_path / "owner.json").write_bytes(b"\0\0")
    assert not (owner := Owner(tmp_path)).has_password and not owner.is_signed_in("")
