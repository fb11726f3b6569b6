"""Guesses at the role of each column from its header. Only the starter config uses them, for a person to check."""

import re
from collections.abc import Mapping

from doubleread.config.source import Columns
from doubleread.ingest.parse.cells import MOST_QUOTED
from doubleread.ingest.spelling import header_key

_DECISION = r"(recall|decision|opinion|result|read|assessment|bi ?rads|vote)"
_READER = r"(reader|radiologist|rad|r)"
_FIRST, _SECOND, _THIRD = "(1|first|1 st)", "(2|second|2 nd)", "(3|third|3 rd)"
# A header takes the first role for which it has all the words.
_WORDS: tuple[tuple[str, tuple[str, ...]], ...] = (
    ("date", ("(date|datetime|screened)",)),
    ("weight", ("(sampling weights?|sample weights?|^weights$|ipw)",)),
    ("score_version", ("^(version|.*(ai|score|model|algorithm|software|sw|cad|vendor) (version|ver|release))$",)),
    ("score", ("(score|prediction|probability)",)),
    ("attempt", ("attempt",)),
    ("position", ("(position|(read|reader|reading) (number|no|order|role|sequence))",)),
    ("final_recall", ("(final|consensus|programme|program)", _DECISION)),
    ("recall_3", (f"({_THIRD}|arbiter|arbitration|arbitrator|arb)", _DECISION)),
    ("arbitrated", ("(arbitrated|(to|had) (arbitration|consensus))",)),
    ("recall_1", (_FIRST, _DECISION)),
    ("recall_2", (_SECOND, _DECISION)),
    ("reader_1", (_FIRST, _READER)),
    ("reader_2", (_SECOND, _READER)),
    ("outcome", ("(outcome|cancer status|^cancer$|truth|y true|gold standard|diagnosis)",)),
    ("recall", ("(recall|recalled|decision|opinion)",)),
    ("reader", ("^(reader|radiologist)( (id|code|initials))?$",)),
    ("client", ("(client|patient|woman|person|participant|subject|nhs|mrn)",)),
    ("episode", ("^(episode|exam|examination|accession|case|screen|screening|study)( (id|no|number|key))?$",)),
    ("side", ("(side|laterality)",)),
    ("age", ("^age( at .*| years)?$",)),
    ("device", ("(device|manufacturer|vendor|machine|scanner)",)),
    ("site", ("(site|centre|center|clinic|unit)",)),
)
_CODED = ("outcome", "recall", "recall_1", "recall_2", "recall_3", "final_recall", "arbitrated", "position", "side")
_NOT_THE_SCREEN = re.compile(r"\b(birth|dob|death|diagnosis|biopsy)\b")


def _words(header: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", header)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def _role(header: str, distinct_values: int) -> str | None:
    # A column called "weight" may hold the client's, which must never pass for a sampling weight.
    ours = {header_key(role): role for role in Columns.model_fields if role != "weight"}
    if header_key(header) in ours:
        return ours[header_key(header)]
    words = _words(header)
    for role, needed in _WORDS:
        fits = all(re.search(rf"\b{word}\b", words) for word in needed)
        if fits and (role not in _CODED or distinct_values <= MOST_QUOTED):
            return None if role == "date" and _NOT_THE_SCREEN.search(words) else role
    return None


def guess_roles(distinct_values: Mapping[str, int]) -> dict[str, list[str]]:
    """The candidates for each role, in one layout, from the number of distinct values under each header."""
    found: dict[str, list[str]] = {}
    for header, count in distinct_values.items():
        if role := _role(header, count):
            found.setdefault(role, []).append(header)
    per_read = "recall" in found and "recall_1" not in found and ("reader" in found or "position" in found)
    other_layout = ("reader_1", "reader_2", "recall_2", "recall_3") if per_read else ("reader", "recall", "position")
    return {role: found[role] for role in Columns.model_fields if role in found and role not in other_layout}
