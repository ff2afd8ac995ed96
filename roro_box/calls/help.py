"""A cry for help: it sounds the box, raises an alert and calls whom the owner has chosen."""

import asyncio
import logging
import re

from roro_box.asker import Trust
from roro_box.calls import lines
from roro_box.calls.call import Exchange
from roro_box.calls.switchboard import Switchboard
from roro_box.errors import RoroError
from roro_box.language import Language
from roro_box.outbox import Kind, Notice
from roro_box.phone.line import Stage
from roro_box.phone.numbers import dialable
from roro_box.skills.phrasing import confirm
from roro_box.skills.registry import Tool, ToolCall, worded
from roro_box.skills.wording import bare

log = logging.getLogger(__name__)

ALERT_S, FOR_AN_ANSWER_S, ASKED_AGAIN_S = 600, 8.0, 30
SOURCE = 0  # no entry in the agenda; a notice with a source gets into a full outbox

SHALL_I = {"en": "Shall I call for help?", "zh": "需要我呼救吗？"}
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

_PLIGHT = (
    "((i've fallen|i have fallen|i fell) [down|over] [[down] the stairs|in the (bathroom|shower)] "
    "[and [i] can't (get up|move)]|i (can't|cannot) get up)"
)
_HURT = "(i'm|i am) (hurt|bleeding|dying)|i (can't|cannot) (breathe|move)"
_CRIES = [
    "[help] [somebody|someone] [please] (call for|call|get|send) [some] help [quick|quickly]",
    "[help [me]] [can|will] (somebody|someone|anybody|anyone) [please] help [me]",
    "[oh god|oh my god] help [me|us] [please] [help [me]] [help [me]] [somebody|someone|quick]",
    f"[somebody|someone] help [me] [please] [help] ({_PLIGHT}|{_HURT})",
    f"{_PLIGHT} [[please] help [me]|i need help]",
    "[help] ((this is|it's) an emergency|i need help)",
]
_PLIGHT_ZH = "我[(摔倒|跌倒|摔)了](摔倒|跌倒|[爬|站]起不来|(爬|站)不起来|动不了)[了]"
_CRIES_ZH = [
    "[哎呀|哎哟|天哪|天啊|有人吗][快][点][来人][啊|呀|哪][快|谁来](救命|救[救]我)[啊|呀|哪]"
    f"[救命|救救我][啊][[快]来人[啊]|{_PLIGHT_ZH}|我不行了|我喘不上气[了]]",
    f"{_PLIGHT_ZH}[快来人|救命|救救我]",
    "(快来人|来人(啊|呀|哪)|快叫人[来]|帮帮我)",
    "[紧急](呼救|求救)",
]
# People say these when nothing is wrong too, so Roro asks first.
_DOUBTFUL = re.compile(
    r"(?:(?:my )?god )?(?:help(?: me| us)?)|i need help|i(?:'ve| have)? f(?:allen|ell)(?: \w+)?"
    r"|i can(?:'t|not) get up|帮帮我|来人哪?|我(?:[摔跌]倒|起不来|[爬站]不起来|动不了)了?"
)
_ASKS_A_FAVOUR = re.compile(r"\b(?:can|could|would|will) you (?:please )?help|能.*帮帮我", re.I)

_REASSURES = re.compile(r"\b(?:no (?:problem|worries)|oh,? no|don't (?:worry|panic))\b", re.I)
_WILL_HELP = re.compile(
    r"\b(?:yes|yeah|yep|ok|okay|(?<!be )(?<!make )sure|of course|on my way|coming|right there)\b"
    r"|好的|(?:马上|这就)[来去到过回]|可以|没问题|^\W*[好行能]+[啊吧]?\W*$",
    re.I,
)
_WILL_NOT = re.compile(r"\b(?:no|not|cannot|unable)\b|n['’]t\b|不[能行了可好在]|没[空法办]", re.I)
_VOICEMAIL = re.compile(
    r"\b(?:message|tone|beep|voice ?mail|mailbox|reached|unavailable|back to you)\b"
    r"|留言|稍后|无法|语音|提示音",
    re.I,
)
_WHY_IT_CALLS = re.compile("for help|呼救")


def will_help(exchanges: list[Exchange]) -> bool:
    """A voicemail picks up too, and "Yes?" may be no more than a hello."""
    answer = _REASSURES.sub("", exchanges[-1].caller)
    return bool(
        any(_WHY_IT_CALLS.search(exchange.agent) for exchange in exchanges)
        and not any(_VOICEMAIL.search(exchange.caller) for exchange in exchanges)
        and _WILL_HELP.search(answer)
        and not _WILL_NOT.search(answer)
    )


class Help:
    def __init__(self, board: Switchboard) -> None:
        self._board = board
        self._calling: asyncio.Task[None] | None = None
        self._alert_until_s = 0.0
        self._asked_until_s = 0.0

    @property
    def is_needed(self) -> bool:
        return asyncio.get_running_loop().time() < self._alert_until_s

    def health(self) -> dict[str, object]:
        """A contact that cannot be called must show long before anyone needs it."""
        for place, chosen in enumerate(self._board.services.settings.phone.help_contacts, 1):
            try:
                dialable(self._number_of(chosen))
            except RoroError:
                note = f"entry {place} of phone.help_contacts is no contact, and cannot be dialled"
                return {"help": {"state": "broken", "note": note}}
        return {}

    def tools(self) -> list[Tool]:
        return [
            Tool(
                "cry_for_help",
                "Sound the alarm and call the owner's contacts.",
                self._hear,
                Trust.ROOM,
                # Its slot wins a bare "help" from the tool that lists the commands.
                {"en": [*_CRIES, worded("help", is_bare=True)], "zh": _CRIES_ZH},
                unless=_ASKS_A_FAVOUR,
                understand=lambda asked, _: {},  # so that several cries in a row are one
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

    async def _hear(self, call: ToolCall) -> str:
        words, now_s = bare(call.said), asyncio.get_running_loop().time()
        if words == "help" and call.voice is None:
            return await self._board.services.registry.named("help").run(call)
        if _DOUBTFUL.fullmatch(words) and now_s >= self._asked_until_s:
            self._asked_until_s = now_s + ASKED_AGAIN_S
            return confirm(call, SHALL_I[call.language], self._cry, works_while_muted=True)
        return await self._cry(call)

    async def _cry(self, call: ToolCall) -> str:
        board, language, room = self._board, call.language, call.asker.room
        self._alert_for(ALERT_S)
        text, late_text = (line[language].format(room) for line in (SOUNDED, WAS_SOUNDED))
        board.services.outbox.post(
            Notice(Kind.RING, text, late_text, language, room, source=SOURCE)
        )
        if (
            board.line.state.stage is Stage.ABSENT
            or not board.services.settings.phone.help_contacts
        ):
            return NOBODY[language] + self._what_to_dial(language)
        if not self._calling or self._calling.done():
            self._calling = board.spawn(self._call_round(language, room))
        return f"{self._what_to_dial(language)} {CALLING[language]}".strip()

    async def _call_off(self, call: ToolCall) -> str:
        self._alert_for(0)
        if self._calling:
            self._calling.cancel()
        if self._board.purpose == "help":
            await self._board.hang_up()
        return CALLED_OFF[call.language]

    async def _call_round(self, language: Language, room: str) -> None:
        board, said = self._board, NOBODY[language] + self._what_to_dial(language)
        for chosen in board.services.settings.phone.help_contacts:
            number = self._number_of(chosen)
            try:
                if await self._has_reached(number, language):
                    said = REACHED[language].format(board.name_of(number, language))
                    break
            except Exception as error:
                log.warning("one of phone.help_contacts was not called: %s", type(error).__name__)
        board.services.outbox.post(
            Notice(Kind.IMPORTANT, said, said, language, room, source=SOURCE)
        )

    def _number_of(self, chosen: str) -> str:
        for contact in self._board.contacts.all:
            if chosen.casefold() in map(str.casefold, (contact.name, *contact.aliases)):
                return contact.number
        return chosen

    async def _has_reached(self, number: str, language: Language) -> bool:
        board = self._board
        await board.hang_up()  # any other call gives way
        if board.line.state.stage is Stage.INCOMING:
            await board.line.hang_up()
        call = await board.connect_roro("help", language, number)
        for _ in range(2):
            await call.ask(PLEA[language], FOR_AN_ANSWER_S)
            if has_reached := will_help(call.exchanges):
                await call.say(GO_NOW[language])
                break
        await board.hang_up()
        return has_reached

    def _alert_for(self, seconds: float) -> None:
        """It also withdraws what is left of an earlier cry."""
        outbox = self._board.services.outbox
        self._alert_until_s, self._asked_until_s = asyncio.get_running_loop().time() + seconds, 0
        outbox.settle(*(notice for notice in outbox.insisting() if notice.source == SOURCE))

    def _what_to_dial(self, language: Language) -> str:
        return lines.dial_it_yourself(
            language, self._board.services.settings.phone.emergency_number
        )
