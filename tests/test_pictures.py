import io
import struct
import zlib
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from roro_box import pictures
from roro_box.errors import RoroError
from roro_box.pictures import FORMATS, MOST_PICTURE_BYTES, as_jpeg


def saved(picture, form, **options):
    file = io.BytesIO()
    picture.save(file, form, **options)
    return file.getvalue()


def red(form, size=(40, 20), **options):
    return saved(Image.new("RGB", size, "red"), form, **options)


def converted(file):
    return Image.open(io.BytesIO(as_jpeg(file)), formats=["JPEG"])


@pytest.mark.parametrize("form", FORMATS)
def test_each_format_keeps_its_size_and_colour(form):
    picture = converted(red(form))
    assert picture.size == (40, 20)
    assert picture.getpixel((5, 5)) == pytest.approx((255, 0, 0), abs=4)


@pytest.mark.parametrize("form", ["JPEG", "PNG"])
@pytest.mark.parametrize(("size", "shrunk"), [((2048, 1024), (1024, 512)), ((1, 3000), (1, 1024))])
def test_a_large_picture_is_shrunk(form, size, shrunk):
    assert converted(red(form, size)).size == shrunk


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP"])
def test_a_photo_is_turned_upright_and_loses_its_metadata(form):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "secret"
    file = red(form, exif=exif, comment=b"secret", xmp=b"secret", icc_profile=b"secret")
    assert converted(file).size == (20, 40)
    assert b"secret" in file and b"secret" not in as_jpeg(file)


@pytest.mark.parametrize(
    ("mode", "colour", "form", "options", "grey"),
    [
        ("RGBA", (0, 0, 0, 0), "PNG", {}, 255),
        ("LA", (0, 128), "PNG", {}, 127),
        ("P", 0, "GIF", {"transparency": 0}, 255),
        ("I;16", 0x8000, "PNG", {}, 128),
        ("CMYK", (0, 0, 0, 255), "JPEG", {}, 0),
    ],
)
def test_any_kind_of_pixel_looks_as_it_would_on_white(mode, colour, form, options, grey):
    picture = converted(saved(Image.new(mode, (8, 8), colour), form, **options))
    assert picture.getpixel((4, 4)) == pytest.approx((grey,) * 3, abs=3)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (b"", "not a JPEG"),
        (b"<svg/>", "not a JPEG"),
        (red("TIFF"), "not a JPEG"),
        (red("PNG")[:60], "damaged"),
        (red("PNG", (1, 70_000)), "tall"),
        (bytes(MOST_PICTURE_BYTES + 1), "over 10 MiB"),
    ],
    ids=["empty", "svg", "tiff", "cut", "tall", "large"],
)
def test_a_bad_file_is_refused_with_its_cause(file, cause):
    with pytest.raises(RoroError, match=cause):
        as_jpeg(file)


@pytest.mark.parametrize("side", [5_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    file = red("PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + file[24:29]
    with pytest.raises(RoroError, match="million pixels"):
        as_jpeg(file[:12] + header + struct.pack(">I", zlib.crc32(header)) + file[33:])


def test_only_a_jpeg_that_shrinks_as_it_is_read_may_be_larger(monkeypatch):
    monkeypatch.setattr(pictures, "MOST_PIXELS", 100)
    assert converted(red("JPEG")).size == (40, 20)
    with pytest.raises(RoroError, match="million pixels"):
        as_jpeg(red("JPEG", progressive=True))


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(FORMATS), st.integers(0, 700), st.binary(min_size=1, max_size=4))
def test_a_spoilt_file_gives_a_picture_or_a_refusal(form, place, noise):
    file = red(form)
    place %= len(file)
    with suppress(RoroError):
        assert max(converted(file[:place] + noise + file[place + len(noise) :]).size) <= 1024
