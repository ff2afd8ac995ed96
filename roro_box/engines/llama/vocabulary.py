"""Prompts into tokens, and tokens into text."""

import ctypes
import re
from functools import lru_cache

import llama_cpp as llama
import numpy as np

from roro_box.engines.interfaces import Prompt
from roro_box.engines.llama.template import learn_joints
from roro_box.errors import RoroError
from roro_box.language import HAN, WORD, Language

_CHINESE_SAMPLE = "你好，今天天气怎么样？我们晚上一起吃饭吧。"
# The first byte of a Latin letter, a digit, a Chinese character or a tag.
_WORD_START = re.compile(rb" ?[A-Za-z0-9<\xc3-\xc5\xe4-\xe9]")
_BRACKETS = b"(", "（".encode()
_LONGEST_OPENING_TOKENS = 5  # a space and an emoji, spelt in bytes


def main_language(text: str) -> Language:
    """By its share of the words, so that a Chinese name leaves a sentence English."""
    return "zh" if 2 * len(re.findall(f"[{HAN}]", text)) > len(WORD.findall(text)) else "en"


class Tokeniser:
    def __init__(self, model: llama.llama_model_p) -> None:
        vocabulary = llama.llama_model_get_vocab(model)
        template = llama.llama_model_chat_template(model, None)
        if vocabulary is None or not template:
            raise RoroError("it has no chat template; use an instruction-tuned model")
        self.handle = vocabulary
        self.template: str = template.decode()
        self.size: int = llama.llama_vocab_n_tokens(vocabulary)
        self.tokenise = lru_cache(512)(self._tokenise)
        self.bos, self.eos = (
            self.piece(token, special=True).decode() if token >= 0 else ""
            for token in (llama.llama_vocab_bos(vocabulary), llama.llama_vocab_eos(vocabulary))
        )

    @property
    def languages(self) -> frozenset[Language]:
        """A model that learned Chinese has tokens for its words; others spell it in bytes."""
        knows_chinese = len(self.tokenise(_CHINESE_SAMPLE)) <= 1.2 * len(_CHINESE_SAMPLE)
        return frozenset(("en", "zh") if knows_chinese else ("en",))

    def ends_reply(self, token: int) -> bool:
        return bool(llama.llama_vocab_is_eog(self.handle, token))

    def piece(self, token: int, *, special: bool = False) -> bytes:
        buffer = ctypes.create_string_buffer(512)
        size = llama.llama_token_to_piece(self.handle, token, buffer, len(buffer), 0, special)
        return buffer.raw[: max(size, 0)]

    def _tokenise(self, text: str, special: bool = False) -> list[int]:
        """Without `special`, text that looks like a control token stays text."""
        data = text.encode(errors="replace")
        tokens = (llama.llama_token * (len(data) + 2))()
        count = llama.llama_tokenize(
            self.handle, data, len(data), tokens, len(tokens), False, special
        )
        return list(tokens[:count])


class Vocabulary(Tokeniser):
    """For a model that holds conversations."""

    def __init__(self, model: llama.llama_model_p) -> None:
        super().__init__(model)
        pieces = [self.piece(token) for token in range(self.size)]
        self.not_words = np.flatnonzero([not _WORD_START.match(piece) for piece in pieces])
        self.brackets = np.flatnonzero([piece.lstrip().startswith(_BRACKETS) for piece in pieces])

        joints = learn_joints(self.template, self.bos, self.eos)
        self._before_persona = self._tokenise(joints.before_persona, special=True)
        self._before_first_words = self._tokenise(joints.before_first_words, special=True)
        self.before_next_words = self._tokenise(joints.before_next_words, special=True)
        self.before_reply = self._tokenise(joints.before_reply, special=True)
        bos = llama.llama_vocab_bos(self.handle)
        if llama.llama_vocab_get_add_bos(self.handle) and self._before_persona[:1] != [bos]:
            self._before_persona.insert(0, bos)

    def opening(self, persona: str) -> list[int]:
        return self._before_persona + self.tokenise(persona) + self._before_first_words

    def prompt(self, prompt: Prompt, most_tokens: int) -> list[int]:
        """Up to the end of the new words, without the oldest exchanges if they do not fit."""
        opening, words = self.opening(prompt.persona), self.tokenise(prompt.words)
        room = most_tokens - len(opening) - len(words)
        if room < 0:
            raise RoroError("that message is too long for the language model; send a shorter one")
        history: list[int] = []
        for said, reply in reversed(prompt.exchanges):
            exchange = self.tokenise(said) + self.before_reply
            exchange += self.tokenise(reply) + self.before_next_words
            if len(history) + len(exchange) > room:
                break
            history[:0] = exchange
        return opening + history + words

    def is_wordless_opening(self, tokens: list[int]) -> bool:
        """Whether a reply so far is whole characters that begin neither a word nor a tag."""
        if not 0 < len(tokens) <= _LONGEST_OPENING_TOKENS:
            return False
        text = b"".join(map(self.piece, tokens)).decode(errors="replace")
        return not any(character.isalnum() or character in "<\ufffd" for character in text)
