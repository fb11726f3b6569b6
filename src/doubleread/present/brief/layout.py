"""What any brief is made of, whether it is a unit's, a service's or that of a pathway that is live."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from doubleread.facts import Fact
from doubleread.present.blocks import Table, render
from doubleread.present.brief.year import Year
from doubleread.words import say

_LEFT, _RIGHT, _TOP, _BOTTOM = 34, 352, 22, 178  # the edges of the picture's plot


@dataclass(frozen=True)
class Statement:
    """One sentence under a `label`, with any `detail` in smaller type. It may be a `warning`, and give a `command`."""

    label: str
    headline: Fact
    detail: list[Fact] = field(default_factory=list)
    warning: bool = False
    command: str = ""


@dataclass(frozen=True)
class LadderPicture:
    """Shapes for the template to draw. It is 360 units wide, which a phone shows whole.

    A tick is its place and its label, and a limit is its height.
    """

    title: Fact
    caption: Fact
    finding: Fact
    expected: str
    worst: str
    limit: float
    limit_on_expected: float
    across: list[tuple[float, str]]
    up: list[tuple[float, str]]
    mark: str
    marked: tuple[float, float] | None


def _ticks(low: float, high: float) -> np.ndarray:
    """At most six round numbers from `low` to `high`."""
    steps = np.outer(10.0 ** np.arange(-3, 7), [1, 2, 5]).ravel()
    step = steps[np.searchsorted(steps, (high - low) / 5)]
    return step * np.arange(np.ceil(low / step), np.floor(high / step) + 1) + 0.0


def ladder_picture(steps: pd.DataFrame, year: Year, mark: str, is_ladder: bool) -> LadderPicture:
    """From one ladder's `steps`, scaled to the `year` of an option. That gets any `mark`, and may be no ladder."""
    marked = (-year.share("human_reads"), -year.expected("cancers_found")) if mark else None
    scale, saved = year.episodes / steps["episodes"].iloc[0], steps["reads_saved"].to_numpy()
    lost, worst, margin, acceptable = (
        scale * steps[["cancers_lost", "cancers_lost_high", "margin", "acceptable"]].to_numpy().T
    )
    points = np.array([(0, 0), (saved[-1], 1.5 * max(margin[0], worst[0])), marked or (0, 0)])
    (left, bottom), (right, top) = points.min(axis=0), points.max(axis=0) * [1.03, 1]

    def across(share: np.ndarray | float) -> np.ndarray:
        return np.round(np.interp(share, (left, right), (_LEFT, _RIGHT)), 1)

    def up(cancers: np.ndarray | float) -> np.ndarray:
        return np.round(np.interp(cancers, (bottom, top), (_BOTTOM, _TOP)), 1)

    def path(cancers: np.ndarray) -> str:
        """It ends where it leaves the picture, or at the first step whose counts are withheld."""
        cancers = cancers[~np.isnan(cancers)]
        shown = min(np.searchsorted(cancers, top) + 1, len(cancers))
        shares = np.minimum(saved[:shown], np.interp(top, cancers, saved[: len(cancers)]))
        return "M" + "L".join(f"{x} {y}" for x, y in zip(across(shares), up(cancers[:shown]), strict=True))

    return LadderPicture(
        title=Fact("brief_picture_title", per=year.per),
        caption=Fact("brief_picture_caption", mark=mark, is_ladder=is_ladder, withheld=bool(np.isnan(lost).any())),
        finding=Fact("brief_picture_finding", mark=mark, marked=marked, per=year.per),
        expected=path(lost),
        worst=path(worst),
        limit=float(up(margin[0])),
        limit_on_expected=float(up(acceptable[0])),
        across=[(float(across(tick)), f"{tick:.0%}".replace("-", "−")) for tick in _ticks(left, right)],
        up=[(float(up(tick)), f"{tick:g}".replace("-", "−")) for tick in _ticks(bottom, top)],
        mark=mark,
        marked=(float(across(marked[0])), float(up(marked[1]))) if marked else None,
    )


@dataclass(frozen=True)
class Brief:
    """The `leading` statements come before the picture and the tables, and the `further` ones after them.

    `sections` are lists of points by their headings. `evidence` is the address of what the brief rests on.
    """

    title: str
    about: Fact
    synthetic: bool
    leading: list[Statement]
    tables: list[Table]
    sections: dict[str, list[Fact]]
    evidence: str
    picture: LadderPicture | None = None
    further: list[Statement] = field(default_factory=list)

    def as_html(self) -> str:
        return render("brief.html.j2", brief=self, say=say)
