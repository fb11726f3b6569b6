"""The one exception that is the user's to fix; it is shown without a traceback."""


class InputError(Exception):
    """Each problem says where it is, what is wrong and what to do."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems
