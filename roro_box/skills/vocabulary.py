"""The names that a sentence may hold, as lists for hassil.

Only what sounds like some part of the sentence is listed, so a thousand devices cost as little
to match as ten, and a misheard name is matched in the place where a name belongs.
"""

from collections.abc import Iterator

from hassil import SlotList, TextSlotList

from roro_box.agenda.lists import Lists
from roro_box.home.devices import Kind
from roro_box.home.house import House
from roro_box.home.names import Mention

_LIKE_SCENES = {"script", "button"}  # "run" and "press" start one too
Value = tuple[str, str, dict[str, str], dict[str, int]]  # said, meant, context, metadata


class Vocabulary:
    def __init__(self, house: House, lists: Lists) -> None:
        self._house = house
        self._lists = lists

    @property
    def version(self) -> object:
        return self._house.plan, self._lists.version

    def lists(self, sentence: str) -> dict[str, SlotList]:
        plan = self._house.plan
        todo = _values(self._lists.names.mentions(sentence), domain="todo")
        values = {
            "name": [*self._devices(sentence), *todo],
            "area": _values(plan.rooms.mentions(sentence)),
            "floor": _values(plan.floors.mentions(sentence)),
        }
        return {
            slot: TextSlotList.from_tuples(found, allow_template=False)
            for slot, found in values.items()
        }

    def _devices(self, sentence: str) -> Iterator[Value]:
        seen = set()
        for mention in self._house.plan.names.mentions(sentence):
            names = {thing.name for thing in mention.named}
            # Of several, the tool takes the one in this room, or asks.
            meant = min(names) if len(names) == 1 else mention.text
            domains = {thing.kind.value for thing in mention.named}
            for domain in sorted(domains | (_LIKE_SCENES if Kind.SCENE in domains else set())):
                if (mention.text, domain) not in seen:
                    seen.add((mention.text, domain))
                    yield mention.text, meant, {"domain": domain}, {"cost": mention.cost}


def _values(mentions: list[Mention[str]], **context: str) -> list[Value]:
    return [(found.text, found.named[0], context, {"cost": found.cost}) for found in mentions]
