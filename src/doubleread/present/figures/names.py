"""Users' names as labels. A label is only ever shown: rows are found by the full name."""

from collections.abc import Iterable
from itertools import chain
from os.path import commonprefix


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def _alike(labels: list[str]) -> list[list[int]]:
    """The positions of each label that occurs more than once."""
    places: dict[str, list[int]] = {}
    for i, label in enumerate(labels):
        places.setdefault(label, []).append(i)
    return [group for group in places.values() if len(group) > 1]


def short(names: Iterable[str], width: int = 32) -> list[str]:
    """Labels of at most `width` characters. Names that start alike keep the part that differs, or else are numbered."""
    texts = [" ".join(name.split()) for name in names]
    labels, head, tail = [_cut(text, width) for text in texts], width // 3, width - width // 3 - 1
    for _ in range(3):  # names may differ in several places
        for group in _alike(labels):
            shared = len(commonprefix([texts[i] for i in group]))  # noqa: RUF071 (these are no paths)
            for i in (i for i in group if len(texts[i]) > width):
                start = min(shared - tail // 3, len(texts[i]) - tail)
                labels[i] = f"{texts[i][:head]}…{_cut(texts[i][max(start, head) :], tail)}"
    while groups := _alike(labels):
        for i in chain(*groups):
            labels[i] = f"{_cut(labels[i], width - len(str(i + 1)) - 2)} #{i + 1}".strip()
    return labels
