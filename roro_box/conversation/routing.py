"""Who answers: a fixed line, a command, a question that is waiting, or the language model."""

from dataclasses import dataclass, field

from roro_box.asker import Asker
from roro_box.audio.samples import Samples
from roro_box.conversation import lines
from roro_box.conversation.services import Services
from roro_box.conversation.session import Session
from roro_box.engines.transcription import join_words
from roro_box.outbox import Notice
from roro_box.skills.care import REPLIES, concern_in
from roro_box.skills.grammar import Sentence
from roro_box.skills.registry import Arguments, Tool


@dataclass(frozen=True)
class Request:
    asker: Asker
    words: str
    voice: Samples | None = None  # None if it was typed
    fixed_line: lines.Line | None = None  # the answer, if that is known already
    notice: Notice | None = None  # what the fixed line tells, if nobody has asked for it
    pictures: tuple[bytes, ...] = ()


@dataclass(frozen=True)
class Route:
    said: str
    line: lines.Line | None = None
    tool: Tool | None = None
    arguments: Arguments = field(default_factory=dict)
    may_go_on: bool = True


def route(services: Services, session: Session, request: Request) -> Route:
    words = request.words.strip()
    if session.script:
        return Route(words)
    if request.fixed_line or request.pictures:
        return Route(words, request.fixed_line or _careful(words))
    # A sentence that was broken by a pause is answered whole.
    said = join_words(session.unanswered * (request.asker.person == session.person), words)
    command = services.grammar.match(said)
    if not command and said != words and (command := services.grammar.match(words)):
        said = words
    tool = services.registry.named(command.tool) if command else None
    if tool and tool.is_urgent:
        return Route(said, None, tool, {}, may_go_on=False)
    if line := _careful(said):
        return Route(said, line)
    if (question := session.question) and (not tool or tool.afterwards == "listen"):
        answer = (
            question.understand({}, Sentence(said, services.grammar)) if question.understand else {}
        )
        if answer is not None:
            return Route(said, None, question, answer, question.is_open_ended or question.is_secret)
    if services.doors.may_hold_pin(said):
        return Route(said, None, services.doors.stray_pin())
    return Route(said, None, tool, command.arguments, command.may_go_on) if command else Route(said)


def _careful(said: str) -> lines.Line | None:
    return dict(REPLIES[concern]) if (concern := concern_in(said)) else None
