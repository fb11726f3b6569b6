"""Users' names as labels. A label is only ever shown: rows are found by the full name."""

from collections import Counter
from collections.abc import Iterable
from os.path import commonprefix


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def short(names: Iterable[str], width: int = 32) -> list[str]:
    """Labels of at most `width` characters for different things, no two of them alike.

    Names that start alike keep the part where they first differ. Any that still look alike are numbered.
    """
    texts = [" ".join(name.split()) for name in names]
    labels = [_cut(text, width) for text in texts]
    for label in [label for label, count in Counter(labels).items() if count > 1 and label.endswith("…")]:
        alike = {i: text for i, text in enumerate(texts) if _cut(text, width) == label}
        head, tail = width // 3, width - width // 3 - 1
        shared = len(commonprefix(list(alike.values())))  # noqa: RUF071 (these are no paths)
        start = min(shared - tail // 3, max(map(len, alike.values())) - tail)
        for i, text in alike.items():
            labels[i] = f"{text[:head]}…{_cut(text[start:], tail)}"
    while repeated := {label for label, count in Counter(labels).items() if count > 1}:
        for i in [i for i, label in enumerate(labels) if label in repeated]:
            number = f" #{i + 1}"
            labels[i] = (_cut(labels[i], width - len(number)) + number).strip()
    return labels
