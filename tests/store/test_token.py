import pytest

from roro_box.configuration import load_settings
from roro_box.errors import RoroError
from roro_box.store.token import admin_token


@pytest.fixture
def settings(tmp_path):
    return load_settings(data_dir=tmp_path)


def test_the_token_is_made_once_for_the_owner_alone_and_never_logged(settings, tmp_path, caplog):
    caplog.set_level("INFO", "roro_box")
    token = admin_token(settings, create=True)
    assert len(token) >= 32
    assert admin_token(settings, create=True) == admin_token(settings) == token
    assert [file.stat().st_mode & 0o777 for file in tmp_path.iterdir()] == [0o600]
    assert token not in caplog.text


def test_a_token_from_the_settings_wins_and_is_not_saved(tmp_path, monkeypatch):
    monkeypatch.setenv("RORO_ADMIN_TOKEN", "mine")
    assert admin_token(load_settings(data_dir=tmp_path), create=True) == "mine"
    assert not list(tmp_path.iterdir())


def test_a_client_does_not_make_a_token_up(settings):
    with pytest.raises(RoroError, match="start `roro-box run` first"):
        admin_token(settings)


def test_a_token_saved_by_notepad_is_read(settings, tmp_path):
    (tmp_path / "admin-token").write_bytes(b"\xef\xbb\xbfmine\r\n")
    assert admin_token(settings) == "mine"


@pytest.mark.parametrize("content", [b"", b"\n", b"\0" * 44, b"\xff\xfe", b"two\nlines"])
def test_a_damaged_token_file_says_what_to_do(settings, tmp_path, content):
    (tmp_path / "admin-token").write_bytes(content)
    with pytest.raises(RoroError, match="delete it"):
        admin_token(settings, create=True)
