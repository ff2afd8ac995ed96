"""Picks the wanted values out of a call. A value counts only if the other side said it."""

import asyncio
import json
from collections.abc import Sequence

from roro_box.calls.call import Exchange
from roro_box.engines.interfaces import Errand, LanguageModel, Offer
from roro_box.engines.scheduler import Job, Priority
from roro_box.errors import explain
from roro_box.language import WORD
from roro_box.memory.terms import gist_of, is_negated, is_question, sentences_of
from roro_box.numerals import with_digits

READ_CHARS, REPORT_WITHIN_S = 3000, 90
_REPORT = (
    "Report what the other side said of each, in their exact words. Leave out what they did not."
)


async def collect(
    model: LanguageModel, keys: Sequence[str], exchanges: Sequence[Exchange], context: str
) -> dict[str, str]:
    if not (keys and any(exchange.caller for exchange in exchanges)):
        return {}
    talk = "\n".join(
        f"Assistant: {e.agent}\nOther side: {json.dumps(e.caller, ensure_ascii=False)}"
        for e in exchanges
        if e.caller
    )
    schema = {"type": "object", "properties": {key: {"type": "string"} for key in keys}}
    errand = Errand(
        f"{talk[-READ_CHARS:]}\n{_REPORT}", context, (), [Offer("report", _REPORT, schema)]
    )
    try:
        async with asyncio.timeout(REPORT_WITHIN_S):
            report = await model.choose(errand, Job(Priority.AHEAD))
    except Exception as error:  # the transcript is still worth returning
        explain(error)
        return {}
    found = {}
    for key, value in (report.arguments if report else {}).items():
        # A small model fills in every key, so the key must have come up where its value did.
        about = [e for e in exchanges if gist_of(key) & gist_of(f"{e.agent} {e.caller}")]
        sources = about if report and report.is_doubtful else exchanges
        if key in keys and (given := _as_given(str(value), sources)):
            found[key] = given
    return found


def _as_given(value: str, exchanges: Sequence[Exchange]) -> str | None:
    """The value, or their whole sentence if the value alone might have another sense."""
    if (wanted := _spaced(value)).isspace():
        return None
    for exchange in reversed(exchanges):
        for sentence in [*sentences_of(exchange.caller), exchange.caller]:
            before, found, after = _spaced(sentence).partition(wanted)
            if found:
                is_denied = any(map(is_negated, f"{before} {after}".split()))
                return sentence if is_denied or is_question(sentence) else value
    return None


def _spaced(text: str) -> str:
    """With a space on both sides of each word, so that only whole words are found in it."""
    return f" {' '.join(WORD.findall(with_digits(text).lower()))} "
