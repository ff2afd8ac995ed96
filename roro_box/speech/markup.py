"""Separates a model's output, as it streams, into characters to say and tags to obey."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass

from emoji import EMOJI_DATA

from roro_box.speech.tags import Tag, parse_tag, tag_for_emoji
from roro_box.speech.written import any_of

# Markup that has not closed within this many characters is not markup. Link targets are the
# longest kind; tags give up much sooner, since speech waits meanwhile.
_MAX_HELD_CHARS = 400
_TAG_BODY = r"[^<>\n,.!?，。！？]{0,40}"

_IN_EMOJI = "".join(sorted({char for emoji in EMOJI_DATA for char in emoji if not char.isascii()}))
_MODIFIER = "\ufe0e\ufe0f\u20e3\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f"
_PICTURE = f"[{_IN_EMOJI}\U0001f000-\U0001faff\u2600-\u27bf]"
_EMOJI = f"{_PICTURE}(?:[{_MODIFIER}]|\u200d{_PICTURE}?){{0,12}}"
_INVISIBLE = (
    "[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060"
    "\ud800-\udfff\ufe00-\ufe0f\ufeff\ufffd]"
)

_HIDDEN_BLOCKS = ("think", "thinking", "tool_call", "script", "style")
_LINE_BREAKS = ("br", "p", "div", "li", "tr", "h1", "h2", "h3")

# Models act things out between asterisks or brackets. Those that make no sound map to "".
_STAGE_DIRECTIONS = {
    **dict.fromkeys(("laughs", "laughing", "giggles", "chuckles", "笑", "大笑"), "laughter"),
    **dict.fromkeys(("sighs", "sigh", "叹气"), "sigh"),
    **dict.fromkeys(("smiles", "smiling", "grins", "winks", "nods", "微笑", "点头", "眨眼"), ""),
    "coughs": "cough",
    "hums": "humming",
    "sniffs": "sniff",
}
_DIRECTION_STARTS = {word[:size] for word in _STAGE_DIRECTIONS for size in range(len(word) + 1)}


@dataclass(frozen=True)
class Piece:
    content: str | Tag  # one character, or a tag
    end: int  # how much of the model's output has been used up with it


_Reader = Callable[["Markup", re.Match[str]], str | Tag | None]


class _Rule:
    """One kind of markup: what it looks like whole, and what could still grow into it.

    `read` is what takes its place; a reader returns None to say that it was not markup after all.
    """

    def __init__(
        self, whole: str, unfinished: str = "(?!)", read: _Reader | str = "", after: str = ""
    ) -> None:
        self.whole = re.compile(whole, re.IGNORECASE)
        self.unfinished = re.compile(unfinished, re.IGNORECASE)
        self.read = read
        self.after = after  # "line": only at the start of one; "space": only after whitespace


class Markup:
    """Takes one character at a time, so the result cannot depend on how the text was chunked."""

    def __init__(self) -> None:
        self._held = ""
        self._used = 0
        self._previous = "\n"
        self._at_line_start = True
        self._in_code = False
        self._hidden_until = ""
        self._highest_item = 0

    def push(self, char: str) -> list[Piece]:
        self._held += char
        return self._drain(is_final=False)

    def finish(self) -> list[Piece]:
        return self._drain(is_final=True)

    def _drain(self, is_final: bool) -> list[Piece]:
        pieces: list[Piece] = []
        while self._held:
            if self._hidden_until:
                step = self._skip_hidden()
            else:
                step = self._read(may_wait=not is_final and len(self._held) < _MAX_HELD_CHARS)
            if step is None:
                break
            size, content = step
            self._used += size
            self._previous, self._held = self._held[size - 1], self._held[size:]
            if isinstance(content, Tag):
                pieces.append(Piece(content, self._used))
                continue
            pieces += [Piece(char, self._used) for char in content]
            if content == "\n":
                self._at_line_start, self._in_code = True, False
            elif content.strip():
                self._at_line_start = False
        return pieces

    def _skip_hidden(self) -> tuple[int, str | Tag] | None:
        held = self._held.lower()
        if held.startswith(self._hidden_until):
            size, self._hidden_until = len(self._hidden_until), ""
            return size, " "
        return None if self._hidden_until.startswith(held) else (1, "")

    def _read(self, may_wait: bool) -> tuple[int, str | Tag] | None:
        """How many held characters to use up and what they mean; None if it is too soon to say."""
        if self._held[0].isalpha() and self._held[0] not in _IN_EMOJI:
            return 1, self._held[0]
        places = ("", "line" * self._at_line_start, "space" * self._previous.isspace())
        for rule in _RULES:
            if rule.after not in places:
                continue
            if may_wait and rule.unfinished.fullmatch(self._held):
                return None
            if found := rule.whole.match(self._held):
                content = rule.read if isinstance(rule.read, str) else rule.read(self, found)
                if content is not None:
                    return found.end(), content
        return 1, self._held[0]

    def _tag(self, found: re.Match[str]) -> str | Tag:
        return parse_tag(found[1] or "") or ""

    def _html(self, found: re.Match[str]) -> str:
        name = found["name"].lower()
        if name in _HIDDEN_BLOCKS and not found["slash"] and not found[0].endswith("/>"):
            self._hidden_until = f"</{name}>"
        return "\n" if name in _LINE_BREAKS else ""

    def _comment(self, found: re.Match[str]) -> str:
        self._hidden_until = "-->"
        return ""

    def _fence(self, found: re.Match[str]) -> str:
        self._hidden_until = found[0]
        return "\n"

    def _backtick(self, found: re.Match[str]) -> str:
        self._in_code = not self._in_code
        return ""

    def _list_number(self, found: re.Match[str]) -> str | None:
        number = int(found[1])
        if not 1 <= number <= self._highest_item + 1:
            return None  # "42. That is the answer."
        self._highest_item = max(number, self._highest_item)
        self._at_line_start = False
        return ""

    def _stage_direction(self, found: re.Match[str]) -> str | Tag:
        sound = _STAGE_DIRECTIONS.get(found[1].lower())
        return Tag("sfx", sound) if sound else ""

    def _emphasis(self, found: re.Match[str]) -> str:
        """Keeps the marks that are arithmetic or part of a name."""
        marks, around = found[0], self._previous + found.string[found.end() :][:1]
        if marks == "*":
            is_literal = re.fullmatch(r"  |[A-Za-z0-9)][A-Za-z0-9(]", around)
        else:
            is_literal = re.fullmatch(r"[A-Za-z0-9]{2}" if "_" in marks else r"\d\d", around)
        return marks if is_literal or self._in_code else ""

    def _bracket(self, found: re.Match[str]) -> str:
        """Keeps "items[0]" from running together."""
        return " " if self._previous.isascii() and self._previous.isalnum() else ""


def _entity(markup: Markup, found: re.Match[str]) -> str:
    return html.unescape(found[0].lower()).replace("\xa0", " ")


# The first rule that fits wins. No square bracket gets through, as Piper reads [[...]] as phonemes.
_RULES = (
    _Rule(r"[\n\r\u2028\u2029]", read="\n"),
    _Rule(r"\s", read=" "),
    # Tags and control tokens: whole, then left unclosed, then cut off by the end of the reply.
    _Rule(rf"<[|｜]({_TAG_BODY}?)[|｜]? ?>", rf"<(?:[|｜]{_TAG_BODY})?", Markup._tag),
    _Rule(r"<\| ?([a-z]+ ?: ?[a-z_]+|[a-z]+_[a-z_]+)\|?", read=Markup._tag),
    _Rule(r"<[|｜](?:[a-z]*:? ?\Z|[a-z]+\|)?"),
    _Rule(r"<([a-z]+: ?[a-z_]+)\|?>", r"<[a-z]+: ?[a-z_]*\|?", Markup._tag),
    _Rule(
        r"\[((?:emotion|style|prosody|sfx|env): ?\w+)\]",
        r"\[[a-z]{0,7}(?:: ?\w{0,20})?",
        Markup._tag,
    ),
    # HTML. An attribute needs its "=", which keeps "a <b and c> d" as text.
    _Rule("<!--", "<!-?", Markup._comment),
    _Rule(r"<(https?://[^\s<>]+)>", r"<https?:[^\s<>]*", lambda _, found: found[1]),
    _Rule(
        r"<(?P<slash>/?)(?P<name>[a-z]\w*)(?: [\w-]+=[^<>\n]*)? ?/?>",
        r"</?(?:[a-z]\w{0,20}(?: [\w-]{0,20}(?:=[^<>\n]*)?)?/?)?",
        Markup._html,
    ),
    _Rule(r"&(?:amp|lt|gt|quot|nbsp|#39);", r"&[a-z#39]{0,4}", _entity),
    # Code.
    _Rule("```", "``?", Markup._fence),
    _Rule("~~~(?=[a-z]*\n)", "~~?|~~~[a-z]{0,12}", Markup._fence, after="line"),
    _Rule("``?", read=Markup._backtick),
    # What opens a line: headings, quotes, bullets, check boxes, list numbers, table rows.
    _Rule(r"#{2,6}|#(?=\s)|>|[-*+](?= )|[•·◦‣|]|\[[ x]\]", r"#{1,5}|[-*+]|\[[ x]?", after="line"),
    _Rule(
        r"([0-9]{1,2})(?:[.)](?=[^\d\n\r])|、(?=\D)|\ufe0f?\u20e3)",
        r"[0-9]{1,2}[.)、\ufe0f]?",
        Markup._list_number,
        after="line",
    ),
    _Rule(r"\|>|\| *(?=[\n\r]|\Z)", r"\| *"),
    _Rule(r"\|", read=", "),
    _Rule(
        rf"[*(（\[]({any_of(_STAGE_DIRECTIONS)})[*)）\]]",
        rf"[*(（\[](?:{any_of(_DIRECTION_STARTS)})",
        Markup._stage_direction,
    ),
    _Rule(r"\*{1,3}|_{1,3}|~~", r"\*{1,3}|_{1,3}|~", Markup._emphasis),
    # Phonemes, footnotes, links and pictures.
    _Rule(r"\[\[[^\]\n]*\]\]|\[\^\w+\]", r"\[(?:\[[^\]\n]{0,80}\]?|\^\w{0,9})?"),
    _Rule(r"\[", read=Markup._bracket),
    _Rule(
        r'\](?:\((?:[^\s()]|\([^\s()]*\))*(?: "[^"\n]*")?(?:\)|\Z))?',
        r'\](?:\((?:[^\s()]|\([^\s()]*\))*(?:\([^\s()]*| (?:"[^"\n]*"?)?)?)?',
    ),
    _Rule(r"!(?=\[)|[:;]-?[()DP](?!\w)", r"!|[:;]-?[()DP]?", after="space"),
    # Escapes and the wrapping of formulas.
    _Rule(r"\\times", r"\\(?:t|ti|tim|time)?", "×"),
    _Rule(r"\\[()\[\]]|\\(?=[^\w\s]|_)|\$\$", r"\$"),
    _Rule(_EMOJI, _EMOJI, lambda _, found: tag_for_emoji(found[0]) or ""),
    _Rule(_INVISIBLE),
)


def as_plain_text(text: str) -> str:
    """A device's name or a message must not act as a tag."""
    return re.sub(r"<(?=[|/\w])\|?|\|>|`", " ", text)
