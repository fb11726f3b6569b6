"""The one layout that the columns' roles make, with an outcome and scores that only their values show."""

import re
from collections.abc import Sequence

import numpy as np

from doubleread.config.vocabulary import Arbitration
from doubleread.ingest.assemble.programme import misfit
from doubleread.ingest.parse.cells import MOST_QUOTED
from doubleread.ingest.parse.codebook import BLANK
from doubleread.ingest.roles import PER_EPISODE, PER_READ
from doubleread.ingest.spelling import code_key
from doubleread.ingest.starter.columns import Column, share_repeated
from doubleread.ingest.starter.files import Files, Table
from doubleread.ingest.starter.names import Roles, likeliest

_NO_SCORE = re.compile(
    r"dens|volum|dose|thick|force|press|bmi|weight|height|size|percent|area|\b(age|pd|vbd|mm|lat|lon)\b"
)
_STANDARD_ERRORS = 4


def _go_together(some: np.ndarray | None, others: np.ndarray) -> bool:
    """Whether the `others` are far more common among `some` rows than among the rest, and not by chance."""
    if some is None or some.all() or not some.any():
        return False
    among, rest, overall = others[some].mean(), others[~some].mean(), others.mean()
    error = np.sqrt(overall * (1 - overall) * (1 / some.sum() + 1 / (~some).sum()))
    return bool(among > min(3 * rest, rest + 0.2) and among - rest > _STANDARD_ERRORS * error)


def _settle_reads(table: Table) -> None:
    """Keep the roles of one layout only: a column per reader, a row per read, or a row per episode."""
    roles = table.roles
    if "reads" in roles:
        dropped: Sequence[str] = (*PER_EPISODE, *PER_READ, "final_recall", "arbitrated")
    elif table.key and any(column.share_varying(table.key) > 0.5 for column in likeliest(roles, "reader", "position")):
        dropped = PER_EPISODE
    else:
        dropped = PER_READ
        if "recall" in roles and "recall_1" in roles:
            roles.setdefault("final_recall", []).extend(roles["recall"])
        elif "recall" in roles and roles["recall"][0].filled.mean() > 0.9:
            roles["recall_1"] = roles["recall"]
        if "reader" in roles and "recall_1" in roles and "recall_2" not in roles:
            roles.setdefault("reader_1", roles["reader"])
        # A last decision that most episodes lack is the arbiter's.
        if "recall_2" in roles and "final_recall" in roles and roles["final_recall"][0].filled.mean() < 0.5:
            roles.setdefault("recall_3", []).extend(roles.pop("final_recall"))
    table.roles = {role: found for role, found in roles.items() if role not in dropped}


def _flagged(roles: Roles) -> np.ndarray | None:
    """The rows in which a reader, or most of a study's readers, did not say the usual thing."""
    reads = likeliest(roles, "recall_1", "recall_2", "recall") + roles.get("reads", [])
    unusual = [column.unusual & column.filled for column in reads if not column.continuous]
    return np.mean(unusual, axis=0) >= 0.5 if unusual else None


def _outcomes(columns: Sequence[Column], flagged: np.ndarray | None) -> list[Column]:
    """Columns whose unusual values go with recalls, though some were missed. The one with most kinds goes first."""
    if flagged is None:
        return []
    coded = [column for column in columns if len(column) <= MOST_QUOTED and (column.unusual & ~flagged).any()]
    fitting = [column for column in coded if _go_together(column.unusual, flagged)]
    return sorted(fitting, key=lambda column: len(column) + (not column.filled.all()), reverse=True)


def _is_score(column: Column, suspicious: np.ndarray | None) -> bool:
    """Fractions are, and so is any measure whose top tenth goes with the `suspicious` rows."""
    if len(column) <= 5 or column.numbers is None or _NO_SCORE.search(column.words):
        return False
    values = column.per_row(column.numbers)
    if not np.isfinite(values).any():
        return False
    lowest, top_tenth, highest = np.quantile(values[np.isfinite(values)], [0.02, 0.9, 0.98])
    fractions = column.continuous and lowest >= 0 and highest <= 1
    return fractions or (column.filled.mean() > 0.5 and _go_together(suspicious, values >= top_tenth))


def arbitration_shown(roles: Roles) -> Arbitration | None:
    """The rule that the records show, if it is not the usual one. The reads' rarer code is taken for the recall."""
    columns = {role: roles[role][0] for role in ("recall_1", "recall_2", "recall_3", "final_recall") if role in roles}
    if not {"recall_1", "recall_2"} <= columns.keys() or any(len(column) > 3 for column in columns.values()):
        return None
    decisions: dict[str, np.ndarray] = {}
    first = columns["recall_1"]
    usual = code_key(first.values[int(first.sizes.argmax())].as_py())
    for role, column in columns.items():
        keys = [code_key(value) for value in column.values.to_pylist()]
        clear = keys.index(usual) if column.keys <= first.keys and usual in keys else column.sizes.argmax()
        decisions[role] = column.per_row(np.arange(len(column)) != clear, BLANK)
    # A third code, such as a technical recall, is left out.
    reads = (first, columns["recall_2"])
    kept = np.all([read.per_row(read.sizes >= min(sorted(read.sizes)[-2:]), False) for read in reads], axis=0)
    found = misfit(decisions, "disagreements", kept)
    return found.suggests if found else None


def settle_roles(files: Files) -> Roles:
    """The candidates for each role in the main table, the likeliest first."""
    main = files.main
    _settle_reads(main)
    roles, flagged = main.roles, _flagged(main.roles)
    if files.registry:
        roles.pop("outcome", None)
    elif "outcome" not in roles and (outcomes := _outcomes(main.unused(), flagged)):
        roles["outcome"], outcomes[0].inferred = outcomes, True
    suspicious = flagged if files.diagnosed is None else files.diagnosed
    if "outcome" in roles and (suspicious is None or roles["outcome"][0].unusual.mean() < 0.3):
        suspicious = roles["outcome"][0].unusual
    scores = [column for column in main.unused() if _is_score(column, suspicious)]
    for column in scores:
        column.inferred = True
    roles["score"] = [column for column in roles.get("score", []) + scores if column not in main.image_scores]

    # With no second row to an episode, a side only says where a finding was.
    if not main.key or share_repeated(main.key + likeliest(roles, "position", "reader")[:1]) == 0:
        roles.pop("side", None)
    # A score that differs between the reads of a breast is the readers' own.
    if main.key and likeliest(roles, *PER_READ):
        breast = main.key + likeliest(roles, "side", "attempt")
        roles["score"] = [column for column in roles["score"] if not column.share_varying(breast)]
    for role in ("device", "site"):
        several = [column for column in roles.get(role, []) if len(column) > 1]
        roles[role] = [column for column in several if not main.key or not column.share_varying(main.key)]
    return {role: found for role, found in roles.items() if found}
