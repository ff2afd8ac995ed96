"""Commands about the conversation itself."""

from functools import partial

from roro_box.asker import Trust
from roro_box.outbox import Outbox
from roro_box.skills.registry import Tool, ToolCall

NOTHING_YET = {"en": "I haven't said anything yet.", "zh": "我还没有说过什么呢。"}
PARTING = {"en": "All right.", "zh": "好的。"}


async def _stop(outbox: Outbox, call: ToolCall) -> str:
    await outbox.acknowledge(call.asker.room)
    return ""  # any words cut a reply short, so all that is left is to say nothing


async def _part(call: ToolCall) -> str:
    return PARTING[call.language]


async def _repeat(call: ToolCall) -> str:
    return await call.dialogue.last_reply(call.asker) or NOTHING_YET[call.language]


def _stop_tool(outbox: Outbox) -> Tool:
    return Tool(
        "stop",
        "Stop talking or ringing.",
        partial(_stop, outbox),
        Trust.CALLER,
        {
            "en": [
                "stop [it|that|this|talking|speaking|reading|the story|right there]",
                "([be] quiet|shut up|hush|silence|never mind|nevermind|[that's|that is] enough)",
            ],
            "zh": [
                "[太吵了][先|快|马上|暂]停[下|下来|止|一下|一停]",
                "[你][先](别|不要|不用)[再](说|讲|吵|念)[话][了]",
                "(闭嘴|安静[点|一点|一下]|够了|算了|打住)",
            ],
        },
        works_while_muted=True,
        afterwards="hush",
    )


THAT_IS_ALL = Tool(
    "that_is_all",
    "End the conversation.",
    _part,
    Trust.CALLER,
    {
        "en": [
            "[thanks|thank you] (that's|that is|that'll be|that will be|that was) "
            "all [for now] [bye|goodbye]",
            "(we're done|nothing else|go [back] to sleep)",
        ],
        "zh": ["[谢谢](没事[儿]了|没[有]别的[事]了|[先|那]就这样|就这些[了]|退下|[你]去休息)"],
    },
    afterwards="leave",
)

REPEAT = Tool(
    "say_again",
    "Say the last reply again.",
    _repeat,
    Trust.CALLER,
    {
        "en": [
            "say [that|it] (again|one more time|once more)",
            "repeat [that|it|yourself|what you [just] said] [again]",
            "(what did you [just] say|come again|pardon [me]|i didn't (catch|hear) that)",
        ],
        "zh": [
            "[你][能|可以]再(说|讲)一(遍|次|下)[吗]",
            "[再]重复[一遍|一次|一下]",
            "[你]刚[才|刚]说[了|的]什么",
            "[我]没听清[楚]",
        ],
    },
)


def tools(outbox: Outbox) -> list[Tool]:
    return [_stop_tool(outbox), THAT_IS_ALL, REPEAT]
