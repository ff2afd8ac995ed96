"""Talk to a box from a terminal, as a satellite would."""

import asyncio
import math
import sys
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import soundfile
import typer

from roro_box.audio.samples import Samples, read_sound, to_wav
from software_satellite.board import Board, Flash
from software_satellite.device import Device, State
from software_satellite.microphone import FRAME_SAMPLES, RATE_HZ, WARM_UP_S, Room
from software_satellite.network import RealNetwork
from software_satellite.packets import json_object, to_json
from software_satellite.record import Crash, Event, Packet

OUTPUT_RATE_HZ = 24_000
REPLY_WAIT_S = 30
LABELS = {"stt": "you", "subtitle": "roro"}

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def main(
    ota: Annotated[
        str, typer.Option(help="The box's version check.")
    ] = "http://127.0.0.1:8090/xiaozhi/ota/",
    state: Annotated[Path, typer.Option(help="Keeps the MAC and Client-Id.")] = Path(
        "~/.local/state/roro-box/software-satellite.json"
    ),
    play: Annotated[
        list[Path] | None,
        typer.Option(exists=True, dir_okay=False, help="Say this recording; may be repeated."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", dir_okay=False, help="Save replies as WAV.")
    ] = None,
    microphone: Annotated[
        bool, typer.Option("--microphone", help="Use the sound card; Enter is the button.")
    ] = False,
    realtime: Annotated[
        bool, typer.Option("--realtime", help="Listen while speaking; use headphones.")
    ] = False,
) -> None:
    """A satellite in software. Without --play, each line that you type is a turn."""
    if not ota:
        raise typer.BadParameter("--ota needs an address")
    if play and microphone:
        raise typer.BadParameter("choose --play or --microphone")
    try:
        recordings = [read_sound(path).at(RATE_HZ) for path in play or []]
        board = replace(load_board(state.expanduser()), mode="realtime" if realtime else "auto")
        device = Device(RealNetwork(), Flash(ota), board)
        with ExitStack() as stack:
            if output:
                file = stack.enter_context(output.open("wb"))
                heard = device.record.samples
                stack.callback(lambda: file.write(to_wav(heard(OUTPUT_RATE_HZ), OUTPUT_RATE_HZ)))
            with suppress(KeyboardInterrupt):
                asyncio.run(converse(device, recordings, microphone))
    except Crash as crash:
        sys.exit(f"a real device would have crashed: {crash}")
    except (OSError, soundfile.SoundFileError) as error:
        sys.exit(f"error: {error}")


def load_board(path: Path) -> Board:
    """The pair is what the box knows the device by, so only its owner may read the file."""
    if not path.exists():
        board = Board()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        path.write_text(to_json({"mac": board.mac, "client_id": board.client_id}))
    match json_object(path.read_bytes()):
        case {"mac": str(mac), "client_id": str(client_id)}:
            return Board(mac, client_id)
    raise OSError(f"{path} holds no mac and client_id; remove it to pair as a new device")


async def converse(device: Device, recordings: list[Samples], uses_sound_card: bool) -> None:
    device.record.watch = _print
    async with device:
        errors = device.record.of
        await device.until(lambda: device.state is State.IDLE or errors("error"), math.inf)
        _check(device)
        print("Ready.", flush=True)
        if uses_sound_card:
            with _sound_card(device):
                await device.press_button()
                async for line in _typed_lines(device):
                    await (device.type(line) if line else device.press_button())
            return
        room = Room()
        streaming = asyncio.create_task(room.stream(device.hear))
        try:
            await (_say(device, room, recordings) if recordings else _type(device))
        finally:
            streaming.cancel()


async def _say(device: Device, room: Room, recordings: list[Samples]) -> None:
    for samples in recordings:
        if device.state is State.IDLE:
            await device.press_button()
        _check(device)
        await asyncio.sleep(2 * WARM_UP_S)
        room.say(samples)
        await _reply(device, len(samples) / RATE_HZ)


async def _type(device: Device) -> None:
    async for line in _typed_lines(device):
        if line:
            await device.type(line)
            _check(device)
            await _reply(device)


async def _reply(device: Device, after_s: float = 0) -> None:
    """Some turns have no reply, such as "stop"."""
    record, before = device.record, len(device.record.sounds)
    try:
        await device.until(
            lambda: len(record.sounds) > before or not device.is_connected, after_s + REPLY_WAIT_S
        )
    except TimeoutError:
        print("(no reply)", flush=True)
    await device.until(lambda: device.state is not State.SPEAKING, math.inf)
    await asyncio.sleep(max(device.playback.plays_until_s - asyncio.get_running_loop().time(), 0))


def _check(device: Device) -> None:
    """A real device would try again, but someone at a terminal wants to know."""
    if errors := device.record.texts("error"):
        raise OSError(f"{errors[-1]} (is the box running at {device.flash.ota_url}?)")


def _print(happening: Event | Packet) -> None:
    match happening:
        case Event(kind="code", text=code):
            line = f"Pairing code {code}. On the box: roro-box satellites approve {code}"
        case Event(kind=kind, text=text) if kind != "state":
            line = f"{LABELS.get(kind, kind)}: {text}"
        case _:
            return
    print("".join(c if c.isprintable() else " " for c in line), flush=True)


async def _typed_lines(device: Device) -> AsyncIterator[str]:
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str | None] = asyncio.Queue()

    def read() -> None:
        # Unbuffered, since a buffer's lock would be held when the interpreter exits.
        with suppress(RuntimeError), open(0, "rb", buffering=0, closefd=False) as keyboard:
            for line in keyboard:
                loop.call_soon_threadsafe(lines.put_nowait, line.decode(errors="replace").strip())
            loop.call_soon_threadsafe(lines.put_nowait, None)

    threading.Thread(target=read, daemon=True).start()
    while True:
        await device.until(lines.qsize, math.inf)
        if (line := lines.get_nowait()) is None:
            return
        yield line


@contextmanager
def _sound_card(device: Device) -> Iterator[None]:
    import sounddevice

    loop = asyncio.get_running_loop()

    def record(samples: Samples, *details: object) -> None:
        loop.call_soon_threadsafe(device.hear, samples[:, 0].copy())

    def play(happening: Event | Packet) -> None:
        _print(happening)
        if isinstance(happening, Packet) and happening.sound:
            speaker.write(happening.sound.at(OUTPUT_RATE_HZ))

    try:
        with (
            sounddevice.InputStream(RATE_HZ, FRAME_SAMPLES, channels=1, callback=record),
            sounddevice.OutputStream(OUTPUT_RATE_HZ, channels=1, latency=0.2) as speaker,
        ):
            device.record.watch = play
            yield
    except sounddevice.PortAudioError as error:
        raise OSError(f"cannot use the sound card: {error}") from None
    finally:
        device.record.watch = _print
