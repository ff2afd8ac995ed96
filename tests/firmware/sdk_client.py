"""Talks to a box through the third-party xiaozhi-sdk, and prints what happened as JSON.

It is a program of its own, since the library replaces ctypes' search for libopus and an audit hook
cannot be removed. Arguments: port, token, then a 16 kHz recording for each turn.
"""

import asyncio
import json
import sys
import wave

import numpy as np

PORT, TOKEN, RECORDINGS = int(sys.argv[1]), sys.argv[2], sys.argv[3:]
FRAME_BYTES = 1920
refused = []


def allow_only_the_box(event, arguments):
    """The library swallows some errors, so a refusal is also reported."""
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
        address = arguments[1]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        address = arguments[:2]
    else:
        return
    if address not in (None, ("127.0.0.1", PORT)):
        refused.append(str(address))
        raise PermissionError(f"{address} is not the box")


async def main():
    from xiaozhi_sdk import XiaoZhiWebsocket

    messages, volumes, turns = [], [], []

    async def keep(message):
        messages.append(message)

    def set_volume(arguments):
        volumes.append(arguments["volume"])
        return True, False

    # Given a url and no ota_url, it makes no version check.
    url = f"ws://127.0.0.1:{PORT}/ws/xiaozhi"
    client = XiaoZhiWebsocket(keep, url=url, audio_sample_rate=16_000)
    client.websocket_token = TOKEN
    schema = {"type": "object", "properties": {"volume": {"type": "integer"}}}
    tool = {"name": "self.audio_speaker.set_volume", "description": "Set the volume."}
    await client.set_mcp_tool([tool | {"inputSchema": schema, "tool_func": set_volume}])
    assert await client.init_connection("02:00:00:00:5d:01")
    for path in RECORDINGS:
        with wave.open(path) as file:
            pcm = file.readframes(file.getnframes())
        messages.clear()
        client.output_audio_queue.clear()
        while pcm or len(client.output_audio_queue) < 12:
            await client.send_audio(pcm[:FRAME_BYTES].ljust(FRAME_BYTES, b"\0"))
            pcm = pcm[FRAME_BYTES:]
            await asyncio.sleep(0.06)
        await client.send_abort()
        await asyncio.sleep(0.5)
        peak = int(np.concatenate(client.output_audio_queue).max())
        turns.append({"messages": [*messages], "peak": peak})
    await client.close()
    print(json.dumps({"turns": turns, "volumes": volumes, "refused": refused}))


sys.addaudithook(allow_only_the_box)
asyncio.run(asyncio.wait_for(main(), 60))
