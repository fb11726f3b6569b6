"""One row of the table `recommendation`."""

from typing import NamedTuple


class Choice(NamedTuple):
    """The `reason` is in plain words. It may be shared, so any value from the user's files stands in double quotes."""

    question: str
    choice: str
    reason: str
