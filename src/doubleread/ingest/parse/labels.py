"""Value labels as people leave them: on one of several like columns, or the same on two codes."""

from collections import Counter
from collections.abc import Mapping, Sequence

import pyarrow.compute as pc

from doubleread.ingest.parse.codebook import Codebook
from doubleread.ingest.read.sheet import Sheet
from doubleread.ingest.spelling import code_key


def share_labels(sheet: Sheet, headers: Sequence[str], book: Codebook | None = None) -> None:
    """Give columns of one kind each other's labels, unless those contradict each other.

    A coded column may be coded in its own way. It gets them only if they fit all its values, and its `book` does not.
    """
    own = [sheet.labels.get(header, {}) for header in headers]
    shared = {value: label for labels in own for value, label in labels.items()}
    if not shared or any(shared[value] != label for labels in own for value, label in labels.items()):
        return
    for header in headers:
        values = set(pc.unique(sheet.columns[header]).to_pylist()) - {""}
        if not book or (values <= shared.keys() and set(map(code_key, values)) - book.numbers.keys()):
            sheet.labels[header] = shared


def shared_labels(labels: Mapping[str, str]) -> set[str]:
    return {label for label, codes in Counter(labels.values()).items() if codes > 1}


def told_apart(labels: Mapping[str, str]) -> dict[str, str]:
    """Labels as ids. Two people can have one label, such as "Locum", so each then keeps their code too."""
    shared = shared_labels(labels)
    return {value: f"{label} ({value})" if label in shared else label for value, label in labels.items()}
