import pytest
from hypothesis import given
from hypothesis import strategies as st

from roro_box.asker import Trust
from roro_box.outbox import Outbox
from roro_box.skills import talk
from roro_box.skills.grammar import Command, Grammar
from roro_box.skills.registry import Registry, Tool
from tests.fakes import MemoryStore

GRAMMAR = Grammar(Registry(talk.tools(Outbox(MemoryStore()))))

COMMANDS = {
    "stop": [
        "Stop.", "STOP TALKING!", "Um, Roro, please stop.", "OK, that’s enough, thanks", "be quiet",
        "Stop it, stop it!", "Stop, Roro, stop", "Stop. Be quiet.", "停停停停", "好，停，别说了",
        "Stop, stop!", "停", "别说了。", "太吵了，马上停下", "请你不要再说了吧", "若若，安静一点",
    ],
    "say_again": [
        "Say that again.", "Could you repeat that, please?", "Sorry, what did you say?", "Pardon?",
        "再说一遍", "你能再说一遍吗？", "麻烦你重复一下", "我没听清",
    ],
    None: [
        "Where is the bus stop?", "don't stop", "stop the music", "repeat after me", "please", "",
        "I can't stop talking about it", "停车场在哪里", "雨停了吗", "再说一遍这个故事的结局会怎样",
    ],
}  # fmt: skip


@pytest.mark.parametrize(("sentence", "tool"), [(s, t) for t in COMMANDS for s in COMMANDS[t]])
def test_only_a_whole_command_is_a_command(sentence, tool):
    command = GRAMMAR.match(sentence)
    assert (command and command.tool) == tool


def test_a_tool_brings_its_own_sentences_and_gets_their_values():
    lists = {"level": {"range": {"from": 0, "to": 100}}}
    sentences = {"en": ["volume {level}"], "zh": ["音量调到{level}"]}
    grammar = Grammar(Registry([Tool("volume", "", None, Trust.ROOM, sentences, lists)]))
    for sentence in ("Volume forty.", "volume 40", "音量调到40吧"):
        assert grammar.match(sentence) == Command("volume", {"level": 40})


def test_two_tools_cannot_share_a_name():
    with pytest.raises(ValueError, match="stop"):
        Registry([Tool("stop", "", None, Trust.ROOM), Tool("stop", "", None, Trust.ROOM)])


@given(st.text(max_size=250))
def test_any_text_with_another_word_in_it_is_left_to_the_model(text):
    assert GRAMMAR.match(f"{text} giraffe") is None


@given(
    st.lists(st.sampled_from(["um", "Please", "hey Roro", "嗯"]), max_size=3),
    st.sampled_from([" ", ", ", "... ", "，"]),
    st.sampled_from(["", ".", "!", "。", " please"]),
)
def test_hesitation_and_punctuation_do_not_hide_a_command(openers, gap, ending):
    assert GRAMMAR.match(gap.join([*openers, "stop"]) + ending).tool == "stop"
