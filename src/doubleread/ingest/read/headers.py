"""Where a file's header row is, and where each wanted column."""

from collections.abc import Collection, Sequence

from doubleread.errors import InputError
from doubleread.ingest.spelling import header_key, matches

HEADER_SEARCH_ROWS = 100
# The headers that the config names. None asks for every column.
Wanted = Collection[str] | None


def header_row(rows: Sequence[Sequence[str]], wanted: Wanted) -> tuple[tuple[int, int], int]:
    """The likeliest header among a file's first `rows`: its numbers of wanted and of filled cells, and its place.

    It is the first row with the most wanted headers or, if no row has any, the first that is nearly as full as any.
    """
    keys = set(map(header_key, wanted or ()))
    found = [len(keys.intersection(map(header_key, set(row)))) for row in rows]
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        return (0, 0), 0
    if any(found):
        row = max(range(len(rows)), key=lambda index: (found[index], filled[index] > 2, -index))
    else:
        row = next(index for index, count in enumerate(filled) if count > 0.7 * max(filled))
    return (found[row], filled[row]), row


def locate(file: str, headers: Sequence[str], wanted: Wanted) -> dict[str, int]:
    """The place of each wanted header that the file has. With no `wanted`, of each header that is there once."""
    if wanted is None:
        names = [header.strip() for header in headers]
        return {name: place for place, name in enumerate(names) if name and names.count(name) == 1}
    places = {header: matches(header, headers) for header in wanted}
    if doubled := [header for header, found in places.items() if len(found) > 1]:
        raise InputError(*(f'{file}: several columns are called "{h}". Rename all but one.' for h in doubled))
    return {header: found[0] for header, found in places.items() if found}
