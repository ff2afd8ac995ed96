"""What a turn leaves behind. Its words are saved at its release, and its reply when that ends."""

import asyncio

from roro_box.conversation.answer import Answer
from roro_box.conversation.services import Services
from roro_box.conversation.session import Session
from roro_box.memory.memory import Saved
from roro_box.memory.turns import Turn
from roro_box.skills.notices import acknowledgement
from roro_box.skills.registry import UNSTORED

MOST_UNANSWERED_CHARS = 4000


class Record:
    def __init__(self, services: Services, session: Session, answer: Answer) -> None:
        self._services = services
        self._session = session
        self._answer = answer
        self._saved: Saved | None = None
        if answer.scripted:
            answer.scripted.release()
            return
        if answer.notice:  # nobody has spoken, so there is no turn
            session.answered_at_s = asyncio.get_running_loop().time()
            session.ask(acknowledgement(services.outbox))
            return
        if (
            answer.is_joined and session.unanswered and session.unanswered_turn
        ):  # it is saved again, with the rest
            services.memory.discard(session.unanswered_turn)
        session.language, session.unanswered = answer.language, ""
        session.person = answer.asker.person
        session.ask(None)
        tool, is_private = answer.tool, session.is_off_record or answer.goes_off_record
        if answer.goes_off_record or (is_private and not tool):
            session.stay_off_record()
        elif answer.said and not is_private and (not tool or tool.is_recorded):
            turn = Turn(answer.language, answer.said, source="command" if tool else "model")
            self._saved = services.memory.save(session.key, answer.asker, turn)

    def finish(self, heard: str, begun: str, *, was_replaced: bool, was_cut_short: bool) -> None:
        """`heard` is the model's words as far as they were played, and `begun` whole clauses."""
        answer, session, memory = self._answer, self._session, self._services.memory
        session.answered_at_s = asyncio.get_running_loop().time()
        if answer.scripted:
            answer.scripted.end(heard)
            return
        if begun and answer.history:
            answer.history.last_reply = begun
        if answer.notice:
            return
        if heard and answer.history and answer.message and answer.source != "line":
            answer.history.add(answer.message, heard)
        if answer.tool:
            session.last_source = (
                answer.source if answer.source != "off_the_record" else session.last_source
            )
            return
        session.last_source = "model" if self._saved else UNSTORED
        if was_replaced and not heard and answer.may_be_joined:
            session.unanswered = answer.said[-MOST_UNANSWERED_CHARS:]
            session.unanswered_turn = self._saved
        elif self._saved:
            memory.set_reply(self._saved, heard, is_models=answer.source == "model")
            personas = self._services.personas
            personas.after_turn(answer.asker, answer.said, begun, was_cut_short=was_cut_short)
