"""Pictures and strips as flowables. Both stay vector."""

from reportlab.platypus import Flowable

from arftool.report import fonts, theme
from arftool.report.picture import Picture
from arftool.report.renderer import CanvasRenderer
from arftool.report.strips import HEIGHT, Dot, Strip, Stroke


class DrawnPicture(Flowable):
    """With its links and anchors."""

    def __init__(self, picture: Picture) -> None:
        super().__init__()
        self.picture, self.hAlign = picture, "CENTER"
        self.width, self.height = picture.width, picture.height

    def draw(self) -> None:
        self.picture.figure.draw(CanvasRenderer(self.canv, self.width, self.height))
        for area, name in self.picture.links:
            corners = (area.left, self.height - area.bottom, area.right, self.height - area.top)
            self.canv.linkRect("", name, corners, relative=1, thickness=0)
        for area, name in self.picture.anchors:
            self.canv.bookmarkHorizontal(name, 0, self.height - area.top + 20)


class DrawnStrip(Flowable):
    """A table gives it the `height` of its row, so that an upright line runs on unbroken."""

    def __init__(self, strip: Strip) -> None:
        super().__init__()
        self.strip, self.width, self.height, self.hAlign = strip, strip.width, HEIGHT, "LEFT"

    def draw(self) -> None:
        canvas = self.canv
        for mark in self.strip.marks(self.height):
            if isinstance(mark, Stroke):
                canvas.setStrokeColor(mark.colour)
                canvas.setLineWidth(mark.width)
                canvas.line(*mark.ends)
            elif isinstance(mark, Dot):
                canvas.setStrokeColor(mark.colour)
                canvas.setLineWidth(0.9)
                canvas.setFillColor(mark.fill)
                canvas.circle(mark.x, mark.y, mark.radius, fill=1)
            else:
                canvas.setFont(fonts.REGULAR, theme.SMALLEST)
                canvas.setFillColor(theme.MUTED)
                canvas.drawCentredString(mark.x, mark.y, mark.text)
