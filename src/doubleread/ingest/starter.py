"""A commented first config for an extract. It guesses at columns, and never at what a code means."""

import json
import os
import re
import textwrap
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pyarrow.compute as pc

from doubleread.config.source import Codes
from doubleread.errors import InputError
from doubleread.ingest.guesses import guess_roles
from doubleread.ingest.parse.cells import MOST_QUOTED, quoted
from doubleread.ingest.parse.codebook import codebook, kind_of
from doubleread.ingest.read.formats import read_sheet
from doubleread.ingest.read.sheet import Sheet
from doubleread.ingest.spelling import MISSING_MARKS, code_key, tidy

_MOST_ROWS = 1_000_000
_MEANINGS = {
    "episode": "the id of one screening examination",
    "outcome": "the truth after follow-up",
    "reader_1": "who read first",
    "recall_1": "the first reader's decision",
    "reader_2": "who read second",
    "recall_2": "the second reader's decision",
    "recall_3": "the arbiter's decision, blank where there was none",
    "reader": "who read",
    "recall": "that reader's decision",
    "position": "first, second or third (the arbiter); none in a reader study",
    "arbitrated": "whether the episode went to arbitration",
    "final_recall": "the programme's decision, filled for every episode",
    "side": "only if each row is one breast",
    "attempt": "only if repeat attempts have rows of their own; the last counts",
    "client": "the woman's id",
    "date": "the date of screening",
    "age": "in years",
    "weight": "a sampling weight",
    "device": "thresholds are chosen per device",
    "site": "where she was screened",
    "score": "the AI's score, higher for more suspicious",
}
_ENDING = """\
    programme:
      # arbitration: disagreements   # or any_recall, if episodes that both readers recall are arbitrated too
      kept_reader: first             # random if the second reader cannot see the first read
    development: {share: 0.2}        # thresholds are chosen on this share of clients and judged on the rest
    # follow_up: none                # only if the extract has no interval cancers
    # date_order: day_first          # or month_first, if the dates could be either"""


@dataclass(frozen=True)
class Starter:
    """The config's text, and what its user must still fill in."""

    text: str
    to_do: list[str]


def _scalar(text: str) -> str:
    plain = re.fullmatch(r"[A-Za-z0-9_./][\w./-]*( [\w./-]+)*", text) and text.lower() != "null"
    return text if plain else json.dumps(text, ensure_ascii=not text.isprintable())


def _comment(text: str, indent: int) -> list[str]:
    start = " " * indent + "# "
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.wrap(printable, 116, initial_indent=start, subsequent_indent=start + "  ", break_on_hyphens=False)


def _values(sheet: Sheet, header: str) -> Counter[str]:
    """The rows of each value, under its value label if it has one. Spellings of one code count as one."""
    spelling: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for found in pc.value_counts(sheet.columns[header]).to_pylist():
        value = tidy(sheet.labels.get(header, {}).get(found["values"], found["values"]))
        counts[spelling.setdefault(code_key(value), value)] += found["counts"]
    return counts


def _listing(sheet: Sheet, header: str) -> str:
    counts = sorted(_values(sheet, header).items())
    return f"{header}: " + ", ".join(f"{quoted(value) if value else 'blank'} ({rows:,})" for value, rows in counts)


def _column_lines(guesses: dict[str, list[str]], to_do: list[str]) -> list[str]:
    other_layout = r"(reader|recall)_\d" if "recall" in guesses else "reader|recall|position"
    lines = [
        "    # Our name: the file's header. These are guesses from the headers, so check each one.",
        "    columns:",
    ]
    for role, meaning in _MEANINGS.items():
        headers = [_scalar(header) for header in guesses.get(role, [])]
        if len(headers) == 1:
            entry = f"{role}: {headers[0]}"
        elif role == "score" and headers:
            entry = f"score: {{{', '.join(f'{header}: {header}' for header in headers)}}}"
        elif re.fullmatch(other_layout, role):
            continue
        else:
            entry = f"# {role}:"
            meaning += f"; perhaps {' or '.join(headers)}" if headers else ""
            if headers or role == "outcome" or (role in ("recall_1", "recall_2") and "score" not in guesses):
                to_do.append(f"Name the column for `{role}`: {meaning}.")
        lines.append(f"      {entry:<32} # {meaning}")
    return lines


def _code_lines(sheet: Sheet, coded: dict[str, str], to_do: list[str]) -> list[str]:
    """For each kind of code, the values in the file and, unless they speak for themselves, lists to fill in."""
    kinds: dict[str, list[str]] = {}
    for role, header in coded.items():
        kind = kind_of(role) or ""
        as_reads = {code_key(value) for header in kinds.get("recall", []) for value in _values(sheet, header)}
        if kind in ("recall_3", "final_recall") and set(map(code_key, _values(sheet, header))) <= as_reads | {""}:
            kind = "recall"
        kinds.setdefault(kind, []).append(header)
    lines: list[str] = []
    unclear: list[str] = []
    for kind, headers in kinds.items():
        book = codebook(kind, Codes())
        lines += [line for header in headers for line in _comment(_listing(sheet, header), 6)]
        keys = {code_key(value) for header in headers for value in _values(sheet, header)} - MISSING_MARKS
        if not keys <= book.numbers.keys() or (kind in ("recall_3", "final_recall") and "recall" in unclear):
            unclear.append(kind)
            lines += [f"      {kind}:", *(f"        {meaning}: []" for meaning in book.meanings)]
            to_do.append(f"Under codes.{kind}, put each value of {', '.join(headers)} in one of the lists.")
    if not unclear:
        return ["    # The coded columns, with the rows of each value; none needs `codes`.", *(x[2:] for x in lines)]
    advice = (
        "The values of each coded column, with their rows. Put each value in the list that says what it means. Take "
        'care: 1 and 2 are used both ways round, "Routine Recall" means not recalled, and BI-RADS 0 is a recall.'
    )
    return [*_comment(advice, 4), "    codes:", *lines]


def starter_config(file: Path, folder: Path, sheet_name: str | None, encoding: str | None) -> Starter:
    """The starter for `file`, to be saved in `folder`."""
    sheet = read_sheet(str(file), None, encoding, sheet_name, _MOST_ROWS)
    if not len(sheet.lines):
        raise InputError(*sheet.problems or [f"{file.name}: there are no rows under the header. Export it again."])
    sizes = {header: pc.count_distinct(column).as_py() for header, column in sheet.columns.items()}
    guesses = guess_roles(sizes)
    if not guesses and any(re.fullmatch(r"[\d.,/-]+", header) for header in sizes):
        raise InputError(f"{file.name}: the first row holds values, not headers. Add a header row.")
    to_do: list[str] = []
    name = re.sub(r"\W+", "_", file.name.split(".")[0]).strip("_").lower()[:60] or "extract"
    lines = [
        "# Check this file, then run `doubleread check` and `doubleread run` on it. docs/your-data.md has every key.",
        "cohorts:",
        f"  {_scalar(name)}:",
        f"    file: {_scalar(Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix())}",
        *(f"    {key}: {_scalar(value)}" for key, value in (("sheet", sheet_name), ("encoding", encoding)) if value),
        "    # join: [ai_scores.csv]          # more columns, matched on episode",
        *_column_lines(guesses, to_do),
    ]
    mapped = {role: headers[0] for role, headers in guesses.items() if len(headers) == 1}
    listable = {header for header, size in sizes.items() if size <= MOST_QUOTED and 2 * size <= len(sheet.lines)}
    listable -= {*guesses.get("client", []), *guesses.get("episode", [])}
    if coded := {role: header for role, header in mapped.items() if kind_of(role) and sizes[header] <= 3 * MOST_QUOTED}:
        lines += _code_lines(sheet, coded, to_do)
    lines.append("    subgroups: []                    # columns to break the results down by")
    if unused := [header for header in sizes if header not in (*mapped.values(), *guesses.get("score", []))]:
        lines.append("    # Columns that are not used yet:")
        for header in unused:
            lines += _comment(
                _listing(sheet, header) if header in listable else f"{header}: {sizes[header]:,} values", 4
            )
    return Starter("\n".join([*lines, _ENDING]) + "\n", to_do)
