"""Spellings that mean the same: letter case, spaces, `1.0` for `1`, and the marks for a missing value."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

# "None" and "unknown" are not here: they are often real answers, such as no cancer or no symptoms.
MISSING_MARKS = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "\\n", ".", "-", "--", "–", "—", "?", "missing"}
)
# Databases write the zero of a column with ten decimal places as 0E-10.
_WHOLE_NUMBER = re.compile(r"(-?\d+)(?:[.,]0+|(?<=^0)E-\d+)")


def tidy(text: str, keep_zeros: bool = False) -> str:
    """`text` in one Unicode form, with single spaces, and with no zeros after a whole number."""
    text = " ".join(unicodedata.normalize("NFKC", text).split()).strip(" \ufeff\u200b")
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole and not keep_zeros else text


def code_key(text: str) -> str:
    """What two spellings of one code have in common."""
    return tidy(text).casefold().replace("_", " ").replace("−", "-")


@lru_cache(2**14)  # The search for a file's header row asks for the same cells many times.
def header_key(text: str) -> str:
    """What two spellings of one header have in common."""
    return re.sub(r"[\s_.-]", "", tidy(text).casefold())


def matches(header: str, headers: Sequence[str]) -> list[int]:
    """Where `header` stands among a file's headers. An exact match goes before those that are spelled otherwise."""
    exact = [index for index, found in enumerate(headers) if found.strip() == header]
    return exact or [index for index, found in enumerate(headers) if header_key(found) == header_key(header)]


def renamed(headers: Sequence[str], rename: Mapping[str, str]) -> list[str]:
    new_names = {header_key(old): new for old, new in rename.items()}
    return [new_names.get(header_key(header), header) for header in headers]


def as_yaml(value: str | Sequence[str]) -> str:
    """A value or a list as a config must have it, whatever it holds."""
    if not isinstance(value, str):
        return f"[{', '.join(map(as_yaml, value))}]"
    plain = re.fullmatch(r"(-(?=\d))?[\w./][\w./-]*( [\w./-]+)*", value) and value.lower() != "null"
    return value if plain else json.dumps(value, ensure_ascii=not value.isprintable())


def in_quotes(value: str) -> str:
    """A user's value as it stands in a note. Sharing takes out whatever lies between double quotes."""
    return '"' + value.replace('"', "'") + '"'
