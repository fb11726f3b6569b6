"""Columns of AI scores: numbers, which a logit can make infinite, or only a flag."""

from collections import Counter
from collections.abc import Collection

import numpy as np
import pyarrow.compute as pc

from doubleread.config.source import Source
from doubleread.ingest.parse.cells import MOST_QUOTED, coded
from doubleread.ingest.parse.codebook import BLANK, Codebook, codebook
from doubleread.ingest.parse.numbers import numbers, report_stand_ins
from doubleread.ingest.read.sheet import Sheet, may_hold
from doubleread.ingest.spelling import code_key

# What stands for an infinite score. No probability in double precision has a logit, or a logarithm, this far out.
INFINITE = 1000.0


def _is_a_flag(sheet: Sheet, header: str, book: Codebook) -> bool:
    column, labels = sheet.columns[header], sheet.labels.get(header, {})
    if not (book.listed or may_hold(column, b"tTyY")) or len(values := pc.unique(column)) > MOST_QUOTED:
        return False
    keys = {code_key(text) for value in values.to_pylist() for text in (value, labels.get(value, value))}
    return any(key in book.listed or (key in book.numbers and key.isalpha()) for key in keys)


def scores(
    sheet: Sheet, header: str, source: Source, missing: Collection[str] | None, counts: Counter[str]
) -> np.ndarray:
    """`missing` is None unless the config has a list for this column, which also confirms its outlying values."""
    if _is_a_flag(sheet, header, book := codebook("score", source.codes)):
        flags, _ = coded(sheet, header, book, missing or ())
        return np.where(flags == BLANK, np.nan, flags)
    values = numbers(sheet, header, source.decimal, missing or (), infinite=True)
    infinite = np.isinf(values)
    finite = np.where(infinite, np.nan, values) if infinite.any() else values
    if missing is None:
        report_stand_ins(sheet, header, finite)
    if not infinite.any():
        return values
    if np.fmax.reduce(np.abs(finite), initial=0) >= INFINITE:
        sheet.report(
            header, infinite, "not a finite number, in scores that are no logits. Correct it, or leave it blank."
        )
    counts["infinite_scores"] += int(infinite.sum())
    return np.where(infinite, np.sign(values) * INFINITE, values)
