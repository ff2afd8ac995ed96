"""When Roro may next speak first to someone. All that is stored of it is ids, counts and times."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from pydantic import AwareDatetime

from roro_box import clock
from roro_box.clock import DAY_S
from roro_box.initiative.cues import BUSY, REBUFF
from roro_box.initiative.recollection import Said
from roro_box.settings import InitiativeSettings
from roro_box.skills.requests import plain

MOST_FOR_SILENCE, MORE_FOR_A_REBUFF, MOST_DOUBLINGS = 4, 2, 6
ANSWERING_TURNS = 3  # "Fine. ... And please don't do that."


@dataclass(frozen=True)
class Ledger:
    """One person's. An opener counts as ignored until it is answered."""

    at: AwareDatetime | None = None  # of the last opener
    doublings: int = 0
    asked_in: str = ""  # the conversation, until it is answered
    answer_by: AwareDatetime | None = None
    wished_for: date | None = None  # if the last opener looked ahead
    # A plan is known by its last day, so the same one in other words is not raised again.
    closed_days: tuple[date, ...] = ()
    wished_days: tuple[date, ...] = ()
    felt_until: AwareDatetime | None = None  # feelings up to then have been asked about
    light_count: int = 0

    def opened(self, at: datetime, conversation: str, answer_by: datetime) -> Ledger:
        doublings = self.doublings + (self.doublings < MOST_FOR_SILENCE)
        return replace(self, at=at, doublings=doublings, asked_in=conversation, answer_by=answer_by)

    def after(self, talk: Sequence[Said]) -> Ledger:
        """With what was said in reply, if anything has been."""
        if not (self.at and self.answer_by):
            return self
        replies = [
            said
            for said in talk
            if said.conversation == self.asked_in and self.at < said.at <= self.answer_by
        ][:ANSWERING_TURNS]
        if any(REBUFF.search(plain(reply.text)) for reply in replies):
            doublings = min(self.doublings + MORE_FOR_A_REBUFF, MOST_DOUBLINGS)
            return replace(self, doublings=doublings, asked_in="")
        if all(reply.is_command or BUSY.search(plain(reply.text)) for reply in replies):
            return self
        # Whoever took up good wishes may be asked afterwards how it went.
        still_closed = tuple(day for day in self.closed_days if day != self.wished_for)
        return replace(self, doublings=0, asked_in="", closed_days=still_closed)


@dataclass(frozen=True)
class Readiness:
    for_follow_up: bool
    for_small_talk: bool


def readiness(
    settings: InitiativeSettings, waited_s: float, doublings: int, does_time_suit: bool
) -> Readiness:
    """Small talk waits for the last day, in which a time that suits is sure to come."""
    shortest_s = settings.shortest_gap_h * 3600 * 2**doublings
    longest_s = settings.longest_gap_h * 3600 * 2**doublings
    is_time = waited_s >= longest_s or (waited_s >= shortest_s and does_time_suit)
    return Readiness(is_time, is_time and waited_s >= longest_s - DAY_S)


def is_quiet(settings: InitiativeSettings, at: time) -> bool:
    return clock.is_between(settings.quiet_start, settings.quiet_end, at)


def is_usual(settings: InitiativeSettings, moments: Sequence[datetime], now: datetime) -> bool:
    """Whether they talk in this hour on at least half as many days as in their commonest."""
    hours = {(at.date(), at.hour) for at in moments if not is_quiet(settings, at.time())}
    days = [sum(hour == each for _, hour in hours) for each in range(24)]
    return 2 * days[now.hour] >= max(days)


def lately(days: Sequence[date], today: date) -> tuple[date, ...]:
    return tuple(day for day in days if day > today - timedelta(14))
