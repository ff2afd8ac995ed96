"""What the replies and questions of several tools have in common."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from roro_box.asker import Trust
from roro_box.language import Language
from roro_box.skills.registry import Arguments, Reading, RefusalError, Tool, ToolCall
from roro_box.skills.requests import yes_or_no

WHICH = {"en": "Which one: {}?", "zh": "哪一个：{}？"}
LEFT_ALONE = {"en": "All right, I'll leave it.", "zh": "好的，那就不动了。"}
Then = Callable[[ToolCall], Awaitable[str]]


def listed(items: Sequence[str], language: Language, *, is_choice: bool = False) -> str:
    joints = {"en": (", ", " and ", " or "), "zh": ("、", "和", "还是")}[language]
    return joints[1 + is_choice].join(filter(None, [joints[0].join(items[:-1]), *items[-1:]]))


def ask(
    call: ToolCall,
    question: str,
    understand: Callable[[str], Arguments | None],
    then: Then,
    **traits: bool,
) -> str:
    """`then` gets this call again, with what `understand` makes of the answer.

    Words that it makes nothing of are an ordinary turn. A program cannot answer, so it is refused.
    """
    if call.by == "program":
        raise RefusalError(question)

    def read(_: Arguments, reading: Reading) -> Arguments | None:
        return understand(reading.text)

    async def answered(answer: ToolCall) -> str:
        arguments = {**call.arguments, **answer.arguments}
        return await then(replace(call, arguments=arguments, language=answer.language))

    tool = Tool("answer", "", answered, Trust.ROOM, understand=read)
    call.dialogue.ask(replace(tool, **traits))  # type: ignore[arg-type]
    return question


def confirm(call: ToolCall, question: str, then: Then, **traits: bool) -> str:
    def understand(said: str) -> Arguments | None:
        return None if (is_yes := yes_or_no(said)) is None else {"is_yes": is_yes}

    async def answered(answer: ToolCall) -> str:
        if not answer.arguments["is_yes"]:
            raise RefusalError(LEFT_ALONE[answer.language])
        return await then(replace(call, language=answer.language))

    return ask(call, question, understand, answered, **traits)
