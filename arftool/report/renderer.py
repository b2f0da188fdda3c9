"""A matplotlib renderer that draws on a reportlab canvas.

Figures thus stay vector and searchable, and share the document's embedded fonts.
"""

from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from reportlab.pdfgen.canvas import Canvas

from arftool.report import fonts

BOLD_WEIGHT = 600


class CanvasRenderer(RendererBase):
    def __init__(self, canvas: Canvas, width: float, height: float) -> None:
        super().__init__()
        self.canvas, self.size = canvas, (width, height)

    def flipy(self) -> bool:
        return False

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.size

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        size = prop.get_size_in_points()
        return fonts.width(s, size, prop.get_weight() == BOLD_WEIGHT), 0.95 * size, 0.22 * size

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        cosine, sine = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        text = self.canvas.beginText()
        text.setTextTransform(cosine, sine, -sine, cosine, x, y)
        text.setFillColorRGB(*gc.get_rgb()[:3])
        for font, piece in fonts.runs(s, prop.get_weight() == BOLD_WEIGHT):
            text.setFont(font, prop.get_size_in_points())
            text.textOut(piece)
        self.canvas.drawText(text)

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Any, rgbFace: Any = None
    ) -> None:
        self._paint(gc, rgbFace, _outline(path, transform), [""])

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Any,
        path: Path,
        trans: Any,
        rgbFace: Any = None,
    ) -> None:
        # Every copy has the same outline, which costs next to nothing once compressed.
        points = np.asarray(trans.transform(path.vertices))
        points = points[np.isfinite(points).all(axis=1)]
        moves = [f"1 0 0 1 {x:.1f} {y:.1f} cm " for x, y in points.tolist()]
        self._paint(gc, rgbFace, _outline(marker_path, marker_trans), moves)

    def _paint(self, gc: GraphicsContextBase, face: Any, outline: str, moves: list[str]) -> None:
        """The design has no transparency, and keeps its marks inside their axes unclipped."""
        fill = face is not None and tuple(face[3:]) != (0,)
        stroke = gc.get_linewidth() > 0 and gc.get_rgb()[3] > 0
        if not (outline and (fill or stroke)):
            return
        state = "{:.3f} {:.3f} {:.3f} rg ".format(*face[:3]) if fill else ""
        if stroke:
            dashes: Any = gc.get_dashes()[1]
            pattern = " ".join(f"{length:.2f}" for length in (() if dashes is None else dashes))
            state += "{:.3f} {:.3f} {:.3f} RG ".format(*gc.get_rgb()[:3])
            state += f"{gc.get_linewidth():.2f} w [{pattern}] 0 d "
        operator = "B" if fill and stroke else "f" if fill else "S"
        copies = "\n".join(f"q {move}{outline} {operator} Q" for move in moves)
        self.canvas.addLiteral(f"q {state}{copies} Q")


def _outline(path: Path, transform: Any) -> str:
    """A path as PDF operators."""
    operators = {Path.MOVETO: "m", Path.LINETO: "l", Path.CURVE4: "c"}
    steps = []
    for points, code in path.iter_segments(transform, simplify=False):
        values = " ".join(f"{value:.2f}" for value in points.tolist())
        steps.append("h" if code == Path.CLOSEPOLY else f"{values} {operators[code]}")
    return " ".join(steps)
