"""Commands about who Roro is, and what it calls people."""

import re

from roro_box.asker import GUEST, Trust
from roro_box.memory.memory import Memory
from roro_box.persona.personas import Personas
from roro_box.skills.registry import WILDCARD, Tool, ToolCall, as_said
from roro_box.skills.remembering import NOT_WHILE_OFF_RECORD, UNKNOWN_VOICE

I_AM = {"en": "I'm {}.", "zh": "我是{}。"}
I_AM_NOW = {"en": "I'm {} now.", "zh": "现在我是{}。"}
THERE_ARE = {"en": "The characters are {}.", "zh": "角色有：{}。"}
NO_SUCH = {"en": "I have no such character. ", "zh": "没有这个角色。"}
CALLED = {"en": "All right, {}.", "zh": "好的，{}。"}
NOT_CALLED = {"en": "All right, no nickname.", "zh": "好的，不叫昵称了。"}
HELP = {
    "en": (
        'Just talk to me. You can also say: "turn on the light"; "set a timer"; "wake me at '
        'seven"; "remind me to"; "add milk to the shopping list"; "remember that", '
        'and then a fact; "what do you know '
        'about me"; "forget that"; "off the record"; "learn my voice"; "call me", and a nickname; '
        '"list characters"; "current character"; "switch character to", and a name; "louder"; '
        '"slower"; "mute"; or "stop".'
    ),
    "zh": (
        "直接和我聊天就好。你也可以说：“开灯”；“定时五分钟”；“七点叫醒我”；“提醒我”加一件事；"
        "“把牛奶加到购物清单”；“记住”加一件事；“你知道我什么”；“忘掉刚才的话”；“不要记录”；"
        "“记住我的声音”；“叫我”加昵称；“查看所有角色”；“查看当前角色”；“切换角色”或“设置角色”加名字；"
        "“大声一点”；“慢一点”；“静音”；或者“停”。"
    ),
}
_ENDS_IN_RORO = re.compile(r"(?:roro|若若)\W*$", re.IGNORECASE)
# "Call me a taxi", "叫我起床".
_NO_NICKNAME = re.compile(
    r"call me (?:an?|the|at|in|on|when|if|later|back|tomorrow|tonight|now|sometime|maybe"
    r"|after|before|crazy|old|paranoid)\b|call me(?:\W+\w+){4}"
    r"|叫我(?:.{7}|.*(?:起|醒|去|来|吃|做|干|么|一[声下]|\d))",
    re.IGNORECASE,
)


def tools(personas: Personas, memory: Memory) -> list[Tool]:
    async def list_all(call: ToolCall) -> str:
        names = [
            character.name_in(call.language) for character in personas.characters.all().values()
        ]
        return THERE_ARE[call.language].format(
            ("、" if call.language == "zh" else ", ").join(names)
        )

    async def current(call: ToolCall) -> str:
        return I_AM[call.language].format(personas.character(call.asker).name_in(call.language))

    async def switch(call: ToolCall) -> str:
        # The grammar takes a closing "Roro" for the listener's name, and drops it.
        name = str(call.arguments.get("name") or "roro" * bool(_ENDS_IN_RORO.search(call.said)))
        if not (key := personas.characters.sounding_like(name)):
            return NO_SUCH[call.language] * bool(name) + await list_all(call)
        await personas.choose(call.asker.person, key)
        return I_AM_NOW[call.language].format(personas.characters.all()[key].name_in(call.language))

    async def nickname(call: ToolCall) -> str:
        if call.asker.person == GUEST:
            return UNKNOWN_VOICE[call.language]
        if call.dialogue.is_off_record and call.arguments:
            return NOT_WHILE_OFF_RECORD[call.language]
        name = as_said(call, "nickname").removesuffix("吧")[:32] if call.arguments else None
        await personas.set_nickname(call.asker, name)
        if not name:
            await memory.leave_no_trace()
        return CALLED[call.language].format(name) if name else NOT_CALLED[call.language]

    async def give_help(call: ToolCall) -> str:
        return HELP[call.language]

    return [
        Tool(
            "list_characters",
            "List the characters.",
            list_all,
            Trust.ROOM,
            {
                "en": [
                    "(list|show) [me] [all] [the|your] characters",
                    "(what|which) characters (are there|do you have)",
                ],
                "zh": ["[查看|列出](所有|全部)[的]角色", "[你][都]有(哪些|什么)角色", "角色列表"],
            },
        ),
        Tool(
            "current_character",
            "Tell which character is speaking.",
            current,
            Trust.ROOM,
            {
                "en": [
                    "[show|what's|what is] [the|your] current character",
                    "which character are you [now]",
                ],
                "zh": ["[查看]当前[的]角色", "你现在是(哪个|什么)角色"],
            },
        ),
        Tool(
            "switch_character",
            "Become another character for this person.",
            switch,
            Trust.ROOM,
            {
                "en": [
                    "(switch|change|set) [the|your] character",
                    "(switch|change|set) [to] [the|your] character [to] {character:name}",
                    "(switch|change) to [the] {character:name} character",
                ],
                "zh": [
                    "(切换|设置|换)[个]角色",
                    "(切换|设置|换)[到]角色[到|为|成]{character:name}",
                    "切换(到|成){character:name}角色",
                ],
            },
            {"character": WILDCARD},
            is_open_ended=True,
        ),
        Tool(
            "nickname",
            "Set or drop what this person is called.",
            nickname,
            Trust.ROOM,
            {
                "en": [
                    "[you can|from now on] call me {nickname}",
                    "(don't|stop) (call|calling) me that",
                    "forget my nickname",
                ],
                "zh": [
                    "[以后][你][就|可以]叫我{nickname}",
                    "(别|不要)[再](这么|这样)叫我[了]",
                    "忘掉我的昵称",
                ],
            },
            {"nickname": WILDCARD},
            unless=_NO_NICKNAME,
            is_recorded=False,
            is_open_ended=True,
        ),
        Tool(
            "help",
            "List the commands.",
            give_help,
            Trust.ROOM,
            {
                "en": ["help", "what can (you do|i say)"],
                "zh": ["[查看]帮助", "你(会|能)做[些]什么"],
            },
            is_open_ended=True,
        ),
    ]
