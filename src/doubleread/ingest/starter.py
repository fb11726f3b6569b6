"""A commented first config for an extract. It guesses at columns, and never at what a code means."""

import json
import re
import textwrap
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path

import jinja2
import pyarrow.compute as pc

from doubleread.config.locations import path_from
from doubleread.config.source import Codes
from doubleread.errors import InputError
from doubleread.ingest.guesses import guess_roles
from doubleread.ingest.parse.cells import MOST_QUOTED, quoted
from doubleread.ingest.parse.codebook import codebook, kind_of
from doubleread.ingest.read.formats import read_sheet
from doubleread.ingest.read.sheet import Sheet
from doubleread.ingest.spelling import MISSING_MARKS, code_key, tidy

_MOST_ROWS = 1_000_000
_AFTER_THE_READS = ("recall_3", "final_recall")


def _scalar(text: str) -> str:
    plain = re.fullmatch(r"[A-Za-z0-9_./][\w./-]*( [\w./-]+)*", text) and text.lower() != "null"
    return text if plain else json.dumps(text, ensure_ascii=not text.isprintable())


def _comment(text: str, indent: int) -> str:
    start = " " * indent + "# "
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.fill(printable, 116, initial_indent=start, subsequent_indent=start + "  ", break_on_hyphens=False)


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


def _kinds(coded: Mapping[str, str], keys: Mapping[str, set[str]]) -> dict[str, list[str]]:
    """The headers for each key under `codes`. A later decision that has only the reads' values shares their codes."""
    kinds: dict[str, list[str]] = {}
    for role, header in coded.items():
        as_reads = keys[header] <= {key for read in kinds.get("recall", []) for key in keys[read]}
        kinds.setdefault("recall" if role in _AFTER_THE_READS and as_reads else kind_of(role) or "", []).append(header)
    return kinds


def _unclear(kinds: Mapping[str, list[str]], keys: Mapping[str, set[str]]) -> dict[str, Collection[str]]:
    """The lists to fill in, for each kind of code whose values do not speak for themselves."""
    unclear: dict[str, Collection[str]] = {}
    for kind, headers in kinds.items():
        book = codebook(kind, Codes())
        if any(keys[h] - book.numbers.keys() for h in headers) or (kind in _AFTER_THE_READS and "recall" in unclear):
            unclear[kind] = book.meanings
    return unclear


def starter_config(file: Path, folder: Path, sheet_name: str | None, encoding: str | None) -> tuple[str, list[str]]:
    """The starter for `file`, to be saved in `folder`, and what its user must still fill in."""
    sheet = read_sheet(str(file), None, encoding, sheet_name, _MOST_ROWS)
    if not len(sheet.lines):
        raise InputError(*sheet.problems or [f"{file.name}: there are no rows under the header. Export it again."])
    sizes = {header: pc.count_distinct(column).as_py() for header, column in sheet.columns.items()}
    guesses = guess_roles(sizes)
    if not guesses and any(re.fullmatch(r"[\d.,/-]+", header) for header in sizes):
        raise InputError(f"{file.name}: the first row holds values, not headers. Add a header row.")

    mapped = {role: headers[0] for role, headers in guesses.items() if len(headers) == 1}
    coded = {role: header for role, header in mapped.items() if kind_of(role) and sizes[header] <= 3 * MOST_QUOTED}
    keys = {header: set(map(code_key, _values(sheet, header))) - MISSING_MARKS for header in coded.values()}
    kinds = _kinds(coded, keys)
    unclear = _unclear(kinds, keys)
    listable = {header for header, size in sizes.items() if size <= MOST_QUOTED and 2 * size <= len(sheet.lines)}
    listable = listable - {*guesses.get("client", []), *guesses.get("episode", [])} | keys.keys()

    loader = jinja2.PackageLoader(__package__, "")
    templates = jinja2.Environment(loader=loader, trim_blocks=True, keep_trailing_newline=True)
    templates.filters |= {"scalar": _scalar, "comment": _comment}
    path = path_from(folder, file)
    text = templates.get_template("starter.yaml.j2").render(
        name=re.sub(r"\W+", "_", file.name.split(".")[0]).strip("_").lower()[:60] or "extract",
        keys={"file": path, "sheet": sheet_name, "encoding": encoding},
        guesses=guesses,
        kinds=kinds,
        unclear=unclear,
        listings={h: _listing(sheet, h) if h in listable else f"{h}: {size:,} values" for h, size in sizes.items()},
        unused=[header for header in sizes if header not in (*mapped.values(), *guesses.get("score", []))],
    )
    needed = ["outcome"] if {"score", "recall"} & guesses.keys() else ["outcome", "recall_1", "recall_2"]
    unnamed = [role for role in dict.fromkeys([*needed, *guesses]) if role not in (*mapped, "score")]
    return text, [
        *(f"Name the column for `{role}`." for role in unnamed),
        *(f"Under codes.{kind}, put each value of {', '.join(kinds[kind])} in one of the lists." for kind in unclear),
    ]
