"""Finds when something is wanted for, in an English or Chinese sentence.

Each language's rules find pieces ("tomorrow", "at 5"). Pieces that touch make a phrase, phrases
that agree are joined, and `when_said` decides what a person means by the whole.
"""

import re
import string
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from roro_box.agenda import when_en, when_zh
from roro_box.agenda.when_due import NoSuchTimeError, When
from roro_box.agenda.when_said import TAKEN, Said, meant_by
from roro_box.agenda.when_saying import say_clock, say_date, say_duration, say_moment, say_when
from roro_box.language import HAN
from roro_box.numerals import Edit, spelt_numbers

__all__ = [
    "NoSuchTimeError", "When", "find_when",
    "say_clock", "say_date", "say_duration", "say_moment", "say_when",
]  # fmt: skip

_FOLDED = str.maketrans(
    string.ascii_uppercase + "０１２３４５６７８９：’", string.ascii_lowercase + "0123456789:'"
)
_HAS_HAN = re.compile(f"[{HAN}]")
_ODD_SPACE = re.compile(r"\s{2,}|[^\S ]")
_SPACE_BY_HAN = re.compile(f"(?<=[{HAN}]) | (?=[{HAN}])|^ | $")
_GAP = re.compile(r"[ ,，、]{0,2}(?:的|(?:of|on|for) )?")
_CONTEXT_CHARS = 24

# What stands before and after a phrase, and tells a time from a number or a topic.
_OPENING = r"^\W*(?:(?:um|uh|er|oh|ok|okay|no|yes|say|make it|for|嗯|那就?|就)\W*){0,3}"
_NOTHING_BEFORE = re.compile(f"{_OPENING}$")
_NOTHING_AFTER = re.compile(r"\W*(?:please|thanks|then|吧)?\W*$")
_ASKED_FOR = re.compile(
    r"(?:\b(?:alarm|reminder)(?: for| to)?|\b(?:it|1|set) for"
    r"|\b(?:wake|remind) (?:me|us)(?: up)?) $"
    r"|(?:提醒我|闹钟[定设]?[在到为成]?)$"
)
_FOR_OR_TO = re.compile(r"\b(?:for|to) $")
_PAUSE = re.compile(r"$|[.,?!]| (?:to|and|that|about|so|for|called|named|please|thanks)\b|吧")
_ALARM = re.compile(r" alarm\b|的?(?:闹钟|闹铃|提醒|叫我)")
_BEFORE_TOPIC = re.compile(r"\b(?:for|about|until|from|since|before|after|is|are|was) $")
_AFTER_TOPIC = re.compile("'s|的(?!时候|闹|提醒)")
_ANOTHER_HOUR = re.compile(
    r",? and (?:at \d|\d\d?(?:$|[:.,]| ?[ap]\.?m\b| to\b| every\b))|[和跟、]\D{0,2}\d\d?[点:]"
)
_LEAD = re.compile(r"(?:\bfor |(?<![现正实])在)$")
_TAIL = re.compile(r"(?:左右)?(?:的时候|的)?(?: sharp\b)?")
_MARKS = " ,，、;；:："

_NAMES_A_DAY = {"days_ahead", "weekdays", "day", "weeks_ahead", "months_ahead"}


@dataclass(frozen=True)
class _Piece:
    start: int
    end: int
    said: Said
    is_doubtful: bool = False


class _Wording:
    """A sentence as the rules want it, which remembers where each of its letters came from."""

    def __init__(self, original: str) -> None:
        self.text = original.translate(_FOLDED)
        self.origins = [(index, index + 1) for index in range(len(original))]
        self.has_han = bool(_HAS_HAN.search(original))
        self._edit((*found.span(), " ") for found in _ODD_SPACE.finditer(self.text))
        if self.has_han:
            self.text = when_zh.marked(self.text)
        self._edit(spelt_numbers(self.text))
        self._edit((*found.span(), "") for found in _SPACE_BY_HAN.finditer(self.text))

    def _edit(self, edits: Iterable[Edit]) -> None:
        text, origins, done = [], [], 0
        for start, end, new in edits:
            text += [self.text[done:start], new]
            origins += self.origins[done:start]
            origins += [(self.origins[start][0], self.origins[end - 1][1])] * len(new)
            done = end
        self.text, self.origins = "".join(text) + self.text[done:], origins + self.origins[done:]

    def before(self, piece: _Piece, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.search(self.text, max(piece.start - _CONTEXT_CHARS, 0), piece.start)

    def after(self, piece: _Piece, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text, piece.end)

    def touch(self, first: _Piece, second: _Piece) -> bool:
        return bool(_GAP.fullmatch(self.text, first.end, second.start))


def find_when(text: str, now: datetime, *, is_waking: bool = False) -> tuple[When, str] | None:
    """The time that the text names, and the rest of the text as it was written.

    Of two times that disagree the first is taken, and the other stays in the rest.
    Raises NoSuchTimeError for a time or date that cannot be, or for more than a `When` holds.
    """
    wording = _Wording(text)
    phrases = _phrases(_believed(_pieces(wording), wording, is_waking), wording)
    said, taken = Said(), []
    for phrase in [phrase for phrase in phrases if not _is_topic(phrase, wording)] or phrases[:1]:
        # Chinese names the day before the hour, so a later one is part of what is to be done.
        if not said or (_adds_to(said, phrase.said) and not (wording.has_han and "hour" in said)):
            said.update(phrase.said)
            taken.append(phrase)
    if not taken:
        return None
    if any("hour" in phrase.said and wording.after(phrase, _ANOTHER_HOUR) for phrase in taken):
        raise NoSuchTimeError("that is two times of day; ask for one, and then the other")
    return meant_by(said, now.astimezone(), is_waking), _without(taken, wording, text)


def _pieces(wording: _Wording) -> list[_Piece]:
    pieces, left = [], wording.text
    for rule in (when_zh.RULES if wording.has_han else ()) + when_en.RULES:
        for found in [*rule.pattern.finditer(left)]:
            start, end = found.span()
            pieces.append(_Piece(start, end, rule.read(found), rule.is_doubtful))
            left = left[:start] + TAKEN * (end - start) + left[end:]
    return sorted(pieces, key=lambda piece: piece.start)


def _believed(pieces: list[_Piece], wording: _Wording, is_waking: bool) -> Iterator[_Piece]:
    for index, piece in enumerate(pieces):
        earlier = [p for p in pieces[max(index - 1, 0) : index] if wording.touch(p, piece)]
        later = [p for p in pieces[index + 1 : index + 2] if wording.touch(piece, p)]
        if not piece.is_doubtful or _is_a_time(piece, earlier, later, wording, is_waking):
            yield piece


def _is_a_time(
    piece: _Piece, earlier: list[_Piece], later: list[_Piece], wording: _Wording, is_waking: bool
) -> bool:
    """Judges a doubtful piece by the pieces that touch it, and by the words around it."""
    said = piece.said
    if said.get("hour", 0) > 24 or said.get("minute", 0) > 59:
        return False
    follows, leads = (any(not p.is_doubtful for p in side) for side in (earlier, later))
    is_first = wording.before(piece, _NOTHING_BEFORE)
    if is_first and wording.after(piece, _NOTHING_AFTER):
        return True  # the whole answer to "When?"
    if said.keys() & {"part", "months_ahead", "years_ahead"}:
        return follows or leads or ("part" in said and any("hour" in p.said for p in later))
    is_asked_for = wording.before(piece, _ASKED_FOR)
    if "day" in said:
        return bool(follows or leads or is_first or is_asked_for or wording.after(piece, _ALARM))
    if wording.after(piece, _ALARM) and wording.text[piece.start : piece.end] != "1":
        return True
    ends_well = leads or wording.after(piece, _PAUSE)
    if "hour" not in said:
        return bool(is_asked_for and ends_well)
    if leads and (is_first or "part" in later[0].said) and "days_ahead" not in later[0].said:
        return True  # "seven in the morning"
    is_expected = is_waking and (said["minute"] or wording.before(piece, _FOR_OR_TO))
    return bool(ends_well and (earlier or is_asked_for or is_expected or (is_first and leads)))


def _phrases(pieces: Iterable[_Piece], wording: _Wording) -> list[_Piece]:
    phrases: list[_Piece] = []
    for piece in pieces:
        if phrases and wording.touch(phrases[-1], piece) and _agree(phrases[-1].said, piece.said):
            last = phrases.pop()
            piece = _Piece(last.start, piece.end, last.said | piece.said)
        phrases.append(piece)
    return phrases


def _agree(first: Said, second: Said) -> bool:
    if "after_s" in first or "after_s" in second:
        return False
    one, other = dict(first), dict(second)
    return all(one[key] == other[key] for key in one.keys() & other.keys())


def _adds_to(said: Said, more: Said) -> bool:
    """Whether a phrase from elsewhere in the sentence belongs to the same time."""
    both_name_days = said.keys() & _NAMES_A_DAY and more.keys() & _NAMES_A_DAY
    is_once_and_again = {"cycle", "days_ahead"} <= said.keys() | more.keys()
    return _agree(said, more) and not both_name_days and not is_once_and_again


def _is_topic(phrase: _Piece, wording: _Wording) -> bool:
    """ "At five, to pack for tomorrow" is at five today."""
    if wording.before(phrase, _ASKED_FOR) and not wording.after(phrase, _AFTER_TOPIC):
        return False
    if wording.before(phrase, _NOTHING_BEFORE):
        return False
    return bool(wording.before(phrase, _BEFORE_TOPIC) or wording.after(phrase, _AFTER_TOPIC))


def _without(phrases: list[_Piece], wording: _Wording, original: str) -> str:
    kept, done = [], 0
    for phrase in phrases:
        lead, tail = wording.before(phrase, _LEAD), wording.after(phrase, _TAIL)
        kept.append(original[done : wording.origins[lead.start() if lead else phrase.start][0]])
        done = wording.origins[(tail.end() if tail else phrase.end) - 1][1]
    rest = ""
    for part in filter(None, (part.strip().strip(_MARKS) for part in [*kept, original[done:]])):
        needs_space = (
            rest and part[0] not in ".?!。？！" and not _HAS_HAN.search(rest[-1] + part[0])
        )
        rest += " " * bool(needs_space) + part
    return rest.lstrip(".?!。？！ ")
