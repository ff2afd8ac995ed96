"""The text that a chat template puts between messages.

A template may rewrite earlier turns: Qwen3's drops their empty thinking blocks, which would miss
the cache on every turn. So it is rendered only once, with markers, to learn its joints.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from roro_box.errors import RoroError

_PERSONA, _WORDS, _REPLY, _NEXT_WORDS = (f"\ue000{index}\ue001" for index in range(4))
_MARKER = re.compile("\ue000.\ue001")
# Gemma 2 refuses a system message and Mistral moves it to the last turn, so they get the second.
_OPENINGS = [("system", _PERSONA), ("user", _WORDS)], [("user", f"{_PERSONA}\n\n{_WORDS}")]


@dataclass(frozen=True)
class Joints:
    before_persona: str
    before_first_words: str
    before_reply: str
    before_next_words: str


def _render(template: str, bos: str, eos: str, *turns: tuple[str, Any]) -> str:
    messages: list[Any] = [{"role": role, "content": content} for role, content in turns]
    formatter = Jinja2ChatFormatter(template, eos_token=eos, bos_token=bos)
    return formatter(messages=messages, enable_thinking=False).prompt


def around_words(template: str, bos: str, eos: str) -> tuple[str, str]:
    """The text before and after a lone message. A vision model's template may want it in parts."""
    for content in (_WORDS, [{"type": "text", "text": _WORDS}]):
        with suppress(Exception):  # a template is a program, and may raise anything
            before, after = _render(template, bos, eos, ("user", content)).split(_WORDS)
            return before, after
    raise RoroError("its chat template cannot hold a question")


def learn_joints(template: str, bos: str, eos: str) -> Joints:
    trouble = "it does not keep the messages in order"
    for opening in _OPENINGS:
        try:
            first = _render(template, bos, eos, *opening)
            later = ("assistant", _REPLY), ("user", _NEXT_WORDS)
            second = _render(template, bos, eos, *opening, *later)
        except Exception as error:  # a template is a program, and may raise anything
            trouble = str(error)
            continue
        if _MARKER.findall(first + second) == [_PERSONA, _WORDS] * 2 + [_REPLY, _NEXT_WORDS]:
            head, before_words, before_reply = _MARKER.split(first)
            return Joints(head, before_words, before_reply, _MARKER.split(second)[3])
    raise RoroError(f"its chat template cannot hold a conversation: {trouble}")
