"""Pictures and strips as PNG files, at the resolution of print."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from arftool.report import fonts, theme
from arftool.report.picture import Picture
from arftool.report.strips import BLEED, HEIGHT, Dot, Strip, Stroke

STRIP_HEIGHT = HEIGHT + BLEED
_SCALE = 8
"""A strip's pixels to a point. It is drawn at twice the size that is kept, to smooth it."""


def of_picture(picture: Picture) -> io.BytesIO:
    """In 256 colours, which makes the file a third of the size."""
    image = Image.fromarray(picture.pixels()).quantize(256, Image.Quantize.FASTOCTREE)
    palette = np.reshape(image.getpalette("RGB") or [], (-1, 3))
    palette[palette.min(axis=1) > 250] = 255  # The paper was averaged with what is nearly white.
    image.putpalette(palette.ravel().tolist())
    return _png(image)


def of_strip(strip: Strip) -> io.BytesIO:
    image = Image.new(
        "RGB", (round(strip.width * _SCALE), round(STRIP_HEIGHT * _SCALE)), theme.WHITE
    )
    draw = ImageDraw.Draw(image)

    def at(x: float, y: float) -> tuple[float, float]:
        return x * _SCALE, (HEIGHT + BLEED / 2 - y) * _SCALE

    for mark in strip.marks(HEIGHT):
        if isinstance(mark, Stroke):
            draw.line(
                [at(*mark.ends[:2]), at(*mark.ends[2:])], mark.colour, round(mark.width * _SCALE)
            )
        elif isinstance(mark, Dot):
            reach = mark.radius + 0.45
            box = [at(mark.x - reach, mark.y + reach), at(mark.x + reach, mark.y - reach)]
            draw.ellipse(box, mark.fill, mark.colour, round(0.9 * _SCALE))
        else:
            font = ImageFont.truetype(fonts.REGULAR_FILE, theme.SMALLEST * _SCALE)
            draw.text(at(mark.x, mark.y), mark.text, theme.MUTED, font, "ms")
    return _png(image.reduce(2))


def _png(image: Image.Image) -> io.BytesIO:
    output = io.BytesIO()
    image.save(output, "png", compress_level=3)
    return output
