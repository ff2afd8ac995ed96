"""Turns the tools that a server offers into tools of the registry."""

from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from roro_box.asker import Trust
from roro_box.language import Language
from roro_box.skills.mcp import guard
from roro_box.skills.mcp.cues import cues_for
from roro_box.skills.mcp.names import bare, lent_name, words_of
from roro_box.skills.mcp.schemas import UnusableToolError, safe_schema
from roro_box.skills.registry import Arguments, Tool, ToolCall
from roro_box.speech.languages import word_set

MOST_TOOLS = 200
LONGEST_NAME_CHARS = 128  # the protocol's limit
LONGEST_DESCRIPTION_CHARS = 300
GUARDED_DESCRIPTION_CHARS = 10_000

_READING_VERBS = word_set("get list search read find fetch query lookup")

Call = Callable[[str, Arguments, Language], Awaitable[str]]


@dataclass(frozen=True)
class Offer:
    """A tool as its server describes it."""

    name: str
    description: str
    schema: Mapping[str, Any]
    is_read_only: bool | None = None
    is_destructive: bool | None = None

    @property
    def changes_things(self) -> bool:
        if self.is_destructive:
            return True
        if self.is_read_only is not None:
            return not self.is_read_only
        verb, *rest = words_of(bare(self.name).removeprefix("Hass")) or [""]
        return verb not in _READING_VERBS or bool({"and", "or"} & set(rest))  # find_and_replace


@dataclass(frozen=True)
class Lender:
    server: str
    keywords: Sequence[str]
    own_names: Collection[str]  # of the box's tools
    call: Call

    def tools_from(self, offers: Sequence[Offer]) -> tuple[list[Tool], str]:
        """And a note of what was left out. Too slow for the event loop."""
        tools: dict[str, Tool] = {}
        reasons: Counter[str] = Counter()
        for offer in offers[:MOST_TOOLS]:
            try:
                tool = self._tool_from(offer)
                if tool.name in self.own_names or tools.setdefault(tool.name, tool) is not tool:
                    raise UnusableToolError("the name is taken")
            except UnusableToolError as error:
                reasons[str(error)] += 1
        notes = [f"{count} left out because {reason}" for reason, count in reasons.items()]
        if len(offers) > MOST_TOOLS:
            notes.append(f"it has over {MOST_TOOLS} tools, so choose some with `only`")
        return list(tools.values()), "; ".join(notes)

    def _tool_from(self, offer: Offer) -> Tool:
        if not 0 < len(offer.name) <= LONGEST_NAME_CHARS:
            raise UnusableToolError("the name is empty or too long")
        schema, changes_things = safe_schema(offer.schema), offer.changes_things
        parameters = schema.get("properties", {})
        description = offer.description[:GUARDED_DESCRIPTION_CHARS]
        guard.check_lendable(offer.name, description, parameters, changes_things)
        if generic := guard.GENERIC_TOOLS.get(bare(offer.name)):
            description, changes_things = generic, True
        description = " ".join(description.split())[:LONGEST_DESCRIPTION_CHARS]

        async def run(call: ToolCall) -> str:
            arguments = call.arguments
            if changes_things:
                arguments = guard.safe_arguments(offer.name, parameters, call)
            return await self.call(offer.name, arguments, call.language)

        return Tool(
            lent_name(self.server, offer.name),
            description,
            run,
            Trust.ROOM,
            parameters=schema,
            cues=cues_for(offer.name, description, self.keywords),
            changes_things=changes_things,
            is_foreign=True,
        )
