"""A piece of simulated paper as a picture, one pixel to a printer's dot."""

from importlib.resources import files

from barcode.itf import ITF
from PIL import Image, ImageDraw, ImageFont

from drivers.simulator.interpreter import CHARACTER_DOTS
from drivers.simulator.paper import Barcode, Piece

_MARGIN = 32


def monospace(size: int) -> ImageFont.FreeTypeFont:
    """python-barcode ships a font, so the picture needs none from the system."""
    return ImageFont.truetype(str(files("barcode") / "fonts" / "DejaVuSansMono.ttf"), size)


def picture_of(piece: Piece, columns: int) -> Image.Image:
    width = columns * CHARACTER_DOTS + 2 * _MARGIN
    picture = Image.new("L", (width, sum(i.dots for i in piece.imprints) + _MARGIN), "white")
    pen, font = ImageDraw.Draw(picture), monospace(20)
    top = 0
    for imprint in piece.imprints:
        if isinstance(imprint, Barcode):
            left = (width - imprint.width) // 2 if imprint.centred else _MARGIN
            bars = ITF(imprint.digits, narrow=imprint.module, wide=round(imprint.module * 2.5))
            for x, dot in enumerate(bars.build()[0], left):
                if dot == "1":
                    pen.line((x, top, x, top + imprint.dots - 1), "black")
        else:
            for column, character in enumerate(imprint.text):
                pen.text((_MARGIN + column * CHARACTER_DOTS, top), character, "black", font)
        top += imprint.dots
    return picture
