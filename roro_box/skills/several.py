"""Two commands in one sentence: "turn off the lamp and the fan"."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from roro_box.asker import Trust
from roro_box.skills.registry import WILDCARD, Arguments, Reading, RefusalError, Tool, ToolCall
from roro_box.skills.timers import DELAYABLE
from roro_box.skills.wording import bare

MOST_JOINTS = 2
JOINABLE = DELAYABLE | {"start_timer", "set_alarm", "add_to_list", "several"}

_OPENING_VERB = re.compile(
    r"(?:turn|switch) (?:on|off) |(?:open|close|shut|dim|lock) |打开|关掉|关闭"
)
_AROUND = re.compile(r"(turn |switch |把)(.*?)( on| off|都?(?:打开|关掉|关闭|关上|关了))")
_JOINT = re.compile(r" and |[和跟再]|还有|然后|并且")
_ORDER = re.compile(r"(?:turn|switch|open|close|shut|dim|lock|unlock|set|add)\b|打开|[开关把]")


def _halves(first: str, second: str) -> Iterator[tuple[str, str]]:
    yield first, second
    if verb := _OPENING_VERB.match(first):
        yield first, verb[0] + second
    if verb := re.match("turn |switch ", first):  # "turn the lamp on and the fan off"
        yield first, verb[0] + second
    if (whole := _AROUND.fullmatch(f"{first}\0{second}")) and "\0" in whole[2]:
        one, other = (whole[1] + part + whole[3].lstrip("都") for part in whole[2].split("\0"))
        yield one, other


def _understand(arguments: Arguments, reading: Reading) -> Arguments | None:
    if len(_JOINT.findall(reading.wording)) > MOST_JOINTS:
        return None
    if not _ORDER.match(first := bare(arguments["first"])):
        return None
    for halves in _halves(first, bare(arguments["second"])):
        commands = [reading.command_in(half) for half in halves]
        if all(command and command.tool in JOINABLE for command in commands):
            return {"commands": [*zip(commands, halves, strict=True)]}
    return None


def tool(tool_named: Callable[[str], Tool]) -> Tool:
    async def run(call: ToolCall) -> str:
        said: list[str] = []
        for command, words in call.arguments["commands"]:
            part = replace(call, arguments=command.arguments, said=words)
            try:
                said.append(await tool_named(command.tool).run(part))
            except RefusalError as refusal:
                said.append(str(refusal))
        # Only the last question can be answered, so it is the one that is asked.
        questions = [text for text in said if text.endswith(("?", "？", "密码。"))]
        return " ".join([text for text in said if text not in questions] + questions[-1:])

    return Tool(
        "several",
        "Run two commands.",
        run,
        Trust.ROOM,
        {"en": ["{first} and [then] {second}"], "zh": ["{first}(和|跟|还有|然后|并且|再){second}"]},
        {"first": WILDCARD, "second": WILDCARD},
        understand=_understand,
    )
