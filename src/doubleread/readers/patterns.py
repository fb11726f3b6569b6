"""The distinct patterns of readers and decisions in a cohort, with how often each occurs."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import rustworkx

from doubleread.cohort import Cohort
from doubleread.stats.counting import distinct_rows


@dataclass(frozen=True)
class Block:
    """Patterns with the same number of reads. `readers` and `recalls` are (patterns, reads), in reader order.

    For each pattern, `cases` counts its episodes, `count` sums their weights and `square` their squared weights.
    """

    readers: np.ndarray
    recalls: np.ndarray
    cases: np.ndarray
    count: np.ndarray
    square: np.ndarray


@dataclass(frozen=True)
class Tally:
    """How often an event befell each pair of `readers`, (pairs, 2). A reader alone stands in both places.

    For each pair, `cases` counts their episodes, `count` sums the weights, and `events` those with the event.
    """

    readers: np.ndarray
    cases: np.ndarray
    count: np.ndarray
    events: np.ndarray

    @property
    def share(self) -> np.ndarray:
        """Equations 9 and 10: the observed rates."""
        return self.events / self.count


@dataclass(frozen=True)
class Patterns:
    """The reads of one class of case: the cancers, or the rest."""

    n_readers: int
    blocks: tuple[Block, ...]

    def by_reader(self, field: str = "count") -> tuple[np.ndarray, np.ndarray]:
        """Each reader's recalls and reads, (readers,) each: A and K of equation 4, as sums of a `Block` field."""
        recalls, reads = np.zeros((2, self.n_readers))
        for block in self.blocks:
            amount = np.broadcast_to(getattr(block, field)[:, None], block.readers.shape)
            recalls += np.bincount(block.readers.ravel(), (amount * block.recalls).ravel(), self.n_readers)
            reads += np.bincount(block.readers.ravel(), amount.ravel(), self.n_readers)
        return recalls, reads

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        """Each reader's `rate` of flags; for every two readers of a case, a flag by `either`, and `disagreement`."""
        rows = [np.empty((6, 0))]
        for block in self.blocks:
            for j, k in combinations(range(block.readers.shape[1]), 2):
                one, other = block.recalls[:, j], block.recalls[:, k]
                totals = [block.cases, block.count, block.count * (one != other), block.count * (one | other)]
                rows.append(np.array([block.readers[:, j], block.readers[:, k], *totals]))
        stacked = np.concatenate(rows, axis=1)
        readers = stacked[:2].astype(np.int64)
        pair, example = distinct_rows(readers)
        cases, count, disagreed, either = (np.bincount(pair, total, len(example)) for total in stacked[2:])
        recalls, reads = self.by_reader()
        seen = np.flatnonzero(reads)
        return {
            "rate": Tally(np.column_stack([seen, seen]), self.by_reader("cases")[1][seen], reads[seen], recalls[seen]),
            "either": Tally(readers.T[example], cases, count, either),
            "disagreement": Tally(readers.T[example], cases, count, disagreed),
        }


Classes = tuple[Patterns, Patterns]


@dataclass(frozen=True)
class Reads:
    """A cohort's reads as arrays, sorted by episode. `cancer` and `weight` are per episode, the others per read."""

    names: tuple[str, ...]
    episode: np.ndarray
    reader: np.ndarray
    recall: np.ndarray
    cancer: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, cohort: Cohort) -> "Reads":
        readers = cohort.reads["reader"].cat
        codes = readers.codes.to_numpy()
        names = sorted(readers.categories[np.bincount(codes, minlength=len(readers.categories)) > 0])
        return cls(
            tuple(names),
            cohort.reads["episode"].to_numpy(),
            readers.set_categories(names).cat.codes.to_numpy().astype(np.int32),
            cohort.reads["recall"].to_numpy(),
            cohort.episodes["cancer"].to_numpy(),
            cohort.episodes["weight"].to_numpy(),
        )

    def where(self, keep: np.ndarray) -> "Reads":
        """The reads marked in `keep`, with the same numbering of readers and episodes."""
        if keep.all():
            return self
        return Reads(self.names, self.episode[keep], self.reader[keep], self.recall[keep], self.cancer, self.weight)

    @property
    def was_read(self) -> np.ndarray:
        """Whether each episode has any of these reads."""
        return np.bincount(self.episode, minlength=len(self.cancer)) > 0

    def by_case(self) -> list[np.ndarray]:
        """For each number of reads that a case has, the positions of those cases' reads, (cases, reads)."""
        sizes = np.bincount(self.episode)
        starts = np.cumsum(sizes) - sizes
        return [starts[sizes == size, None] + np.arange(size) for size in np.flatnonzero(np.bincount(sizes)) if size]

    @cached_property
    def circles(self) -> np.ndarray:
        """For each reader, the number of the group that shared cases link them to."""
        graph: rustworkx.PyGraph = rustworkx.PyGraph()
        graph.add_nodes_from(self.names)
        for patterns in self.patterns:
            graph.add_edges_from_no_data(list(zip(*patterns.tallies["either"].readers.T.tolist(), strict=True)))
        circle = np.empty(len(self.names), dtype=int)
        for number, members in enumerate(sorted(rustworkx.connected_components(graph), key=min)):
            circle[list(members)] = number
        return circle

    @cached_property
    def patterns(self) -> Classes:
        """The patterns of the cancers and of the non-cancers."""
        blocks: tuple[list[Block], list[Block]] = ([], [])
        for positions in self.by_case():
            codes = (2 * self.reader + self.recall)[positions]
            codes.sort(axis=1)
            episodes = self.episode[positions[:, 0]]
            cancer, weight = self.cancer[episodes], self.weight[episodes]
            pattern, example = distinct_rows([cancer, *codes.T])
            totals = [np.bincount(pattern, amount) for amount in (None, weight, weight**2)]
            for found, chosen in zip(blocks, (cancer[example], ~cancer[example]), strict=True):
                if chosen.any():
                    distinct = codes[example[chosen]]
                    found.append(Block(distinct // 2, distinct % 2 == 1, *(total[chosen] for total in totals)))
        return Patterns(len(self.names), tuple(blocks[0])), Patterns(len(self.names), tuple(blocks[1]))
