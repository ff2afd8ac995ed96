"""Notices a change of the box's address, which strands the satellites that know the old one."""

from pydantic import BaseModel

from roro_box import clock
from roro_box.appliance.concerns import Concerns, Words
from roro_box.store.database import logged
from roro_box.store.state import get_state, put_state
from roro_box.web.addresses import Address, lan_addresses
from roro_box.web.parts import Parts

SUBJECT = "address"
SURE_AFTER_S = 120  # one interface may come up well after another
SAID: Words = {
    "en": "My network address has changed, so the satellites cannot find me. "
    "My web page says what to do.",
    "zh": "我的网络地址变了，卫星设备找不到我了。我的网页上写着该怎么办。",
}


class _Known(BaseModel):
    addresses: list[str] = []  # the box's, when a satellite was last paired
    satellites: list[str] = []
    reached_at: dict[str, str] = {}  # the address that each satellite last used
    is_lost: bool = False


class AddressWatch:
    def __init__(self, parts: Parts, concerns: Concerns) -> None:
        self._parts, self._concerns = parts, concerns
        self._known: _Known | None = None
        self._changed_s: float | None = None

    async def look(self) -> None:
        parts = self._parts
        if not (known := self._known):
            stored = await parts.store.read(lambda db: get_state(db, SUBJECT))
            known = self._known = _Known.model_validate(stored or {})
        if not (paired := parts.satellites.paired):
            self._settle(_Known())
            return
        if not (present := sorted(lan_addresses())):
            return
        ids, used = sorted(s.id for s in paired), known.reached_at | parts.satellites.reached_at
        known = known.model_copy(update={"reached_at": {i: used[i] for i in ids if i in used}})
        here = _Known(addresses=present, satellites=ids, reached_at=known.reached_at)
        given = Address.configured(parts.settings.server)
        lost = [a for a in known.addresses if a not in present and (not given or a == given.host)]
        new = [address for address in present if address not in known.addresses]
        has_moved = bool(lost and new)
        # Where it is not known which address a satellite has, only a move is cause for worry.
        is_any_stranded = any(used[i] in lost if i in used else has_moved for i in ids)
        has_newcomer = not lost and not set(ids) <= set(known.satellites)
        if not is_any_stranded:
            as_before = known.model_copy(update={"is_lost": False})
            self._settle(here if has_moved or has_newcomer else as_before)
        elif self._changed_s is None and not known.is_lost:
            self._changed_s = clock.steady_s()
        elif known.is_lost or clock.steady_s() >= (self._changed_s or 0) + SURE_AFTER_S:
            self._keep(known.model_copy(update={"is_lost": True}))
            self._concerns.show(SUBJECT, _warning(", ".join(lost), ", ".join(new or present)))
            self._concerns.say(SUBJECT, SAID)

    def _settle(self, known: _Known) -> None:
        self._changed_s = None
        self._keep(known)
        self._concerns.clear(SUBJECT, SAID)

    def _keep(self, known: _Known) -> None:
        if known != self._known:
            self._known = known
            logged(self._parts.store.run(lambda db: put_state(db, SUBJECT, known.model_dump())))


def _warning(old: str, new: str) -> Words:
    return {
        "en": f"The box's address has changed from {old} to {new}, so satellites cannot find it. "
        f"Reserve {old} for the box in your router and restart the box. Or give each satellite "
        "the new address, and remove any that you no longer use.",
        "zh": f"盒子的地址从 {old} 变成了 {new}，卫星设备找不到它了。请在路由器里把 {old} "
        "固定分配给盒子，再重启盒子；或者把新地址告诉每个卫星设备，并移除不再使用的。",
    }
