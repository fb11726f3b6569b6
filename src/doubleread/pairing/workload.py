"""Share a day's reading among pairs, so that everyone reads and nobody reads more than they can."""

import numpy as np

from doubleread.pairing.optimal import Matcher

_SLIGHT = 1e-3  # the weight of a pair's cost against one more episode read
_NOTHING = 1e-6
_SCALINGS = 5000


def _in_whole_pairs(cost: np.ndarray, allowed: np.ndarray, lottery: np.ndarray) -> np.ndarray | None:
    """Give readers who can each read 1 one partner each, but for three who share if their number is odd.

    None if the rules leave no such way. The `lottery` says who joins a pair, so that it is not always the same reader.
    """
    pairs = Matcher(len(cost), [(j, k) for j, k in np.argwhere(np.triu(allowed)).tolist()]).match(cost, lottery)
    teams: list[tuple[int, ...]] = list(pairs)
    if spare := np.setdiff1d(range(len(cost)), pairs).tolist():
        third = spare[0]
        hosts = [(j, k) for j, k in pairs if allowed[third, j] and allowed[third, k]]
        if len(spare) > 1 or not hosts:
            return None
        host = min(hosts, key=lambda pair: cost[third, list(pair)].sum() - cost[pair])
        teams[teams.index(host)] += (third,)
    amounts = np.zeros(cost.shape)
    for team in teams:
        amounts[np.ix_(team, team)] = 1 / (len(team) - 1)
    return amounts * allowed


def _in_parts(cost: np.ndarray, allowed: np.ndarray, capacity: np.ndarray) -> np.ndarray:
    """Two linear programs: use the least used reader as fully as can be; then read the most, at the least cost."""
    from scipy.optimize import linprog  # slow to import, and most days do without

    j, k = np.nonzero(np.triu(allowed))
    readers, ones = np.arange(len(cost))[:, None], np.ones((len(cost), 1))
    used = ((readers == j) | (readers == k)) * capacity.max() / capacity[:, None]  # of each reader's day, by each pair
    limits = np.vstack([ones, 0 * ones])
    least = -linprog(np.append(0 * j, -1), np.block([[used, 0 * ones], [-used, ones]]), limits).fun
    worth = 1 - _SLIGHT * (cost[j, k] - cost[j, k].min()) / (np.ptp(cost[j, k]) or 1)
    read = linprog(-worth, np.vstack([used, -used]), np.vstack([ones, -least * (1 - 1e-9) * ones])).x * capacity.max()
    amounts = np.zeros(cost.shape)
    amounts[j, k] = amounts[k, j] = np.where(read > _NOTHING, read, 0)
    return amounts


def share_out(cost: np.ndarray, allowed: np.ndarray, capacity: np.ndarray, lottery: np.ndarray) -> np.ndarray:
    """What each pair reads: (readers, readers), as are `cost` and `allowed`. Everyone needs an allowed partner."""
    if not np.ptp(capacity) and (whole := _in_whole_pairs(cost, allowed, lottery)) is not None:
        return whole * capacity[0]
    return _in_parts(cost, allowed, capacity)


def at_random(allowed: np.ndarray, loads: np.ndarray) -> np.ndarray:
    """What each allowed pair reads if readers keep their `loads`, and partners are otherwise left to chance.

    That is the sharing of greatest entropy, (readers, readers), in which an amount is a product of one factor each.
    """
    factor = np.sqrt(loads)
    for _ in range(_SCALINGS):
        ratio = loads / (factor * (allowed @ factor))
        factor = factor * np.sqrt(ratio)
        if np.abs(ratio - 1).max() < 1e-10:
            break
    return allowed * np.outer(factor, factor)
