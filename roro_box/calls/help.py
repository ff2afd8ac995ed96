"""A cry for help: it sounds the box, raises an alert and calls whom the owner has chosen."""

import asyncio
import re

from roro_box.asker import Trust
from roro_box.calls import lines
from roro_box.calls.switchboard import Switchboard
from roro_box.errors import RoroError, explain
from roro_box.language import Language
from roro_box.outbox import Kind, Notice
from roro_box.phone.line import Stage
from roro_box.skills.registry import Tool, ToolCall

ALERT_S, FOR_AN_ANSWER_S = 600, 8.0

SOUNDED = {"en": "Someone has called for help, in {}.", "zh": "{}有人呼救。"}
WAS_SOUNDED = {"en": "At {{}} someone called for help, in {}.", "zh": "{{}}，{}有人呼救。"}
CALLING = {
    "en": 'I\'m calling your contacts. Say "false alarm" to stop me. ',
    "zh": "我正在打电话求助。如果是误报，请说“误报”。",
}
NOBODY = {"en": "I have reached nobody. ", "zh": "我没有联系上任何人。"}
REACHED = {
    "en": "I've reached {}, who says they will help.",
    "zh": "我联系上{}了，对方说会来帮忙。",
}
PLEA = {
    "en": "Someone at home has just called for help. If you can help, please say yes.",
    "zh": "家里刚才有人呼救。如果您能帮忙，请说“好的”。",
}
GO_NOW = {"en": "Thank you. Please check on them now.", "zh": "谢谢，请马上去看看。"}
CALLED_OFF = {"en": "All right, I've called it off.", "zh": "好的，已经取消了。"}

# A voicemail picks up too, so only this counts as having reached someone.
_WILL_HELP = re.compile(
    r"\b(?:yes|yeah|ok|okay|sure|on my way|coming)\b|好的|马上|这就|可以|^\W*[好行能]\W*$", re.I
)
_WILL_NOT = re.compile(
    r"\b(?:no|not|can't|cannot|message|tone|beep|voicemail)\b|不[能行了]|留言|稍后|无法|语音", re.I
)


class Help:
    def __init__(self, board: Switchboard) -> None:
        self._board = board
        self._calling: asyncio.Task[None] | None = None
        self._alert_until_s = 0.0
        self._sounding: Notice | None = None

    @property
    def is_needed(self) -> bool:
        return asyncio.get_running_loop().time() < self._alert_until_s

    def tools(self) -> list[Tool]:
        return [
            Tool(
                "cry_for_help",
                "Sound the alarm and call the owner's contacts.",
                self._cry,
                Trust.ROOM,
                {
                    "en": [
                        "[help] [somebody|someone] (call for|get) help [quick|quickly]",
                        "[help] (somebody|someone) help [me]",
                        "help (help|me help) [me]",
                        "(this is|it's) an emergency",
                        "help [me] (i've fallen|i have fallen|i fell|i can't get up|i'm hurt) "
                        "[and i can't get up]",
                        "(i've fallen|i have fallen|i fell) and [i] can't get up",
                    ],
                    "zh": [
                        "[快][来人][啊]救命[啊|呀][我(摔倒|起不来|不行)了]",
                        "[快]救救我",
                        "快(来人|叫人[来])[啊]",
                        "[紧急](呼救|求救)",
                    ],
                },
                is_urgent=True,
                works_while_muted=True,
            ),
            Tool(
                "false_alarm",
                "Call off a cry for help.",
                self._call_off,
                Trust.ROOM,
                {
                    "en": ["[it's|it was|that was] [a] false alarm", "i'm (fine|okay|all right)"],
                    "zh": ["[是]误报", "我没事[了]", "取消(呼救|求救)"],
                },
                understand=lambda asked, _: asked if self.is_needed else None,
                is_urgent=True,
                works_while_muted=True,
            ),
        ]

    async def _cry(self, call: ToolCall) -> str:
        board, language, room = self._board, call.language, call.asker.room
        self._alert_until_s = asyncio.get_running_loop().time() + ALERT_S
        self._hush()
        texts = (line[language].format(room) for line in (SOUNDED, WAS_SOUNDED))
        self._sounding = Notice(Kind.RING, next(texts), next(texts), language, room)
        board.services.outbox.post(self._sounding)
        if (
            board.line.state.stage is Stage.ABSENT
            or not board.services.settings.phone.help_contacts
        ):
            return NOBODY[language] + self._what_to_dial(language)
        if not self._calling or self._calling.done():
            self._calling = board.spawn(self._call_round(language, room))
        return f"{self._what_to_dial(language)} {CALLING[language]}".strip()

    async def _call_off(self, call: ToolCall) -> str:
        self._alert_until_s = 0
        self._hush()
        if self._calling:
            self._calling.cancel()
        if self._board.purpose == "help":
            await self._board.hang_up()
        return CALLED_OFF[call.language]

    async def _call_round(self, language: Language, room: str) -> None:
        board, said = self._board, NOBODY[language] + self._what_to_dial(language)
        for chosen in board.services.settings.phone.help_contacts:
            named = (
                c
                for c in board.contacts.all
                if chosen.casefold() in map(str.casefold, (c.name, *c.aliases))
            )
            number = next((contact.number for contact in named), chosen)
            try:
                if await self._has_reached(number, language):
                    said = REACHED[language].format(board.name_of(number, language))
                    break
            except RoroError as error:
                explain(
                    RoroError(
                        f"one of phone.help_contacts could not be called: {type(error).__name__}"
                    )
                )
        board.services.outbox.post(Notice(Kind.IMPORTANT, said, said, language, room))

    async def _has_reached(self, number: str, language: Language) -> bool:
        await self._board.hang_up()  # any other call gives way
        call = await self._board.connect_roro("help", language, number)
        for _ in range(2):
            answer = await call.ask(PLEA[language], FOR_AN_ANSWER_S)
            if has_reached := bool(_WILL_HELP.search(answer) and not _WILL_NOT.search(answer)):
                await call.say(GO_NOW[language])
                break
        await self._board.hang_up()
        return has_reached

    def _hush(self) -> None:
        outbox, own = self._board.services.outbox, self._sounding
        outbox.settle(*(notice for notice in outbox.insisting() if own and notice.text == own.text))

    def _what_to_dial(self, language: Language) -> str:
        return lines.dial_it_yourself(
            language, self._board.services.settings.phone.emergency_number
        )
