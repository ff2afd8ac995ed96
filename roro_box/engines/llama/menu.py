"""Tools as a local model gets them: a short line each, and a grammar that allows only their calls.

A schema may come from anyone, and llama.cpp's converter can fetch a URL, loop for ever on a pattern
or spell out a million repeats. So it sees only a bounded outline: types, choices and properties.
"""

# mypy: disable-error-code="no-untyped-call"

import json
import logging
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from llama_cpp.llama_grammar import SchemaConverter

from roro_box.engines.calls import NO_TOOL, read_arguments
from roro_box.engines.interfaces import Call, Offer

log = logging.getLogger(__name__)

MOST_OFFERS = 16
MOST_PARTS, MOST_DEPTH = 200, 8  # of one schema, with its references written out
MOST_LITERAL_CHARS = 100
MOST_DESCRIPTION_CHARS, MOST_PARAMETER_CHARS = 160, 320
MOST_CHOICES_SHOWN = 8

_NAME = re.compile(r"[^\s(){}]{1,128}")
_SCALARS = "string", "number", "integer", "boolean", "null"
_FORMATS = "date", "time", "date-time"

Outline = dict[str, Any]


class _Outliner:
    def __init__(self, root: Mapping[str, Any]) -> None:
        self._root = root
        self._parts = 0

    def outline(self, schema: Any, depth: int = 0) -> Outline:
        self._count()
        if depth > MOST_DEPTH:
            raise ValueError("it is nested too deeply")
        schema, depth = {} if schema is True else schema, depth + 1
        match schema:
            case {"$ref": str(reference)}:
                return self.outline(self._follow(reference), depth)
            case {"const": value}:
                return {"enum": [self._literal(value)]}
            case {"enum": [_, *_] as values}:
                return {"enum": [self._literal(value) for value in values]}
            case {"properties": Mapping() as properties}:
                inner = {self._literal(k): self.outline(v, depth) for k, v in properties.items()}
                required = schema.get("required", ())
                return {"properties": inner, "required": [k for k in inner if k in required]}
            case {"anyOf": [_, *_] as options} | {"oneOf": [_, *_] as options}:
                return {"anyOf": [self.outline(option, depth) for option in options]}
            case {"allOf": [only]}:
                return self.outline(only, depth)
            case {"enum": _} | {"anyOf": _} | {"oneOf": _} | {"allOf": _}:
                pass
            case {"type": [_, *_] as kinds}:
                return {"anyOf": [self.outline({**schema, "type": kind}, depth) for kind in kinds]}
            case {"type": "array"}:
                return {"items": self.outline(schema.get("items", {}), depth)}
            case {"type": "string", "format": form} if form in _FORMATS:
                return {"type": "string", "format": form}
            case {"type": kind} if kind in (*_SCALARS, "object"):
                return {"type": kind}
            case Mapping() if "type" not in schema:
                return {"anyOf": [{"type": kind} for kind in ("string", "number", "boolean")]}
        raise ValueError("a part of it has no type that a model can write")

    def _follow(self, reference: str) -> Any:
        if not reference.startswith("#/"):
            raise ValueError("it refers to another document")
        target: Any = self._root
        for key in reference.split("/")[1:]:
            target = target[key.replace("~1", "/").replace("~0", "~")]
        return target

    def _literal(self, value: Any) -> Any:
        self._count()
        text = json.dumps(value, ensure_ascii=False, allow_nan=False)
        if len(text) > MOST_LITERAL_CHARS or not text.isprintable():
            raise ValueError("a name or a choice is too long, or cannot be printed")
        return value

    def _count(self) -> None:
        self._parts += 1
        if self._parts > MOST_PARTS:
            raise ValueError(f"it has over {MOST_PARTS} parts")


def _outline_of(offer: Offer) -> Outline:
    if not (_NAME.fullmatch(offer.name) and offer.name.isprintable()):
        raise ValueError("its name has a space or a bracket, or is too long")
    schema = offer.parameters
    if not schema.keys() & {"$ref", "allOf", "anyOf", "oneOf"}:
        schema = {"properties": {}, **schema}
    outline = _Outliner(offer.parameters).outline(schema)
    if "properties" not in outline:
        raise ValueError("its parameters are not one object")
    return outline


def _quoted(text: str) -> str:
    """For printable text, JSON's quoting is also the grammar's."""
    return json.dumps(text, ensure_ascii=False)


class _Converter(SchemaConverter):
    def _format_literal(self, literal: str) -> str:
        """The library's own leaves backslashes as they are, which lets a literal end early."""
        return _quoted(json.dumps(json.loads(literal), ensure_ascii=False))


def _sketch(outline: Outline) -> str:
    match outline:
        case {"properties": properties, "required": required}:
            fields = (
                f"{name}{'' if name in required else '?'}: {_sketch(inner)}"
                for name, inner in properties.items()
            )
            return "{" + ", ".join(fields) + "}"
        case {"enum": values}:
            more = "|..." if len(values) > MOST_CHOICES_SHOWN else ""
            return "|".join(map(str, values[:MOST_CHOICES_SHOWN])) + more
        case {"anyOf": options}:
            return "|".join(_sketch(option) for option in options if option != {"type": "null"})
        case {"items": items}:
            return f"[{_sketch(items)}]"
    return str(outline.get("format", outline["type"]))


def _line(offer: Offer, outline: Outline) -> str:
    description = " ".join(offer.description[:MOST_DESCRIPTION_CHARS].split())
    return f"{offer.name} {_sketch(outline)[:MOST_PARAMETER_CHARS]} - {description}"


@lru_cache(256)  # once for each tool
def _warn(name: str, cause: str) -> None:
    log.warning("the local model is not offered the tool %r: %s", name, cause)


class Menu:
    """A call is written `name {"key": "value"}`."""

    def __init__(self, offers: Sequence[Offer]) -> None:
        converter = _Converter(prop_order={}, allow_fetch=False, dotall=False, raw_pattern=False)
        lines: dict[str, str] = {}
        calls = [_quoted(NO_TOOL)]
        for offer in offers[:MOST_OFFERS]:
            try:
                outline = _outline_of(offer)
            except (ValueError, LookupError, TypeError, RecursionError) as error:
                cause = str(error) if type(error) is ValueError else "its schema is malformed"
                _warn(offer.name[:64], cause)
                continue
            rule = converter.visit(outline, f"tool{len(calls)}")
            calls.append(f"{_quoted(offer.name + ' ')} {rule}")
            lines[offer.name] = _line(offer, outline)
        self.names = list(lines)
        self.text = "\n".join(lines.values())
        self.grammar = f"root ::= {' | '.join(calls)}\n{converter.format_grammar()}"

    def declines(self, beginning: str) -> bool:
        """Whether an answer that the grammar allows can no longer become a call."""
        return " " not in beginning and not any(name.startswith(beginning) for name in self.names)

    def read(self, answer: str) -> Call | None:
        """None until the call is whole."""
        name, _, rest = answer.partition(" ")
        arguments = read_arguments(rest)
        return None if arguments is None else Call(name, arguments)
