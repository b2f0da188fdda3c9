"""Pictures as PNG files. They are drawn as in the PDF, and PDFium renders that."""

import io
from collections.abc import Sequence
from contextlib import closing
from threading import Lock

import numpy as np
from PIL import Image
from pypdfium2 import PdfDocument

from arftool.report.pdf.drawings import pdf_of
from arftool.report.picture import Picture

DOTS = 300
"""To an inch, unless a side would then have over `MOST_DOTS`."""
MOST_DOTS = 8000
_PDFIUM = Lock()
"""It must not be entered by two threads at once."""


def pngs_of(pictures: Sequence[Picture], border: float = 0.0, small: bool = False) -> list[bytes]:
    """A `small` file has 256 colours, and is a third of the size."""
    files = []
    with _PDFIUM, closing(PdfDocument(pdf_of(pictures, border))) as pages:
        for page in pages:
            scale, output = min(DOTS / 72, MOST_DOTS / max(page.get_size())), io.BytesIO()
            image = page.render(scale, rev_byteorder=True).to_pil()
            image = _in_few_colours(image) if small else image
            image.save(output, "png", dpi=(72 * scale,) * 2, compress_level=3)
            files.append(output.getvalue())
    return files


def _in_few_colours(image: Image.Image) -> Image.Image:
    image = image.quantize(256, Image.Quantize.FASTOCTREE)
    palette = np.reshape(image.getpalette("RGB") or [], (-1, 3))
    palette[palette.min(axis=1) > 250] = 255  # The paper was averaged with what is nearly white.
    image.putpalette(palette.ravel().tolist())
    return image
