"""A figure that Jupyter shows even if pyplot was never imported."""

from io import BytesIO

from matplotlib.figure import Figure


class NotebookFigure(Figure):
    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png", dpi="figure")
        return image.getvalue()
