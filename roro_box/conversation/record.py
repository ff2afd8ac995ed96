"""What a turn leaves behind. Its words are saved at its release, and its reply when that ends."""

import re

from roro_box import clock
from roro_box.conversation import lines
from roro_box.conversation.answer import Answer
from roro_box.conversation.services import Services
from roro_box.conversation.session import Question, Session
from roro_box.language import ENDS_IN_A_QUESTION
from roro_box.memory.memory import Saved
from roro_box.memory.turns import Source, Turn
from roro_box.outbox import Kind, Notice
from roro_box.skills.home.targets import note_talk
from roro_box.skills.notices import acknowledgement
from roro_box.skills.registry import UNSTORED
from roro_box.skills.requests import plain
from roro_box.skills.talk import REPEAT
from roro_box.speech.languages import word_set
from roro_box.tasks.commands import START

MOST_UNANSWERED_CHARS = 4000
LONGEST_WRITE_S = 5  # a card that has stalled must not make the box deaf
# The model is told of these, so that "it went well" or "tell me more" makes sense to it.
UNASKED_NOTES = {Kind.OPENER: lines.SPEAK_FIRST, Kind.TASK: lines.REPORT_ON_TASK}
OPENING_CHARS = 6  # of a question: with these played, it may be answered
# Forgetting does not reach a command's reply, so only those are stored that cannot quote memory,
# a list, a secret, or the label of an earlier timer or reminder.
REPLIES_KEPT = word_set(
    f"""{START} that_is_all help volume night_volume no_night_volume mute unmute pace patience
    screen_brightness battery signal own_lamp time date lunar_date calculate turn_on turn_off lock
    stop_moving unknown_device set_light set_position set_fan_speed set_temperature device_state
    room_climate start_timer do_later set_alarm list_characters current_character answer_call
    hang_up"""
)


class Record:
    def __init__(self, services: Services, session: Session, answer: Answer) -> None:
        self._services = services
        self._session = session
        self._answer = answer
        self._saved: Saved | None = None
        self._kept_reply: str | None = None
        self._earlier_question = session.question
        self._is_private = session.is_off_record or answer.goes_off_record
        session.await_answer(None)
        if not (answer.tool and (answer.tool is REPEAT or answer.tool.afterwards == "hush")):
            services.tasks.make_topic(session.key, None)
        if answer.scripted:
            answer.scripted.release()
            return
        if answer.notice:  # nobody has spoken, so there is no turn
            session.answered_at_s = clock.steady_s()
            return
        if (
            answer.is_joined and session.unanswered and session.unanswered_turn
        ):  # it is saved again, with the rest
            services.memory.discard(session.unanswered_turn)
        session.language, session.unanswered = answer.language, ""
        session.person, session.spoken_to_at_s = answer.asker.person, clock.steady_s()
        if answer.is_secret:
            services.grammar.forget()
        tool = answer.tool
        is_kept = not (self._is_private or answer.is_secret) and (not tool or tool.is_recorded)
        if answer.goes_off_record or (self._is_private and not tool):
            session.stay_off_record()
        elif answer.said and is_kept:
            turn = Turn(answer.language, answer.said, source=self._source)
            self._saved = services.memory.save(session.key, answer.asker, turn)

    async def secure(self, reply: str) -> bool:
        """Waits for the disk, so that no power cut after the turn's end can lose it."""
        if not self._saved:
            return True
        self._keep_reply(self._saved, reply)
        return await self._saved.is_stored(LONGEST_WRITE_S)

    def finish(
        self, heard: str, begun: str, *, was_replaced: bool, was_cut_short: bool, has_failed: bool
    ) -> None:
        """`heard` is the model's words as far as they were played, and `begun` whole clauses."""
        answer, session = self._answer, self._session
        session.answered_at_s = clock.steady_s()
        if answer.scripted:
            answer.scripted.end(heard)
            return
        self._await_answer(self._question_put("" if has_failed else begun, was_replaced), begun)
        if begun and answer.history and answer.is_worth_repeating:
            answer.history.last_reply = begun
        if answer.notice:
            self._finish_notice(answer.notice, heard, begun)
            return
        if heard and answer.history and answer.message and answer.source != "line":
            answer.history.add(answer.message, heard)
        if answer.tool:
            if self._saved:
                self._keep_reply(self._saved, begun)
            is_aside = self._is_private or answer.source == "off_the_record"
            if answer.is_secret:
                session.last_source = UNSTORED
            elif not (is_aside or answer.tool is REPEAT or answer.tool.afterwards == "hush"):
                session.last_source = answer.source
            return
        session.last_source = "model" if self._saved else UNSTORED
        note_talk(answer.said, session)
        if was_replaced and not heard and answer.may_be_joined:
            session.unanswered = answer.said[-MOST_UNANSWERED_CHARS:]
            session.unanswered_turn = self._saved
        elif self._saved:
            self._keep_reply(self._saved, heard)
            personas = self._services.personas
            personas.after_turn(answer.asker, answer.said, begun, was_cut_short=was_cut_short)

    def _finish_notice(self, notice: Notice, heard: str, begun: str) -> None:
        history, note = self._answer.history, UNASKED_NOTES.get(notice.kind)
        if heard and history and note and notice.person in (None, self._answer.asker.person):
            history.add_unasked(note, heard)
        if notice.task and begun:
            self._session.last_source = "task_report"
            self._services.tasks.make_topic(self._session.key, notice.task)

    def _await_answer(self, question: Question | None, begun: str) -> None:
        self._session.await_answer(question)
        is_expected = bool(question or ENDS_IN_A_QUESTION.search(begun))
        self._services.outbox.expect_answer(self._session.key, is_expected=is_expected)
        if question and question.answered_by.is_secret:
            self._services.doors.expect_pin()  # a task's question may be heard hours late

    def _keep_reply(self, saved: Saved, reply: str) -> None:
        answer, tool = self._answer, self._answer.tool
        is_safe = not tool or (tool.name in REPLIES_KEPT and not answer.message)
        if is_safe and reply != self._kept_reply:
            self._kept_reply = reply
            self._services.memory.set_reply(saved, reply, self._source)

    @property
    def _source(self) -> Source:
        if tool := self._answer.tool:
            return "line" if tool.name == START else "command"
        return "model" if self._answer.source == "model" else "line"

    def _question_put(self, begun: str, was_replaced: bool) -> Question | None:
        """A "yes" can answer only what that person has heard."""
        answer, earlier, person = self._answer, self._earlier_question, self._answer.asker.person
        notice = answer.notice
        is_acknowledged = notice and notice.kind not in UNASKED_NOTES  # those are answered
        if notice and is_acknowledged and (begun or notice.kind is Kind.RING):  # a chime is enough
            return Question(acknowledgement(self._services.outbox), person, is_for_anyone=True)
        if answer.tool is REPEAT:
            return earlier if begun and earlier and earlier.person == person else None
        if not answer.question:
            return None
        if notice:
            if notice.id not in self._services.outbox.notices:  # it was answered elsewhere
                return None
            person = notice.person or person
        taker, words = answer.question
        if not (_has_begun_to_ask(words, begun) or (taker.is_secret and was_replaced)):
            return None
        # A PIN speaks for itself, and a tool that takes any words judges the speaker too.
        return Question(taker, person, is_for_anyone=taker.is_secret or not taker.understand)


def _has_begun_to_ask(words: str, begun: str) -> bool:
    question = re.search(r"[^.?]+\?", plain(words))
    return (question[0] if question else plain(words))[:OPENING_CHARS] in plain(begun)
