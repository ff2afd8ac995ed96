"""Carries a change to its devices, now or later, and says what came of it."""

import asyncio
from collections.abc import Callable, Collection

from roro_box.agenda.agenda import Agenda
from roro_box.agenda.entries import Entry
from roro_box.home.devices import Change, Kind, Outcome
from roro_box.home.house import House, Thing
from roro_box.home.names import PART
from roro_box.home.words import meaning_of
from roro_box.language import Language
from roro_box.skills.home.doors import Doors, needs_a_permit
from roro_box.skills.home.lines import names_of, report
from roro_box.skills.home.targets import ask_which, with_targets
from roro_box.skills.planning import plan_entry
from roro_box.skills.registry import RefusalError, ToolCall
from roro_box.skills.wording import respelt

LATER = {"en": "All right, I'll do that {}.", "zh": "好的，{}执行。"}
KEPT_ON = {"en": "I only turn off {} when you name it.", "zh": "{}要点名才能关。"}
GONE = {"en": "A device has gone or changed.", "zh": "有设备不见了，或者变了。"}
_WORKED = Outcome.CONFIRMED, Outcome.MOVING, Outcome.SENT
# Nobody who says "everything off" means these.
_VITAL_WORDS = {"fridge", "freezer", "router", "modem", "server", "aquarium", "oxygen", "cpap"}
_VAGUE_WORDS = {"plug", "switch", "light", "lamp", "fan"}

Changes = list[tuple[Thing, Change]]


class Controls:
    def __init__(self, house: House, doors: Doors, agenda: Agenda) -> None:
        self.house = house
        self._doors = doors
        self._agenda = agenda

    async def change(
        self, call: ToolCall, kinds: Collection[str], change_for: Callable[[Thing], Change]
    ) -> str:
        async def act(call: ToolCall, things: list[Thing]) -> str:
            changes = [(thing, change_for(thing)) for thing in things]
            if not (len(things) == 1 and self._is_named(call, things[0])):
                changes = [pair for pair in changes if not _is_kept_on(*pair)]
            if not changes:
                raise RefusalError(KEPT_ON[call.language].format(names_of(things, call.language)))
            doors = [pair for pair in changes if needs_a_permit(*pair)]
            if doors and len(changes) > 1:
                return ask_which(self.house.plan, call, things, act)
            if doors:
                return await self._doors.permit(call, *doors[0], lambda c: self._make(c, changes))
            return await self._make(call, changes)

        return await with_targets(self.house, call, kinds, act)

    async def carry_out(self, entry: Entry) -> str | None:
        """A command whose time has come. Returns what went wrong, if anything did."""
        things = {thing.label.id: thing for thing in self.house.plan.things}
        changes = [
            (thing, change)
            for id, change in entry.changes
            if (thing := things.get(id)) and not needs_a_permit(thing, change)
        ]
        said, has_worked = await _apply(changes, entry.language)
        if len(changes) < len(entry.changes):
            return f"{GONE[entry.language]} {said * (not has_worked)}".strip()
        return None if has_worked else said

    def _is_named(self, call: ToolCall, thing: Thing) -> bool:
        """ "The fridge" names the "Fridge plug", and "the plug" does not."""
        if "chosen" in call.arguments or "it" in call.arguments:
            return True
        if "name" not in call.arguments:
            return False
        said = respelt(call.said) if call.by == "grammar" else call.arguments["name"]
        return any(
            found.cost < PART or not _VAGUE_WORDS.issuperset(meaning_of(found.text))
            for found in self.house.plan.names.mentions(said.lower())
            if thing in found.named
        )

    async def _make(self, call: ToolCall, changes: Changes) -> str:
        if when := call.arguments.get("later"):
            stored = tuple((thing.label.id, change) for thing, change in changes)
            _, phrase = await plan_entry(self._agenda, call, "command", when, call.said, stored)
            return LATER[call.language].format(phrase)
        said, has_worked = await _apply(changes, call.language)
        if not has_worked:
            raise RefusalError(said)
        return said


async def _apply(changes: Changes, language: Language) -> tuple[str, bool]:
    outcomes = await asyncio.gather(*(thing.apply(change) for thing, change in changes))
    results = [(*pair, outcome) for pair, outcome in zip(changes, outcomes, strict=True)]
    # "Make the lights red" is for those that have colours.
    results = [result for result in results if result[2] is not Outcome.UNSUPPORTED] or results
    has_worked = all(result[2] in _WORKED for result in results)
    return report(results, language) if results else "", has_worked


def _is_kept_on(thing: Thing, change: Change) -> bool:
    is_vital = thing.kind is Kind.SWITCH and bool(thing.words & _VITAL_WORDS)
    turns_off = change.is_on is False or 0 in (change.brightness, change.speed)
    return turns_off and (thing.wishes.keep_on or is_vital)
