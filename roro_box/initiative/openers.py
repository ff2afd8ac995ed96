"""Speaking first: whether, when, to whom and about what."""

import asyncio
import logging
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from pydantic import TypeAdapter, ValidationError
from sqlite_utils import Database

from roro_box import clock
from roro_box.clock import FIRST_PLAUSIBLE_YEAR
from roro_box.conversation.services import Services
from roro_box.errors import explain
from roro_box.initiative import recollection, wording
from roro_box.initiative.company import Company, company_of, is_box_engaged
from roro_box.initiative.feelings import Feeling
from roro_box.initiative.recollection import Said
from roro_box.initiative.schedule import Ledger, is_quiet, is_usual, lately, readiness
from roro_box.initiative.topics import Topic, choose_topic
from roro_box.outbox import JUST_NOW_S, Kind, Notice
from roro_box.store.database import logged
from roro_box.store.state import all_state, put_state

log = logging.getLogger(__name__)

LOOK_EVERY_S, THINK_EVERY_S, RETRY_S = 15, 900, 600
WATCH_EVERY_S = 0.2  # sooner than the pause that an opener waits for
GIVE_UP_S = JUST_NOW_S - 5
TYPED_ANSWER, SPOKEN_ANSWER = timedelta(1), timedelta(seconds=90)
NO_SMALL_TALK = timedelta(hours=3)  # after a real conversation
PREFIX = "initiative/"
_LEDGER = TypeAdapter(Ledger)


async def speak_first(services: Services) -> None:
    """Runs until it is cancelled."""
    initiative = _Initiative(services)
    while True:
        try:
            await initiative.open()
            if not services.settings.initiative.enabled:
                return
            while True:
                await asyncio.sleep(LOOK_EVERY_S)
                await initiative.look()
        except Exception as error:
            explain(error)
            await asyncio.sleep(RETRY_S)


class _Initiative:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._settings = services.settings.initiative
        self._store = services.memory.store
        self._ledgers: dict[str | None, Ledger] = {}
        self._started_s = clock.steady_s()
        self._opened_s: dict[str | None, float] = {}
        self._thought: dict[str, tuple[object, float]] = {}  # of whom and when, by conversation
        services.memory.on_forget.append(self._tidy)

    async def open(self) -> None:
        for name, stored in (await self._store.run(partial(all_state, prefix=PREFIX))).items():
            with suppress(ValidationError):  # a damaged one starts afresh
                self._ledgers.setdefault(name or None, _LEDGER.validate_python(stored))
        self._tidy()

    async def look(self) -> None:
        services, now = self._services, clock.now()
        if now.year < FIRST_PLAUSIBLE_YEAR or is_quiet(self._settings, now.time()):
            return
        audiences = sorted(services.outbox.audiences, key=lambda each: each.last_speaker()[1])
        for key in self._thought.keys() - {audience.conversation for audience in audiences}:
            del self._thought[key]
        for audience in audiences:
            company = None if is_box_engaged(services) else await company_of(services, audience)
            if company and self._is_worth_a_thought(company, now):
                await self._consider(company)

    def _is_worth_a_thought(self, company: Company, now: datetime) -> bool:
        """Keeps an idle box away from its database."""
        if self._waited_s(company.person, now) < self._settings.shortest_gap_h * 3600:
            return False
        key, who = company.audience.conversation, (company.person, company.spoke_at_s, now.hour)
        last_who, last_s = self._thought.get(key, (None, -math.inf))
        every_s = min(THINK_EVERY_S, self._settings.shortest_gap_h * 3600 / 8)
        if is_worth := who != last_who or clock.steady_s() >= last_s + every_s:
            self._thought[key] = who, clock.steady_s()
        return is_worth

    def _waited_s(self, person: str | None, now: datetime) -> float:
        """Since the last opener that they may have had: the household's may have been anyone's."""
        waits_s = [math.inf]
        for other, ledger in self._ledgers.items():
            if ledger.at and (other == person or None in (other, person)):
                # The calendar can jump, so it is asked only about the time before this start.
                steady_s = clock.steady_s() - self._opened_s.get(other, self._started_s)
                calendar_s = 0 if other in self._opened_s else (now - ledger.at).total_seconds()
                waits_s.append(max(steady_s, calendar_s))
        return min(waits_s)

    async def _consider(self, company: Company) -> None:
        services, person, now = self._services, company.person, clock.now()
        forgettings = services.memory.forgettings
        talk = await self._store.run(partial(recollection.recent_talk, now=now))
        own, stored = company.own(talk), self._ledgers.get(person, Ledger())
        if (ledger := stored.after(talk if person is None else own)) != stored:
            self._keep(person, ledger)
        if not company.is_willing(talk, now):
            return
        waited_s = min(self._waited_s(person, now), math.inf if ledger.at else _age_s(own[0], now))
        does_suit = company.has_just_spoken or is_usual(self._settings, [s.at for s in own], now)
        ready = readiness(self._settings, waited_s, ledger.doublings, does_suit)
        topic = None
        if ready.for_follow_up and company.may_hear_of_their_own(talk, now):
            topic = await self._topic(company, own, ledger, now)
        rest = min(NO_SMALL_TALK, timedelta(hours=self._settings.shortest_gap_h))
        has_chatted = any(now - said.at < rest and not said.is_command for said in own)
        is_current = forgettings == services.memory.forgettings and company.is_unchanged
        if is_current and (topic or (ready.for_small_talk and not has_chatted)):
            await self._say(company, topic, ledger, now)

    async def _topic(
        self, company: Company, own: Sequence[Said], ledger: Ledger, now: datetime
    ) -> Topic | None:
        def read(db: Database) -> tuple[Sequence[Said], list[Said]]:
            facts = recollection.dated_facts(db, company.person, now)
            if (start := min((fact.at for fact in facts), default=now)) >= own[0].at:
                return own, facts
            # A wedding may have been called off months ago.
            return company.own(recollection.talk_since(db, start, now)), facts

        talk, facts = await self._store.run(read)
        character = self._services.personas.chosen_by(company.person)
        return await asyncio.to_thread(choose_topic, talk, facts, character, ledger, now)

    async def _say(
        self, company: Company, topic: Topic | None, before: Ledger, now: datetime
    ) -> None:
        """It is noted before it is said, so that no crash can make Roro say it twice."""
        person, key = company.person, company.audience.conversation
        answer_by = now + (SPOKEN_ANSWER if company.is_aloud else TYPED_ANSWER)
        text, ledger = _worded(company, topic, before.opened(now, key, answer_by), now)
        notice = Notice(Kind.OPENER, text, text, company.language, company.room.name, key, person)
        self._services.outbox.post(notice, partial(_write, person, ledger))
        self._ledgers[person], opened_s = ledger, clock.steady_s()
        if await self._is_delivered(company):
            self._opened_s[person] = opened_s
            log.info("spoke first, %s", "to follow up" if topic else "with small talk")
        elif person in self._ledgers:
            self._keep(person, before)

    async def _is_delivered(self, company: Company) -> bool:
        """It is taken back if anyone speaks first, since that may be someone else."""
        memory, audiences = self._services.memory, self._services.outbox.audiences
        forgettings, until_s = memory.forgettings, clock.steady_s() + GIVE_UP_S
        while self._waiting():
            is_there = company.is_unchanged and company.audience in audiences
            if not is_there or clock.steady_s() > until_s:
                self._services.outbox.settle(*self._waiting())
                return False
            await asyncio.sleep(WATCH_EVERY_S)
        return forgettings == memory.forgettings

    def _waiting(self) -> list[Notice]:
        return [n for n in self._services.outbox.notices.values() if n.kind is Kind.OPENER]

    def _keep(self, person: str | None, ledger: Ledger) -> None:
        self._ledgers[person] = ledger
        logged(self._store.run(partial(_write, person, ledger)))

    def _tidy(self) -> None:
        """An opener may quote what has been forgotten, and a ledger is named after its person."""
        if waiting := self._waiting():
            self._services.outbox.settle(*waiting)
        for person in self._ledgers.keys() - {None, *self._services.people.names}:
            del self._ledgers[person]
            logged(self._store.run(partial(_write, person, None)))


def _worded(
    company: Company, topic: Topic | None, ledger: Ledger, now: datetime
) -> tuple[str, Ledger]:
    """The opener, and the ledger once it has been raised."""
    language, today = company.language, now.date()
    ledger = replace(
        ledger,
        wished_for=None,
        closed_days=lately(ledger.closed_days, today),
        wished_days=lately(ledger.wished_days, today),
    )
    if not topic:
        line = wording.LIGHT[ledger.light_count % len(wording.LIGHT)]
        return line[language], replace(ledger, light_count=ledger.light_count + 1)
    subject, setting = topic.subject, (topic.said.at.date(), today, language, company.is_aloud)
    if isinstance(subject, Feeling):  # "still sad", in answer, is nothing new
        text = wording.about_feeling(subject, *setting)
        return text, replace(ledger, felt_until=ledger.answer_by)
    # The nerves that came before a plan are the same subject.
    ledger = replace(ledger, closed_days=(*ledger.closed_days, subject.last), felt_until=now)
    if subject.last >= today:
        wished_days = *ledger.wished_days, subject.last
        ledger = replace(ledger, wished_for=subject.last, wished_days=wished_days)
    return wording.about_plan(subject, *setting), ledger


def _age_s(said: Said, now: datetime) -> float:
    return (now - said.at).total_seconds()


def _write(person: str | None, ledger: Ledger | None, db: Database) -> None:
    put_state(db, PREFIX + (person or ""), ledger and _LEDGER.dump_python(ledger, mode="json"))
