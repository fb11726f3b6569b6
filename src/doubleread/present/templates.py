"""Pages from the templates in workflow/report/. All that is put into one is escaped."""

from datetime import datetime
from functools import cache
from typing import Any

import jinja2

from doubleread.config.locations import STUDY

TEMPLATES = STUDY / "workflow" / "report"


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # a page is rendered too few times to repay that
    )


def section_id(cohort: str) -> str:
    """The id of a cohort's section of the report, which its brief links to. Other signs go by their numbers."""
    return "cohort-" + "".join(sign if sign.isascii() and sign.isalnum() else f"-{ord(sign):x}" for sign in cohort)


def render(template: str, **content: Any) -> str:
    """A page, with the time of its making in the header."""
    return _environment().get_template(template).render(content, written=datetime.now().astimezone())
