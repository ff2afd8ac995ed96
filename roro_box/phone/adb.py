"""Call control over adb, for an Android phone that only offers the headset profile."""

import asyncio
import re
from contextlib import suppress

from roro_box.phone.at import Refused
from roro_box.phone.line import LineError
from roro_box.phone.ownership import Call, Status, shown_number

ANSWER_WITHIN_S = 10.0
RINGING, OFF_HOOK = "1", "2"  # of mCallState
ACTIVE, HELD = "1", "2"  # of mForegroundCallState and mBackgroundCallState
ENDED = {"7", "8"}


def parse_registry(text: str) -> list[Call]:
    """The calls in `dumpsys telephony.registry`, over all SIMs."""
    present = text.partition("local logs:")[0]

    def values(name: str) -> list[str]:
        return [value.strip() for value in re.findall(rf"(?m)^[ \t]*{name}=(.*)$", present)]

    states, foreground = values("mCallState"), set(values("mForegroundCallState"))
    if not states:
        raise LineError("adb gave no call state; is the phone unlocked, with USB debugging on?")
    if RINGING not in states and OFF_HOOK not in states:
        return []
    # Nothing here tells two calls apart, so as soon as there are two, neither is the box's.
    is_second = states.count(RINGING) + states.count(OFF_HOOK) > 1
    is_second |= RINGING in states and ACTIVE in foreground
    if is_second or HELD in foreground or HELD in values("mBackgroundCallState"):
        return [Call(Status.HELD)]
    if RINGING in states:
        numbers = dict(enumerate(values("mCallIncomingNumber")))
        number = shown_number(numbers.get(states.index(RINGING), ""))
        return [Call(Status.INCOMING, number, is_incoming=True)]
    if ACTIVE in foreground:
        return [Call(Status.ACTIVE)]
    return [] if foreground & ENDED else [Call(Status.DIALLING)]


class AdbControl:
    """Its keys do other things on an idle phone, so the caller checks the calls first."""

    poll_s = idle_poll_s = 1.0
    is_lost = False

    def __init__(self, serial: str) -> None:
        self._serial = serial

    def close(self) -> None:
        self.is_lost = True

    async def start(self, audio_is_up: asyncio.Event) -> None:
        """adb has no handshake to wait for."""

    async def calls(self) -> list[Call]:
        return parse_registry(await self._shell("dumpsys", "telephony.registry"))

    async def dial(self, number: str) -> None:
        intent = "-a", "android.intent.action.CALL", "-d", f"tel:{number}"
        if re.search(r"Error|Exception", await self._shell("am", "start", *intent)):
            raise Refused("the phone does not let adb place calls")

    async def answer(self) -> None:
        await self._shell("input", "keyevent", "KEYCODE_CALL")

    async def hang_up(self) -> None:
        await self._shell("input", "keyevent", "KEYCODE_ENDCALL")

    async def press(self, key: str) -> None:
        raise Refused("keypad tones need the hands-free profile; they cannot be sent over adb")

    async def ask_for_audio(self) -> None:
        """The headset profile's one button would do it, but may hang up instead."""

    async def _shell(self, *words: str) -> str:
        try:
            process = await asyncio.create_subprocess_exec(
                *("adb", "-s", self._serial, "shell", *words),
                stdin=asyncio.subprocess.DEVNULL,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
            )
        except OSError:
            raise Refused("phone.adb_serial is set, but adb is not installed") from None
        try:
            async with asyncio.timeout(ANSWER_WITHIN_S):
                output, _ = await process.communicate()
        except TimeoutError:
            raise LineError("adb did not answer in time") from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()
        if process.returncode:  # its own words may quote the number
            raise LineError("adb cannot reach the phone; see `adb devices`")
        return output.decode(errors="replace")
