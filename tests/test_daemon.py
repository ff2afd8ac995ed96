"""The real daemon with the real starter models, from outside."""

import asyncio
import base64
import os
import subprocess
import sys
from pathlib import Path

import aiohttp
import pytest
import soundfile
import soxr

from benchmarks import probe, voices
from benchmarks.box import environment, free_port, linked_copy, roro_box, running_box
from benchmarks.speakers import stand_in_model
from roro_box.audio.samples import to_pcm16, to_wav
from roro_box.conversation import lines

QUESTION = "What is your favourite colour?"
BRIEF = {"llm__max_reply_tokens": 16}


@pytest.fixture(scope="module")
def box(models_dir):
    with running_box(models_dir, llm__temperature=0, **BRIEF) as box:
        yield box


def record(path, text, voice):
    subprocess.run(["espeak-ng", "-v", voice, "-s", "150", "-w", path, text], check=True)
    samples, rate_hz = soundfile.read(path)
    soundfile.write(path, soxr.resample(samples, rate_hz, 16_000), 16_000)
    return path


@pytest.fixture(scope="module")
def question(tmp_path_factory):
    return record(tmp_path_factory.mktemp("speech") / "question.wav", QUESTION, "en-us")


async def connect(http, box, path="/ws/chat"):
    return await http.ws_connect(box.url(path), headers={"Authorization": f"Bearer {box.token}"})


async def reply_to(socket, text, **more):
    await socket.send_json({"type": "message", "text": text} | more)
    said = ""
    while (message := await socket.receive_json(timeout=60))["type"] != "done":
        assert message["type"] != "error", message
        said += message.get("content", "")
    return said


async def test_health_names_each_part_without_a_token(box):
    async with aiohttp.ClientSession() as http, http.get(box.url("/health")) as response:
        health = await response.json()
    assert (response.status, health["status"]) == (200, "ready")
    assert health["parts"]["llm"]["model"] == "smollm2-135m"
    assert health["parts"]["voice-zh"]["instead"] == "espeak-ng speaks Chinese"


@pytest.mark.parametrize("path", ["/ws/chat", "/ws/xiaozhi", "/api/anything", "/mcp"])
@pytest.mark.parametrize("offered", [None, "Bearer wrong", "Bearer ", "Bearer 错"])
async def test_everything_else_needs_the_token(box, path, offered):
    headers = {"Authorization": offered} if offered else {}
    async with (
        aiohttp.ClientSession() as http,
        http.get(box.url(path), headers=headers) as response,
    ):
        assert response.status == 401


@pytest.mark.parametrize("mode", ["realtime", "auto"])
async def test_a_satellite_is_heard_and_answered_aloud(box, question, mode, monkeypatch):
    monkeypatch.setattr(probe, "SETTLE_S", 0)
    turns = await probe.play(box.url("/ws/xiaozhi"), box.token, [(question, QUESTION)], mode)
    assert "what is your" in " ".join(turns[0].heard).lower()
    assert turns[0].said and turns[0].reply
    assert "favo" not in box.log_file.read_text()


async def test_chinese_is_answered_in_chinese(box):
    async with aiohttp.ClientSession() as http, await connect(http, box) as socket:
        assert await reply_to(socket, "给我讲个故事吧") == lines.CANNOT_SPEAK_CHINESE


async def test_several_people_are_answered_at_once(box):
    async with aiohttp.ClientSession() as http:
        sockets = [await connect(http, box) for _ in range(3)]
        replies = await asyncio.gather(*(reply_to(socket, "Say hello.") for socket in sockets))
    assert all(any(map(str.isalpha, reply)) for reply in replies)


@pytest.mark.parametrize(("path", "size"), [("/ws/chat", 57 << 20), ("/ws/xiaozhi", 65 << 10)])
async def test_a_huge_message_closes_its_own_connection_alone(box, path, size):
    async with aiohttp.ClientSession() as http:
        flooder, other = await connect(http, box, path), await connect(http, box)
        await asyncio.gather(flooder.send_str("x" * size), return_exceptions=True)
        await flooder.receive(timeout=30)
        assert flooder.closed or flooder.close_code
        assert await reply_to(other, "say that again") == "I haven't said anything yet."


async def test_connections_that_vanish_leave_nothing_behind(box):
    async with aiohttp.ClientSession() as http:
        for _ in range(30):
            socket = await connect(http, box, "/ws/xiaozhi")
            await socket.send_json({"type": "listen", "state": "detect", "text": "Tell a story."})
            await socket.receive(timeout=30)
            socket.get_extra_info("socket").shutdown(2)
        async with asyncio.timeout(30):
            while (await (await http.get(box.url("/health"))).json())["conversations"]:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
    assert "Traceback" not in box.log_file.read_text()


def test_the_box_has_one_listening_socket_and_talks_to_no_other_host(box):
    descriptors = Path(f"/proc/{box.process.pid}/fd")
    inodes = {os.readlink(fd)[len("socket:[") : -1] for fd in descriptors.iterdir()}  # noqa: PTH115
    tables = [Path("/proc/net", name) for name in ("tcp", "tcp6", "udp", "udp6")]
    rows = [line.split() for t in tables if t.exists() for line in t.read_text().splitlines()[1:]]
    assert {row[1] for row in rows if row[9] in inodes} == {f"0100007F:{box.port:04X}"}


def test_chat_talks_from_a_terminal(box):
    chat = subprocess.run(
        [sys.executable, "-m", "roro_box", "chat", "--port", str(box.port)],
        input=f"Say hello.\n\n{'x' * 5000}\nsay that again\n",
        env=environment(admin_token=box.token),
        capture_output=True,
        text=True,
        timeout=120,
    )
    first, second = chat.stdout.splitlines()
    assert first.startswith("Roro: ") and first == second
    assert "limit of 4000" in chat.stderr and chat.returncode == 0


def test_ask_starts_a_box_of_its_own_and_saves_the_spoken_reply(models_dir, question, tmp_path):
    reply = tmp_path / "reply.wav"
    asked = roro_box("ask", question, "-o", reply, "--port", free_port(), models_dir=models_dir)
    assert asked.returncode == 0, asked.stderr
    assert "what is your" in asked.stdout.splitlines()[0].lower()
    samples, rate_hz = soundfile.read(reply)
    assert len(probe.voiced(soxr.resample(samples, rate_hz, 16_000))) > 3


def test_ask_names_what_is_wrong_with_its_input(box, question, tmp_path):
    (text := tmp_path / "text.wav").write_text("not audio")
    soundfile.write(quiet := tmp_path / "quiet.wav", [0.0] * 16_000, 16_000)
    reply = tmp_path / "reply.wav"
    for recording, token, cause in [
        (tmp_path / "absent.wav", box.token, "does not exist"),
        (text, box.token, "cannot be read as audio"),
        (quiet, box.token, "no words were heard"),
        (question, "wrong", "401"),
    ]:
        asked = roro_box("ask", recording, "-o", reply, "--port", box.port, admin_token=token)
        assert asked.returncode == 1 and cause in asked.stderr and "Traceback" not in asked.stderr
    assert not reply.exists()


async def test_when_the_model_server_is_down_roro_says_so_and_answers_itself(models_dir):
    nobody = f"http://127.0.0.1:{free_port()}/v1"
    notice = lines.SERVER_DOWN["llm"]["en"]
    with running_box(models_dir, llm__base_url=nobody, **BRIEF) as box:
        async with aiohttp.ClientSession() as http, await connect(http, box) as socket:
            first, second = [await reply_to(socket, "Say hello.") for _ in range(2)]
            health = await (await http.get(box.url("/health"))).json()
    assert first.startswith(notice) and len(first) > len(notice)
    assert second and notice not in second
    assert health["parts"]["llm-server"] == {"state": "down"}
    assert box.process.returncode == 0


def test_onnx_runtime_does_not_prepare_to_report_home(models_dir, tmp_path, monkeypatch):
    # With telemetry on, it keeps a device id and a queue of events under the home folder.
    for name in ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME", "CI"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    with running_box(models_dir):
        assert not list(tmp_path.rglob("*onnxruntime*"))


async def test_a_fact_told_just_before_a_kill_is_known_after_the_restart(models_dir, tmp_path):
    async with aiohttp.ClientSession() as http:
        with running_box(models_dir, data_dir=tmp_path, **BRIEF) as box:
            socket = await connect(http, box)
            await reply_to(socket, "My cat is called Mango.")
            await reply_to(socket, "Remember that I am allergic to walnuts")
            box.process.kill()
        with running_box(models_dir, data_dir=tmp_path, **BRIEF) as box:
            socket = await connect(http, box)
            known = await reply_to(socket, "What do you know about me?")
            assert "allergic to walnuts" in known and "Mango" in known
            for question in "Which nuts can I not eat?", "How high is Everest?", "stop":
                await asyncio.sleep(1)
                await reply_to(socket, question)
            assert [int(turn["recalled_tokens"]) > 0 for turn in box.turns()[1:3]] == [True, False]


async def test_people_are_enrolled_recognised_and_removed_through_the_api(models_dir, tmp_path):
    models = linked_copy(models_dir, tmp_path)
    assert (
        roro_box("models", "add", "voiceprint", stand_in_model(), models_dir=models).returncode == 0
    )
    sentences = [
        f"Today I would like to tell you about {n} of my favourite things." for n in range(3)
    ]
    files = [to_wav(voices.say(text, "en-us+m3"), 16_000) for text in sentences]
    body = {"name": "Ann", "recordings": [base64.b64encode(file).decode() for file in files]}
    with running_box(models) as box:
        headers = {"Authorization": f"Bearer {box.token}"}
        async with aiohttp.ClientSession(box.url(""), headers=headers) as http:
            for wrong, cause in ({"name": "?"}, "a name"), ({"recordings": ["AA=="] * 3}, "WAV"):
                refusal = await http.post("/api/people", json=body | wrong)
                assert refusal.status == 400 and cause in await refusal.text()
            assert (await http.post("/api/people", json=body)).status == 201
            socket = await http.ws_connect("/ws/chat")
            await reply_to(socket, "Remember that I like walnuts", person="Ann")
            for voice, is_ann in ("en-us+m3", True), ("en-us+f4", False):
                await socket.send_json({"type": "audio_start"})
                await socket.send_bytes(
                    to_pcm16(voices.say("Tell me what you know about me.", voice))
                )
                assert ("walnuts" in await reply_to(socket, "", type="audio_end")) == is_ann
            assert (await http.delete("/api/people/ann")).status == 204
            left = await (await http.get("/api/people")).json()
            assert left == {"people": [], "can_enrol": True}
            assert not any(b"walnut" in f.read_bytes() for f in box.log_file.parent.rglob("*.db*"))
