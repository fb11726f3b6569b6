"""Speed and memory against their targets. Each module's `run` gives (what, measured, target, whether it is met)."""

Result = tuple[str, str, str, bool]
