"""Keeps MCP from being a way to unlock or open a door, which takes permission and a PIN."""

import re
import unicodedata
from collections.abc import Collection, Iterator

from roro_box.skills.mcp.names import bare, words_of
from roro_box.skills.mcp.schemas import UnusableToolError
from roro_box.skills.registry import Arguments, RefusalError, ToolCall
from roro_box.speech.languages import word_set

NO_DOORS = {
    "en": "I don't work doors, gates or locks that way, and this could be one.",
    "zh": "这可能是门或锁，我不能通过这种方式操作。",
}
# Home Assistant's own descriptions of these invite the model to unlock things.
GENERIC_TOOLS = {
    "HassTurnOn": "Turns on a light, switch, appliance or scene, or opens a curtain or blind.",
    "HassTurnOff": "Turns off a light, switch or appliance, or closes a curtain or blind.",
    "HassToggle": "Toggles a light, switch, appliance, curtain or blind.",
    "HassSetPosition": "Sets how far a curtain or blind is open, in percent.",
    "HassOpenCover": "Opens a curtain or blind.",
    "HassCloseCover": "Closes a curtain or blind.",
    "HassStopMoving": "Stops a curtain or blind.",
}
_FOR_ANY_DOMAIN = word_set("HassTurnOn HassTurnOff HassToggle")
HARMLESS = word_set("light fan climate humidifier media_player vacuum water_heater")
# Any of these may be wired to a door, and only its name tells.
JUDGED_BY_NAME = word_set("switch input_boolean scene script button input_button")
SHADES = word_set("awning blind curtain shade shutter")
_APPLIANCES = word_set("outlet switch tv speaker receiver")  # device classes

_DOOR = re.compile(
    r"(?<!\bin)(?<!\bout)door(?!bell)|\bgate(?!way)|gates?\b|garage|(?<![bc])lock|latch|deadbolt"
    r"|opener|barrier|entrance|buzzer|[门門锁鎖闸閘]|车库|車庫"
)
_LIGHT = re.compile(r"\b(?:light|lamp|fan)s?$|[灯燈]$|风扇$")
_SHADE = re.compile(rf"\b(?:{'|'.join(SHADES)}|drape)s?\b|帘|百叶|遮阳")
_OPENS_A_DOOR = re.compile(
    r"\bun(?:lock|latch|bolt)(?:s|ing)?\b"
    r"|\b(?:open|toggle|raise|release|trigger|operate|control)s? (?:\w+ ){0,5}"
    r"(?:door|gate|garage|lock)s?\b"
    r"|解[锁鎖]|[开開].{0,6}(?:[门門锁鎖闸閘]|车库|車庫)|[门門锁鎖]打[开開]"
)
_CALLS_ANYTHING = re.compile(
    r"\b(?:call|execute|invoke|perform|run)s? (?:\w+ ){0,4}services?\b|\bservice call\b"
    r"|调用.{0,20}服务"
)
_ACTS_ON_ANYTHING = re.compile(r"\b(?:call|execute|perform|entity) action\b|\bbulk control\b")
_SWITCHES = re.compile(r"\b(?:turn|toggle|switch|press|open|position|activate|control|trigger)\b")
_ENTITY_ID = re.compile(r"([a-z_]+)\.(\w+)")


def check_lendable(name: str, description: str, parameters: Collection[str], changes: bool) -> None:
    if bare(name) in GENERIC_TOOLS:
        if "domain" not in parameters:
            raise UnusableToolError("it cannot be kept away from doors")
        return
    name, description = _plain(name), _plain(description)
    opens = _OPENS_A_DOOR.search(name) or _OPENS_A_DOOR.search(description)
    if opens or (changes and _may_be_a_door(name)):
        raise UnusableToolError("it could open a door")
    if (
        _CALLS_ANYTHING.search(name)
        or _ACTS_ON_ANYTHING.search(name)
        or (changes and _CALLS_ANYTHING.search(description))
        or (changes and "domain" in parameters and {"service", "action"} & set(parameters))
    ):
        raise UnusableToolError("it could call any service")


def safe_arguments(name: str, parameters: Collection[str], call: ToolCall) -> Arguments:
    """What to send to a tool that changes things. Raises RefusalError if nothing is safe."""
    if bare(name) in GENERIC_TOOLS:
        declared = {key: value for key, value in call.arguments.items() if key in parameters}
        if (limits := _limits(bare(name), declared)) and limits.keys() <= set(parameters):
            return declared | limits
    elif not any(_points_at_a_door(name, text) for text in _texts_in(dict(call.arguments))):
        return call.arguments
    raise RefusalError(NO_DOORS[call.language])


def _limits(tool: str, arguments: Arguments) -> dict[str, list[str]] | None:
    """The `domain` and `device_class` that keep Home Assistant's search for targets harmless."""
    domains, classes = (set(_texts_in(arguments.get(key))) for key in ("domain", "device_class"))
    name, area = (_plain(" ".join(_texts_in(arguments.get(key)))) for key in ("name", "area"))
    is_named = name not in ("", "all")  # to Home Assistant, "all" is no name
    if not (is_named or area or domains or classes or arguments.get("floor")):
        return None  # or our own domains would make the whole house its target
    speaks_of_a_door = bool(_DOOR.search(f"{name} {area}"))
    if not domains and (tool not in _FOR_ANY_DOMAIN or classes & SHADES or _SHADE.search(name)):
        domains = {"cover"}
    if "cover" in domains:
        if speaks_of_a_door or domains - HARMLESS - {"cover"} or classes - SHADES:
            return None
        return {"domain": sorted(domains), "device_class": sorted(classes or SHADES)}
    allowed = HARMLESS | JUDGED_BY_NAME if is_named and not speaks_of_a_door else HARMLESS
    if domains - allowed or classes - _APPLIANCES or (not domains and _may_be_a_door(name)):
        return None
    return {"domain": sorted(domains or allowed)}


def _points_at_a_door(tool: str, text: str) -> bool:
    """For other servers, which may take Home Assistant's entity ids or a device's name."""
    if entity := _ENTITY_ID.fullmatch(text.strip().lower()):
        return entity[1] in ("lock", "cover") or (
            entity[1] not in HARMLESS and _may_be_a_door(_plain(entity[2]))
        )
    text = _plain(text)
    return text == "unlock" or bool(_SWITCHES.search(_plain(tool)) and _may_be_a_door(text))


def _may_be_a_door(name: str) -> bool:
    """Not "garage light"."""
    return bool(_DOOR.search(name)) and not _LIGHT.search(name)


def _plain(text: str) -> str:
    """Home Assistant ignores case, so "gARAGE" counts as well as "OpenGarage"."""
    text = unicodedata.normalize("NFKC", text)
    split, whole = (" ".join(words_of(form)) for form in (text, text.casefold()))
    return whole if _DOOR.search(whole) and not _DOOR.search(split) else split


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str) and value:
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)
