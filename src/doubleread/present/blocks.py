"""What the pages are made of, and their templates in workflow/report/. All that is put into one is escaped.

The report's has a macro for each `kind` of block.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import jinja2

from doubleread.config.locations import STUDY
from doubleread.facts import Fact
from doubleread.present.names import in_plain_words
from doubleread.words import say

TEMPLATES = STUDY / "workflow" / "report"
_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    optimized=False,  # a page is rendered too few times to repay that
)


@dataclass(frozen=True)
class Table:
    """In the report, a row with one cell is a heading, and the row that starts with what is `marked` is the advice."""

    title: str
    about: str
    header: list[str]
    rows: list[list[str]]
    marked: str = ""
    kind = "table"


@dataclass(frozen=True)
class Picture:
    caption: str
    alt: str
    source: str
    kind = "picture"


@dataclass(frozen=True)
class Points:
    """Sentences by their labels, which may be empty. With an `anchor`, it is the evidence for one of the answers."""

    title: str
    points: list[tuple[str, str]]
    headline: str = ""
    anchor: str = ""
    leads: bool = False
    kind = "points"


@dataclass(frozen=True)
class Step:
    """A box of the flow diagram, and what is `left_out` on the way to it."""

    title: str
    size: str
    left_out: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Flow:
    """The `trunk` leads to the cohort, and each of the `branches` on to an analysis. The last may be `split`."""

    trunk: list[Step]
    branches: list[list[Step]]
    split: list[Step]
    caption: str
    kind = "flow"


Block = Table | Picture | Points | Flow


def anchor(cohort: str, topic: str = "") -> str:
    """The id of a cohort's section of the report, or of its part on a `topic`. Other signs go by their numbers."""
    letters = (sign if sign.isascii() and sign.isalnum() else f"-{ord(sign):x}" for sign in cohort)
    return f"cohort-{''.join(letters)}" + (f"--{topic}" if topic else "")


def words(*facts: Fact) -> str:
    """Their sentences, with plain names."""
    return say([in_plain_words(fact) for fact in facts]).replace("`", "")


def render(template: str, **content: Any) -> str:
    """A page, with the time of its making in the header."""
    return _ENVIRONMENT.get_template(template).render(content, written=datetime.now().astimezone())
