"""Facts about how a programme reads that bear on pairing advice."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import rustworkx
from scipy.special import fdtrc

from doubleread.cohort import NO_READ, Cohort
from doubleread.readers.model import Posterior
from doubleread.readers.patterns import Reads
from doubleread.stats.intervals import effective_size, kish, wilson

_BALANCED = (1 / 3, 2 / 3)
_SITE_BOUND = 0.1  # the share of reads that would have to move to give every reader the same mix of sites
_ENRICHED = 0.03


def _reads_by_site(cohort: Cohort, reads: Reads) -> pd.DataFrame:
    site = cohort.episodes["site"].cat
    cell = reads.reader.astype(np.int64) * len(site.categories) + site.codes.to_numpy()[reads.episode]
    counts = np.bincount(cell, minlength=len(reads.names) * len(site.categories)).reshape(len(reads.names), -1)
    return pd.DataFrame(counts, reads.names, site.categories)


def main_sites(cohort: Cohort, reads: Reads) -> dict[str, str]:
    """The site where each reader read most."""
    return _reads_by_site(cohort, reads).idxmax(axis="columns").to_dict() if "site" in cohort.episodes else {}


def _circles(reads: Reads) -> np.ndarray:
    """For each reader, the number of the group that shared cases link them to."""
    graph: rustworkx.PyGraph = rustworkx.PyGraph()
    graph.add_nodes_from(reads.names)
    for patterns in reads.patterns:
        graph.add_edges_from_no_data([(j, k) for j, k in patterns.tallies["either"].readers.tolist()])
    circle = np.empty(len(reads.names), dtype=int)
    for number, members in enumerate(sorted(rustworkx.connected_components(graph), key=min)):
        circle[list(members)] = number
    return circle


def _groups_differ(values: np.ndarray, group: np.ndarray) -> bool:
    """A one-way analysis of variance: do the groups clearly account for over a quarter of the variance?"""
    n, k = len(values), group.max() + 1
    if not 1 < k < n:
        return False
    means = (np.bincount(group, values) / np.bincount(group))[group]
    between, within = ((means - values.mean()) ** 2).sum() / (k - 1), ((values - means) ** 2).sum() / (n - k)
    return bool(between > within * (1 + n / k / 3) and fdtrc(k - 1, n - k, between / max(within, 1e-300)) < 0.01)


def pools(cohort: Cohort, reads: Reads, posterior: Posterior) -> dict[str, str]:
    """Each reader's pool, where readers cannot be compared across pools; empty where all can be.

    The model would take a site's harder cases for its readers' habits, and promise a gain from sorting them. So
    readers who keep to their own sites are pooled by site. With no sites given, so are groups that never read
    together, if they differ by more than their members do.
    """
    if "site" in cohort.episodes:
        counts = _reads_by_site(cohort, reads).to_numpy()
        evenly = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        if np.abs(counts - evenly).sum() / 2 > _SITE_BOUND * counts.sum():
            return main_sites(cohort, reads)
    circle = _circles(reads)
    differ = _groups_differ(posterior.effects[:, 1].mean(axis=0), circle)
    return {name: f"group {number + 1}" for name, number in zip(reads.names, circle, strict=True)} if differ else {}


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
    size = kish(total, square)
    return np.column_stack([recalled * (size / np.maximum(total, 1e-300)), size]).reshape(2, 3, 2).tolist()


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


def cautions(cohort: Cohort, reads: Reads, prevalence: float, pooled: bool) -> list[str]:
    """Signs that an assumption of the model may not hold in this cohort."""
    found = list(_lopsided(cohort.episodes[["recall_1", "recall_2", "weight"]])) if cohort.double_read else []
    if pooled:
        found.append(
            "Readers keep to their own sites or groups, so a difference between those may lie in their cases. Pair "
            "within them (`doubleread pair --same-site`): a gain from pairing across them is not established."
        )
    elif groups := _circles(reads).max():
        found.append(
            f"The readers form {groups + 1} groups that never read together. Their recall rates differ no more than "
            "readers' do, so their cases are taken to be equally hard."
        )
    if prevalence > _ENRICHED:
        found.append(
            f"With {1000 * prevalence:.0f} cancers per 1,000 this is no screening population: numbers per 100,000 "
            "will not carry over to a programme. Give sampling weights if it was enriched."
        )
    if not cohort.info.follow_up:
        found.append("With no follow-up, every TPR is relative to the cancers that the programme itself found.")
    return found
