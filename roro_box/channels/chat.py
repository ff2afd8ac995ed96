"""/ws/chat: typed text or held-button speech in; text and WAV pieces out."""

import asyncio
import base64
import math
import secrets
from contextlib import AsyncExitStack
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from roro_box import events
from roro_box.asker import Asker, Trust
from roro_box.audio.samples import HEARING_RATE_HZ, SPEAKING_RATE_HZ, from_pcm16, to_wav
from roro_box.channels.link import Link, parse
from roro_box.conversation.eyes import MOST_PICTURES
from roro_box.conversation.outlet import Wire
from roro_box.conversation.services import Services
from roro_box.conversation.turns import Conversation, converse
from roro_box.errors import RoroError
from roro_box.pictures import MOST_PICTURE_BYTES

MAX_MESSAGE_BYTES = 56 << 20  # four of the largest pictures, in base64
SLICE_BYTES = HEARING_RATE_HZ * 2  # a long recording is heard a second at a time

SessionId = Annotated[str | None, Field(max_length=128)]


class Typed(BaseModel):
    type: Literal["message"]
    text: str = ""
    session_id: SessionId = None
    person: Annotated[str | None, Field(max_length=128)] = None
    images: Annotated[list[str] | None, Field(max_length=MOST_PICTURES)] = None


class AudioStart(BaseModel):
    type: Literal["audio_start"]
    session_id: SessionId = None


class Signal(BaseModel):
    type: Literal["audio_end", "barge_in", "ping"]


Message = Typed | AudioStart | Signal
MESSAGES: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


def _picture(text: str) -> bytes:
    try:
        file = base64.b64decode(text.rpartition(",")[2])  # with or without "data:image/png;base64,"
    except ValueError:
        raise RoroError("each of the images must be a picture file in base64") from None
    if len(file) > MOST_PICTURE_BYTES:
        raise RoroError(f"a picture is over the limit of {MOST_PICTURE_BYTES >> 20} MiB")
    return file


class ChatChannel:
    def __init__(self, link: Link, services: Services, credential: str, asker: Asker) -> None:
        self.wire = Wire(
            "chat",
            None,
            math.inf,
            True,
            can_play=lambda: asker.trust >= Trust.ROOM,  # reminders are not for a program to read
            is_button_held=lambda: self._is_recording,
        )
        self._link = link
        self._services = services
        self._credential = credential
        self._asker = asker
        self._session = AsyncExitStack()
        self._session_id = secrets.token_hex(8)
        self._conversation: Conversation | None = None
        self._is_recording = False
        self._has_warned = False
        self._half_sample = b""
        self._clock = asyncio.get_running_loop().time
        self._asked_at = 0.0
        self._clause: events.ClauseStarted | None = None
        self._chunks = 0
        self._is_announcing = False

    async def run(self) -> None:
        async with self._session:
            await self._join(None)  # so that it can be told things before it has said any
            async for data in self._link.messages():
                try:
                    if isinstance(data, bytes):
                        await self._hear(data)
                    else:
                        await self._take(parse(MESSAGES, data))
                except RoroError as error:
                    self._link.send({"type": "error", "message": str(error)})

    async def _take(self, message: Message) -> None:
        match message:
            case Typed():
                pictures = tuple(
                    [await asyncio.to_thread(_picture, i) for i in message.images or ()]
                )
                (await self._join(message.session_id)).type(message.text, message.person, pictures)
                self._is_recording, self._asked_at = False, self._clock()
            case AudioStart():
                (await self._join(message.session_id)).start_listening(button_ends_turn=True)
                self._is_recording, self._has_warned, self._half_sample = True, False, b""
            case Signal(type="audio_end"):
                if not (self._is_recording and self._conversation):
                    raise RoroError("audio_end came without an audio_start")
                self._is_recording, self._asked_at = False, self._clock()
                self._conversation.finish_listening()
            case Signal(type="barge_in"):
                self._clause = None  # the answer below is the only notice
                if self._conversation and self._is_recording:
                    self._conversation.stop_reply()
                elif self._conversation:
                    self._conversation.silence()
                self._link.send({"type": "interrupted"})
            case Signal(type="ping"):
                self._link.send({"type": "pong"})

    async def _hear(self, data: bytes) -> None:
        if not (self._is_recording and self._conversation):
            if not self._has_warned:
                self._has_warned = True
                raise RoroError("audio came without an audio_start, and is ignored")
            return
        for start in range(0, len(data), SLICE_BYTES):
            pcm = self._half_sample + data[start : start + SLICE_BYTES]
            whole = len(pcm) // 2 * 2
            self._half_sample = pcm[whole:]
            self._conversation.hear(from_pcm16(pcm[:whole]))
            await asyncio.sleep(0)

    async def _join(self, session_id: str | None) -> Conversation:
        if self._conversation is None or (session_id or self._session_id) != self._session_id:
            await self._session.aclose()
            self._session_id = session_id or self._session_id
            key = f"chat/{self._credential}/{self._session_id}"
            joining = converse(self._services, key, self._asker, self)
            self._conversation = await self._session.enter_async_context(joining)
        return self._conversation

    @property
    def _is_muted(self) -> bool:
        return bool(self._conversation and self._conversation.room.wishes.is_muted)

    async def speaker_ready(self) -> None:
        return

    def _send(self, message: dict[str, object]) -> None:
        """A notice can cross a client's message, so each part of it says that it is no reply."""
        self._link.send(message | {"unasked": True} if self._is_announcing else message)

    def emit(self, event: events.Event) -> None:
        send = self._send
        match event:
            case events.PartlyHeard(text):
                self._link.send({"type": "asr_partial", "text": text})
            case events.Heard(text):
                self._link.send({"type": "asr_final", "text": text})
            case events.NothingHeard():
                self._link.send({"type": "asr_error", "message": "no words were heard"})
            case events.Announcing(kind):
                self._asked_at, self._is_announcing = self._clock(), True
                send({"type": "notice", "kind": kind})
            case events.ReplyStarted():
                self._clause = events.ClauseStarted(-1, "", "")
            case events.ClauseStarted(index, text, emotion):
                self._clause, self._chunks = event, 0
                send({"type": "text_delta", "content": text})
                send({"type": "sentence", "text": text.strip(), "emotion": emotion, "index": index})
            case events.ReplyAudio(samples) if self._clause and not self._is_muted:
                wav = base64.b64encode(to_wav(samples, SPEAKING_RATE_HZ)).decode()
                place = {"sentence_index": self._clause.index, "chunk_index": self._chunks}
                emotion = self._clause.emotion
                send({"type": "audio", "data": wav, "format": "wav", "emotion": emotion, **place})
                self._chunks += 1
            case events.ReplySent() if self._clause:
                elapsed_ms = round((self._clock() - self._asked_at) * 1000)
                send(
                    {"type": "done", "elapsed_ms": elapsed_ms, "sentences": self._clause.index + 1}
                )
                self._clause = None
            case events.ReplyEnded(interrupted):
                if interrupted and self._clause:
                    send({"type": "interrupted"})
                self._clause, self._is_announcing = None, False
            case events.Problem(message, while_hearing=True):
                self._link.send({"type": "asr_error", "message": message})
            case events.Problem(message):
                send({"type": "error", "message": message})
