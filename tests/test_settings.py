import re
import tomllib
from pathlib import Path

import pytest

from roro_box.configuration import load_settings, setting_names
from roro_box.errors import RoroError
from roro_box.settings import Settings

EXAMPLE = Path(__file__).parents[1] / "config" / "config.example.toml"


@pytest.fixture
def load(tmp_path, monkeypatch):
    def run(text="", variables=None, **arguments):
        (tmp_path / "config.toml").write_text(text, encoding="utf-8")
        for name, value in (variables or {}).items():
            monkeypatch.setenv(name, value)
        return load_settings(tmp_path / "config.toml", **arguments)

    return run


def test_the_example_gives_the_defaults():
    assert load_settings(EXAMPLE) == Settings()


def names_in(table, prefix=""):
    for key, value in table.items():
        yield from names_in(value, f"{prefix}{key}.") if isinstance(value, dict) else [prefix + key]


def test_the_example_names_every_setting(load):
    text = re.sub(r"(?m)^# (\w+ = |\[\w+\.NAME)", r"\1", EXAMPLE.read_text(encoding="utf-8"))
    named = [name.removesuffix(".WEATHER_KEY") for name in names_in(tomllib.loads(text))]
    assert sorted(named) == sorted(setting_names())
    load(re.sub(r"(?m)^command = .*", "", text))  # a server has a url or a command


def test_arguments_beat_the_environment_which_beats_the_file(load):
    text = '[server]\nhost = "file"\nport = 1\nmax_conversations = 3'
    server = load(text, {"RORO_SERVER__HOST": "env", "RORO_SERVER__PORT": "2"}, port=3).server
    assert (server.host, server.port, server.max_conversations) == ("env", 3, 3)


def test_the_file_in_the_data_folder_is_found(tmp_path, monkeypatch):
    (tmp_path / "config.toml").write_text('language = "zh"')
    monkeypatch.setenv("HOME", str(tmp_path))
    settings = load_settings(data_dir=Path("~"))
    assert (settings.language, settings.data_dir) == ("zh", tmp_path)

    monkeypatch.setenv("RORO_DATA_DIR", str(tmp_path))
    assert load_settings().language == "zh"


def test_paths_in_the_file_do_not_depend_on_where_the_command_runs(load, tmp_path):
    settings = load('models_dir = "models"\ndata_dir = "~/roro"')
    assert (settings.models_dir, settings.data_dir) == (tmp_path / "models", Path.home() / "roro")


def test_a_file_saved_by_notepad_is_read(load):
    assert load('\ufefflanguage = "zh"\r\n').language == "zh"


@pytest.mark.parametrize("text", ["12345", "null", "true", "[x]"])
def test_a_variable_that_looks_like_json_stays_text(load, text):
    settings = load("", dict.fromkeys(["RORO_ADMIN_TOKEN", "RORO_LLM__API_KEY"], text))
    assert settings.admin_token.get_secret_value() == text
    assert settings.llm.api_key.get_secret_value() == text


@pytest.mark.parametrize(
    ("text", "variables", "cause"),
    [
        ("[server]\nport = 70000", {}, r"server.port \(from .*config.toml\).*65535"),
        ("[server]\nport = 1", {"RORO_SERVER__PORT": "x"}, r"from RORO_SERVER__PORT\).*integer"),
        ("port = 1", {}, "did you mean server.port"),
        ("[llm]\ntemprature = 1", {}, "did you mean llm.temperature"),
        ("[sever]\nport = 1", {}, "sever .*no such setting"),
        ('[wake]\nphrases = ["Hi"]', {}, '"Hi" needs 5 to 60 letters'),
        ("[wake]\nphrases = []", {}, "give 1 to 8 phrases"),
        ('[night]\nstart = "10 pm"', {}, "night.start.*24-hour clock"),
        ("[rooms.study]\npase = 1", {}, "rooms.study.pase .*no such setting"),
        ('language = "fr"', {}, "'en' or 'zh'"),
        ("[tts]\npace = nan", {}, "tts.pace"),
        ("\n\nlanguage = zh", {}, "config.toml is not valid TOML.*line 3"),
        ("", {"RORO_LLM__BASE_URL": "localhost:8080"}, "RORO_LLM__BASE_URL.*'http'"),
        ("", {"RORO_LLM__BASEURL": "x"}, "did you mean llm.base_url"),
        ("", {"RORO_LLM": "qwen"}, "RORO_<SECTION>__<KEY>"),
    ],
)
def test_a_wrong_setting_names_its_place_and_cause(load, text, variables, cause):
    with pytest.raises(RoroError, match=cause):
        load(text, variables)


def test_a_wrong_argument_is_not_blamed_on_the_file(load):
    with pytest.raises(RoroError, match=r"^--port: "):
        load(port=0)


def test_a_file_that_cannot_be_read_says_why(tmp_path):
    with pytest.raises(RoroError, match="No such file"):
        load_settings(tmp_path / "config.toml")
    (tmp_path / "config.toml").write_text('language = "zh"', encoding="utf-16")
    with pytest.raises(RoroError, match="save it again as UTF-8"):
        load_settings(tmp_path / "config.toml")


@pytest.mark.parametrize(
    "text",
    [
        'admin_token = "hunter2 "',
        "admin_token = hunter2",
        '[llm]\napi_key = "hunter2\\n"',
        '[llm]\napikey = "hunter2"',
        '[llm]\nbase_url = "ftp://me:hunter2@server"',
    ],
)
def test_an_error_never_quotes_a_secret(load, text):
    with pytest.raises(RoroError) as failure:
        load(text)
    assert "hunter2" not in str(failure.value)


def test_printed_settings_show_no_secret(load):
    assert "hunter2" not in repr(load('admin_token = "hunter2"\n[llm]\napi_key = "hunter2"'))


def test_a_misspelt_variable_is_warned_of(load, caplog):
    load("", {"RORO_LLM_API_KEY": "hunter2"})
    assert "did you mean RORO_LLM__API_KEY?" in caplog.text
    assert "hunter2" not in caplog.text


def test_no_real_variable_is_warned_of(load, caplog):
    names = ["RORO_" + name.replace(".", "__").upper() for name in setting_names()]
    assert load("", dict.fromkeys(names, "")) == Settings()
    assert not caplog.records


@pytest.mark.parametrize("typed", ["Hey, Roro", '["Hey, Roro"]'])
def test_one_wake_phrase_needs_no_list(load, typed):
    assert load("", {"RORO_WAKE__PHRASES": typed}).wake.phrases == ("Hey, Roro",)


@pytest.mark.parametrize("typed", ['"7:00"', '"07：00"', "7", "07:00:00"])
def test_a_time_may_be_typed_as_people_do(load, typed):
    assert load(f"[night]\nstart = {typed}").night.start.isoformat() == "07:00:00"


def test_a_room_is_one_room_however_its_name_is_capitalised(load):
    text = '[rooms."AA:BB"]\npace = 0.8\n[rooms.study]\npace = 0.7'
    rooms = load(text, {"RORO_ROOMS__STUDY__PATIENCE": "2"}).rooms
    assert (rooms["aa:bb"].pace, rooms["study"].pace, rooms["study"].patience) == (0.8, 0.7, 2)
