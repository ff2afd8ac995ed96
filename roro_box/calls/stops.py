"""When a call should end although its goal is not met: a brush-off, or going round in circles.

Hanging up on someone who is helping costs more than one turn too many, so a doubtful case is left
to the language model.
"""

from collections.abc import Collection, Sequence
from itertools import pairwise

from anyascii import anyascii

from roro_box.calls import cues
from roro_box.language import WORD
from roro_box.numerals import with_digits
from roro_box.skills.requests import rule, words, yes_or_no
from roro_box.sounds_like import similarity

_ENOUGH = 4  # points: a strong cue has 4, a weak one 2 and a hint 1
_STRONG = (
    cues.REFUSES_A_MACHINE,
    cues.WRONG_NUMBER,
    cues.NOT_INTERESTED,
    cues.PUTS_IT_OFF,
    cues.WILL_GET_BACK,
    cues.TAKES_A_MESSAGE,
    cues.CAN_NOT_TALK,
    cues.LEAVING,
)
_WEAK = cues.SUSPICIOUS, cues.DOUBTS_THE_NUMBER, cues.NOT_DECIDING, cues.SENDS_ELSEWHERE
_WEAK_IF_NOW = cues.OCCUPIED, cues.ABSENT  # "busy on Friday" is an answer
_NOTHING_MORE = 3  # words, such as "I'm afraid"
_BRIEF = 4  # words: "I'm driving" needs no support

_HAN_WORTH = 0.6  # of an English word
_LEAST_SHARED = 1.75  # words of content, since one may well answer two questions
_SHORT = 2  # words, as in "tomorrow morning"
_PHRASE = 4  # words: in anything longer that is said again, one of content is enough
_MOST_NEW = 0.45  # of what is said, for it to be a rewording
_MOST_NEW_IF_INSISTING = 0.6  # after "like I said"
_SOUNDS_THE_SAME = 0.78  # allows for the recogniser's slips, as "where house" for "warehouse"
_LONGEST_SLIP = 24  # characters


def brushes_off(said: str) -> bool:
    """True if the other side is ending or deflecting the call, or is a recorded announcement."""
    text = cues.NOT_MEANT.sub(" ", cues.tidy(said))
    return bool(cues.FINAL.search(text)) or _evidence(text) >= _ENOUGH


def _evidence(text: str) -> int:
    """Points for each kind of cue, or none if there is a sign that they are helping after all."""
    is_now = bool(cues.NOW.search(text))
    points = dict.fromkeys(_STRONG, 4) | dict.fromkeys(_WEAK, 2)
    if is_now or not cues.OTHER_TIME.search(text):
        points |= dict.fromkeys(_WEAK_IF_NOW, 2)
    is_answer = bool(cues.AN_ANSWER.search(text))
    if not is_answer:  # a goodbye after an answer is the proper end of a call
        points[cues.GOODBYE] = 2
    ends = {kind: match.end() for kind in points for match in kind.finditer(text)}
    # People lead up to a brush-off and then stop, so what follows the last cue tells most.
    rest = text[max(ends.values(), default=0) :]
    if cues.INVITES.search(rest) or cues.ASKS.search(rest) or cues.SETTLES.search(text):
        return 0
    score = sum(points[kind] for kind in ends) + is_now
    score += sum(bool(hint.search(text)) for hint in cues.HINTS)
    if ends:
        score += _worth(WORD.findall(rest)) <= _NOTHING_MORE
        score += _worth(WORD.findall(text)) <= _BRIEF
    return score - (is_answer and ends.keys().isdisjoint((*_STRONG, cues.ABSENT)))


def _worth(found: Collection[str]) -> float:
    return sum(1 if word.isascii() else _HAN_WORTH for word in found)


# Going round in circles

_INSISTS = rule(
    words(
        "(?:like|as) i (?:have |was )?(?:said|say|saying|told you|mentioned|explained)",
        "i (?:have |am )?(?:already )?(?:said|told you|telling you)|i keep (?:saying|telling you)",
        "all i (?:can (?:say|tell you|see)|know)|same (?:thing|answer)|(?:^|but |yeah )again",
    ),
    "(?:刚才?|都|已经|不是|我){1,3}(?:[跟和给]你)?[说讲][了过]了?",
    "还是那句话|我是[说问]|还是(?=[得要那没不在看])",
)
_EMPTY = rule(
    words(
        "i (?:do not )?(?:think|guess|suppose|reckon|am afraid)",
        "you (?:know|see)|(?:kind|sort) of|to be honest",
        "o clock|at the (?:moment|minute)|no (?:problem|worries)",
        "of course|^no(?= (?:i|we|you|it|he|she|they) )",
        "an?|the|this|that|these|those|it|i|me|my|we|our",
        "you|your|he|him|his|she|her|they|them|their",
        "am|is|are|was|were|be|been|being|do|does|did",
        "have|has|had|got|get|will|would|can|could|must",
        "to|of|at|in|on|for|with|by|as|over|and|or|but|so",
        "if|then|there|here|now|yet|all|any|some|going",
        "yes|yeah|yep|aye|ok|okay|right|sure|fine|well",
        "look|listen|like|sorry|please|thanks?|huh|very",
        "mate|love|dear|pal|sir|madam|already|again|still|only",
        "basically|though|anyway|need|too|wait(?= wh)|because|cos",
        "about|whole|(?:some|any)?things?|says?|said|seeing|show(?:s|ing)|(?<=my )end|should|maybe",
    ),
    "不好意思|对不起|是不是|有没有|差不多|没问题|[这那][个边里样]|就是",
    "已经|现在|目前|反正|其实|真的|可以|应该|我们|他们|你们|知道了",
    "明白了|谢谢|没办法|确实|主要|基本上?|大概|左右|显示|看到|[1一][下直定般点]|[啊呀吧呢嘛啦哈噻呗咯的了着过真我你他这那是在都也就还才先个得要能会给把跟和好对行吗么头]",
)
_ALIKE = [
    (rule(words("usual(?:ly)?|normal(?:ly)?|regular|always")), "usual"),
    (rule(words("no|never|nothing|nobody|none|without")), "not"),
    (rule(r"(?<=[a-z]{3})(?:ing|ed|e?s|e)\b"), ""),
    (rule("平[时常]|往常|通常"), "平时"),
    (rule("没有|[没别无未]"), "不"),
]
_NEGATION = rule(words("not|un(?:availabl|abl|paid)"), "不")
_PARTICULAR = rule(
    r"[1-9]\d*(?:\.\d+)?(?![个样])|[零二两三四五六七八九十百千万半]",
    cues.DAY,
    words(
        r"first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w{3,5}teen)th",
        "twentieth|thirtieth|half|quarter|next|[ap] ?m$",
    ),
    "[上下]个?[周月]|[大中小](?=[号杯份码车床])",
)
# The same bare price or "none left" may well answer two questions.
_FIGURE_OR_NO = rule(
    r"[\d零二两三四五六七八九十百千万半]",
    words("no|not"),
    words("minutes?|hours?|days?|weeks?|pounds?|quid|dollars?|bucks|euros?|o clock|people|each"),
    "分钟|小时|[块元点天位不没有]",
)
_QUESTION = rule(
    words("when|how (?:many|much|long)|what (?:time|name|day|size)"),
    "多[少大久]|哪|谁|几[点位号]|什么时",
)
_AS_WELL = rule(words("too$|either$|also|as well"), "也(?:[有是能行]|可以)")
_NON_ANSWER = rule(
    words(
        "h[eau]llo|hi|hey|what(?: was that| did you say)?|huh|pardon(?: me)?|sorry|excuse me",
        "(?:say (?:that |it )?|come )again|who is (?:this|that|it|calling|there)|who",
        "(?:are you|(?:is )?any(?:one|body)) there|can you hear me|can not hear",
        "do not know|not sure|no idea",
    ),
    "喂|你好|说?什么|谁|哪位|听不[清见到]楚?|听得[到见]|再说一遍|^啊|不(?:知道|清楚)",
)


def repeats(said: str, earlier: Sequence[str]) -> bool:
    """True if `said` goes over their last answer and adds nothing. `earlier` is oldest first.

    A short answer never counts, and a non-answer such as "hello?" counts on its third time running.
    """
    if not earlier or yes_or_no(said[:100]) is not None:
        return False
    now, *before = map(cues.tidy, (said, *reversed(earlier[-2:])))
    if _is_non_answer(now):
        return len(before) == 2 and all(map(_is_non_answer, before))
    now, last = with_digits(now), with_digits(before[0])
    if _has_news(now, last) or _is_negative(now) != _is_negative(last):
        return False
    return _is_a_rewording(last if _is_misheard(now, last) else now, last)


def _is_a_rewording(now: str, last: str) -> bool:
    new, old = _content(now), _content(last)
    known = set(map(anyascii, old))  # in pinyin, a character and its homophone are one
    added = {word for word in new if anyascii(word) not in known}
    shared = _worth(set(new) - added)
    novelty = _worth(added) / max(_worth(set(new)), 1)
    if _INSISTS.search(now):
        return shared >= 1 and novelty <= _MOST_NEW_IF_INSISTING
    length = min(_worth(WORD.findall(text)) for text in (now, last))
    if not shared or length <= _SHORT or not _content(_FIGURE_OR_NO.sub(" ", now)):
        return False
    if not added and length > _PHRASE:
        return shared >= 1
    # A rewording trades words. To say it all again and go on, or to swap just one, is to say more.
    dropped = set(old) - set(new)
    if (not dropped and new[-1] in added) or _places(now, added) & _places(last, dropped):
        return False
    return shared >= _LEAST_SHARED and novelty <= _MOST_NEW


def _is_misheard(now: str, last: str) -> bool:
    """Whether the two differ only in English words that sound alike."""
    new, old = (dict.fromkeys(WORD.findall(text)) for text in (now, last))
    added = "".join(word for word in new if word not in old)
    dropped = "".join(word for word in old if word not in new)
    if not (added.isascii() and 0 < len(added) <= _LONGEST_SLIP and dropped):
        return False
    return similarity(added, dropped) >= _SOUNDS_THE_SAME


def _is_non_answer(text: str) -> bool:
    return bool(_NON_ANSWER.search(text)) and not _content(_NON_ANSWER.sub(" ", text))


def _content(text: str) -> list[str]:
    """The stems of the words that carry meaning."""
    return _stems(_EMPTY.sub(" ", _INSISTS.sub(" ", text)))


def _stems(text: str) -> list[str]:
    for spoken, form in _ALIKE:
        text = spoken.sub(form, text)
    return WORD.findall(text)


def _is_negative(text: str) -> bool:
    return any(map(_NEGATION.fullmatch, _content(text)))


def _has_news(now: str, before: str) -> bool:
    """Whether a number, a day, a kind of question or an "as well" comes up for the first time."""
    kinds = _PARTICULAR, _QUESTION, _AS_WELL
    return any({*kind.findall(now)} - {*kind.findall(before)} for kind in kinds)


def _places(text: str, of: set[str]) -> set[tuple[str, str]]:
    """The words on either side of each run of these words."""
    stems = ["", *_stems(text), ""]
    others = [index for index, word in enumerate(stems) if word not in of]
    return {(stems[left], stems[right]) for left, right in pairwise(others) if right - left > 1}
