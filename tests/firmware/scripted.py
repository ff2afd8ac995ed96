"""A server that only says hello, so that a test can send the rest, right or wrong."""

import asyncio
import json
from contextlib import asynccontextmanager

import opuslib_next as opus

from roro_box.audio.samples import to_pcm16
from tests.fakes import tone
from tests.firmware.bench import a_satellite

AUDIO = {"format": "opus", "sample_rate": 24000, "channels": 1, "frame_duration": 60}
HELLO = {"type": "hello", "transport": "websocket", "session_id": "7f-3a", "audio_params": AUDIO}
START, STOP = {"type": "tts", "state": "start"}, {"type": "tts", "state": "stop"}


def packet(seconds=0.06, loudness=1):
    samples = tone(seconds, 24_000) * loudness
    return opus.Encoder(24_000, 1, opus.APPLICATION_VOIP).encode(to_pcm16(samples), len(samples))


LOUD, SILENT = packet(), packet(loudness=0)


@asynccontextmanager
async def scripted(hello=HELLO, **options):
    async def serve(link):
        async for message in link.messages():
            if hello and isinstance(message, str) and '"hello"' in message:
                link.send(json.dumps(hello))

    async with a_satellite(serve=serve, **options) as bench:
        yield bench


async def send(bench, *messages, then_s=0.01):
    for message in messages:
        bench.links[-1].send(message)
    await asyncio.sleep(then_s)


async def speak(bench, packets):
    await send(bench, START, then_s=0.12)
    await send(bench, SILENT, *[LOUD] * (packets - 1))


def told(bench):
    """The device's text messages, in short."""
    texts = [m for _, m in bench.links[-1].received if isinstance(m, dict)]
    return [m.get("state", m.get("reason", m["type"])) for m in texts]


def uplink(bench):
    return [(at_s, m) for at_s, m in bench.links[-1].received if isinstance(m, bytes)]
