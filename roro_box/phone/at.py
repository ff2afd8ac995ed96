"""Call control in the hands-free profile: AT commands on the socket that BlueALSA lends us."""

import asyncio
import csv
import re
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from roro_box.phone.line import LineError
from roro_box.phone.ownership import Call, Status, shown_number

ANSWER_WITHIN_S, DIAL_WITHIN_S = 5.0, 10.0
HANDSHAKE_S = 1.5  # until then, result codes may be meant for BlueALSA
TRIES, TRY_WITHIN_S = 4, 2.5  # for a command that may be repeated
LATE_RESULT_S = 0.1
LONGEST_LINE_BYTES, MOST_REPLY_LINES = 2048, 32
CALL_INDICATORS = "call", "callsetup", "callheld"
REFUSALS = {"ERROR", "+CME ERROR"}
DIAL_FAILURES = {"NO CARRIER", "BUSY", "NO ANSWER", "DELAYED", "BLACKLISTED"}
NO_NETWORK = "30"
CUT = "cut"  # in place of a result code, when the socket closed before one came
LOST = "the link to the phone was lost"


class Refused(LineError):
    """The phone has said no, so the command has had no effect."""


@dataclass(frozen=True)
class Reply:
    name: str
    value: str = ""

    @property
    def fields(self) -> list[str]:
        return [field.strip() for field in next(csv.reader([self.value], skipinitialspace=True))]


def parse_packet(packet: bytes) -> list[Reply]:
    """BlueALSA puts a colon before a bare result code."""
    lines = (line.decode(errors="replace").strip() for line in packet.splitlines())
    parts = (line.removeprefix(":").partition(":") for line in lines if line)
    return [Reply(name.strip(), value.strip()) for name, _, value in parts]


def parse_call(reply: Reply) -> Call:
    """A +CLCC line. One that cannot be read counts as a held call, which is never ours."""
    match reply.fields:
        case [index, "0" | "1" as direction, "0" | "1" | "2" | "3" | "4" | "5" as status, *rest]:
            if re.fullmatch(r"[0-9]{1,3}", index):
                number = shown_number(rest[2]) if len(rest) > 2 else ""
                return Call(Status(int(status)), number, int(index), direction == "1")
    return Call(Status.HELD)


def parse_indicator_names(reply: Reply) -> list[str]:
    return [name.lower().replace("_", "") for name in re.findall(r'"([^"]*)"', reply.value)]


class AtControl:
    """`on_news(True)` means that the calls have changed; with False, that they may have."""

    poll_s, idle_poll_s = 2.0, 60.0

    def __init__(
        self, open_at: Callable[[], Awaitable[int]], on_news: Callable[[bool], None]
    ) -> None:
        self.is_lost = False
        self._socket: socket.socket | None = None
        self._open_at, self._on_news = open_at, on_news
        self._turn = asyncio.Lock()
        self._result: asyncio.Future[Reply] | None = None
        self._endings = REFUSALS
        self._replies: list[Reply] = []
        self._names: dict[str, str] = {}  # by position, from 1
        self._indicators: dict[str, str] = {}
        self._call_count = 0
        self._caller = ""

    def close(self) -> None:
        self.is_lost = True
        self._cut()

    async def start(self, audio_is_up: asyncio.Event) -> None:
        await self._open()
        # An audio link proves the handshake over, and may be a call that must go back at once.
        with suppress(TimeoutError):
            async with asyncio.timeout(HANDSHAKE_S):
                await audio_is_up.wait()
        names = parse_indicator_names((await self._insist("AT+CIND=?", "+CIND"))[0])
        self._names = {str(position): name for position, name in enumerate(names, 1)}
        values = (await self._insist("AT+CIND?", "+CIND"))[0].fields
        self._indicators = dict(zip(names, values, strict=False))
        for command in ("AT+CLIP=1", "AT+CMEE=1", "AT+NREC=0"):
            with suppress(Refused):  # calls work without them
                await self._insist(command, tries=2)

    async def calls(self) -> list[Call]:
        calls = await self._listed()
        is_indicated = any(self._indicators.get(name, "0") != "0" for name in CALL_INDICATORS)
        if len(calls) < max(self._call_count, is_indicated):
            calls = await self._listed()  # BlueALSA loses a line that comes in two pieces
        self._call_count = len(calls)
        if len(calls) == 1 and (call := calls[0]).status is Status.INCOMING:
            return [Call(call.status, call.number or self._caller, call.index, True)]
        self._caller = ""
        return calls

    async def dial(self, number: str) -> None:
        await self._ask(f"ATD{number};", DIAL_WITHIN_S)

    async def answer(self) -> None:
        await self._ask("ATA")

    async def hang_up(self) -> None:
        await self._ask("AT+CHUP")

    async def press(self, key: str) -> None:
        await self._ask(f"AT+VTS={key}")

    async def ask_for_audio(self) -> None:
        await self._ask("AT+BCC")

    async def _listed(self) -> list[Call]:
        replies = await self._insist("AT+CLCC")
        return [parse_call(reply) for reply in replies if reply.name == "+CLCC"]

    async def _insist(self, command: str, wanted: str = "OK", tries: int = TRIES) -> list[Reply]:
        """BlueALSA can take our result code for its own, or leave us one of its own."""
        for tries_left in reversed(range(tries)):
            try:
                replies = await self._ask(command, TRY_WITHIN_S)
                if found := [reply for reply in replies if reply.name == wanted]:
                    return replies if wanted == "OK" else found
            except LineError:
                if self.is_lost or not tries_left:
                    raise
            await asyncio.sleep(LATE_RESULT_S)
        raise LineError(f"the phone did not answer {command}")

    async def _ask(self, command: str, within_s: float = ANSWER_WITHIN_S) -> list[Reply]:
        """Returns nothing if the command went out but its reply was cut off."""
        async with self._turn:
            link = self._socket or await self._reopen()
            self._endings = REFUSALS | DIAL_FAILURES if command.startswith("ATD") else REFUSALS
            self._replies = []
            replies = self._replies
            try:
                link.send(f"{command}\r".encode())
                self._result = asyncio.get_running_loop().create_future()
                async with asyncio.timeout(within_s):
                    result = await self._result
            except TimeoutError:
                raise LineError("the phone did not answer in time") from None
            except OSError:
                raise LineError(LOST) from None
        if result.name == CUT:
            return []
        if result.name == "OK":
            return [*replies, result]
        if result.value == NO_NETWORK:
            raise Refused("the phone has no network")
        raise Refused("the line is engaged" if result.name == "BUSY" else "the phone refused")

    async def _open(self) -> socket.socket:
        self._socket = link = socket.socket(fileno=await self._open_at())
        link.setblocking(False)
        asyncio.get_running_loop().add_reader(link, self._read, link)
        if self.is_lost:
            self._cut()
        return link

    async def _reopen(self) -> socket.socket:
        """BlueALSA 4.3.1 closes our socket when a command crosses two lines from the phone."""
        if not self.is_lost:
            with suppress(LineError):
                link = await self._open()
                await asyncio.sleep(LATE_RESULT_S)
                return link
        self.is_lost = True
        raise LineError(LOST)

    def _cut(self) -> None:
        if self._socket:
            asyncio.get_running_loop().remove_reader(self._socket)
            self._socket.close()
            self._socket = None
        if self._result and not self._result.done():
            self._result.set_result(Reply(CUT))

    def _read(self, link: socket.socket) -> None:
        try:
            packet = link.recv(LONGEST_LINE_BYTES)
        except BlockingIOError:
            return
        except OSError:
            packet = b""
        if not packet:
            self._cut()
            self._on_news(True)
        for reply in parse_packet(packet):
            self._take(reply)

    def _take(self, reply: Reply) -> None:
        match reply.name, reply.fields:
            case "+CIEV", [position, value] if name := self._names.get(position):
                self._indicators[name] = value
                if name in CALL_INDICATORS:
                    self._on_news(True)
            case "+CLIP", [number, *_]:
                self._caller = shown_number(number)
                self._on_news(False)
            case "RING" | "NO CARRIER", _:
                self._on_news(False)
        if self._result and not self._result.done():
            if reply.name == "OK" or reply.name in self._endings:
                self._result.set_result(reply)
            elif len(self._replies) < MOST_REPLY_LINES:
                self._replies.append(reply)
