from typing import get_args

import llama_cpp
import pytest

from roro_box.engines.admission import CONVERTERS
from roro_box.models.catalog import STAND_INS, Box, Kind, Role, catalog, preferred


@pytest.mark.parametrize(
    ("memory_gb", "has_gpu", "default"),
    [
        (1.8, False, "qwen3-0.6b"),
        (3.7, False, "qwen3-0.6b"),
        (3.6, True, "qwen3-0.6b"),
        (7.8, False, "qwen3-1.7b"),
        (15.8, False, "qwen3-1.7b"),
        (7.4, True, "qwen3-4b"),
    ],
)
def test_the_default_language_model_suits_the_memory_and_gpu(memory_gb, has_gpu, default):
    entries = preferred(Role.LLM, Box(memory_gb, has_gpu))
    assert [entry.name for entry in entries] == [default, "smollm2-135m"]


def test_a_gpu_counts_only_if_the_language_model_can_use_it():
    assert Box.here().has_gpu == llama_cpp.llama_supports_gpu_offload()


@pytest.mark.parametrize("role", Role)
def test_every_role_has_a_starter_or_a_stand_in(role):
    assert role in STAND_INS or preferred(role, Box(1, False))[-1].starter


def test_every_entry_can_be_installed_and_loaded():
    for entry in catalog().values():
        assert entry.kind in get_args(Kind)
        assert entry.convert in (None, *CONVERTERS)
        assert set(entry.sha256) <= set(entry.files)
        assert entry.sha256 or not entry.starter
