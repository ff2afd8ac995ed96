"""The words of a request that make a server's tool worth offering to the language model."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from roro_box.language import HAN
from roro_box.memory.terms import sentences_of, terms_of
from roro_box.skills.mcp.names import bare, words_of
from roro_box.speech.languages import word_set

DESCRIPTION_WORDS, DESCRIPTION_PAIRS = 4, 6

_GENERIC = word_set(
    """add api available based call change check create current data delete detail device entity
    execute fetch find given hass id info information item like list live look lookup make mcp name
    new number one optional perform provide query read real remove request result retrieve return
    run search send server set show specific specified start state status stop take text today tool
    turn two update use user using value via want write"""
)
_GENERIC_ZH = re.compile(
    "获取|查询|查看|搜索|返回|设置|指定|当前|今天|信息|工具|用于|根据|一个|[的和或]"
)
_ENDINGS = "(?:e|s|es|y|ies|ied|[a-z]?(?:ed|ing))?"

_WEATHER = "weather|forecast|天气|气温|预报|下雨|下雪"
_RELATED = {"weather": _WEATHER, "forecast": _WEATHER, "news": "headline|新闻|头条"}
_ON = "(?:turn|switch|put).{0,40} on|open|activate|打开|开启|启动|开.{0,8}[灯扇调视]|开一下|开开"
_OFF = "(?:turn|switch|shut).{0,40} off|close|deactivate|关(?![于系心注键])"
_HEAT = "temperature|thermostat|degree|heat|warmer|cooler|温度|空调|暖气|几度|多少度"
_VOLUME = "volume|louder|quieter|音量|大声|小声"
_CLEANING = "vacuum|hoover|mop|dock|扫地|吸尘|打扫|清扫|回充"
_LIST = "list|shopping|清单|购物|待办"
_HOME_ASSISTANT = {
    "HassTurnOn": _ON,
    "HassTurnOff": _OFF,
    "HassToggle": "切换",
    "HassLightSet": "lamp|bright|brighter|brightness|dim|dimmer|colour|color|亮度|颜色|调[亮暗]|灯",
    "HassSetPosition": "blind|curtain|shade|shutter|awning|帘|百叶|遮阳",
    "HassClimateSetTemperature": _HEAT,
    "HassClimateGetTemperature": _HEAT,
    "HassFanSetSpeed": "风扇|风速",
    "HassMediaSearchAndPlay": "play|music|song|播放|音乐|放.{0,8}歌",
    "HassMediaUnpause": "play|resume|播放|继续",
    "HassMediaPause": "暂停",
    "HassMediaNext": "skip|下一[首曲集]",
    "HassMediaPrevious": "上一[首曲集]",
    "HassSetVolume": _VOLUME,
    "HassSetVolumeRelative": _VOLUME,
    "HassVacuumStart": _CLEANING,
    "HassVacuumCleanArea": _CLEANING,
    "HassVacuumReturnToBase": _CLEANING,
    "HassListAddItem": _LIST,
    "HassListCompleteItem": _LIST,
    "HassBroadcast": "announce|广播",
    "GetLiveContext": f"(?:is|are) .{{1,40}} (?:on|off|open|closed|locked)|humidity|sensor|{_HEAT}"
    "|battery|[开关锁][着了好][吗没]|有没有[开关锁]|湿度|电量|状态",
}


def cues_for(name: str, description: str, keywords: Sequence[str]) -> re.Pattern[str]:
    """A server's own text only ever goes in escaped."""
    known = _HOME_ASSISTANT.get(bare(name))
    words = _telling(words_of(bare(name) if known else name))
    if not known:
        words += _nouns_of(description)
    words += [keyword.lower() for keyword in keywords]
    # A tool with no telling word can still be asked for by its name.
    cues = [_forms(word) for word in words] or [known or re.escape(" ".join(words_of(name)))]
    cues += [_RELATED[word] for word in words if word in _RELATED] + [known or ""]
    either = "|".join(dict.fromkeys(filter(None, cues))) or "(?!)"
    # \b is no use here: Chinese has no spaces, not even around an English word.
    start, end = f"(?:(?<![a-z])|(?=[{HAN}]))", f"(?:(?![a-z])|(?<=[{HAN}]))"
    return re.compile(f"{start}(?:{either}){_ENDINGS}{end}", re.IGNORECASE)


def _telling(words: Iterable[str]) -> list[str]:
    return [
        word
        for word in words
        if len(word) > 1
        and not word.isdigit()
        and terms_of(word)
        and not {word, word.removesuffix("s") if word != "news" else word} & _GENERIC
    ]


def _nouns_of(description: str) -> list[str]:
    first = "".join(sentences_of(description)[:1]).lower()
    likely = [w for w in re.findall("[a-z]{3,}", first) if not w.endswith(("ly", "ed", "ing"))]
    runs = re.findall(f"[{HAN}]+", _GENERIC_ZH.sub(" ", first))
    pairs = [a + b for run in runs for a, b in pairwise(run)]
    return _telling(likely)[:DESCRIPTION_WORDS] + _telling(pairs)[:DESCRIPTION_PAIRS]


def _forms(word: str) -> str:
    """The word, and the stem that takes its other endings."""
    stems = terms_of(word) if word.isascii() and word.isalpha() else []
    stem = stems[0].removesuffix("i") if stems else word  # "batteri" takes -y and -ies
    return "|".join(map(re.escape, dict.fromkeys([word, stem if len(stem) > 2 else word])))
