import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roro_box.phone.at import Reply, parse_call, parse_indicator_names, parse_packet
from roro_box.phone.line import Stage
from roro_box.phone.ownership import Call, Ownership, Status

numbers = st.from_regex(r"\+?[0-9]{3,20}", fullmatch=True)
names = st.text(st.characters(exclude_characters='"\r\n', exclude_categories=["Cs"]), max_size=20)
calls = st.builds(Call, st.sampled_from(Status), numbers, st.integers(1, 7), st.booleans())


@pytest.mark.parametrize(
    ("packet", "reply"),
    [
        (b"\r\n:OK\r\n", Reply("OK")),
        (b"\r\nOK\r\n", Reply("OK")),
        (b"\r\n:NO CARRIER\r\n", Reply("NO CARRIER")),
        (b"\r\n+CME ERROR: 30\r\n", Reply("+CME ERROR", "30")),
        (b"\r\n+CIEV:2,1\r\n", Reply("+CIEV", "2,1")),
    ],
)
def test_result_codes_are_read_with_or_without_their_colon(packet, reply):
    assert parse_packet(packet) == [reply]


def test_indicators_are_named_in_the_phones_own_order():
    reply = Reply("+CIND", '("service",(0,1)),("CALL_SETUP",(0-3)),("call",(0,1))')
    assert parse_indicator_names(reply) == ["service", "callsetup", "call"]


@given(calls, names)
def test_a_listed_call_is_read_whatever_the_callers_name(call, name):
    fields = f'{call.index},{call.is_incoming:d},{call.status},0,0,"{call.number}",129,"{name}"'
    [reply] = parse_packet(f"\r\n+CLCC: {fields}\r\n".encode())
    assert parse_call(reply) == call


@given(st.binary(max_size=200) | st.text('0123,"+: \r\n\0x', max_size=40).map(str.encode))
def test_any_bytes_give_a_plain_number_or_none(data):
    for reply in parse_packet(b"+CLCC: 1,1,4,0,0," + data) + parse_packet(data):
        assert re.fullmatch(r"(\+?[0-9]+)?", parse_call(reply).number)


@given(st.lists(st.lists(calls, max_size=3), max_size=6))
def test_no_call_is_the_boxs_unless_it_claimed_one(listings):
    ownership = Ownership()
    for listed in listings:
        assert ownership.judge(listed).stage in (Stage.IDLE, Stage.INCOMING, Stage.BUSY)


OURS = Call(Status.ACTIVE, "+445555550101", 1, False)


@pytest.mark.parametrize(
    ("listed", "stage"),
    [
        ([OURS], Stage.ACTIVE),
        ([OURS, Call(Status.WAITING, "5550199", 2, True)], Stage.ACTIVE),
        ([OURS, Call(Status.ACTIVE, "5550199", 2, True)], Stage.BUSY),
        ([Call(Status.HELD, OURS.number, 1, False)], Stage.BUSY),
        ([Call(Status.ACTIVE, "5550199", 1, False)], Stage.BUSY),
        ([Call(Status.ALERTING, OURS.number, 1, False)], Stage.BUSY),
        ([parse_call(Reply("+CLCC", "nonsense"))], Stage.BUSY),
        ([], Stage.IDLE),
    ],
)
def test_a_dialled_call_is_ours_only_while_it_is_the_one_call(listed, stage):
    ownership = Ownership()
    ownership.claim(Call(Status.DIALLING, "05555550101", is_incoming=False))
    assert ownership.judge([]).stage is Stage.DIALLING
    assert ownership.judge([OURS]).stage is Stage.ACTIVE
    assert ownership.judge(listed).stage is stage
