"""The satellite and its command over real sockets, against a small box on loopback."""

import asyncio
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import software_satellite
import soundfile
from aiohttp import WSMsgType, web
from software_satellite.board import Flash
from software_satellite.device import Device, State
from software_satellite.network import RealNetwork
from yarl import URL

from tests.fakes import tone
from tests.firmware.scripted import HELLO, LOUD, SILENT, START, STOP


@pytest.fixture
async def box():
    box = SimpleNamespace(macs=[], is_paired=False, close_code=None, texts=[])

    async def check(request):
        box.macs.append(request.headers["Device-Id"])
        if not box.is_paired:
            return web.json_response({"activation": {"code": "246810", "challenge": "c"}})
        url = str(box.url("/ws").with_scheme("ws"))
        return web.json_response({"websocket": {"url": url, "token": "k3", "version": 1}})

    async def activate(request):
        box.is_paired = True
        return web.Response()

    async def moved(request):
        raise web.HTTPTemporaryRedirect("/ota/")

    async def photo(request):
        form = await request.post()
        with form["file"].file as file:
            box.photo = (request.headers, form["question"], form["file"].filename, file.read())
        return web.Response(text="seen")

    async def talk(request):
        box.headers, box.socket = request.headers, (socket := web.WebSocketResponse())
        await socket.prepare(request)
        await socket.receive()
        await socket.send_json(HELLO)
        while (message := await socket.receive()).type in (WSMsgType.TEXT, WSMsgType.BINARY):
            if message.type is WSMsgType.TEXT:
                box.texts.append(message.json())
            if message.type is WSMsgType.TEXT and "detect" in message.data:
                await answer(socket)
            elif message.type is WSMsgType.BINARY and len(message.data) > 60 and box.hears:
                box.hears = False
                await answer(socket)
        box.close_code = message.type
        return socket

    async def answer(socket):
        await socket.send_json(START)
        await socket.send_json({"type": "tts", "state": "sentence_start", "text": "Hi there."})
        await asyncio.sleep(0.6)
        for packet in (SILENT, LOUD, LOUD):
            await socket.send_bytes(packet)
        await socket.send_json(STOP)

    app = web.Application()
    app.router.add_get("/ws", talk)
    posts = {"/ota/": check, "/ota/activate": activate, "/ota": moved, "/photo": photo}
    app.add_routes([web.post(path, handler) for path, handler in posts.items()])
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    box.url, box.hears = URL(f"http://127.0.0.1:{runner.addresses[0][1]}").with_path, False
    yield box
    await runner.cleanup()


async def test_a_device_pairs_uploads_a_photo_and_hangs_up_by_dropping_tcp(box):
    async with Device(RealNetwork(), Flash(str(box.url("/ota/")))) as device:
        await device.ready()
        await device.press_button()
        vision = {"capabilities": {"vision": {"url": str(box.url("/photo")), "token": "p8"}}}
        take = {"name": "self.camera.take_photo", "arguments": {"question": "什么?"}}
        for method, params in ("initialize", vision), ("tools/call", take):
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            await box.socket.send_json({"type": "mcp", "payload": request})
        await device.until(lambda: "seen" in json.dumps(box.texts))
        await device.press_button()
        await device.until(lambda: box.close_code)
    assert box.close_code is WSMsgType.CLOSED, "no Close frame came first"
    assert (box.headers["Host"], box.headers["Authorization"]) == ("127.0.0.1", "Bearer k3")
    assert not {"Origin", "Sec-WebSocket-Extensions"} & set(box.headers)
    headers, question, name, jpeg = box.photo
    assert (headers["Transfer-Encoding"], headers["Authorization"]) == ("chunked", "Bearer p8")
    assert (question, name, jpeg[:2], jpeg[-2:]) == (
        "什么?",
        "camera.jpg",
        b"\xff\xd8",
        b"\xff\xd9",
    )


async def test_a_close_frame_makes_the_device_idle_and_is_not_answered(box):
    async with Device(RealNetwork(), Flash.paired(str(box.url("/ws")))) as device:
        await device.press_button()
        await box.socket.send_frame(b"\x03\xe8", WSMsgType.CLOSE)
        await device.until(lambda: device.state is State.IDLE and box.close_code)
    assert box.close_code is not WSMsgType.CLOSE and "Authorization" not in box.headers


async def test_a_redirect_is_not_followed(box):
    async with Device(RealNetwork(), Flash(str(box.url("/ota")))) as device:
        await device.until(lambda: device.record.of("error"))
    assert "307" in device.record.texts("error")[0] and not box.macs


async def test_the_command_pairs_once_and_then_takes_lines_or_recordings(box, tmp_path):
    async def run(*arguments, typed=b""):
        command = await asyncio.create_subprocess_exec(
            sys.executable,
            Path(software_satellite.__file__).parent,
            *("--ota", str(box.url("/ota/")), "--state", tmp_path / "state.json", *arguments),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
        )
        output, _ = await command.communicate(typed)
        assert command.returncode == 0
        return output.decode()

    output = await run(typed=b"hello there\n")
    assert "approve 246810" in output and "roro: Hi there." in output
    box.hears = True
    soundfile.write(tmp_path / "question.wav", tone(0.3, 44_100), 44_100)
    output = await run("--play", tmp_path / "question.wav", "-o", tmp_path / "reply.wav")
    assert "approve" not in output and len(set(box.macs)) == 1
    assert soundfile.read(tmp_path / "reply.wav")[0].max() > 0.1
