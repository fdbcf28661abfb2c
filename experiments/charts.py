"""Figures in the house style. matplotlib is loaded only when one is drawn.

with charts.plot("Recall", "Precision") as axes:
    axes.plot(recall, precision, label=name, **charts.line(0))
    charts.legend(axes)
    svg = charts.save(axes, "svg")
"""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CONTENT_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf"}
INK, GREY, GOOD, BAD = "#1d232b", "#7b838e", "#0072b2", "#d55e00"
# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "os^Dv<>PX"
LABEL_CHARACTERS = 60

_STYLE: dict[str, Any] = {
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,  # a name may hold dollar signs
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "lines.linewidth": 1.5,
    "lines.markersize": 4,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "svg.hashsalt": "irlab",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}
_UNNAMED = ("_child", "_container", "_nolegend_")  # matplotlib's labels for what has none
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_drawing = threading.RLock()  # matplotlib's settings belong to the whole process


@contextmanager
def plot(x_label: str, y_label: str, size: tuple[float, float] = (5.4, 3.7)) -> Iterator["Axes"]:
    """The axes of a new figure, whose size is in inches. Draw and `save` inside the block."""
    import matplotlib
    from matplotlib.figure import Figure

    # Starting from the defaults keeps a user's matplotlibrc out of the figure.
    defaults: Any = {
        key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"
    }
    with _drawing, matplotlib.rc_context(defaults | _STYLE):
        axes = Figure(size, layout="constrained").add_subplot()
        axes.set(xlabel=x_label, ylabel=y_label)
        yield axes


def line(number: int) -> dict[str, Any]:
    """How to draw a figure's nth series. Markers tell series apart in black and white."""
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def label(text: str, most: int = LABEL_CHARACTERS) -> str:
    """A user's text, short enough to leave room for the plot."""
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def legend(axes: "Axes") -> None:
    """Below the plot, where it hides no data. It names every series that was given a `label`."""
    series: list[Any] = [*axes.lines, *axes.containers, *axes.collections]
    # matplotlib's own list would drop a name that begins with an underscore.
    named = [each for each in series if not str(each.get_label()).startswith(_UNNAMED)]
    labels = [label(str(each.get_label())) for each in named]
    columns = max(1, min(3, 72 // (max(map(len, labels), default=0) + 8)))
    axes.figure.legend(named, labels, loc="outside lower center", ncols=columns)


def save(axes: "Axes", suffix: str = "svg") -> bytes:
    """The figure as "svg" or "pdf". The same figure gives the same bytes."""
    file = io.BytesIO()
    figure: Any = axes.figure
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(file, format=suffix, metadata=_NO_DATE[suffix])
    return file.getvalue()
