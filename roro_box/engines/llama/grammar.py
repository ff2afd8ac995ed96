"""Greedy sampling within a grammar. Engine thread only."""

import ctypes
import weakref

import llama_cpp as llama
import numpy as np
from numpy.typing import NDArray

from roro_box.engines.llama.vocabulary import Vocabulary
from roro_box.errors import RoroError

# Checking a whole vocabulary costs more than the token does, and one of the best usually fits.
SHORTLISTS = 1, 64, 2048
_CANDIDATE = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])


class Grammar:
    """One for each answer, since it keeps its place."""

    def __init__(self, vocabulary: Vocabulary, rules: str) -> None:
        self._vocabulary = vocabulary
        self._sampler = llama.llama_sampler_init_grammar(vocabulary.handle, rules.encode(), b"root")
        if not self._sampler:
            raise RoroError("llama.cpp cannot read the grammar of the tools")
        # Not when the job ends: a cancelled job's last step may still be running.
        weakref.finalize(self, llama.llama_sampler_free, self._sampler)

    def take_best(self, scores: NDArray[np.float32]) -> int | None:
        """The likeliest token that fits. None if that ends the answer, or if none does."""
        for count in (*SHORTLISTS, len(scores)):
            for token in self._fitting(scores, min(count, len(scores))):
                if self._vocabulary.ends_reply(token):
                    return None
                if self._vocabulary.piece(token):  # a control token's name would fit in a string
                    # llama.cpp ends the process if it is given a token that does not fit.
                    llama.llama_sampler_accept(self._sampler, token)
                    return token
        return None

    def _fitting(self, scores: NDArray[np.float32], count: int) -> list[int]:
        """Those of the `count` likeliest tokens that fit, the best first."""
        candidates = np.zeros(count, _CANDIDATE)
        candidates["id"] = np.argpartition(scores, -count)[-count:]
        data = candidates.ctypes.data_as(llama.llama_token_data_p)
        array = llama.llama_token_data_array(data, count, -1, False)
        llama.llama_sampler_apply(self._sampler, ctypes.byref(array))
        tokens = candidates["id"][candidates["logit"] == 0]
        best_first: list[int] = tokens[np.argsort(-scores[tokens])].tolist()
        return best_first
