"""A call's audio, as one more channel of the turn engine."""

from collections.abc import Callable

from roro_box import events
from roro_box.audio.samples import SPEAKING_RATE_HZ
from roro_box.conversation.outlet import Wire
from roro_box.phone.line import CallAudio

FRAME_S, LEAD_S = 0.02, 0.06


class PhoneChannel:
    # Nothing that waits in the outbox is for the other side.
    wire = Wire("phone", round(SPEAKING_RATE_HZ * FRAME_S), LEAD_S, False, can_play=lambda: False)

    def __init__(self, audio: CallAudio, on_nothing_heard: Callable[[], None]) -> None:
        self._audio = audio
        self._on_nothing_heard = on_nothing_heard

    async def speaker_ready(self) -> None:
        return

    def emit(self, event: events.Event) -> None:
        match event:
            case events.ReplyAudio(samples):
                self._audio.play(samples)
            case events.ReplyEnded(interrupted=True):
                self._audio.flush()
            case events.NothingHeard() | events.Problem(while_hearing=True):
                self._on_nothing_heard()
