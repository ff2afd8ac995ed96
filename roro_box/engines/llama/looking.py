"""One look at one picture, through llama.cpp's mtmd. It runs as a child process.

Its arguments are the model's folder and a number of threads. It reads the question as a line of
JSON and then the picture, and writes the description, or the cause with the status EXPLAINED.
"""

import ctypes
import io
import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import llama_cpp as llama
from llama_cpp import mtmd_cpp as mtmd
from PIL import Image

from roro_box.engines.llama.template import around_words
from roro_box.engines.llama.vocabulary import Tokeniser, main_language
from roro_box.engines.llama.weights import load_weights
from roro_box.engines.sight import EXPLAINED, MOST_DESCRIPTION_TOKENS, sight_request
from roro_box.errors import RoroError

# Encoding is most of the cost. Left alone, SmolVLM enlarges a picture into as many as 16 tiles.
LONGEST_SIDE, MOST_PICTURE_TOKENS = 512, 120
CONTEXT_TOKENS, BATCH_TOKENS = 4096, 512
REPEAT_WINDOW_TOKENS, REPEAT_PENALTY = 64, 1.1


class Eyes:
    """It frees nothing, since its process ends."""

    def __init__(self, folder: Path, threads: int) -> None:
        weights = load_weights(folder / "model.gguf")
        self._tokeniser = Tokeniser(weights)
        seeing = mtmd.mtmd_context_params_default()
        seeing.n_threads, seeing.warmup, seeing.print_timings = threads, False, False
        seeing.image_max_tokens = MOST_PICTURE_TOKENS
        seeing.use_gpu = llama.llama_supports_gpu_offload()
        projector = mtmd.mtmd_init_from_file(bytes(folder / "mmproj.gguf"), weights, seeing)
        if not projector or not mtmd.mtmd_support_vision(projector):
            raise RoroError("its mmproj file is damaged, or is not this model's picture projector")
        options = llama.llama_context_default_params()
        options.n_ctx, options.n_batch = CONTEXT_TOKENS, BATCH_TOKENS
        options.n_threads = options.n_threads_batch = threads
        if not (context := llama.llama_init_from_model(weights, options)):
            raise RoroError("there is no room for its cache")
        self._projector, self._context = projector, context

    def describe(self, picture: Image.Image, question: str) -> str:
        if main_language(question) not in self._tokeniser.languages:
            question = ""
        self._read(picture, sight_request(question))
        sampler = llama.llama_sampler_chain_init(llama.llama_sampler_chain_default_params())
        size = self._tokeniser.size
        for stage in (
            llama.llama_sampler_init_penalties(size, REPEAT_WINDOW_TOKENS, REPEAT_PENALTY, 0, 0),
            llama.llama_sampler_init_greedy(),
        ):
            llama.llama_sampler_chain_add(sampler, stage)
        written = b""
        for _ in range(MOST_DESCRIPTION_TOKENS):
            token = llama.llama_sampler_sample(sampler, self._context, -1)
            if self._tokeniser.ends_reply(token):
                break
            written += self._tokeniser.piece(token)
            tokens = (llama.llama_token * 1)(token)
            if llama.llama_decode(self._context, llama.llama_batch_get_one(tokens, 1)):
                break
        if not (description := written.decode(errors="ignore").strip()):
            raise RoroError("it had nothing to say about the picture")
        return description

    def _read(self, picture: Image.Image, words: str) -> None:
        picture = picture.convert("RGB")
        picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        pixels = picture.tobytes()
        bitmap = mtmd.mtmd_bitmap_init(
            *picture.size, (ctypes.c_uint8 * len(pixels)).from_buffer_copy(pixels)
        )
        tokeniser = self._tokeniser
        before, after = around_words(tokeniser.template, tokeniser.bos, tokeniser.eos)
        parts = [
            _text(before, special=True),
            mtmd.mtmd_input_part(bitmap=bitmap),
            _text(words, special=False),
            _text(after, special=True),
        ]
        pointers = (ctypes.POINTER(mtmd.mtmd_input_part) * len(parts))(*map(ctypes.pointer, parts))
        chunks: Any = mtmd.mtmd_input_chunks_init()
        lacks_bos = not before.startswith(tokeniser.bos)
        start: Any = 0
        end = ctypes.pointer(llama.llama_pos())
        if mtmd.mtmd_tokenize_from_parts(
            self._projector, chunks, pointers, len(parts), lacks_bos
        ) or mtmd.mtmd_helper_eval_chunks(
            self._projector, self._context, chunks, start, start, BATCH_TOKENS, True, end
        ):
            raise RoroError("it could not take in the picture")


def _text(text: str, *, special: bool) -> mtmd.mtmd_input_part:
    data = text.encode(errors="replace")
    return mtmd.mtmd_input_part(
        ctypes.pointer(mtmd.mtmd_input_text(data, len(data), False, special))
    )


def main(folder: str, threads: str) -> None:
    with suppress(OSError):  # short of memory, the kernel should end this and spare the box
        Path("/proc/self/oom_score_adj").write_text("1000")
    question, file = json.loads(sys.stdin.buffer.readline()), sys.stdin.buffer.read()
    try:
        picture = Image.open(io.BytesIO(file), formats=["JPEG"])
        picture.load()
        answer, status = Eyes(Path(folder), int(threads)).describe(picture, question), os.EX_OK
    except OSError:
        answer, status = "the picture is no whole JPEG file", EXPLAINED
    except RoroError as error:
        answer, status = str(error), EXPLAINED
    sys.stdout.buffer.write(answer.encode())
    sys.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
