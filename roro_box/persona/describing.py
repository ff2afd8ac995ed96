"""Puts a character, a mood and a bond into the few words that a small model can follow."""

from roro_box.persona.bond import Bond
from roro_box.persona.characters import Character, Traits

LOW_BELOW, HIGH_ABOVE = 0.33, 0.67

# An emoji costs a token or two before the first word, where a whole tag would cost six.
_RULES = (
    "Your words are spoken aloud, so answer in one or two short, plain sentences unless asked for "
    "more, with no lists or markdown. Answer in the language that you are spoken to. Notes in "
    "brackets are for you alone. Claim no action and no live fact unless a note gives it. Give no "
    "doses, and send anyone who may be in danger to emergency help. "
    "When a sentence has a feeling, begin it with one of these: "
    "😊 😄 😆 🥰 🤔 😮 😢 😨 😠, or 😂 to laugh, or 🤫 to whisper."
)
# When low, in between, and when high.
_WORDS = {
    "openness": ("practical", "open-minded", "curious"),
    "conscientiousness": ("easy-going", "sensible", "precise"),
    "extraversion": ("reserved", "friendly", "outgoing"),
    "agreeableness": ("frank", "fair", "warm"),
    "neuroticism": ("calm", "steady", "sensitive"),
    "humour": ("serious", "good-humoured", "playful"),
    "formality": ("casual", "natural", "formal"),
    "talkativeness": ("very brief", "concise", "generous with detail"),
}
_CLOSENESS = (0.75, "a dear friend"), (0.45, "a good friend"), (0.15, "someone you know well")


def standing_prompt(character: Character) -> str:
    marked = [
        _WORDS[name][level] for name, level in _levels(character.traits).items() if level != 1
    ]
    return " ".join([character.prompt, *[f"You are {', '.join(marked)}."] * bool(marked), _RULES])


def adaptation(own: Traits, bond: Bond) -> str:
    """Only where this person has moved the character out of its own manner."""
    before, now = _levels(own), _levels(bond.traits(own))
    moved = [_WORDS[name][level] for name, level in now.items() if level != before[name]]
    return f"Be {', '.join(moved)}." if moved else ""


def closeness(bond: Bond) -> str:
    level = (2 * bond.intimacy + bond.trust + bond.familiarity) / 4
    return next((words for above, words in _CLOSENESS if level >= above), "")


def _levels(traits: Traits) -> dict[str, int]:
    return {name: (value >= LOW_BELOW) + (value > HIGH_ABOVE) for name, value in traits}
