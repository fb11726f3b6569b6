"""One look for every figure: the Okabe-Ito colours, one colour and marker per strategy, and the synthetic stamp."""

import textwrap
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure

from doubleread.results import labels
from doubleread.results.files import atomic

matplotlib.style.use(Path(__file__).with_name("doubleread.mplstyle"))

WIDTH = 7.2  # inches: a journal's full page width
BLUE, VERMILLION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PINK, SKY, BLACK, GREY = "#CC79A7", "#56B4E9", "#000000", "#8C8C8C"

# A colour for each measure that readers are ranked on; filled markers pair alike, open ones opposite.
_STRATEGIES = {
    "similar_fpr": (BLUE, "o", True),
    "similar_total": (PINK, "D", True),
    "similar_tpr": (ORANGE, "s", True),
    "opposite_tpr": (ORANGE, "s", False),
    "opposite_total": (PINK, "D", False),
    "opposite_fpr": (BLUE, "o", False),
    "optimal": (GREEN, "P", True),
    "random": (BLACK, "^", True),
    "single": (VERMILLION, "v", True),
}
_FOOTER = 0.17  # inches


def strategy_style(strategy: str) -> dict[str, Any]:
    """Keywords for `plot` and `errorbar`."""
    colour, marker, filled = _STRATEGIES[strategy]
    face = colour if filled else "white"
    return {"color": colour, "marker": marker, "mfc": face, "linestyle": "", "label": labels.STRATEGIES[strategy]}


def panels(rows: int, columns: int, height: float, **options: Any) -> tuple[Figure, np.ndarray]:
    """A page-wide figure, `height` inches high, and its axes as a (rows, columns) array."""
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def short(name: str, width: int = 32) -> str:
    """A name that fits a label."""
    return name if len(name) <= width else name[: width - 1] + "…"


def stamp(figure: Figure, note: str) -> None:
    """Make room at the foot of a figure for a `note`, since the figure may travel without its caption."""
    lines = textwrap.wrap(note, 150)
    if lines:
        share = _FOOTER * (0.3 + 0.7 * len(lines)) / figure.get_figheight()
        figure.get_layout_engine().set(rect=(0, share, 1, 1 - share))  # type: ignore[union-attr, call-arg]
        figure.text(0.005, 0.03 / figure.get_figheight(), "\n".join(lines), fontsize=6.5, color="#555555", va="bottom")


def save(figure: Figure, stem: Path, formats: tuple[str, ...] = ("png", "pdf")) -> None:
    """Write `<stem>.png` and `<stem>.pdf`. The layout, which takes most of the time, is worked out once."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)
    for suffix in formats:
        with atomic(stem.with_name(f"{stem.name}.{suffix}")) as scratch:
            options = {"metadata": {"CreationDate": None}} if suffix == "pdf" else {"pil_kwargs": {"compress_level": 3}}
            figure.savefig(scratch, **options)
