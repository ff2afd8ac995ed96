"""Loading a GGUF file."""

import logging
from pathlib import Path

import llama_cpp as llama

from roro_box.errors import RoroError

ALL_LAYERS = 999


def load_weights(file: Path) -> llama.llama_model_p:
    logging.getLogger("llama-cpp-python").setLevel(logging.ERROR)
    llama.llama_backend_init()
    options = llama.llama_model_default_params()
    options.n_gpu_layers = ALL_LAYERS if llama.llama_supports_gpu_offload() else 0
    weights: llama.llama_model_p | None = llama.llama_model_load_from_file(bytes(file), options)
    if not weights:
        raise RoroError("llama.cpp cannot load it; it is damaged, or is no GGUF model")
    return weights
