import pytest

from roro_box.models.catalog import Box, Role, preferred


@pytest.fixture
def files(tmp_path, toys):
    (files := tmp_path / "download").mkdir()
    for name in ("eyes.gguf", "mmproj-eyes.gguf"):
        (files / name).write_text(name)
    return files


@pytest.mark.parametrize("given", [["."], ["eyes.gguf"], ["eyes.gguf", "mmproj-eyes.gguf"]])
def test_a_vision_model_is_added_with_its_projector(cli, files, folder, in_use, given):
    cli("add", "vision", *(files / name for name in given))
    installed = folder.path / in_use("vision")
    assert (installed / "model.gguf").read_text() == "eyes.gguf"
    assert (installed / "mmproj.gguf").read_text() == "mmproj-eyes.gguf"


def test_a_muddled_pair_is_refused_with_its_cause(cli, files, in_use):
    model, projector = files / "eyes.gguf", files / "mmproj-eyes.gguf"
    assert "is a projector" in cli("add", "vision", projector, model, status=1)
    assert "second file" in cli("add", "llm", model, projector, status=1)
    projector.unlink()
    assert "mmproj" in cli("add", "vision", model, status=1)
    assert in_use("vision") is None


@pytest.mark.parametrize(
    ("box", "default"),
    [
        (Box(3.9, False), []),
        (Box(7.4, True), ["smolvlm-500m"]),
        (Box(15.8, False), ["smolvlm-500m"]),
        (Box(15.3, True), ["qwen3-vl-2b"]),
    ],
)
def test_only_a_box_with_8_gb_sees_by_default(box, default):
    assert [entry.name for entry in preferred(Role.VISION, box)] == default
