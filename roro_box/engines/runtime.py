"""ONNX Runtime sessions whose threads rest as soon as a step is over."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnxruntime

# Spinning within a run is quicker than sleeping; spinning after it would slow the next engine.
STOP_SPINNING = "session.force_spinning_stop"

# Sessions take turns, so they share one pool of working memory. A pool each takes 60 MB more.
onnxruntime.create_and_register_allocator(
    onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    ),
    onnxruntime.OrtArenaCfg({}),
)


def open_session(path: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry(STOP_SPINNING, "1")
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.enable_mem_pattern = False  # it keeps a plan for each input length
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


@contextmanager
def sherpa_provider() -> Iterator[str]:
    """sherpa-onnx takes the same options from a file that is named in its provider."""
    with tempfile.NamedTemporaryFile("w", encoding="ascii") as file:
        file.write(f"SessionConfig.{STOP_SPINNING}=1\nEnableMemPattern=0\n")
        file.flush()
        yield f"cpu:{file.name}"
