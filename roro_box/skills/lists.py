"""The shopping list, and others."""

import re
from functools import partial

from roro_box.agenda.lists import LONGEST_ITEM_CHARS, MOST_ITEMS, MOST_LISTS, SHOPPING, TO_DO, Lists
from roro_box.asker import Trust
from roro_box.home.names import Names
from roro_box.language import Language
from roro_box.skills.alarms import KEPT_ANYWAY
from roro_box.skills.phrasing import confirm, listed
from roro_box.skills.registry import (
    WILDCARD,
    Arguments,
    Reading,
    RefusalError,
    Tool,
    ToolCall,
    as_said,
    schema,
    text,
    worded,
)
from roro_box.skills.wording import bare

SPOKEN_ITEMS = 30

ADDED = {"en": "I've added {} to the {}.", "zh": "{}已经加到{}了。"}
IS_THERE = {"en": "The {1} has {0} already.", "zh": "{1}里已经有{0}了。"}
REMOVED = {"en": "I've taken {} off the {}.", "zh": "{}已经从{}里划掉了。"}
NOT_THERE = {"en": "I can't find {} on the {}.", "zh": "{1}里没有{0}。"}
HOLDS = {"en": "The {} has {}.", "zh": "{}里有：{}。"}
AND_MORE = {"en": "{} more", "zh": "另外{}项"}
EMPTY = {"en": "The {} is empty.", "zh": "{}是空的。"}
SHALL_CLEAR = {"en": "Shall I clear the {}? It has {}.", "zh": "要清空{}吗？里面有{}。"}
MADE = {"en": "There's a {} now.", "zh": "{}建好了。"}
NO_SUCH = {"en": "There's no list called {}.", "zh": "没有叫{}的清单。"}
FULL = {"en": "There's no room for more.", "zh": "已经放不下了。"}

_ITEM_END = re.compile(r",? and |[,，、]")
_NAMES_A_LIST = re.compile(r"\blist\b|清单|列表|待办")
_ZH_NAMES = {SHOPPING: "购物清单", TO_DO: "待办清单"}
_LIST_ZH = "(购物(清单|单|列表)|清单)"


def _title(name: str, language: Language) -> str:
    if language == "zh":
        return _ZH_NAMES.get(name) or f"{name.removesuffix('清单')}清单"
    return f"{name} list"


class _Keeper:
    def __init__(self, lists: Lists) -> None:
        self._lists = lists

    def understand(self, arguments: Arguments, reading: Reading) -> Arguments | None:
        """ "票买好了" is only news, unless tickets are on the list."""
        is_plain = "name" in arguments or _NAMES_A_LIST.search(reading.wording)
        arguments = {k: v for k, v in arguments.items() if (k, v) != ("name", SHOPPING)}
        item = re.sub(r"^(?:some |把)", "", bare(arguments["item"]))
        is_listed = self._find(arguments.get("name", SHOPPING), item)
        if not item or re.match(r"我|你|他|她|别|不要|没|(?:don't|not|i|you|he|she)\b", item):
            return None
        return {**arguments, "item": item} if is_plain or is_listed else None

    async def add(self, call: ToolCall) -> str:
        name, items = self._named(call)
        asked = self._items(call)
        known = {item.casefold() for item in items}
        new = [item for item in dict.fromkeys(asked) if item.casefold() not in known]
        if len(items) + len(new) > MOST_ITEMS:
            raise RefusalError(FULL[call.language])
        await self._lists.keep(name, items + new)
        line = (ADDED if new else IS_THERE)[call.language]
        said = line.format(listed(new or asked, call.language), _title(name, call.language))
        return said + KEPT_ANYWAY[call.language] * (call.dialogue.is_off_record and bool(new))

    async def remove(self, call: ToolCall) -> str:
        name, items = self._named(call)
        asked, title = self._items(call), _title(name, call.language)
        if not (found := [item for words in asked for item in self._find(name, words)]):
            raise RefusalError(NOT_THERE[call.language].format(listed(asked, call.language), title))
        await self._lists.keep(name, [item for item in items if item not in found])
        return REMOVED[call.language].format(listed(found, call.language), title)

    async def read(self, call: ToolCall) -> str:
        name, items = self._named(call)
        line = (HOLDS if items else EMPTY)[call.language]
        return line.format(_title(name, call.language), _spoken(items, call, SPOKEN_ITEMS))

    async def clear(self, call: ToolCall) -> str:
        name, items = self._named(call)

        async def go_ahead(answer: ToolCall) -> str:
            await self._lists.keep(name, None if "deletes" in call.arguments else [])
            return EMPTY[answer.language].format(_title(name, answer.language))

        if not items:
            return await go_ahead(call)
        title, held = _title(name, call.language), _spoken(items, call, 3)
        return confirm(call, SHALL_CLEAR[call.language].format(title, held), go_ahead)

    async def make(self, call: ToolCall) -> str:
        name = as_said(call, "new_list")[:40]
        if len(self._lists.items) >= MOST_LISTS:
            raise RefusalError(FULL[call.language])
        if not any(reading.cost <= 1 for reading in self._lists.names.readings(name)):
            await self._lists.keep(name, [])
        return MADE[call.language].format(_title(name, call.language))

    def _named(self, call: ToolCall) -> tuple[str, list[str]]:
        said = call.arguments.get("name", SHOPPING)
        names = self._lists.names
        if not (found := names.best(said) or names.best(re.sub(r"(?i) list$|清单$", "", said))):
            raise RefusalError(NO_SUCH[call.language].format(said))
        return found[0], self._lists.items[found[0]]

    def _items(self, call: ToolCall) -> list[str]:
        said = as_said(call, "item")
        is_shopping = self._named(call)[0] == SHOPPING
        parts = _ITEM_END.split(re.sub("(?<=..)和(?=..)", "、", said)) if is_shopping else [said]
        return [part.strip()[:LONGEST_ITEM_CHARS] for part in parts if part.strip()]

    def _find(self, name: str, words: str) -> list[str]:
        items = Names(((item, item) for item in self._lists.items.get(name, ())), in_part=True)
        found = items.best(re.sub(r"(?i)^(?:the|some) ", "", words))
        return found * (len(found) == 1)


def _spoken(items: list[str], call: ToolCall, most: int) -> str:
    most = len(items) if call.by == "program" else most
    more = [AND_MORE[call.language].format(len(items) - most)] * (len(items) > most)
    return listed(items[:most] + more, call.language)


def tools(lists: Lists) -> list[Tool]:
    keeper = _Keeper(lists)
    tool = partial(
        Tool, least_trust=Trust.AGENT, cues=re.compile(r"\blist\b|清单|待办", re.IGNORECASE)
    )
    name = text("the list; leave out for the shopping list", 40)
    an_item = schema("item", item=text("what", LONGEST_ITEM_CHARS), name=name)
    named = partial(worded, kinds=["todo"])
    return [
        tool(
            "add_to_list",
            "Add something to a list.",
            keeper.add,
            sentences={
                "en": ["(put|add) {shopping_list_item:item} (on|onto|to) <a_list>"],
                "zh": [
                    f"[把]{{shopping_list_item:item}}(加|添加|放|写|记)(到|进|入|在){_LIST_ZH}[里|上]"
                ],
            },
            rules={"a_list": "[the|my|our] [shopping|grocery] list"},
            intents=["HassShoppingListAddItem", "HassListAddItem"],
            understand=keeper.understand,
            parameters=an_item,
            title={"en": "add to the list", "zh": "加到清单"},
        ),
        tool(
            "remove_from_list",
            "Take something off a list.",
            keeper.remove,
            sentences={
                "en": ["(take|cross|tick) {shopping_list_item:item} off <a_list>"],
                "zh": [f"把{{shopping_list_item:item}}从{_LIST_ZH}[里|上](删掉|删除|去掉|移除)"],
            },
            intents=["HassShoppingListCompleteItem", "HassListCompleteItem", "HassListRemoveItem"],
            understand=keeper.understand,
            parameters=an_item,
            title={"en": "take off the list", "zh": "从清单划掉"},
        ),
        tool(
            "read_list",
            "Read a list.",
            keeper.read,
            sentences={
                "en": [
                    named("(what's on|what is on|read [me]|show [me]) [the|my|our] {name} list"),
                    "(what's on|what is on|read [me]) (the|my|our) list",
                    "what do (i|we) need to buy",
                ],
                "zh": [
                    named(
                        "{name}[清单][里|上][都]有(什么|啥|哪些)[东西]",
                        "(读|念|看看|查看)[一下]{name}[清单]",
                    ),
                    "(我|我们)[还]要买(什么|啥)",
                ],
            },
            parameters=schema(name=name),
            changes_things=False,
        ),
        tool(
            "clear_list",
            "Empty or delete a list.",
            keeper.clear,
            sentences={
                "en": [
                    named("(clear|empty) [the|my|our] {name} list"),
                    named("delete [the|my|our] {name} list", deletes=1),
                ],
                "zh": [
                    named("清空{name}[清单]", "把{name}[清单]清空"),
                    named("删除{name}[清单]", deletes=1),
                ],
            },
        ),
        tool(
            "make_list",
            "Start a new list.",
            keeper.make,
            sentences={
                "en": [
                    "(make|create|start) a [new] list (called|named) {new_list}",
                    "(create a [new]|(make|start) a new) {new_list} list",
                ],
                "zh": ["(新建|创建)[一][个]{new_list}清单"],
            },
            lists={"new_list": WILDCARD},
        ),
    ]
