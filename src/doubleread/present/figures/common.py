"""Pieces that several of a cohort's figures share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from doubleread.present.figures.style import GREY, short


def limits(rows: pd.DataFrame, column: str = "difference", factor: float = 100) -> np.ndarray:
    """The lengths of error bars, (2, rows), around `value` or `difference`."""
    low, high = ("low", "high") if column == "value" else (f"{column}_low", f"{column}_high")
    return factor * np.array([rows[column] - rows[low], rows[high] - rows[column]], dtype=float).clip(0)


def forest(axes: Axes, rows: pd.DataFrame, y: Any, factor: float = 100, **style: Any) -> None:
    """Differences with their intervals, one to a line."""
    options: dict[str, Any] = {"linestyle": "", "marker": "o", "markersize": 3.2, "elinewidth": 0.9} | style
    axes.errorbar(factor * rows["difference"], y, xerr=limits(rows, factor=factor), **options)


def name_lines(axes: Axes, names: Sequence[str], width: int = 32) -> None:
    """One line for each name, the first on top."""
    axes.set_yticks(range(len(names)), [short(name, width) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def zero_line(axes: Axes, margin: float | None = None) -> None:
    """No difference, and the largest acceptable loss."""
    axes.axvline(0, color="black", linewidth=0.6, zorder=1)
    axes.grid(axis="y")
    if margin is not None:
        axes.axvline(-100 * margin, color=GREY, linewidth=0.8, linestyle=":", zorder=1, label="Margin")


def legend_above(figure: Figure, axes: Axes, columns: int = 5, title: str | None = None) -> None:
    handles, names = axes.get_legend_handles_labels()
    unique = dict(zip(names, handles, strict=True))
    figure.legend(
        unique.values(), unique.keys(), loc="outside upper center", ncols=columns, title=title, columnspacing=1.4
    )


def grid_shape(count: int, most_columns: int = 4) -> tuple[int, int]:
    columns = min(count, most_columns)
    return -(-count // columns), columns


def hide_rest(axes: np.ndarray, used: int) -> None:
    for each in axes.ravel()[used:]:
        each.remove()
