"""Works out an expression such as "2 + 3 * sqrt(16)" with fractions, so that 0.1 + 0.2 is 0.3."""

import re
from decimal import Context, Decimal
from fractions import Fraction
from typing import Literal

from roro_box.errors import RoroError

LONGEST_EXPRESSION_CHARS, MOST_TOKENS = 200, 60
MOST_BITS = 4000  # of any step's numerator or denominator: about 1,200 digits
_ROOTS = Context(prec=40)
_TOKEN = re.compile(r"[0-9]+(?:\.[0-9]+)?|\.[0-9]+|sqrt|\S")

Fault = Literal["malformed", "by_zero", "too_large", "not_real"]


class SumError(RoroError):
    def __init__(self, fault: Fault) -> None:
        super().__init__(f"the sum has no answer: {fault}")
        self.fault = fault


def work_out(expression: str) -> tuple[Fraction, bool]:
    """The value, and whether it is exact. Takes + - * / ^ %, sqrt and brackets."""
    tokens = _TOKEN.findall(expression.replace("**", "^"))
    if len(expression) > LONGEST_EXPRESSION_CHARS or len(tokens) > MOST_TOKENS:
        raise SumError("too_large")
    working = _Working(tokens)
    value = working.sum()
    if working.left:
        raise SumError("malformed")
    if working.fault:
        raise SumError(working.fault)
    return value, working.is_exact


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def as_decimal(value: Fraction) -> Decimal:
    """To 40 digits."""
    return _ROOTS.divide(value.numerator, value.denominator)


class _Working:
    """One method for each level of precedence, from the loosest."""

    def __init__(self, tokens: list[str]) -> None:
        self.left = tokens[::-1]
        self.is_exact = True
        self.fault: Fault | None = None  # held back, since what follows may show it is no sum

    def sum(self) -> Fraction:
        is_share = self._is_lone_percentage()
        total = self._product()
        while sign := self._take("+", "-"):
            # As on a calculator, 80 + 10% is 88.
            whole = total if self._is_lone_percentage() and not is_share else 1
            total = self._bounded(total + self._product() * whole * (1 if sign == "+" else -1))
        return total

    def _product(self) -> Fraction:
        value = self._signed()
        while sign := self._take("*", "/"):
            factor = self._signed()
            if sign == "/":
                factor = 1 / factor if factor else self._fail("by_zero")
            value = self._bounded(value * factor)
        return value

    def _signed(self) -> Fraction:
        if self._take("-"):
            return -self._signed()
        base = self._operand()
        if self._take("%"):
            base /= 100
        return self._power(base, self._signed()) if self._take("^") else base

    def _operand(self) -> Fraction:
        if self._take("sqrt"):
            inside = self._operand() if self.left[-1:] == ["("] else self._signed()
            return self._power(inside, Fraction(1, 2))
        if self._take("("):
            value = self.sum()
            if self._take(")"):
                return value
        elif self.left and self.left[-1][-1] in "0123456789":
            return Fraction(self.left.pop())
        raise SumError("malformed")

    def _power(self, base: Fraction, exponent: Fraction) -> Fraction:
        if not base:
            return self._fail("by_zero") if exponent < 0 else Fraction(not exponent)
        if _bits(base) * abs(exponent) > MOST_BITS:
            return self._fail("too_large")
        if exponent.denominator == 1:
            return base**exponent.numerator
        if base < 0 and exponent.denominator % 2 == 0:
            return self._fail("not_real")
        root = Fraction(_ROOTS.power(as_decimal(abs(base)), as_decimal(exponent)))
        tidy = root.limit_denominator(10**12)
        is_checkable = max(exponent.denominator, abs(exponent.numerator)) <= 100
        if is_checkable and tidy**exponent.denominator == abs(base) ** exponent.numerator:
            root = tidy
        else:
            self.is_exact = False
        return -root if base < 0 and exponent.numerator % 2 else root

    def _is_lone_percentage(self) -> bool:
        return self.left[-2:-1] == ["%"] and self.left[-3:-2] in ([], ["+"], ["-"], [")"])

    def _take(self, *wanted: str) -> str:
        return self.left.pop() if self.left and self.left[-1] in wanted else ""

    def _bounded(self, value: Fraction) -> Fraction:
        return value if _bits(value) <= MOST_BITS else self._fail("too_large")

    def _fail(self, fault: Fault) -> Fraction:
        self.fault = self.fault or fault
        return Fraction(1)
