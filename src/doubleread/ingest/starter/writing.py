"""The starter config as text, and the list of what its user must still fill in."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

import jinja2

from doubleread.config.load import name_problems
from doubleread.config.locations import path_from
from doubleread.config.source import Columns
from doubleread.ingest.spelling import as_yaml
from doubleread.ingest.starter.codes import Coding, codings, listing
from doubleread.ingest.starter.columns import Column, share_repeated
from doubleread.ingest.starter.files import Files, Table, relate
from doubleread.ingest.starter.layout import arbitration_shown, settle_roles
from doubleread.ingest.starter.names import Roles, likeliest


def _comment(text: str, indent: int) -> str:
    start = " " * indent + "# "
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.fill(printable, 118, initial_indent=start, subsequent_indent=start + "  ", break_on_hyphens=False)


def _one_or_more(names: Sequence[str]) -> str:
    return as_yaml(names[0] if len(names) == 1 else names)


def _headers(columns: Sequence[Column]) -> str:
    return _one_or_more([header for column in columns for header in column.headers])


def _entries(roles: Roles) -> str:
    """The inside of a YAML mapping from roles to headers."""
    return ", ".join(f"{as_yaml(role)}: {_headers(columns)}" for role, columns in roles.items() if columns)


def _named_scores(columns: Sequence[Column], beside_images: bool) -> Roles:
    """Scores go by their headers, but `ai` is left to the score from the images."""
    named = {}
    for column in columns:
        name = column.headers[0] if len(column.headers) == 1 else column.words.replace(" ", "_") or "breasts"
        named["ai_episode" if beside_images and name == "ai" else name] = [column]
    return named


def _versions(scores: Roles, columns: Sequence[Column]) -> Roles:
    """For each of several scores, the one column of versions whose header has the words that set that score's apart."""
    words = {name: set(score.words.split()) for name, (score,) in scores.items()}
    versions = [
        column for column in columns if {"version", "ver"} & set(column.words.split()) and not column.continuous
    ]
    common, matched = set.intersection(*words.values()) | {"score"}, {}
    for name in scores:
        telling = words[name] - common
        matched[name] = [column for column in versions if telling and telling <= set(column.words.split())]
    claimed = [column for found in matched.values() for column in found]
    return {name: found for name, found in matched.items() if len(found) == 1 and claimed.count(found[0]) == 1}


def _join_columns(table: Table, main: Table) -> Roles:
    """What a joined file must name itself: its own headers for the key, and its side if its rows are breasts."""
    return {
        "episode": table.key if _headers(table.key) != _headers(main.key) else [],
        "side": likeliest(table.roles, "side") if share_repeated(table.key) else [],
    }


def _image_columns(table: Table) -> Roles:
    truths = [column for column in table.columns if "cancer" in column.words and column.keys == {"0", "1"}]
    return {
        "episode": table.key,
        **{role: likeliest(table.roles, role) for role in ("side", "view", "model")},
        "score": table.image_scores[: 1 if "model" in table.roles else None],
        "breast_cancer": [column for column in truths if column.share_varying(table.key)][:1],
    }


def _to_do(files: Files, mapped: Roles, coded: Sequence[Coding]) -> Iterator[str]:
    if "outcome" not in mapped and not files.registry:
        yield "Name the column for `outcome`."
    if not mapped.keys() & {"recall_1", "recall", "reads"}:
        yield "If the files have readers' decisions, name them: `recall_1` and `recall_2`, or see docs/layouts.md."
    if "recall_1" in mapped and "recall_2" not in mapped:
        yield "Name the column for `recall_2`, unless one reader decides."
    if "recall" in mapped and "position" not in mapped:
        yield "If the reads are a programme's, and not a reader study's, name the column for `position`."
    if "recall_1" in mapped and "reader_1" not in mapped:
        yield "If the files say who read, name the column for `reader_1`, and in double reading for `reader_2`."
    if "recall_2" in mapped and not mapped.keys() & {"recall_3", "final_recall"}:
        yield "Name the column for `recall_3` or `final_recall`, or set `arbitration: none` if there is no arbiter."
    if "score" not in mapped and not files.images:
        yield "If the files have an AI's score, name the column for `score`."
    if mapped.get("score_version") == []:
        yield "If the files have the AIs' versions, name each score's column: `score_version: {SCORE: HEADER}`."
    for coding in coded:
        if coding.lists:
            how = "set `at_least`, or put" if coding.ratings else "put"
            yield f"Under codes.{coding.kind}, {how} each value of {', '.join(coding.headers)} in one of the lists."
    if files.registry:
        yield "Set `follow_up`: the last day for which the registry is complete, and the months between screens."
    else:
        yield "Set `follow_up`: until when outcomes are known, or `complete` if every episode has had full follow-up."
    for path in files.unrelated:
        yield (
            f"{path.name} shares no ids with {files.main.paths[0].name} under `episode`. Add it under `join` or "
            "`cancers`, or leave it out."
        )


def starter_config(
    paths: Sequence[Path], folder: Path, sheet_name: str | None, encoding: str | None
) -> tuple[str, list[str]]:
    """The starter for the files at `paths`, to be saved in `folder`, and what its user must still fill in."""
    files = relate(paths, sheet_name, encoding)
    main, roles = files.main, settle_roles(files)
    mapped = {
        role: found if role in ("score", "reads") else found[:1]
        for role, found in roles.items()
        if role in Columns.model_fields
    }
    mapped["episode"] = main.key
    coded = list(codings(roles, files.diagnosed))
    images = _image_columns(files.images) if files.images else {}
    scores, by_score = _named_scores(mapped.get("score", []), bool(images)), {}
    if scores and len(scores) + bool(images) > 1:
        versions = _versions(scores, [column for table in (main, *files.joins) for column in table.columns])
        mapped["score_version"] = [column for (column,) in versions.values()]
        by_score = {"score": _entries(scores), "score_version": _entries(versions)}
    used = [column for found in (*mapped.values(), images.get("score", [])) for column in found]
    personal = [column for role in ("client", "episode", "other_date") for column in main.roles.get(role, [])]
    name = re.sub(r"\W+", "_", paths[0].name.split(".")[0].lower()).strip("_")[:60] or "extract"

    loader = jinja2.PackageLoader(__package__, "")
    templates = jinja2.Environment(loader=loader, trim_blocks=True, keep_trailing_newline=True)
    templates.filters |= {"yaml": as_yaml, "comment": _comment, "headers": _headers, "entries": _entries}
    templates.filters["paths"] = lambda found: _one_or_more([path_from(folder.resolve(), path) for path in found])
    text = templates.get_template("starter.yaml.j2").render(
        name=f"{name}_cohort" if name_problems([name]) else name,
        files=files,
        options={"sheet": sheet_name if paths[0] in main.paths else None, "encoding": encoding},
        joins=[(path, _entries(_join_columns(table, main))) for table in files.joins for path in table.paths],
        images=images,
        roles=roles,
        arbitration=arbitration_shown(roles),
        mapped=mapped,
        by_score=by_score,
        codings=coded,
        unused=[listing(column, column in personal) for column in main.columns if column not in used],
    )
    return text, list(_to_do(files, mapped, coded))
