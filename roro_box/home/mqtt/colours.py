"""Colours as lamps write them, apart from their brightness."""

import colorsys
from collections.abc import Sequence

from roro_box.home.mqtt.values import as_number

Rgb = tuple[int, int, int]
SAME_COLOUR_WITHIN = 64  # of 255; a lamp reports the nearest colour that it can show
_RGB_TO_XYZ = (0.4124, 0.3576, 0.1805), (0.2126, 0.7152, 0.0722), (0.0193, 0.1192, 0.9505)
_XYZ_TO_RGB = (3.2406, -1.5372, -0.4986), (-0.9689, 1.8758, 0.0415), (0.0557, -0.2040, 1.0570)
_GAMMA = 2.2


def written(model: str, colour: Rgb) -> tuple[float, ...]:
    """The model is "rgb", "hs" or "xy"."""
    shares = [channel / 255 for channel in colour]
    if model == "hs":
        hue, saturation, _ = colorsys.rgb_to_hsv(*shares)
        return round(hue * 360, 1), round(saturation * 100, 1)
    if model == "xy":
        xyz = _product(_RGB_TO_XYZ, [share**_GAMMA for share in shares])
        return tuple(round(each / (sum(xyz) or 1), 4) for each in xyz[:2])
    return colour


def read(model: str, parts: Sequence[object]) -> Rgb:
    """Raises ValueError if they are not a colour."""
    numbers = [min(max(as_number(part), 0), 1000) for part in parts]
    if model == "hs":
        hue, saturation = numbers
        numbers = [*colorsys.hsv_to_rgb(hue / 360 % 1, min(saturation / 100, 1), 1)]
    elif model == "xy":
        x, y = numbers
        linear = _product(_XYZ_TO_RGB, (x, y, 1 - x - y))
        numbers = [max(each, 0) ** (1 / _GAMMA) for each in linear]
    red, green, blue = (round(each / (max(numbers) or 1) * 255) for each in numbers)
    return red, green, blue


def look_alike(one: Rgb, other: Rgb) -> bool:
    return all(abs(a - b) <= SAME_COLOUR_WITHIN for a, b in zip(one, other, strict=True))


def _product(matrix: Sequence[Sequence[float]], vector: Sequence[float]) -> list[float]:
    return [sum(a * b for a, b in zip(row, vector, strict=True)) for row in matrix]
