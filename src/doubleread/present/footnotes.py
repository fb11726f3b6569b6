"""What a figure or table must say about the cohorts behind it."""

from collections.abc import Collection, Iterable, Sequence
from typing import get_args

from doubleread.config.vocabulary import Bundled
from doubleread.results import labels
from doubleread.results.loaded import CohortResults

Cohorts = Sequence[CohortResults]
REBUILT = "A bundled cohort is rebuilt from the counts that passed its paper's exclusions, so those do not show."


def title(results: CohortResults) -> str:
    name = results.info.name
    return name.capitalize() if name in get_args(Bundled) else name


def synthetic_note(cohorts: Cohorts) -> str:
    """Where only some of the cohorts are synthetic, it names them."""
    names = [title(cohort) for cohort in cohorts if cohort.info.synthetic]
    if not names:
        return ""
    return f"{labels.SYNTHETIC}." if len(names) == len(cohorts) else f"{labels.SYNTHETIC}: {', '.join(names)}."


def footnotes(cohorts: Cohorts, columns: Collection[str] = ()) -> list[str]:
    """For an item that shows these `columns`. Those of a synthetic cohort that no paper pins down are made up."""
    notes = [note] if (note := synthetic_note(cohorts)) else []
    if made_up := dict.fromkeys(
        column for cohort in cohorts for column in cohort.info.illustrative if column in columns
    ):
        notes.append(f"Made up, and illustrative only: {', '.join(made_up).replace('_', ' ')}.")
    if names := ", ".join(title(cohort) for cohort in cohorts if not cohort.info.follow_up):
        notes.append(f"No follow-up in {names}: sensitivities count only the cancers that the programme found.")
    return notes


def level_text(levels: Iterable[float]) -> str:
    """The confidence level, or each of them where cohorts differ."""
    return " or ".join(f"{100 * level:g}%" for level in sorted(set(levels)))
