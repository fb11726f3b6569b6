"""What any brief is made of, whether it is a unit's, a service's or that of a pathway that is live."""

from dataclasses import dataclass, field

from doubleread.facts import Fact
from doubleread.present.brief.picture import LadderPicture
from doubleread.present.templates import render
from doubleread.words import say


@dataclass(frozen=True)
class Statement:
    """One sentence under a `label`, with any `detail` in smaller type. It may be a `warning`, and give a `command`."""

    label: str
    headline: Fact
    detail: list[Fact] = field(default_factory=list)
    warning: bool = False
    command: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""


@dataclass(frozen=True)
class Brief:
    """The `leading` statements come before the picture and the tables, and the `further` ones after them.

    `sections` are lists of points by their headings. `evidence` is the address of what the brief rests on.
    """

    title: str
    about: Fact
    synthetic: bool
    leading: list[Statement]
    picture: LadderPicture | None
    tables: list[Table]
    further: list[Statement]
    sections: dict[str, list[Fact]]
    evidence: str

    def as_html(self) -> str:
        return render("brief.html.j2", brief=self, say=say)
