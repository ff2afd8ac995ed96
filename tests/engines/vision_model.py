"""SmolVLM-256M's published checkpoint as a pair of GGUF files, made once and cached."""

import json
import tempfile
from pathlib import Path

import gguf
import numpy as np
import pytest
from safetensors.numpy import save_file

from benchmarks.box import CACHE
from roro_box.models.catalog import Role
from roro_box.models.convert.llama import convert_llama
from roro_box.models.convert.weights import read_weights
from roro_box.models.download import download
from roro_box.models.folder import Model

REPO = "HuggingFaceTB/SmolVLM-256M-Instruct"
FILES = "model.safetensors", "config.json", "tokenizer.json", "tokenizer_config.json"


def smolvlm() -> Model:
    folder = CACHE / "smolvlm-256m"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            source = Path(scratch)
            for file in FILES:
                download(REPO, file, source / file, None, lambda *_: None)
            (made := source / "made").mkdir()
            _convert(source, made)
            made.rename(folder)
    return Model(Role.VISION, "gguf-vision", folder)


def _convert(source, target):
    config = json.loads((source / "config.json").read_bytes())
    weights = read_weights(source / "model.safetensors")
    _write_projector(weights, config, target / "mmproj.gguf")
    text = {n.removeprefix("text_model."): t for n, t in weights.items() if "text_model." in n}
    head = weights["lm_head.weight"]
    del weights
    save_file(text, source / "model.safetensors")
    (source / "config.json").write_text(json.dumps(config["text_config"]))
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    tokenizer["model"]["vocab"] |= {t["content"]: t["id"] for t in tokenizer["added_tokens"]}
    (source / "tokenizer.json").write_text(json.dumps(tokenizer))

    class WithHead(gguf.GGUFWriter):
        """Unlike SmolLM2's, its output layer has weights of its own."""

        def write_header_to_file(self):
            self.add_tensor("output.weight", head.astype(np.float16))
            super().write_header_to_file()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gguf, "GGUFWriter", WithHead)
        convert_llama(source, target)


def _write_projector(weights, config, file):
    vision, writer = config["vision_config"], gguf.GGUFWriter(file, "clip")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type(gguf.VisionProjectorType.IDEFICS3)
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_image_size(vision["image_size"])
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(vision["intermediate_size"])
    writer.add_vision_block_count(vision["num_hidden_layers"])
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
    writer.add_vision_image_mean([0.5] * 3)
    writer.add_vision_image_std([0.5] * 3)
    writer.add_vision_use_gelu(True)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, vision["num_hidden_layers"])
    for name, tensor in weights.items():
        if name.startswith(("vision_model.", "connector.")):
            is_matrix = tensor.ndim == 2 and "embedding" not in name
            writer.add_tensor(
                names.get_name(f"model.{name}", try_suffixes=(".weight", ".bias")),
                tensor.astype(np.float16) if is_matrix else tensor,
            )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
