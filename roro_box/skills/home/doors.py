"""What stands between a command and a lock, door or gate. Every way to move one passes here."""

import asyncio
import math
import re
import secrets

from roro_box import clock
from roro_box.asker import Trust
from roro_box.home.devices import Change, Kind
from roro_box.home.house import Thing
from roro_box.numerals import digits_in, with_digits
from roro_box.settings import HomeSettings
from roro_box.skills.phrasing import Then, ask, confirm
from roro_box.skills.registry import Arguments, RefusalError, Tool, ToolCall
from roro_box.store.database import Store
from roro_box.store.state import get_state, put_state

FREE_TRIES, FIRST_WAIT_S, LONGEST_WAIT_S = 3, 300, 86400
FEWEST_DIGITS, LATE_PIN_S = 3, 600
TRIES_KEY = "wrong-pins"

NOT_ALLOWED = {
    "en": "I'm not allowed to open {}. The owner can allow it in the settings, with a PIN.",
    "zh": "我没有权限打开{}。主人可以在设置里允许，并设一个密码。",
}
IN_PERSON = {
    "en": "Someone has to ask me for {} in person, and now.",
    "zh": "{}需要有人当场让我来操作。",
}
WHAT_PIN = {"en": "To open {}, what's the PIN?", "zh": "要打开{}，请说密码。"}
WRONG_PIN = {"en": "That's not the PIN.", "zh": "密码不对。"}
TOO_MANY = {
    "en": "Too many wrong PINs. Try again later.",
    "zh": "密码错的次数太多了，请过一会儿再试。",
}
SHALL_CLOSE = {"en": "Shall I close {}?", "zh": "要关上{}吗？"}
PIN_UNASKED = {
    "en": "I haven't kept that. To open a door, ask without the PIN, and I'll ask you for it.",
    "zh": "这句话我没有保存。开门时先不要说密码，等我问你。",
}
_ABOUT_A_PIN = re.compile(
    r"\bpin\b|\bunlock|\bopen\b.*\b(?:door|gate|garage)|\bdoor code\b"
    r"|解锁|开锁|开.{0,6}门|门.{0,6}(?:开|密码)",
    re.IGNORECASE,
)
_CODE = re.compile(r"\d(?:[\s,，、.-]*\d){3}")


def opens(thing: Thing, change: Change) -> bool:
    if thing.kind is Kind.LOCK:
        return change.is_on is not True
    # A relay or a scene may open its door whichever way it is switched.
    return thing.kind is not Kind.COVER or bool(change.is_on or change.position)


class Doors:
    def __init__(self, settings: HomeSettings, store: Store) -> None:
        self._pin = settings.pin.get_secret_value()
        self._store = store
        self._asked_at_s = -math.inf
        self._checking = asyncio.Lock()

    async def permit(self, call: ToolCall, door: Thing, change: Change, then: Then) -> str:
        is_opening = opens(door, change)
        if change.stops or (door.kind is Kind.LOCK and not is_opening):
            return await then(call)
        if is_opening and not (door.wishes.may_open and self._pin):
            raise RefusalError(NOT_ALLOWED[call.language].format(door.name))
        if call.by == "program" or call.asker.trust < Trust.ROOM or "later" in call.arguments:
            raise RefusalError(IN_PERSON[call.language].format(door.name))
        if not is_opening:
            return confirm(call, SHALL_CLOSE[call.language].format(door.name), then)

        async def checked(answer: ToolCall) -> str:
            async with self._checking:
                await self._check(answer)
            return await then(answer)

        self._asked_at_s = asyncio.get_running_loop().time()
        question = WHAT_PIN[call.language].format(door.name)
        return ask(call, question, _pin_in, checked, is_recorded=False, is_secret=True)

    async def _check(self, answer: ToolCall) -> None:
        """Wrong tries are stored, so that pulling the plug gives no more of them."""
        now_s = clock.now().timestamp()
        wrong, last_s = await self._store.run(lambda db: get_state(db, TRIES_KEY)) or (0, 0)
        wait_s = min(FIRST_WAIT_S * 2 ** (wrong - FREE_TRIES), LONGEST_WAIT_S)
        if wrong >= FREE_TRIES and abs(now_s - last_s) < wait_s:
            raise RefusalError(TOO_MANY[answer.language])
        is_right = secrets.compare_digest(answer.arguments["pin"].encode(), self._pin.encode())
        tries = None if is_right else [wrong + 1, now_s]
        await self._store.run(lambda db: put_state(db, TRIES_KEY, tries))
        if not is_right:
            raise RefusalError(WRONG_PIN[answer.language])

    def may_hold_pin(self, said: str) -> bool:
        """By its look alone. Comparing it with the PIN would let anyone guess without limit."""
        if not self._pin:
            return False
        is_late = asyncio.get_running_loop().time() < self._asked_at_s + LATE_PIN_S
        return bool((is_late or _ABOUT_A_PIN.search(said)) and _CODE.search(with_digits(said)))

    def stray_pin(self) -> Tool:
        """For words that `may_hold_pin` and were not asked for."""

        async def drop(call: ToolCall) -> str:
            return PIN_UNASKED[call.language]

        return Tool("stray_pin", "", drop, Trust.CALLER, is_recorded=False, is_secret=True)


def _pin_in(said: str) -> Arguments | None:
    return {"pin": digits} if len(digits := digits_in(said)) >= FEWEST_DIGITS else None
