"""Archives often name a folder or a file after the patient. This takes such words out of the paths that are shown."""

import re
import unicodedata
from collections.abc import Collection

_WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f])+")
_SHORTEST_WITHIN = 4  # a shorter name counts only as a whole word


def _plain(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def words_of(path: str) -> list[str]:
    return [_plain(word) for word in _WORD.findall(path)]


def places_of_name(patient: str, path: str) -> list[int]:
    """Which words of `path` hold a part of the `patient`'s name. A part with a digit is a pseudonym."""
    parts = [part for part in re.split(r"[\^=, ]", patient) if not any(map(str.isdigit, part))]
    names = [name for part in parts for name in words_of(part) if len(name) > 1 or not name.isascii()]
    joined = {first + second for first in names for second in names}

    def named(word: str) -> bool:
        within = [name for name in names if len(name) >= _SHORTEST_WITHIN or not name.isascii()]
        return word in names or word in joined or any(name in word for name in within)

    return [place for place, word in enumerate(words_of(path)) if named(word)]


def without_names(path: str, names: Collection[str]) -> str:
    shown = _WORD.sub(lambda word: "(name)" if _plain(word[0]) in names else word[0], path)
    return shown.encode(errors="replace").decode()
