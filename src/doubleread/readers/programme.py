"""Facts about how a programme reads that bear on pairing advice."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import rustworkx

from doubleread.cohort import NO_READ, Cohort
from doubleread.readers.description import Classes
from doubleread.readers.patterns import Reads
from doubleread.stats.intervals import effective_size, wilson

_BALANCED = (1 / 3, 2 / 3)


def main_sites(cohort: Cohort, reads: Reads) -> dict[str, str]:
    """The site where each reader read most."""
    if "site" not in cohort.episodes:
        return {}
    site = cohort.episodes["site"].cat
    cell = reads.reader.astype(np.int64) * len(site.categories) + site.codes.to_numpy()[reads.episode]
    counts = np.bincount(cell, minlength=len(reads.names) * len(site.categories)).reshape(len(reads.names), -1)
    return dict(zip(reads.names, site.categories[counts.argmax(axis=1)], strict=True))


def final_recalls(cohort: Cohort) -> list[list[list[float]]] | None:
    """For each class and number of flags: the episodes recalled in the end, and all episodes, at their effective size.

    None where the decisions are not recorded, or where a class had no single or no double flag.
    """
    if not cohort.double_read:
        return None
    episodes = cohort.episodes
    first, second, final = (episodes[column].to_numpy() for column in ("recall_1", "recall_2", "final_recall"))
    decided, weight = np.minimum(np.minimum(first, second), final) != NO_READ, episodes["weight"].to_numpy()
    cell, weight = (3 * ~episodes["cancer"].to_numpy() + first + second)[decided], weight[decided]
    recalled, total, square = (np.bincount(cell, each, 6) for each in (weight * final[decided], weight, weight**2))
    if not total.reshape(2, 3)[:, 1:].all():
        return None
    factor = total / np.maximum(square, 1e-300)
    return np.column_stack([recalled * factor, total * factor]).reshape(2, 3, 2).tolist()


def _lopsided(episodes: pd.DataFrame) -> Iterator[str]:
    disagreed = episodes["recall_1"] + episodes["recall_2"] == 1
    weight = episodes["weight"][disagreed].to_numpy()
    if len(weight):
        share = np.average(episodes["recall_2"][disagreed], weights=weight)
        low, high = wilson(share, effective_size(weight), 0.95)
        if high < _BALANCED[0] or low > _BALANCED[1]:
            yield (
                f"In {share:.0%} of disagreements it is the second reader who recalls, so the second reader seems to "
                "see the first read. The model takes reads as independent: it credits a reader with flags that they "
                "copied and understates how much readers differ, so ranks and gains may not carry over to new pairs. "
                "Confirm the advice on blind reads before acting on it."
            )


def cautions(cohort: Cohort, classes: Classes) -> list[str]:
    """Signs that an assumption of the model may not hold in this cohort."""
    found = list(_lopsided(cohort.episodes[["recall_1", "recall_2", "weight"]])) if cohort.double_read else []
    graph: rustworkx.PyGraph = rustworkx.PyGraph()
    graph.add_nodes_from(range(classes[0].n_readers))
    graph.add_edges_from_no_data([(j, k) for patterns in classes for j, k in patterns.by_pair().readers.tolist()])
    if (groups := rustworkx.number_connected_components(graph)) > 1:
        found.append(
            f"The readers form {groups} groups that never read together. Comparing readers across groups assumes that "
            "their cases are equally hard; if sites differ, pair within them (`doubleread pair --same-site`)."
        )
    if not cohort.info.follow_up:
        found.append("With no follow-up, every TPR is relative to the cancers that the programme itself found.")
    return found
